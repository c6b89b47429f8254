"""The course of each static stroke, and how the strokes of a glyph lie to one another."""

from dataclasses import dataclass

import numpy as np

from gpustroke.backend.jit import jit
from gpustroke.strokes.letters.glyphs import Glyphs

_FORM_FACTOR = 4  # the thesis's: a straight stroke is so many times as long as it is broad
_WOBBLE = 0.25  # pen widths by which even a short stroke may leave its chord
_IN_KNOT = 0.7  # pen widths
_ARM = 2.5  # pen widths over which an angle is measured
_ACUTE = np.cos(np.radians(80))  # short of 90, so that a right angle is not acute by chance
_PARALLEL = np.sin(np.radians(15))
_UPRIGHT = np.tan(np.radians(35))


@dataclass(frozen=True)
class Courses:
    """For each stroke. `chords` run from its start to its end, and `bulges` is the unit vector from the chord to a
    stroke that is bent to one side, else 0. `slants` has the sideways and upward way of its upright parts.
    Vectors are complex, x + iy. `is_parallel` has a value for each straight stroke only.
    """

    is_straight: np.ndarray
    is_bent: np.ndarray
    chords: np.ndarray
    bulges: np.ndarray
    slants: np.ndarray
    has_sharp_bend: np.ndarray
    is_parallel: np.ndarray


def stroke_courses(glyphs: Glyphs, slopes: np.ndarray) -> Courses:
    """Directions are relative to the slope of each glyph's line."""
    strokes = glyphs.strokes
    points, pens, ranges = strokes.lines.points, glyphs.pens[strokes.glyphs], _clear_of_knots(glyphs)
    turns = np.exp(-1j * np.arctan(slopes))[strokes.glyphs]
    starts, ends = (_places(points, indices) for indices in ranges.T)
    lengths, left, right, *slants = _walk(points, ranges, turns).T
    spans, deviations = np.abs(ends - starts), np.maximum(left, right)
    is_straight = (deviations < np.maximum(spans / (2 * _FORM_FACTOR), _WOBBLE * pens)) & (spans > lengths / 2)
    is_straight, is_bent = is_straight & ~strokes.is_dot, ~is_straight & ~strokes.is_dot
    chords = (ends - starts) * turns
    is_loop = (strokes.knots[:, 0] == strokes.knots[:, 1]) & (strokes.knots[:, 0] >= 0)
    is_bow = is_bent & ~is_loop & (spans > pens) & (np.minimum(left, right) < deviations / 2)
    return Courses(
        is_straight,
        is_bent,
        chords,
        is_bow * np.sign(right - left) * 1j * chords / np.maximum(spans, 1e-9),
        np.stack(slants, axis=1) * ~strokes.is_dot[:, None],
        _sharp_bends(points, ranges, _ARM * pens / np.maximum(lengths, 1e-9), is_bent),
        _parallels(starts[is_straight], ends[is_straight], strokes.glyphs[is_straight], glyphs.pens),
    )


def acute_pairs(glyphs: Glyphs) -> np.ndarray:
    """For each glyph, the pairs of strokes that leave a knot at an acute angle."""
    strokes = glyphs.strokes
    return _acute_pairs(strokes.lines.points, strokes.lines.offsets, strokes.knots, strokes.glyphs, glyphs.pens)


def _clear_of_knots(glyphs: Glyphs) -> np.ndarray:
    """The first and last point of each stroke outside its knots, where a centreline is drawn towards the others."""
    strokes, inward = glyphs.strokes, np.array([1, -1])
    points, ends = strokes.lines.points, strokes.lines.end_indices
    spacings = np.maximum(np.abs(_places(points, ends + inward) - _places(points, ends)), 0.5)
    steps = np.minimum(_IN_KNOT * glyphs.pens[strokes.glyphs, None] / spacings + 0.5, strokes.lines.counts[:, None] / 4)
    return ends + inward * (strokes.knots >= 0) * steps.astype(int)


def _places(points: np.ndarray, indices: np.ndarray) -> np.ndarray:
    return points[indices, 0].astype(float) + 1j * points[indices, 1]


@jit
def _step(points: np.ndarray, start: int, end: int) -> complex:
    start, end = np.uint64(start), np.uint64(end)  # type: ignore[assignment]
    return complex(points[end, 0] - points[start, 0], points[end, 1] - points[start, 1])


