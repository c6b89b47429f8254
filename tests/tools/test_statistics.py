import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest
from sklearn.metrics import balanced_accuracy_score

from gpustroke.errors import UsageError
from gpustroke.learning.clustered_intervals import accuracy_figures
from gpustroke.learning.f_scores import f_scores, halvings
from gpustroke.learning.group_folds import deal_folds, even_sample
from gpustroke.tools.evaluation import assign_folds, calibration_error, cross_validate
from gpustroke.tools.groupings import regroup
from gpustroke.tools.model import ToolModel
from gpustroke.tools.recipe import Recipe
from gpustroke.tools.votes import ending_labels, vote
from tests.tools.conftest import QUICK
from tests.tools.sheets import random_samples

NO_PAGES = pd.DataFrame({"page": [], "truth": [], "group": []}, dtype="str")


def test_the_f_score_is_equation_4_21():
    # Means 2 and 6 about 4, and a variance of 2 in each class.
    assert f_scores(np.array([[1.0], [3], [5], [7]]), np.array([0, 0, 1, 1])) == pytest.approx([(4 + 4) / (2 + 2)])
    assert halvings(24) == [24, 12, 6, 3]


@given(st.lists(st.integers(2, 9), min_size=2, max_size=6), st.integers(2, 6), st.integers(0, 99))
def test_folds_keep_groups_whole_and_spread_each_class(groups_by_class, count, seed):
    of_group = np.repeat(np.arange(len(groups_by_class)), groups_by_class)
    groups = np.repeat(np.arange(len(of_group)), np.random.default_rng(seed).integers(1, 30, len(of_group)))
    table = pd.DataFrame({"label": of_group[groups], "group": groups})
    table["fold"] = deal_folds(of_group[groups], groups, count, seed)
    assert table.groupby("group")["fold"].nunique().max() == 1
    assert list(table.groupby("label")["fold"].nunique()) == list(np.minimum(groups_by_class, count))


def test_an_even_sample_keeps_small_classes_whole():
    labels = np.repeat([0, 1, 2], [500, 10, 300])
    assert list(np.bincount(labels[even_sample(labels, 110)])) == [50, 10, 50]


@pytest.mark.parametrize("right", [0, 31, 40])
def test_independent_samples_get_the_interval_of_clopper_and_pearson(right):
    truth = np.arange(40) % 2
    figures = accuracy_figures(truth, np.where(np.arange(40) < right, truth, -1), np.arange(40))
    assert figures["accuracy_interval"] == pytest.approx(binomtest(right, 40).proportion_ci(), abs=0.005)


