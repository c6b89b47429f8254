"""The 65 landmarks of an ending, and the 24 shape features of the thesis's section 4-2."""

import math
from functools import cache

import numpy as np

from gpustroke.backend.arrays import Array, beside, namespace, on_gpu
from gpustroke.backend.bodies import body, scratch
from gpustroke.backend.device_functions import device_function
from gpustroke.backend.intrinsics import thread
from gpustroke.geometry.curves import distance, length_of, space_evenly
from gpustroke.geometry.hulls import hull_measures
from gpustroke.records import Columns, Curves

LANDMARKS = 65
FEATURES = (
    *(f"centroid_{name}" for name in ("min", "mean", "max", "std", "skewness", "kurtosis")),
    *(f"moment_{number}" for number in range(1, 8)),
    *("bending", "bending_smooth", "curvature_spread", "curvature_development", "curvature_peak"),
    *("area_perimeter", "rectangularity", "distance_relation", "temperature", "triangularity", "hull_excess"),
)
_MOMENTS_AT, _CURVATURE_AT, _STRUCTURE_AT = map(FEATURES.index, ("moment_1", "bending", "area_perimeter"))
_QUARTER, _MIDDLE, _THREE_QUARTERS = 16, 32, 48
_FINE_SCALE, _COARSE_SCALE = 1.5, 6.0  # landmarks
_SHARPEST_TURN = 1.0
_TINY = np.float32(1e-9)
_BATCH = 1024  # endings whose derivatives fit a CPU's cache


def landmarks(outlines: Curves, widths: Array) -> Array:
    """(endings, 65, 2) points at even steps, in stroke widths, with the cut along x and the tip towards +y."""
    points = namespace(widths).empty((len(outlines), LANDMARKS, 2), np.float32)
    _place_landmarks(len(outlines), outlines.points, outlines.offsets, widths.astype(float), points)
    return points


@body
def _place_landmarks(ending: int, outlines: Array, offsets: Array, widths: Array, points: Array) -> None:
    marks = points[ending]
    space_evenly(outlines[offsets[ending] : offsets[ending + 1]], marks)
    start_x, start_y = marks[0, 0], marks[0, 1]
    cut_x, cut_y = marks[LANDMARKS - 1, 0] - start_x, marks[LANDMARKS - 1, 1] - start_y
    cut = distance(marks, 0, LANDMARKS - 1)
    cosine = (cut_x / cut if cut else 1) / widths[ending]
    sine = (cut_y / cut if cut else 0) / widths[ending]
    for i in range(LANDMARKS):
        x, y = marks[i, 0] - start_x - cut_x / 2, marks[i, 1] - start_y - cut_y / 2
        marks[i, 0], marks[i, 1] = x * cosine + y * sine, y * cosine - x * sine


def curvegram(points: Array, scales: tuple[float, ...]) -> Array:
    """The curvature of endings after Gaussian smoothing at several scales.

    Parameters
    ----------
    points : (endings, 65, 2) array
        Evenly spaced x and y, as `landmarks` gives them.
    scales : tuple of float
        The standard deviation of each Gaussian, in landmarks.

    Returns
    -------
    (scales, endings, 65) array
        In radians for each unit of `points`. Convex is positive.
    """
    planes = points.transpose(2, 0, 1).astype(np.float32, order="C")
    operators = beside(planes, np.hstack([operator for scale in scales for operator in _derivative_operators(scale)]))
    derivatives = (planes.reshape(-1, LANDMARKS) @ operators).reshape(2, len(points), len(scales), 2, LANDMARKS)
    curvatures = namespace(planes).empty((len(scales), len(points), LANDMARKS), np.float32)
    _curve(len(points), derivatives, curvatures)
    return curvatures


@body
def _curve(ending: int, derivatives: Array, curvatures: Array) -> None:
    for scale in range(len(curvatures)):
        x, y = derivatives[0, ending, scale], derivatives[1, ending, scale]
        for i in range(LANDMARKS):
            speed = x[0, i] * x[0, i] + y[0, i] * y[0, i]
            curvatures[scale, ending, i] = (y[0, i] * x[1, i] - x[0, i] * y[1, i]) / (speed * math.sqrt(speed) + _TINY)


@cache
def _derivative_operators(scale: float) -> tuple[np.ndarray, np.ndarray]:
    """Fourier differentiation as matrices. An open curve less its chord is a sine series, which has no jump."""
    steps = np.arange(LANDMARKS)
    frequencies = np.pi * steps[1:-1] / steps[-1]
    chord_slope = np.zeros((LANDMARKS, 1))
    chord_slope[[0, -1], 0] = -1 / steps[-1], 1 / steps[-1]
    less_chord = np.eye(LANDMARKS) - (steps == 0)[:, None] - chord_slope * steps
    phases = np.outer(frequencies, steps)
    series = less_chord @ np.sin(phases).T * (2 / steps[-1]) * np.exp(-((frequencies * scale) ** 2) / 2)
    first = chord_slope + (series * frequencies) @ np.cos(phases)
    return first.astype(np.float32), (-(series * frequencies**2) @ np.sin(phases)).astype(np.float32)


def shape_features(points: Array) -> Columns:
    """The features of `landmarks`, by name. They depend on neither place, direction nor size."""
    points = points.astype(np.float32, order="C", copy=False)
    values = namespace(points).empty((len(points), len(FEATURES)), np.float32)
    room = scratch(points, len(points), (7, LANDMARKS), np.float64)
    size = _BATCH * (32 if on_gpu(points) else 1)
    for first in range(0, len(points), size):
        batch = points[first : first + size]
        _describe(len(batch), batch, curvegram(batch, (_FINE_SCALE, _COARSE_SCALE)), room, values[first:])
    return dict(zip(FEATURES, values.T.copy(), strict=True))


