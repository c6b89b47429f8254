"""Gives each letter its own ink.

The alignment parts the letters only within the band. From there each letter spreads along its ink, so that the
flag of an f or the tail of a g goes with it, even where it reaches over a neighbour.
"""

from itertools import pairwise

import cv2
import numpy as np

from gpustroke.backend.jit import jit, jit_views
from gpustroke.letters.alignment import Alignment
from gpustroke.letters.strips import BAND, FRAME, HEADLINE, LETTER_FRAMES, ROWS, Strips

PAPER, UNCLAIMED = -2, -1
_INK, _HAIRLINE = 95, 60  # of 255: within the band, and outside it
_BASELINE = HEADLINE + BAND
_OVERHANG, _OVERLAP = 12, 1  # columns by which a letter may pass its place, outside the band and within it
_MARK_ROWS = (HEADLINE - 11, _BASELINE + 9)  # a mark has ink between these
_LEAST_MARK, _USUALLY = 4, 0.65  # px; of the letters of a kind
_RULE_LENGTH, _RULE_THICKNESS = 2 * LETTER_FRAMES * FRAME + 9, 4
_NEXT_BAND = 0.55  # of the band's density


def claim_ink(strips: Strips, alignment: Alignment) -> np.ndarray:
    """For each pixel of the strips its letter, or `UNCLAIMED` for other ink, or `PAPER`."""
    letters, owners = alignment.letters, np.repeat(alignment.owners, FRAME).astype(np.int32)
    least = np.full((ROWS, 1), _HAIRLINE, np.uint8)
    least[HEADLINE + 2 : _BASELINE - 1] = _INK
    is_ink = (strips.tones >= least).view(np.uint8)
    is_free = is_ink > _ruling(is_ink)
    spans = np.zeros((len(letters), 2), np.int64)
    numbers, firsts, widths = np.unique(owners, return_index=True, return_counts=True)
    spans[numbers[numbers >= 0]] = np.column_stack([firsts, firsts + widths - 1])[numbers >= 0]
    labels = np.unique([letter.label + letter.shape for letter in letters], return_inverse=True)[1]
    between = _rows_between_neighbours(is_ink, strips.offsets)
    limits, has_marks = between[spans[:, 0]], np.zeros((len(letters), 2), bool)
    claims, reached = _claim(is_free, np.zeros_like(is_free), owners, spans, limits, has_marks)
    is_loose = _loose_ink(is_free & (claims < 0), between)
    has_marks = _usually_marked(is_loose, owners, labels)
    has_marks[:, 0] |= [letter.has_marks for letter in letters]
    claims = _claim(is_free, is_loose, owners, spans, _without_strays(limits, reached, labels), has_marks)[0]
    claims[is_ink == 0] = PAPER
    return claims


def _ruling(is_ink: np.ndarray) -> np.ndarray:
    """Long, thin and level ink above and below the band. What crosses it is thicker there."""
    broad = cv2.morphologyEx(cv2.dilate(is_ink, np.ones((3, 1), np.uint8)), cv2.MORPH_CLOSE, np.ones((1, 5), np.uint8))
    long = cv2.morphologyEx(broad, cv2.MORPH_OPEN, np.ones((1, _RULE_LENGTH), np.uint8))
    long[HEADLINE - 1 : _BASELINE] = 0
    return long > cv2.morphologyEx(is_ink, cv2.MORPH_OPEN, np.ones((_RULE_THICKNESS + 1, 1), np.uint8))


