"""Finds the like of a boxed letter or word in the maps of many pages.

The codes give a few hundred likely places of seven sizes. Those are compared by the edges in their tones, and the best
of them again, more finely, with the mean of the query and its nearest matches.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np

from gpustroke.letters.scanning import Scanner
from gpustroke.letters.search_maps import CELL, SearchMap
from gpustroke.letters.tones import DIRECTIONS, edge_cells

_CELL = 2  # px
# Against the query's. For each, how many candidates it gives, and by how many cells they are chosen.
_SIZES = 2 ** (np.arange(-3, 4) / 3)
_CANDIDATES = (30, 40, 110, 340, 110, 40, 30)
_COMPARED_CELLS = (16, 24, 36, 84, 36, 24, 24)
_FINALISTS = 50
# Sizes, and shifts x, y in px: the steps that are left between the sizes of the candidates, and between cells.
_FINE_STEPS = np.array([(1, 0, 0), (1, 1, 1), (1.09, 0, 1), (1.09, 1, 0), (0.92, 0, 1), (0.92, 1, 0)])
_NEAREST, _NEAREST_WEIGHT, _NEAR_ENOUGH = 6, 1.5, 0.25
_RIM = 1  # px of the box that are left out, as they often hold a neighbour's ink
_PART_CELLS = 3  # columns, by which a word may stretch or shrink by a cell
_SIZE_COST, _SLIP_COST = 0.1, 0.005
_MOST_PIXELS = 5000  # of a query. A larger one is compared more coarsely.
_AT_ONCE = 256


@dataclass(frozen=True)
class Places:
    """Middles x, y in the maps of `pages`, with their `sizes` against the query's, and how unlike it each is."""

    pages: np.ndarray
    middles: np.ndarray
    sizes: np.ndarray
    distances: np.ndarray

    def __len__(self) -> int:
        return len(self.pages)

    def __getitem__(self, chosen: np.ndarray | slice) -> "Places":
        return Places(self.pages[chosen], self.middles[chosen], self.sizes[chosen], self.distances[chosen])


