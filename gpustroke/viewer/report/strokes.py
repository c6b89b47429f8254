"""The sections about strokes, and about the tools that made them."""

from functools import partial
from os import PathLike

import numpy as np
import pandas as pd

from gpustroke.collection import tools
from gpustroke.collection.tools.prediction import is_of_another_method
from gpustroke.pictures.overlay import reduced
from gpustroke.tools.model import ToolModel
from gpustroke.tools.summaries import SIMULATED_NOTE, cautions, describe_model, headline
from gpustroke.viewer.report import plots
from gpustroke.viewer.report.content import Section, Tile, jpeg, listed
from gpustroke.viewer.report.subject import Subject
from gpustroke.viewer.sampling import spread

_EXAMPLES, _CROP_SIDE, _MAPS = 16, 240, 8
_SHAPES = {
    "rectangularity": "ending's rectangularity",
    "triangularity": "ending's triangularity",
    "border_fine": "border roughness (widths)",
}


def strokes(section: Section, subject: Subject) -> None:
    table = subject.sample("strokes", ["kind", "role", "length_px", "length_mm", "width_px", "width_mm"])
    if table.empty:
        return section.text("No strokes were found.")
    unit = "mm" if table["width_mm"].notna().sum() == table["width_px"].notna().sum() else "px"
    sizes = {f"{name}_{unit}": f"{name} ({unit})" for name in ("width", "length")}
    section.text(
        "A stroke runs from a knot or a free end to the next, so one movement of the pen may give several.",
        f"This section draws on {subject.scope('strokes')}.",
        "Sizes are in px, since some resolutions are unknown; they do not compare between scans." * (unit == "px"),
    )
    stamp = subject.simulation_note(subject.sampled("strokes"))
    for column, caption in (("kind", "Strokes by their ends."), ("role", "Strokes by what their ink belongs to.")):
        if column in table:  # Version 0.1 gave no roles.
            groups = table.groupby(column)
            summary = groups[list(sizes)].median().rename(columns=sizes).add_prefix("median ")
            summary = summary.assign(strokes=groups.size()).reset_index()
            section.table(summary, f"{caption} {stamp}", f"{column}s", words="strokes")
    caption = f"The sizes of {subject.share('strokes', len(table))}."
    section.figure("sizes", plots.histograms(table, sizes, "strokes"), caption, stamp)
    _endings(section, subject)


def _endings(section: Section, subject: Subject) -> None:
    found = subject.sample("endings", ["ending", "x", "y", "width_px", "at_edge", "role", *_SHAPES])
    if found.empty or (table := found[~found["at_edge"]]).empty:
        return
    caption, cut = f"The shapes of {subject.share('endings', len(table))}.", len(found) - len(table)
    caption += f" The image's border cuts another {cut:,}, which are left out." * bool(cut)
    stamp = subject.simulation_note(table["page"].unique())
    section.figure("endings", plots.histograms(table, _SHAPES, "endings"), caption, stamp)
    if "main" in set(table.get("role", ())):
        table = table[table["role"] == "main"]
    # Thin strokes have too few pixels to show a shape.
    wide = table[table["width_px"] >= table["width_px"].median()].sort_values("rectangularity")
    tiles = [_ending_tile(subject, wide.iloc[row]) for row in spread(range(len(wide)), _EXAMPLES)]
    section.gallery(tiles, "Endings of the wider strokes, from pointed to square, each with its rectangularity.")


def _ending_tile(subject: Subject, row: pd.Series) -> Tile:
    outline = subject.store.columns(row["page"], "endings", ["outline"])["outline"].take(np.array([row["ending"]]))
    low, high = outline.points[:, :2].min(axis=0), outline.points[:, :2].max(axis=0)
    reach = (high - low).max() / 2 + row["width_px"]
    picture = subject.crop(row["page"], [*((low + high) / 2 - reach), *((low + high) / 2 + reach)], _CROP_SIDE, outline)
    return Tile(picture, f"ending {row['ending']}: {row['rectangularity']:.2f}", subject.named(row["page"]))


def tool_evaluation(section: Section, subject: Subject, labels: str | PathLike[str], device: str) -> None:
    evaluation = tools.evaluate(subject.store, labels, device)
    figures = evaluation.figures
    folds = "though these split what belongs together" if figures["leaks"] else "holding out whole groups of pages"
    section.caution(" ".join(cautions(figures)))
    section.text(
        f"{figures['endings']:,} labelled endings of {len(figures['classes'])} tools were tested in",
        f"{figures['folds']} folds, {folds}:",
        f"{headline(figures, 'balanced_accuracy')}.",
        f"{figures['unknown']:.1%} were called unknown, which counts as wrong.",
    )
    accuracy = headline(figures, "balanced_accuracy").replace("accuracy", "accuracy was")
    section.methods.append(
        f"To tell {len(figures['classes'])} tools apart, a support vector machine was trained on the shape and texture "
        f"of {figures['endings']:,} labelled endings. It was tested by cross-validation in {figures['folds']} folds, "
        f"{folds}. Its {accuracy}."
    )
    section.figure("confusion", tools.confusion_plot(evaluation), "Each ending's true tool against the answer.")
    caption = "The features that differ most between the tools, and the share of the folds that used each."
    section.table(evaluation.ranking, caption, "features", 10)


def tool_predictions(section: Section, subject: Subject, model: ToolModel, pictured: list[str]) -> None:
    note = SIMULATED_NOTE * model.facts["simulated"]
    section.add("heading", text="The model's answers")
    section.caution(note)
    if is_of_another_method(subject.store, model):
        section.caution(
            "These answers are outdated: the model learned from ink that another version of the method found. "
            "Analyze both stores with --upgrade, and train it again."
        )
    section.text(describe_model(model).replace(SIMULATED_NOTE, ""))
    if not (pages := subject.sampled("endings")):
        return section.text("No endings were found, so no tool can be named.")
    table = tools.predict(subject.store, model, per="page", pages=pages)
    section.methods.append(
        "The tool of each page was named by the vote of its endings, which were classified by a model trained on "
        f"{sum(model.facts['endings'].values()):,} {'simulated ' * model.facts['simulated']}endings of "
        f"{listed(list(model.classes))}."
    )
    table["trained_on"] = table["page"].isin([row["page"] for row in model.facts["pages"]])
    table = table.sort_values("trained_on", kind="stable")
    caption = f"The tool of each of {subject.scope('endings')}, by the vote of its endings."
    caption += " A page that the model was trained on is no test of it." * bool(table["trained_on"].any())
    section.table(table, caption, "pages", 25)
    maps = {}
    for page in spread([page for page in pictured if subject.counts[page].get("endings")], _MAPS):
        if (picture := subject.unless_damaged(page, partial(tools.tool_map, subject.store, model, page))) is not None:
            maps[page] = reduced(picture, 3000)
    tiles = [Tile(jpeg(reduced(m, 1200)), subject.named(page), larger=jpeg(m)) for page, m in maps.items()]
    section.gallery(tiles, f"Each stroke in the colour of its tool. {note}", "map")