def _rows_between_neighbours(is_ink: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    """(columns, 2): the first and the last row that lie in no other line's band."""
    limits = np.empty((is_ink.shape[1], 2), np.int64)
    for start, stop in pairwise(offsets):
        density = is_ink[:, start:stop].sum(axis=1, dtype=np.int32)
        # Three rows together, so that a ruled line is no band.
        is_dense = (
            np.minimum.reduce([density, np.roll(density, 1), np.roll(density, -1)])
            > _NEXT_BAND * density[HEADLINE:_BASELINE].mean()
        )
        above, below = np.flatnonzero(is_dense[: HEADLINE - 6]), np.flatnonzero(is_dense[_BASELINE + 6 :])
        limits[start:stop] = above.max(initial=-2) + 2, _BASELINE + 4 + below.min(initial=ROWS - _BASELINE - 5)
    return limits


def _loose_ink(is_left: np.ndarray, limits: np.ndarray) -> np.ndarray:
    """The pieces of what is left that do not reach the limits, as those of another line do."""
    count, pieces = cv2.connectedComponents(is_left.view(np.uint8))
    is_loose = np.arange(count) > 0
    is_loose[pieces[(limits + np.array([-1, 1])).clip(0, ROWS - 1).T, np.arange(len(limits))]] = False
    return is_loose.take(pieces)


def _usually_marked(is_loose: np.ndarray, owners: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """(letters, 2): whether most of its kind have loose ink above them, and below. So i and Arabic get their dots."""
    sides = []
    for rows in (slice(_MARK_ROWS[0], HEADLINE + 2), slice(_BASELINE - 1, _MARK_ROWS[1])):
        is_marked = np.bincount(owners + 1, is_loose[rows].sum(axis=0), len(labels) + 1)[1:] >= _LEAST_MARK
        sides.append(np.bincount(labels, is_marked) / (np.bincount(labels) + 1) >= _USUALLY)
    return np.column_stack(sides)[labels]


def _without_strays(limits: np.ndarray, reached: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """A letter that spread up to its limit has run into another line, and is cut to the size of its like."""
    limits = limits.copy()
    has_strayed = reached == limits
    for label in np.unique(labels[has_strayed.any(axis=1)]):
        is_alike = (labels == label) & (reached[:, 0] <= reached[:, 1])
        for side, share in enumerate((0.3, 0.7)):
            whole = np.sort(reached[is_alike & ~has_strayed[:, side], side])
            # Where most run that far, that is the letter's length.
            if 2 * len(whole) >= is_alike.sum():
                limits[is_alike & has_strayed[:, side], side] = whole[int(share * len(whole))]
    return limits


@jit
def _claim(
    is_free: np.ndarray,
    is_loose: np.ndarray,
    owners: np.ndarray,
    spans: np.ndarray,
    limits: np.ndarray,
    has_marks: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """The letter of each pixel, and the first and the last row of each letter."""
    claims = np.full(is_free.shape, UNCLAIMED, np.int32)
    reached = np.empty_like(limits)
    reached[:, 0], reached[:, 1] = ROWS, -1
    queue = np.empty((is_free.size, 2), np.int32)
    count = 0
    for y in range(HEADLINE + 2, _BASELINE - 1):
        for x in range(len(owners)):
            if owners[x] >= 0 and is_free[y, x]:
                claims[y, x] = owners[x]
                queue[count, 0], queue[count, 1] = y, x
                count += 1
    _spread(is_free, spans, limits, claims, reached, queue, count)
    # Dots, combining marks, and signs that stand above or below the band, are not joined to anything in it.
    count = 0
    for x in range(len(owners)):
        letter = owners[x]
        if letter < 0:
            continue
        is_bare = reached[letter, 1] < 0
        top = _MARK_ROWS[0] if has_marks[letter, 0] or is_bare else _BASELINE
        bottom = _MARK_ROWS[1] if has_marks[letter, 1] else _BASELINE + 4 * is_bare
        for y in range(max(top, limits[letter, 0]), min(bottom, limits[letter, 1] + 1)):
            if claims[y, x] < 0 and is_loose[y, x]:
                claims[y, x] = letter
                queue[count, 0], queue[count, 1] = y, x
                count += 1
    _spread(is_free, spans, limits, claims, reached, queue, count)
    return claims, reached


@jit_views
def _spread(
    is_free: np.ndarray,
    spans: np.ndarray,
    limits: np.ndarray,
    claims: np.ndarray,
    reached: np.ndarray,
    queue: np.ndarray,
    count: int,
) -> None:
    """Breadth first from the `count` pixels in the queue, so that each goes to the letter nearest along the ink."""
    done = 0
    while done < count:
        row, column = queue[done, 0], queue[done, 1]
        letter = claims[row, column]
        done += 1
        reached[letter, 0], reached[letter, 1] = min(reached[letter, 0], row), max(reached[letter, 1], row)
        if HEADLINE + 2 < row < _BASELINE - 2 and spans[letter, 0] < column < spans[letter, 1]:
            continue
        for y in range(max(row - 1, limits[letter, 0]), min(row + 1, limits[letter, 1]) + 1):
            reach = _OVERLAP if HEADLINE - 2 <= y < _BASELINE + 2 else _OVERHANG
            left, right = max(spans[letter, 0] - reach, 0), min(spans[letter, 1] + reach, claims.shape[1] - 1)
            for x in range(max(column - 1, left), min(column + 1, right) + 1):
                if is_free[y, x] and claims[y, x] < 0:
                    claims[y, x] = letter
                    queue[count, 0], queue[count, 1] = y, x
                    count += 1
