"""Cross-validation in which everything that is learned is learned again in each fold."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
import pandas as pd
from tqdm import tqdm

from gpustroke.errors import UsageError
from gpustroke.learning.clustered_intervals import accuracy_figures
from gpustroke.learning.group_folds import deal_folds
from gpustroke.tools.model import UNKNOWN, Samples, ToolModel
from gpustroke.tools.recipe import Recipe
from gpustroke.tools.votes import KEYS, ending_labels, vote, with_silent

SPLITS = {"group": ["group"], **KEYS}
MOST_FOLDS = 2000
_EACH_IN_TURN, _USUAL_FOLDS = 10, 5
_BINS = 10


@dataclass(frozen=True)
class Evaluation:
    """The result of `tools.evaluate`.

    Attributes
    ----------
    figures : dict
        Plain JSON, in which accuracies are shares from 0 to 1.
    cases, pages : DataFrame
        Each held-out ending, the least certain first; and the vote of each page.
    """

    figures: dict[str, Any]
    cases: pd.DataFrame
    pages: pd.DataFrame

    @property
    def confusion(self) -> pd.DataFrame:
        """Endings: a row for each true class, and a column for each answer."""
        return pd.DataFrame.from_dict(self.figures["confusion"], orient="index")

    @property
    def ranking(self) -> pd.DataFrame:
        """Each feature's mean F-score over the folds, and the share of the folds that used it."""
        return pd.DataFrame(self.figures["ranking"])


def assign_folds(table: pd.DataFrame, split: str, folds: int | None, leave_one_out: bool, seed: int) -> np.ndarray:
    """Up to ten groups are each held out in turn, and more are dealt into five folds."""
    if split not in SPLITS:
        raise UsageError(f"`split` must be one of {', '.join(SPLITS)}; not {split!r}.")
    if folds is not None and (leave_one_out or folds < 2):
        raise UsageError("Give either `leave_one_out` or `folds`, which is at least 2.")
    units = table.groupby(SPLITS[split]).ngroup()
    total, counts = units.nunique(), units.groupby(table["label"]).nunique()
    if len(lone := counts.index[counts < 2]):
        unit = "group (a page, where the labels give no group)" if split == "group" else split
        raise UsageError(
            f"Each class needs endings in at least two of the unit {unit}, one to learn from and one to test on. "
            f"Missing: a second {split} of {', '.join(lone)}. Scan and label another sheet of each, "
            "made on another day."
        )
    if folds is not None and folds > total:
        raise UsageError(f"{folds} folds need as many {split}s, and the labelled endings lie in {total}.")
    count = total if leave_one_out or (folds is None and total <= _EACH_IN_TURN) else folds or _USUAL_FOLDS
    if count > MOST_FOLDS:
        raise UsageError(f"That would train {count:,} models, and the limit is {MOST_FOLDS:,}. Ask for fewer folds.")
    assigned = deal_folds(table["label"].to_numpy(str), units.to_numpy(), count, seed)
    spread = pd.Series(assigned).groupby(table["label"].to_numpy()).nunique()
    if spread.min() < 2:
        raise UsageError(f"All of {spread.idxmin()} fell into one of the {count} folds. Ask for more folds.")
    return assigned


def cross_validate(
    samples: Samples, pages: pd.DataFrame, folds: np.ndarray, recipe: Recipe, device: str, progress: bool = False
) -> Evaluation:
    """`pages` has the `page`, `truth` and `group` of those that have one label, with or without endings."""
    table, classes = samples.table, sorted(samples.table["label"].unique())
    probabilities, novelty = np.empty((len(table), len(classes))), np.empty(len(table))
    rankings, chosen = [], []
    for fold in tqdm(np.unique(folds), unit="fold", disable=None if progress else True, leave=False):
        is_test = folds == fold
        model = ToolModel.fit(samples[~is_test], recipe, device, needed_for=samples[is_test])
        probabilities[is_test], novelty[is_test] = model.judge(samples[is_test])
        rankings.append(model.ranking())
        chosen.append(model.parameters())

    cases = ending_labels(table, classes, probabilities, novelty)
    cases = cases.assign(truth=table["label"], group=table["group"], fold=folds)
    votes = with_silent(vote(table, classes, probabilities, novelty, "page"), pages)
    ranking = pd.concat(rankings).groupby("feature", as_index=False).mean().sort_values("f_score", ascending=False)
    silent = int((votes["endings"] == 0).sum())
    figures = {
        "endings": len(cases),
        "classes": classes,
        "groups": int(table["group"].nunique()),
        "folds": len(chosen),
        **_figures(cases, classes),
        "calibration_error": calibration_error(cases),
        "pages": {"pages": len(votes), "without_endings": silent, **_figures(votes, classes)},
        "ranking": ranking.to_dict("records"),
        "recipe": asdict(recipe),
        "chosen": chosen,
    }
    cases = cases.sort_values(["confidence", "novelty"], ascending=[True, False], na_position="first")
    return Evaluation(figures, cases.reset_index(drop=True), votes)


def _figures(cases: pd.DataFrame, classes: list[str]) -> Mapping[str, Any]:
    """An abstention counts as wrong. `forced` has the figures if the nearest tool is always named."""
    if cases.empty:
        return {}
    truth, groups = cases["truth"].to_numpy(str), cases["group"].to_numpy(str)
    forced = accuracy_figures(truth, cases["nearest"].fillna(UNKNOWN).to_numpy(str), groups)
    confusion = pd.crosstab(cases["truth"], cases["label"]).reindex(classes, fill_value=0)
    return {
        **accuracy_figures(truth, cases["label"].to_numpy(str), groups),
        "unknown": float((cases["label"] == UNKNOWN).mean()),
        "forced": {name: value for name, value in forced.items() if "accuracy" in name},
        "confusion": confusion.reindex(columns=[*classes, UNKNOWN], fill_value=0).to_dict("index"),
    }


def calibration_error(cases: pd.DataFrame) -> float | None:
    """The mean gap between confidence and the share that is right, over ten bins of confidence."""
    named = cases[cases["label"] != UNKNOWN]
    if named.empty:
        return None
    gaps = (named["label"] == named["truth"]) - named["confidence"]
    bins = (named["confidence"] * _BINS).astype(int).clip(0, _BINS - 1)
    return float(gaps.groupby(bins).sum().abs().sum() / len(gaps))
