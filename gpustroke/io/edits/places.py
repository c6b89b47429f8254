"""The boxes by which edits find their items again."""

from collections.abc import Iterable, Sequence

import numpy as np

from gpustroke.io.read.labels import LabelRow
from gpustroke.records import CORNERS, Columns, Curves
from gpustroke.tables.declarations import Table

REJECTED = "rejected"
_LEAST_REACH = 0.02  # px, twice the rounding of a saved box
_SLACK = 4  # px by which the centre of even the thinnest box may move
_SHORT_OF_HALFWAY = 0.49
_TWIN_STEP = 0.1  # px by which boxes with one centre are set apart, such as a ring and the cross within it


class Amendment(LabelRow):
    """Rewrites the saved row of its page and box where that stands. With an empty label it takes that row out."""


def amendment(row: LabelRow, label: str) -> Amendment:
    return Amendment(0, row.page, label, row.group, row.box, {})


def label_row(page: str, label: str, group: str = "", box: Iterable[float] | None = None) -> LabelRow:
    """An empty label takes back earlier ones. Two decimals cannot be mistaken for a thousands separator."""
    return LabelRow(0, page, label, group, None if box is None else tuple(round(float(v), 2) for v in box), {})


def curve_boxes(curves: Curves) -> np.ndarray:
    """(curves, 4): the x0, y0, x1, y1 around each."""
    points, firsts = curves.points[:, :2], curves.offsets[:-1]
    return np.hstack([np.minimum.reduceat(points, firsts), np.maximum.reduceat(points, firsts)])


def places(table: Table, columns: Columns) -> Columns:
    """The columns by which edits find the rows: a box may have a point too, and a curve counts as its box."""
    if table.geometry == "curve":
        return dict(zip(CORNERS, curve_boxes(columns[str(table.curve)]).T, strict=True))
    return {name: columns[name] for name in (*table.place, "width_px") if name in columns}


def centres(columns: Columns) -> tuple[np.ndarray, np.ndarray]:
    """The place by which an edit finds each item of a page: its point, or else the middle of its box."""
    if "x" in columns:
        return columns["x"], columns["y"]
    x, y = (columns["x0"] + columns["x1"]) / 2, (columns["y0"] + columns["y1"]) / 2
    return x + _TWIN_STEP * _twin_ranks(x, y, columns["x1"] - columns["x0"], columns["y1"] - columns["y0"]), y


def _twin_ranks(x: np.ndarray, y: np.ndarray, widths: np.ndarray, heights: np.ndarray) -> np.ndarray:
    """For each box, the number of narrower ones with exactly its centre."""
    order = np.lexsort((heights, widths, y, x))
    points, ranks = x[order] + 1j * y[order], np.empty(len(x))
    ranks[order] = np.arange(len(x)) - np.searchsorted(points, points)
    return ranks


def inside(columns: Columns, box: Sequence[float]) -> np.ndarray:
    x, y = centres(columns)
    return (x >= box[0]) & (y >= box[1]) & (x <= box[2]) & (y <= box[3])


def anchors(columns: Columns, numbers: Sequence[int]) -> np.ndarray:
    """For each of these items a box that holds its centre and no other's, with room for a new analysis to move it."""
    points = np.column_stack(centres(columns)).astype(float)
    reach = _around_points(columns, points, numbers) if "x" in columns else _within_boxes(columns, points, numbers)
    reach = np.maximum(reach, _LEAST_REACH)
    return np.hstack([points[numbers] - reach, points[numbers] + reach])


def _around_points(columns: Columns, points: np.ndarray, numbers: Sequence[int]) -> np.ndarray:
    from scipy.spatial import KDTree

    room = columns["width_px"][numbers] if "width_px" in columns else _SLACK
    apart = KDTree(points).query(points[numbers], [2], p=np.inf)[0][:, 0]
    return np.fmin(room, _SHORT_OF_HALFWAY * apart)[:, None]


def _within_boxes(columns: Columns, points: np.ndarray, numbers: Sequence[int]) -> np.ndarray:
    """In each box's own proportions: the centre of one of two lines side by side may still move far along it."""
    sizes = np.column_stack([columns["x1"] - columns["x0"], columns["y1"] - columns["y0"]])
    reach = sizes[numbers] / 4 + _SLACK
    for room, number in zip(reach, numbers, strict=True):
        apart = (np.abs(np.delete(points, number, axis=0) - points[number]) / room).max(axis=1)
        room *= min(1, _SHORT_OF_HALFWAY * apart.min(initial=np.inf))
    return reach


def item_rows(page: str, columns: Columns, numbers: Sequence[int], label: str) -> list[LabelRow]:
    return [label_row(page, label, box=box) for box in anchors(columns, numbers)] if len(numbers) else []


def rows_taking_back(saved: Iterable[LabelRow], columns: Columns, numbers: Sequence[int]) -> list[LabelRow]:
    """Amendments that remove the saved boxes around these items. A new analysis would not give those boxes again."""
    x, y = centres(columns)
    chosen = {"x": x[list(numbers)], "y": y[list(numbers)]}
    return [amendment(row, "") for row in saved if row.box and row.label and inside(chosen, row.box).any()]
