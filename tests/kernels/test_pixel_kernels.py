import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage

from gpustroke.backend import filters
from gpustroke.backend.arrays import to_host
from gpustroke.imaging.components import Components
from gpustroke.imaging.edges import edge_strength
from tests.kernels.shapes import SHAPES, blobs


def noise(shape, low=0):
    return np.random.default_rng(low).integers(low, 256, shape, np.uint8)


@pytest.mark.parametrize("shape", SHAPES)
def test_edge_strength_is_half_of_sobel(put, shape):
    image = noise(shape)
    slopes = [ndimage.sobel(image.astype(float), axis, mode="nearest") for axis in (0, 1)]
    expected = np.minimum(np.floor(np.hypot(*slopes) / 2 + 0.5), 255)
    np.testing.assert_array_equal(to_host(edge_strength(put(image))), expected)


@given(st.sampled_from(SHAPES[:9]), st.integers(0, 99), st.booleans())
def test_components_equal_scipy(put, shape, seed, diagonals):
    mask, image = blobs(shape, seed, size=0.8), noise(shape)
    labels, count = ndimage.label(mask, ndimage.generate_binary_structure(2, 1 + diagonals))
    found, numbers = Components.of(put(mask), diagonals), np.arange(1, count + 1)
    assert found.count == count
    np.testing.assert_array_equal(to_host(found.label_at(put(np.argwhere(mask)[:, ::-1]))), labels[mask] - 1)
    boxes = [(x.start, y.start, x.stop - 1, y.stop - 1) for y, x in ndimage.find_objects(labels)]
    assert list(map(tuple, to_host(found.boxes))) == boxes
    sums, peaks = map(to_host, found.summarize(put(image)))
    assert list(sums) == [image[labels == n].sum() for n in numbers]
    assert list(peaks) == [image[labels == n].max() for n in numbers]
    painted = put(mask.copy())
    found.paint(painted, put(numbers % 2 == 0), False)
    np.testing.assert_array_equal(to_host(painted), labels % 2 == 1)
    assert found.gaps().count == ndimage.label(~mask)[1]


@pytest.mark.parametrize("shape", [(1, 1), (2, 3), (37, 70), (130, 257)])
def test_filters_round_as_stated_on_every_device(put, shape):
    image, reference = noise(shape), noise(shape, 1)
    moved, wide = put(image), image.astype(int)

    def check(found, expected):
        assert found.dtype == np.uint8
        np.testing.assert_array_equal(to_host(found), expected)

    check(filters.smooth(moved), (ndimage.correlate(wide, np.outer([1, 2, 1], [1, 2, 1]), mode="nearest") + 8) // 16)
    check(filters.box_mean(moved, 2), (ndimage.correlate(wide, np.ones((5, 5)), mode="nearest") + 12) // 25)
    check(filters.dilate(moved, 3), ndimage.maximum_filter(image, 7, mode="nearest"))
    check(filters.erode(moved, 3), ndimage.minimum_filter(image, 7, mode="nearest"))
    check(filters.ratio(moved, put(reference)), np.rint(255 * wide / reference).clip(0, 255))
    check(filters.look_up(moved, 300.0 - 2 * np.arange(256)), (300 - 2 * wide).clip(0, 255))
    np.testing.assert_array_equal(filters.histogram(moved), np.histogram(image, np.arange(257))[0])
    even = np.pad(wide, [(0, side % 2) for side in shape], mode="edge")
    check(filters.shrink(moved, 2), (even.reshape(len(even) // 2, 2, -1, 2).sum(axis=(1, 3)) + 2) // 4)
    for factor in (1, 2, 8):
        large = ndimage.zoom(image.astype(float), factor, order=1, mode="nearest", grid_mode=True)
        check(filters.enlarge(moved, factor, large.shape), np.floor(large + 0.5 + 1e-9))
    for wanted in ((shape[0] * 2 // 3 + 1, shape[1] * 3 // 5 + 1), (shape[0] * 3 // 2, shape[1] * 5 // 4 + 1)):
        exact = ndimage.zoom(image.astype(float), np.divide(wanted, shape), order=1, mode="nearest", grid_mode=True)
        found = to_host(filters.resize(moved, wanted))
        assert np.abs(found - exact).max() < 1
        assert (found != filters.resize(image, wanted)).mean() < 0.02
