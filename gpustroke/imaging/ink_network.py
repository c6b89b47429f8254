"""Asks the network where the ink is.

The network sees the page reduced to strokes of a few pixels. Its answer becomes a threshold for each pixel of the
whole image, so the mask's edges keep the full resolution.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from gpustroke.backend import filters
from gpustroke.backend.arrays import Array, beside, namespace
from gpustroke.backend.bodies import body
from gpustroke.backend.networks import run_network
from gpustroke.imaging.components import Components
from gpustroke.imaging.strips import by_strips
from gpustroke.imaging.survey import Survey

# What a pixel that is darker by the page's whole contrast gains in log odds.
_ODDS_PER_CONTRAST = 10
# A stroke's width in px as the network sees it. A large page goes towards the narrower, to save time.
_SEEN_WIDTH, _NARROWEST_SEEN = 5.5, 3.0
_AFFORDABLE_PIXELS = 3.3e6
_NEARLY = 1.15
_CELL, _WINDOW, _OVERLAP = 16, 2560, 128  # px: the network's coarsest step; the most it takes at once; its context
_SURE = 1  # log odds: 73%
_LEAST_CONTRAST = 12  # grey levels
_LEVELS = np.arange(256, dtype=np.float32)


@dataclass(frozen=True)
class View:
    """A page as the network sees it: reduced. `contrast` and `paper` are in grey levels.

    `traits` say what a part of the page cannot: how dark its usual strokes are, how dark and how sharp its firmest
    ones, and how far it was reduced.
    """

    grey: Array
    darkness: Array
    contrast: float
    paper: float
    traits: np.ndarray

    @classmethod
    def of(cls, grey: Array, darkness: Array, measured: Survey, factor: float) -> "View":
        contrast = max(measured.contrast, _LEAST_CONTRAST)
        paper = max(measured.paper, contrast)
        deepest = max(measured.deepest, contrast)
        steepest = np.clip(measured.steepest * factor, contrast / 10, deepest)
        traits = [*np.log([2 * contrast / paper, deepest / contrast, 2 * steepest / contrast]), 1 / factor]
        return cls(reduce(grey, factor), reduce(darkness, factor), contrast, paper, np.array(traits, np.float32))

    def planes(self, window: tuple[slice, slice]) -> Array:
        """Darkness against the paper nearby and against the page's usual paper, mirrored out to whole cells."""
        nearby = _LEVELS / 255 * self.paper / self.contrast
        overall = (self.paper - _LEVELS) / self.contrast
        height, width = self.grey[window].shape
        below, right = -height % _CELL, -width % _CELL
        padded = (filters.pad_mirrored(image[window], below, right) for image in (self.darkness, self.grey))
        tables = np.arcsinh([3 * nearby, overall], dtype=np.float32)
        return np.stack([filters.translate(*pair) for pair in zip(padded, tables, strict=True)])


@dataclass(frozen=True)
class Answer:
    """`is_sure` has the view's size, and says where there is surely ink."""

    mask: Array
    is_sure: Array

    def is_sure_of(self, marks: Components) -> Array:
        """For each mark of the mask, whether the middle of any of its runs is sure."""
        down, across = np.divide(self.is_sure.shape, marks.shape).tolist()
        found = namespace(marks.runs).zeros(marks.count, np.bool_)
        _look_under_run(len(marks.runs), marks.runs, marks.labels, self.is_sure, down, across, found)
        return found


@body
def _look_under_run(
    run: int, runs: Array, labels: Array, is_sure: Array, down: float, across: float, found: Array
) -> None:
    if is_sure[int((runs[run, 0] + 0.5) * down), int((runs[run, 1] + runs[run, 2]) * across / 2)]:
        found[labels[run]] = True


