"""The one way in which loops are compiled for the CPU."""

import logging
import multiprocessing
from collections.abc import Callable
from typing import Any

import numba
from numba.core import event
from numba.core.registry import cpu_target

COMPILING = "Compiling for this machine, which may take a minute. The result is kept for later runs."


class _FirstCompilation(event.Listener):
    """Says once why there is a wait. A worker process leaves that to its client."""

    has_spoken = False

    def on_start(self, compilation: Any) -> None:
        is_ours = str(compilation.data["dispatcher"].py_func.__module__).startswith("gpustroke.")
        if is_ours and not self.has_spoken and multiprocessing.parent_process() is None:
            self.has_spoken = True
            logging.getLogger("gpustroke").warning(COMPILING)

    def on_end(self, compilation: Any) -> None:
        pass


event.register("numba:compile", _FirstCompilation())


def load_compiler() -> None:
    """Do what makes the first call of any compiled function slow, even one from the cache."""
    cpu_target.target_context.refresh()


def jit(function: Callable[..., Any]) -> Callable[..., Any]:
    """Cached, free of the GIL, and without fast-math, so that floats equal those of the CUDA twins."""
    return numba.njit(cache=True, nogil=True, error_model="numpy")(function)


def jit_views(function: Callable[..., Any]) -> Callable[..., Any]:
    """For loops that take many views and allocate nothing: counting references to the views would cost most."""
    return numba.njit(cache=True, nogil=True, error_model="numpy", _nrt=False)(function)
