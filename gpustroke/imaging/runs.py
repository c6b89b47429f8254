"""Masks as horizontal runs: int32 rows of (y, start, stop) in raster order."""

import numpy as np

from gpustroke.backend.arrays import Array, namespace, offsets_of
from gpustroke.backend.bodies import body
from gpustroke.backend.device_functions import device_function
from gpustroke.backend.intrinsics import count_bits, zeros_below
from gpustroke.imaging.bits import pack
from gpustroke.imaging.disjoint_sets import number_sets, singletons, unite

_CELL_BITS = 5  # a cell of the index is 32 px wide


def find_runs(mask: Array) -> tuple[Array, Array]:
    """The runs, and the offsets of each row's runs."""
    xp = namespace(mask)
    words = pack(mask)
    counts = xp.empty(len(words), np.int32)
    _count_runs(len(words), words, counts)
    rows = offsets_of(counts)
    runs = xp.empty((int(rows[-1]), 3), np.int32)
    _list_runs(len(words), words, rows, runs)
    return runs, rows


def runs_between(runs: Array, rows: Array, width: int) -> tuple[Array, Array]:
    """The same for all other pixels."""
    xp = namespace(runs)
    counts = xp.empty(len(rows) - 1, np.int32)
    _count_gaps(len(counts), runs, rows, width, counts)
    gap_rows = offsets_of(counts)
    gaps = xp.empty((int(gap_rows[-1]), 3), np.int32)
    _list_gaps(len(counts), runs, rows, width, gap_rows, gaps)
    return gaps, gap_rows


def row_offsets(runs: Array, height: int) -> Array:
    return np.searchsorted(runs[:, 0], namespace(runs).arange(height + 1, dtype=np.int32))


def label_runs(runs: Array, rows: Array, diagonals: bool) -> tuple[Array, int]:
    """Each run's connected component, and their number."""
    parents = singletons(runs, len(runs))
    _unite_rows(len(rows) - 2, runs, rows, int(diagonals), parents)
    return number_sets(parents)


def index_runs(runs: Array, rows: Array, width: int) -> Array:
    """For `run_reaching`: in each row, the first run that reaches each cell. The last column is the row's end."""
    index = namespace(runs).empty((len(rows) - 1, (width >> _CELL_BITS) + 2), np.int32)
    _index_row(len(index), runs, rows, index)
    return index


@device_function
def run_reaching(runs: Array, index: Array, x: int, y: int) -> int:
    """The first run of row y that ends after column x, or else the first of the next row."""
    cells = index[np.uint64(y)]
    run, stop = cells[np.uint64(x >> _CELL_BITS)], cells[np.uint64(len(cells) - 1)]
    while run < stop and runs[np.uint32(run), 2] <= x:
        run += 1
    return run


@device_function
def run_at(runs: Array, index: Array, x: int, y: int) -> int:
    """-1 where there is none, as beyond the image."""
    if not (0 <= y < len(index) and 0 <= x >> _CELL_BITS < index.shape[1] - 1):
        return -1
    run = run_reaching(runs, index, x, y)
    return run if run < len(runs) and runs[np.uint32(run), 0] == y and runs[np.uint32(run), 1] <= x else -1


@body
def _count_runs(y: int, words: Array, counts: Array) -> None:
    count = carry = 0
    for word in words[y]:
        count += count_bits(word & ~(word << 1 | carry))
        carry = word >> 63 & 1
    counts[y] = count


@body
def _list_runs(y: int, words: Array, rows: Array, runs: Array) -> None:
    end = 2 * rows[y]
    carry = 0
    for k in range(words.shape[1]):
        word = words[y, k]
        changes = word ^ (word << 1 | carry)
        carry = word >> 63 & 1
        while changes:
            bit = zeros_below(changes)
            changes ^= 1 << bit
            runs[end >> 1, 0] = y
            runs[end >> 1, 1 + (end & 1)] = 64 * k + bit
            end += 1
    if carry:
        runs[end >> 1, 2] = 64 * words.shape[1]


@body
def _count_gaps(y: int, runs: Array, rows: Array, width: int, counts: Array) -> None:
    count = rows[y + 1] - rows[y]
    counts[y] = count - 1 + (runs[rows[y], 1] > 0) + (runs[rows[y + 1] - 1, 2] < width) if count else 1


@body
def _list_gaps(y: int, runs: Array, rows: Array, width: int, gap_rows: Array, gaps: Array) -> None:
    gap = gap_rows[y]
    for run in range(rows[y], rows[y + 1] + 1):
        start = runs[run - 1, 2] if run > rows[y] else 0
        stop = runs[run, 1] if run < rows[y + 1] else width
        if start < stop:
            gaps[gap, 0], gaps[gap, 1], gaps[gap, 2] = y, start, stop
            gap += 1


@body
def _unite_rows(y: int, runs: Array, rows: Array, reach: int, parents: Array) -> None:
    """Row y with the row below it."""
    upper = rows[y]
    lower = rows[y + 1]
    while upper < rows[y + 1] and lower < rows[y + 2]:
        if runs[upper, 1] < runs[lower, 2] + reach and runs[lower, 1] < runs[upper, 2] + reach:
            unite(parents, upper, lower)
        ends_first = runs[upper, 2] < runs[lower, 2]
        upper += ends_first
        lower += not ends_first


@body
def _index_row(y: int, runs: Array, rows: Array, index: Array) -> None:
    run = rows[y]
    for cell in range(index.shape[1]):
        while run < rows[y + 1] and runs[run, 2] <= cell << _CELL_BITS:
            run += 1
        index[y, cell] = run
