"""The exact Euclidean distance transform."""

import math

import numpy as np

from gpustroke.backend import kernels
from gpustroke.backend.arrays import Array, namespace, on_gpu, plane
from gpustroke.backend.bodies import body
from gpustroke.backend.intrinsics import zeros_above, zeros_below
from gpustroke.backend.jit import jit
from gpustroke.imaging.bits import bits_from, unpack

_NONE = 1 << 30  # the offset in a column without a zero
_NEARBY = 31  # px
_FIRST_MARGIN, _BAND_MARGINS = 2 * _NEARBY, 4


def distance_transform(mask: Array, return_indices: bool = False) -> Array:
    """The exact Euclidean distance from each pixel to the nearest zero pixel.

    Parameters
    ----------
    mask : (H, W) NumPy or CuPy array
        Its device is that of the results.
    return_indices : bool
        Whether to return `indices` too.

    Returns
    -------
    distances : (H, W) float32 array
        In px. They are infinite in a mask without a zero.
    indices : (2, H, W) int32 array
        The row and the column of that zero, or -1. Of equally near zeros the leftmost is taken, then the upper.
    """
    mask = plane(mask, np.bool_, "mask")
    xp = namespace(mask)
    distances = xp.empty(mask.shape, np.float32)
    indices = xp.empty((2, *mask.shape) if return_indices else (2, 1, 1), np.int32)
    if mask.size:
        (_transform_cuda if on_gpu(mask) else _transform_cpu)(mask, distances, indices, return_indices)
        if distances[0, 0].item() >= _NONE:
            distances[...], indices[...] = np.inf, -1
    return (distances, indices) if return_indices else distances


def distances_at(words: Array, width: int, pixels: Array) -> Array:
    """The transform of a packed mask at some int32 (x, y) pixels in raster order. Most find a zero near by."""
    found = namespace(words).empty(len(pixels), np.float32)
    _search_nearby(len(pixels), words, width, pixels, found)
    far = np.flatnonzero(found > _NEARBY)
    if len(far):
        mask, columns, rows = unpack(words, width), pixels[far, 0], pixels[far, 1]
        found[far] = distance_transform(mask)[rows, columns] if on_gpu(mask) else _by_windows(mask, rows, columns)
    return found


@body
def _search_nearby(pixel: int, words: Array, width: int, pixels: Array, found: Array) -> None:
    """Row by row outwards, in the 63 columns around the pixel."""
    x, y = pixels[pixel, 0], pixels[pixel, 1]
    within = (-1 << max(_NEARBY - x, 0)) & ~(-2 << min(width - 1 - x + _NEARBY, 62))
    least = (_NEARBY + 1) ** 2
    down = 0
    while down * down < least:
        zeros = 0
        for row in (y - down, y + down):
            zeros |= ~bits_from(words, x - _NEARBY, row) & within if 0 <= row < len(words) else 0
        # The added bits stand for a zero just beyond the search.
        right = zeros_below(zeros >> _NEARBY | 1 << _NEARBY + 1)
        left = zeros_above(zeros << 63 - _NEARBY | 1 << 62 - _NEARBY)
        least = min(least, down * down + min(left, right) ** 2)
        down += 1
    found[pixel] = math.sqrt(np.float32(least))


