"""Connected components as horizontal runs.

A page has some fifty pixels for each run, so this is much less work than a label image. The runs
live on the host; the pixels stay on their device.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from gpustroke.backend import kernels
from gpustroke.backend.arrays import Array, namespace, plane, to_host
from gpustroke.backend.jit import jit
from gpustroke.imaging.strips import strips


@dataclass(frozen=True)
class Components:
    """Runs as (row, start, stop) in raster order. Components are numbered from 0 in that order too."""

    runs: np.ndarray
    labels: np.ndarray
    count: int
    shape: tuple[int, int]

    @classmethod
    def of(cls, mask: Array, diagonals: bool = True) -> "Components":
        parts = [
            _runs(to_host(_changes(mask[top:bottom])), mask.shape[1] + 1, top) for top, bottom in strips(mask.shape)
        ]
        return cls._labelled(parts[0] if len(parts) == 1 else np.concatenate(parts), diagonals, mask.shape)

    @classmethod
    def _labelled(cls, runs: np.ndarray, diagonals: bool, shape: tuple[int, int]) -> "Components":
        labels, count, _ = label_runs(runs, int(diagonals))
        return cls(runs, labels, count, shape)

    def only(self, chosen: np.ndarray) -> "Components":
        is_kept, numbers = chosen[self.labels], np.cumsum(chosen, dtype=np.int32) - 1
        return Components(
            self.runs.compress(is_kept, axis=0), numbers[self.labels[is_kept]], int(chosen.sum()), self.shape
        )

    def gaps(self) -> "Components":
        """The 4-connected components of all other pixels."""
        return self._labelled(_gap_runs(self.runs, *self.shape), False, self.shape)

    def total(self, per_run: np.ndarray) -> np.ndarray:
        totals = np.zeros(self.count)
        _add_up(totals, self.labels, per_run if per_run.dtype == np.int32 else per_run.astype(float))
        return totals

    def highest(self, per_run: np.ndarray) -> np.ndarray:
        return _highest(per_run.astype(np.int32, copy=False), self.labels, self.count)

    @cached_property
    def areas(self) -> np.ndarray:
        return self.total(self.runs[:, 2] - self.runs[:, 1])

    @cached_property
    def boxes(self) -> np.ndarray:
        """x0, y0, x1, y1 of the outermost pixels."""
        return _boxes(self.runs, self.labels, self.count)

    @cached_property
    def extents(self) -> np.ndarray:
        """The diagonal of each box."""
        return np.hypot(*(self.boxes[:, 2:] - self.boxes[:, :2] + 1).T)

    @cached_property
    def touch_border(self) -> np.ndarray:
        height, width = self.shape
        return (self.boxes == [0, 0, width - 1, height - 1]).any(axis=1)

    def summarize(self, image: Array) -> tuple[np.ndarray, np.ndarray]:
        """The sum and the maximum of an 8-bit image over each component."""
        image, xp, count = plane(image, np.uint8, "image"), namespace(image), len(self.runs)
        sums, peaks = xp.empty(count, np.int32), xp.empty(count, np.int32)
        if kernels.takes(image):
            arguments = (image, xp.asarray(self.runs), sums, peaks, count, self.shape[1])
            kernels.launch("runs.summarize_runs", (kernels.blocks(count),), (kernels.THREADS,), *arguments)
        else:
            _summarize_runs_cpu(image, self.runs, sums, peaks)
        return self.total(to_host(sums)), self.highest(to_host(peaks))

    def paint(self, mask: Array, chosen: np.ndarray, value: bool) -> None:
        """Set the pixels of the chosen components in `mask`."""
        runs = self.runs.compress(chosen[self.labels], axis=0)
        if kernels.takes(mask):
            arguments = (mask, namespace(mask).asarray(runs), len(runs), self.shape[1], value)
            kernels.launch("runs.paint_runs", (kernels.blocks(len(runs)),), (kernels.THREADS,), *arguments)
        else:
            _paint_runs_cpu(mask, runs, value)

    def label_at(self, pixels: np.ndarray) -> np.ndarray:
        """The component of each (x, y) pixel, all of which must lie in one."""
        width = np.int64(self.shape[1])
        starts = self.runs[:, 0] * width + self.runs[:, 1]
        return self.labels[np.searchsorted(starts, pixels[:, 1] * width + pixels[:, 0], "right") - 1]


def _changes(mask: Array) -> Array:
    """Where runs start and stop, as flat indices into rows that are one pixel longer."""
    xp = namespace(mask)
    changes = xp.empty((mask.shape[0], mask.shape[1] + 1), np.bool_)
    changes[:, 0], changes[:, -1] = mask[:, 0], mask[:, -1]
    xp.not_equal(mask[:, 1:], mask[:, :-1], out=changes[:, 1:-1])
    return xp.flatnonzero(changes)


@jit
def _runs(changes: np.ndarray, stride: int, top: int) -> np.ndarray:
    runs, row = np.empty((len(changes) // 2, 3), np.int32), 0
    for run in range(len(runs)):
        while changes[2 * run] >= (row + 1) * stride:
            row += 1
        runs[run, 0], runs[run, 1], runs[run, 2] = (
            top + row,
            changes[2 * run] - row * stride,
            changes[2 * run + 1] - row * stride,
        )
    return runs


@jit
def _gap_runs(runs: np.ndarray, height: int, width: int) -> np.ndarray:
    gaps, count, run = np.empty((len(runs) + height, 3), np.int32), 0, 0
    for row in range(height):
        start = 0
        while start < width:
            has_run = run < len(runs) and runs[run, 0] == row
            stop = runs[run, 1] if has_run else width
            gaps[count, 0], gaps[count, 1], gaps[count, 2] = row, start, stop
            count += stop > start
            start = runs[run, 2] if has_run else width
            run += has_run
    return gaps[:count]


@jit
def _find_root(parents: np.ndarray, item: int) -> int:
    while parents[item] != item:
        parents[item] = parents[parents[item]]
        item = parents[item]
    return item


@jit
def unite(parents: np.ndarray, one: int, other: int) -> bool:
    """Returns whether they were in one set already."""
    one, other = _find_root(parents, one), _find_root(parents, other)
    parents[max(one, other)] = min(one, other)
    return one == other


@jit
def number_sets(parents: np.ndarray) -> int:
    """Replace each parent by the number of its set, and return how many there are."""
    count = 0
    for item in range(len(parents)):
        is_root = parents[item] == item
        parents[item] = count if is_root else parents[parents[item]]
        count += is_root
    return count


@jit
def label_runs(runs: np.ndarray, reach: int) -> tuple[np.ndarray, int, np.ndarray]:
    """Each run's component, their number, and the holes that each run closes by touching its own component again."""
    holes = np.zeros(len(runs), np.int32)
    parents, above = np.arange(len(runs), dtype=np.int32), 0
    for run in range(len(runs)):
        row, start, stop = runs[run, 0] - 1, runs[run, 1] - reach, runs[run, 2] + reach
        while runs[above, 0] < row or (runs[above, 0] == row and runs[above, 2] <= start):
            above += 1
        other = above
        while runs[other, 0] == row and runs[other, 1] < stop:
            holes[run] += unite(parents, run, other)
            other += 1
    return parents, number_sets(parents), holes


