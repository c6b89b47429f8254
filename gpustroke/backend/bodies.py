"""Loops that are written once, as a function of one item, and compiled for either device.

A body allocates nothing, and its result must not depend on the order of the items. What several items write to
goes through `gpustroke.backend.intrinsics`. A result of variable length takes two bodies: one counts, and after a scan
of the counts the other fills.
"""

import math
from collections.abc import Callable
from functools import cached_property, update_wrapper
from types import FunctionType
from typing import Any

from numba.extending import overload

from gpustroke.backend.arrays import Array, namespace, on_gpu
from gpustroke.backend.jit import jit_views

MOST_THREADS = 1 << 16
THREADS_A_BLOCK = 128
# Each function that bodies may call. A GPU's compiler is told of them only when it is first needed.
DEVICE_FUNCTIONS: list[Callable[..., Any]] = []


def on_cpu(function: Callable[..., Any], implementation: Callable[..., Any] | None = None) -> Callable[..., Any]:
    """Lets compiled code for the CPU call `function`. It stays an ordinary function for Python."""
    options = {"_nrt": False, "error_model": "numpy", "forceinline": True, "no_cfunc_wrapper": True}
    overload(function, jit_options=options, strict=False, target="cpu")(lambda *_: implementation or function)
    vars(function)["is_compiled_into_callers"] = True
    return function


def device_function(function: Callable[..., Any]) -> Callable[..., Any]:
    """A function that bodies call, on either device."""
    DEVICE_FUNCTIONS.append(function)
    return on_cpu(function)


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
        return jit_views(self.bound(_loop))

    def bound(self, template: Callable[..., None], **names: Any) -> Callable[..., None]:
        """A copy of `template` that calls this body. Numba keeps its code under the body's file and name."""
        own = self.function
        code = template.__code__.replace(co_filename=own.__code__.co_filename)
        copy = FunctionType(code, {"__name__": own.__module__, "each": own, **names})
        copy.__name__ = copy.__qualname__ = own.__name__ + template.__name__
        return copy


each: Callable[..., None]


def _loop(first: int, stop: int, arguments: tuple[Any, ...]) -> None:
    for item in range(first, stop):
        each(item, *arguments)  # noqa: F821


def launch(work: body, count: int, arguments: tuple[Any, ...]) -> None:
    from gpustroke.backend.cuda_bodies import kernel_of

    kernel_of(work)[_blocks(count), THREADS_A_BLOCK](count, arguments)


def scratch(like: Array, count: int, shape: tuple[int, ...], dtype: type) -> Array:
    """Room of this shape for each thread that works on `count` items. A body finds its own by `intrinsics.thread`."""
    threads = _blocks(count) * THREADS_A_BLOCK if on_gpu(like) else 1
    return namespace(like).empty((threads, *shape), dtype)


def _blocks(count: int) -> int:
    return math.ceil(min(count, MOST_THREADS) / THREADS_A_BLOCK)
