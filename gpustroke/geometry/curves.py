"""Measuring, resampling and smoothing open curves."""

import numpy as np

from gpustroke.backend.jit import jit
from gpustroke.records import Curves, joined_ranges


def norm(vectors: np.ndarray) -> np.ndarray:
    """The length of the x, y part of each vector."""
    return np.sqrt(dot(vectors, vectors))


def dot(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    return a[..., 0] * b[..., 0] + a[..., 1] * b[..., 1]


def cross(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    return a[..., 0] * b[..., 1] - a[..., 1] * b[..., 0]


def unit(vectors: np.ndarray) -> np.ndarray:
    """The direction of each vector; (0, 0) where it has none."""
    return vectors[..., :2] / np.maximum(norm(vectors), np.float32(1e-9))[..., None]


def angle_between(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """In degrees, from 0 to 180."""
    return np.degrees(np.arctan2(np.abs(cross(a, b)), dot(a, b)))


def arc_positions(curves: Curves) -> np.ndarray:
    """For each point, the way along its curve from the first point."""
    return _arc_positions(curves.points, curves.offsets)


def lengths(curves: Curves) -> np.ndarray:
    return arc_positions(curves)[curves.offsets[1:] - 1]


def tangents(curves: Curves) -> np.ndarray:
    """Unit vectors, by central differences within each curve."""
    points, (first, last) = curves.points[:, :2], curves.end_indices.T
    steps = np.empty_like(points)
    steps[1:-1] = points[2:] - points[:-2]
    steps[first], steps[last] = points[first + 1] - points[first], points[last] - points[last - 1]
    steps[~steps.any(axis=1), 0] = 1
    return unit(steps)


def resample(curves: Curves, counts: np.ndarray) -> Curves:
    """`counts[i]` points, two or more, at even steps along curve i."""
    result = Curves.from_counts(np.empty((counts.sum(), curves.points.shape[1]), np.float32), counts)
    _resample(curves.points, curves.offsets, arc_positions(curves), result.points, result.offsets)
    return result


def smoothing_spline(curves: Curves, weights: np.ndarray, stiffness: np.ndarray) -> np.ndarray:
    """Minimise sum(weights * (result - points)^2) + stiffness * sum(second differences^2) on each curve.

    This is the cubic smoothing spline in discrete form. It leaves straight lines as they are.
    """
    return _solve_spline(curves.points, curves.offsets, weights.astype(float), stiffness.astype(float))


def quantiles(values: np.ndarray, starts: np.ndarray, stops: np.ndarray, share: float) -> np.ndarray:
    """A quantile of each non-empty `values[start:stop]`."""
    counts = stops - starts
    firsts = np.cumsum(counts) - counts
    picked = values[joined_ranges(starts, counts)].astype(float)
    # Lifting each group above the one before lets a single sort order them all.
    lifts = np.arange(len(counts)) * (np.ptp(picked) + 1 if len(picked) else 0)
    ordered, place = np.sort(picked + np.repeat(lifts, counts)), firsts + share * (counts - 1)
    return (ordered[np.floor(place).astype(int)] + ordered[np.ceil(place).astype(int)]) / 2 - lifts


@jit
def _arc_positions(points: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    positions = np.zeros(len(points), np.float32)
    for curve in range(len(offsets) - 1):
        way = 0.0
        for i in range(offsets[curve] + 1, offsets[curve + 1]):
            way += np.sqrt((points[i, 0] - points[i - 1, 0]) ** 2 + (points[i, 1] - points[i - 1, 1]) ** 2)
            positions[i] = way
    return positions


@jit
def _resample(
    points: np.ndarray, offsets: np.ndarray, positions: np.ndarray, out: np.ndarray, out_offsets: np.ndarray
) -> None:
    for curve in range(len(offsets) - 1):
        i, last, first_out = offsets[curve], offsets[curve + 1] - 1, out_offsets[curve]
        step = positions[last] / (out_offsets[curve + 1] - first_out - 1)
        for k in range(first_out, out_offsets[curve + 1]):
            wanted = (k - first_out) * step
            while i + 1 < last and positions[i + 1] < wanted:
                i += 1
            share = min((wanted - positions[i]) / max(positions[i + 1] - positions[i], 1e-9), 1.0)
            for axis in range(points.shape[1]):
                out[k, axis] = points[i, axis] + share * (points[i + 1, axis] - points[i, axis])


@jit
def _solve_spline(points: np.ndarray, offsets: np.ndarray, weights: np.ndarray, stiffness: np.ndarray) -> np.ndarray:
    """Gaussian elimination on the five bands, which no pivoting can improve as they are positive definite."""
    count, axes = points.shape
    diagonal, near, far = np.zeros(count + 2), np.zeros(count + 2), np.zeros(count + 2)
    solved, result = np.zeros((count + 2, axes)), np.empty((count, axes), np.float32)
    for curve in range(len(offsets) - 1):
        for i in range(offsets[curve], offsets[curve + 1] - 2):
            diagonal[i] += stiffness[curve]
            diagonal[i + 1] += 4 * stiffness[curve]
            diagonal[i + 2] += stiffness[curve]
            near[i] -= 2 * stiffness[curve]
            near[i + 1] -= 2 * stiffness[curve]
            far[i] = stiffness[curve]
    for i in range(count):
        inverse = 1 / (diagonal[i] + weights[i])
        diagonal[i + 1] -= near[i] * near[i] * inverse
        diagonal[i + 2] -= far[i] * far[i] * inverse
        near[i + 1] -= near[i] * far[i] * inverse
        for axis in range(axes):
            solved[i, axis] = (solved[i, axis] + weights[i] * points[i, axis]) * inverse
            solved[i + 1, axis] -= near[i] * solved[i, axis]
            solved[i + 2, axis] -= far[i] * solved[i, axis]
        near[i] *= inverse
        far[i] *= inverse
    for i in range(count - 1, -1, -1):
        for axis in range(axes):
            solved[i, axis] -= near[i] * solved[i + 1, axis] + far[i] * solved[i + 2, axis]
            result[i, axis] = solved[i, axis]
    return result
