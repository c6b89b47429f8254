import cv2
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import gpustroke
from gpustroke.config import load_settings
from gpustroke.pipeline import marks as marks_analysis
from gpustroke.pipeline.work import PageWork
from gpustroke.records import Guidance, Zone
from gpustroke.synthetic.marks import MEDIA, marked_sheet
from gpustroke.synthetic.marks_print import printed_page
from tests.marks.drawing import STEPS, analyzed, matched_kinds, with_lines


@pytest.mark.parametrize("medium", MEDIA)
def test_marks_in_every_medium_are_found_and_sorted(page, medium):
    sheet = marked_sheet("", page, np.random.default_rng(3), ["plain", "bracket"], medium)
    truth, found = pd.DataFrame(sheet.truth["marks"]), analyzed(sheet.image).marks
    true_kinds, kinds = matched_kinds(found, truth)
    assert kinds == true_kinds
    assert len(kinds) == len(found) == len(truth)


@pytest.mark.parametrize("seed", range(4))
def test_rules_side_notes_foxing_and_show_through_are_not_marks(seed):
    rng = np.random.default_rng(seed)
    assert analyzed(marked_sheet("", printed_page(rng, 13 + 2 * seed), rng, []).image).marks.empty


def test_an_underline_through_the_descenders_is_one_mark(page):
    y = page.baselines[6] + 4
    (mark,) = analyzed(with_lines(page, 220 + 460 * STEPS + 1j * y, width=4)).marks.itertuples()
    assert (mark.kind, mark.margin) == ("horizontal", "text")
    assert (mark.x0, mark.x1, (mark.y0 + mark.y1) / 2) == pytest.approx((218, 682, y), abs=8)
    assert mark.darkness == pytest.approx(0.35, abs=0.05)


def test_a_line_that_the_pencil_skipped_is_one_stroke(page):
    line = 100 + 10 * STEPS + 1j * (300 + 240 * STEPS)
    (mark,) = analyzed(with_lines(page, line[:95], line[105:])).marks.itertuples()
    assert (mark.kind, mark.strokes) == ("vertical", 1)
    assert mark.length_px == pytest.approx(245, abs=5)


@pytest.mark.parametrize("opening", [14, 25, 40])
def test_crossing_lines_are_split_into_the_strokes_that_were_drawn(page, opening):
    turns = np.exp(1j * np.radians([90 - opening / 2, 90 + opening / 2]))
    result = analyzed(with_lines(page, *(90 + 400j + 200 * (STEPS - 0.5) * turn for turn in turns)))
    assert list(result.marks["kind"]) == ["multi-stroke"]
    assert sorted(result.mark_strokes["direction"]) == pytest.approx(np.angle(turns, deg=True), abs=1.5)


def test_a_tick_is_a_symbol_and_a_square_bracket_is_vertical(page):
    tick = 90 + 300j + np.concatenate([12 * (1 + 1j) * STEPS, 12 + 12j + (22 - 45j) * STEPS])
    bracket = 100 + 600j + np.concatenate([25 * (1 - STEPS), 180j * STEPS, 180j + 25 * STEPS])
    marks = analyzed(with_lines(page, tick, bracket, width=4)).marks
    assert list(marks["kind"]) == ["symbol", "vertical"]
    assert marks["bracket"][1] == pytest.approx(90, abs=12)


def test_double_scoring_is_two_marks_in_one_group(page):
    line = 1j * (300 + 200 * STEPS) + 2 * np.sin(7 * STEPS)
    marks = analyzed(with_lines(page, line + 90, line + 106, line + 100 + 400j)).marks
    assert list(marks["kind"]) == ["vertical"] * 3
    assert list(marks["group_size"]) == [2, 2, 1]
    np.testing.assert_allclose(marks["group_spacing"] * marks["letter_px"], [16, 16, np.nan], atol=1)