def _by_windows(mask: np.ndarray, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """Each window is widened until no distance reaches its rim."""
    found, first, margin = np.empty(len(rows), np.float32), 0, _FIRST_MARGIN
    while first < len(rows):
        part = slice(first, int(np.searchsorted(rows, rows[first] + _BAND_MARGINS * margin)))
        top, left = max(0, rows[first] - margin), max(0, columns[part].min() - margin)
        window = mask[top : rows[part][-1] + margin + 1, left : columns[part].max() + margin + 1]
        found[part] = distance_transform(window)[rows[part] - top, columns[part] - left]
        if found[part].max() > margin and window.shape != mask.shape:
            margin *= 3
        else:
            first, margin = part.stop, _FIRST_MARGIN
    return found


def _transform_cuda(mask: Array, distances: Array, indices: Array, wants_indices: bool) -> None:
    xp, (height, width) = namespace(mask), mask.shape
    bands, segments = kernels.blocks(height, 32), kernels.blocks(width, 32)
    zeros, offsets = xp.empty((bands, width), np.uint32), xp.empty(mask.shape, np.int32)
    bounds = xp.empty((height, segments), np.int32)
    across, block = kernels.blocks(width), (kernels.THREADS,)
    kernels.launch("distance.find_zeros", (bands, across), block, mask, zeros, height, width)
    sizes = (height, width, segments)
    kernels.launch("distance.column_offsets", (bands, across), block, zeros, offsets, bounds, *sizes)
    arguments = (offsets, bounds, distances, indices, *sizes, wants_indices)
    kernels.launch("distance.row_search", (height, across), block, *arguments)


@jit
def _transform_cpu(mask: np.ndarray, distances: np.ndarray, indices: np.ndarray, wants_indices: bool) -> None:
    """Meijster's method, run by run: the zeros at a run's ends hide everything beyond them."""
    height, width = mask.shape
    # The output holds the downward offsets until their row is finished.
    down = distances.view(np.int32)
    steps = np.full(width, _NONE, np.int32)
    for y in range(height - 1, -1, -1):
        _count_steps(mask[y], steps)
        for x in range(width):
            down[y, x] = steps[x]
    steps[:] = _NONE
    offsets, columns, stack = (
        np.empty(width, np.int32),
        np.empty(width, np.int32),
        np.empty((width, 3), np.int64),
    )
    for y in range(height):
        row, below, out = mask[y], down[y], distances[y]
        _count_steps(row, steps)
        for x in range(width):
            offsets[x] = -steps[x] if steps[x] <= below[x] else below[x]
            columns[x] = x
        # A zero's offset 0 already reads as the float 0, so only runs are left to write.
        stop = 0
        while True:
            start = _next_run(row, stop)
            if start == width:
                break
            stop = start
            while stop < width and row[stop]:
                stop += 1
            _lower_envelope(offsets, max(start - 1, 0), min(stop + 1, width), stack, columns, out)
        if wants_indices:
            for x in range(width):
                indices[0, y, x], indices[1, y, x] = y + offsets[columns[x]], columns[x]


@jit
def _count_steps(row: np.ndarray, steps: np.ndarray) -> None:
    for x in range(len(row)):
        steps[x] = min(steps[x] + 1, _NONE) if row[x] else 0


@jit
def _next_run(row: np.ndarray, x: int) -> int:
    """The first true place from x on, or the row's length."""
    while x + 32 <= len(row):
        found = False
        for i in range(32):
            found |= row[np.uint64(x + i)]
        if found:
            break
        x += 32
    while x < len(row) and not row[x]:
        x += 1
    return x


@jit
def _lower_envelope(offsets: Array, start: int, stop: int, stack: Array, columns: Array, out: Array) -> None:
    """The stack holds each parabola's column, its value at x = 0, and the first x where it is lowest."""
    top = -1
    for column in range(start, stop):
        value = column * column + np.int64(offsets[column]) ** 2
        while top >= 0 and value - stack[top, 1] < 2 * stack[top, 2] * (column - stack[top, 0]):
            top -= 1
        first = start if top < 0 else 1 + (value - stack[top, 1]) // (2 * (column - stack[top, 0]))
        if first < stop:
            top += 1
            stack[top, 0], stack[top, 1], stack[top, 2] = column, value, first
    for x in range(stop - 1, start - 1, -1):
        columns[x] = stack[top, 0]
        out[x] = np.sqrt(np.float32(stack[top, 1] + x * (x - 2 * stack[top, 0])))
        top -= x == stack[top, 2]
