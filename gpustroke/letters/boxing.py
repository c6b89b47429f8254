"""The boxes of letters in the image, and which parts of a box are the letter's own."""

import cv2
import numpy as np

from gpustroke.backend.jit import jit
from gpustroke.letters.claims import PAPER
from gpustroke.letters.strips import Strips

GRID = 20  # cells along each side of a box


def letter_boxes(strips: Strips, claims: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """(letters, 4) in the image, and NaN without ink. Also the packed bits of the cells that hold no other ink."""
    boxes, columns = _enclose(claims, strips.tops, strips.downs, count)
    boxes = np.where(np.isfinite(boxes), np.rint(boxes), np.nan)
    return boxes, np.packbits(_own_cells(claims, strips.tops, strips.downs, boxes, columns), axis=1)


def whole_boxes(count: int) -> np.ndarray:
    """The cells of boxes that are all their letters' own."""
    return np.packbits(np.ones((count, GRID * GRID), bool), axis=1)


def ink_in_boxes(grey: np.ndarray, boxes: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The part of the image around these letters, their ink in it, and their boxes in it."""
    size = int(np.median(boxes[:, 3] - boxes[:, 1])) + 2
    left, top = (boxes[:, :2].min(axis=0) - size).clip(0).astype(int)
    right, bottom = (boxes[:, 2:].max(axis=0) + size).astype(int)
    part = np.ascontiguousarray(grey[top:bottom, left:right])
    moved = boxes.astype(int) - (left, top, left, top)
    mask = np.zeros(part.shape, bool)
    # A little of the neighbours' ink shows whether a letter is joined to them.
    for x0, y0, x1, y1 in (moved + np.array([-size, -size, size, size]) // 2).clip(0):
        window = part[y0 : y1 + 1, x0 : x1 + 1]
        mask[y0 : y1 + 1, x0 : x1 + 1] |= cv2.threshold(window, 0, 1, cv2.THRESH_OTSU | cv2.THRESH_BINARY_INV)[1] > 0
    return part, mask, moved


@jit
def _enclose(claims: np.ndarray, tops: np.ndarray, downs: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """Also a column of each letter."""
    boxes, columns = np.full((count, 4), np.inf), np.full(count, -1)
    boxes[:, 2:] = -np.inf
    for row in range(len(claims)):
        for column in range(claims.shape[1]):
            letter = claims[row, column]
            if letter >= 0:
                place = tops[column] + row * downs[column]
                boxes[letter, 0], boxes[letter, 2] = (
                    min(boxes[letter, 0], place.real),
                    max(boxes[letter, 2], place.real),
                )
                boxes[letter, 1], boxes[letter, 3] = (
                    min(boxes[letter, 1], place.imag),
                    max(boxes[letter, 3], place.imag),
                )
                columns[letter] = column
    for letter in np.flatnonzero(columns >= 0):
        half = abs(downs[columns[letter]]) / 2
        boxes[letter, :2] -= half
        boxes[letter, 2:] += half
    return boxes, columns


@jit
def _own_cells(
    claims: np.ndarray, tops: np.ndarray, downs: np.ndarray, boxes: np.ndarray, columns: np.ndarray
) -> np.ndarray:
    """Paper counts too, unless other ink is beside it, so that a faint hairline stays with its letter."""
    is_own = np.ones((len(boxes), GRID * GRID), np.bool_)
    rows, width = claims.shape
    for letter in np.flatnonzero(columns >= 0):
        column, x0, y0 = columns[letter], boxes[letter, 0] - 0.5, boxes[letter, 1] - 0.5
        step_x, step_y = (boxes[letter, 2] + 0.5 - x0) / GRID, (boxes[letter, 3] + 0.5 - y0) / GRID
        # Of the steps to the two sides, one may lead into another line, and is then the longer.
        before, after = tops[column] - tops[max(column - 1, 0)], tops[min(column + 1, width - 1)] - tops[column]
        along, down = after if not before or 0 < abs(after) < abs(before) else before, downs[column]
        area = (along.conjugate() * down).imag
        for cell in range(GRID * GRID if area else 0):
            place = complex(x0 + (cell % GRID + 0.5) * step_x, y0 + (cell // GRID + 0.5) * step_y) - tops[column]
            x = min(max(column + round((place.conjugate() * down).imag / area), 1), width - 2)
            y = min(max(round((along.conjugate() * place).imag / area), 1), rows - 2)
            if claims[y, x] != letter:
                for other in (claims[y, x], claims[y - 1, x], claims[y + 1, x], claims[y, x - 1], claims[y, x + 1]):
                    is_own[letter, cell] &= other in (PAPER, letter)
    return is_own
