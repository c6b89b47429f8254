"""The steps that the pictures of pages share."""

from collections.abc import Sequence
from itertools import pairwise

import cv2
import numpy as np

from gpustroke.records import Curves
from gpustroke.tables.declarations import Colour

_FRACTION_BITS = 4


def faded(grey: np.ndarray) -> np.ndarray:
    """A pale RGB copy, on which lines stand out."""
    return cv2.cvtColor(grey // 2 + 127, cv2.COLOR_GRAY2RGB)


def reduced(picture: np.ndarray, side: int) -> np.ndarray:
    """No longer than `side` either way."""
    scale = min(1, side / max(picture.shape[:2]))
    size = [max(1, round(length * scale)) for length in picture.shape[1::-1]]
    return cv2.resize(picture, size, interpolation=cv2.INTER_AREA)


def with_hues(grey: np.ndarray, hues: np.ndarray) -> np.ndarray:
    """A sharp grey image in the colours of an RGB image of the same things, at any size."""
    colours = cv2.cvtColor(cv2.resize(hues, grey.shape[::-1]), cv2.COLOR_RGB2YCrCb)
    colours[..., 0] = grey
    return cv2.cvtColor(colours, cv2.COLOR_YCrCb2RGB)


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
