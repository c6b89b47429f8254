"""What a segmentation hands on: each mark as a small mask of its own, since marks may cross."""

from dataclasses import dataclass

import numpy as np

from gpustroke.imaging.components import Components
from gpustroke.records import joined_ranges


@dataclass(frozen=True)
class Found:
    """A boolean mask whose first pixel is (x, y) on the leaf."""

    x: int
    y: int
    mask: np.ndarray
    is_underline: bool = False

    @property
    def window(self) -> tuple[slice, slice]:
        return slice(self.y, self.y + len(self.mask)), slice(self.x, self.x + self.mask.shape[1])

    @classmethod
    def from_pixels(cls, x: np.ndarray, y: np.ndarray, is_underline: bool = False) -> "Found":
        mask = np.zeros((np.ptp(y) + 1, np.ptp(x) + 1), bool)
        mask[y - y.min(), x - x.min()] = True
        return cls(int(x.min()), int(y.min()), mask, is_underline)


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


def mean_over(blots: Components, image: np.ndarray) -> np.ndarray:
    return blots.summarize(image)[0] / blots.areas
