"""Straightens the transcribed lines of a page, and lays them end to end at one size and without slant."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import cv2
import numpy as np

from gpustroke.geometry.courses import length_of
from gpustroke.letters.tones import darkness_of, resized, stretched

# The strip's rows: ascenders, the band of the small letters, and descenders.
HEADLINE, BAND, ROWS = 24, 14, 62
FRAME = 2  # columns
LETTER_FRAMES = 8  # for a letter of usual width
_OVERRUN = 0.6  # usual widths by which the ink may pass the ends of its line
_SURVEY_STEP, _SURVEY_ROWS = 0.1, 64  # usual widths
_SURVEY_COLUMNS = 3  # to a usual width
_LEAST_BAND = 0.7  # usual widths. In Arabic the ink is dense only along the baseline.
_OTHER_SIZE = np.log(1.25)
_SLANTS = np.tan(np.radians(np.arange(-20, 50, 5)))
_FAINTEST = 130  # of 255
_WIDEST_REMAP = 30_000  # OpenCV's limit is 32,767


@dataclass(frozen=True)
class Strips:
    """Line i has the columns from `offsets[i]` of the (`ROWS`, columns) `tones`.

    The pixel in a row and a column lies in the image at x + iy = `tops[column] + row * downs[column]`.
    """

    tones: np.ndarray
    offsets: np.ndarray
    tops: np.ndarray
    downs: np.ndarray


def straighten(grey: np.ndarray, courses: Sequence[np.ndarray], widths: np.ndarray) -> Strips:
    """`widths` is what each line's text is likely to take, in usual widths of a letter."""
    own_advances = np.array([length_of(course) for course in courses]) / widths
    advance = max(_weighted_median(own_advances, widths), 2)
    page = _Darkness(grey, np.concatenate(courses), advance)
    middles, own_bands = _survey(page, courses, advance)
    band = _weighted_median(own_bands, widths)
    sizes = _line_sizes(own_advances / advance, own_bands / band, widths)
    band = max(band, _LEAST_BAND * advance)

    paths = [
        _resampled(middle, size * advance / (LETTER_FRAMES * FRAME), FRAME)
        for middle, size in zip(middles, sizes, strict=True)
    ]
    offsets = np.cumsum([0, *map(len, paths)])
    centres = np.concatenate(paths)
    downs = np.concatenate(
        [
            _normals(path, 4 * LETTER_FRAMES * FRAME) * size * band / BAND
            for path, size in zip(paths, sizes, strict=True)
        ]
    )
    downs *= 1 + 1j * _slant(page, centres, downs, advance / band)
    tops = centres - (HEADLINE + (BAND - 1) / 2) * downs
    tones = page.sample(tops, downs, ROWS)
    for start, stop in pairwise(offsets):
        tones[:, start:stop] = stretched(
            tones[:, start:stop], tones[HEADLINE - 4 : HEADLINE + BAND + 4 : 2, start:stop]
        )
    return Strips(_evened(tones), offsets, tops, downs)


class _Darkness:
    """Of the part of the page that has lines, at about the size of the strips."""

    def __init__(self, grey: np.ndarray, points: np.ndarray, advance: float) -> None:
        limits = np.array(grey.shape[::-1])
        places = np.column_stack([points.real, points.imag])
        x0, y0 = (places.min(axis=0) - 5 * advance).clip(0, limits - 2).astype(int)
        x1, y1 = (places.max(axis=0) + 5 * advance).clip(2, limits).astype(int)
        self.scale = 0.5 ** max(np.floor(np.log2(advance / 12)), 0)
        self.corner = complex(x0 - 0.5, y0 - 0.5)
        self.image = darkness_of(resized(grey[y0:y1, x0:x1], self.scale), advance * self.scale)

    def sample(self, tops: np.ndarray, downs: np.ndarray, rows: int) -> np.ndarray:
        tops = ((tops - self.corner) * self.scale - (0.5 + 0.5j)).astype(np.complex64)
        downs = (downs * self.scale).astype(np.complex64)
        steps, parts = np.arange(rows, dtype=np.float32)[:, None], []
        for start in range(0, len(tops), _WIDEST_REMAP):
            part = slice(start, start + _WIDEST_REMAP)
            x, y = tops.real[part] + steps * downs.real[part], tops.imag[part] + steps * downs.imag[part]
            parts.append(cv2.remap(self.image, x, y, cv2.INTER_LINEAR))
        return np.hstack(parts)


