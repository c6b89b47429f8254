"""Follows the underlines that the network sees, through the letters that cross them."""

import cv2
import numpy as np

from gpustroke.imaging.components import Components
from gpustroke.marks.chances import LETTER_PX
from gpustroke.marks.found import Found, cut_out, sides
from gpustroke.marks.leaf import Leaf

_LIKELY, _SURE = 70, 200  # of 255
_LEAST_SURE = 20  # px of the network's picture
_GAP = np.ones((1, 2 * LETTER_PX + 1), np.uint8)
_SHORTEST = 2.2 * LETTER_PX
_FEWEST_CLEAR = 3  # columns


def find_underlines(leaf: Leaf, chances: np.ndarray) -> list[Found]:
    """`chances` are the network's, from 0 to 255."""
    lines = Components.of(cv2.morphologyEx((chances > _LIKELY).view(np.uint8), cv2.MORPH_CLOSE, _GAP).view(bool))
    is_line = lines.summarize((chances > _SURE).view(np.uint8))[0] >= _LEAST_SURE
    is_line &= sides(lines)[0] > _SHORTEST
    marks = (_followed(*_path(line, chances, leaf), leaf) for line in cut_out(lines, is_line))
    return [mark for mark in marks if mark]


def _path(line: Found, chances: np.ndarray, leaf: Leaf) -> tuple[np.ndarray, np.ndarray]:
    """The line's y in each of its columns x of the leaf."""
    down, across = np.divide(leaf.darkness.shape, chances.shape)
    weights = line.mask * (chances[line.window] + 1.0)
    rows = line.y + np.arange(len(weights)) @ weights / weights.sum(axis=0)
    columns = line.x + np.arange(len(rows))
    x = np.arange(round(line.x * across), round((columns[-1] + 1) * across))
    return x, np.interp(x + 0.5, (columns + 0.5) * across, (rows + 0.5) * down - 0.5)


def _across(image: np.ndarray, x: np.ndarray, y: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    """(offsets, points): the pixels above and below a path."""
    return image[(np.rint(y).astype(int) + offsets[:, None]).clip(0, len(image) - 1), x]


def _followed(x: np.ndarray, y: np.ndarray, leaf: Leaf) -> Found | None:
    """Centre the path on the line where that stands clear, and carry it through the letters. None if it never does."""
    reach = max(5, leaf.pixels(0.4))
    profiles = _across(leaf.darkness, x, y, np.arange(-reach, reach + 1)).astype(np.float32)
    middle = profiles[reach - 1 : reach + 2].max(axis=0)
    is_in = profiles > middle / 2
    is_in[reach] = True
    ups, downs = (np.logical_and.accumulate(half).sum(axis=0) for half in (is_in[reach::-1], is_in[reach:]))
    widths = ups + downs - 1
    is_bounded = (np.maximum(ups, downs) <= reach) & (middle >= leaf.floor)
    if is_bounded.sum() < _FEWEST_CLEAR:
        return None
    width = float(np.median(widths[is_bounded]))
    is_clear = is_bounded & (middle < 1.5 * np.median(middle[is_bounded])) & (widths <= 1.5 * width + 1)
    if not is_clear.any():
        return None
    centres = np.interp(x, x[is_clear], (y + (downs - ups) / 2)[is_clear]).astype(np.float32)
    smooth = cv2.GaussianBlur(centres[None], (0, 0), leaf.letter / 2, sigmaY=0.1, borderType=cv2.BORDER_REPLICATE)[0]
    return _band(x, smooth.clip(0, len(leaf.darkness) - 1), width, leaf)


def _band(x: np.ndarray, y: np.ndarray, width: float, leaf: Leaf) -> Found:
    offsets = np.arange(-int(width), int(width) + 1)
    rows = (np.rint(y).astype(int) + offsets[:, None]).clip(0, len(leaf.darkness) - 1)
    inside = np.abs(rows - y) <= max(width / 2, 1)
    return Found.from_pixels(np.broadcast_to(x, rows.shape)[inside], rows[inside], is_underline=True)
