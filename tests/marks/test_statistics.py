import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import adjusted_rand_score, silhouette_score

from gpustroke.geometry.mark_boxes import overlaps
from gpustroke.marks.clusters import partition, standardized
from gpustroke.marks.fit import fit_to_reference
from gpustroke.marks.ranges import box_holding, range_row

NO_FLOOR = np.zeros(4)


@pytest.mark.parametrize("count", [1, 2, 12, 40, 400])
@pytest.mark.parametrize("law", ["normal", "uniform", "exponential"])
def test_one_cloud_is_one_reader(law, count):
    values = getattr(np.random.default_rng(count), law)(size=(count, 4)) @ np.triu(np.ones((4, 4)))
    assert not partition(standardized(values, NO_FLOOR), most=4).labels.any()


@pytest.mark.parametrize("sizes", [(30, 30), (60, 10), (30, 25, 20)])
def test_distinct_readers_are_counted_and_ordered_by_size(sizes):
    truth = np.repeat(np.arange(len(sizes)), sizes)
    centres = 7 * np.array([[0, 0, 0, 0], [1, 1, 1, 0], [1, -1, 0, 1]])
    points = standardized(centres[truth] + np.random.default_rng(0).normal(size=(len(truth), 4)), NO_FLOOR)
    found = partition(points)
    assert adjusted_rand_score(truth, found.labels) == 1
    assert tuple(np.bincount(found.labels)) == sizes
    assert found.indices["silhouette"][len(sizes) - 2] == pytest.approx(silhouette_score(points, truth))


def test_one_wild_mark_is_no_reader():
    values = np.vstack([np.random.default_rng(0).normal(size=(40, 4)), [50, 50, 50, 50]])
    assert not partition(standardized(values, NO_FLOOR)).labels.any()


def test_the_fits_of_a_readers_own_marks_are_uniform():
    rng = np.random.default_rng(0)
    fits = np.concatenate([fit_to_reference(*rng.gamma(3, size=(2, 40, 4)), NO_FLOOR).fits for _ in range(150)])
    for level in (0.05, 0.25, 0.5, 0.9):
        assert np.mean(fits < level) == pytest.approx(level, abs=0.025)


@given(st.integers(5, 60))
def test_the_fit_falls_with_distance_and_stays_a_share(count):
    reference = np.random.default_rng(count).uniform(size=(count, 4))
    fits = fit_to_reference(np.outer(np.arange(1, 20), np.ones(4)), reference, NO_FLOOR).fits
    assert (np.diff(fits) < 0).all()
    assert 0 < fits.min() < fits.max() <= 1


@given(st.integers(1, 200))
def test_the_inner_box_holds_nine_tenths(count):
    values = np.random.default_rng(count).normal(size=(count, 2))
    low, high = box_holding(values, 0.9)
    assert 0 <= ((values >= low) & (values <= high)).all(axis=1).sum() - np.ceil(0.9 * count) <= 3


def test_ranges_count_the_marks_outside_the_reference():
    row = range_row(np.array([np.nan, 2, 50, 60, 200]), np.arange(100.0))
    assert (row["marks"], row["minimum"], row["outside_90"], row["outside_100"]) == (4, 2, 0.5, 0.25)


def test_boxes_are_padded_before_they_are_compared():
    assert overlaps(np.array([[0, 0, 0, 84]]), np.array([[8, 0, 8, 84], [99, 0, 99, 84]])).tolist() == [[1 / 3, 0]]
