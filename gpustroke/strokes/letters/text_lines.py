"""Text lines, as the band between headline and baseline in each narrow upright strip of a page.

Each strip sees only its near neighbours, so lines may be skewed or curved, and columns need not agree.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from gpustroke.backend.arrays import Array, beside, namespace, to_host
from gpustroke.backend.bodies import body
from gpustroke.backend.intrinsics import add
from gpustroke.backend.jit import jit
from gpustroke.imaging.components import Components
from gpustroke.strokes.letters.glyphs import Glyphs

# A strip is as wide as a usual formation is high, and so many cells make that height.
_CELLS = 10
_BLOCK = 3 * _CELLS  # the cells of a strip that share one slope
_REACH = 3  # strips on either side
_SHIFTS = np.arange(-9, 10)  # cells over that reach: 15 degrees either way, and one to interpolate
_FINEST = 300  # the most strips to the side of a square page
_TALLEST = 6  # usual heights: beyond are initials and borders
_VALLEY = 0.6  # of a band's density: the most that the paper above and below it may hold
_OVERLAP = 0.4  # of what two bands of one line span together
_STEADY = 5  # strips on either side
_SHORTEST_LINE = 6  # band heights
_CROSSINGS = 0.55  # the fewest strokes that cross a line in each band height of its length
_LIKE = np.log(1.5)  # by which two bands of one script may differ in height
_PENS_HIGH = (1.5, 16.0)
_RUNS_A_ROW = 1.2
_TEXT_SHARE = 0.25  # of the ink
_FARTHEST, _HIGHEST = 1.5, 5.0  # band heights: from a glyph's middle to its line's; of a glyph


@dataclass(frozen=True)
class Bands:
    """By strip, then downwards: `tops` and `bottoms` are their y in the middle of their strip."""

    strip_width: int
    strips: np.ndarray
    tops: np.ndarray
    bottoms: np.ndarray
    slopes: np.ndarray

    def only(self, chosen: np.ndarray) -> "Bands":
        return Bands(
            self.strip_width, self.strips[chosen], self.tops[chosen], self.bottoms[chosen], self.slopes[chosen]
        )

    def nearest(self, x: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """For each point the nearest band of its strip, and how far off its middle is: infinitely, if there is none."""
        middles, strips = (self.tops + self.bottoms) / 2, x // self.strip_width
        stride = 2 * max(middles.max(), y.max(initial=0)) + 2
        below = np.searchsorted(self.strips * stride + middles, strips * stride + y)
        bands = np.stack([below - 1, below]).clip(0, len(middles) - 1)
        distances = np.where(self.strips[bands] == strips, np.abs(middles[bands] - y), np.inf)
        return np.choose(distances.argmin(axis=0), bands), distances.min(axis=0)


@dataclass(frozen=True)
class TextLines(Bands):
    """The bands that look like text by themselves. `candidates` are all of them, for one who knows where text is."""

    candidates: Bands

    def at(self, x: np.ndarray, y: np.ndarray, heights: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Headline, baseline and slope for glyphs with these middles and heights; NaN for those on no line."""
        if not len(self.strips):
            return np.full(len(x), np.nan), np.full(len(x), np.nan), np.full(len(x), np.nan)
        band, distances = self.nearest(x, y)
        size = (self.bottoms - self.tops)[band]
        is_on = (distances <= _FARTHEST * size) & (heights <= _HIGHEST * size)
        slopes = np.where(is_on, self.slopes[band], np.nan)
        rises = slopes * (x - (self.strips[band] + 0.5) * self.strip_width)
        return self.tops[band] + rises, self.bottoms[band] + rises, slopes


