"""The lines of a page's main text, from the bands in which its ink lies.

The lines are traced on the page turned upright by whole quarters.
"""

from dataclasses import dataclass

import cv2
import numpy as np
from scipy.ndimage import median_filter

from gpustroke.geometry.turning import Turn
from gpustroke.hands.outline import as_complex
from gpustroke.hands.within.strips import Course
from gpustroke.records import Columns, Curves
from gpustroke.strokes.letters.text_lines import Bands

_MOST_POINTS = 60_000
_CORE = 0.6  # band heights from a band's middle
_LEAST_FILL = 0.4  # of a strip's width: the length of stroke that a written band holds
_LONGEST_GAP, _STRAY, _STRAY_A_GAP = 7, 0.5, 0.06  # band heights: along a line, across it, and across for each along
_LIKE = 1.6  # the ratio of heights up to which a band goes on from another
_RECALLED = 4  # bands from which a line's further course is foreseen
_GUTTER_WIDTH, _GUTTER_HEIGHT, _BESIDE = 3, 60, 15  # cells, of which three make a band's height
_FLANKED = 0.3  # of a gutter's rows have writing beside them
_SHORTEST, _LEAST_TO_EDGE = 3, 0.75  # band heights
_LEAST_MAIN = 0.5
_STEADY = 5  # lines
_STRONGER, _SMALLER = 2, 0.75  # a gloss has so much less ink than its line, or so small letters
_BETWEEN = 0.72  # line pitches: and it is so near that line
_WIDER, _AS_LARGE = 1.25, 0.9  # of the usual pitch, and of a height
_WIDEST_PITCHES = 2.8, 6  # band heights: beside a line as large, and beside a smaller one
_WORD_GAP = 2.5  # band heights: such gaps may line up by chance
_BETWEEN_COLUMNS = 0.2  # of the most lines that lie above one another


@dataclass(frozen=True)
class Line:
    """`course` is (n, 2) x, y along the middle of its small letters, which are `height` px high."""

    course: np.ndarray
    height: float
    ink: float

    @property
    def left(self) -> float:
        return self.course[0, 0]

    @property
    def right(self) -> float:
        return self.course[-1, 0]

    def ends(self, slope: float) -> np.ndarray:
        """Its two ends as x + iy, once the page is turned so that this slope is level."""
        return self.course[[0, -1]] @ [1, 1j] * np.exp(-1j * np.arctan(slope))


@dataclass(frozen=True)
class _Filled:
    """Written bands: each one's middle, slope and height, the span of its ink, and its length of main text."""

    x: np.ndarray
    y: np.ndarray
    slopes: np.ndarray
    heights: np.ndarray
    lefts: np.ndarray
    rights: np.ndarray
    ink: np.ndarray
    main: np.ndarray


def find_courses(strokes: Columns, bands: Bands, turn: Turn, shape: tuple[int, ...]) -> list[Course]:
    """Column by column from the left, and downwards in each. `turn` leads from the image, of this shape, to the bands.

    Glosses between the lines are left out, and so are lines that the image's edge cuts along their length.
    """
    lines, courses = _find_lines(turn.columns(strokes), bands), []
    for line, height in zip(lines, _steady_heights(lines), strict=True):
        points = turn.inverse.points(line.course)
        to_edge = np.minimum(points, np.array(shape[::-1]) - points).min(axis=1)
        if np.median(to_edge) > _LEAST_TO_EDGE * height:
            courses.append(Course(as_complex(points), height))
    return courses


def _steady_heights(lines: list[Line]) -> list[float]:
    """A running median, which keeps the step where a hand changes. In Arabic, a band's height varies by half.

    A short line keeps its own height, since it may be a gloss.
    """
    heights, lengths = np.array([(line.height, line.right - line.left) for line in lines]).reshape(-1, 2).T
    if len(lines):
        is_long = lengths > np.median(lengths) / 2
        heights[is_long] = median_filter(heights[is_long], _STEADY, mode="mirror")
    return heights.tolist()


