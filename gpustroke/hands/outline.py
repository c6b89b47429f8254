"""The contours of a page at even steps, as complex numbers x + iy, on the page's device."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from gpustroke.backend.arrays import Array, namespace, to_device
from gpustroke.records import Curves

_LONGEST_STEP = 3  # px; a longer one leads to another contour


@dataclass(frozen=True)
class Outline:
    """For each point: its place, the number of its contour's first point, and that contour's count of points.

    `share` of the page's contours are here.
    """

    places: Array
    firsts: Array
    counts: Array
    step: float
    share: float

    def __len__(self) -> int:
        return len(self.places)

    @cached_property
    def _positions(self) -> Array:
        return namespace(self.places).arange(len(self), dtype=np.int32) - self.firsts

    def ahead(self, steps: int) -> Array:
        """The number of the point that lies so many steps further round the same contour."""
        return self.firsts + (self._positions + steps) % self.counts

    def chords(self, steps: int) -> Array:
        """From so many steps behind each point to as many ahead of it."""
        return self.places.take(self.ahead(steps)) - self.places.take(self.ahead(-steps))


class Borders:
    """Closed contours, ready to be walked at any step."""

    def __init__(self, contours: Curves, device: str) -> None:
        places = as_complex(contours.points)
        closed = to_device(np.insert(places, contours.offsets[1:], places[contours.offsets[:-1]]), device)
        xp, ends = namespace(closed), to_device(contours.end_indices + np.arange(len(contours))[:, None], device)
        self.places, self.ways = closed, xp.zeros(len(closed))
        xp.cumsum(abs(xp.diff(closed)), dtype=float, out=self.ways[1:])
        self.starts = self.ways[ends[:, 0]]
        self.lengths = self.ways[ends[:, 1] + 1] - self.starts

    def walk(self, step: float, fewest: int, most: int) -> Outline:
        """Points about `step` apart, on the contours that have at least `fewest` of them.

        Where they would be more than `most` in all, an even spread of the contours stands for the page.
        """
        xp = namespace(self.places)
        counts = xp.rint(self.lengths / step).astype(np.int32)
        counts *= counts >= fewest
        share = most / max(int(counts.sum()), 1)
        if share < 1:
            counts *= (xp.cumsum(counts > 0) * share % 1 < share) | (xp.cumsum(counts > 0) == 1)
        stops = xp.cumsum(counts, dtype=np.int32)
        numbers = xp.arange(int(counts.sum()), dtype=np.int32)
        contours = xp.searchsorted(stops, numbers, "right")
        firsts, steps = (stops - counts)[contours], self.lengths / xp.maximum(counts, 1)
        ways = self.starts[contours] + (numbers - firsts + 0.5) * steps[contours]
        places = xp.interp(ways, self.ways, self.places) if len(ways) else ways
        return Outline(places.astype(np.complex64), firsts, counts[contours], step, min(share, 1))

    def crossings(self, spacing: float) -> Array:
        """Where level lines, `spacing` apart, enter the ink from one side: line by line, from left to right."""
        xp, places = namespace(self.places), self.places
        lines = xp.floor(places.imag / np.float32(spacing))
        found = xp.flatnonzero(lines[1:] > lines[:-1])
        found = found[self.ways[found + 1] - self.ways[found] < _LONGEST_STEP]
        return places[found[xp.lexsort(xp.stack([places.real[found], lines[found]]))]]


def as_complex(points: np.ndarray) -> np.ndarray:
    return np.ascontiguousarray(points[:, :2], np.float32).view(np.complex64).ravel()