def ask_network(grey: Array, darkness: Array, measured: Survey) -> Answer:
    """For an (H, W) 8-bit image and its flattened darkness."""
    factor = _reduction(measured.stroke_width, grey.size)
    step = _power_of_two(factor)
    thresholds, is_sure = _thresholds(View.of(grey, darkness, measured, factor), factor)
    thresholds = filters.resize(thresholds, tuple(-(-side // step) for side in grey.shape))

    def compare(rows: slice) -> Array:
        own = thresholds[rows.start // step : -(-rows.stop // step)]
        return grey[rows] < filters.enlarge(own, step, grey[rows].shape)

    return Answer(by_strips(compare, grey.shape, step), is_sure)


def _reduction(stroke_width: float, pixels: int) -> float:
    for_time = np.sqrt(pixels / _AFFORDABLE_PIXELS)
    factor = max(1.0, float(np.clip(for_time, stroke_width / _SEEN_WIDTH, stroke_width / _NARROWEST_SEEN)))
    # Halving is quicker than interpolating, and blurs less.
    halvings = 2 ** np.ceil(np.log2(factor))
    return float(halvings) if halvings < _NEARLY * factor else factor


def _thresholds(view: View, factor: float) -> tuple[Array, Array]:
    """For each pixel of the view, the grey below which it would be ink, and whether it surely is."""
    xp = namespace(view.grey)
    results = xp.empty(view.grey.shape, np.uint8), xp.empty(view.grey.shape, np.bool_)
    posed = _pose(view.darkness)
    view = replace(view, grey=posed(view.grey), darkness=posed(view.darkness))
    thresholds, is_sure = map(posed, results)
    # The coarser the view, the more the image's own pixels have to say about where a border lies.
    scale = view.contrast / (_ODDS_PER_CONTRAST * min(factor, 2))
    for rows, own_rows in _windows(thresholds.shape[0]):
        for columns, own_columns in _windows(thresholds.shape[1]):
            odds = _log_odds(view, (rows, columns))
            found = filters.shifted(view.grey[rows, columns], odds, scale)
            thresholds[rows, columns][own_rows, own_columns] = found[own_rows, own_columns]
            is_sure[rows, columns][own_rows, own_columns] = odds[own_rows, own_columns] > _SURE
    return results


def _pose(darkness: Array) -> Callable[[Array], Array]:
    """One of the eight poses, chosen by the darkness's centroid, so that a turned or mirrored page looks the same."""
    sums = (filters.line_sums(darkness, axis) for axis in (1, 0))
    down, across = (part @ np.linspace(-1, 1, len(part)) for part in sums)
    flips = np.s_[:: 1 if down >= 0 else -1, :: 1 if across >= 0 else -1]
    height, width = darkness.shape
    is_transposed = (width, abs(across)) > (height, abs(down))
    return lambda image: image[flips].T if is_transposed else image[flips]


def _windows(length: int) -> Iterator[tuple[slice, slice]]:
    """Overlapping stretches, each with the part of it that is its own."""
    count = -(-length // _WINDOW)
    side = -(-length // (count * _CELL)) * _CELL
    for start in range(0, length, side):
        before = min(start, _OVERLAP)
        yield slice(start - before, start + side + _OVERLAP), slice(before, before + side)


def _log_odds(view: View, window: tuple[slice, slice]) -> Array:
    height, width = view.grey[window].shape
    [[cells]] = run_network("ink", view.planes(window)[None], beside(view.grey, view.traits.reshape(1, -1, 1, 1)))
    # Each cell has an output for each of its four pixels.
    odds = namespace(cells).empty((2 * cells.shape[1], 2 * cells.shape[2]), np.float32)
    _interleave(len(odds), cells.astype(np.float32, order="C", copy=False), odds)
    return odds[:height, :width]


@body
def _interleave(y: int, cells: Array, odds: Array) -> None:
    left, right, row = cells[2 * (y & 1), y >> 1], cells[2 * (y & 1) + 1, y >> 1], odds[y]
    for x in range(len(left)):
        row[2 * x], row[2 * x + 1] = left[x], right[x]


def reduce(image: Array, factor: float) -> Array:
    """Halved as often as fits, and interpolated for the rest."""
    step = _power_of_two(factor)
    halved = filters.shrink(image, step)
    return filters.resize(halved, tuple(max(1, round(side * step / factor)) for side in halved.shape))


def _power_of_two(factor: float) -> int:
    return 2 ** int(np.clip(np.log2(factor), 0, 7))
