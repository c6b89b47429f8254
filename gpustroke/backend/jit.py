"""The one way in which loops are compiled for the CPU, and in which compiled code is kept."""

import inspect
import logging
import multiprocessing
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from typing import Any

import numba
from numba.core import event
from numba.core.registry import cpu_target
from numba.extending import is_jitted

_COMPILING_EACH_TIME = "Compiling, which may take a minute. To keep the result, name a folder in NUMBA_CACHE_DIR."
_COMPILING = "Compiling for this machine, which may take a minute. The result is kept for later runs."
_OPTIONS = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}


class _FirstCompilation(event.Listener):
    """Says once why there is a wait. A worker process leaves that to its client."""

    has_spoken, message = False, _COMPILING

    def on_start(self, compilation: Any) -> None:
        is_ours = str(compilation.data["dispatcher"].py_func.__module__).startswith("gpustroke.")
        if is_ours and not self.has_spoken and multiprocessing.parent_process() is None:
            self.has_spoken = True
            announce_compiling()

    def on_end(self, compilation: Any) -> None:
        pass


event.register("numba:compile", _FirstCompilation())


def announce_compiling() -> None:
    logging.getLogger("gpustroke").warning(_FirstCompilation.message)


def load_compiler() -> None:
    """Do what makes the first call of any compiled function slow, even one from the cache."""
    cpu_target.target_context.refresh()


def jit(function: Callable[..., Any]) -> Callable[..., Any]:
    """Cached, free of the GIL, and without fast-math, so that floats equal those of the CUDA twins."""
    return cached(partial(numba.njit, **_OPTIONS), function)


def jit_views(function: Callable[..., Any]) -> Callable[..., Any]:
    """For loops that take many views and allocate nothing: counting references to the views would cost most."""
    return cached(partial(numba.njit, _nrt=False, **_OPTIONS), function)


def cached(compiler: Callable[..., Any], function: Callable[..., Any]) -> Callable[..., Any]:
    """`compiler` is Numba's decorator for either device."""
    try:
        compiled = compiler(function, cache=True)
    except RuntimeError:  # Neither the package's folder nor the user's cache folder can be written.
        _FirstCompilation.message = _COMPILING_EACH_TIME
        return compiler(function)
    if hasattr(compiled, "stats"):
        _drop_outdated(function.__module__, compiled.stats.cache_path)
    return compiled


@cache
def _drop_outdated(module: str, folder: str) -> None:
    """Numba sees a change only in a function's own file, so after an update it would call old code of other files."""
    changed = max(_import_times(module), default=0)
    if 0 < changed < time.time():
        for index in Path(folder).glob(f"{module.rpartition('.')[2]}.*.nbi"):
            with suppress(FileNotFoundError):
                if index.stat().st_mtime < changed:
                    index.unlink()


def _import_times(module: str) -> Iterator[float]:
    """When each file was changed from which this module has a compiled function, directly or not."""
    names = vars(sys.modules[module]).values()
    for other in {each.__module__ for each in names if is_jitted(each) or _is_inlined(each)} - {module}:
        yield Path(inspect.getfile(sys.modules[other])).stat().st_mtime
        yield from _import_times(other)


def _is_inlined(value: object) -> bool:
    return inspect.isfunction(value) and hasattr(value, "is_compiled_into_callers")
