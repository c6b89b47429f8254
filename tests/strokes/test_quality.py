import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import f1_score, rand_score

from gpustroke.imaging import quality


def square(left, size=10, shape=(24, 64)):
    mask = np.zeros(shape, bool)
    mask[4 : 4 + size, left : left + size] = True
    return mask


@given(st.integers(0, 99))
def test_rand_index_and_f_measure_equal_scikit_learn(seed):
    one, other = np.random.default_rng(seed).integers(0, 4, (2, 9, 11))
    assert quality.rand_index(one, other) == pytest.approx(rand_score(one.ravel(), other.ravel()))
    assert quality.f_measure(one, other) == pytest.approx(100 * f1_score(other.ravel() > 0, one.ravel() > 0))


def test_consistency_error_forgives_a_refinement_only():
    halves, quarters = np.array([[0, 0, 1, 1]]), np.array([[0, 1, 2, 3]])
    assert quality.global_consistency_error(halves, quarters) == 0
    assert quality.global_consistency_error(halves, np.array([[0, 1, 0, 1]])) == 0.5


def test_a_border_moved_by_three_pixels():
    columns = np.tile(np.arange(20), (10, 1))
    assert quality.boundary_displacement_error(columns < 8, columns < 11) == 3
    assert quality.psnr(columns < 8, columns < 10) == pytest.approx(10)
    assert math.isnan(quality.boundary_displacement_error(columns < 0, columns < 11))


def test_a_lone_wrong_pixel_distorts_by_one_for_each_mixed_block():
    truth = square(4)
    found = truth.copy()
    found[20, 40] = True
    assert quality.drd(found, truth) == pytest.approx(1 / 4)


def test_formation_counts():
    truth = square(0) | square(12) | square(26) | square(38, 6) | square(46, 4)
    found = square(0) | square(8) | square(26) | square(38, 4) | square(56, 3)
    found[:, 30] = False
    assert quality.formation_counts(found, truth) == quality.FormationCounts(5, 5, 1, 2, 1, 1, 1)


def test_faulty_ending_rate_of_the_thesis_dovetails():
    assert quality.faulty_ending_rate(true=30, missed=1, false=0, distorted=5) == pytest.approx(0.2)


def test_points_pair_one_to_one():
    mine, theirs = quality.match_points([(0, 0), (1, 0), (50, 0)], [(0.9, 0), (2.5, 0), (9, 9)], 2)
    assert (mine.tolist(), theirs.tolist()) == ([0, 1], [0, 1])
