"""The first pass of a search: where in all the maps the codes differ from the query's in the fewest bits."""

from typing import Any

import numpy as np
from numba.extending import intrinsic

from gpustroke.backend.jit import jit, jit_views
from gpustroke.letters.search_maps import CELL, SearchMap, edge_codes

_PART_CELLS = 5  # columns: each such part of a word may slip by a cell against the one before
_MOST_PARTS = 3
_CELLS_A_PART = 28  # that are compared at most, since its bits must fit in a byte
_AT_ONCE, _BLOCK = 4, 8192
_STRETCH = 256


class Scanner:
    """Keeps the `count` places whose edges are most like those of these tones, as it is shown page after page.

    It compares at most `cells` of their cells, and takes time in proportion.
    """

    def __init__(self, tones: np.ndarray, count: int, cells: int) -> None:
        codes = edge_codes(tones)
        self._shape, self._count = codes.shape, count
        self._cells, self._parts = _sampled(codes, cells)
        self._to_middle = (np.array(tones.shape[::-1]) - 1) / 2
        self._found, self._filled = np.empty((4 * count, 4), np.int64), 0
        # Blank paper differs by all the query's bits, and is no match.
        self._limit = int(np.bitwise_count(self._cells[:, 2]).sum()) - 1

    def scan(self, page: int, reduced: SearchMap) -> None:
        query = (self._cells, self._parts, *self._shape)
        state = (self._found, self._filled, self._limit, self._count)
        self._filled, self._limit = _scan(page, reduced.codes, reduced.width // CELL, *query, *state)

    def places(self) -> tuple[np.ndarray, np.ndarray]:
        """Their pages, and their middles x, y in the maps."""
        found = self._found[: self._filled]
        found = found[np.argsort(found[:, 3], kind="stable")[: self._count]]
        return found[:, 0], found[:, 1:3] * CELL + self._to_middle


def _sampled(codes: np.ndarray, most: int) -> tuple[np.ndarray, np.ndarray]:
    """The row, column and code of the cells that are compared, and where each part of them starts."""
    parts = np.array_split(np.arange(codes.shape[1]), np.clip(round(codes.shape[1] / _PART_CELLS), 1, _MOST_PARTS))
    each = max(min(_CELLS_A_PART, most // len(parts)) // _AT_ONCE, 1) * _AT_ONCE
    cells = []
    for columns in parts:
        # The golden ratio spreads few cells evenly over the part.
        total = len(codes) * len(columns)
        chosen = np.sort(np.argsort(np.arange(total) * 0.618034 % 1)[np.arange(each) % total])
        rows, places = np.divmod(chosen, len(columns))
        cells.append(np.column_stack([rows, columns[places], codes[rows, columns[places]]]))
    return np.vstack(cells).astype(np.int64), np.arange(len(parts) + 1) * each


@intrinsic
def _differing_bits(typing_context: Any, first: Any, second: Any) -> Any:
    """Of two bytes. Numba would widen them, and a vector would then hold an eighth as many."""
    return first(first, second), lambda context, builder, signature, values: builder.ctpop(builder.xor(*values))


@jit
def _scan(
    page: int,
    codes: np.ndarray,
    width: int,
    cells: np.ndarray,
    parts: np.ndarray,
    rows: int,
    columns: int,
    found: np.ndarray,
    filled: int,
    limit: int,
    count: int,
) -> tuple[int, int]:
    """Adds the page, column, row and cost of each local minimum up to the `limit`, which falls as better are found."""
    size = len(codes) - (rows - 1) * width - columns + 1
    if size < 1 or width < columns:
        return filled, limit
    costs, slipped, bits = np.empty(size, np.uint16), np.empty(size, np.uint16), np.empty(_BLOCK, np.uint8)
    _add_costs(codes, width, cells, parts, costs, slipped, bits)
    place = _next_minimum(costs, 0, width, limit)
    while place < size:
        if place % width <= width - columns:
            found[filled, 0], found[filled, 3] = page, costs[place]
            found[filled, 2], found[filled, 1] = divmod(place, width)
            filled += 1
        if filled == len(found):
            found[:count] = found[np.argsort(found[:, 3], kind="mergesort")[:count]]
            filled, limit = count, found[count - 1, 3] - 1
        place = _next_minimum(costs, place + 1, width, limit)
    return filled, limit


@jit_views
def _next_minimum(costs: np.ndarray, first: int, width: int, limit: int) -> int:
    for start in range(first, len(costs), _STRETCH):
        stop = min(start + _STRETCH, len(costs))
        if _least(costs[start:stop]) <= limit:
            for place in range(start, stop):
                if costs[place] <= limit and _is_lowest(costs, place, width):
                    return place
    return len(costs)


@jit_views
def _add_costs(
    codes: np.ndarray,
    width: int,
    cells: np.ndarray,
    parts: np.ndarray,
    costs: np.ndarray,
    slipped: np.ndarray,
    bits: np.ndarray,
) -> None:
    """A map is taken as one long row, so a cost near its right edge means nothing."""
    slipped[:] = 0
    for part in range(len(parts) - 1):
        if part:
            left, middle, right, inner = costs[:-2], costs[1:-1], costs[2:], slipped[1:-1]
            slipped[0], slipped[-1] = costs[0], costs[-1]
            for i in range(len(inner)):
                inner[i] = min(middle[i], np.uint16(min(left[i], right[i]) + np.uint16(1)))
        for start in range(0, len(costs), _BLOCK):
            sums = bits[: min(_BLOCK, len(costs) - start)]
            sums[:] = 0
            for cell in range(parts[part], parts[part + 1], _AT_ONCE):
                _add_bits(codes[start:], width, cells[cell:], sums)
            before, after = slipped[start:], costs[start:]
            for i in range(len(sums)):
                after[i] = before[i] + sums[i]


@jit_views
def _add_bits(codes: np.ndarray, width: int, cells: np.ndarray, sums: np.ndarray) -> None:
    a, b = codes[cells[0, 0] * width + cells[0, 1] :], codes[cells[1, 0] * width + cells[1, 1] :]
    c, d = codes[cells[2, 0] * width + cells[2, 1] :], codes[cells[3, 0] * width + cells[3, 1] :]
    p, q, r, s = np.uint8(cells[0, 2]), np.uint8(cells[1, 2]), np.uint8(cells[2, 2]), np.uint8(cells[3, 2])
    for i in range(len(sums)):
        sums[i] += (
            _differing_bits(a[i], p) + _differing_bits(b[i], q) + _differing_bits(c[i], r) + _differing_bits(d[i], s)
        )


@jit_views
def _least(costs: np.ndarray) -> np.uint16:
    least = np.uint16(65535)
    for i in range(len(costs)):
        least = min(least, costs[i])
    return least


@jit_views
def _is_lowest(costs: np.ndarray, place: int, width: int) -> bool:
    """Of equal neighbours, the first counts."""
    for row in range(place - width, place + 2 * width, width):
        for other in range(max(row - 1, 0), min(row + 2, len(costs))):
            if costs[other] < costs[place] or (costs[other] == costs[place] and other < place):
                return False
    return True
