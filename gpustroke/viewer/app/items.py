"""The things on a page that can be clicked: where they are, what was measured, and how they are labelled."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from gpustroke.errors import UsageError
from gpustroke.io.edits.places import anchors, centres, curve_boxes, inside
from gpustroke.records import CORNERS, Columns, Curves, box_corners, flat_columns
from gpustroke.tables import declared_tables
from gpustroke.tables.declarations import Table
from gpustroke.viewer.app.pages import StoredPage

_SAMPLE_OF_HAND = 10  # script sizes
_SAME_PLACE = 0.02  # px, twice the rounding of an address
_DRIFT = 1.5  # px by which a new analysis may move a stroke or a knot that is still the same


def shown_tables() -> dict[str, Table]:
    """Those whose rows are items: they have a place on the page, or stand for all of it and can be labelled."""
    return {name: table for name, table in declared_tables().items() if table.geometry or table.question}


def declarations() -> dict[str, dict[str, Any]]:
    """For the browser: all that is declared of each table, with each column's unit and meaning by its name."""
    return {
        name: vars(table) | {"columns": {column: about for column, *about in table.columns}}
        for name, table in declared_tables().items()
    }


def _shown(name: str) -> Table:
    if name not in shown_tables():
        raise UsageError(f"The tables that can be shown are {', '.join(shown_tables())}, not {name!r}.")
    return shown_tables()[name]


def verdicts(page: StoredPage, name: str) -> Columns:
    """What users have said of each item: its `label`, whether it is `rejected` or `drawn`, and its true kind."""
    table, count = _shown(name), page.count(name)
    found = page.store.corrections().finds(page.name, name).verdicts if table.is_rejectable else {}
    if table.measure:
        found["drawn"] = np.arange(count) >= page.record.rows[name]
    if table.question and table.geometry:
        found["label"] = page.store.edits.labels(table.question).at(page.name, *centres(page.places(name)))[0]
    elif table.question:
        row = page.store.edits.labels(table.question).of_page(page.name)
        found["label"] = np.array([row.label if row else ""], object)
    return found


def layer(page: StoredPage, name: str) -> Columns:
    """What the browser needs to draw a table's items."""
    table, columns = _shown(name), page.table(name)
    places = {key: columns[key].astype(float).round(2) for key in (*table.place, "width_px") if key in columns}
    kinds = {table.kind_column: columns[table.kind_column]} if table.kinds else {}
    return places | kinds | verdicts(page, name)


def packed_curves(page: StoredPage, name: str) -> bytes:
    """Little-endian: the count and the offsets as int32, then x and y of each point as float32."""
    curved = {table.name: table.curve for table in declared_tables().values() if table.curve}
    if name not in curved:
        raise UsageError(f"The tables with curves are {', '.join(curved)}.")
    curves = page.table(name)[curved[name]]
    return np.append(len(curves), curves.offsets).astype("<i4").tobytes() + curves.points[:, :2].astype("<f4").tobytes()


def positions(page: StoredPage, table: str) -> Columns:
    """The `x` and `y` by which an address finds each item again, since a new analysis may change its number."""
    if not _shown(table).geometry or not page.count(table):
        return {}
    return {axis: values.astype(float).round(2) for axis, values in zip("xy", centres(page.places(table)), strict=True)}


def reference(page: StoredPage, table: str, number: int) -> dict[str, Any]:
    """What names an item in an address."""
    place = {axis: float(values[number]) for axis, values in positions(page, table).items()}
    return {"page": page.name, "table": table, "number": int(number), **place}


def locate(page: StoredPage, table: str, number: int, place: Sequence[float] | None = None) -> int:
    """The item's row. Its `place` comes before its number."""
    declared, columns = _shown(table), page.table(table)
    place = place if declared.geometry else None
    if not (count := page.count(table)) or (place is None and not 0 <= number < count):
        raise UsageError(f"{page.name} has no such item among its {table}. Load the page again.")
    if place is None:
        return number
    x, y = centres(places := page.places(table))
    distances = np.hypot(x - place[0], y - place[1])
    if 0 <= number < count and distances[number] < _SAME_PLACE:
        return number
    nearest = int(distances.argmin())
    if declared.geometry == "point":
        is_same = distances[nearest] <= (columns["width_px"][nearest] if "width_px" in columns else _DRIFT)
    elif declared.is_find:
        is_same = inside({"x": np.array(place[:1]), "y": np.array(place[1:])}, anchors(places, [nearest])[0])[0]
    else:
        is_same = distances[nearest] <= _DRIFT
    if not is_same:
        raise UsageError(f"{page.name} has no {declared.noun} in that place any more.")
    return nearest