def _find_lines(strokes: Columns, bands: Bands) -> list[Line]:
    points, lengths, is_main = _writing_points(strokes)
    if not len(bands.strips) or not is_main.any():
        return []
    filled = _fill(bands, points, lengths, is_main)
    if not filled.main.any():
        return []
    height, slope = np.quantile([filled.heights, filled.slopes], 0.5, 1, weights=filled.main, method="inverted_cdf")
    gutters = _Gutters(points[is_main], height, slope)
    pieces = [line for chain in _chains(filled, gutters) if (line := _line(filled, np.array(chain)))]
    columns = [_without_glosses(_mended(column, gutters, slope)) for column in _columns(pieces, slope)]
    return [line for column in columns for line in sorted(column, key=lambda line: line.ends(slope).imag.mean())]


def _writing_points(strokes: Columns) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Points on the strokes of all writing, the length that each stands for, and whether it is main text."""
    centrelines: Curves = strokes["centreline"]
    is_main = strokes["role"] == "main"
    step = len(centrelines.points) // _MOST_POINTS + 1
    chosen = np.flatnonzero(np.repeat(is_main | (strokes["role"] == "margin"), centrelines.counts))[::step]
    owners = centrelines.curve_of_point[chosen]
    return centrelines.points[chosen, :2], step * (strokes["length_px"] / centrelines.counts)[owners], is_main[owners]


def _fill(bands: Bands, points: np.ndarray, lengths: np.ndarray, is_main: np.ndarray) -> _Filled:
    count, heights = len(bands.strips), bands.bottoms - bands.tops
    owners, distances = bands.nearest(*points.T)
    is_inside = distances <= _CORE * heights[owners]
    owners, x, lengths = owners[is_inside], points[is_inside, 0], lengths[is_inside]
    lefts, rights = np.full(count, np.inf, np.float32), np.full(count, -np.inf, np.float32)
    np.minimum.at(lefts, owners, x)
    np.maximum.at(rights, owners, x)
    ink, main = np.bincount(owners, lengths, count), np.bincount(owners, lengths * is_main[is_inside], count)
    middles = (bands.strips + 0.5) * bands.strip_width, (bands.tops + bands.bottoms) / 2
    is_written = ink > _LEAST_FILL * np.minimum(bands.strip_width, 2 * heights)
    return _Filled(*(each[is_written] for each in (*middles, bands.slopes, heights, lefts, rights, ink, main)))


class _Gutters:
    """Tall lanes of bare paper that have writing on both sides."""

    def __init__(self, points: np.ndarray, height: float, slope: float) -> None:
        self.to_cells = np.exp(-1j * np.arctan(slope)) * _GUTTER_WIDTH / height
        places = (points[:, 0] + 1j * points[:, 1]) * self.to_cells
        self.corner = complex(places.real.min(), places.imag.min())
        columns, rows = (axis.astype(int) for axis in ((places - self.corner).real, (places - self.corner).imag))
        written = np.zeros((rows.max() + 1, columns.max() + 1), np.uint8)
        written[rows, columns] = 1
        lane = np.ones((_GUTTER_HEIGHT + 1, _GUTTER_WIDTH), np.uint8)
        middles = cv2.erode(1 - written, lane, borderValue=0)
        for anchor in (0, _BESIDE - 1):
            beside = cv2.dilate(written, np.ones((1, _BESIDE), np.uint8), anchor=(anchor, 0))
            middles &= cv2.blur(beside.astype(np.float32), (1, _GUTTER_HEIGHT)) > _FLANKED
        self.passed = np.cumsum(cv2.dilate(middles, lane[:, :1]), axis=1)

    def lie_between(self, lefts: np.ndarray, rights: np.ndarray, y: np.ndarray) -> np.ndarray:
        first, second = ((x + 1j * y) * self.to_cells - self.corner for x in (lefts, rights))
        rows = first.imag.astype(int).clip(0, len(self.passed) - 1)
        starts, stops = (place.real.astype(int).clip(0, self.passed.shape[1] - 1) for place in (first, second))
        return self.passed[rows, stops] > self.passed[rows, starts]


def _chains(bands: _Filled, gutters: _Gutters) -> list[list[int]]:
    """Strip by strip, each line takes the band that lies nearest to where it was heading, if that band agrees."""
    chains: list[list[int]] = []
    # For each chain: its last band, and its recent level there and height.
    lasts, levels, heights = np.empty(0, int), np.empty(0), np.empty(0)
    numbers = np.empty(0, int)
    for strip in np.split(np.arange(len(bands.x)), np.flatnonzero(np.diff(bands.x)) + 1):
        x = bands.x[strip[0]]
        is_open = bands.lefts[strip].min() - bands.rights[lasts] < _LONGEST_GAP * heights
        numbers, lasts, levels, heights = numbers[is_open], lasts[is_open], levels[is_open], heights[is_open]
        ways = (x - bands.x[lasts])[:, None]
        expected = levels[:, None] + ways * (bands.slopes[lasts, None] + bands.slopes[strip]) / 2
        sizes = np.maximum(heights[:, None], bands.heights[strip])
        costs = abs(expected - bands.y[strip]) / (_STRAY * sizes + _STRAY_A_GAP * ways)
        costs[gutters.lie_between(bands.x[lasts], np.full(len(lasts), x), levels)] = np.inf
        costs[costs > 1] = np.inf
        # A line that has just been written on comes before one that broke off.
        costs += ways / sizes + abs(np.log(heights[:, None] / bands.heights[strip])) / np.log(_LIKE)
        going, taken = _mutual(costs)
        for number, band in zip(numbers[going].tolist(), strip[taken].tolist(), strict=True):
            chains[number].append(band)
        lasts[going] = strip[taken]
        levels[going] = (expected[going, taken] + bands.y[strip[taken]]) / 2
        heights[going] += (bands.heights[strip[taken]] - heights[going]) / _RECALLED
        new = np.delete(strip, taken)
        numbers = np.append(numbers, len(chains) + np.arange(len(new)))
        lasts, levels, heights = (
            np.append(lasts, new),
            np.append(levels, bands.y[new]),
            np.append(heights, bands.heights[new]),
        )
        chains += [[band] for band in new.tolist()]
    return chains


def _mutual(costs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The rows and columns that are each other's cheapest, at a finite cost."""
    rows = np.flatnonzero(np.isfinite(costs).any(axis=1))
    if not len(rows):
        return rows, rows
    columns = costs[rows].argmin(axis=1)
    is_mutual = costs.argmin(axis=0)[columns] == rows
    return rows[is_mutual], columns[is_mutual]


