"""A page with its tables drawn over it, each as it is declared."""

import cv2
import numpy as np

from gpustroke.pictures.overlay import draw_curves, draw_dots, faded
from gpustroke.records import Columns, Tables, box_corners
from gpustroke.tables import declared_tables
from gpustroke.tables.declarations import Table

_REGION_TINTS = np.array([(255, 226, 150), (190, 226, 250), (200, 236, 200), (246, 206, 228), (220, 212, 250)])
_USUAL_SIDE = 2000  # px: frames and captions grow with the page


def draw_results(grey: np.ndarray, regions: np.ndarray | None, tables: Tables) -> np.ndarray:
    """RGB at full size. `regions` is as in `Page`, or None for a page whose strokes were not analyzed."""
    picture = faded(grey)
    if regions is not None:
        _tint_strokes(picture, regions)
    return draw_tables(picture, tables)


def _tint_strokes(picture: np.ndarray, regions: np.ndarray) -> None:
    inked = np.flatnonzero(regions >= 0)
    numbers = regions.ravel()[inked] % len(_REGION_TINTS)
    pixels = picture.reshape(-1, 3)
    quarters = pixels[:, 0][inked] // 4
    for channel, tints in enumerate((3 * _REGION_TINTS.T // 4).astype(np.uint8)):
        pixels[:, channel][inked] = quarters + tints[numbers]


def draw_tables(picture: np.ndarray, tables: Tables) -> np.ndarray:
    """Draws on a full-size RGB picture, and returns it."""
    widths = tables.get("strokes", {}).get("width_px", ())
    pen = float(np.median(widths)) if len(widths) else 1
    scale = max(picture.shape) / _USUAL_SIDE
    for name, table in declared_tables().items():
        if name not in tables or "overlay" not in table.exports:
            continue
        columns = tables[name]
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
        caption = f"{number} {kind}" if table.is_find else kind
        if caption:
            font = (cv2.FONT_HERSHEY_SIMPLEX, 0.7 * scale)
            width, height = cv2.getTextSize(caption, *font, line)[0]
            corner = max(0, min(x0, picture.shape[1] - width)), max(height, y0 - pad // 2)
            cv2.putText(picture, caption, corner, *font, colour, line, cv2.LINE_AA)