class Query:
    """A box x0, y0, x1, y1 in the image of one of the pages."""

    def __init__(self, maps: Sequence[SearchMap], page: int, box: np.ndarray) -> None:
        corners = maps[page].from_image(box.reshape(2, 2) + np.array([[-0.5], [0.5]]))
        self._maps, self._sides = maps, np.abs(corners[1] - corners[0])
        self._own = Places(np.array([page]), corners.mean(axis=0)[None], np.ones(1), np.zeros(1))
        self._step = max(np.sqrt(self._sides.prod() / _MOST_PIXELS), 1)
        self._grid = np.maximum(np.rint((self._sides / self._step - 2 * _RIM) / _CELL), 2).astype(int)
        self._slack = np.array([2 + self._grid[0] // 12, 1])  # cells by which a match may move along x and y
        self._pattern = self._edges(self._own, slack=np.zeros(2, int))[0]

    @property
    def has_ink(self) -> bool:
        return bool(self._pattern.any())

    def matches(self, top: int) -> Places:
        """The nearest first, without the query's own place."""
        finalists = self._distinct(self._fitted(self._candidates(top), self._pattern), max(_FINALISTS, 3 * top // 2))
        tries = finalists[np.repeat(np.arange(len(finalists)), len(_FINE_STEPS))]
        steps = np.tile(_FINE_STEPS, (len(finalists), 1))
        middles = tries.middles + steps[:, 1:] * tries.sizes[:, None] * self._step
        tries = replace(tries, middles=middles, sizes=tries.sizes * steps[:, 0])
        nearest = self._distinct(self._fitted(tries, self._pattern), _NEAREST)
        # A rare word has no near matches, and far ones would lead away from it.
        nearest = nearest[nearest.distances < _NEAR_ENOUGH]
        pattern = self._pattern
        if len(nearest):
            pattern = pattern + self._edges(nearest, np.zeros(2, int)).sum(axis=0) * (_NEAREST_WEIGHT / _NEAREST)
        return self._distinct(self._fitted(tries, pattern), top)

    def boxes(self, places: Places) -> np.ndarray:
        """(places, 4) in the images."""
        boxes = np.empty((len(places), 4))
        for box, page, middle, size in zip(boxes, places.pages, places.middles, places.sizes, strict=True):
            own = self._maps[page]
            corners = (middle + np.outer([-0.5, 0.5], self._sides * size)).clip(-0.5, (own.width - 1, own.height - 1))
            corners = own.to_image(corners)
            box[:2] = corners.min(axis=0) + 0.5
            box[2:] = np.maximum(corners.max(axis=0) - 0.5, box[:2])
        return boxes

    def _candidates(self, top: int) -> Places:
        scanners, own = [], self._maps[self._own.pages[0]]
        for size, count, cells in zip(_SIZES, _CANDIDATES, _COMPARED_CELLS, strict=True):
            shape = np.maximum(np.rint(self._sides[::-1] * size / CELL), 1).astype(int) * CELL
            tones = own.window(self._own.middles[0], 1 / size, tuple(shape))
            scanners.append(Scanner(tones, int(count * max(top / _FINALISTS, 1)), cells))
        for page, reduced in enumerate(self._maps):
            for scanner in scanners:
                scanner.scan(page, reduced)
        pages, middles = zip(*(scanner.places() for scanner in scanners), strict=True)
        sizes = np.repeat(_SIZES, [len(each) for each in pages])
        return Places(np.concatenate(pages), np.vstack(middles), sizes, np.zeros(len(sizes)))

    def _edges(self, places: Places, slack: np.ndarray) -> np.ndarray:
        """(places, columns, rows, directions), over the query's grid and the slack around it."""
        columns, rows = self._grid + 2 * slack + 2
        shape = (rows * _CELL, columns * _CELL)
        each = zip(places.pages, places.middles, places.sizes * self._step, strict=True)
        mosaic = np.hstack([self._maps[page].window(middle, step, shape) for page, middle, step in each])
        cells = cv2.GaussianBlur(edge_cells(mosaic, np.arange(shape[0]) // _CELL, _CELL), (3, 3), 0.5)
        # The root lets a hairline count beside a stem. What all directions share says only that there is ink.
        cells = np.sqrt(cells) @ (np.eye(DIRECTIONS, dtype=np.float32) - 0.5 / DIRECTIONS)
        return cells.reshape(rows, -1, columns, DIRECTIONS).transpose(1, 2, 0, 3)[:, 1:-1, 1:-1]

    def _fitted(self, places: Places, pattern: np.ndarray) -> Places:
        """Each moved to where it fits the pattern best, with that distance."""
        fits = np.empty((len(places), 3))
        for start in range(0, len(places), _AT_ONCE):
            some = slice(start, start + _AT_ONCE)
            fits[some] = _elastic_fits(self._edges(places[some], self._slack), pattern)
        moves = (fits[:, 1:] - self._slack) * _CELL * self._step * places.sizes[:, None]
        distances = fits[:, 0] + _SIZE_COST * np.log(places.sizes) ** 2
        return replace(places, middles=places.middles + moves, distances=distances)

    def _distinct(self, places: Places, count: int) -> Places:
        """The nearest, but only one of those that lie in the same place, and none in the query's."""
        places = places[np.argsort(places.distances, kind="stable")]

        def overlapping(one: Places) -> np.ndarray:
            reach = 0.6 * self._sides * np.maximum(places.sizes, one.sizes)[:, None]
            return (places.pages == one.pages) & (np.abs(places.middles - one.middles) < reach).all(axis=1)

        is_left, chosen = ~overlapping(self._own), list[int]()
        while is_left.any() and len(chosen) < count:
            chosen.append(best := int(is_left.argmax()))
            is_left &= ~overlapping(places[best : best + 1])
        return places[np.array(chosen, int)]


def _elastic_fits(edges: np.ndarray, pattern: np.ndarray) -> np.ndarray:
    """(places, 3): the cosine distance of each from the pattern at its best shift, and that shift's x and y in cells.

    The pattern is cut into upright parts, and each may lie a cell further or less far along than the one before.
    """
    columns, rows = pattern.shape[:2]
    shifts = np.arange(edges.shape[1] - columns + 1)
    levels = np.stack([edges[:, :, y : y + rows] for y in range(edges.shape[2] - rows + 1)], axis=1)
    levels = levels.reshape(*levels.shape[:3], -1)
    pattern = pattern.reshape(columns, -1) / np.sqrt(np.square(pattern).sum())
    products, squares = levels @ pattern.T, np.einsum("...i,...i->...", levels, levels)
    gains = 1 / np.sqrt(squares[..., len(shifts) // 2 :][..., :columns].sum(axis=2, keepdims=True) + 1e-6)
    parts = np.array_split(np.arange(columns), max(round(columns / _PART_CELLS), 1))
    slip = _SLIP_COST / max(len(parts) - 1, 1)
    # For each last shift, sums along the best way to it: its cost, products, squares, shifts and slips.
    sums = np.zeros((5, *levels.shape[:2], len(shifts)), np.float32)
    for part in parts:
        before = sums
        for step in (-1, 1):
            slipped = before[..., (shifts + step).clip(0, shifts[-1])]
            slipped[[0, 4]] += slip
            sums = np.where(slipped[0] < sums[0], slipped, sums)
        product = products[..., shifts[:, None] + part, part].sum(axis=-1)
        square = squares[..., shifts[:, None] + part].sum(axis=-1)
        sums[0] += gains * (gains * square / 2 - product)
        sums[1] += product
        sums[2] += square
        sums[3] += shifts / len(parts)
    distances = (1 - sums[1] / np.sqrt(sums[2] + 1e-9) + sums[4]).reshape(len(edges), -1)
    best, places = distances.argmin(axis=1), np.arange(len(edges))
    along = sums[3].reshape(len(edges), -1)[places, best]
    return np.column_stack([distances[places, best].clip(0), along, best // len(shifts)])
