"""Union and find without locks, for items that are worked on at once. A set's root is its least member."""

import numpy as np

from gpustroke.backend.arrays import Array, namespace, offsets_of
from gpustroke.backend.bodies import body
from gpustroke.backend.device_functions import device_function
from gpustroke.backend.intrinsics import compare_and_swap


def singletons(like: Array, count: int) -> Array:
    """The parents of so many items that are each in a set of their own."""
    return namespace(like).arange(count, dtype=np.int32)


def are_roots(parents: Array) -> Array:
    return parents == singletons(parents, len(parents))


def number_sets(parents: Array) -> tuple[Array, int]:
    """The set of each item, numbered in the order of the roots, and how many sets there are."""
    numbers = offsets_of(are_roots(parents))
    labels = np.empty_like(parents)
    _take_number(len(parents), parents, numbers, labels)
    return labels, int(numbers[-1])


@device_function
def find_root(parents: Array, item: int) -> int:
    while parents[item] != item:
        parents[item] = parents[parents[item]]
        item = parents[item]
    return item


@device_function
def unite(parents: Array, one: int, other: int) -> None:
    one = find_root(parents, one)
    other = find_root(parents, other)
    while one != other:
        later = max(one, other)
        other = min(one, other)
        # Another thread may have given this root a parent by now.
        one = compare_and_swap(parents, later, later, other)
        if one == later:
            return
        one = find_root(parents, one)


@body
def _take_number(item: int, parents: Array, numbers: Array, labels: Array) -> None:
    labels[item] = numbers[find_root(parents, item)]
