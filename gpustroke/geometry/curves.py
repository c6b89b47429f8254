"""Measuring, resampling and smoothing open curves, on either device."""

import math

import numpy as np

from gpustroke.backend.arrays import Array, namespace, offsets_of
from gpustroke.backend.bodies import body
from gpustroke.backend.device_functions import device_function
from gpustroke.records import Curves


def norm(vectors: Array) -> Array:
    """The length of the x, y part of each vector."""
    return np.sqrt(dot(vectors, vectors))


def dot(a: Array, b: Array) -> Array:
    return a[..., 0] * b[..., 0] + a[..., 1] * b[..., 1]


def cross(a: Array, b: Array) -> Array:
    return a[..., 0] * b[..., 1] - a[..., 1] * b[..., 0]


def unit(vectors: Array) -> Array:
    """The direction of each vector; (0, 0) where it has none."""
    return vectors[..., :2] / np.maximum(norm(vectors), np.float32(1e-9))[..., None]


def angle_between(a: Array, b: Array) -> Array:
    """In degrees, from 0 to 180."""
    return np.degrees(np.arctan2(np.abs(cross(a, b)), dot(a, b)))


def empty_curves(counts: Array, axes: int) -> Curves:
    """With so many points each, for a body to fill."""
    offsets = offsets_of(counts)
    return Curves(namespace(counts).empty((int(offsets[-1]), axes), np.float32), offsets)


def arc_positions(curves: Curves) -> Array:
    """For each point, the way along its curve from the first point."""
    positions = namespace(curves.points).empty(len(curves.points), np.float32)
    _place_points(len(curves), curves.points, curves.offsets, positions)
    return positions


def lengths(curves: Curves) -> Array:
    found = namespace(curves.points).empty(len(curves), np.float32)
    _measure_length(len(curves), curves.points, curves.offsets, found)
    return found


def means(curves: Curves, axis: int) -> Array:
    """Of one coordinate, over each curve's points."""
    found = namespace(curves.points).empty(len(curves))
    _average(len(curves), curves.points, curves.offsets, axis, found)
    return found


def tangents(curves: Curves) -> Array:
    """Unit vectors, by central differences within each curve."""
    found = namespace(curves.points).empty((len(curves.points), 2), np.float32)
    _list_tangents(len(curves), curves.points, curves.offsets, found)
    return found


def resample(curves: Curves, counts: Array, order: Array | None = None) -> Curves:
    """Curve i of the result has `counts[i]` points, two or more, at even steps along curve `order[i]`, or i."""
    order = namespace(counts).arange(len(curves)) if order is None else order
    result = empty_curves(counts, curves.points.shape[1])
    _resample(len(result), curves.points, curves.offsets, order, result.points, result.offsets)
    return result


def smoothing_spline(curves: Curves, weights: Array, stiffness: Array) -> Array:
    """Minimise sum(weights * (result - points)^2) + stiffness * sum(second differences^2) on each curve.

    This is the cubic smoothing spline in discrete form. It leaves straight lines as they are.
    """
    result = curves.points.copy()
    room = namespace(result).empty((len(result), 4))
    weights = weights.astype(float, copy=False)
    _solve_spline(len(curves), result, curves.offsets, weights, stiffness.astype(float, copy=False), room)
    return result


@device_function
def distance(points: Array, one: int, other: int) -> float:
    across = points[one, 0] - points[other, 0]
    down = points[one, 1] - points[other, 1]
    return math.sqrt(across * across + down * down)


@device_function
def length_of(line: Array) -> float:
    way = 0.0
    for i in range(len(line) - 1):
        way += distance(line, i, i + 1)
    return way


@device_function
def tangent_at(line: Array, i: int) -> tuple[float, float]:
    before = max(i - 1, 0)
    after = min(i + 1, len(line) - 1)
    span = distance(line, before, after)
    if span < 1e-9:
        return np.float32(1), np.float32(0)  # type: ignore[return-value]
    return (line[after, 0] - line[before, 0]) / span, (line[after, 1] - line[before, 1]) / span


@device_function
def space_evenly(line: Array, out: Array) -> None:
    step = length_of(line) / (len(out) - 1)
    i = 0
    way = 0.0  # to point i
    span = distance(line, 0, 1)
    for k in range(len(out)):
        while i + 2 < len(line) and way + span < k * step:
            i += 1
            way += span
            span = distance(line, i, i + 1)
        share = min((k * step - way) / max(span, 1e-9), 1.0)
        for axis in range(out.shape[1]):
            out[k, axis] = line[i, axis] + share * (line[i + 1, axis] - line[i, axis])


@body
def _place_points(curve: int, points: Array, offsets: Array, positions: Array) -> None:
    way = 0.0
    for i in range(offsets[curve], offsets[curve + 1]):
        way += distance(points, max(i - 1, offsets[curve]), i)
        positions[i] = way


@body
def _measure_length(curve: int, points: Array, offsets: Array, found: Array) -> None:
    found[curve] = length_of(points[offsets[curve] : offsets[curve + 1]])


@body
def _average(curve: int, points: Array, offsets: Array, axis: int, found: Array) -> None:
    line = points[offsets[curve] : offsets[curve + 1]]
    total = 0.0
    for i in range(len(line)):
        total += line[i, axis]
    found[curve] = total / len(line)


@body
def _list_tangents(curve: int, points: Array, offsets: Array, found: Array) -> None:
    first = offsets[curve]
    line = points[first : offsets[curve + 1]]
    for i in range(len(line)):
        found[first + i, 0], found[first + i, 1] = tangent_at(line, i)


@body
def _resample(curve: int, points: Array, offsets: Array, order: Array, out: Array, out_offsets: Array) -> None:
    source = order[curve]
    space_evenly(points[offsets[source] : offsets[source + 1]], out[out_offsets[curve] : out_offsets[curve + 1]])


@body
def _solve_spline(curve: int, points: Array, offsets: Array, weights: Array, stiffness: Array, room: Array) -> None:
    """In place, by an LDL factorisation of the five bands, which need no pivoting as they are positive definite."""
    first, stop = offsets[curve], offsets[curve + 1]
    line, own_weights, rows = points[first:stop], weights[first:stop], room[first:stop]
    near_due = diagonal_due = later_due = 0.0  # what the rows before have left to subtract
    for i in range(len(line)):
        # A second difference weighs three points, of which this may be the first, the middle and the last.
        as_first = stiffness[curve] * (i + 2 < len(line))
        as_middle = stiffness[curve] * (0 < i < len(line) - 1)
        inverse = 1 / (own_weights[i] + as_first + 4 * as_middle + stiffness[curve] * (i > 1) - diagonal_due)
        near = -2 * (as_first + as_middle) - near_due
        rows[i, 0], rows[i, 1], rows[i, 2] = inverse, near * inverse, as_first * inverse
        diagonal_due = later_due + near * near * inverse
        later_due = as_first * as_first * inverse
        near_due = near * as_first * inverse
    for axis in range(line.shape[1]):
        due = later_due = 0.0
        for i in range(len(line)):
            value = own_weights[i] * line[i, axis] - due
            rows[i, 3] = value * rows[i, 0]
            due = later_due + rows[i, 1] * value
            later_due = rows[i, 2] * value
        following = after_that = 0.0
        for i in range(len(line) - 1, -1, -1):
            following, after_that = rows[i, 3] - rows[i, 2] * after_that - rows[i, 1] * following, following
            line[i, axis] = following
