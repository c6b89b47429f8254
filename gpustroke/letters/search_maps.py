"""A page as the search by example sees it: upright, reduced to one size of script, and with a code for each cell.

A code's eight bits say in which directions the cell has edges. They are what a search runs through. The tones are
read only around the likeliest places, and so are compressed in bands of rows.
"""

from dataclasses import dataclass

import cv2
import numpy as np
import zstandard

from gpustroke.letters.tones import darkness_of, edge_cells, resized, stretched
from gpustroke.records import Columns, Curves

BAND = 15  # px: the height of a small letter in a map
CELL = 3  # px
_MARGIN = 2  # bands around the ink
_MOST_ENLARGED, _MOST_PIXELS = 1.6, 16e6
_LEVEL = 17  # 16 tones are enough, and take less room
_PAPER, _FAINTEST = 30, 150  # of 255
_EDGE = 0.27  # a sharp edge that runs through the cell gives about 3
_ROWS_A_BAND = 32
NESTED = ("codes", "tones", "band_starts")


def search_map(grey: np.ndarray, ink_boxes: np.ndarray, band: float, quarter_turns: int) -> Columns:
    """The nested columns of a row of `search_maps`, for the part of the page that has ink."""
    tones, scale, left, top = np.zeros((0, 0), np.uint8), 1.0, 0, 0
    if len(ink_boxes):
        left, top = (ink_boxes[:, :2].min(axis=0) - _MARGIN * band).clip(0).astype(int)
        right, bottom = (ink_boxes[:, 2:].max(axis=0) + _MARGIN * band).astype(int)
        part = grey[top:bottom, left:right]
        scale = max(min(BAND / band, _MOST_ENLARGED, np.sqrt(_MOST_PIXELS / part.size)), 2 / min(part.shape))
        tones = np.ascontiguousarray(np.rot90(_tones_of(resized(part, scale)), -quarter_turns))
    compress = zstandard.ZstdCompressor(level=1).compress
    bands = [compress(tones[row : row + _ROWS_A_BAND].tobytes()) for row in range(0, len(tones), _ROWS_A_BAND)]
    nested = {
        "codes": edge_codes(tones).ravel(),
        "tones": np.frombuffer(b"".join(bands), np.uint8),
        "band_starts": np.cumsum([0, *map(len, bands)]),
    }
    placing = np.array([[scale, left, top, quarter_turns, *tones.shape]], float)
    return {"placing": placing} | {
        name: Curves.from_counts(each, np.array([len(each)])) for name, each in nested.items()
    }


def edge_codes(tones: np.ndarray) -> np.ndarray:
    """(rows // `CELL`, columns // `CELL`) bytes."""
    rows, columns = np.array(tones.shape) // CELL
    if not rows * columns:
        return np.zeros((rows, columns), np.uint8)
    cells = edge_cells(tones[: rows * CELL], np.arange(rows * CELL) // CELL, CELL)
    cells = cv2.sepFilter2D(cells, -1, *[np.array([0.2, 0.6, 0.2])] * 2)
    return np.packbits(cells > _EDGE, axis=None).reshape(rows, columns)


def _tones_of(grey: np.ndarray) -> np.ndarray:
    """With faded ink and rubrics as dark as the rest."""
    darkness = darkness_of(grey, BAND)
    tones = stretched(darkness, darkness[::3, ::3])
    level = cv2.blur(cv2.dilate(tones, np.ones((BAND, BAND), np.uint8)), (BAND, BAND))
    tones = cv2.divide(tones, np.maximum(level, _FAINTEST), scale=255)
    levels = np.rint(((np.arange(256) - _PAPER).clip(0) / (255 - _PAPER)) * 255 / _LEVEL) * _LEVEL
    return cv2.LUT(tones, levels.astype(np.uint8))


@dataclass(frozen=True)
class SearchMap:
    """It is `scale` times the part of the image that begins at `left`, `top`, turned upright from `turns` quarters."""

    scale: float
    left: float
    top: float
    turns: int
    height: int
    width: int
    codes: np.ndarray
    tones: np.ndarray
    band_starts: np.ndarray

    @classmethod
    def of(cls, placing: np.ndarray, *nested: np.ndarray) -> "SearchMap":
        """From the columns that `search_map` gives."""
        scale, left, top, turns, height, width = placing.tolist()
        return cls(scale, left, top, int(turns), int(height), int(width), *nested)

    def window(self, middle: np.ndarray, step: float, shape: tuple[int, ...]) -> np.ndarray:
        """The tones around x, y, at every `step` px."""
        left, top = middle[0] - step * (shape[1] - 1) / 2, middle[1] - step * (shape[0] - 1) / 2
        first = max(int(top) // _ROWS_A_BAND, 0)
        last = min(int(top + step * shape[0] + 1), self.height - 1) // _ROWS_A_BAND
        start, stop = max(int(left), 0), min(int(left + step * shape[1]) + 2, self.width)
        if first > last or start >= stop:
            return np.zeros(shape, np.uint8)
        part = np.vstack([self._band(band)[:, start:stop] for band in range(first, last + 1)])
        matrix = np.array([[step, 0, left - start], [0, step, top - first * _ROWS_A_BAND]])
        return cv2.warpAffine(part, matrix, shape[::-1], flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP)

    def from_image(self, points: np.ndarray) -> np.ndarray:
        """(n, 2) points x, y of the page's image, in the map."""
        around = ((points - (self.left, self.top) + 0.5) * self.scale - self._unturned / 2) @ [1, 1j] * 1j**self.turns
        return np.column_stack([around.real + self.width / 2, around.imag + self.height / 2]) - 0.5

    def to_image(self, points: np.ndarray) -> np.ndarray:
        around = (points + 0.5 - (self.width / 2, self.height / 2)) @ [1, 1j] / 1j**self.turns
        unturned = np.column_stack([around.real, around.imag]) + self._unturned / 2
        return unturned / self.scale - 0.5 + (self.left, self.top)

    @property
    def _unturned(self) -> np.ndarray:
        return np.array([self.height, self.width] if self.turns % 2 else [self.width, self.height])

    def _band(self, band: int) -> np.ndarray:
        content = zstandard.decompress(self.tones[self.band_starts[band] : self.band_starts[band + 1]].data)
        return np.frombuffer(content, np.uint8).reshape(-1, self.width)
