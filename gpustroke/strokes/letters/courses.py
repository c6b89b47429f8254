"""The course of each static stroke, and how the strokes of a glyph lie to one another."""

import math
from dataclasses import dataclass

import numpy as np

from gpustroke.backend.arrays import Array, all_beside, beside, namespace, to_host
from gpustroke.backend.bodies import body
from gpustroke.backend.device_functions import device_function
from gpustroke.backend.intrinsics import add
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
    strokes, runs = glyphs.strokes, glyphs.ink.runs
    points, pens = beside(runs, strokes.lines.points), glyphs.pens[strokes.glyphs]
    turns = np.exp(-1j * np.arctan(slopes))[strokes.glyphs]
    xp = namespace(runs)
    ends, measures = xp.empty((len(pens), 2), np.complex128), xp.empty((6, len(pens)))
    _walk(len(pens), points, *all_beside(runs, strokes.lines.offsets, strokes.knots, pens, turns), ends, measures)
    lengths, left, right, sideways, upward, sharp_bends = to_host(measures)
    ends = to_host(ends)
    chords = (ends[:, 1] - ends[:, 0]) * turns
    spans, deviations = np.abs(chords), np.maximum(left, right)
    is_straight = (deviations < np.maximum(spans / (2 * _FORM_FACTOR), _WOBBLE * pens)) & (spans > lengths / 2)
    is_straight, is_bent = is_straight & ~strokes.is_dot, ~is_straight & ~strokes.is_dot
    is_loop = (strokes.knots[:, 0] == strokes.knots[:, 1]) & (strokes.knots[:, 0] >= 0)
    is_bow = is_bent & ~is_loop & (spans > pens) & (np.minimum(left, right) < deviations / 2)
    straight = all_beside(runs, ends[is_straight], strokes.glyphs[is_straight], glyphs.pens)
    is_parallel = xp.zeros(len(straight[0]), np.bool_)
    _find_parallel(len(is_parallel), *straight, is_parallel)
    return Courses(
        is_straight,
        is_bent,
        chords,
        is_bow * np.sign(right - left) * 1j * chords / np.maximum(spans, 1e-9),
        np.stack([sideways, upward], axis=1) * ~strokes.is_dot[:, None],
        is_bent & (sharp_bends > 0),
        to_host(is_parallel),
    )


def acute_pairs(glyphs: Glyphs) -> np.ndarray:
    """For each glyph, the pairs of strokes that leave a knot at an acute angle."""
    strokes, runs = glyphs.strokes, glyphs.ink.runs
    given = (strokes.lines.points, strokes.lines.offsets, strokes.knots.ravel(), strokes.glyphs, glyphs.pens)
    points, offsets, knots, owners, pens = all_beside(runs, *given)
    ends = np.flatnonzero(knots >= 0)
    ends = ends[np.argsort(knots[ends])]
    xp = namespace(runs)
    directions, pairs = xp.empty(len(ends), np.complex128), xp.zeros(len(glyphs), np.int64)
    _leave_knot(len(ends), points, offsets, ends, owners, pens, directions)
    _count_acute(len(ends), ends, knots, owners, directions, pairs)
    return to_host(pairs)


@device_function
def _step(points: Array, start: int, end: int) -> complex:
    one, other = np.uint64(start), np.uint64(end)
    return complex(np.float64(points[other, 0] - points[one, 0]), np.float64(points[other, 1] - points[one, 1]))


@device_function
def _size(vector: complex) -> float:
    return math.sqrt(vector.real**2 + vector.imag**2)


@device_function
def _is_acute(one: complex, other: complex) -> bool:
    product = one.real * other.real + one.imag * other.imag
    return product > 0 and product > _ACUTE * _size(one) * _size(other)


@device_function
def _steps_in_knot(line: Array, end: int, inward: int, pen: float) -> int:
    """Within a knot a centreline is drawn towards the others."""
    spacing = max(_size(_step(line, end, end + inward)), 0.5)
    return int(min(_IN_KNOT * pen / spacing + 0.5, len(line) / 4))


