"""Pixels of any depth to 8 bits, and the limits on an image."""

import math

import cv2
import numpy as np

from gpustroke.errors import ImageError

MAX_PIXELS = 4_000_000_000
_DEEPEST = 65535


def check_size(width: int, height: int) -> None:
    if width * height > MAX_PIXELS:
        raise ImageError(f"{width:,} x {height:,} px is over the limit of {MAX_PIXELS / 1e9:g} gigapixels")


def check_band(band: int, count: int) -> None:
    if band > count:
        raise ImageError(f"there is no band {band}; the file has {count}")


def to_bytes(levels: np.ndarray, white: int | None = None, curve: np.ndarray | None = None) -> np.ndarray:
    """Unless it is given, white is 1, or the top of the fewest bits that hold the data: cameras put 12 into 16.

    A tone `curve` is applied before the levels are rounded, which keeps the dark ones of a linear image apart.
    """
    if levels.dtype == np.uint8 and white in (None, 255) and curve is None:
        return levels
    highest = float(levels.max())
    if not math.isfinite(highest):
        raise ImageError("the image holds values that are not finite")
    is_unit = highest < 2 and levels.dtype.kind in "bf"
    white = white or (1 if is_unit else 2 ** max(8, int(highest).bit_length()) - 1)
    if levels.dtype != np.uint16:
        levels = levels.astype(np.float32).clip(0, white)
    if curve is None:
        # Deeper levels lose their low bits, which undoes both ways of widening 8 bits: shifting and scaling.
        scale = 256 / (white + 1) if white > 255 else 255 / white
        return cv2.convertScaleAbs(levels, alpha=scale, beta=min(0, (scale - 1) / 2)).reshape(levels.shape)
    if levels.dtype != np.uint16:
        levels, white = (levels * (_DEEPEST / white)).astype(np.uint16), _DEEPEST
    table = np.interp(np.arange(_DEEPEST + 1), np.linspace(0, white, len(curve)), curve)
    return np.rint(table).astype(np.uint8)[levels]


def to_eight_bits(levels: np.ndarray, white: int | None = None, curve: np.ndarray | None = None) -> np.ndarray:
    """As `to_bytes`, for grey or RGB that may have alpha, whose depth can differ and which has no tone."""
    if levels.ndim == 2 or levels.shape[2] % 2:
        return to_bytes(levels, white, curve)
    return np.dstack([to_bytes(levels[..., :-1], white, curve), to_bytes(levels[..., -1], white)])
