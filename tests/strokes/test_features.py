import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from scipy.spatial import ConvexHull
from skimage.measure import moments_coords_central, moments_hu

from gpustroke.geometry import curves
from gpustroke.records import Curves
from gpustroke.strokes.features import FEATURES, curvegram, landmarks, shape_features

TURNS = np.linspace(np.pi, 0, 300)
HALF_CIRCLE = np.column_stack([np.cos(TURNS), np.sin(TURNS)]) / 2
LOPSIDED = np.array([(-0.5, 0), (-0.5, 1), (-0.1, 0.7), (0.4, 1.4), (0.5, 0)])


def marks(outline, width=1.0):
    return landmarks(Curves.from_counts(np.array(outline, np.float32), [len(outline)]), np.array([width]))


def features(outline, width=1.0):
    return {name: float(column[0]) for name, column in shape_features(marks(outline, width)).items()}


def test_there_are_24_features_of_65_landmarks():
    assert marks(HALF_CIRCLE).shape == (1, 65, 2)
    assert len(set(FEATURES)) == 24


def test_half_circle():
    found = features(HALF_CIRCLE)
    expected = {
        "area_perimeter": (np.pi / 8) / (np.pi / 2 + 1),
        "rectangularity": np.pi / 4,
        "distance_relation": np.sqrt(0.5),
        "triangularity": 2 / np.pi,
        "hull_excess": 0,
    }
    assert {name: found[name] for name in expected} == pytest.approx(expected, abs=0.002)
    assert curvegram(marks(HALF_CIRCLE), (1.5,))[0, 0, 8:-8] == pytest.approx(2, rel=0.02)


def test_a_point_bends_at_its_tip_and_a_square_end_at_its_flanks():
    point, square = features([(-0.5, 0), (0, 1), (0.5, 0)]), features([(-0.5, 0), (-0.5, 0.5), (0.5, 0.5), (0.5, 0)])
    assert point["triangularity"] == pytest.approx(1, abs=0.001)
    assert point["curvature_development"] > 0.9 > -0.5 > square["curvature_development"]


def test_against_scipy_and_scikit_image():
    points, found = marks(LOPSIDED)[0].astype(float), features(LOPSIDED)
    distances, way = np.hypot(*(points - points.mean(axis=0)).T), np.hypot(*np.diff(points, axis=0).T).sum()
    assert found["centroid_skewness"] == pytest.approx(stats.skew(distances), rel=1e-3)
    assert found["centroid_kurtosis"] == pytest.approx(stats.kurtosis(distances, fisher=False), rel=1e-3)
    hu = moments_hu(moments_coords_central(points / way, order=3) / 65)
    assert [found[f"moment_{n}"] for n in range(1, 8)] == pytest.approx(hu, rel=1e-3, abs=0)
    hull, area, perimeter = ConvexHull(points), abs(curves.cross(points[:-1], points[1:]).sum()) / 2, way + 1
    assert found["hull_excess"] == pytest.approx(1 - area / hull.volume, rel=1e-3)
    assert found["temperature"] == pytest.approx(1 / np.log2(2 * perimeter / (perimeter - hull.area)), rel=1e-3)


@given(st.floats(0, 6.3), st.floats(3, 80), st.floats(-500, 500))
def test_features_ignore_place_direction_and_size(angle, size, shift):
    turn = np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])
    assert features(LOPSIDED @ turn * size + shift, size) == pytest.approx(features(LOPSIDED), rel=0.01, abs=0)


@given(st.integers(0, 99), st.floats(0.1, 100))
def test_smoothing_spline_solves_its_least_squares_problem(seed, stiffness):
    rng = np.random.default_rng(seed)
    lines = Curves.from_counts(rng.normal(size=(14, 2)).astype(np.float32), [2, 9, 3])
    weights = rng.uniform(0.1, 2, 14)
    found = lines.with_points(curves.smoothing_spline(lines, weights, np.full(3, stiffness)))
    for index, own in enumerate(np.split(weights, lines.offsets[1:-1])):
        second = np.diff(np.eye(len(own)), 2, axis=0)
        expected = np.linalg.solve(np.diag(own) + stiffness * second.T @ second, own[:, None] * lines[index])
        np.testing.assert_allclose(found[index], expected, atol=1e-5)
