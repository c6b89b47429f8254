"""What the analyses return: tables as columns, and curves as flat arrays with offsets."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np

from gpustroke.errors import UsageError

# Columns of equal length. Most are flat arrays, where NaN stands for what could not be measured. A
# nested column is a two-dimensional array or `Curves`: it is stored, but no exported table shows it.
Columns: TypeAlias = dict[str, Any]
Tables: TypeAlias = dict[str, Columns]
CORNERS = ["x0", "y0", "x1", "y1"]  # the columns of a box


@dataclass(frozen=True)
class Curves:
    """Curve i is `points[offsets[i]:offsets[i + 1]]`. A point is float32 x, y and perhaps more.

    Within the stroke analysis both arrays may be CuPy's. In a table they are NumPy's.
    """

    points: Any
    offsets: Any

    @classmethod
    def from_counts(cls, points: np.ndarray, counts: np.ndarray) -> "Curves":
        return cls(points, np.concatenate([[0], np.cumsum(counts)]).astype(np.int64))

    @classmethod
    def concatenate(cls, parts: list["Curves"]) -> "Curves":
        return cls.from_counts(np.concatenate([p.points for p in parts]), np.concatenate([p.counts for p in parts]))

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __getitem__(self, index: int) -> np.ndarray:
        index = range(len(self))[index]
        return self.points[self.offsets[index] : self.offsets[index + 1]]

    @cached_property
    def counts(self) -> np.ndarray:
        return self.offsets[1:] - self.offsets[:-1]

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

    def take(self, indices: np.ndarray) -> "Curves":
        sources = joined_ranges(self.offsets[indices], self.counts[indices])
        return Curves.from_counts(self.points.take(sources, axis=0), self.counts[indices])

    def keep_points(self, kept: np.ndarray) -> "Curves":
        return Curves(self.points.compress(kept, axis=0), np.concatenate([[0], np.cumsum(kept)])[self.offsets])


def row_counts(tables: Tables) -> dict[str, int]:
    return {name: len(next(iter(columns.values()))) for name, columns in tables.items()}


def box_corners(columns: Columns) -> np.ndarray:
    """(rows, 4): x0, y0, x1, y1."""
    return np.column_stack([columns[corner] for corner in CORNERS])


def joined_ranges(starts: np.ndarray | int, counts: np.ndarray) -> np.ndarray:
    """`counts[i]` successive numbers from each `starts[i]`, end to end."""
    return np.arange(counts.sum()) + np.repeat(starts + counts - np.cumsum(counts), counts)


def take_rows(columns: Columns, rows: np.ndarray) -> Columns:
    return {name: each.take(rows) if isinstance(each, Curves) else each[rows] for name, each in columns.items()}


def joined_rows(parts: list[Columns]) -> Columns:
    """With the columns of the first part."""
    return {
        name: (Curves.concatenate if isinstance(first, Curves) else np.concatenate)([part[name] for part in parts])
        for name, first in parts[0].items()
    }


def flat_columns(columns: Columns) -> Columns:
    return {name: column for name, column in columns.items() if getattr(column, "ndim", 0) == 1}


@dataclass(frozen=True)
class Zone:
    """A SegmOnto type without its subtype and number, such as `MainZone`, and an (n, 2) polygon of x, y."""

    kind: str
    polygon: np.ndarray


@dataclass(frozen=True)
class TranscribedLine:
    """The text of a line, with its (n, 2) `outline` and `baseline`, each of which may have no points.

    `is_right_to_left` is None unless the file says so either way.
    """

    text: str
    outline: np.ndarray
    baseline: np.ndarray
    is_right_to_left: bool | None = None


@dataclass(frozen=True)
class Guidance:
    """What the user gave beside the image: its ink, its zones, and (n, 4) letter boxes with their labels.

    `read_lines` gives the lines of the zones file. Only the analysis of letters can fail on them.
    """

    mask: np.ndarray | None = None
    zones: tuple[Zone, ...] | None = None
    boxes: np.ndarray | None = None
    box_labels: np.ndarray | None = None
    read_lines: Callable[[], tuple[TranscribedLine, ...]] = tuple


@dataclass(frozen=True)
class Scan:
    """A decoded, upright image. `preview` is RGB, reduced by `preview_factor`; `colour` is RGB at full size.

    `grey` is None for a stored page whose image was left out. `colour` is kept only for the analyses
    that ask for it. `scales` are its width and height over those of the source's full image, and `note` says why
    they differ. `served` has, for a IIIF image, the `url` that gave this whole picture and the `service` that
    described it, where there are such.
    """

    grey: Any
    preview: np.ndarray
    preview_factor: int
    dpi: float | None = None
    dpi_source: str | None = None
    colour: np.ndarray | None = None
    is_simulated: bool = False
    note: str | None = None
    scales: tuple[float, float] = (1, 1)
    served: dict[str, Any] | None = None

    def with_dpi(self, dpi: float | None) -> "Scan":
        """With the resolution that the user gave, if any, which is that of the full image along its finer axis."""
        dpi = check_dpi(dpi)
        return self if dpi is None else replace(self, dpi=dpi * min(self.scales), dpi_source="given")


def check_dpi(dpi: float | None) -> float | None:
    if dpi is not None and not 1 <= dpi <= 100_000:
        raise UsageError(f"The resolution must be between 1 and 100,000 dpi, not {dpi}.")
    return None if dpi is None else float(dpi)
