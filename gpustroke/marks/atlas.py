"""Lays a page's marks side by side in one small image, so that each step measures all of them in one call."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np
from scipy.spatial import KDTree

from gpustroke.imaging.components import Components
from gpustroke.marks.found import Found, cut_out
from gpustroke.marks.leaf import Leaf

_BORDER = 6
_LEAST_WIDTH = 64
_LONGEST_GAP = 0.9  # letters


@dataclass(frozen=True)
class Atlas:
    """`tiles` holds each pixel's mark, or -1. Adding `shifts[mark]` turns an atlas x, y into the leaf's."""

    mask: np.ndarray
    darkness: np.ndarray
    tiles: np.ndarray
    shifts: np.ndarray

    def __len__(self) -> int:
        return len(self.shifts)

    def mark_at(self, points: np.ndarray) -> np.ndarray:
        return self.tiles[np.rint(points[:, 1]).astype(int), np.rint(points[:, 0]).astype(int)]

    @cached_property
    def pixels(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The mark, and the x and y on the leaf, of every pixel of every mark, in the order of the marks."""
        y, x = np.nonzero(self.mask)
        order = np.argsort(self.tiles[y, x], kind="stable")
        marks = self.tiles[y, x][order]
        return marks, x[order] + self.shifts[marks, 0], y[order] + self.shifts[marks, 1]


def pack(marks: list[Found], leaf: Leaf) -> Atlas:
    sizes = np.array([mark.mask.shape[::-1] for mark in marks], int).reshape(-1, 2) + 2 * _BORDER
    corners = _shelved(sizes)
    width, height = (corners + sizes).max(axis=0, initial=2 * _BORDER)
    mask, darkness = np.zeros((height, width), bool), np.zeros((height, width), np.uint8)
    tiles = np.full((height, width), -1, np.int32)
    for number, (mark, (x, y), (across, down)) in enumerate(zip(marks, corners, sizes, strict=True)):
        tile = slice(y, y + down), slice(x, x + across)
        centre = (mark.x - _BORDER + (across - 1) / 2, mark.y - _BORDER + (down - 1) / 2)
        tiles[tile], darkness[tile] = number, cv2.getRectSubPix(leaf.darkness, (int(across), int(down)), centre)
        mask[tile][_BORDER:-_BORDER, _BORDER:-_BORDER] = _mended(mark.mask, leaf)
    origins = np.array([(mark.x, mark.y) for mark in marks], int).reshape(-1, 2)
    return Atlas(mask, darkness, tiles, origins - corners - _BORDER)


def _shelved(sizes: np.ndarray) -> np.ndarray:
    """The corner of each tile, in rows from the tallest to the lowest."""
    corners, width = np.zeros_like(sizes), sizes[:, 0].max(initial=_LEAST_WIDTH)
    x = top = bottom = 0
    for tile in np.argsort(-sizes[:, 1], kind="stable"):
        if x + sizes[tile, 0] > width:
            x, top = 0, bottom
        corners[tile] = x, top
        x, bottom = x + sizes[tile, 0], max(bottom, top + sizes[tile, 1])
    return corners


def _mended(mask: np.ndarray, leaf: Leaf) -> np.ndarray:
    """Graphite misses the hollows of the paper: close the pores, and the gaps of a long line."""
    padded = np.pad(mask, 2).view(np.uint8)
    if len(mask) > max(3 * leaf.letter, 2 * mask.shape[1]):
        _bridge(padded, leaf.pixels(0.2), _LONGEST_GAP * leaf.letter)
    closed = cv2.morphologyEx(padded, cv2.MORPH_CLOSE, np.ones((3, 3), np.uint8)).view(bool)
    pores = Components.of(~closed, diagonals=False)
    pores.paint(closed, (pores.areas < (0.25 * leaf.letter) ** 2) & ~pores.touch_border, True)
    return closed[2:-2, 2:-2]


def _bridge(mask: np.ndarray, thickness: int, longest: float) -> None:
    """Join each piece of an upright line to the nearest above it."""
    pieces = Components.of(mask.view(bool))
    points = [np.argwhere(p.mask)[:, ::-1] + (p.x, p.y) for p in cut_out(pieces, np.ones(pieces.count, bool))]
    for count, lower in enumerate(points[1:], 1):
        upper = np.concatenate(points[max(0, count - 4) : count])
        distances, nearest = KDTree(upper).query(lower)
        if distances.min() < longest:
            ends = upper[nearest[distances.argmin()]], lower[distances.argmin()]
            cv2.line(mask, *(end.tolist() for end in ends), 1, max(1, thickness - 1))
