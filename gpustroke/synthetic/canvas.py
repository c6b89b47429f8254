"""Turns exact outlines into a simulated scan."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import cv2
import numpy as np

from gpustroke.records import joined_ranges

_SUBPIXELS = 8
DPI = 600


@dataclass(frozen=True)
class Sheet:
    """A simulated scan with its truth.

    Attributes
    ----------
    name : str
        Its path within a folder of sheets.
    image, mask : arrays
        The (H, W) grey or (H, W, 3) RGB image as uint8, and its true ink as (H, W) bool.
    truth : dict
        A list of rows for each table, without the column `page`. Places are in px.
    """

    name: str
    image: np.ndarray
    mask: np.ndarray
    truth: dict[str, list[dict[str, Any]]] = field(default_factory=dict)


def coverage(outlines: Sequence[np.ndarray], shape: tuple[int, int]) -> np.ndarray:
    """The share of each pixel that the polygons cover, from the crossings of eight scan lines a pixel."""
    height, width = shape
    inside = np.zeros((height * _SUBPIXELS, width * _SUBPIXELS), np.uint8)
    for outline in outlines:
        for row, left, right in _spans((outline + 0.5) * _SUBPIXELS - 0.5, len(inside)).tolist():
            inside[row, left:right] = 255
    return cv2.resize(inside, (width, height), interpolation=cv2.INTER_AREA) / np.float32(255)


def _spans(corners: np.ndarray, height: int) -> np.ndarray:
    """The row, the first column and the stop of each stretch of a scan line that lies inside the polygon."""
    edges = np.hstack([corners, np.roll(corners, -1, axis=0)])
    tops, stops = np.ceil(np.sort(edges[:, 1::2])).clip(0, height).astype(int).T
    counts = stops - tops
    rows = joined_ranges(tops, counts)
    x0, y0, x1, y1 = np.repeat(edges, counts, axis=0).T
    columns = np.ceil(x0 + (rows - y0) * (x1 - x0) / (y1 - y0)).clip(0).astype(int)
    order = np.lexsort([columns, rows])
    return np.column_stack([rows[order[::2]], columns[order].reshape(-1, 2)])


def smooth_noise(shape: tuple[int, ...], size: float, rng: np.random.Generator) -> np.ndarray:
    """Noise of unit spread whose features are about `size` pixels across."""
    coarse = rng.normal(size=[int(side / size) + 3 for side in shape]).astype(np.float32)
    return cv2.resize(coarse, shape[::-1], interpolation=cv2.INTER_CUBIC)


def scan(
    ink: np.ndarray, rng: np.random.Generator, contrast: float = 0.7, blur: float = 0.9, noise: float = 3.0
) -> np.ndarray:
    """Lay ink, from 0 to 1, on unevenly lit paper, through a lens and a noisy sensor."""
    paper = 205 + 9 * smooth_noise(ink.shape, max(ink.shape) / 2, rng)
    image = paper * (1 - contrast * cv2.GaussianBlur(ink.astype(np.float32), (0, 0), blur))
    return np.rint(image + rng.normal(0, noise, ink.shape)).clip(0, 255).astype(np.uint8)
