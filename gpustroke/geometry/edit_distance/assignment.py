"""The linear assignment problem, by shortest augmenting paths."""

import numpy as np

from gpustroke.backend.jit import jit

# Costs are rounded to integers whose low bits carry a column's number. The search for the nearest column is
# then one integer minimum, which the compiler vectorizes; it may not do so for floats.
_TAG_BITS = 20
_TAKEN = 1 << (_TAG_BITS - 1)
_LEVELS = float(1 << 36)
_FAR = 1 << 61


@jit
def assign(costs: np.ndarray) -> np.ndarray:
    """Each row's column in the cheapest assignment of min(rows, columns) pairs, or -1. Costs are finite."""
    rows, columns = costs.shape
    if rows <= columns:
        return _augment(_rounded(costs))
    column_of = np.full(rows, -1)
    column_of[_augment(_rounded(np.ascontiguousarray(costs.T)))] = np.arange(columns)
    return column_of


@jit
def match(changes: np.ndarray) -> np.ndarray:
    """The same where a row may stay alone at no cost, so that only pairs below zero are made."""
    column_of = assign(np.minimum(changes, 0.0))
    for row, column in enumerate(column_of):
        if column >= 0 and changes[row, column] >= 0:
            column_of[row] = -1
    return column_of


@jit
def total(costs: np.ndarray, column_of: np.ndarray) -> float:
    result = 0.0
    for row, column in enumerate(column_of):
        if column >= 0:
            result += costs[row, column]
    return result


@jit
def _rounded(costs: np.ndarray) -> np.ndarray:
    # Without its sign, a float's bits order as its size does.
    flat, largest = costs.ravel(), np.zeros(1, np.int64)
    bits, top = flat.view(np.int64), 0
    for place in range(len(flat)):
        top = max(top, bits[place] & 0x7FFFFFFFFFFFFFFF)
    largest[0] = top
    scale, rounded = _LEVELS / max(largest.view(np.float64)[0], 1e-290), np.empty(len(flat), np.int64)
    for place in range(len(flat)):
        rounded[place] = np.int64(flat[place] * scale) << _TAG_BITS
    return rounded.reshape(costs.shape)


@jit
def _augment(costs: np.ndarray) -> np.ndarray:
    rows, columns = costs.shape
    column_of, row_of = np.full(rows, -1), np.full(columns, -1)
    prices, tags = np.zeros(columns, np.int64), np.arange(columns)
    lengths, came_from, passed = np.empty(columns, np.int64), np.empty(columns, np.int64), np.empty(columns, np.int64)
    for start in range(rows):
        lengths[:] = _FAR
        row, base, steps = start, 0, 0
        while True:
            nearest = _FAR
            for other in range(columns):
                length, known = base + costs[row, other] - prices[other], lengths[other]
                came_from[other] = row if length < known else came_from[other]
                lengths[other] = min(length, known)
                nearest = min(nearest, min(length, known) + tags[other])
            column = nearest & (_TAKEN - 1)
            if row_of[column] < 0:
                break
            passed[steps], steps, row = column, steps + 1, row_of[column]
            tags[column] += _FAR
            base = lengths[column] - costs[row, column] + prices[column]
        for other in passed[:steps]:
            tags[other] -= _FAR
            prices[other] += lengths[other] - lengths[column]
        # Of equally near columns a free one comes first, which ends the path.
        tags[column] += _TAKEN
        while column >= 0:
            row = came_from[column]
            row_of[column] = row
            column, column_of[row] = column_of[row], column
    return column_of
