"""Finding the lines of a page, and sharing them out among hands."""

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import gpustroke
from gpustroke.hands.within.linking import link_parts
from gpustroke.hands.within.model import LineModel, line_model
from gpustroke.hands.within.parting import part_page
from gpustroke.hands.within.samples import INK, Samples, Sums
from gpustroke.synthetic.scribes import SCRIBES

PITCH, FIRST_MIDDLE = 2.6 * 24, 3 * 24  # px, as simulated scribes write


def lines_of(image):
    return gpustroke.analyze(image, analyses="hands", device="cpu").lines


def test_lines_are_found_where_they_were_written():
    lines = lines_of(SCRIBES["bede"].write(0, 6))
    assert lines["line"].tolist() == list(range(6))
    assert ((lines["y0"] + lines["y1"]) / 2).tolist() == pytest.approx(FIRST_MIDDLE + PITCH * np.arange(6), abs=5)
    assert (abs(lines["x0"] - 2.3 * 24) < 20).all() and (abs(lines["x1"] - 30 * 24) < 24).all()


def test_columns_are_read_one_after_the_other():
    lines = lines_of(np.hstack([SCRIBES["bede"].write(seed, 12, 12) for seed in range(2)]))
    assert (lines["x0"] > 500).tolist() == [False] * 12 + [True] * 12
    assert (lines["y0"].diff().drop(index=[0, 12]) > 0).all()


def test_a_blank_page_has_the_table_without_rows():
    lines = lines_of(np.full((200, 300), 230, np.uint8))
    assert lines.empty and {"line", "x0", "ink_depth"} <= set(lines)


def test_the_hue_of_the_ink_does_not_depend_on_the_paper():
    cover = (230 - SCRIBES["bede"].write(0, 3)[..., None]) / 190
    brown, grey = np.array([0.6, 0.4, 0.25]), np.full(3, 0.4)
    pages = [
        (paper * ink**cover).astype(np.uint8) for ink in (brown, grey) for paper in (np.full(3, 240), [230, 200, 150])
    ]
    found = [lines_of(page)["ink_brownness"].median() for page in pages]
    densities = -np.log(brown)
    assert found == pytest.approx([(densities[2] - densities[0]) / densities.mean()] * 2 + [0, 0], abs=0.15)


def test_a_page_on_its_side_has_the_same_lines(data):
    page = cv2.imread(str(data / "hands/codex/f21v.webp"))[::2, ::2, ::-1]
    upright, turned = lines_of(page), lines_of(np.rot90(page))
    assert len(upright) == len(turned) == 25
    assert turned["x0"].tolist() == pytest.approx(upright["y0"].tolist(), abs=4)


def written(hands, seed):
    """Lines by these hands, whose styles lie as far apart as those of two manuscripts."""
    axes, random = len(line_model().spreads), np.random.default_rng(seed)
    styles = np.random.default_rng(0).normal(0, (2.5 / axes) ** 0.5, (hands.max() + 1, axes))[hands]
    noise = random.normal(0, (0.7 / axes) ** 0.5, styles.shape)
    return Samples.of_lines(styles + noise, np.zeros((len(hands), len(INK))), np.full(len(hands), 150))


@given(runs=st.lists(st.tuples(st.integers(0, 2), st.integers(4, 12)), min_size=1, max_size=4), seed=st.integers(0, 99))
def test_runs_of_lines_are_told_apart_and_a_hand_may_return(runs, seed):
    hands = np.repeat(*np.transpose(runs))
    found = part_page(written(hands, seed), line_model(), 0).numbers
    assert ((found[:, None] == found) == (hands[:, None] == hands)).all()


def test_one_odd_line_is_no_hand():
    assert not part_page(written(np.array([0] * 6 + [1] + [0] * 6), 0), line_model(), 0).numbers.any()


@given(pages=st.lists(st.lists(st.integers(0, 5), min_size=1, max_size=2, unique=True), min_size=1, max_size=12))
def test_a_hand_keeps_its_number_through_a_book(pages):
    hands, counts = np.concatenate(pages), np.array([len(page) for page in pages])
    parts = Sums.stack([written(np.full(8, hand), seed).summed() for seed, hand in enumerate(hands)])
    turns = np.column_stack([counts.cumsum() - counts, counts.cumsum() - 1])
    found, chances = link_parts(parts, np.repeat(np.arange(len(pages)), counts), turns, line_model(), 0)
    assert ((found[:, None] == found) == (hands[:, None] == hands)).all() and (chances > 0.5).all()


def test_among_many_hands_the_work_grows_only_with_the_pages(monkeypatch):
    pairs, odds_across = [], LineModel.odds_across

    def counted(model, first, second):
        pairs[-1] += (odds := odds_across(model, first, second)).size
        return odds

    monkeypatch.setattr(LineModel, "odds_across", counted)
    for count in (60, 240):
        hands = np.tile(np.arange(count), 2)  # each returns once, long after
        parts = Sums.stack([written(np.full(8, hand), seed).summed() for seed, hand in enumerate(hands)])
        pairs.append(0)
        pages = np.arange(len(hands))
        found = link_parts(parts, pages, np.column_stack([pages, pages]), line_model(), 0)[0]
        assert found.tolist() == hands.tolist()
    assert pairs[1] < 6 * pairs[0]
