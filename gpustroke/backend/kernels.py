"""Loads the sources in `kernels/` and launches them with checked arguments."""

import re
from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np

from gpustroke.backend.arrays import on_gpu
from gpustroke.resources import resource_folder

# Without fused multiply-add each float is rounded as it is in the CPU twins.
OPTIONS = ("--std=c++17", "--fmad=false")
THREADS = 256
_DTYPES = {
    "bool": np.bool_,
    "unsigned char": np.uint8,
    "int": np.int32,
    "unsigned": np.uint32,
    "long long": np.int64,
    "float": np.float32,
}


@cache
def source(file: str) -> str:
    return (resource_folder("kernels") / f"{file}.cu").read_text(encoding="utf-8")


@cache
def signatures(file: str) -> dict[str, list[tuple[type, bool]]]:
    """Each kernel's parameters as (dtype, is a pointer), read from its declaration."""
    found = {}
    for name, parameters in re.findall(r"__global__ void (?:__launch\S+ )?(\w+)\(([^)]*)\)", source(file)):
        words = [re.sub(r"const |\*|__restrict__", "", text).split() for text in parameters.split(",")]
        pointers = ["*" in text for text in parameters.split(",")]
        found[name] = [(_DTYPES[" ".join(w[:-1])], p) for w, p in zip(words, pointers, strict=True)]
    return found


@cache
def compiled(file: str, name: str) -> Callable[..., None]:
    import cupy

    return cupy.RawKernel(source(file), name, options=OPTIONS)


def blocks(count: int, per_block: int = THREADS) -> int:
    return -(-count // per_block)


def launch(kernel: str, grid: tuple[int, ...], block: tuple[int, ...], *arguments: Any) -> None:
    """Launch `file.name`. CuPy would read an array of the wrong dtype or layout without a word."""
    file, name = kernel.split(".")
    checked: list[Any] = []
    for argument, (dtype, is_pointer) in zip(arguments, signatures(file)[name], strict=True):
        if is_pointer and not (on_gpu(argument) and argument.dtype == dtype and argument.flags.c_contiguous):
            raise TypeError(f"argument {len(checked)} of {kernel} must be contiguous {dtype} on the GPU")
        checked.append(argument if is_pointer else dtype(argument))
    if all(grid):
        compiled(file, name)(grid, block, tuple(checked))