def _survey(page: _Darkness, courses: Sequence[np.ndarray], advance: float) -> tuple[list[np.ndarray], np.ndarray]:
    """The middle of each line's band of small letters, and its height. Baselines are drawn only roughly."""
    step = _SURVEY_STEP * advance
    paths = [_resampled(_lengthened(course, _OVERRUN * advance), advance / _SURVEY_COLUMNS) for course in courses]
    downs = [_normals(path, 4 * _SURVEY_COLUMNS) * step for path in paths]
    all_downs = np.concatenate(downs)
    tones = page.sample(np.concatenate(paths) - _SURVEY_ROWS // 2 * all_downs, all_downs, _SURVEY_ROWS)
    tones = stretched(tones, tones).astype(np.float32)
    # Ruling may be darker than the band, but it runs on for many letters.
    ruling = cv2.morphologyEx(cv2.dilate(tones, np.ones((2, 1))), cv2.MORPH_OPEN, np.ones((1, 6 * _SURVEY_COLUMNS + 1)))
    tones = (tones - ruling).clip(0)
    top, bottom = _band(tones.mean(axis=1), _SURVEY_ROWS // 2, 10)
    height, middle = bottom - top, (top + bottom) / 2
    # A band is darker than the rows just above and below it.
    rows = np.arange(_SURVEY_ROWS)
    shifts = np.linspace(-0.8, 0.8, 33) * height
    distances = np.abs(rows - middle - shifts[:, None]) / height
    inside, around = (((limit - distances) * height + 0.5).clip(0, 1) for limit in (0.5, 0.9))
    fits = (inside - 0.7 * (around - inside)).astype(np.float32) @ tones
    middles, bands = [], []
    for path, down, (start, stop) in zip(paths, downs, pairwise(np.cumsum([0, *map(len, paths)])), strict=True):
        near = cv2.blur(fits[:, start:stop], (12 * _SURVEY_COLUMNS + 1, 1))
        near += fits[:, start:stop].mean(axis=1, keepdims=True) / 2
        moves = cv2.blur(shifts[near.argmax(axis=0)][None], (6 * _SURVEY_COLUMNS + 1, 1))[0]
        middles.append(path + (middle + moves - _SURVEY_ROWS // 2) * down)
        level = np.rint(rows[:, None] + moves).astype(int).clip(0, _SURVEY_ROWS - 1)
        top, bottom = _band(np.take_along_axis(tones[:, start:stop], level, axis=0).mean(axis=1), round(middle), 3)
        bands.append((bottom - top) * step)
    return middles, np.array(bands)


def _band(profile: np.ndarray, near: int, reach: int) -> tuple[float, float]:
    """Where the profile is half way down on each side of its highest point within reach."""
    near = min(max(near, reach + 1), len(profile) - reach - 2)
    peak = near - reach + int(profile[near - reach : near + reach + 1].argmax())
    edges = []
    for side in (profile[peak::-1], profile[peak:]):
        # The next line's band begins where the profile has risen again by a third.
        lowest = np.minimum.accumulate(side)
        side = side[: np.argmax(np.append((side - lowest > side[0] / 3) & (lowest < side[0] / 2), True))]
        side = side[: side.argmin() + 1]
        level = side[-1] + 0.45 * (side[0] - side[-1])
        last = np.flatnonzero(side >= level)[-1]
        beyond = side[min(last + 1, len(side) - 1)]
        edges.append(max(last + (side[last] - level) / max(side[last] - beyond, 1e-6), 1))
    return peak - edges[0], peak + edges[1]


def _line_sizes(advances: np.ndarray, bands: np.ndarray, widths: np.ndarray) -> np.ndarray:
    """Against the page's. A gloss or a heading differs in both measures; one alone may be chance or a wrong text."""
    advances, bands = np.log(advances), np.log(bands)
    differs = (advances * np.sign(bands) > _OTHER_SIZE) & (np.abs(bands) > _OTHER_SIZE / 2) & (widths > 3)
    return np.exp(np.where(differs, (advances + bands) / 2, 0).clip(-1, 1))


def _slant(page: _Darkness, centres: np.ndarray, downs: np.ndarray, aspect: float) -> float:
    """The tangent of the lean at which the strokes fall most sharply into columns."""
    some = slice(max(len(centres) // 2 - 1500, 0), len(centres) // 2 + 1500)
    sharpness = []
    for slant in _SLANTS:
        leaning = 2 * downs[some] * (1 + 1j * slant)
        columns = page.sample(centres[some] - 5.5 * leaning, leaning, 10).sum(axis=0, dtype=np.float32)
        sharpness.append(np.square(columns[2:] - columns[:-2]).sum())
    return _SLANTS[np.argmax(sharpness)] if max(sharpness) else 0


def _evened(tones: np.ndarray) -> np.ndarray:
    """Makes up for the ink's fading between two dips of the pen. The darkest nearby must not count as paper."""
    letter = LETTER_FRAMES * FRAME
    darkest = np.ascontiguousarray(tones[HEADLINE : HEADLINE + BAND].max(axis=0, keepdims=True))
    level = cv2.blur(cv2.dilate(darkest, np.ones((1, letter + 1), np.uint8)), (letter // 2 + 1, 1))
    return cv2.divide(tones, np.repeat(np.maximum(level, _FAINTEST), ROWS, axis=0), scale=255)


def _lengthened(course: np.ndarray, extra: float) -> np.ndarray:
    direction = np.exp(1j * np.angle(course[-1] - course[0]))
    return np.concatenate([[course[0] - extra * direction], course, [course[-1] + extra * direction]])


def _resampled(course: np.ndarray, step: float, multiple: int = 1) -> np.ndarray:
    along = np.append(0, np.abs(np.diff(course)).cumsum())
    count = multiple * max(round(along[-1] / step / multiple), 2)
    return np.interp(np.linspace(0, along[-1], count), along, course)


def _normals(path: np.ndarray, reach: int) -> np.ndarray:
    """Of length 1, and pointing down from the line."""
    places = np.arange(len(path))
    chords = path[np.minimum(places + reach, len(path) - 1)] - path[np.maximum(places - reach, 0)]
    return 1j * chords / np.maximum(np.abs(chords), 1e-9)


def _weighted_median(values: np.ndarray, weights: np.ndarray) -> float:
    return float(np.quantile(values, 0.5, weights=weights, method="inverted_cdf"))
