"""The 65 landmarks of an ending, and the 24 shape features of the thesis's section 4-2."""

from functools import cache

import numpy as np

from gpustroke.geometry import curves
from gpustroke.geometry.hulls import hull_measures
from gpustroke.records import Columns, Curves

LANDMARKS = 65
FEATURES = (
    *(f"centroid_{name}" for name in ("min", "mean", "max", "std", "skewness", "kurtosis")),
    *(f"moment_{number}" for number in range(1, 8)),
    *("bending", "bending_smooth", "curvature_spread", "curvature_development", "curvature_peak"),
    *("area_perimeter", "rectangularity", "distance_relation", "temperature", "triangularity", "hull_excess"),
)
_QUARTER, _MIDDLE, _THREE_QUARTERS = 16, 32, 48
_FINE_SCALE, _COARSE_SCALE = 1.5, 6.0  # landmarks
_SHARPEST_TURN = np.float32(1)
_TINY = np.float32(1e-9)
_BATCH = 1024  # endings whose intermediate arrays fit the cache


def landmarks(outlines: Curves, widths: np.ndarray) -> np.ndarray:
    """(endings, 65, 2) points at even steps, in stroke widths, with the cut along x and the tip towards +y."""
    points = curves.resample(outlines, np.full(len(outlines), LANDMARKS)).points
    places = points.view(np.complex64).reshape(-1, LANDMARKS)
    cuts = places[:, -1] - places[:, 0]
    turns = (np.exp(-1j * np.angle(cuts)) / widths).astype(np.complex64)
    places = (places - places[:, :1] - cuts[:, None] / 2) * turns[:, None]
    return places.view(np.float32).reshape(-1, LANDMARKS, 2)


def curvegram(points: np.ndarray, scales: tuple[float, ...]) -> np.ndarray:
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
    x, y = np.ascontiguousarray(np.moveaxis(points, 2, 0))
    rows = []
    for scale in scales:
        first, second = _derivative_operators(scale)
        dx, dy = x @ first, y @ first
        speeds = dx * dx + dy * dy
        rows.append((dy * (x @ second) - dx * (y @ second)) / (speeds * np.sqrt(speeds) + _TINY))
    return np.stack(rows)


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


def shape_features(points: np.ndarray) -> Columns:
    """The features of `landmarks`, by name. They depend on neither place, direction nor size."""
    batches = []
    for batch in np.array_split(points, len(points) // _BATCH + 1):
        x, y = np.ascontiguousarray(np.moveaxis(batch, 2, 0))
        way = np.sqrt(np.diff(x) ** 2 + np.diff(y) ** 2).sum(axis=1) + _TINY
        centred = (x - x.mean(axis=1, keepdims=True), y - y.mean(axis=1, keepdims=True))
        values = [*_centroid_distances(*centred), *_moments(*centred, way), *_curvature(batch, way)]
        batches.append(np.stack([*values, *_structure(batch, x, y, way)], dtype=np.float32))
    return dict(zip(FEATURES, np.concatenate(batches, axis=1), strict=True))


def _mean_product(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    return np.einsum("ij,ij->i", a, b) / LANDMARKS


def _centroid_distances(x: np.ndarray, y: np.ndarray) -> list[np.ndarray]:
    distances = np.sqrt(x * x + y * y)
    mean = distances.mean(axis=1)
    spread = distances - mean[:, None]
    squares = spread * spread
    variance = squares.mean(axis=1) + _TINY
    skewness, kurtosis = (
        _mean_product(squares, spread) / variance**1.5,
        _mean_product(squares, squares) / variance**2,
    )
    return [distances.min(axis=1), mean, distances.max(axis=1), np.sqrt(variance), skewness, kurtosis]


def _moments(x: np.ndarray, y: np.ndarray, way: np.ndarray) -> list[np.ndarray]:
    """Hu's invariants of the boundary, each moment of order n divided by its length to the power n + 1."""
    x, y = x / way[:, None], y / way[:, None]
    xx, yy = x * x, y * y
    m20, m02, m11 = xx.mean(axis=1), yy.mean(axis=1), _mean_product(x, y)
    m30, m21, m12, m03 = (_mean_product(a, b).astype(float) for a in (xx, yy) for b in (x, y))
    # As complex moments (Flusser, 2000), Hu's seven are short products.
    c20, c21, c30 = m20 - m02 + 2j * m11, m30 + m12 + 1j * (m21 + m03), m30 - 3 * m12 + 1j * (3 * m21 - m03)
    cubed = c30 * c21.conj() ** 3
    return [
        m20 + m02,
        abs(c20) ** 2,
        abs(c30) ** 2,
        abs(c21) ** 2,
        cubed.real,
        (c20 * c21.conj() ** 2).real,
        cubed.imag,
    ]


def _curvature(points: np.ndarray, way: np.ndarray) -> list[np.ndarray]:
    """In radians a landmark. A cusp has no finite curvature, so it is capped."""
    steps = (way / (LANDMARKS - 1))[:, None]
    fine, coarse = (curvegram(points, (_FINE_SCALE, _COARSE_SCALE)) * steps).clip(-_SHARPEST_TURN, _SHARPEST_TURN)
    middle, flanks = coarse[:, _MIDDLE], (coarse[:, _QUARTER] + coarse[:, _THREE_QUARTERS]) / 2
    return [
        _mean_product(fine, fine),
        _mean_product(coarse, coarse),
        fine.std(axis=1) / (coarse.std(axis=1) + _TINY),
        # A contrast and not a quotient, since straight flanks have no curvature to divide by.
        (middle - flanks) / (np.abs(middle) + np.abs(flanks) + _TINY),
        np.abs(coarse).max(axis=1) / (np.abs(fine).max(axis=1) + _TINY),
    ]


def _structure(points: np.ndarray, x: np.ndarray, y: np.ndarray, way: np.ndarray) -> list[np.ndarray]:
    cut = x[:, -1] - x[:, 0]
    area = np.abs((x[:, :-1] * y[:, 1:] - x[:, 1:] * y[:, :-1]).sum(axis=1)) / 2 + _TINY
    perimeter, (hull_area, hull_perimeter) = way + cut, hull_measures(points)
    return [
        area / perimeter,
        area / (np.ptp(x, axis=1) * np.ptp(y, axis=1) + _TINY),
        curves.norm(points[:, _THREE_QUARTERS] - points[:, _QUARTER]) / np.maximum(cut, 0.05),
        1 / np.log2(2 * perimeter / np.maximum(perimeter - hull_perimeter, 1e-5 * perimeter)),
        cut * np.abs(y[:, _MIDDLE]) / 2 / area,
        1 - area / (hull_area + _TINY),
    ]
