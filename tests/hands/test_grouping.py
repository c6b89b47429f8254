"""The decisions, on simulated features whose hands are known."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gpustroke.hands import profiles as figure
from gpustroke.hands.grouping import LINKS, cluster_pages, identify_pages, segment_pages
from gpustroke.hands.model import load_model
from gpustroke.hands.odds import judge_collection
from gpustroke.hands.profiles import Sketcher
from gpustroke.learning.retrieval import nearest, unit_rows


def embedded(hands, seed=0):
    """As the samples' pages are: with a likeness of 0.6 within a hand, and of about 0 between hands."""
    random = np.random.default_rng(seed)
    styles, pages = (random.standard_normal((count, 1500), np.float32) for count in (max(hands) + 1, len(hands)))
    figures = np.zeros((len(hands), len(figure.FIGURES)), np.float32)
    figures[:, [figure.LENGTH, figure.NOISE, figure.AMOUNT, figure.SIZE]] = np.log([0.15, 0.007, 2000, 16])
    return unit_rows(0.6**0.5 * styles[hands] + 0.4**0.5 * pages), figures


def placed(hands, seed=0):
    vectors, figures = embedded(hands, seed)
    profiles = Sketcher.learn(vectors).profiles(vectors, figures, were_seen=True)
    near = nearest(vectors, vectors, LINKS, own=np.arange(len(hands)))[0]
    return profiles, near, judge_collection(profiles, near, load_model().curves)


@settings(max_examples=12)
@given(st.lists(st.integers(2, 12), min_size=1, max_size=7), st.integers(0, 99))
def test_runs_are_found_and_a_returning_hand_keeps_its_number(lengths, seed):
    hands = np.repeat(np.arange(len(lengths)) % 4, lengths)
    profiles, near, judge = placed(hands, seed)
    found, changes = segment_pages(profiles, near, judge, 0)
    assert np.array_equal(found.groups, hands)
    assert np.array_equal(judge.odds("change", *changes) > 0, np.diff(hands) != 0)


@pytest.mark.parametrize("sizes", [[1], [2], [1, 1], [150], [140, 3], [60, 60, 60], [3] * 50, [5, 1, 4, 1]], ids=str)
def test_clusters_are_the_hands(sizes):
    hands = np.repeat(np.arange(len(sizes)), sizes)
    profiles, near, judge = placed(hands)
    found = cluster_pages(profiles, near, judge, 0)
    assert np.array_equal(found.groups, hands)
    assert (judge.odds("belongs", *found.signs) > 0).all()


def test_one_page_by_a_clearly_other_hand_is_a_change():
    hands = np.repeat([0, 1, 0, 2], [6, 1, 6, 6])
    assert np.array_equal(segment_pages(*placed(hands), 0)[0].groups, hands)


def test_strangers_have_poor_odds():
    hands = np.repeat(np.arange(8), 4)
    (profiles, _, judge), known = placed(hands), np.array([0, 1, 4, 8, 9, 10])
    best, signs = identify_pages(profiles, known, hands[known], np.tile(np.arange(6), (32, 1)), judge)
    assert np.array_equal(hands[known[best]][:12], hands[:12])
    assert np.array_equal(judge.odds("named", *signs) > 0, hands < 3)


@pytest.mark.parametrize("count", [1, 4, 30])
def test_the_crowd_is_the_number_of_hands(count):
    assert np.exp(placed(np.repeat(np.arange(count), 6))[2].crowd) == pytest.approx(count, rel=0.3)


@pytest.mark.parametrize(("stored", "error"), [(40, 0.004), (400, 0.025)])
def test_sketches_keep_the_likeness_of_stored_and_outside_pages(stored, error):
    vectors, figures = embedded(np.arange(stored + 20) % (stored // 2))
    profiles = Sketcher.learn(vectors[:stored]).profiles(vectors, figures)
    assert (profiles.likeness(profiles[:stored]) - vectors @ vectors[:stored].T).std() < error


def test_the_products_of_groups_are_the_mean_of_their_pages():
    hands = np.repeat([0, 1, 2], [7, 9, 4])
    profiles = placed(hands)[0]
    means = profiles.means(hands)
    expected = profiles[hands == 0].all_products(profiles[hands == 1]).mean(axis=(0, 1))
    assert means.products(np.array([0]), means, np.array([1]))[0] == pytest.approx(expected, abs=0.01)
