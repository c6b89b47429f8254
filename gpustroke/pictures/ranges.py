"""Axes that a few far values do not flatten, and panels that say what they leave out."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

_FENCE = 3  # interquartile ranges beyond the quartiles: Tukey's "far out"
_FEWEST_JUDGED, _FEWEST_IN_A_GROUP = 5, 3
# All values are shown unless they span so many times the usual range, or more where few leave the quartiles unsure.
_WORTH_CUTTING, _FEW = 1.5, 30
_RIM = 0.06  # of the range, on each side


def usual_range(groups: Sequence[np.ndarray]) -> tuple[float, float]:
    """The least and the greatest value that is far out neither among all values nor within its own group."""
    groups = [values[np.isfinite(values)] for values in groups]
    if not len(values := np.concatenate(groups)):
        return 0, 1
    # A group that lies apart as a whole is what the plot is meant to show.
    usual = np.concatenate([_within_fences(values), *(_within_fences(g) for g in groups if len(g) >= _FEWEST_JUDGED)])
    middles = [np.median(group) for group in groups if len(group) >= _FEWEST_IN_A_GROUP]
    usual = np.append(usual, middles)
    shown = usual if np.ptp(values) > (_WORTH_CUTTING + _FEW / len(values)) * np.ptp(usual) > 0 else values
    return float(shown.min()), float(shown.max())


def _within_fences(values: np.ndarray) -> np.ndarray:
    if len(values) < _FEWEST_JUDGED:
        return values
    low, high = np.quantile(values, [0.25, 0.75])
    if low == high:  # as where most values are 0
        low, high = np.quantile(values, [0.05, 0.95])
    reach = _FENCE * (high - low)
    return values[(values >= low - reach) & (values <= high + reach)]


def plot_groups(axes: Axes, groups: Sequence[np.ndarray], styles: Sequence[Mapping[str, Any]]) -> list[Line2D]:
    """Each is (n, 2) x, y. A point that is far out is a triangle at the rim. Returns a handle for each group."""
    measured = [points[np.isfinite(points).all(axis=1)] for points in groups]
    low, high = np.transpose([usual_range([points[:, axis] for points in measured]) for axis in (0, 1)])
    rim, handles, beyond = _RIM * (high - low), [], 0
    for points, style in zip(measured, styles, strict=True):
        sides = {"<": points[:, 0] < low[0], ">": points[:, 0] > high[0], "v": points[:, 1] < low[1]}
        sides["^"] = points[:, 1] > high[1]
        is_left = np.ones(len(points), bool)
        for marker, is_beyond in sides.items():
            if (is_here := is_beyond & is_left).any():
                at_rim = np.where(points < low, low - rim, np.where(points > high, high + rim, points))[is_here]
                axes.plot(*at_rim.T, **{**style, "marker": marker, "fillstyle": "full"})
                is_left &= ~is_here
        handles += axes.plot(*points[is_left].T, **style)
        beyond += int((~is_left).sum())
    unmeasured = sum(map(len, groups)) - sum(map(len, measured))
    note_left_out(axes, {"off the scale ▲": beyond, "not measured": unmeasured})
    return handles


def note_left_out(axes: Axes, counts: Mapping[str, int]) -> None:
    """Above the panel, where it hides nothing."""
    if parts := [f"{count:,} {words}" for words, count in counts.items() if count]:
        axes.set_title(", ".join(parts), loc="right", fontsize=7, color="#555555", pad=2)
