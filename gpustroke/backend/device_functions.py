"""Plain functions that are compiled into their callers, on whichever device those are for."""

from collections.abc import Callable
from types import FunctionType
from typing import Any

from numba.extending import overload

# Each function that bodies may call. A GPU's compiler is told of them only when it is first needed.
DEVICE_FUNCTIONS: list[Callable[..., Any]] = []


def on_cpu(function: Callable[..., Any]) -> Callable[..., Any]:
    """Lets compiled code for the CPU call `function`. It stays an ordinary function for Python."""
    options = {"_nrt": False, "error_model": "numpy", "forceinline": True, "no_cfunc_wrapper": True}
    overload(function, jit_options=options, strict=False, target="cpu")(lambda *_: function)
    vars(function)["is_compiled_into_callers"] = True
    return function


def device_function(function: Callable[..., Any]) -> Callable[..., Any]:
    """A function that bodies call, on either device."""
    DEVICE_FUNCTIONS.append(function)
    return on_cpu(function)


def calling(function: Callable[..., None], template: Callable[..., None], **names: Any) -> Callable[..., None]:
    """A copy of `template` in which `each` is this function. Numba keeps its code under that one's file and name."""
    code = template.__code__.replace(co_filename=function.__code__.co_filename)
    copy = FunctionType(code, {"__name__": function.__module__, "each": function, **names})
    copy.__name__ = copy.__qualname__ = function.__name__ + template.__name__
    return copy
