"""The leaf's edges and gutter, as straight changes of tone along most of the image.

The ink finder lets its seams bend. That suits parchment, but where the tone is flat a bending seam may
wander into a printed book's narrow margin, and cut off the marks there.
"""

import cv2
import numpy as np

from gpustroke.backend.filters import close
from gpustroke.backend.jit import jit
from gpustroke.marks.leaf import Leaf, stretched

_CELL = 0.25  # letters
_ROWS = 96
_SLOPES = np.linspace(-0.07, 0.07, 57)
_FULL_STEP = 0.07  # of the tone: what counts fully as an edge
_COVERAGE = 0.55
_SIDE_BAND, _MOST_TEXT_CUT = 0.25, 0.15


def beyond_seams(leaf: Leaf, type_area: np.ndarray) -> np.ndarray:
    """A mask of the seams, and of all that lies between one and the image's edge unless that is the text."""
    height, width = leaf.grey.shape
    size = width // leaf.pixels(_CELL), height // leaf.pixels(_CELL)
    if min(size) < _ROWS:
        return np.zeros_like(type_area)
    tone = np.log(close(cv2.resize(leaf.grey, size, interpolation=cv2.INTER_AREA), 1) + np.float32(8))
    text = cv2.dilate(cv2.resize(type_area, size, interpolation=cv2.INTER_NEAREST), np.ones((5, 5), np.uint8)) > 0
    beyond = _beyond_upright_seams(tone, text) | _beyond_upright_seams(tone.T, text.T).T
    return stretched(np.ascontiguousarray(beyond).view(np.uint8), width, height)


def _beyond_upright_seams(tone: np.ndarray, text: np.ndarray) -> np.ndarray:
    height, width = tone.shape
    rows, columns = np.linspace(0, height - 1, _ROWS).astype(int), np.arange(width)
    rises = (2 * np.gradient(tone[rows], axis=1) / _FULL_STEP).clip(-1, 1) * ~text[rows]
    shifts = np.rint(_SLOPES[:, None] * (np.arange(height) - height / 2)).astype(int)
    means, beyond = _means_along(rises, np.ascontiguousarray(shifts[:, rows])), np.zeros(tone.shape, bool)
    for coverage in (means, -means):
        for column in np.flatnonzero(coverage.max(axis=0) > _COVERAGE):
            offsets = columns - column - shifts[coverage[:, column].argmax(), :, None]
            outer = offsets <= 1 if column < width / 2 else offsets >= -1
            is_rim = min(column, width - column) < _SIDE_BAND * width
            is_cut = is_rim and np.count_nonzero(text & outer) <= _MOST_TEXT_CUT * np.count_nonzero(text)
            beyond |= outer if is_cut else np.abs(offsets) <= 2
    return beyond


@jit
def _means_along(values: np.ndarray, shifts: np.ndarray) -> np.ndarray:
    """(slopes, columns): the mean on the line that is `shifts[slope, row]` aside in each row, with 0 off the image."""
    height, width = values.shape
    sums = np.zeros((len(shifts), width), np.float32)
    for slope, row in np.ndindex(shifts.shape):
        shift = shifts[slope, row]
        source, target = values[row, max(shift, 0) :], sums[slope, max(-shift, 0) :]
        for column in range(width - abs(shift)):
            target[column] += source[column]
    return sums / np.float32(height)
