"""The parallel forms of tracing and of growing regions, against independent libraries and brute force."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import ndimage
from scipy.spatial import KDTree
from skimage.measure import euler_number, find_contours

from gpustroke import thin
from gpustroke.backend.arrays import to_host
from gpustroke.geometry.contours import trace_contours
from gpustroke.geometry.quantiles import quantiles
from gpustroke.geometry.regions import nearest_point_regions
from gpustroke.imaging.bits import pack, unpack
from gpustroke.imaging.components import Components
from gpustroke.imaging.thinning import thin_packed
from gpustroke.records import Curves
from gpustroke.strokes.skeletons import thinned_graph
from tests.kernels.shapes import blobs

SEEDS = st.integers(0, 999)
UPRIGHT = (False, False, False)


def steps(points):
    return {(*one, *other) for one, other in zip(points[:-1].tolist(), points[1:].tolist(), strict=True)}


@settings(max_examples=12)
@given(SEEDS, st.sampled_from([0.3, 1.5]))
def test_contours_equal_marching_squares(put, seed, size):
    mask = blobs((14, 70), seed, size)
    found = trace_contours(Components.of(put(mask)))
    curves = Curves(to_host(found.curves.points), to_host(found.curves.offsets))
    expected = find_contours(np.pad(mask, 1), 0.5, fully_connected="high", positive_orientation="high")
    assert len(curves) == len(expected)
    mine = set().union(*(steps(np.vstack([curves[i], curves[i][:1]])) for i in range(len(curves))))
    assert mine == set().union(*(steps(curve[:, ::-1] - 1) for curve in expected))
    pixels = np.argwhere(mask)[to_host(found.pixels), ::-1]
    np.testing.assert_array_equal(np.abs(pixels - curves.points).sum(axis=1), 0.5)


@settings(max_examples=12)
@given(SEEDS, st.sampled_from([0.7, 2]))
def test_the_graph_has_the_topology_of_the_ink(put, seed, size):
    mask = blobs((30, 70), seed, size)
    graph = thinned_graph(put(mask), Components.of(put(mask)), "guo-hall", UPRIGHT).beside(mask)
    labels, count = ndimage.label(mask, np.ones((3, 3)))
    assert set(graph.formations) == set(range(count))
    # A hole of a pixel or two, within a junction, goes with it.
    holes = ndimage.label(~np.pad(mask, 1))[0]
    small = (np.bincount(holes.ravel())[1:] < 5).sum()
    assert 0 <= len(np.unique(graph.ends)) - len(graph) - euler_number(mask, 2) <= small
    x, y = graph.paths.points[:, :2].astype(int).T
    assert (labels[y, x] - 1 == graph.formations[graph.paths.curve_of_point]).mean() > 0.95


@settings(max_examples=12)
@given(SEEDS, st.tuples(st.booleans(), st.booleans(), st.booleans()))
def test_thinning_in_a_pose_equals_thinning_the_posed_mask(put, seed, pose):
    mask = blobs((20, 70), seed, 2)
    flips = np.s_[:: 1 - 2 * pose[0], :: 1 - 2 * pose[1]]
    expected = (thin(mask[flips].T).T if pose[2] else thin(mask[flips]))[flips]
    np.testing.assert_array_equal(to_host(unpack(thin_packed(pack(put(mask)), "guo-hall", pose), 70)), expected)


@given(st.floats(0, np.pi), st.floats(2, 9))
def test_each_pixel_of_a_straight_stroke_goes_to_its_nearest_point(angle, radius):
    line = 40 + np.linspace(-25, 25, round(100 / radius))[:, None] * [np.cos(angle), np.sin(angle)]
    distances = KDTree(line).query(np.indices((80, 80)).T)[0]
    mask = distances < radius
    points = np.column_stack([line, np.full(len(line), radius)]).astype(np.float32)
    regions = nearest_point_regions(Curves.from_counts(points, [len(line)]), np.zeros(1, np.int32), Components.of(mask))
    pixels = np.argwhere(mask)[:, ::-1]
    excess = np.hypot(*(line[regions.owners] - pixels).T) - distances[mask]
    # Points in one column are compared at its middle.
    assert excess.max() < 1 and excess.mean() < 0.1
    np.testing.assert_allclose(regions.moments.sum(axis=0), [len(pixels), *pixels.sum(axis=0)])


def test_a_very_long_rule_is_shared_out_evenly():
    points = np.float32([(x + 0.5, 1, 1.5) for x in range(0, 30_000, 2)])
    ink = Components.of(np.ones((3, 30_000), bool))
    regions = nearest_point_regions(Curves.from_counts(points, [len(points)]), np.zeros(1, np.int32), ink)
    np.testing.assert_array_equal(regions.moments[:, 0], 6)


def test_no_region_reaches_across_paper():
    """The thick arm's inner border is nearer to the thin arm's axis than to its own."""
    mask = np.zeros((60, 30), bool)
    mask[:, :21] = mask[:, 22:25] = mask[-3:, :25] = True
    points = np.float32([(x, y, radius) for x, radius in ((10, 10), (23, 1.5)) for y in range(2, 56, 2)])
    lines = Curves.from_counts(points, [27, 27])
    owners = nearest_point_regions(lines, np.zeros(2, np.int32), Components.of(mask)).owners
    rows, columns = np.nonzero(mask)
    np.testing.assert_array_equal(lines.curve_of_point[owners][rows < 55], columns[rows < 55] > 21)


@given(st.lists(st.integers(0, 9), min_size=1, max_size=30), st.sampled_from([0, 0.5, 0.7, 1]))
def test_quantiles_equal_numpy(values, share):
    values, stops = np.float32(values), np.arange(len(values)) + 1
    expected = [np.quantile(values[:stop], share, method="midpoint") for stop in stops]
    assert quantiles(values, 0 * stops, stops, float(share)) == pytest.approx(expected)