def find_text_lines(page: Glyphs) -> TextLines:
    height, pen = _usual_size(page)
    cell = max(round(height / _CELLS), 1)
    strip_width = cell * _CELLS
    shape = (page.ink.shape[1] // strip_width + 1, (page.ink.shape[0] // (cell * _BLOCK) + 1) * _BLOCK)
    ink, crossings = _count_cells(page.ink, page.heights <= _TALLEST * height, cell, shape)
    blocks = ink.reshape(len(ink), -1, _BLOCK).sum(axis=2)
    is_written = blocks > 0.03 * cv2.dilate(blocks, np.ones((2 * _REACH + 1, 1), np.uint8))
    slopes = _slopes(ink, is_written)
    profiles = _along_lines(ink, is_written, slopes)
    ridges = cv2.GaussianBlur(profiles, (0, 1), height / cell / 4, borderType=cv2.BORDER_CONSTANT)
    strips, tops, bottoms, masses, crossed = _bands(profiles, ridges, ink, crossings).T.copy()
    strips = strips.astype(np.int64)
    slopes = slopes[strips, ((tops + bottoms) / 2).astype(int) // _BLOCK]

    lines = _chain(strips, tops, bottoms, slopes)
    tops, bottoms = (_steadied(edges, lines, strips, slopes) for edges in (tops, bottoms))
    is_text = _are_text(lines, bottoms - tops, masses / max(ink.sum(), 1), crossed / cell, pen / cell)
    is_text &= _has_letters(page)
    tops, bottoms = tops * cell - 0.5, bottoms * cell - 0.5
    candidates = Bands(strip_width, strips, tops, bottoms, slopes / _CELLS)
    return TextLines(**vars(candidates.only(is_text)), candidates=candidates)


def _are_text(lines: np.ndarray, sizes: np.ndarray, shares: np.ndarray, crossed: np.ndarray, pen: float) -> np.ndarray:
    """Long lines must show that the page has text. Then short ones of their size count too. Lengths are in cells."""
    lengths = np.bincount(lines, shares > 0) * _CELLS
    sizes = np.bincount(lines, sizes) / np.maximum(np.bincount(lines), 1)
    is_lettered = (np.bincount(lines, crossed) > _CROSSINGS * lengths) & (lengths > _CELLS)
    is_long = is_lettered & (lengths >= _SHORTEST_LINE * sizes)
    is_long &= (sizes >= _PENS_HIGH[0] * pen) & (sizes <= _PENS_HIGH[1] * pen)
    if shares[is_long[lines]].sum() < _TEXT_SHARE:
        return np.zeros(len(lines), bool)
    return (is_long | is_lettered & (np.abs(np.log(np.maximum(sizes, 1) / np.median(sizes[is_long]))) < _LIKE))[lines]


def _has_letters(page: Glyphs) -> bool:
    """A row of plain strokes, as in hatching or on a test sheet, is no text: a level cut meets each only once."""
    is_plain = to_host(page.ink.total(np.ones_like(page.ink.labels))) < _RUNS_A_ROW * page.heights
    return page.areas[~is_plain].sum() >= _TEXT_SHARE * page.areas.sum()


def _usual_size(page: Glyphs) -> tuple[float, float]:
    """The median height and pen width. The weights let neither specks nor a few large shapes decide."""
    least = np.sqrt(np.prod(page.ink.shape)) / _FINEST
    if not len(page):
        return least, 1.0
    weights = np.minimum(page.areas, page.pens * page.widths * 2)
    weights = np.minimum(weights, np.quantile(weights, 0.95))
    height, pen = np.quantile([page.heights, page.pens], 0.5, axis=1, weights=weights, method="inverted_cdf")
    return max(height, least), pen


def _slopes(ink: np.ndarray, is_written: np.ndarray) -> np.ndarray:
    """For each block, in cells a strip: the shift at which strips around it best match those `_REACH` further on."""
    votes = _matches(ink, is_written)
    votes = cv2.blur(votes, (5, 2 * _REACH + 3), borderType=cv2.BORDER_CONSTANT).reshape(votes.shape)
    best = votes[..., 1:-1].argmax(axis=2)[..., None] + 1
    before, peak, after = (np.take_along_axis(votes, best + step, axis=2)[..., 0] for step in (-1, 0, 1))
    between = ((after - before) / np.maximum(2 * (2 * peak - before - after), 1e-6)).clip(-0.5, 0.5)
    return np.where(peak > 0.5, _SHIFTS[best[..., 0]] + between, 0) / _REACH


def _count_cells(ink: Components, is_counted: np.ndarray, cell: int, shape: tuple[int, int]) -> np.ndarray:
    """The ink and the runs in each (strip, cell)."""
    counts = namespace(ink.runs).zeros((2, *shape), np.float32)
    _count_run(len(ink.runs), ink.runs, ink.labels, beside(ink.runs, is_counted), cell, counts)
    return to_host(counts)


@body
def _count_run(run: int, runs: Array, labels: Array, is_counted: Array, cell: int, counts: Array) -> None:
    if is_counted[labels[run]]:
        width = cell * _CELLS
        start, stop = runs[run, 1], runs[run, 2]
        strip, row = int((start + 0.5) / width), int((runs[run, 0] + 0.5) / cell)
        add(counts, (1, strip, row), 1)
        while strip * width < stop:
            add(counts, (0, strip, row), min(stop, (strip + 1) * width) - max(start, strip * width))
            strip += 1


@jit
def _matches(ink: np.ndarray, is_written: np.ndarray) -> np.ndarray:
    votes = np.zeros((*is_written.shape, len(_SHIFTS)), np.float32)
    padded, margin = np.zeros(ink.shape[1] + len(_SHIFTS), np.float32), -_SHIFTS[0]
    for strip in range(len(ink) - _REACH):
        padded[margin : margin + ink.shape[1]] = ink[strip + _REACH]
        for block in range(is_written.shape[1]):
            if is_written[strip : strip + _REACH + 1, block].all():
                vote = votes[strip + _REACH // 2, block]
                for row in range(block * _BLOCK, (block + 1) * _BLOCK):
                    here, there = ink[strip, row], padded[row:]
                    for shift in range(len(vote) if here else 0):
                        vote[shift] += here * there[shift]
    return votes


@jit
def _along_lines(ink: np.ndarray, is_written: np.ndarray, slopes: np.ndarray) -> np.ndarray:
    """The mean ink along the slope through each cell, as far as the next gutter or margin."""
    profiles = np.zeros_like(ink)
    for strip in range(len(ink)):
        for block in range(is_written.shape[1]):
            first, last, near = strip, strip, slice(max(block - 1, 0), block + 2)
            while first > max(strip - _REACH, 0) and is_written[first - 1, near].any():
                first -= 1
            while last < min(strip + _REACH, len(ink) - 1) and is_written[last + 1, near].any():
                last += 1
            for other in range(first, last + 1 if is_written[strip, near].any() else first):
                shift, share = round(slopes[strip, block] * (other - strip)), np.float32(1 / (last + 1 - first))
                start, stop = max(block * _BLOCK, -shift), min((block + 1) * _BLOCK, ink.shape[1] - shift)
                target, source = profiles[strip, start:stop], ink[other, start + shift : stop + shift]
                for row in range(stop - start):
                    target[row] += share * source[row]
    return profiles


@jit
def _bands(profiles: np.ndarray, ridges: np.ndarray, ink: np.ndarray, crossings: np.ndarray) -> np.ndarray:
    """Strip, top, bottom, ink and runs of the band that lies between each two valleys of `ridges`."""
    found, count = [(0.0, 0.0, 0.0, 0.0, 0.0)], profiles.shape[1]  # Numba makes no array of an empty list
    for strip in range(len(profiles)):
        profile, ridge, start = profiles[strip], ridges[strip], 0
        while start < count - 1:
            peak = start
            while peak + 1 < count and ridge[peak + 1] >= ridge[peak]:
                peak += 1
            stop = peak
            while stop + 1 < count and ridge[stop + 1] < ridge[stop]:
                stop += 1
            if start < peak < stop:
                body = max(profile[peak], ridge[peak])
                above, below = profile[start:peak].min(), profile[peak : stop + 1].min()
                if max(above, below) < _VALLEY * body:
                    top, bottom = (
                        _edge(profile, start, peak, (above + body) / 2),
                        _edge(profile, stop, peak, (below + body) / 2),
                    )
                    rows = slice(int(top + 0.5), int(bottom + 0.5))
                    if bottom > top + 1:
                        mass, crossed = float(ink[strip, rows].sum()), float(crossings[strip, rows].sum())
                        found.append((float(strip), top, bottom, mass, crossed))
            start = stop
    return np.array(found)[1:]


@jit
def _edge(profile: np.ndarray, valley: int, peak: int, level: float) -> float:
    """Where the profile first rises through the level on the way in, which passes over a letter's hollow middle."""
    step = 1 if peak > valley else -1
    for row in range(valley, peak, step):
        if profile[row] < level <= profile[row + step]:
            return row + 0.5 + step * (level - profile[row]) / (profile[row + step] - profile[row])
    return peak + 0.5


@jit
def _chain(strips: np.ndarray, tops: np.ndarray, bottoms: np.ndarray, slopes: np.ndarray) -> np.ndarray:
    """Numbers the lines: a band goes on from the one in the strip before that it mostly overlaps."""
    lines, first = np.arange(len(strips)), 0
    for band in range(len(strips)):
        top, bottom = tops[band] - slopes[band], bottoms[band] - slopes[band]
        while strips[first] < strips[band] - 1 or (strips[first] < strips[band] and bottoms[first] < top):
            first += 1
        other = first
        while strips[other] < strips[band] and tops[other] < bottom:
            shared = min(bottom, bottoms[other]) - max(top, tops[other])
            if shared > _OVERLAP * (max(bottom, bottoms[other]) - min(top, tops[other])):
                lines[band] = lines[other]
            other += 1
    return lines


@jit
def _steadied(edges: np.ndarray, lines: np.ndarray, strips: np.ndarray, slopes: np.ndarray) -> np.ndarray:
    """A running median along each line, which a cluster of ascenders or descenders does not move."""
    order, result, near = np.argsort(lines, kind="mergesort"), np.empty_like(edges), np.empty(2 * _STEADY + 1)
    for place, band in enumerate(order):
        count = 0
        for other in order[max(place - _STEADY, 0) : place + _STEADY + 1]:
            if lines[other] == lines[band]:
                value, i = edges[other] + (slopes[band] + slopes[other]) / 2 * (strips[band] - strips[other]), count
                while i and near[i - 1] > value:
                    near[i], i = near[i - 1], i - 1
                near[i], count = value, count + 1
        result[band] = (near[count // 2] + near[(count - 1) // 2]) / 2
    return result
