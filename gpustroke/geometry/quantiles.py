"""Quantiles of many short ranges of values, on either device."""

import math

import numpy as np

from gpustroke.backend.arrays import Array, namespace, offsets_of
from gpustroke.backend.bodies import body
from gpustroke.backend.device_functions import device_function


def quantiles(values: Array, starts: Array, stops: Array, share: float) -> Array:
    """A quantile of each non-empty `values[start:stop]`: the mean of the two values beside it."""
    xp = namespace(values)
    offsets = offsets_of(stops - starts)
    copies = xp.empty(int(offsets[-1]), np.float32)
    found = xp.empty(len(starts))
    values = values.astype(np.float32, order="C", copy=False)
    _of_range(len(starts), values, starts.astype(np.int64, order="C"), offsets, share, copies, found)
    return found


@device_function
def quantile_of(values: Array, share: float) -> float:
    """By Hoare's selection, which leaves the values in another order."""
    place = share * (len(values) - 1)
    rank = np.int64(math.ceil(place))
    low, high = 0, len(values) - 1
    while low < high:
        pivot = values[rank]
        left, right = low, high
        while left <= right:
            while values[left] < pivot:
                left += 1
            while values[right] > pivot:
                right -= 1
            if left <= right:
                values[left], values[right] = values[right], values[left]
                left += 1
                right -= 1
        low = left if right < rank else low
        high = right if rank < left else high
    below = values[0 if rank > place else rank]
    for i in range(rank if rank > place else 0):
        below = max(below, values[i])
    return (below + values[rank]) / 2


@body
def _of_range(
    item: int, values: Array, starts: Array, offsets: Array, share: float, copies: Array, found: Array
) -> None:
    copy = copies[offsets[item] : offsets[item + 1]]
    for i in range(len(copy)):
        copy[i] = values[starts[item] + i]
    found[item] = quantile_of(copy, share)