def _line(bands: _Filled, chain: np.ndarray) -> Line | None:
    """Without the notes that adjoin its ends. None for a scrap, and for what is mostly a note."""
    main = np.flatnonzero(bands.main[chain] >= _LEAST_MAIN * bands.ink[chain])
    if not len(main):
        return None
    chain = chain[main[0] : main[-1] + 1]
    left, right, height = bands.lefts[chain[0]], bands.rights[chain[-1]], float(np.median(bands.heights[chain]))
    if right - left < _SHORTEST * height or bands.main[chain].sum() < _LEAST_MAIN * bands.ink[chain].sum():
        return None
    x = np.linspace(left, right, len(chain) + 1)
    y = np.interp(x, bands.x[chain], bands.y[chain])
    # Reflected through its ends, a sloping line keeps its slope there.
    y = np.convolve(np.pad(y, 2, "reflect", reflect_type="odd"), np.array([1, 2, 2, 2, 1]) / 8, "valid")
    return Line(np.column_stack([x, y]), height, float(bands.main[chain].sum()))


def _distances(lines: list[Line]) -> np.ndarray:
    """From the middle of each line up or down to each other. Infinite where that one does not pass there."""
    x = np.array([(line.left + line.right) / 2 for line in lines])
    levels = np.column_stack([np.interp(x, line.course[:, 0], line.course[:, 1], np.inf, np.inf) for line in lines])
    distances = abs(levels - np.diag(levels)[:, None])
    np.fill_diagonal(distances, np.inf)
    return distances


