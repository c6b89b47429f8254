"""Gives each letter its own ink, and so its box.

The alignment parts the letters only within the band. From there each letter spreads along its ink, so that the
flag of an f or the tail of a g goes with it, even where it reaches over a neighbour.
"""

import cv2
import numpy as np

from gpustroke.backend.jit import jit
from gpustroke.letters.strips import BAND, FRAME, HEADLINE, ROWS, Strips

_INK = 95  # of 255
_OVERHANG = 9  # columns
_MARK_ROWS = HEADLINE - 12  # a mark has ink below this row


def letter_boxes(strips: Strips, owners: np.ndarray, has_marks: np.ndarray) -> np.ndarray:
    """(letters, 4) in the image, and NaN for a letter without ink. `owners` has the letter of each frame."""
    columns = np.repeat(owners, FRAME).astype(np.int32)
    claims = _claim_ink(strips.tones, columns, has_marks)
    boxes = _enclose(claims, strips.tops, strips.downs, len(has_marks))
    return np.where(np.isfinite(boxes), boxes, np.nan)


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
def _claim_ink(tones: np.ndarray, columns: np.ndarray, has_marks: np.ndarray) -> np.ndarray:
    """The letter of each pixel, or -1."""
    width = len(columns)
    claims = np.full(tones.shape, -1, np.int32)
    spans = np.full((len(has_marks), 2), -1)
    for x in range(width):
        if columns[x] >= 0:
            spans[columns[x], 1] = x
            if spans[columns[x], 0] < 0:
                spans[columns[x], 0] = x
    queue = np.empty((tones.size, 2), np.int32)
    is_claimed = np.zeros(len(has_marks), np.bool_)
    count = 0
    for y in range(HEADLINE + 2, HEADLINE + BAND - 1):
        for x in range(width):
            if columns[x] >= 0 and tones[y, x] >= _INK:
                claims[y, x] = columns[x]
                is_claimed[columns[x]] = True
                queue[count, 0], queue[count, 1] = y, x
                count += 1
    _spread(tones, columns, spans, claims, queue, count)
    # Combining marks, and signs that stand above or below the band, are not joined to anything in it.
    count = 0
    for x in range(width):
        letter = columns[x]
        if letter >= 0 and (has_marks[letter] or not is_claimed[letter]):
            for y in range(_MARK_ROWS, HEADLINE + 2 if is_claimed[letter] else HEADLINE + BAND + 4):
                if claims[y, x] < 0 and tones[y, x] >= _INK:
                    claims[y, x] = letter
                    queue[count, 0], queue[count, 1] = y, x
                    count += 1
    _spread(tones, columns, spans, claims, queue, count)
    return claims


@jit
def _spread(
    tones: np.ndarray, columns: np.ndarray, spans: np.ndarray, claims: np.ndarray, queue: np.ndarray, count: int
) -> None:
    """Breadth first from the `count` pixels in the queue, so that each goes to the letter nearest along the ink."""
    done = 0
    while done < count:
        row, column = queue[done, 0], queue[done, 1]
        letter = claims[row, column]
        done += 1
        for y in range(max(row - 1, 0), min(row + 2, ROWS)):
            reach = 2 if HEADLINE - 2 <= y < HEADLINE + BAND + 2 else _OVERHANG
            for x in range(max(column - 1, 0), min(column + 2, len(columns))):
                if (
                    claims[y, x] < 0
                    and tones[y, x] >= _INK
                    and spans[letter, 0] - reach <= x <= spans[letter, 1] + reach
                ):
                    claims[y, x] = letter
                    queue[count, 0], queue[count, 1] = y, x
                    count += 1


@jit
def _enclose(claims: np.ndarray, tops: np.ndarray, downs: np.ndarray, count: int) -> np.ndarray:
    boxes = np.full((count, 4), np.inf)
    boxes[:, 2:] = -np.inf
    for row in range(len(claims)):
        for column in range(claims.shape[1]):
            letter = claims[row, column]
            if letter >= 0:
                place = tops[column] + row * downs[column]
                half = abs(downs[column]) / 2
                boxes[letter, 0] = min(boxes[letter, 0], place.real - half)
                boxes[letter, 1] = min(boxes[letter, 1], place.imag - half)
                boxes[letter, 2] = max(boxes[letter, 2], place.real + half)
                boxes[letter, 3] = max(boxes[letter, 3], place.imag + half)
    return boxes
