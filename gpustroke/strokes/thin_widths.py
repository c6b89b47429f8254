"""Takes the scan's blur out of the widths of thin strokes.

Blur makes a thin stroke wider and paler, but leaves the darkness summed across it as it is. That sum is the true
width times the ink's own darkness, which the page's wider strokes show.
"""

import math
from typing import Any

import numpy as np

from gpustroke.backend.arrays import Array, all_beside, beside, namespace, offsets_of, plane, to_host
from gpustroke.backend.bodies import body
from gpustroke.backend.device_functions import device_function
from gpustroke.geometry.curves import tangent_at
from gpustroke.records import Curves, Tables

_WIDEST = 8.0  # px: wider strokes are hardly widened
_STATIONS = 24  # at most, along each stroke
_STEP = 0.75  # px across a stroke
_SKIRT = 2.0  # px beyond a border, where the paper is bare again
_SAME_PAPER = 0.015  # by this share two sides of a stroke differ through noise alone
_SAMPLE = 50  # strokes from which the page's blur and darkness are found
_TRUE_WIDTHS = np.geomspace(0.3, 1.2 * _WIDEST, 64, dtype=np.float32)
_DARKNESSES = np.geomspace(0.07, 1, 70)
_INDEPENDENT = 10  # strokes: more of them share their errors
_TRUST = 3  # the costs allow for far worse misfits than are usual, and would leave the mean to what is usual alone
_BLURS = np.geomspace(0.52, 2.4, 34)  # px: the lens, the sensor and the interpolation together
# These are spreads of logarithms: of the darkness within a page, and of a stroke's blurred width as measured.
_DARKNESS_SPREAD, _WIDTH_SPREAD = 0.15, 0.06
# What is usual among pages, for one whose strokes are all alike and thin. Each is a median and a spread.
_USUAL_DARKNESS, _USUAL_BLUR = (0.7, 0.4), (1.05, 0.15)
# A bar under a Gaussian blur, by its width in blurs: the share of its darkness at its middle, and its steepest slope.
_WIDTHS_IN_BLURS = np.linspace(0.01, 8, 161)
_PEAKS = np.array([math.erf(width / math.sqrt(8)) for width in _WIDTHS_IN_BLURS])
_PLACES = np.linspace(0, 5, 101)[:, None]
_SLOPES = (
    np.exp(-((_PLACES - _WIDTHS_IN_BLURS / 2) ** 2) / 2) - np.exp(-((_PLACES + _WIDTHS_IN_BLURS / 2) ** 2) / 2)
).max(axis=0) / math.sqrt(2 * math.pi)