def test_balanced_accuracy_and_chance():
    truth, found = np.repeat([0, 1, 2], [60, 30, 10]), np.random.default_rng(0).integers(0, 3, 100)
    figures = accuracy_figures(truth, found, np.arange(100) // 5)
    assert figures["balanced_accuracy"] == pytest.approx(balanced_accuracy_score(truth, found))
    assert (figures["chance"], figures["balanced_chance"]) == pytest.approx((0.6, 1 / 3))


def test_intervals_cover_the_truth_although_groups_differ():
    rng, groups, covered = np.random.default_rng(0), np.repeat(np.arange(8), 50), []
    for _ in range(300):
        is_right = rng.random(400) < rng.beta(6, 2, 8)[groups]
        low, high = accuracy_figures(groups % 2, np.where(is_right, groups % 2, -1), groups)[
            "balanced_accuracy_interval"
        ]
        covered.append(low <= 0.75 <= high)
    assert 0.91 < np.mean(covered) < 0.995


def test_without_a_class_signal_only_folds_by_page_stay_at_chance():
    scores = {"group": [], "ending": []}
    for seed in range(3):
        samples = random_samples(seed, pages=30, endings=6, signal=0)
        for split, found in scores.items():
            folds = assign_folds(samples.table, split, 3, False, seed)
            found.append(cross_validate(samples, NO_PAGES, folds, Recipe(**QUICK), "cpu").figures["accuracy"])
    assert np.mean(scores["group"]) < 0.6 and np.mean(scores["ending"]) > 0.85


def test_nothing_of_a_held_out_page_reaches_the_model_that_judges_it():
    samples, recipe = random_samples(0, pages=6, endings=10, signal=0.5), Recipe(C=10)
    folds = np.repeat([0, 0, 1, 1, 2, 2], 10)
    cases = cross_validate(samples, NO_PAGES, folds, recipe, "cpu").cases.sort_values("ending")
    _, novelty = ToolModel.fit(samples[folds != 0], recipe).judge(samples[folds == 0])
    assert list(cases["novelty"][:20]) == pytest.approx(novelty)


def test_a_model_without_signal_is_not_confident():
    model = ToolModel.fit(random_samples(0, pages=40, endings=5, signal=0), Recipe(**QUICK))
    assert model.judge(random_samples(1, pages=40, endings=5, signal=0))[0].max(axis=1).mean() < 0.65


def test_size_is_used_only_where_it_is_known_and_telling():
    samples = random_samples(0, pages=8, endings=10, signal=0.3, page_effect=0.1)
    samples.table["width_mm"] = np.where(samples.table["label"] == "0", 1, 3) * np.linspace(1, 1.1, 80)
    sized = ToolModel.fit(samples, Recipe(**QUICK))
    assert sized.ranking()["feature"][0] == "width_mm"
    samples.table["width_mm"] = np.nan
    sizeless = ToolModel.fit(samples, Recipe(**QUICK))
    assert sized.judge(samples)[0] == pytest.approx(sizeless.judge(samples)[0])
    samples.table["width_mm"] = np.tile(np.linspace(1, 2, 10), 8)
    assert "width_mm" not in set(ToolModel.fit(samples, Recipe(**QUICK)).ranking()["feature"])
    with pytest.raises(UsageError, match="size needs the resolution"):
        samples.table["width_mm"] = np.nan
        ToolModel.fit(samples, Recipe("size"))


def test_a_stub_without_a_body_is_judged_by_its_shape():
    samples = random_samples(0, pages=8, endings=10, signal=1, page_effect=0.1)
    full, shape = (ToolModel.fit(samples, Recipe(features, **QUICK)) for features in ("all", "endings"))
    samples.table["texture_along"] = np.nan
    assert full.judge(samples)[0] == pytest.approx(shape.judge(samples)[0])


def test_strokes_scanned_far_coarser_than_the_training_sheets_are_unknown():
    samples = random_samples(0, pages=8, endings=10, signal=1, page_effect=0.1)
    model = ToolModel.fit(samples, Recipe(**QUICK))
    samples.table["width_px"] = np.repeat([9, 11], 40)
    assert list(model.judge(samples)[1] > 1) == [True] * 40 + [False] * 40


def test_votes():
    endings = pd.DataFrame(
        {"page": "p", "stroke": [0, 0, 0, 1, 1, 1, 2], "formation": 0, "ending": range(7), "x": 0, "y": 0}
    )
    first = np.array([0.9, 0.4, 0.0, 0.2, 0.2, 0.2, np.nan])
    judged = (endings, ["a", "b"], np.column_stack([first, 1 - first]), np.array([0, 0, 2, 0, 2, 2, np.nan]))
    assert list(ending_labels(*judged)["label"]) == ["a", "b", "unknown", "b", "unknown", "unknown", "unknown"]
    strokes = vote(*judged, "stroke")
    assert list(strokes["label"]) == ["a", "unknown", "unknown"]
    assert list(strokes["confidence"]) == pytest.approx([0.65, np.nan, np.nan], nan_ok=True)
    assert strokes["nearest"][1] == "b" and pd.isna(strokes["nearest"][2])
    assert strokes[["endings", "votes", "unknown"]].to_numpy().tolist() == [[3, 1, 1], [3, 2, 2], [0, 0, 0]]


def test_the_calibration_error_is_the_gap_between_confidence_and_accuracy():
    cases = pd.DataFrame({"truth": "a", "label": ["a", "b", "a", "a"], "confidence": [0.95, 0.95, 0.65, 0.65]})
    assert calibration_error(cases) == pytest.approx((0.45 + 0.35) / 2)


def test_the_groupings_of_the_thesis():
    dry, fluid = (
        ["Black Chalk", "silver point pen", "metalpoint"],
        ["Reed pen", "reed pen (juniper)", "metal_nib", "brush"],
    )
    assert list(regroup(dry + fluid, "dry-fluid").values()) == ["dry"] * 3 + ["fluid"] * 4
    assert list(regroup(dry + fluid, "dry").values()) == dry + [""] * 4
    assert list(regroup(dry + fluid, "fluid").values()) == [""] * 3 + fluid
    assert list(regroup(dry + fluid, "reed-metal").values()) == ["", "", "", "reed", "", "metal-nib", ""]
    assert list(regroup(["pointed3", "Elliptic 1", "round"], "six-shapes").values()) == ["pointed", "elliptic", "round"]
    with pytest.raises(UsageError, match="cannot place 'Rötel'"):
        regroup(["Rötel", "brush"], "dry-fluid")
