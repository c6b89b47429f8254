"""Where the text stands on a leaf, and how far its lines slope."""

from dataclasses import dataclass, replace

import cv2
import numpy as np
from scipy import ndimage

from gpustroke.backend import filters
from gpustroke.imaging.components import Components
from gpustroke.layout.classes import INITIAL, PICTURE, TEXT
from gpustroke.marks.found import Found, sides
from gpustroke.marks.leaf import Leaf, stretched

_CORE = 0.5  # of the print's darkness
_LETTER_HEIGHTS = (0.55, 2.6)  # letters
_CELLS_A_LETTER = 4
_FEWEST_FEET = 10
_SKEWS = np.radians(np.arange(-80, 81) / 10)


@dataclass(frozen=True)
class TextBlock:
    """`mask` holds bytes at the leaf's size: the main text with its initials and pictures.

    `skew` is the slope of the lines in radians, y downwards.
    """

    mask: np.ndarray
    skew: float


def find_text_block(leaf: Leaf, marks: list[Found]) -> TextBlock:
    """The layout's cells, drawn tight around their ink. The marks are no part of it, however near they stand."""
    if not (marks and leaf.has_print):
        return TextBlock(np.zeros_like(leaf.darkness), 0.0)
    height, width = leaf.darkness.shape
    cells = filters.dilate(np.isin(leaf.classes, (TEXT, INITIAL, PICTURE)).view(np.uint8), 1)
    printed = (leaf.darkness > _CORE * leaf.print_level).view(np.uint8) & stretched(cells, width, height)
    for mark in marks:
        if not mark.is_underline:
            printed[mark.window][mark.mask] = 0
    blots = Components.of(printed.view(bool))
    heights = sides(blots)[1] / leaf.letter
    is_letter = (heights > _LETTER_HEIGHTS[0]) & (heights < _LETTER_HEIGHTS[1])
    return TextBlock(_block(printed, leaf), _skew(blots.boxes[is_letter], leaf))


def _block(printed: np.ndarray, leaf: Leaf) -> np.ndarray:
    """Lines of letters, closed downwards. The wide closings are done on a coarse grid."""
    height, width = printed.shape
    step = min(2 ** int(np.log2(max(1, leaf.letter / _CELLS_A_LETTER))), 2 ** int(np.log2(min(printed.shape))))
    coarse = replace(leaf, letter=leaf.letter / step)
    cells = (filters.shrink(printed * 255, step) > 0).view(np.uint8)
    lines = cv2.morphologyEx(_closed(cells, coarse.window(2.2, 0)), cv2.MORPH_OPEN, coarse.window(2.5, 0.5))
    block = _closed(lines, coarse.window(0, 3))
    return np.ascontiguousarray(stretched(block, step * block.shape[1], step * len(block))[:height, :width])


def _closed(mask: np.ndarray, window: np.ndarray) -> np.ndarray:
    """With paper assumed beyond the image, so that no margin closes against its edge."""
    down, across = window.shape
    padded = cv2.copyMakeBorder(mask, down, down, across, across, cv2.BORDER_CONSTANT)
    return np.ascontiguousarray(cv2.morphologyEx(padded, cv2.MORPH_CLOSE, window)[down:-down, across:-across])


def _skew(boxes: np.ndarray, leaf: Leaf) -> float:
    """The angle at which the feet of the letters fall into the fewest rows."""
    if len(boxes) < _FEWEST_FEET:
        return 0.0
    x = (boxes[:, 0] + boxes[:, 2]) / 2
    rows = (boxes[:, 3] - np.tan(_SKEWS)[:, None] * x) / (leaf.letter / 20)
    rows = (rows - rows.min()).astype(int)
    count = rows.max() + 1
    feet = np.bincount((rows + count * np.arange(len(rows))[:, None]).ravel(), minlength=count * len(rows))
    feet = ndimage.gaussian_filter1d(feet.reshape(len(rows), count).astype(np.float32), 1.5, axis=1)
    return float(_SKEWS[(feet**2).sum(axis=1).argmax()])
