"""Sorts marks into the five kinds of the thesis's section 2.3."""

import numpy as np

from gpustroke.marks.gestures import Gestures

_LONG, _SHORTEST_STROKE = 3.5, 3.0  # letters
_STRAIGHT, _BRACKET = 0.85, 0.6  # a chord over its stroke's length
_MOST_STROKES = 4


def sort_marks(
    gestures: Gestures, sizes: np.ndarray, pieces: np.ndarray, is_underline: np.ndarray, letter: float
) -> np.ndarray:
    """`sizes` is each mark's width and height, and `pieces` the number of its separate parts."""
    strokes, first, (width, height) = np.bincount(gestures.marks), gestures.firsts, sizes.T
    lengths, extent = np.append(gestures.lengths, 0), np.maximum(width, height)
    longest, second = lengths[first], lengths[first + 1] * (strokes > 1)
    ink, (dx, dy) = np.bincount(gestures.marks, gestures.lengths), np.abs(gestures.chords[first]).T
    straightness = np.hypot(dx, dy) / np.maximum(longest, 1e-6)
    is_long, is_slender = extent > _LONG * letter, extent > 1.8 * np.minimum(width, height)

    # A line is still one line if a stain has broken it, or if letters and dirt cling to it.
    is_broken = (pieces >= strokes) & (ink < 1.2 * extent) & (height > width)
    is_soiled = (second < np.minimum(_SHORTEST_STROKE * letter, 0.3 * longest)) & (ink < 1.5 * longest)
    is_line = (strokes == 1) | (is_long & (is_broken | is_soiled))
    is_line &= straightness > np.where(is_long & is_slender, _BRACKET, _STRAIGHT)
    is_few = (strokes <= _MOST_STROKES) & (pieces <= 2) & (ink < 5 * extent)
    is_multiple = (strokes > 1) & is_few & is_long & (longest > 0.6 * extent) & (straightness > _BRACKET)
    # Not a short word, which is one long wavy stroke with a few loops on it.
    is_multiple &= (is_slender & (second > 0.5 * longest)) | (height > 2 * width) | (extent > 2 * _LONG * letter)
    is_symbol = is_few & (width < np.where(strokes > 2, 1.6, 2.2) * height)
    return np.select(
        [is_underline | (is_line & (dx > dy)), is_line, is_multiple, is_symbol],
        ["horizontal", "vertical", "multi-stroke", "symbol"],
        "writing",
    )