def _without_glosses(lines: list[Line]) -> list[Line]:
    """A gloss stands nearer to a line than that line's like do."""
    distances, ink = _distances(lines), np.array([line.ink for line in lines])
    heights = np.array([line.height for line in lines])
    is_smaller = _SMALLER * heights > heights[:, None]
    is_lesser = ink > np.where(is_smaller, 1 / _SMALLER, _STRONGER) * ink[:, None]
    pitches = np.where(is_lesser.T, np.inf, distances).min(axis=1)
    usual = np.quantile(pitches, 0.5, weights=ink, method="inverted_cdf")
    pitches = np.minimum(pitches, _WIDER * usual)
    # A short line of the same size is the end of a paragraph or a verse, unless it is squeezed in.
    widest = np.where(_AS_LARGE * heights < heights[:, None], *_WIDEST_PITCHES) * heights
    is_gloss = (is_lesser & (distances < _BETWEEN * np.minimum(pitches, widest))).any(axis=1)
    return [line for line, is_left_out in zip(lines, is_gloss, strict=True) if not is_left_out]


def _columns(lines: list[Line], slope: float) -> list[list[Line]]:
    """From the left. Between two columns few lines lie above one another."""
    if not lines:
        return []
    ends = np.array([line.ends(slope).real for line in lines])
    places = np.sort(ends.ravel())
    between = (places[1:] + places[:-1]) / 2
    depths = np.searchsorted(np.sort(ends[:, 0]), between) - np.searchsorted(np.sort(ends[:, 1]), between)
    is_column = depths > _BETWEEN_COLUMNS * depths.max()
    starts = between[is_column & ~np.append(False, is_column[:-1])]
    numbers = np.searchsorted(starts[1:], ends.mean(axis=1))
    return [[lines[place] for place in np.flatnonzero(numbers == number)] for number in np.unique(numbers)]


def _mended(pieces: list[Line], gutters: _Gutters, slope: float) -> list[Line]:
    """Joins the pieces of a column's line that a faded or bare stretch has parted."""
    heights = np.array([piece.height for piece in pieces])
    starts, stops = np.array([piece.ends(slope) for piece in pieces]).T
    gaps, sizes = starts - stops[:, None], np.maximum(heights[:, None], heights)
    least = np.minimum(heights[:, None], heights)
    costs = abs(gaps.imag) / (least + _STRAY_A_GAP / 2 * abs(gaps.real))
    is_like = (sizes < _LIKE * least) | (gaps.real < _WORD_GAP * least)
    firsts, seconds = _mutual(np.where((costs < 1) & (gaps.real > -sizes) & is_like, abs(gaps), np.inf))
    lines: dict[int, Line] = dict(enumerate(pieces))
    for first, second in sorted(
        zip(firsts.tolist(), seconds.tolist(), strict=True), key=lambda pair: -stops[pair[0]].real
    ):
        one, other = lines[first], lines[second]
        is_parted = gutters.lie_between(np.array([one.right]), np.array([other.left]), one.course[-1:, 1])[0]
        if not is_parted or other.left - one.right < _WORD_GAP * sizes[first, second]:
            course = np.concatenate([one.course, other.course[other.course[:, 0] > one.right]])
            height = one.height if one.ink > other.ink else other.height
            lines[first] = Line(course, height, one.ink + other.ink)
            del lines[second]
    return list(lines.values())