def pick(page: StoredPage, x: float, y: float, reach: float, names: Sequence[str]) -> tuple[str, int] | None:
    """The item under a click: a point before a find, a find before the ink, and the ink before any other shape."""
    tables = [table for name, table in shown_tables().items() if name in names and page.count(name)]
    points = [table.name for table in tables if table.geometry == "point"]
    near = [(*_nearest(np.column_stack(centres(page.table(name))), x, y), name) for name in points]
    if near and min(near)[0] <= reach:
        return min(near)[2], min(near)[1]
    shapes = [table for table in tables if table.geometry in ("box", "curve") and not table.is_dense]
    return (
        _pick_shape(page, x, y, reach, [table for table in shapes if table.is_find])
        or (_pick_ink(page, x, y, reach, names) if page.record.rows.get("strokes") else None)
        or _pick_shape(page, x, y, reach, shapes)
    )


def _pick_shape(page: StoredPage, x: float, y: float, reach: float, tables: list[Table]) -> tuple[str, int] | None:
    """The smallest box that holds the click, or a curve within reach of it."""
    for table in tables:
        columns = page.table(table.name)
        if table.geometry == "curve":
            curves = columns[str(table.curve)]
            distance, point = _nearest(curves.points, x, y)
            if distance <= reach:
                return table.name, int(curves.curve_of_point[point])
            continue
        x0, y0, x1, y1 = box_corners(columns).astype(float).T
        if (holds := (x0 - reach <= x) & (x <= x1 + reach) & (y0 - reach <= y) & (y <= y1 + reach)).any():
            return table.name, int(np.where(holds, (x1 - x0 + 1) * (y1 - y0 + 1), np.inf).argmin())
    return None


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


def describe(page: StoredPage, table: str, number: int) -> dict[str, Any]:
    columns = page.table(table)
    row = {name: column[number] for name, column in flat_columns(columns).items()}
    said = {name: column[number] for name, column in verdicts(page, table).items()}
    place = reference(page, table, number) | {"v": page.version, "box": extent(page, table, number)}
    return place | said | {"measurements": row | {name: said[name] for name in said.keys() & row.keys()}}


def outline(page: StoredPage, table: str, number: int) -> Curves | None:
    """The lines that set an item apart from its neighbours in a crop."""
    columns = page.table(table)
    if table == "formations":
        contours = page.table("contours")
        return contours["contour"].take(np.flatnonzero(contours["formation"] == number))
    if curve := _shown(table).curve:
        return columns[curve].take(np.array([number]))
    if _shown(table).geometry == "point":
        ring = complex(columns["x"][number], columns["y"][number]) + 2 * np.exp(np.linspace(0, 2j * np.pi, 25))
        return Curves.from_counts(np.column_stack([ring.real, ring.imag]), np.array([len(ring)]))
    return None


def extent(page: StoredPage, table: str, number: int) -> list[float]:
    """x0, y0, x1, y1 of the item itself; for a hand, of a sample of its writing."""
    columns = page.table(table)
    if table == "hands":
        return _writing_sample(page)
    if _shown(table).geometry == "box":
        return [float(columns[corner][number]) for corner in CORNERS]
    lines = outline(page, table, number)
    assert lines is not None
    return curve_boxes(lines)[0].tolist()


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
    if _shown(table).geometry in ("point", "curve"):
        widths = page.table(table).get("width_px")
        border = 3 * (page.record.stroke_width_px or 4) if widths is None else 1.2 * widths[number]
        half = np.full(2, 0.55 * (end - start).max() + np.fmax(border, 6))
    else:
        half = (end - start) / 2 + (table != "hands") * (0.06 * (end - start).max() + 3)
    return [*((start + end) / 2 - half), *((start + end) / 2 + half)]
