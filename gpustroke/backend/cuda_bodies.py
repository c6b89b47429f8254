"""Compiles bodies into numba-cuda kernels."""

import threading
from collections.abc import Callable
from functools import cache
from typing import Any

from numba import cuda
from numba.cuda.extending import overload

from gpustroke.backend import intrinsics
from gpustroke.backend.arrays import Array, namespace
from gpustroke.backend.device_functions import DEVICE_FUNCTIONS, calling
from gpustroke.backend.jit import cached

# A small page has few items, and a warning for each launch would tell its user nothing.
cuda.config.CUDA_LOW_OCCUPANCY_WARNINGS = 0

_INTRINSICS: dict[Callable[..., Any], Callable[..., Any]] = {
    intrinsics.add: lambda array, index, value: cuda.atomic.add(array, index, value),
    intrinsics.lower_to: lambda array, index, value: cuda.atomic.min(array, index, value),
    intrinsics.raise_to: lambda array, index, value: cuda.atomic.max(array, index, value),
    intrinsics.compare_and_swap: lambda array, index, expected, new: cuda.atomic.cas(array, index, expected, new),
    intrinsics.thread: lambda: cuda.grid(1),
    intrinsics.count_bits: lambda word: cuda.popc(word),
    intrinsics.zeros_below: lambda word: cuda.ffs(word) - 1,
    intrinsics.zeros_above: lambda word: cuda.clz(word),
}
_registering = threading.Lock()
each: Callable[..., None]


@cache
def kernel_of(work: Callable[..., None]) -> Any:
    """To be launched with the number of items and a tuple of the body's other arguments."""
    with _registering:
        for function, implementation in (_INTRINSICS | {function: function for function in DEVICE_FUNCTIONS}).items():
            _register(function, implementation)
    return cached(cuda.jit, calling(work, _kernel, cuda=cuda))


def stream_of(array: Array) -> Any:
    """CuPy's current stream, so that its work and the kernels stay in order."""
    pointer = namespace(array).cuda.get_current_stream().ptr
    return cuda.external_stream(pointer) if pointer else 0


@cache
def _register(function: Callable[..., Any], implementation: Callable[..., Any]) -> None:
    overload(function, strict=False, target="cuda")(lambda *_: implementation)


def _kernel(count: int, arguments: tuple[Any, ...]) -> None:
    for item in range(cuda.grid(1), count, cuda.gridsize(1)):
        each(item, *arguments)  # noqa: F821
