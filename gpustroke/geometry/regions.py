"""Gives each ink pixel to the nearest point of the centrelines of its own formation."""

from dataclasses import dataclass

import numpy as np

from gpustroke.backend.jit import jit
from gpustroke.imaging.components import Components
from gpustroke.records import Curves

_PAPER, _UNCLAIMED = 0, -1
_NEAR_ON_LINE = 2  # points that sliding has compared already


@dataclass(frozen=True)
class Regions:
    """`owners` is padded by one pixel, and holds 1 + the point's index on ink that has one.

    `moments` has the number of pixels, and the sums of their x and y, for each point.
    """

    owners: np.ndarray
    moments: np.ndarray


def nearest_point_regions(lines: Curves, formations: np.ndarray, ink: Components) -> Regions:
    """Grow the regions through the ink, so that none reaches across paper into another stroke.

    `formations` has the component of each line, and is in ascending order.
    """
    owners = np.zeros((ink.shape[0] + 2, ink.shape[1] + 2), np.int32)
    moments = np.zeros((len(lines.points), 3))
    groups = lines.offsets[np.flatnonzero(np.diff(formations, prepend=-1, append=-1))]
    queue = np.empty((int(ink.areas.max(initial=0)) + len(lines.points) + 2, 2), np.int32)
    _grow(owners, ink.runs, lines.points, lines.curve_of_point, groups, queue)
    _add_moments(owners, ink.runs, moments)
    return Regions(owners, moments)


@jit
def squared_distance(points: np.ndarray, index: int, x: float, y: float) -> float:
    return (points[index, 0] - x) ** 2 + (points[index, 1] - y) ** 2


@jit
def slide_to_nearest(points: np.ndarray, lines: np.ndarray, index: int, x: float, y: float) -> int:
    """Walk along the line of point `index` for as long as that leads nearer to (x, y)."""
    best = squared_distance(points, index, x, y)
    for step in (1, -1):
        while 0 <= index + step < len(lines) and lines[index + step] == lines[index]:
            other = squared_distance(points, index + step, x, y)
            if other >= best:
                break
            index, best = index + step, other
    return index


@jit
def _grow(
    owners: np.ndarray,
    runs: np.ndarray,
    points: np.ndarray,
    lines: np.ndarray,
    groups: np.ndarray,
    queue: np.ndarray,
) -> None:
    """Breadth first, one formation at a time, which keeps the work in the cache."""
    for run in range(len(runs)):
        owners[runs[run, 0] + 1, runs[run, 1] + 1 : runs[run, 2] + 1] = _UNCLAIMED
    for group in range(len(groups) - 1):
        head = tail = 0
        for index in range(groups[group], groups[group + 1]):
            x = min(max(int(points[index, 0] + 1.5), 0), owners.shape[1] - 1)
            y = min(max(int(points[index, 1] + 1.5), 0), owners.shape[0] - 1)
            if owners[y, x] == _UNCLAIMED and tail < len(queue) - 1:
                owners[y, x], queue[tail, 0], queue[tail, 1] = index + 1, x, y
                tail += 1
        while head < tail:
            x, y = queue[head, 0], queue[head, 1]
            head += 1
            here_x, here_y = np.float32(x - 1), np.float32(y - 1)
            index = slide_to_nearest(points, lines, owners[y, x] - 1, here_x, here_y)
            is_contested = False
            # Without branches, since whether a neighbour is free cannot be predicted.
            for row in range(y - 1, y + 2):
                for column in range(x - 1, x + 2):
                    other = owners[np.uint64(row), np.uint64(column)]
                    is_free = (other == _UNCLAIMED) & (tail < len(queue) - 1)
                    owners[np.uint64(row), np.uint64(column)] = index + 1 if is_free else other
                    queue[np.uint64(tail), 0], queue[np.uint64(tail), 1] = column, row
                    tail += is_free
                    is_contested |= (other > _PAPER) & (abs(other - 1 - index) > _NEAR_ON_LINE)
            owners[y, x] = 1 + (_nearest_around(owners, points, index, x, y) if is_contested else index)


@jit
def _nearest_around(owners: np.ndarray, points: np.ndarray, index: int, x: int, y: int) -> int:
    here_x, here_y = np.float32(x - 1), np.float32(y - 1)
    best = squared_distance(points, index, here_x, here_y)
    for row in range(y - 1, y + 2):
        for column in range(x - 1, x + 2):
            other = owners[row, column] - 1
            squared = squared_distance(points, other, here_x, here_y) if other >= 0 else best
            if squared < best:
                index, best = other, squared
    return index


@jit
def _add_moments(owners: np.ndarray, runs: np.ndarray, moments: np.ndarray) -> None:
    for run in range(len(runs)):
        y = runs[run, 0]
        for x in range(runs[run, 1], runs[run, 2]):
            index = owners[y + 1, x + 1] - 1
            if index >= 0:
                moments[index, 0] += 1
                moments[index, 1] += x
                moments[index, 2] += y


def stroke_regions(ink: np.ndarray, lines: Curves, formations: np.ndarray) -> np.ndarray:
    """An image of the line nearest to each ink pixel, and -1 on paper."""
    # A line's ends lie on the border or on a knot, where they could claim a neighbour's ink.
    is_inner = np.ones(len(lines.points), bool)
    is_inner[lines.end_indices[lines.counts > 2]] = False
    lines = lines.keep_points(is_inner)
    owners = nearest_point_regions(lines, formations, Components.of(ink)).owners[1:-1, 1:-1]
    return np.concatenate([[-1], lines.curve_of_point, [-1]]).astype(np.int32)[owners]
