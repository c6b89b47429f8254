import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist
from sklearn.metrics import average_precision_score

from gpustroke.backend.arrays import to_device
from gpustroke.learning import neighbours, retrieval


@pytest.fixture(autouse=True)
def small_blocks(monkeypatch):
    monkeypatch.setattr(retrieval, "_PAIRS_A_BLOCK", 5000)
    monkeypatch.setattr(retrieval, "_TILE_SIDE", 32)


@given(st.integers(0, 99), st.integers(1, 700), st.integers(1, 40))
def test_nearest_equals_a_full_sort(device, seed, count, top):
    items = np.random.default_rng(seed).integers(0, 6, (count, 3)).astype(np.float32)
    placed = to_device(items, device)
    numbers, distances = retrieval.nearest(placed, placed, top, retrieval.manhattan, np.arange(count))
    full = cdist(items, items, "cityblock")
    np.fill_diagonal(full, np.inf)
    expected = np.argsort(full, axis=1, kind="stable")[:, : min(top, count - 1)]
    assert np.array_equal(numbers, expected)
    assert np.array_equal(distances, np.take_along_axis(full, expected, 1))


def test_cosine_equals_scipy(device):
    vectors = np.random.default_rng(0).normal(size=(30, 8)).astype(np.float32)
    units = retrieval.unit_rows(to_device(vectors, device))
    distances = retrieval.nearest(units, units, 30)[1]
    assert distances == pytest.approx(np.sort(cdist(vectors, vectors, "cosine")), abs=1e-5)


@given(st.integers(0, 99))
def test_average_precision_equals_scikit_learn(seed):
    random = np.random.default_rng(seed)
    vectors, labels = retrieval.unit_rows(random.normal(size=(90, 4))), np.append(random.integers(0, 5, 89), 9)
    first_ranks, precisions = retrieval.rank_matches(retrieval.distance_blocks(vectors, vectors), labels)
    others = np.arange(90) != 70
    right, likeness = labels[others] == labels[70], vectors[others] @ vectors[70]
    assert precisions[70] == pytest.approx(average_precision_score(right, likeness))
    assert first_ranks[70] == 1 + np.sum(likeness > likeness[right].max())
    assert retrieval.retrieval_scores(first_ranks, precisions)["queries"] == 89


def test_a_blind_descriptor_finds_nothing_first():
    blocks = retrieval.distance_blocks(np.ones((6, 1)), np.ones((6, 1)))
    assert retrieval.retrieval_scores(*retrieval.rank_matches(blocks, np.array(list("aabbcc"))))["top1"] == 0


@pytest.mark.parametrize("copies", [1, 20])
def test_the_graph_finds_the_exact_neighbours_also_among_copies(monkeypatch, copies):
    monkeypatch.setattr(neighbours, "_PAIRS_A_VECTOR", 10)
    random = np.random.default_rng(0)
    items = random.normal(size=(50, 64)).repeat(12, axis=0) + random.normal(size=(600, 64))
    items, own = retrieval.unit_rows(np.float32(items)), np.arange(600)
    items[:copies] = items[0]
    numbers, distances = neighbours.near_neighbours(items, items, 5, own)
    assert (numbers != own[:, None]).all()
    assert distances == pytest.approx(1 - np.vecdot(items[numbers], items[:, None]), abs=1e-5)
    assert np.isclose(distances, retrieval.nearest(items, items, 5, own=own)[1], atol=1e-5).mean() > 0.98
