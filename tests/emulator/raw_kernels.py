"""Runs the real CUDA sources on the host, in place of `cupy.RawKernel`."""

import ctypes
import subprocess
import tempfile
from functools import cache
from pathlib import Path

import numpy as np

from gpustroke.backend import kernels
from tests.emulator.arrays import on_device, unwrapped


@cache
def library(source, names):
    entries = "".join(
        f'extern "C" void run_{name}(unsigned* s, void** a) {{ emulator::launch({name}, s, a); }}\n' for name in names
    )
    header = Path(__file__).with_name("cuda.h")
    with tempfile.TemporaryDirectory() as folder:
        built = Path(folder, "kernels.so")
        flags = ["-std=c++17", "-O1", "-ffp-contract=off", "-shared", "-fPIC", "-include", header]
        subprocess.run(["g++", *flags, "-o", built, "-xc++", "-"], input=source + entries, text=True, check=True)
        return ctypes.CDLL(built)


def compiled(file, name):
    entry = getattr(library(kernels.source(file), tuple(kernels.signatures(file))), f"run_{name}")

    @on_device
    def run(grid, block, arguments):
        arguments = unwrapped(arguments)
        shape = (ctypes.c_uint * 4)(*(*grid, 1)[:2], *(*block, 1)[:2])
        values = [np.array(a.ctypes.data, np.uintp) if isinstance(a, np.ndarray) else np.array(a) for a in arguments]
        entry(shape, (ctypes.c_void_p * len(values))(*(value.ctypes.data for value in values)))

    return run
