"""Convex hulls of many small point sets."""

import numpy as np

from gpustroke.backend.jit import jit


def hull_measures(points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The area and the perimeter of the convex hull of each set in a (sets, points, 2) array."""
    points = np.ascontiguousarray(points, np.float32)
    measures = _monotone_chains(points)
    return measures[0], measures[1]


@jit
def _monotone_chains(points: np.ndarray) -> np.ndarray:
    sets, count, _ = points.shape
    measures, chain = np.zeros((2, sets)), np.empty(count, np.uint32)
    xs, ys = np.empty(count), np.empty(count)
    for item in range(sets):
        # Insertion sort: an ending's points run mostly one way across its stroke.
        for i in range(count):
            x, y, k = points[item, i, 0], points[item, i, 1], i
            while k and (xs[k - 1] > x or (xs[k - 1] == x and ys[k - 1] > y)):
                xs[k], ys[k] = xs[k - 1], ys[k - 1]
                k -= 1
            xs[k], ys[k] = x, y
        for is_upper in (False, True):
            size = 0
            for k in range(count):
                i = count - 1 - k if is_upper else k
                while size > 1:
                    a, b = chain[size - 2], chain[size - 1]
                    if (xs[b] - xs[a]) * (ys[i] - ys[a]) > (ys[b] - ys[a]) * (xs[i] - xs[a]):
                        break
                    size -= 1
                chain[size] = i
                size += 1
            for k in range(size - 1):
                a, b = chain[k], chain[k + 1]
                measures[0, item] += (xs[a] * ys[b] - xs[b] * ys[a]) / 2
                measures[1, item] += np.sqrt((xs[b] - xs[a]) ** 2 + (ys[b] - ys[a]) ** 2)
    return measures
