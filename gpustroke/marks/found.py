"""What a segmentation hands on: each mark as a small mask of its own, since marks may cross."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from gpustroke.backend import filters
from gpustroke.imaging.components import Components
from gpustroke.marks.leaf import Leaf
from gpustroke.records import joined_ranges

_HALF = 0.45  # of the darkest pixel nearby: where a stroke ends
_SPECK = 0.25  # letters


@dataclass(frozen=True)
class Found:
    """A boolean mask whose first pixel is (x, y) on the leaf."""

    x: int
    y: int
    mask: np.ndarray
    is_underline: bool = False
    is_note: bool = False

    @property
    def window(self) -> tuple[slice, slice]:
        return slice(self.y, self.y + len(self.mask)), slice(self.x, self.x + self.mask.shape[1])

    @cached_property
    def pixels(self) -> tuple[np.ndarray, np.ndarray]:
        """Their x and their y on the leaf."""
        y, x = np.nonzero(self.mask)
        return x + self.x, y + self.y

    @classmethod
    def from_pixels(cls, x: np.ndarray, y: np.ndarray, is_underline: bool = False) -> "Found":
        mask = np.zeros((np.ptp(y) + 1, np.ptp(x) + 1), bool)
        mask[y - y.min(), x - x.min()] = True
        return cls(int(x.min()), int(y.min()), mask, is_underline)


def strokes_within(area: Found, leaf: Leaf) -> Found | None:
    """The pixels of an area of the leaf that are drawn on, if there are any."""
    if not area.mask.any():
        return None
    darkness = leaf.darkness[area.window] * area.mask
    peaks = filters.dilate(darkness, max(2, leaf.pixels(0.2)))
    blots = Components.of(darkness > filters.look_up(peaks, np.maximum(_HALF * np.arange(256), leaf.floor)))
    y, x = np.nonzero(painted(blots, blots.extents > _SPECK * leaf.letter))
    return Found.from_pixels(x + area.x, y + area.y) if len(x) else None


def enlarged(area: Found, shape: tuple[int, ...], leaf: Leaf) -> Found:
    """From a coarser map of this shape to the leaf, with room for the rims of the strokes."""
    scale = np.divide(leaf.darkness.shape, shape)[::-1]
    room = filters.dilate(np.pad(area.mask, 1).view(np.uint8), 1)
    corner = np.array([area.x, area.y]) - 1
    first = np.rint(corner * scale).astype(int)
    size = np.maximum(np.rint((corner + room.shape[::-1]) * scale).astype(int) - first, 1)
    mask = cv2.resize(room * 255, size.tolist()) > 127
    x, y = first.clip(0)
    height, width = leaf.darkness.shape
    return Found(int(x), int(y), mask[y - first[1] :, x - first[0] :][: height - y, : width - x])


def cut_out(blots: Components, chosen: np.ndarray) -> list[Found]:
    order = np.argsort(blots.labels, kind="stable")
    bounds = np.searchsorted(blots.labels[order], [np.flatnonzero(chosen), np.flatnonzero(chosen) + 1])
    marks = []
    for first, last in bounds.T:
        rows, starts, stops = blots.runs[order[first:last]].T
        counts = stops - starts
        marks.append(Found.from_pixels(joined_ranges(starts, counts), np.repeat(rows, counts)))
    return marks


def painted(blots: Components, chosen: np.ndarray) -> np.ndarray:
    """The chosen components as bytes of 0 and 1, which is what OpenCV takes."""
    mask = np.zeros(blots.shape, bool)
    blots.paint(mask, chosen, True)
    return mask.view(np.uint8)


def sides(blots: Components) -> np.ndarray:
    """(2, components): the width and the height of each."""
    return (blots.boxes[:, 2:] - blots.boxes[:, :2] + 1).T
