import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gpustroke import gvf
from gpustroke.backend.arrays import to_host
from tests import oracles
from tests.kernels.shapes import SHAPES

TOLERANCE = 1e-6


def check(put, edges, mu, iterations):
    field = gvf(put(edges), mu, iterations)
    assert type(field[0]) is type(put(edges))
    for found, expected in zip(field, oracles.gvf(edges, mu, iterations), strict=True):
        np.testing.assert_allclose(to_host(found), expected, atol=TOLERANCE, rtol=0)


@pytest.mark.parametrize("shape", SHAPES)
def test_equals_plain_numpy_across_tile_edges(put, shape):
    check(put, np.random.default_rng(1).random(shape) * 7, 0.2, 20)


@given(st.integers(1, 50), st.integers(1, 140), st.floats(0, 0.2), st.integers(0, 45), st.sampled_from("Bfd"))
def test_any_size_type_and_number_of_steps(put, height, width, mu, iterations, dtype):
    check(put, np.random.default_rng(width).integers(0, 200, (height, width)).astype(dtype), mu, iterations)


def test_field_points_at_a_vertical_edge_along_x(put):
    edges = np.zeros((9, 21))
    edges[:, 10] = 1
    u, v = map(to_host, gvf(put(edges)))
    assert (u[:, :10] > 0).all() and (u[:, 11:] < 0).all() and not v.any()


def test_flat_and_empty_maps_give_no_field():
    assert not gvf(np.zeros((4, 5)))[0].any()
    assert gvf(np.zeros((0, 5)))[1].shape == (0, 5)


@pytest.mark.parametrize(
    ("edges", "options", "cause"),
    [
        (np.ones((3, 3)), {"mu": 0.3}, "diverge"),
        (np.ones((3, 3)), {"iterations": -1}, "negative"),
        (np.full((3, 3), np.nan), {}, "not finite"),
        (np.ones((3, 3, 3)), {}, "two dimensions"),
    ],
)
def test_refuses_what_would_give_nonsense(edges, options, cause):
    with pytest.raises(ValueError, match=cause):
        gvf(edges, **options)
