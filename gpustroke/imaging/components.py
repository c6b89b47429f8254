"""Connected components as horizontal runs, on either device.

A page has some fifty pixels for each run, so this is much less work than a label image.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from gpustroke.backend.arrays import Array, beside, namespace, offsets_of, plane, to_host
from gpustroke.backend.bodies import body
from gpustroke.backend.intrinsics import add, lower_to, raise_to
from gpustroke.imaging.runs import find_runs, index_runs, label_runs, row_offsets, run_at, runs_between


@dataclass(frozen=True)
class Components:
    """Runs as (row, start, stop) in raster order. Components are numbered from 0 in that order too."""

    runs: Array
    labels: Array
    count: int
    shape: tuple[int, int]

    @classmethod
    def of(cls, mask: Array, diagonals: bool = True) -> "Components":
        return cls._labelled(*find_runs(mask), diagonals, mask.shape)

    @classmethod
    def _labelled(cls, runs: Array, rows: Array, diagonals: bool, shape: tuple[int, int]) -> "Components":
        found = cls(runs, *label_runs(runs, rows, diagonals), shape)
        vars(found)["rows"] = rows
        return found

    def on_host(self) -> "Components":
        if isinstance(self.runs, np.ndarray):
            return self
        moved = replace(self, runs=to_host(self.runs), labels=to_host(self.labels))
        vars(moved).update(areas=to_host(self.areas), boxes=to_host(self.boxes))
        return moved

    def only(self, chosen: Array) -> "Components":
        numbers = offsets_of(chosen).astype(np.int32)
        kept = np.flatnonzero(chosen.take(self.labels))
        return Components(self.runs.take(kept, axis=0), numbers.take(self.labels[kept]), int(numbers[-1]), self.shape)

    def gaps(self) -> "Components":
        """The 4-connected components of all other pixels."""
        return self._labelled(*runs_between(self.runs, self.rows, self.shape[1]), False, self.shape)

    @cached_property
    def rows(self) -> Array:
        """The offsets of each row's runs."""
        return row_offsets(self.runs, self.shape[0])

    @cached_property
    def index(self) -> Array:
        """What `run_at` and `run_reaching` need."""
        return index_runs(self.runs, self.rows, self.shape[1])

    @cached_property
    def lengths(self) -> Array:
        return self.runs[:, 2] - self.runs[:, 1]

    @cached_property
    def first_pixels(self) -> Array:
        """The offsets of each run's pixels, when all pixels are numbered in raster order."""
        return offsets_of(self.lengths)

    def total(self, per_run: Array) -> Array:
        totals = namespace(per_run).zeros(self.count)
        _add_up(len(per_run), totals, self.labels, per_run if per_run.dtype == np.int32 else per_run.astype(float))
        return totals

    @cached_property
    def areas(self) -> Array:
        return self.total(self.lengths)

    @cached_property
    def boxes(self) -> Array:
        """x0, y0, x1, y1 of the outermost pixels."""
        boxes = namespace(self.runs).full((self.count, 4), -1, np.int32)
        boxes[:, :2] = max(self.shape)
        _widen_box(len(self.runs), self.runs, self.labels, boxes)
        return boxes

    @cached_property
    def extents(self) -> Array:
        """The diagonal of each box."""
        sizes = self.boxes[:, 2:] - self.boxes[:, :2] + 1
        return np.hypot(sizes[:, 0], sizes[:, 1])

    @cached_property
    def touch_border(self) -> Array:
        height, width = self.shape
        return (self.boxes == beside(self.runs, [0, 0, width - 1, height - 1])).any(axis=1)

    def summarize(self, image: Array) -> tuple[Array, Array]:
        """The sum and the maximum of an 8-bit image over each component."""
        xp = namespace(image)
        sums = xp.zeros(self.count)
        peaks = xp.zeros(self.count, np.int32)
        _summarize_run(len(self.runs), plane(image, np.uint8, "image"), self.runs, self.labels, sums, peaks)
        return sums, peaks

    def paint(self, mask: Array, chosen: Array, value: bool) -> None:
        """Set the pixels of the chosen components in `mask`."""
        _paint_run(len(self.runs), mask, self.runs, self.labels, chosen, value)

    def label_at(self, pixels: Array) -> Array:
        """The component of each (x, y) pixel, all of which must lie in one."""
        labels = namespace(pixels).empty(len(pixels), np.int32)
        _look_up(len(pixels), pixels.astype(np.int32, order="C"), self.runs, self.index, self.labels, labels)
        return labels


@body
def _add_up(run: int, totals: Array, labels: Array, values: Array) -> None:
    add(totals, labels[run], values[run])


@body
def _widen_box(run: int, runs: Array, labels: Array, boxes: Array) -> None:
    label = labels[run]
    lower_to(boxes, (label, 0), runs[run, 1])
    lower_to(boxes, (label, 1), runs[run, 0])
    raise_to(boxes, (label, 2), runs[run, 2] - 1)
    raise_to(boxes, (label, 3), runs[run, 0])


@body
def _summarize_run(run: int, image: Array, runs: Array, labels: Array, sums: Array, peaks: Array) -> None:
    total = peak = 0
    for value in image[runs[run, 0], runs[run, 1] : runs[run, 2]]:
        total += value
        peak = max(peak, value)
    add(sums, labels[run], total)
    raise_to(peaks, labels[run], peak)


@body
def _paint_run(run: int, mask: Array, runs: Array, labels: Array, chosen: Array, value: bool) -> None:
    if chosen[labels[run]]:
        for x in range(runs[run, 1], runs[run, 2]):
            mask[runs[run, 0], x] = value


@body
def _look_up(pixel: int, pixels: Array, runs: Array, index: Array, labels: Array, found: Array) -> None:
    found[pixel] = labels[run_at(runs, index, pixels[pixel, 0], pixels[pixel, 1])]