@body
def _walk(
    stroke: int, points: Array, offsets: Array, knots: Array, pens: Array, turns: Array, ends: Array, measures: Array
) -> None:
    """Outside its knots: a stroke's ends, its length, its greatest distance from the chord on either side, the
    sideways and upward way of its upright parts, and its sharp bends.
    """
    line = points[offsets[stroke] : offsets[stroke + 1]]
    first = _steps_in_knot(line, 0, 1, pens[stroke]) if knots[stroke, 0] >= 0 else 0
    last = len(line) - 1 - (_steps_in_knot(line, len(line) - 1, -1, pens[stroke]) if knots[stroke, 1] >= 0 else 0)
    ends[stroke, 0], ends[stroke, 1] = complex(line[first, 0], line[first, 1]), complex(line[last, 0], line[last, 1])
    chord = _step(line, first, last)
    along = chord.conjugate() * (1 / _size(chord)) if _size(chord) else 1 + 0j
    length = left = right = sideways = upward = bends = 0.0
    for i in range(first + 1, last + 1):
        step, aside = _step(line, i - 1, i) * turns[stroke], (_step(line, first, i) * along).imag
        length += _size(step)
        left, right = max(left, -aside), max(right, aside)
        is_upright = abs(step.real) < _UPRIGHT * abs(step.imag)
        sideways -= is_upright * step.real * math.copysign(1.0, step.imag)
        upward += is_upright * abs(step.imag)
    arm = max(int(min(_ARM * pens[stroke] / max(length, 1e-9), 1.0) * (last - first)), 1)
    for i in range(first + arm, last - arm + 1):
        bends += _is_acute(_step(line, i, i - arm), _step(line, i, i + arm))
    for row, value in enumerate((length, left, right, sideways, upward, bends)):
        measures[row, stroke] = value


@body
def _leave_knot(
    item: int, points: Array, offsets: Array, ends: Array, glyphs: Array, pens: Array, directions: Array
) -> None:
    stroke = ends[item] // 2
    first, last = offsets[stroke], offsets[stroke + 1] - 1
    at, inward = (last, -1) if ends[item] & 1 else (first, 1)
    spacing = max(_size(_step(points, at, at + inward)), 0.5)
    arm = min(int(_ARM * pens[glyphs[stroke]] / spacing) + 1, (last - first + 1) // 2)
    directions[item] = _step(points, at + inward * (arm // 3), at + inward * arm)


@body
def _count_acute(item: int, ends: Array, knots: Array, glyphs: Array, directions: Array, pairs: Array) -> None:
    """`ends` are in the order of their knots."""
    stroke = ends[item] // 2
    other = item + 1
    while other < len(ends) and knots[ends[other]] == knots[ends[item]]:
        if ends[other] // 2 != stroke and _is_acute(directions[item], directions[other]):
            add(pairs, glyphs[stroke], 1)
        other += 1


@device_function
def _runs_beside(ends: Array, one: int, other: int, pen: float) -> bool:
    chord, other_chord = ends[one, 1] - ends[one, 0], ends[other, 1] - ends[other, 0]
    span, other_span = _size(chord), _size(other_chord)
    along = chord.conjugate() * (1 / span)
    if abs((other_chord * along).imag) >= _PARALLEL * other_span:
        return False
    a, b = (ends[other, 0] - ends[one, 0]) * along, (ends[other, 1] - ends[one, 0]) * along
    overlap = min(max(a.real, b.real), span) - max(min(a.real, b.real), 0.0)
    return 2 * overlap > min(span, other_span) and abs(a.imag + b.imag) > 2 * pen


@body
def _find_parallel(one: int, ends: Array, glyphs: Array, pens: Array, is_parallel: Array) -> None:
    """Whether another chord of the glyph runs beside this. The search goes outward, as near strokes come first."""
    for step in (1, -1):
        other = one + step
        while not is_parallel[one] and 0 <= other < len(ends) and glyphs[other] == glyphs[one]:
            pen = pens[glyphs[one]]
            is_parallel[one] = _runs_beside(ends, one, other, pen) or _runs_beside(ends, other, one, pen)
            other += step
