"""A page with its strokes drawn over it, and the steps that other pictures share."""

from collections.abc import Sequence
from itertools import pairwise

import cv2
import numpy as np

from gpustroke.records import Columns, Curves, Tables

Colour = tuple[int, int, int]
# From Okabe and Ito's palette, which colour-blind readers can tell apart.
CONTOUR, CENTRELINE, ENDING, KNOT = (0, 114, 178), (0, 0, 0), (213, 60, 0), (0, 158, 115)
LETTER = (204, 121, 167)
_REGION_TINTS = np.array([(255, 226, 150), (190, 226, 250), (200, 236, 200), (246, 206, 228), (220, 212, 250)])
_FRACTION_BITS = 4


def faded(grey: np.ndarray) -> np.ndarray:
    """A pale RGB copy, on which lines stand out."""
    return cv2.cvtColor(grey // 2 + 127, cv2.COLOR_GRAY2RGB)


def reduced(picture: np.ndarray, side: int) -> np.ndarray:
    """No longer than `side` either way."""
    scale = min(1, side / max(picture.shape[:2]))
    size = [max(1, round(length * scale)) for length in picture.shape[1::-1]]
    return cv2.resize(picture, size, interpolation=cv2.INTER_AREA)


def enlarged(preview: np.ndarray, factor: int, shape: tuple[int, ...]) -> np.ndarray:
    """A reduced RGB preview as a grey image of its page's shape."""
    return cv2.resize(cv2.cvtColor(preview, cv2.COLOR_RGB2GRAY), None, fx=factor, fy=factor)[: shape[0], : shape[1]]


def encoded(picture: np.ndarray, suffix: str, options: Sequence[int] = ()) -> bytes:
    """A grey or RGB picture as a `.png` or `.jpg` file. OpenCV encodes several times faster than Pillow."""
    pixels = picture if picture.ndim == 2 else cv2.cvtColor(picture, cv2.COLOR_RGB2BGR)
    return cv2.imencode(suffix, pixels, list(options))[1].tobytes()


def draw_curves(picture: np.ndarray, curves: Curves, colour: Colour, thickness: int, closed: bool = False) -> None:
    if len(curves):
        points = np.rint(curves.points[:, :2] * 2**_FRACTION_BITS).astype(np.int32)
        lines = [points[start:stop] for start, stop in pairwise(curves.offsets.tolist())]
        cv2.polylines(picture, lines, closed, colour, thickness, cv2.LINE_AA, _FRACTION_BITS)


def draw_dots(picture: np.ndarray, x: np.ndarray, y: np.ndarray, colour: Colour, diameter: int) -> None:
    points = np.repeat(np.column_stack([x, y]), 2, axis=0)
    draw_curves(picture, Curves.from_counts(points, np.full(len(x), 2)), colour, diameter)


def draw_letters(picture: np.ndarray, letters: Columns) -> None:
    corners = np.column_stack([letters[name] for name in ("x0", "y0", "x1", "y0", "x1", "y1", "x0", "y1")])
    frames = Curves.from_counts(corners.reshape(-1, 2), np.full(len(corners), 4))
    draw_curves(picture, frames, LETTER, max(1, round(max(picture.shape) / 1500)), closed=True)


def stroke_overlay(grey: np.ndarray, regions: np.ndarray, tables: Tables) -> np.ndarray:
    """RGB at full size: a tint for each static stroke, then contours, centrelines, endings and knots."""
    picture, inked = faded(grey), np.flatnonzero(regions >= 0)
    pixels, numbers = picture.reshape(-1, 3), regions.ravel()[inked] % len(_REGION_TINTS)
    quarters = pixels[:, 0][inked] // 4
    for channel, tints in enumerate((3 * _REGION_TINTS.T // 4).astype(np.uint8)):
        pixels[:, channel][inked] = quarters + tints[numbers]
    strokes, endings, knots = tables["strokes"], tables["endings"], tables["knots"]
    width = float(np.median(strokes["width_px"])) if len(strokes["width_px"]) else 1
    line, dot = max(1, round(width / 20)), max(2, round(width / 3))
    draw_curves(picture, tables["contours"]["contour"], CONTOUR, line, closed=True)
    draw_curves(picture, strokes["centreline"], CENTRELINE, line)
    draw_curves(picture, endings["outline"], ENDING, line)
    draw_dots(picture, knots["x"], knots["y"], KNOT, dot)
    draw_dots(picture, endings["x"], endings["y"], ENDING, dot)
    return picture
