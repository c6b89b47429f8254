"""Loops that are written once, as a function of one item, and compiled for either device.

A body allocates nothing, and its result must not depend on the order of the items. What several items write to
goes through `gpustroke.backend.intrinsics`. A result of variable length takes two bodies: one counts, and after a scan
of the counts the other fills.
"""

import math
from collections.abc import Callable
from functools import cached_property, update_wrapper
from typing import Any

from gpustroke.backend.arrays import Array, namespace, on_gpu
from gpustroke.backend.device_functions import calling, device_function
from gpustroke.backend.jit import jit_views

MOST_THREADS = 1 << 15  # each may need some kB of scratch
THREADS_A_BLOCK = 128


class body:
    """Makes `function(item, array, ...)` into `function(count, array, ...)`, which runs where that array is."""

    def __init__(self, function: Callable[..., None]) -> None:
        self.function = device_function(function)
        update_wrapper(self, function, updated=())

    def __call__(self, count: int, *arguments: Any) -> None:
        if not on_gpu(arguments[0]):
            self.loop(0, int(count), arguments)
        elif count > 0:
            launch(self, int(count), arguments)

    @cached_property
    def loop(self) -> Callable[[int, int, tuple[Any, ...]], None]:
        return jit_views(calling(self.function, _loop))


each: Callable[..., None]


def _loop(first: int, stop: int, arguments: tuple[Any, ...]) -> None:
    for item in range(first, stop):
        each(item, *arguments)  # noqa: F821


def launch(work: body, count: int, arguments: tuple[Any, ...]) -> None:
    from gpustroke.backend.cuda_bodies import kernel_of, stream_of

    kernel_of(work.function)[_blocks(count), THREADS_A_BLOCK, stream_of(arguments[0])](count, arguments)


def scratch(like: Array, count: int, shape: tuple[int, ...], dtype: type) -> Array:
    """Room of this shape for each thread that works on `count` items. A body finds its own by `intrinsics.thread`."""
    threads = _blocks(count) * THREADS_A_BLOCK if on_gpu(like) else 1
    return namespace(like).empty((threads, *shape), dtype)


def _blocks(count: int) -> int:
    return math.ceil(min(count, MOST_THREADS) / THREADS_A_BLOCK)
