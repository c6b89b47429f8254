"""Counts the shapes in a strip's letters. Lengths are in px of the strip, and so follow the letters' height."""

import math

import cv2
import numpy as np

from gpustroke.backend.jit import jit, jit_views
from gpustroke.hands.within.strips import HEIGHT

_LEGS = np.array([1, 2, 4])  # steps along the outline
_STEP = 2  # px
_DIRECTIONS, _FINE_DIRECTIONS, _LEVELS = 12, 16, 7
_LEAST_OUTLINE = 12  # px
_ZONE = 5  # px
_WIDEST, _FARTHEST = 14, 22  # px: across a stroke, and across the paper beside it
_RING, _RING_DIAGONAL = 3, 2  # px


def count_shapes(inked: np.ndarray) -> tuple[np.ndarray, float, float]:
    """For a strip that is 0 on paper and 1 on ink: its histograms, its outline in heights, and its stroke width in px.

    The histograms are the square roots of shares, end to end. They count hinges of three lengths (Bulacu and
    Schomaker, 2007); an edge's direction against its level in the line, the stroke's width (Brink and others, 2012)
    and the gap beside it; and the patterns of ink in a ring round each inked pixel.
    """
    is_ink = (inked > 0.5).view(np.uint8)
    contours = cv2.findContours(is_ink, cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)[0]
    points = np.concatenate([np.empty((0, 1, 2), np.int32), *contours]).reshape(-1, 2)
    offsets = np.cumsum([0, *map(len, contours)])
    hinges, edges = np.zeros((len(_LEGS), _DIRECTIONS, _DIRECTIONS)), np.zeros((3, _FINE_DIRECTIONS, _LEVELS))
    rings = np.zeros(256)
    steps, log_widths = _walk_outlines(points, offsets, inked, hinges, edges)
    _count_rings(is_ink, rings)
    shares = [counts.ravel() / max(counts.sum(), 1) for counts in (*hinges, *edges, rings)]
    return (
        np.sqrt(np.concatenate(shares), dtype=np.float32),
        steps * _STEP / HEIGHT,
        math.exp(log_widths / max(steps, 1)),
    )


@jit
def _walk_outlines(
    points: np.ndarray, offsets: np.ndarray, inked: np.ndarray, hinges: np.ndarray, edges: np.ndarray
) -> tuple[int, float]:
    steps, log_widths, middle = 0, 0.0, (len(inked) - 1) / 2
    for contour in range(len(offsets) - 1):
        pixels = points[offsets[contour] : offsets[contour + 1]]
        # What never enters the band of the small letters may belong to the next line.
        if len(pixels) < _LEAST_OUTLINE or np.abs(pixels[:, 1] - middle).min() > HEIGHT / 2:
            continue
        count = len(pixels) // _STEP
        places, legs = np.empty((count, 2), np.float32), np.empty((len(_LEGS), count), np.float32)
        for point in range(count):
            at = point * _STEP
            for axis in range(2):
                places[point, axis] = (pixels[at - 1, axis] + 2 * pixels[at, axis] + pixels[at + 1, axis]) / 4
        for leg in range(len(_LEGS)):
            for point in range(count):
                back = point - _LEGS[leg]
                legs[leg, point] = _turns(places[point, 0] - places[back, 0], places[point, 1] - places[back, 1])
        for point in range(count):
            if 1 <= places[point, 1] <= len(inked) - 2:
                for leg in range(len(_LEGS)):
                    onward = legs[leg, (point + _LEGS[leg]) % count]
                    _share(hinges[leg], onward * _DIRECTIONS, legs[leg, point] * _DIRECTIONS)
                log_widths += _count_edge(inked, places[point, 0], places[point, 1], edges)
                steps += 1
    return steps, log_widths


@jit_views
def _count_edge(inked: np.ndarray, x: float, y: float, edges: np.ndarray) -> float:
    """Returns the logarithm of the stroke's width there."""
    inward_x = _ink_at(inked, x + 1, y) - _ink_at(inked, x - 1, y)
    inward_y = _ink_at(inked, x, y + 1) - _ink_at(inked, x, y - 1)
    length = math.sqrt(inward_x**2 + inward_y**2) + 1e-9
    inward_x /= length
    inward_y /= length
    width = 1e-3
    for way in range(-1, _WIDEST):
        ink = _ink_at(inked, x + way * inward_x, y + way * inward_y)
        width += ink
        if way > 0 and ink < 0.3:
            break
    gap = 2
    while gap < _FARTHEST and _ink_at(inked, x - gap * inward_x, y - gap * inward_y) < 0.5:
        gap += 1
    direction, log_width = _turns(inward_x, inward_y) * _FINE_DIRECTIONS, math.log(width)
    zone = (y - (len(inked) - 1) / 2) / _ZONE + _LEVELS // 2
    for kind, level in enumerate((zone, 2.9 * log_width - 1, 2.5 * math.log(gap / 2))):
        _share(edges[kind], direction, min(max(level, 0.0), _LEVELS - 1.0))
    return log_width


@jit_views
def _turns(x: float, y: float) -> float:
    """A vector's direction, from 0 up to 1."""
    return math.atan2(np.float32(y), np.float32(x)) * 0.159154 + 0.5


@jit_views
def _share(counts: np.ndarray, row: float, column: float) -> None:
    """Among the four nearest bins, which wrap round."""
    upper, left = int(row), int(column)
    lower = upper + 1 if upper + 1 < counts.shape[0] else 0
    right = left + 1 if left + 1 < counts.shape[1] else 0
    down, across = row - upper, column - left
    counts[upper, left] += (1 - down) * (1 - across)
    counts[upper, right] += (1 - down) * across
    counts[lower, left] += down * (1 - across)
    counts[lower, right] += down * across


@jit_views
def _ink_at(inked: np.ndarray, x: float, y: float) -> float:
    if not (0 <= x < inked.shape[1] - 1 and 0 <= y < inked.shape[0] - 1):
        return 0.0
    row, column = int(y), int(x)
    across = x - column
    upper = inked[row, column] + across * (inked[row, column + 1] - inked[row, column])
    lower = inked[row + 1, column] + across * (inked[row + 1, column + 1] - inked[row + 1, column])
    return upper + (y - row) * (lower - upper)


@jit_views
def _count_rings(is_ink: np.ndarray, counts: np.ndarray) -> None:
    far, near = _RING, _RING_DIAGONAL
    ring = ((0, far), (near, near), (far, 0), (near, -near), (0, -far), (-near, -near), (-far, 0), (-near, near))
    for y in range(HEIGHT // 2, len(is_ink) - HEIGHT // 2):
        for x in range(far, is_ink.shape[1] - far):
            if is_ink[y, x]:
                pattern = 0
                for down, right in ring:
                    pattern = 2 * pattern + is_ink[y + down, x + right]
                counts[pattern] += 1
