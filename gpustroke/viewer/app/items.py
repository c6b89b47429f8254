"""The things on a page that can be clicked: where they are, what was measured, and how they are labelled."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from gpustroke.errors import UsageError
from gpustroke.io.edits.corrections import Corrections, centres
from gpustroke.io.stored_labels import REJECTED, REJECTIONS, StoredLabels
from gpustroke.records import CORNERS, Columns, Curves, flat_columns
from gpustroke.viewer.app.pages import StoredPage

# Each table's column of curves.
CURVES = {"endings": "outline", "strokes": "centreline", "contours": "contour", "mark_strokes": "centreline"}
TABLES = ("endings", "knots", "strokes", "formations", "marks", "initials", "hands")
# The question that the labels of a table's items answer.
QUESTION_OF = {"endings": "tool", "marks": "reader", "hands": "hand"}
_SAMPLE_OF_HAND = 10  # script sizes


def inside(columns: Columns, box: Sequence[float]) -> np.ndarray:
    x, y = centres(columns)
    return (x >= box[0]) & (y >= box[1]) & (x <= box[2]) & (y <= box[3])


def verdicts(page: StoredPage, table: str, columns: Columns, labels: StoredLabels) -> Columns:
    """What users have said of each item: its `label`, whether it is `rejected`, and a mark's true `kind`."""
    found: Columns = {}
    if table == "hands":
        row = labels.labels("hand").of_page(page.name)
        found["label"] = np.array([row.label if row else ""], object)
    elif table in QUESTION_OF:
        found["label"] = labels.labels(QUESTION_OF[table]).at(page.name, *centres(columns))[0]
    if table in REJECTIONS:
        found["rejected"] = Corrections(page.store, labels).are_rejected(page.name, table, columns)
    if table == "marks":
        from gpustroke.collection.marks.selection import page_marks

        found["kind"] = page_marks(page.store, page.name, ["kind", *CORNERS])["kind"]
        found["rejected"] = found["kind"] == REJECTED
    return found


def layer(page: StoredPage, table: str, labels: StoredLabels) -> Columns:
    """What the browser needs to draw a table's items."""
    columns = page.table(_checked(table))
    places = {
        name: columns[name].astype(float).round(2) for name in ("x", "y", "width_px", *CORNERS) if name in columns
    }
    return places | verdicts(page, table, columns, labels)


def packed_curves(page: StoredPage, table: str) -> bytes:
    """Little-endian: the count and the offsets as int32, then x and y of each point as float32."""
    if table not in CURVES:
        raise UsageError(f"The tables with curves are {', '.join(CURVES)}.")
    curves = page.table(table)[CURVES[table]]
    return np.append(len(curves), curves.offsets).astype("<i4").tobytes() + curves.points[:, :2].astype("<f4").tobytes()


def _checked(table: str) -> str:
    if table not in TABLES:
        raise UsageError(f"The tables that can be shown are {', '.join(TABLES)}, not {table!r}.")
    return table


def locate(page: StoredPage, table: str, number: int, tip: Sequence[float] | None = None) -> int:
    """The item's row. An ending's `tip` comes before its number, which a new analysis may have changed."""
    columns = page.table(_checked(table))
    tip = tip if table == "endings" else None
    if not (count := page.record.rows[table]) or (tip is None and not 0 <= number < count):
        raise UsageError(f"{page.name} has no such item among its {table}. Load the page again.")
    if tip is None:
        return number
    distances = np.hypot(columns["x"] - tip[0], columns["y"] - tip[1])
    if 0 <= number < count and distances[number] < 0.02:
        return number
    if not distances.min() <= columns["width_px"][distances.argmin()]:
        raise UsageError(f"{page.name} has no ending in that place any more. Load the page again.")
    return int(distances.argmin())


def pick(page: StoredPage, x: float, y: float, reach: float, tables: Sequence[str]) -> tuple[str, int] | None:
    """The item under a click: a point before a box, and a box before a line."""
    present = [table for table in TABLES if table in tables and page.record.rows.get(table)]
    near = [
        (*_nearest(np.column_stack(centres(page.table(table))), x, y), table)
        for table in present
        if table in ("endings", "knots")
    ]
    if near and min(near)[0] <= reach:
        return min(near)[2], min(near)[1]
    for table in (table for table in present if table in ("marks", "initials")):
        x0, y0, x1, y1 = (page.table(table)[corner].astype(float) for corner in CORNERS)
        if (holds := (x0 - reach <= x) & (x <= x1 + reach) & (y0 - reach <= y) & (y <= y1 + reach)).any():
            return table, int(np.where(holds, (x1 - x0 + 1) * (y1 - y0 + 1), np.inf).argmin())
    return _pick_ink(page, x, y, reach, present) if page.record.rows.get("strokes") else None


