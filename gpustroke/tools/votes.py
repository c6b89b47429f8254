"""From the probabilities of endings to a label for each ending, stroke, formation or page."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from gpustroke.tools.model import UNKNOWN

KEYS = {
    "ending": ["page", "ending"],
    "stroke": ["page", "stroke"],
    "formation": ["page", "formation"],
    "page": ["page"],
}
PLACE = ["page", "ending", "x", "y", "formation", "stroke"]


def ending_labels(
    endings: pd.DataFrame, classes: Sequence[str], probabilities: np.ndarray, novelty: np.ndarray
) -> pd.DataFrame:
    """`nearest` is the likeliest known tool, which is the `label` unless the ending is unlike it."""
    return endings[PLACE].assign(**_verdicts(classes, probabilities, novelty <= 1), novelty=novelty)


def vote(
    endings: pd.DataFrame, classes: Sequence[str], probabilities: np.ndarray, novelty: np.ndarray, per: str
) -> pd.DataFrame:
    """The mean of the endings' probabilities. The label is unknown where most endings are.

    `endings` counts those that could be judged, `votes` those that have the label themselves, and
    `unknown` those that are unlike the training data.
    """
    grouped = endings.groupby(KEYS[per], sort=False)
    units, table = grouped.ngroup().to_numpy(), grouped.size().index.to_frame(index=False)
    is_known = novelty <= 1
    judged, known = (np.bincount(units[rows], minlength=len(table)) for rows in (~np.isnan(novelty), is_known))
    is_named = 2 * known >= np.maximum(judged, 1)

    has_say, totals = np.where(is_named[units], is_known, ~np.isnan(novelty)), np.zeros((len(table), len(classes)))
    np.add.at(totals, units[has_say], probabilities[has_say])
    means = totals / np.where(judged > 0, totals.sum(axis=1), np.nan)[:, None]
    agrees = is_known & (probabilities.argmax(axis=1) == means.argmax(axis=1)[units])
    votes = np.where(is_named, np.bincount(units[agrees], minlength=len(table)), judged - known)
    return table.assign(**_verdicts(classes, means, is_named), endings=judged, votes=votes, unknown=judged - known)


def with_silent(votes: pd.DataFrame, units: pd.DataFrame) -> pd.DataFrame:
    """A row for each of `units`. One without an ending is unknown."""
    counts = ["endings", "votes", "unknown"]
    table = units.merge(votes, how="left").fillna({"label": UNKNOWN} | dict.fromkeys(counts, 0))
    return table.astype(dict.fromkeys(counts, int))


def _verdicts(classes: Sequence[str], probabilities: np.ndarray, is_known: np.ndarray) -> dict[str, object]:
    highest, best = probabilities.max(axis=1), probabilities.argmax(axis=1)
    names = pd.array([*classes, UNKNOWN], dtype="str")
    return {
        "label": names.take(np.where(is_known, best, len(classes))),
        "confidence": np.where(is_known, highest, np.nan),
        "nearest": names.take(np.where(np.isnan(highest), -1, best), allow_fill=True),
    }
