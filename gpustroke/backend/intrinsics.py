"""What bodies do in another way on each device. These are the CPU's forms, and `cuda_bodies` has the GPU's."""

from typing import Any

import numpy as np
from numba.cpython.unsafe.numbers import leading_zeros, trailing_zeros

from gpustroke.backend.arrays import Array
from gpustroke.backend.device_functions import on_cpu

Index = int | tuple[int, ...]


@on_cpu
def add(array: Array, index: Index, value: Any) -> None:
    array[index] += value


@on_cpu
def lower_to(array: Array, index: Index, value: Any) -> None:
    array[index] = min(array[index], value)


@on_cpu
def raise_to(array: Array, index: Index, value: Any) -> None:
    array[index] = max(array[index], value)


@on_cpu
def compare_and_swap(array: Array, index: int, expected: int, new: int) -> int:
    """Returns what was there, which is `expected` if it has been replaced."""
    found = array[index]
    if found == expected:
        array[index] = new
    return found


@on_cpu
def thread() -> int:
    """Which row of a `bodies.scratch` is this item's to use."""
    return 0


@on_cpu
def count_bits(word: int) -> int:
    """Of an int64. LLVM makes one instruction of this loop."""
    count, rest = 0, np.uint64(word)
    while rest:
        rest &= rest - np.uint64(1)
        count += 1
    return count


@on_cpu
def zeros_below(word: int) -> int:
    """How many bits lie below the lowest set one of an int64, which must not be 0."""
    return trailing_zeros(word)


@on_cpu
def zeros_above(word: int) -> int:
    return leading_zeros(word)
