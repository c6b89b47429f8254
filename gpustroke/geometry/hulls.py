"""The convex hull of a few points."""

import math

from gpustroke.backend.arrays import Array
from gpustroke.backend.device_functions import device_function


@device_function
def hull_measures(xs: Array, ys: Array, room: Array) -> tuple[float, float]:
    """The hull's area and perimeter, by Andrew's monotone chains. `room` has four rows as long as the points."""
    count = len(xs)
    sorted_xs, sorted_ys, chain_xs, chain_ys = room[0], room[1], room[2], room[3]
    # Insertion sort: an ending's points run mostly one way across its stroke.
    for i in range(count):
        k = i
        while k and (sorted_xs[k - 1] > xs[i] or (sorted_xs[k - 1] == xs[i] and sorted_ys[k - 1] > ys[i])):
            sorted_xs[k], sorted_ys[k] = sorted_xs[k - 1], sorted_ys[k - 1]
            k -= 1
        sorted_xs[k], sorted_ys[k] = xs[i], ys[i]
    area = perimeter = 0.0
    for is_upper in (False, True):
        top = -1
        for k in range(count):
            i = count - 1 - k if is_upper else k
            x, y = sorted_xs[i], sorted_ys[i]
            while top > 0 and not _turns_left(chain_xs[top - 1], chain_ys[top - 1], chain_xs[top], chain_ys[top], x, y):
                top -= 1
            top += 1
            chain_xs[top], chain_ys[top] = x, y
        for k in range(top):
            area += (chain_xs[k] * chain_ys[k + 1] - chain_xs[k + 1] * chain_ys[k]) / 2
            perimeter += math.sqrt((chain_xs[k + 1] - chain_xs[k]) ** 2 + (chain_ys[k + 1] - chain_ys[k]) ** 2)
    return area, perimeter


@device_function
def _turns_left(ax: float, ay: float, bx: float, by: float, x: float, y: float) -> bool:
    return (bx - ax) * (y - ay) > (by - ay) * (x - ax)
