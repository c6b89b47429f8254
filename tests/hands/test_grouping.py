"""The decisions, on simulated features whose hands are known."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gpustroke.backend.arrays import to_device, to_host
from gpustroke.hands.grouping import cluster_pages, group_means, identify_pages, segment_pages
from gpustroke.hands.odds import Judge
from gpustroke.hands.space import expand, learn_space


def features(hands, seed=0):
    """With the samples' gaps: about 0.1 between hands, 0.01 between a hand's pages, and 0.03 of noise."""
    random = np.random.default_rng(seed)
    styles = random.normal(size=(max(hands) + 1, 1, 300))[hands] * 0.05**0.5
    pages, parts = random.normal(size=(len(hands), 1, 300)) * 0.005**0.5, random.normal(size=(len(hands), 4, 300)) / 4
    return np.float32((styles + pages + np.hstack([parts.mean(axis=1, keepdims=True), parts])) / 300**0.5)


def placed(hands, seed=0, device="cpu"):
    pages = to_device(features(hands, seed), device)
    vectors, sketches = learn_space(pages).project(pages)
    vectors, sketches = to_host(expand(vectors, vectors, np.arange(len(hands)))), to_host(sketches)
    return np.hstack([vectors, sketches]), Judge.of(vectors, sketches)


@settings(max_examples=12)
@given(st.lists(st.integers(2, 12), min_size=1, max_size=7), st.integers(0, 99))
def test_runs_are_found_and_a_returning_hand_keeps_its_number(lengths, seed):
    hands = np.repeat(np.arange(len(lengths)) % 4, lengths)
    profiles, judge = placed(hands, seed)
    found, changes = segment_pages(profiles, judge, 0)
    assert np.array_equal(found.groups, hands)
    assert np.array_equal(changes > 0, np.diff(hands) != 0)


@pytest.mark.parametrize("sizes", [[1], [2], [1, 1], [150], [140, 3], [60, 60, 60], [3] * 50, [5, 1, 4, 1]], ids=str)
def test_clusters_are_the_hands(device, sizes):
    hands = np.repeat(np.arange(len(sizes)), sizes)
    found = cluster_pages(*placed(hands, device=device), 0, device)
    assert np.array_equal(found.groups, hands)
    assert (found.odds > 0).all()


def test_one_page_by_a_clearly_other_hand_is_a_change():
    hands = np.repeat([0, 1, 0, 2], [6, 1, 6, 6])
    assert np.array_equal(segment_pages(*placed(hands), 0)[0].groups, hands)


def test_strangers_have_poor_odds(device):
    hands = np.repeat(np.arange(8), 4)
    (profiles, judge), known = placed(hands), np.array([0, 1, 4, 8, 9, 10])
    best, odds = identify_pages(profiles, profiles[known], hands[known], judge, device)
    assert np.array_equal(hands[known[best]][:12], hands[:12])
    assert np.array_equal(odds > 0, hands < 3)


def test_the_gap_between_means_is_the_mean_gap_less_noise():
    profiles, judge = placed(np.repeat([0, 1], 40))
    first, second = group_means(profiles, np.repeat([0, 1], 40))[:, judge.axes :]
    means = features(np.repeat([0, 1], 40))[:, 0].reshape(2, 40, -1).mean(axis=1)
    gap = first[-1] + second[-1] - 2 * first[:-1] @ second[:-1]
    assert gap == pytest.approx(np.sum((means[0] - means[1]) ** 2) + 0.01, rel=0.2)
