"""A page with its tables drawn over it, each as it is declared."""

from collections import Counter
from collections.abc import Collection
from typing import Any

import cv2
import numpy as np

from gpustroke.pictures.legends import Key
from gpustroke.pictures.overlay import draw_curves, draw_dots, faded
from gpustroke.records import Columns, Tables, box_corners, row_counts
from gpustroke.tables import declared_tables
from gpustroke.tables.declarations import Table
from gpustroke.tables.wording import plain

_REGION_TINTS = np.array([(255, 226, 150), (190, 226, 250), (200, 236, 200), (246, 206, 228), (220, 212, 250)])
_USUAL_SIDE = 2000  # px: frames and captions grow with the page


def shown_tables(chosen: Collection[str] | None = None) -> list[str]:
    """The chosen ones with their parts, or else the usual ones, from the bottom layer to the top one."""
    declared = {name: table for name, table in declared_tables().items() if table.drawn_columns}
    if chosen is None:
        return [name for name, table in declared.items() if "overlay" in table.exports]
    return [name for name, table in declared.items() if name in chosen or table.parent in chosen]


def draw_results(
    grey: np.ndarray,
    regions: np.ndarray | None,
    tables: Tables,
    widths: np.ndarray | None = None,
    shown: Collection[str] | None = None,
) -> np.ndarray:
    """RGB at full size. `regions` is as in `Page`, or None where the strokes are not to be tinted."""
    picture = faded(grey)
    if regions is not None:
        _tint_strokes(picture, regions)
    return draw_tables(picture, tables, widths, shown)


def table_keys(names: Collection[str]) -> list[Key]:
    """A legend of all that these tables may draw."""
    keys = []
    for table in (declared_tables()[name] for name in shown_tables() if name in names):
        kinds = [kind for kind in table.kinds if (table.name, kind) != ("zones", "initial") or "initials" not in names]
        keys += [_key(table, kind) for kind in kinds or [""]]
    return keys


def result_keys(tables: Tables) -> list[Key]:
    """A legend of what these rows do draw, with their counts."""
    keys, tables = [], _without_twins(tables)
    for name, rows in row_counts(tables).items():
        table = declared_tables()[name]
        counts = Counter(tables[name][table.kind_column].tolist()) if table.kinds else Counter({"": rows})
        keys += [_key(table, kind, f" ({counts[kind]:,})") for kind in table.kinds or [""] if counts[kind]]
    if row_counts(tables).get("strokes"):
        keys.append(Key("a tint for each stroke", tuple(_REGION_TINTS[0].tolist())))
    return keys


def _key(table: Table, kind: str, count: str = "") -> Key:
    name = table.name.replace("_", " ") + f": {plain(table.name, kind)}" * bool(kind)
    sign: Any = {"box": "frame", "point": "dot"}.get(table.geometry or "", "line")
    return Key(name + count, table.kinds.get(kind, table.colour), sign)


def _without_twins(tables: Tables) -> Tables:
    """The table `initials` speaks for all of them, or each would have two frames, and a rejected one still one."""
    if not {"zones", "initials"} <= tables.keys():
        return tables
    rows = np.flatnonzero(tables["zones"]["role"] != "initial")
    return tables | {"zones": {name: column.take(rows) for name, column in tables["zones"].items()}}


def _tint_strokes(picture: np.ndarray, regions: np.ndarray) -> None:
    inked = np.flatnonzero(regions >= 0)
    numbers = regions.ravel()[inked] % len(_REGION_TINTS)
    pixels = picture.reshape(-1, 3)
    quarters = pixels[:, 0][inked] // 4
    for channel, tints in enumerate((3 * _REGION_TINTS.T // 4).astype(np.uint8)):
        pixels[:, channel][inked] = quarters + tints[numbers]


def draw_tables(
    picture: np.ndarray, tables: Tables, widths: np.ndarray | None = None, shown: Collection[str] | None = None
) -> np.ndarray:
    """Draws on a full-size RGB picture, and returns it. Lines follow the `widths` of the page's strokes."""
    widths = tables.get("strokes", {}).get("width_px", np.empty(0)) if widths is None else widths
    pen = float(np.median(widths)) if len(widths) else 1
    scale, tables = max(picture.shape) / _USUAL_SIDE, _without_twins(tables)
    for name in filter(tables.__contains__, shown_tables(shown)):
        table, columns = declared_tables()[name], tables[name]
        line, dot = (pen / 20, pen / 3) if table.is_dense else (scale, 10 * scale)
        if table.curve and table.geometry != "box":
            draw_curves(picture, columns[table.curve], table.colour, max(1, round(line)), table.is_closed)
        if table.geometry == "point":
            draw_dots(picture, columns["x"], columns["y"], table.colour, max(2, round(dot)))
        if table.geometry == "box":
            _draw_frames(picture, table, columns, scale)
    return picture


def _draw_frames(picture: np.ndarray, table: Table, columns: Columns, scale: float) -> None:
    """A row's outline, or else its box. A find is numbered, and its frame stands off so as not to hide a thin mark."""
    line = max(1, round((2 if table.is_find or table.curve else 1) * scale))
    pad = round(10 * scale) if table.is_find else 0
    boxes = np.rint(box_corners(columns)).astype(int) + np.array([-pad, -pad, pad, pad])
    kinds = columns[table.kind_column] if table.kinds else [""] * len(boxes)
    for row, (number, kind, (x0, y0, x1, y1)) in enumerate(
        zip(columns[table.noun], kinds, boxes.tolist(), strict=True)
    ):
        colour = table.kinds.get(kind, table.colour)
        if table.curve:
            draw_curves(picture, columns[table.curve].take(np.array([row])), colour, line, table.is_closed)
        else:
            cv2.rectangle(picture, (x0, y0), (x1, y1), colour, line)
        caption = f"{number} {plain(table.name, kind)}" if table.is_find else plain(table.name, kind)
        if caption:
            font = (cv2.FONT_HERSHEY_SIMPLEX, 0.7 * scale)
            width, height = cv2.getTextSize(caption, *font, line)[0]
            corner = max(0, min(x0, picture.shape[1] - width)), max(height, y0 - pad // 2)
            cv2.putText(picture, caption, corner, *font, colour, line, cv2.LINE_AA)
