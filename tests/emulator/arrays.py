"""NumPy arrays that are as strict as CuPy's: they mix with no host array, and offer only what CuPy offers."""

import time
from functools import wraps
from operator import attrgetter

import numpy as np

# The keywords that each function and method may get. A test checks them against a real CuPy.
FUNCTIONS = {
    "arange": "dtype",
    "argsort": "axis kind",
    "asarray": "dtype",
    "ascontiguousarray": "dtype",
    "bincount": "weights minlength",
    "clip": "",
    "concatenate": "axis",
    "cumsum": "dtype out",
    "diff": "",
    "empty": "dtype",
    "empty_like": "dtype",
    "expand_dims": "axis",
    "flatnonzero": "",
    "full": "dtype",
    "interp": "",
    "lexsort": "",
    "nan_to_num": "",
    "ones": "dtype",
    "ones_like": "dtype",
    "pad": "mode",
    "roll": "axis",
    "rot90": "",
    "searchsorted": "side",
    "sort": "",
    "split": "axis",
    "stack": "axis",
    "take_along_axis": "axis",
    "where": "",
    "zeros": "dtype",
    "zeros_like": "dtype",
}
METHODS = {
    **dict.fromkeys(["all", "any", "argmax", "argmin", "max", "mean", "min", "sum"], "axis keepdims"),
    **dict.fromkeys(["copy", "ravel", "reshape", "swapaxes", "transpose", "view"], ""),
    "astype": "order copy",
    "clip": "out",
    "cumsum": "out",
    "repeat": "axis",
    "take": "axis",
}
_TAKE_HOST_VALUES = {"asarray", "full", "pad", "split", "transpose"}


class Meter:
    """What the device has been asked to do. A download is a shape and a number of bytes."""

    def __init__(self):
        self.calls, self.downloads, self.seconds, self.is_busy = 0, [], 0.0, False


meter = Meter()


def on_device(function):
    """Its time is the device's."""

    @wraps(function)
    def timed(*arguments, **keywords):
        if meter.is_busy:
            return function(*arguments, **keywords)
        meter.is_busy, start = True, time.thread_time()
        meter.calls += function.__name__ != "__del__"
        try:
            return function(*arguments, **keywords)
        finally:
            meter.is_busy = False
            meter.seconds += time.thread_time() - start

    return timed


def unwrapped(value, takes_host=False):
    if isinstance(value, ndarray):
        return value.host
    if isinstance(value, np.ndarray) and not takes_host:
        raise TypeError("A host array was given to the device.")
    if isinstance(value, tuple | list):
        parts = [unwrapped(part, takes_host) for part in value]
        return type(value)(*parts) if hasattr(value, "_fields") else type(value)(parts)
    return value


def wrapped(value):
    if isinstance(value, tuple | list):
        return type(value)(map(wrapped, value))
    return ndarray(np.asarray(value)) if isinstance(value, np.ndarray | np.generic) else value


def lifted(function, name="", keywords=None):
    @on_device
    def call(*arguments, **given):
        if keywords is not None and not given.keys() <= set(keywords.split()):
            raise TypeError(f"{name} is not known to take {given.keys()} in CuPy.")
        takes_host = name in _TAKE_HOST_VALUES
        result = function(*unwrapped(arguments, takes_host), **{key: unwrapped(each) for key, each in given.items()})
        if name.startswith("empty"):
            result.ravel("K").view(np.uint8)[...] = 1 if result.dtype == bool else 0xA5
        if name == "asarray" and not isinstance(arguments[0], ndarray):
            result = result.copy()
        return wrapped(result)

    return call


class ndarray(np.lib.mixins.NDArrayOperatorsMixin):
    def __init__(self, host):
        self.host = host

    def __array__(self, *_, **__):
        raise TypeError("A device array was used as a host array.")

    @on_device
    def __del__(self):
        del self.host

    @on_device
    def __array_ufunc__(self, ufunc, method, *inputs, **keywords):
        if method not in ("__call__", "at") or any(isinstance(part, list | tuple) for part in inputs):
            return NotImplemented
        return lifted(getattr(ufunc, method), ufunc.__name__, "out dtype")(*inputs, **keywords)

    @on_device
    def __array_function__(self, function, _, arguments, keywords):
        name = function.__name__
        return lifted(function, name, FUNCTIONS[name])(*arguments, **keywords)

    def __len__(self):
        return len(self.host)

    def __iter__(self):
        return (self[index] for index in range(len(self)))

    @on_device
    def __getitem__(self, index):
        return wrapped(self.host[unwrapped(index, takes_host=True)])

    @on_device
    def __setitem__(self, index, value):
        self.host[unwrapped(index, takes_host=True)] = unwrapped(value)

    @on_device
    def get(self):
        meter.downloads.append((self.shape, self.nbytes))
        return self.host.copy()

    def item(self):
        return self.get().item()

    def __bool__(self):
        return bool(self.get())

    def __int__(self):
        return int(self.get())

    def __float__(self):
        return float(self.get())


for name in ("shape", "dtype", "ndim", "size", "nbytes", "flags", "strides"):
    setattr(ndarray, name, property(attrgetter(f"host.{name}")))
for name in ("T", "real", "imag"):
    setattr(ndarray, name, property(lifted(attrgetter(name))))
for name, keywords in METHODS.items():
    setattr(ndarray, name, lifted(getattr(np.ndarray, name), name, keywords))
