import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import entropy
from skimage.feature import graycomatrix, graycoprops

from gpustroke.backend.arrays import to_device
from gpustroke.errors import UsageError
from gpustroke.hands.stored import HARALICK
from gpustroke.hands.texture import cooccurrence, describe_texture, four_directions, haralick, zipf_curve


def measures(counts):
    return dict(zip(HARALICK, haralick(counts), strict=True))


def rough_image(seed):
    return (np.random.default_rng(seed).integers(0, 9, (23, 31)).cumsum(axis=1) // 8).astype(np.uint8)


@given(st.integers(0, 99), st.integers(-33, 33), st.integers(-25, 25))
def test_counts_equal_scikit_image(device, seed, dx, dy):
    image = rough_image(seed)
    expected = graycomatrix(image, [np.hypot(dx, dy)], [np.arctan2(dy, dx)])[..., 0, 0]
    assert np.array_equal(cooccurrence(to_device(image, device), [(dx, dy)])[0], expected)


def test_the_four_directions_are_haralicks():
    assert four_directions(2, 0) == [(2, 0), (2, -2), (0, -2), (-2, -2)]


@given(st.integers(0, 99))
def test_measures_equal_scikit_image(seed):
    counts = cooccurrence(rough_image(seed), [(1, 0)])[0]
    found, symmetric = measures(counts), (counts + counts.T)[..., None, None]
    names = {"angular_second_moment": "ASM", "inverse_difference_moment": "homogeneity"}
    for name in (*names, "contrast", "correlation", "variance"):
        assert found[name] == pytest.approx(graycoprops(symmetric, names.get(name, name))[0, 0])
    assert found["entropy"] * np.log(2) == pytest.approx(graycoprops(symmetric, "entropy")[0, 0])


def test_the_other_measures_follow_from_the_pairs_themselves():
    image = rough_image(0).astype(int)
    found = measures(cooccurrence(image.astype(np.uint8), [(0, 1)])[0])
    first, second = np.append(image[:-1], image[1:]), np.append(image[1:], image[:-1])
    assert found["sum_average"] == pytest.approx(np.mean(first + second))
    for name, values in (("sum", first + second), ("difference", abs(first - second))):
        assert found[f"{name}_variance"] == pytest.approx(values.var())
        assert found[f"{name}_entropy"] == pytest.approx(entropy(np.bincount(values), base=2))


def test_two_levels_have_the_correlations_of_a_noisy_channel():
    found, shared = measures(np.array([[45, 5], [5, 45]])), np.log(2) - entropy([0.9, 0.1])
    assert found["maximal_correlation"] == pytest.approx(0.8)
    assert found["information_correlation_1"] == pytest.approx(-shared / np.log(2))
    assert found["information_correlation_2"] == pytest.approx(np.sqrt(1 - np.exp(-2 * shared)))


@pytest.mark.parametrize("power", [0.7, 1.5])
def test_a_power_law_has_its_slope_and_the_area_of_a_trapezium(power):
    counts = np.random.default_rng(0).permutation(np.append(1e8 * np.arange(1, 1001) ** -power, np.zeros(24)))
    _, area, slope = zipf_curve(counts.reshape(32, 32))
    assert (area, slope) == pytest.approx((3 * (8 - 1.5 * power), -power))


def test_what_an_image_lacks_is_empty():
    table = describe_texture(np.full((1, 9), 200, np.uint8), [(1, 0), (0, 1)])
    assert table["contrast"][0] == 0
    assert np.isnan([table["correlation"][0], table["zipf_slope"][0], table["zipf_area"][1], table["entropy"][1]]).all()
    with pytest.raises(UsageError, match="8-bit"):
        cooccurrence(np.zeros((4, 4)), [(1, 0)])
