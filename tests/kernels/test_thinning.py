import numpy as np
import pytest
import skimage.morphology
from hypothesis import given
from hypothesis import strategies as st

from gpustroke import thin
from gpustroke.backend.arrays import to_host
from tests import oracles
from tests.kernels.shapes import SHAPES, blobs

METHODS = ["guo-hall", "zhang-suen"]


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("shape", SHAPES)
def test_equals_plain_numpy_across_tile_edges(put, shape, method):
    mask = blobs(shape)
    skeleton = thin(put(mask), method)
    assert type(skeleton) is type(put(mask))
    np.testing.assert_array_equal(to_host(skeleton), oracles.thin(mask, method))


@pytest.mark.parametrize("method", METHODS)
def test_solid_area_that_needs_many_launches(put, method):
    mask = np.ones((150, 470), bool)
    mask[70, 440] = False
    np.testing.assert_array_equal(to_host(thin(put(mask), method)), oracles.thin(mask, method))


@given(st.integers(0, 999), st.floats(0.2, 0.95))
def test_noise_equals_scikit_image_and_the_textbook(put, seed, density):
    mask = np.random.default_rng(seed).random((24, 70)) < density
    np.testing.assert_array_equal(to_host(thin(put(mask))), skimage.morphology.thin(mask))
    np.testing.assert_array_equal(to_host(thin(put(mask), "zhang-suen")), oracles.thin(mask, "zhang-suen"))


def test_only_guo_hall_keeps_a_small_dot():
    dot = np.pad(np.ones((2, 2), bool), 1)
    assert (thin(dot).sum(), thin(dot, "zhang-suen").sum()) == (1, 0)


def test_takes_any_dtype_and_layout_and_leaves_it_unchanged(put):
    mask = blobs((40, 90)) * np.uint8(255)
    given_mask = put(mask.copy())
    np.testing.assert_array_equal(to_host(thin(given_mask.T[::2])), skimage.morphology.thin(mask.T[::2]))
    np.testing.assert_array_equal(to_host(given_mask), mask)


def test_unknown_method_is_named():
    with pytest.raises(ValueError, match="'lee'"):
        thin(np.ones((3, 3)), "lee")
