import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage

from gpustroke import distance_transform
from gpustroke.backend.arrays import to_host
from gpustroke.imaging.bits import pack
from gpustroke.imaging.distance import distances_at
from tests import oracles
from tests.kernels.shapes import SHAPES, blobs


@pytest.mark.parametrize("size", [2, 25])
@pytest.mark.parametrize("shape", SHAPES)
def test_equals_scipy_across_block_edges(put, shape, size):
    mask = blobs(shape, size=size)
    mask[-1, 0] = False
    distances = distance_transform(put(mask))
    assert type(distances) is type(put(mask))
    np.testing.assert_allclose(to_host(distances), ndimage.distance_transform_edt(mask), rtol=1e-7)


@given(st.integers(1, 70), st.integers(1, 150), st.integers(1, 60))
def test_nearest_points_equal_a_search_of_all_zeros(put, height, width, zeros):
    mask = np.ones((height, width), bool)
    mask.flat[np.random.default_rng(zeros).integers(0, mask.size, zeros)] = False
    distances, indices = map(to_host, distance_transform(put(mask), return_indices=True))
    expected_distances, expected_indices = oracles.nearest_zeros(mask)
    np.testing.assert_allclose(distances, expected_distances, rtol=1e-7)
    np.testing.assert_array_equal(indices, expected_indices)


def test_without_a_zero_there_is_no_nearest_point(put):
    distances, indices = map(to_host, distance_transform(put(np.ones((40, 70))), return_indices=True))
    assert np.isinf(distances).all() and (indices == -1).all()


@given(st.integers(0, 99), st.sampled_from([3, 60]))
def test_distances_at_some_pixels_equal_the_whole_transform(seed, size):
    mask = blobs((900, 300), seed, size)
    rows, columns = np.nonzero(mask & (np.random.default_rng(seed).random(mask.shape) < 0.01))
    pixels = np.column_stack([columns, rows]).astype(np.int32)
    np.testing.assert_array_equal(distances_at(pack(mask), 300, pixels), distance_transform(mask)[rows, columns])