def test_zones_keep_only_the_marks_in_margin_zones(page):
    line = 1j * (300 + 200 * STEPS) + 2 * np.sin(7 * STEPS)
    result = analyzed(with_lines(page, line + 100, line + 820))
    left, right = (np.array([(x0, 0), (x1, 0), (x1, 1300), (x0, 1300)]) for x0, x1 in ((0, 775), (775, 925)))
    for zones, expected in (([Zone("MainZone", left), Zone("MarginTextZone", right)], ["right"]), ([], [])):
        work = PageWork(result.scan, load_settings(), "cpu", Guidance(zones=tuple(zones)))
        marks = marks_analysis.run(work)["marks"]
        assert list(marks["margin"]) == expected


def test_the_thesis_chain_finds_a_line_in_the_margin(page):
    marks = analyzed(with_lines(page, 100 + 1j * (300 + 200 * STEPS)), config="thesis").marks
    line = pd.DataFrame([{"kind": "vertical", "x0": 98, "y0": 298, "x1": 102, "y1": 502}])
    assert matched_kinds(marks, line) == (["vertical"], ["vertical"])


def test_a_mark_on_a_leaf_without_print_has_no_size_in_letters():
    leaf = np.full((1400, 1000), 220, np.uint8)
    cv2.ellipse(leaf, (500, 600), (30, 140), 0, 100, 260, 150, 5, cv2.LINE_AA)
    marks = analyzed(leaf).marks
    assert list(marks["kind"]) == ["vertical"]
    assert marks[["letter_px", "width", "text_distance_px", "margin"]].isna().all(axis=None)


@given(st.integers(1, 70), st.integers(1, 70), st.integers(0, 255), st.sampled_from(["default", "thesis"]))
def test_any_small_image_gives_all_columns_and_boxes_within_it(height, width, spread, config):
    image = 255 - np.random.default_rng(spread).integers(0, spread + 1, (height, width)).astype(np.uint8)
    marks = analyzed(image, config=config).marks
    assert {"mark", "kind", "intensity", "bend", "head_taper", "group"} <= set(marks)
    assert ((marks["x0"] >= 0) & (marks["x1"] < width) & (marks["y0"] >= 0) & (marks["y1"] < height)).all()


def test_a_page_has_the_same_marks_on_either_device(page, device):
    sheet = marked_sheet("", page, np.random.default_rng(4), ["plain"])
    found = gpustroke.analyze(sheet.image, analyses="marks", device=device).marks
    assert len(matched_kinds(found, pd.DataFrame(sheet.truth["marks"]))[0]) == len(sheet.truth["marks"])


def test_simulated_marks_on_real_pages(data):
    truth = pd.read_csv(data / "marks/simulated/marks.csv").query("page.str.endswith('-0.jpg')")
    found = {name: analyzed(data / "marks/simulated/images" / name).marks for name in truth["page"].unique()}
    pairs = np.hstack([matched_kinds(found[name], rows) for name, rows in truth.groupby("page")])
    assert pairs.shape[1] >= max(0.95 * len(truth), 0.9 * sum(map(len, found.values())))
    assert np.mean(pairs[0] == pairs[1]) >= 0.95


def test_real_pages_without_marks(data):
    counts = [len(analyzed(path).marks) for path in data.glob("marks/unmarked/*.jpg")]
    assert len(counts) == 8
    assert sum(counts) <= 4


@pytest.mark.parametrize(
    ("name", "notes"),
    [
        ("setaf-21_bb434_default", [(222, 899), (440, 838)]),
        ("setaf-39_a089f_default", [(347, 766)]),
        ("nubis-1f71_1643_1", [(800, 110), (930, 120), (1320, 200)]),
    ],
)
def test_real_notes_are_found(data, name, notes):
    marks = analyzed(data / f"marks/real/{name}.jpg").marks
    assert all(len(marks.query(f"x0 < {x} < x1 and y0 < {y} < y1")) for x, y in notes)
    assert len(marks) <= len(notes) + 2