@body
def _describe(ending: int, points: Array, curvatures: Array, room: Array, values: Array) -> None:
    marks, out, rows = points[ending], values[ending], room[thread()]
    xs, ys = rows[0], rows[1]
    for i in range(LANDMARKS):
        xs[i], ys[i] = marks[i, 0], marks[i, 1]
    way = length_of(marks) + _TINY
    _structure(xs, ys, way, rows[3:], out[_STRUCTURE_AT:])
    _curvature(curvatures[0, ending], curvatures[1, ending], way / (LANDMARKS - 1), out[_CURVATURE_AT:])
    _centre(xs)
    _centre(ys)
    _centroid_distances(xs, ys, rows[2], out)
    _moments(xs, ys, way, out[_MOMENTS_AT:])


@device_function
def _centre(values: Array) -> float:
    """Subtracts their mean, and returns it."""
    mean = 0.0
    for i in range(LANDMARKS):
        mean += values[i]
    mean /= LANDMARKS
    for i in range(LANDMARKS):
        values[i] -= mean
    return mean


@device_function
def _centroid_distances(xs: Array, ys: Array, distances: Array, out: Array) -> None:
    for i in range(LANDMARKS):
        distances[i] = math.sqrt(xs[i] * xs[i] + ys[i] * ys[i])
    mean = _centre(distances)
    least = greatest = second = third = fourth = 0.0
    for i in range(LANDMARKS):
        spread = distances[i]
        least, greatest = min(least, spread), max(greatest, spread)
        second += spread * spread
        third += spread * spread * spread
        fourth += spread * spread * (spread * spread)
    variance = second / LANDMARKS + _TINY
    deviation = math.sqrt(variance)
    out[0], out[1], out[2], out[3] = mean + least, mean, mean + greatest, deviation
    out[4], out[5] = third / LANDMARKS / (variance * deviation), fourth / LANDMARKS / (variance * variance)


@device_function
def _moments(xs: Array, ys: Array, way: float, out: Array) -> None:
    """Hu's invariants of the boundary, each moment of order n divided by its length to the power n + 1.

    As complex moments (Flusser, 2000), his seven are short products.
    """
    c11 = 0.0
    c20 = c21 = c30 = 0j
    for i in range(LANDMARKS):
        place = complex(xs[i], ys[i])
        squared = xs[i] * xs[i] + ys[i] * ys[i]
        c11 += squared
        c20 += place * place
        c21 += complex(xs[i] * squared, ys[i] * squared)
        c30 += place * place * place
    second = 1 / (LANDMARKS * way * way)
    c20, c21, c30 = c20 * second, c21 * (second / way), c30 * (second / way)
    c12 = c21.conjugate()
    cubed = c30 * c12 * c12 * c12
    out[0], out[1] = c11 * second, (c20 * c20.conjugate()).real
    out[2], out[3] = (c30 * c30.conjugate()).real, (c21 * c12).real
    out[4], out[5], out[6] = cubed.real, (c20 * c12 * c12).real, cubed.imag


@device_function
def _turns(curvatures: Array, step: float) -> tuple[float, float, float]:
    """Makes them radians a landmark, and returns their mean square, deviation and peak. A cusp's is capped."""
    total = squares = peak = 0.0
    for i in range(LANDMARKS):
        turn = curvatures[i] = min(max(curvatures[i] * step, -_SHARPEST_TURN), _SHARPEST_TURN)
        total += turn
        squares += turn * turn
        peak = max(peak, abs(turn))
    return squares / LANDMARKS, math.sqrt(max(squares / LANDMARKS - (total / LANDMARKS) ** 2, 0.0)), peak


@device_function
def _curvature(fine: Array, coarse: Array, step: float, out: Array) -> None:
    out[0], fine_spread, fine_peak = _turns(fine, step)
    out[1], coarse_spread, coarse_peak = _turns(coarse, step)
    middle, flanks = coarse[_MIDDLE], (coarse[_QUARTER] + coarse[_THREE_QUARTERS]) / 2
    out[2] = fine_spread / (coarse_spread + _TINY)
    # A contrast and not a quotient, since straight flanks have no curvature to divide by.
    out[3] = (middle - flanks) / (abs(middle) + abs(flanks) + _TINY)
    out[4] = coarse_peak / (fine_peak + _TINY)


@device_function
def _structure(xs: Array, ys: Array, way: float, room: Array, out: Array) -> None:
    cut = xs[LANDMARKS - 1] - xs[0]
    swept = 0.0
    left = right = xs[0]
    low = high = ys[0]
    for i in range(1, LANDMARKS):
        swept += xs[i - 1] * ys[i] - xs[i] * ys[i - 1]
        left, right = min(left, xs[i]), max(right, xs[i])
        low, high = min(low, ys[i]), max(high, ys[i])
    area, perimeter = abs(swept) / 2 + _TINY, way + cut
    hull_area, hull_perimeter = hull_measures(xs, ys, room)
    out[0] = area / perimeter
    out[1] = area / ((right - left) * (high - low) + _TINY)
    out[2] = math.hypot(xs[_THREE_QUARTERS] - xs[_QUARTER], ys[_THREE_QUARTERS] - ys[_QUARTER]) / max(cut, 0.05)
    out[3] = 1 / math.log2(2 * perimeter / max(perimeter - hull_perimeter, 1e-5 * perimeter))
    out[4] = cut * abs(ys[_MIDDLE]) / 2 / area
    out[5] = 1 - area / (hull_area + _TINY)
