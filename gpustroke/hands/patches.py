"""Local descriptors: which way the contours run in a grid of cells round a point, as in RootSIFT."""

import numpy as np

from gpustroke.backend.arrays import Array, namespace
from gpustroke.hands.histograms import direction_bins
from gpustroke.hands.stored import PARTS
from gpustroke.hands.writing import Writing

CELLS, PATCH_DIRECTIONS = 3, 8
MOST_PATCHES = 2048
_SQUARE = 0.2  # sizes; cells are two squares apart, and overlap
_SHARES = 16  # how finely a point is shared between two directions


def patches(writing: Writing) -> Array:
    """(patches, 72) bytes, at even steps along the outline. Each part of the page has as many, in turn."""
    xp, count = namespace(writing.kept), min(len(writing.kept), MOST_PATCHES) // PARTS * PARTS
    squares, grid, stride = _direction_grid(writing)
    by_part = xp.argsort(writing.border.parts.astype(np.uint8), kind="stable")
    centres = squares[by_part[xp.arange(count) * len(by_part) // count]]
    shifts = xp.arange(-CELLS, CELLS + 1)
    window = grid.take((shifts[:, None] * stride + shifts).reshape(-1, 1) + centres).view(np.uint8)
    cells = window.astype(np.uint16).reshape(len(shifts), len(shifts), count, PATCH_DIRECTIONS)
    for _ in range(2):
        cells = (cells[:-2:2] + 2 * cells[1::2] + cells[2::2]).swapaxes(0, 1)
    counts = cells.transpose(2, 0, 1, 3).reshape(count, -1).astype(np.float32)
    return xp.rint(255 * xp.sqrt(counts / xp.maximum(counts.sum(axis=1, keepdims=True), 1))).astype(np.uint8)


def _direction_grid(writing: Writing) -> tuple[Array, Array, int]:
    """The square of each point, the flat grid of squares, and its width. A square's word has a byte a direction."""
    xp, places = namespace(writing.kept), writing.border.places / np.float32(_SQUARE * writing.size)
    x, y = ((axis - axis.min()).astype(np.int64) + CELLS for axis in (places.real, places.imag))
    stride = int(x.max()) + CELLS + 1
    squares, grid = y * stride + x, xp.zeros((int(y.max()) + CELLS + 1) * stride, np.uint64)
    turns = direction_bins(writing.outline.chords(1).take(writing.kept), PATCH_DIRECTIONS * _SHARES).astype(np.uint64)
    lower, share = turns // _SHARES, turns % _SHARES
    words = ((_SHARES - share) << lower % PATCH_DIRECTIONS * 8) + (share << (lower + 1) % PATCH_DIRECTIONS * 8)
    xp.add.at(grid, squares, words)
    return squares, grid, stride
