"""The one way in which loops are compiled for the CPU."""

from collections.abc import Callable
from typing import Any

import numba


def jit(function: Callable[..., Any]) -> Callable[..., Any]:
    """Cached, free of the GIL, and without fast-math, so that floats equal those of the CUDA twins."""
    return numba.njit(cache=True, nogil=True, error_model="numpy")(function)