def with_true_widths(tables: Tables, grey: Array) -> Tables:
    """The tables of a page's strokes, with the widths of strokes, centrelines and endings corrected."""
    strokes, endings = tables["strokes"], tables["endings"]
    lines, widths = strokes["centreline"], strokes["width_px"]
    wanted = (strokes["kind"] != "dot") & (strokes["length_px"] > 2 * widths)
    # Of the wide strokes a sample is enough.
    wide = np.flatnonzero(wanted & (widths >= _WIDEST))
    chosen = np.union1d(np.flatnonzero(wanted & (widths < _WIDEST)), wide[:: len(wide) // (6 * _SAMPLE) + 1])
    sections = _cross_sections(grey, lines, widths, chosen)
    is_measured = (sections > 0).all(axis=0)
    thin = np.flatnonzero(is_measured & (widths < _WIDEST))
    if not len(thin):
        return tables

    sample = np.flatnonzero(is_measured & (strokes["length_px"] >= np.median(strokes["length_px"][is_measured])))
    sample = sample[:: len(sample) // _SAMPLE + 1]
    blur, darkness = _blur_and_darkness(*beside(grey, sections.take(sample, axis=1)))
    sums, peaks = beside(grey, sections[:2].take(thin, axis=1))
    true_widths = to_host(_likeliest_widths(sums, peaks, blur, darkness))
    # The borders stay the measure of all that is wide against the blur.
    weights = np.clip((_WIDEST - widths[thin]) / (_WIDEST / 4), 0, 1) * np.clip(5.5 - true_widths / blur, 0, 1)
    scales = np.ones(len(widths), np.float32)
    scales[thin] += weights * (true_widths / np.maximum(widths[thin], 0.1) - 1).clip(max=0.2)

    points = lines.points.copy()
    points[:, 2] *= np.repeat(scales, lines.counts)
    return tables | {
        "strokes": strokes | {"width_px": widths * scales, "centreline": lines.with_points(points)},
        "endings": endings | {"width_px": endings["width_px"] * scales[endings["stroke"]]},
    }


def _misfits(sums: Array, peaks: Array, slopes: Array, blurs: Array, darknesses: Array) -> Array:
    """How badly each pair of a blur and a darkness explains these strokes."""
    widths = sums / darknesses
    expected = _log_blurred_width(widths, blurs)
    # A stroke's own darkness shows in its blurred width only as far as the stroke is wider than the blur.
    variances = _WIDTH_SPREAD**2 + (_DARKNESS_SPREAD * widths**2 / (widths**2 + 12 * blurs**2)) ** 2
    costs = 2.5 * np.log1p((np.log(sums / peaks) - expected) ** 2 / (4 * variances)) + np.log(variances) / 2
    # The slope is taken between two samples, which blurs it a little more.
    in_blurs, flanks = widths / blurs, np.hypot(blurs, _STEP / 2.5)
    edges = flanks * np.interp(in_blurs, *all_beside(sums, _WIDTHS_IN_BLURS, _PEAKS / _SLOPES))
    costs += 2.5 * np.log1p((np.log(peaks / slopes / edges) / _WIDTH_SPREAD) ** 2 / 4)
    return costs.sum(axis=2, keepdims=True) * min(1, _INDEPENDENT / len(sums))


def _log_blurred_width(widths: Array, blur: Array) -> Array:
    """Of the sum over the peak, for a bar under a Gaussian blur."""
    return np.log(widths / np.interp(widths / blur, *all_beside(widths, _WIDTHS_IN_BLURS, _PEAKS)))


def _blur_and_darkness(sums: np.ndarray, peaks: np.ndarray, slopes: np.ndarray) -> tuple[float, float]:
    """The mean of all pairs, each weighted by how well it explains the strokes. The best alone jumps with noise."""
    blurs, darknesses = _BLURS[:, None, None], _DARKNESSES[:, None]
    costs = to_host(_misfits(sums, peaks, slopes, *all_beside(sums, blurs, darknesses)))
    for values, (usual, spread) in ((blurs, _USUAL_BLUR), (darknesses, _USUAL_DARKNESS)):
        costs = costs + 2 * np.log1p((np.log(values / usual) / spread) ** 2 / 3)
    odds = np.exp(_TRUST * (costs.min() - costs))
    blur, darkness = (float(np.exp((odds * np.log(values)).sum() / odds.sum())) for values in (blurs, darknesses))
    return blur, darkness


def _likeliest_widths(sums: Array, peaks: Array, blur: float, darkness: float) -> Array:
    """A pale stroke is a thin one only if it is no wider than the blur makes it: otherwise it has faded."""
    log_widths = beside(sums, np.log(_TRUE_WIDTHS))
    expected = beside(sums, _log_blurred_width(_TRUE_WIDTHS, blur), np.float32)
    by_darkness = (np.log(sums / np.float32(darkness))[:, None] - log_widths) / _DARKNESS_SPREAD
    by_width = (np.log(sums / peaks)[:, None] - expected) / _WIDTH_SPREAD
    weights = 1 / ((1 + by_darkness**2 / 2) * (1 + by_width**2 / 8) ** 2) ** 2
    return np.exp(weights @ log_widths / weights.sum(axis=1))


def _cross_sections(grey: Array, lines: Curves, widths: np.ndarray, chosen: np.ndarray) -> np.ndarray:
    """(3, strokes): the sum, peak and steepest slope of each chosen stroke's mean cross section, or else 0.

    They are in px and shares of the paper's light.
    """
    reaches = ((widths[chosen] / 2 + _SKIRT) / _STEP).astype(np.int64) + 2
    lanes = offsets_of(2 * reaches + 1)
    xp = namespace(grey)
    sections = xp.zeros((3, len(widths)), np.float32)
    given = all_beside(grey, lines.points, lines.offsets, widths.astype(np.float32), chosen, lanes)
    _sum_across(len(chosen), plane(grey, np.uint8, "grey"), *given, xp.zeros(lanes[-1]), sections)
    return to_host(sections)


@body
def _sum_across(
    item: int,
    grey: Array,
    points: Array,
    offsets: Array,
    widths: Array,
    chosen: Array,
    lanes: Array,
    room: Array,
    sections: Array,
) -> None:
    stroke = chosen[item]
    line = points[offsets[stroke] : offsets[stroke + 1]]
    if len(line) < 5:
        return
    section = room[lanes[item] : lanes[item + 1]]
    reach = len(section) // 2
    # The ends run into a tip or a knot.
    inset = min(int(widths[stroke]) + 1, (len(line) - 1) // 2)
    for k in range(inset, len(line) - inset, (len(line) - 2 * inset) // _STATIONS + 1):
        dx, dy = tangent_at(line, k)
        for lane in range(len(section)):
            aside = np.float32(_STEP) * np.float32(lane - reach)
            section[lane] += _grey_at(grey, line[k, 0] - aside * dy, line[k, 1] + aside * dx)
    # The darker side may hold a neighbour.
    one_side, other_side = (section[0] + section[1]) / 2, (section[-1] + section[-2]) / 2
    paper = max((one_side + other_side) / 2, (1 - _SAME_PAPER) * max(one_side, other_side), 1.0)
    left, right = _lightest(section, 0, reach - 1), _lightest(section, reach + 2, len(section))
    darkness = 1 - section[left] / paper
    rise, fall = -math.inf, math.inf
    for lane in range(left + 1, right + 1):
        darkness += 1 - section[lane] / paper
        rise = max(rise, section[lane] - section[lane - 1])
        fall = min(fall, section[lane] - section[lane - 1])
    sections[0, stroke] = _STEP * darkness
    sections[1, stroke] = 1 - min(section[reach - 1], section[reach], section[reach + 1]) / paper
    sections[2, stroke] = (rise - fall) / (2 * _STEP * paper)


@device_function
def _lightest(section: Array, start: int, stop: int) -> int:
    best = start
    for lane in range(start, stop):
        best = lane if section[lane] > section[best] else best
    return best


@device_function
def _grey_at(grey: Array, x: float, y: float) -> float:
    """By a quadratic B-spline. Unlike linear interpolation, it blurs alike wherever a stroke lies among the pixels."""
    left, column, right, a, b, c = _spline_taps(x, grey.shape[1])
    above, row, below, d, e, f = _spline_taps(y, grey.shape[0])
    upper = a * grey[above, left] + b * grey[above, column] + c * grey[above, right]
    middle = a * grey[row, left] + b * grey[row, column] + c * grey[row, right]
    lower = a * grey[below, left] + b * grey[below, column] + c * grey[below, right]
    return d * upper + e * middle + f * lower


@device_function
def _spline_taps(place: Any, size: int) -> tuple[Any, ...]:
    """Three pixels and their weights."""
    half = np.float32(0.5)
    place = min(max(place, np.float32(0)), np.float32(size - 1))
    pixel: Any = np.int32(place + half)
    offset = place - np.float32(pixel)
    before, after = half * (half - offset) * (half - offset), half * (half + offset) * (half + offset)
    taps = np.uint32(max(pixel - 1, 0)), np.uint32(pixel), np.uint32(min(pixel + 1, size - 1))
    return taps[0], taps[1], taps[2], before, np.float32(1) - before - after, after
