"""Masks as packed rows: bit i of int64 word k is the pixel at x = 64 k + i, and the rest of a row is 0."""

from typing import Any

import numpy as np

from gpustroke.backend import kernels
from gpustroke.backend.arrays import Array, namespace, on_gpu, plane, to_host
from gpustroke.backend.device_functions import device_function


def pack(mask: Array) -> Array:
    height, width = mask.shape
    count = kernels.blocks(width, 64)
    if not on_gpu(mask):
        words = np.zeros((height, count), np.int64)
        words.view(np.uint8)[:, : kernels.blocks(width, 8)] = np.packbits(mask, axis=1, bitorder="little")
        return words
    halves = namespace(mask).empty((height, 2 * count), np.uint32)
    grid = (kernels.blocks(height, 8), kernels.blocks(2 * count, 32))
    kernels.launch("thinning.pack", grid, (32, 8), plane(mask, np.bool_, "mask"), halves, height, width, 2 * count)
    return halves.view(np.int64)


def unpack(words: Array, width: int) -> Array:
    if not on_gpu(words):
        return np.unpackbits(words.view(np.uint8), axis=1, count=width, bitorder="little").view(np.bool_)
    halves = words.view(np.uint32)
    height, count = halves.shape
    mask = namespace(words).empty((height, width), np.bool_)
    grid = (kernels.blocks(height, 8), kernels.blocks(count, 32))
    kernels.launch("thinning.unpack", grid, (32, 8), halves, mask, height, width, count)
    return mask


def mask_on_host(mask: Array) -> np.ndarray:
    """It travels packed."""
    return unpack(to_host(pack(mask)), mask.shape[1]) if on_gpu(mask) else mask


@device_function
def bits_from(words: Array, x: int, y: int) -> Any:
    """The 64 pixels from (x, y) to the right. Beyond the image they are 0."""
    if not 0 <= y < len(words):
        return 0
    first = x >> 6
    shift = x & 63
    low = words[y, first] if 0 <= first < words.shape[1] else 0
    high = words[y, first + 1] if 0 <= first + 1 < words.shape[1] else 0
    return np.int64(np.uint64(low) >> np.uint64(shift)) | (high << 1) << (63 - shift)
