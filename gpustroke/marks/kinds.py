"""Sorts marks into the five kinds of the thesis's section 2.3."""

import numpy as np

from gpustroke.geometry import curves
from gpustroke.marks.gestures import Gestures

_LONG = 3.5  # letters
_STRAIGHT, _BRACKET = 0.85, 0.6  # a chord over its stroke's length
_MOST_STROKES = 4


def sort_marks(
    gestures: Gestures, sizes: np.ndarray, pieces: np.ndarray, is_underline: np.ndarray, letter: float
) -> np.ndarray:
    """`sizes` is each mark's width and height, and `pieces` the number of its separate parts."""
    strokes, first = np.bincount(gestures.marks), gestures.firsts
    longest, (dx, dy) = gestures.lengths[first], np.abs(gestures.chords[first]).T
    straightness = curves.norm(gestures.chords[first]) / np.maximum(longest, 1e-6)
    extent, ink = sizes.max(axis=1, initial=0), np.bincount(gestures.marks, gestures.lengths)
    is_long, is_slender = extent > _LONG * letter, extent > 1.8 * sizes.min(axis=1, initial=np.inf)
    # A line that a stain or a letter has broken is still one line, if its pieces do not overlap.
    is_one = (strokes == 1) | (is_long & (pieces >= strokes) & (ink < 1.2 * extent) & (sizes[:, 1] > sizes[:, 0]))
    is_one |= is_long & (ink < 1.3 * longest) & (ink - longest < 2 * letter)
    is_line = is_one & (straightness > np.where(is_long & is_slender, _BRACKET, _STRAIGHT))
    is_few = (strokes <= _MOST_STROKES) & (pieces <= 2) & (ink < 5 * extent)
    is_multiple = (strokes > 1) & is_few & is_long & (longest > 0.6 * extent) & (straightness > _BRACKET)
    is_multiple &= (is_slender & (ink - longest > 0.4 * extent * (strokes - 1)) | (sizes[:, 1] > 2 * sizes[:, 0])) | (
        extent > 2 * _LONG * letter
    )
    is_symbol = is_few & (sizes[:, 0] < np.where(strokes > 2, 1.6, 2.2) * sizes[:, 1])
    return np.select(
        [is_underline | (is_line & (dx > dy)), is_line, is_multiple, is_symbol],
        ["horizontal", "vertical", "multi-stroke", "symbol"],
        "writing",
    )
