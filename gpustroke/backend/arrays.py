"""Array code that is written once: the array's type picks the device."""

import sys
from types import ModuleType
from typing import Any, TypeAlias

import numpy as np

# A NumPy or a CuPy array. CuPy is optional, so its type cannot be named here.
Array: TypeAlias = Any


def on_gpu(array: Array) -> bool:
    cupy = sys.modules.get("cupy")
    return cupy is not None and isinstance(array, cupy.ndarray)


def namespace(array: Array) -> ModuleType:
    """`cupy` for a CuPy array, else `numpy`."""
    return sys.modules["cupy"] if on_gpu(array) else np


def to_host(array: Array) -> np.ndarray:
    return array.get() if on_gpu(array) else np.asarray(array)


def to_device(array: Array, device: str) -> Array:
    if device == "cpu":
        return to_host(array)
    import cupy

    return cupy.asarray(array)


def beside(other: Array, values: Any, dtype: type | None = None) -> Array:
    """`values` as an array on the device of `other`."""
    return namespace(other).asarray(values, dtype) if on_gpu(other) else np.asarray(to_host(values), dtype)


def all_beside(other: Array, *arrays: Array) -> list[Array]:
    return [beside(other, array) for array in arrays]


def offsets_of(counts: Array) -> Array:
    """Where each of so many items begins when they are laid end to end, and where the last ends."""
    offsets = namespace(counts).zeros(len(counts) + 1, np.int64)
    offsets[1:] = counts
    return offsets.cumsum(out=offsets)


def plane(array: Array, dtype: type, name: str) -> Array:
    """`array` as a contiguous two-dimensional input of `dtype`, on the device that it is on."""
    xp = namespace(array)
    array = xp.asarray(array)
    if array.ndim != 2:
        raise ValueError(f"`{name}` must have two dimensions, not the shape {array.shape}")
    array = xp.ascontiguousarray(array, dtype=dtype)
    if xp is np:
        # Numba compiles anew for an array that is read-only, so all are made so.
        array = array.view()
        array.flags.writeable = False
    return array


def as_words(array: np.ndarray, word: type) -> np.ndarray:
    """The bytes as a flat array of words, padded with zeros. Parquet would spend a word on each smaller number."""
    content = array.tobytes()
    return np.frombuffer(content + bytes(-len(content) % np.dtype(word).itemsize), word)


def numbered_in_order(values: np.ndarray) -> np.ndarray:
    """The same number for equal values, from 0 as they first appear."""
    _, firsts, numbers = np.unique(values, return_index=True, return_inverse=True)
    return firsts.argsort().argsort()[numbers]
