"""Evaluations and models in words, as the command line prints them."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from gpustroke.tools.evaluation import Evaluation
from gpustroke.tools.model import ToolModel

SIMULATED_NOTE = "Trained on simulated sheets: this says nothing about real tools."
_FEATURES_SHOWN, _ROWS_SHOWN = 10, 20


def cautions(figures: Mapping[str, Any]) -> list[str]:
    """What must be said wherever an evaluation's figures appear."""
    notes = [SIMULATED_NOTE] * figures["simulated"]
    if figures["leaks"]:
        notes.append(f"Folds by {figures['split']} split what belongs together, so these figures are too high.")
    if figures["shuffled"]:
        notes.append("The labels were shuffled as a control, so these figures should be at chance.")
    return notes


def headline(figures: Mapping[str, Any], name: str) -> str:
    """`name` is accuracy or balanced_accuracy."""
    (low, high), chance = figures[f"{name}_interval"], figures[name.replace("accuracy", "chance")]
    return f"{name.replace('_', ' ')} {figures[name]:.1%} (95% interval {low:.1%} to {high:.1%}; chance {chance:.1%})"


def describe_evaluation(evaluation: Evaluation) -> str:
    figures, pages = evaluation.figures, evaluation.figures["pages"]
    lines = [
        f"{figures['endings']:,} endings of {len(figures['classes'])} classes in {figures['groups']} groups, "
        f"{figures['folds']} folds by {figures['split']}.",
        *cautions(figures),
        *_scores("Endings", figures),
    ]
    if pages["pages"]:
        title = f"One vote for each of {pages['pages']} pages ({pages['without_endings']} have no ending)"
        lines += _scores(title, pages)
    ranking = evaluation.ranking.head(_FEATURES_SHOWN).set_axis(["feature", "F-score", "folds that use it"], axis=1)
    lines += ["", "True class (rows) against answer (columns):", evaluation.confusion.to_string(), ""]
    return "\n".join([*lines, ranking.to_string(index=False, formatters=[str, "{:.2f}".format, "{:.0%}".format])])


def _scores(title: str, figures: Mapping[str, Any]) -> list[str]:
    return [
        f"\n{title}:",
        *(f"  {headline(figures, name)}" for name in ("accuracy", "balanced_accuracy")),
        f"  {figures['unknown']:.1%} unknown, counted as wrong; "
        f"balanced accuracy {figures['forced']['balanced_accuracy']:.1%} if made to choose",
    ]


def describe_model(model: ToolModel) -> str:
    counts, chosen = model.facts["endings"], model.parameters()
    lines = [
        f"Learned {', '.join(f'{name} ({count:,} endings)' for name, count in counts.items())}.",
        f"Chose {', '.join(f'{name} = {value:.4g}' for name, value in chosen.items())}.",
    ]
    return "\n".join(lines + [SIMULATED_NOTE] * model.facts["simulated"])


def describe_predictions(table: pd.DataFrame, per: str, model: ToolModel) -> str:
    """A short table in full, and else its rows counted by label."""
    if len(table) <= _ROWS_SHOWN:
        shown = table.drop(columns="simulated_training")
    else:
        grouped = table.groupby("label")["confidence"]
        shown = pd.DataFrame({f"{per}s": grouped.size(), "mean confidence": grouped.mean()}).reset_index()
    text = shown.to_string(index=False, float_format="{:.2f}".format, na_rep="") if len(table) else f"No {per}s."
    return "\n".join([text] + [SIMULATED_NOTE] * model.facts["simulated"])
