"""A GPU on the host, which proves logic and never speed.

It stands in for CuPy with strict arrays, runs the real CUDA sources through g++, and runs each body's items in a
shuffled order.
"""

import sys
from types import ModuleType, SimpleNamespace

import numpy as np
from scipy import ndimage

from gpustroke.backend import bodies, devices, kernels
from gpustroke.run import parity
from tests.emulator import arrays, raw_kernels
from tests.emulator.arrays import lifted, on_device, unwrapped

# The host arguments with which each body was last launched.
launched = {}


def install(monkeypatch, shuffles=True):
    """Until `monkeypatch` is undone, `cuda` is this device. Returns its meter."""
    cupy = ModuleType("cupy")
    vars(cupy).update({name: lifted(getattr(np, name), name, words) for name, words in arrays.FUNCTIONS.items()})
    vars(cupy).update({name: value for name, value in vars(np).items() if isinstance(value, np.ufunc)})
    cupy.ndarray = arrays.ndarray
    cupy.lib = SimpleNamespace(stride_tricks=SimpleNamespace(as_strided=lifted(np.lib.stride_tricks.as_strided)))
    cupy.cuda = SimpleNamespace(Device=lambda: SimpleNamespace(id=-1))
    cupy.get_default_memory_pool = lambda: SimpleNamespace(free_all_blocks=lambda: None)
    filters = {name: lifted(getattr(ndimage, name)) for name in ("correlate1d", "maximum_filter", "minimum_filter")}
    monkeypatch.setitem(sys.modules, "cupy", cupy)
    monkeypatch.setitem(sys.modules, "cupyx.scipy", SimpleNamespace(ndimage=SimpleNamespace(**filters)))
    monkeypatch.setitem(sys.modules, "cucim", None)
    monkeypatch.setattr(devices, "_best_device", lambda: devices.Device("cuda", "emulated"))
    monkeypatch.setattr(parity, "gpu_faults", list)
    monkeypatch.setattr(kernels, "compiled", raw_kernels.compiled)
    monkeypatch.setattr(bodies, "launch", _launch_shuffled if shuffles else _launch_in_order)
    monkeypatch.setattr(arrays, "meter", arrays.Meter())
    return arrays.meter


@on_device
def _launch_shuffled(work, count, arguments):
    launched[work] = arguments = unwrapped(arguments)
    for item in np.random.default_rng(count).permutation(count).tolist():
        work.loop(item, item + 1, arguments)


@on_device
def _launch_in_order(work, count, arguments):
    work.loop(0, count, unwrapped(arguments))