@jit
def _size(vector: complex) -> float:
    return np.sqrt(vector.real**2 + vector.imag**2)


@jit
def _is_acute(one: complex, other: complex) -> bool:
    product = one.real * other.real + one.imag * other.imag
    return product > 0 and product > _ACUTE * _size(one) * _size(other)


@jit
def _walk(points: np.ndarray, ranges: np.ndarray, turns: np.ndarray) -> np.ndarray:
    """Length, greatest distance from the chord on either side, and sideways and upward way of the upright parts."""
    result = np.zeros((len(turns), 5))
    for stroke in range(len(turns)):
        first, last = ranges[stroke]
        chord = _step(points, first, last)
        along = chord.conjugate() * (1 / _size(chord)) if chord else 1 + 0j
        length = left = right = sideways = upward = 0.0
        for i in range(first + 1, last + 1):
            step, aside = _step(points, i - 1, i) * turns[stroke], (_step(points, first, i) * along).imag
            length, left, right = length + _size(step), max(left, -aside), max(right, aside)
            is_upright = abs(step.real) < _UPRIGHT * abs(step.imag)
            sideways -= is_upright * step.real * np.copysign(1.0, step.imag)
            upward += is_upright * abs(step.imag)
        result[stroke] = length, left, right, sideways, upward
    return result


@jit
def _sharp_bends(points: np.ndarray, ranges: np.ndarray, arm_shares: np.ndarray, is_bent: np.ndarray) -> np.ndarray:
    is_sharp = np.zeros(len(is_bent), np.bool_)
    for stroke in np.flatnonzero(is_bent):
        first, last = ranges[stroke]
        arm = max(int(min(arm_shares[stroke], 1) * (last - first)), 1)
        for i in range(first + arm, last - arm + 1):
            if _is_acute(_step(points, i, i - arm), _step(points, i, i + arm)):
                is_sharp[stroke] = True
                break
    return is_sharp


@jit
def _acute_pairs(
    points: np.ndarray, offsets: np.ndarray, knots: np.ndarray, glyphs: np.ndarray, pens: np.ndarray
) -> np.ndarray:
    pairs, directions = np.zeros(len(pens), np.int64), np.empty(knots.size, np.complex128)
    latest, earlier = np.full(knots.max() + 1 if knots.size else 0, -1), np.full(knots.size, -1)
    for end in range(knots.size):
        stroke, knot = end // 2, knots[end // 2, end & 1]
        if knot < 0:
            continue
        first, last = offsets[stroke], offsets[stroke + 1] - 1
        at, inward = (last, -1) if end & 1 else (first, 1)
        spacing = max(_size(_step(points, at, at + inward)), 0.5)
        arm = min(int(_ARM * pens[glyphs[stroke]] / spacing) + 1, (last - first + 1) // 2)
        directions[end] = _step(points, at + inward * (arm // 3), at + inward * arm)
        other = earlier[end] = latest[knot]
        latest[knot] = end
        while other >= 0:
            pairs[glyphs[stroke]] += other // 2 != stroke and _is_acute(directions[end], directions[other])
            other = earlier[other]
    return pairs


@jit
def _parallels(starts: np.ndarray, ends: np.ndarray, glyphs: np.ndarray, pens: np.ndarray) -> np.ndarray:
    """Whether another chord of the glyph runs beside each. The search goes outward, as near strokes come first."""
    chords = ends - starts
    spans = np.abs(chords)
    alongs, is_parallel = chords.conjugate() / spans, np.zeros(len(starts), np.bool_)
    for one in range(len(starts)):
        for step in (1, -1):
            other = one + step
            while not is_parallel[one] and 0 <= other < len(starts) and glyphs[other] == glyphs[one]:
                if abs((chords[other] * alongs[one]).imag) < _PARALLEL * spans[other]:
                    a, b = (starts[other] - starts[one]) * alongs[one], (ends[other] - starts[one]) * alongs[one]
                    overlap = min(max(a.real, b.real), spans[one]) - max(min(a.real, b.real), 0)
                    if 2 * overlap > min(spans[one], spans[other]) and abs(a.imag + b.imag) > 2 * pens[glyphs[one]]:
                        is_parallel[one] = is_parallel[other] = True
                other += step
    return is_parallel
