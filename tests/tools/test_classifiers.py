import sys
from importlib.machinery import ModuleSpec
from itertools import combinations
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.datasets import make_blobs
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import minmax_scale
from sklearn.svm import SVC
from sklearn.utils.estimator_checks import check_estimator

from gpustroke.backend.svm import fit_pairs
from gpustroke.learning.knn import ScaledKnn
from gpustroke.learning.recogniser import Recogniser
from gpustroke.learning.svm import DagSvm


def blobs(classes, seed=0, spread=4.0, count=200):
    return make_blobs(count, 5, centers=classes, cluster_std=spread, random_state=seed)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
@pytest.mark.parametrize("estimator", [DagSvm(), ScaledKnn(), Recogniser(features=10, C=10, gamma=0.5)], ids=repr)
def test_scikit_learn_accepts_the_estimator(estimator):
    results = check_estimator(estimator, on_fail=None)
    assert len(results) > 40
    assert [(result["check_name"], result["exception"]) for result in results if result["status"] == "failed"] == []


@pytest.mark.parametrize("classes", [2, 3, 5])
def test_each_pair_is_the_machine_that_scikit_learn_fits_to_it_alone(classes, device):
    X, y = blobs(classes)
    scaled, weights = minmax_scale(X, (-1, 1)), {code: 1 + code / 2 for code in range(classes)}
    found = DagSvm(5, 0.7, weights, device).fit(X, y).pairwise_decisions(X)
    for pair, members in enumerate(combinations(range(classes), 2)):
        rows = np.isin(y, members)
        alone = SVC(C=5, gamma=0.7, class_weight={code: weights[code] for code in members}).fit(scaled[rows], y[rows])
        assert found[:, pair] == pytest.approx(alone.decision_function(scaled), abs=0.02)


def test_the_loop_over_pairs_for_cuml_gives_the_same_machines(monkeypatch):
    """scikit-learn's binary SVC stands in for cuML's, whose attributes it shares."""
    stand_in = SimpleNamespace(SVC=lambda output_type, **given: SVC(**given), __spec__=ModuleSpec("cuml", None))
    monkeypatch.setitem(sys.modules, "cuml", stand_in)
    monkeypatch.setitem(sys.modules, "cuml.svm", stand_in)
    X, y = blobs(4)
    looped, at_once = (fit_pairs(X, y, np.array([1, 2, 0.5, 1]), 1.0, 0.05, device) for device in ("cuda", "cpu"))
    assert looped[0] == pytest.approx(at_once[0], abs=0.02)
    assert looped[1] == pytest.approx(at_once[1], abs=0.02)


def test_one_fitted_machine_predicts_the_same_on_either_device(device):
    X, y = blobs(4)
    machine = DagSvm(device="cpu").fit(X, y)
    expected = machine.class_scores(X)
    assert machine.set_params(device=device).class_scores(X) == pytest.approx(expected, abs=1e-8)


@given(st.integers(0, 1000), st.integers(2, 6))
def test_the_label_is_the_leaf_of_the_dag(seed, classes):
    rng = np.random.default_rng(seed)
    X, y = rng.normal(size=(60, 3)), np.arange(60) % classes
    machine, queries = DagSvm(10, 2).fit(X, y), rng.normal(size=(40, 3))
    for decisions, label in zip(machine.pairwise_decisions(queries), machine.predict(queries), strict=True):
        by_pair, left = dict(zip(combinations(range(classes), 2), decisions, strict=True)), list(range(classes))
        while len(left) > 1:
            left.pop(0 if by_pair[left[0], left[-1]] > 0 else -1)
        assert label == left[0]


def test_knn_votes_as_scikit_learn_does():
    X, y = blobs(3)
    scaled = minmax_scale(X, (-1, 1))
    expected = KNeighborsClassifier(7).fit(scaled, y).predict_proba(scaled)
    assert ScaledKnn(7).fit(X, y).class_scores(X) == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize("classifier", ["svm", "knn"])
def test_class_weights_save_a_rare_class(classifier):
    rng = np.random.default_rng(0)
    y = np.arange(330) < 30
    X, rare = rng.normal(size=(330, 2)) + y[:, None], rng.normal(size=(500, 2)) + 1
    recalls = [Recogniser(classifier, balanced=flag).fit(X, y).predict(rare).mean() for flag in (False, True)]
    assert recalls[1] > max(0.55, recalls[0] + 0.2)


@pytest.mark.parametrize("classifier", ["svm", "knn"])
def test_confidence_is_calibrated_and_belongs_to_the_label(classifier):
    X, y = blobs(4, spread=6, count=4000)
    recogniser = Recogniser(classifier).fit(X[:1000], y[:1000])
    probabilities, labels = recogniser.predict_proba(X[1000:]), recogniser.predict(X[1000:])
    assert (probabilities.argmax(axis=1) == labels).all()
    confidence, is_right = probabilities.max(axis=1), labels == y[1000:]
    for half in (confidence < np.median(confidence), confidence >= np.median(confidence)):
        assert confidence[half].mean() == pytest.approx(is_right[half].mean(), abs=0.06)


def test_idle_features_are_halved_away():
    rng, y = np.random.default_rng(0), np.arange(120) % 3
    X = rng.normal(size=(120, 24))
    X[:, [5, 17]] += 3 * np.column_stack([y == 1, y == 2])
    selected = Recogniser().fit(X, y).selected_
    assert {5, 17} <= set(selected) and len(selected) <= 6


def test_the_search_finds_the_narrow_kernel_that_a_chequerboard_needs():
    X = np.random.default_rng(0).uniform(0, 3, (900, 2))
    y = X.astype(int).sum(axis=1) % 2
    searched, fixed = (
        model.fit(X[:400], y[:400]).score(X[400:], y[400:]) for model in (Recogniser(), Recogniser(C=1, gamma=0.1))
    )
    assert searched > 0.88 > 0.7 > fixed


@pytest.mark.parametrize("share", [0, 0.05, 0.2])
def test_abstaining_takes_the_share_that_is_asked_for(share):
    X, y = blobs(3, spread=1, count=3000)
    recogniser = Recogniser(C=10, gamma=0.1, abstain=share).fit(X[:600], y[:600])
    assert (recogniser.novelty(X[600:], y[600:]) > 1).mean() == pytest.approx(share, rel=0.3)


def test_an_unseen_class_is_novel_and_a_seen_one_is_not():
    X, y = blobs(4, spread=1, count=800)
    is_training = (y < 3) & (np.arange(800) < 400)
    recogniser = Recogniser().fit(X[is_training], y[is_training])
    is_novel = recogniser.novelty(X, recogniser.predict(X)) > 1
    assert is_novel[y == 3].mean() > 0.95 and is_novel[(y < 3) & ~is_training].mean() < 0.03
