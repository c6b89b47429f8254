"""What the analyses return: tables as columns, and curves as flat arrays with offsets."""

from dataclasses import dataclass
from functools import cached_property
from typing import TypeAlias

import numpy as np

# Columns of equal length. NaN stands for a value that could not be measured.
Columns: TypeAlias = dict[str, np.ndarray]

STROKE_TABLES = ("formations", "strokes", "knots", "endings")


@dataclass(frozen=True)
class Curves:
    """Curve i is `points[offsets[i]:offsets[i + 1]]`. A point is float32 x, y and perhaps more."""

    points: np.ndarray
    offsets: np.ndarray

    @classmethod
    def from_counts(cls, points: np.ndarray, counts: np.ndarray) -> "Curves":
        return cls(points, np.concatenate([[0], np.cumsum(counts)]).astype(np.int64))

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __getitem__(self, index: int) -> np.ndarray:
        index = range(len(self))[index]
        return self.points[self.offsets[index] : self.offsets[index + 1]]

    @cached_property
    def counts(self) -> np.ndarray:
        return np.diff(self.offsets)

    @cached_property
    def curve_of_point(self) -> np.ndarray:
        return np.repeat(np.arange(len(self), dtype=np.int32), self.counts)

    @cached_property
    def end_indices(self) -> np.ndarray:
        """(curves, 2): the first and the last point of each."""
        return np.stack([self.offsets[:-1], self.offsets[1:] - 1], axis=1)

    def total(self, per_point: np.ndarray) -> np.ndarray:
        return np.bincount(self.curve_of_point, per_point, len(self))

    def with_points(self, points: np.ndarray) -> "Curves":
        return Curves(points, self.offsets)

    def keep_points(self, kept: np.ndarray) -> "Curves":
        return Curves(self.points.compress(kept, axis=0), np.concatenate([[0], np.cumsum(kept)])[self.offsets])


@dataclass(frozen=True)
class StrokeRecords:
    """The strokes of one page.

    `contours` are closed, and `contour_formations` gives each one's formation. `centrelines` has a curve
    for each row of the table `strokes`, with the width as a third value; `outlines` has one for each
    row of `endings`.
    """

    ink: np.ndarray
    tables: dict[str, Columns]
    contours: Curves
    contour_formations: np.ndarray
    centrelines: Curves
    outlines: Curves
