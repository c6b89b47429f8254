"""Marks drawn over their page."""

import cv2
import numpy as np

from gpustroke.pictures.overlay import draw_curves
from gpustroke.records import CORNERS, Columns

# From Okabe and Ito's palette, which colour-blind readers can tell apart.
KIND_COLOURS = {
    "vertical": (0, 114, 178),
    "horizontal": (0, 158, 115),
    "multi-stroke": (213, 94, 0),
    "symbol": (204, 121, 167),
    "writing": (230, 159, 0),
}


def draw_marks(picture: np.ndarray, marks: Columns, strokes: Columns | None = None) -> np.ndarray:
    """Draw each mark's box, number and kind, and perhaps its strokes, on a full-size RGB picture."""
    scale = max(picture.shape) / 2000
    line, pad = max(1, round(2 * scale)), round(10 * scale)
    boxes = np.column_stack([marks[corner] for corner in CORNERS]) + np.array([-pad, -pad, pad, pad])
    for number, kind, (x0, y0, x1, y1) in zip(marks["mark"], marks["kind"], boxes.tolist(), strict=True):
        text, font = f"{number} {kind}", cv2.FONT_HERSHEY_SIMPLEX
        width, height = cv2.getTextSize(text, font, 0.7 * scale, line)[0]
        corner = max(0, min(x0, picture.shape[1] - width)), max(height, y0 - pad // 2)
        cv2.rectangle(picture, (x0, y0), (x1, y1), KIND_COLOURS[kind], line)
        cv2.putText(picture, text, corner, font, 0.7 * scale, KIND_COLOURS[kind], line, cv2.LINE_AA)
    if strokes is not None:
        shown = strokes["centreline"].take(np.flatnonzero(np.isin(strokes["mark"], marks["mark"])))
        draw_curves(picture, shown, (200, 0, 0), max(1, line // 2))
    return picture