def _pick_ink(page: StoredPage, x: float, y: float, reach: float, tables: Sequence[str]) -> tuple[str, int] | None:
    strokes = page.table("strokes")
    distance, point = _nearest(strokes["centreline"].points, x, y)
    stroke = int(strokes["centreline"].curve_of_point[point])
    if "strokes" in tables and (distance <= reach or "formations" not in tables):
        return ("strokes", stroke) if distance <= reach + np.nan_to_num(strokes["width_px"][stroke]) else None
    if "formations" in tables and distance <= reach + np.nan_to_num(strokes["width_px"][stroke]):
        return "formations", int(strokes["formation"][stroke])
    return None


def _nearest(points: np.ndarray, x: float, y: float) -> tuple[float, int]:
    distances = np.hypot(points[:, 0] - x, points[:, 1] - y)
    return float(distances.min()), int(distances.argmin())


def describe(page: StoredPage, table: str, number: int, labels: StoredLabels) -> dict[str, Any]:
    columns = page.table(table)
    row = {name: column[number] for name, column in flat_columns(columns).items()}
    said = {name: column[number] for name, column in verdicts(page, table, columns, labels).items()}
    place = {"page": page.name, "table": table, "number": number, "box": extent(page, table, number)}
    tip = {"x": row["x"], "y": row["y"]} if table == "endings" else {}
    return place | tip | said | {"measurements": row | {name: said[name] for name in said.keys() & row.keys()}}


def outline(page: StoredPage, table: str, number: int) -> Curves | None:
    """The lines that set an item apart from its neighbours in a crop."""
    columns = page.table(table)
    if table == "formations":
        contours = page.table("contours")
        return contours["contour"].take(np.flatnonzero(contours["formation"] == number))
    if table == "knots":
        ring = complex(columns["x"][number], columns["y"][number]) + 2 * np.exp(np.linspace(0, 2j * np.pi, 25))
        return Curves.from_counts(np.column_stack([ring.real, ring.imag]), np.array([len(ring)]))
    return columns[CURVES[table]].take(np.array([number])) if table in CURVES else None


def extent(page: StoredPage, table: str, number: int) -> list[float]:
    """x0, y0, x1, y1 of the item itself; for a hand, of a sample of its writing."""
    columns = page.table(table)
    if table == "hands":
        return _writing_sample(page)
    if "x0" in columns:
        return [float(columns[corner][number]) for corner in CORNERS]
    lines = outline(page, table, number)
    assert lines is not None
    return [*lines.points[:, :2].min(axis=0).tolist(), *lines.points[:, :2].max(axis=0).tolist()]


def _writing_sample(page: StoredPage) -> list[float]:
    from gpustroke.collection.hands.evidence import example_boxes

    row = page.table("hands")
    if not row["enough_writing"][0] or not (boxes := list(example_boxes(row).values())):
        return [0, 0, *page.size]
    half = np.minimum(_SAMPLE_OF_HAND * row["script_size_px"][0] * np.array([0.7, 0.5]), np.divide(page.size, 2))
    # The example amid the others is the least likely to lie beside a picture or a margin.
    places = np.reshape(boxes, (-1, 2, 2)).mean(axis=1)
    centre = np.clip(places[_nearest(places, *places.mean(axis=0))[1]], half, page.size - half)
    return [*(centre - half).tolist(), *(centre + half).tolist()]


def surroundings(page: StoredPage, table: str, number: int) -> list[float]:
    """The box of an item's crop: a square around a small item, and a narrow border around a large one."""
    start, end = np.reshape(extent(page, table, number), (2, 2))
    if table in ("endings", "knots", "strokes"):
        width = page.record.stroke_width_px or 4 if table == "knots" else page.table(table)["width_px"][number]
        half = np.full(2, 0.55 * (end - start).max() + np.fmax((3 if table == "knots" else 1.2) * width, 6))
    else:
        half = (end - start) / 2 + (table != "hands") * (0.06 * (end - start).max() + 3)
    return [*((start + end) / 2 - half), *((start + end) / 2 + half)]