@jit
def _add_up(totals: np.ndarray, labels: np.ndarray, values: np.ndarray) -> None:
    for run in range(len(labels)):
        totals[labels[run]] += values[run]


@jit
def _highest(values: np.ndarray, labels: np.ndarray, count: int) -> np.ndarray:
    highest = np.full(count, np.iinfo(np.int32).min, np.int32)
    for run in range(len(values)):
        highest[labels[run]] = max(highest[labels[run]], values[run])
    return highest


@jit
def _boxes(runs: np.ndarray, labels: np.ndarray, count: int) -> np.ndarray:
    boxes = np.full((count, 4), -1, np.int32)
    for run in range(len(runs)):
        label, row, start, last = labels[run], runs[run, 0], runs[run, 1], runs[run, 2] - 1
        if boxes[label, 0] < 0:
            boxes[label, 0], boxes[label, 1] = start, row
        boxes[label, 0], boxes[label, 2], boxes[label, 3] = min(boxes[label, 0], start), max(boxes[label, 2], last), row
    return boxes


@jit
def _summarize_runs_cpu(image: np.ndarray, runs: np.ndarray, sums: np.ndarray, peaks: np.ndarray) -> None:
    for run in range(len(runs)):
        total = peak = 0
        for x in range(runs[run, 1], runs[run, 2]):
            total += image[runs[run, 0], x]
            peak = max(peak, image[runs[run, 0], x])
        sums[run], peaks[run] = total, peak


@jit
def _paint_runs_cpu(mask: np.ndarray, runs: np.ndarray, value: bool) -> None:
    for run in range(len(runs)):
        mask[runs[run, 0], runs[run, 1] : runs[run, 2]] = value
