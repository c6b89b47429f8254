"""Rids the large tables of digits and points that mean nothing, and that no compressor could shrink.

It is the last step of an analysis and no part of saving, so that a stored page equals the one in memory.
"""

import numpy as np

from gpustroke.backend.jit import jit_views
from gpustroke.records import Columns, Curves
from gpustroke.tables.declarations import Table

_FRACTION_BITS = 12  # so a measure moves by at most 1 part in 8,192


def rounded(columns: Columns, table: Table) -> Columns:
    if table.grid is None:
        return columns
    result = dict(columns)
    for name, column in columns.items():
        if isinstance(column, Curves):
            curves = simplified(column, table.tolerance) if table.tolerance else column
            points = _on_grid(curves.points, table.grid)
            if table.has_exact_ends:
                points[curves.end_indices] = curves.points[curves.end_indices]
            result[name] = curves.with_points(points)
        elif column.dtype.kind == "f":
            result[name] = _on_grid(column, table.grid) if name in table.place else _shortened(column)
    return result


def _on_grid(values: np.ndarray, grid: float) -> np.ndarray:
    steps = values / grid
    np.rint(steps, out=steps)
    steps *= grid
    return steps


def _shortened(values: np.ndarray) -> np.ndarray:
    """By Veltkamp's splitting, which leaves the leading bits of a float."""
    with np.errstate(invalid="ignore", over="ignore"):
        scaled = values * (2 ** (np.finfo(values.dtype).nmant - _FRACTION_BITS) + 1)
        return np.where(np.isfinite(scaled), scaled - (scaled - values), values)


def simplified(curves: Curves, tolerance: float) -> Curves:
    """Leave out points, so that each lies within `tolerance` of the chord that replaces it. The ends stay."""
    points = np.ascontiguousarray(curves.points, np.float32)
    kept = np.empty(len(points), np.int64)
    offsets = np.zeros(len(curves) + 1, np.int64)
    _fit_sleeves(points, curves.offsets, np.float32(tolerance), kept, offsets)
    return Curves(points.take(kept[: offsets[-1]], axis=0), offsets)


@jit_views
def _fit_sleeves(
    points: np.ndarray, offsets: np.ndarray, tolerance: float, kept: np.ndarray, kept_offsets: np.ndarray
) -> None:
    count = 0
    for curve in range(len(offsets) - 1):
        point = offsets[curve]
        last = offsets[curve + 1] - 1
        while point <= last:
            kept[count] = point
            count += 1
            point = _chord_end(points, point, last, tolerance)
        kept_offsets[curve + 1] = count


@jit_views
def _chord_end(points: np.ndarray, start: int, last: int, tolerance: float) -> int:
    """Sleeve fitting, in one pass: each point that a chord passes narrows the range of slopes that it may have.

    Slopes count from the direction of the first step.
    """
    end = start + 1
    if end >= last:
        return end
    step_x = points[end, 0] - points[start, 0]
    step_y = points[end, 1] - points[start, 1]
    # `along` and `across` are scaled by the length of that step, and so is this.
    slack = tolerance * np.sqrt(step_x * step_x + step_y * step_y)
    lowest = np.float32(-np.inf)
    highest = np.float32(np.inf)
    reached = np.float32(0)
    for point in range(end, last + 1):
        x = points[point, 0] - points[start, 0]
        y = points[point, 1] - points[start, 1]
        along = x * step_x + y * step_y
        across = y * step_x - x * step_y
        if along <= reached or not lowest * along <= across <= highest * along:
            break
        end = point
        reached = along
        lowest = np.fmax(lowest, (across - slack) / along)
        highest = np.fmin(highest, (across + slack) / along)
    return end
