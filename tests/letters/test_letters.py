import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage

import gpustroke
from docs.draw_letters import BAND, PEN, RING, H, bar, stem, write_line
from gpustroke.strokes.letters import describe_letters
from gpustroke.strokes.letters.upright import UprightPage

NEED_A_LINE = ["disjunctive", "close_ranked", "ligature", "short", "long", "descendent", "high", "low"]


def analyzed(ink):
    page = gpustroke.analyze(ink, device="cpu")
    return page.tables, page.ink


def letters(ink, *boxes):
    return describe_letters(*analyzed(ink), np.array(boxes), ["a"] * len(boxes))


def scribble(seed):
    rng, ink = np.random.default_rng(seed), np.zeros((120, 160), np.uint8)
    cv2.polylines(ink, list(rng.integers(-5, 150, (3, 3, 2), np.int32)), False, 1, int(rng.integers(1, 8)))
    return ink.astype(bool)


@pytest.mark.parametrize("skews", [(0, 0), (3, -4), (-12, 12)])
def test_two_columns_have_their_own_baselines(skews):
    lines = [write_line(RING, skew=skew)[0] for skew in skews]
    pitch, drop, width = 2 * BAND, 50, lines[0].shape[1]
    ink = np.zeros((len(lines[0]) + 4 * pitch, 2 * width - 2 * BAND), bool)
    truths = []
    for column, (line, skew) in enumerate(zip(lines, skews, strict=True)):
        for top in np.arange(4) * pitch + column * drop:
            left, slope = column * (width - 2 * BAND), np.tan(np.radians(skew))
            ink[top : top + len(line), left : left + width] |= line
            offsets = np.linspace(-8, 7, 12) * BAND
            ys = top + 3.5 * BAND + (BAND + PEN / 2) * np.hypot(1, slope) + slope * offsets
            truths += [(left + 12 * BAND + offset, y, slope) for offset, y in zip(offsets, ys, strict=True)]
    x, y, slopes = np.array(truths).T
    tables, ink = analyzed(ink)
    found = UprightPage.of(tables, ink).lines.at(x, y - BAND / 2, np.full(len(x), BAND))
    assert np.abs(found[1] - y).max() < 0.15 * BAND
    assert np.abs(found[1] - found[0] - BAND - PEN).max() < 0.25 * BAND
    assert np.median(np.abs(found[2] - slopes)) < 0.02


def test_a_crop_and_a_row_of_plain_strokes_have_no_line():
    ink, box = write_line(H)
    x0, y0, x1, y1 = box.astype(int)
    hatching = np.zeros((200, 1500), bool)
    hatching[70:130] = np.arange(1500) % 30 < 7
    for sample in (ink[y0 - 9 : y1 + 9, x0 - 9 : x1 + 9], hatching):
        features = UprightPage.of(*analyzed(sample)).describe_formations()
        assert [name for name, column in features.items() if np.isnan(column).any()] == NEED_A_LINE
        assert all(np.isnan(features[name]).all() for name in NEED_A_LINE)


def test_sheets_and_drawings_have_no_line(data):
    paths = [*sorted(data.glob("sheets/endings/images/*/*"))[::7], *data.glob("drawings/*.png")]
    assert len(paths) > 3
    for path in paths:
        page = gpustroke.analyze(path, device="cpu")
        assert np.isnan(UprightPage.of(page.tables, page.ink).describe_formations()["high"]).all(), path


def test_a_letter_that_touches_its_neighbour_is_described_as_if_alone():
    alone, box = write_line(H)
    joined, _ = write_line([*H, bar(0.22, 0.7, 1.2), stem(x=1.2)])
    one, other = letters(alone, box), letters(joined, box)
    assert (one["ligature"], other["ligature"]) == (0, 1)
    assert (other["strokes"], other["knots"], other["holes"]) == (5, 2, 0)
    for name in ("straight", "bent", "vertical", "horizontal", "high", "descendent", "centered", "discontinuous"):
        assert one[name] == other[name], name


def test_a_neighbour_that_reaches_into_the_box_is_left_out():
    ink, box = write_line(RING)
    assert ink[:, int(box[0] - 0.29 * BAND) + 1].any()
    sliver = letters(ink, box + np.array([-0.29 * BAND, 0, 0, 0]))
    assert (sliver["strokes"], sliver["holes"], sliver["discontinuous"]) == (1, 1, 0)


def test_a_ring_cut_anywhere_is_one_open_stroke():
    ink = cv2.circle(np.zeros((100, 100), np.uint8), (50, 50), 30, 1, 5).astype(bool)
    found = letters(ink, [35, 0, 99, 99], [0, 35, 99, 99], [0, 0, 65, 99], [0, 0, 99, 65])
    assert [found[name].tolist() for name in ("strokes", "holes", "reservoirs")] == [[1] * 4, [0] * 4, [1] * 4]


@pytest.mark.parametrize("ink", [np.zeros((1, 1), bool), np.zeros((40, 40), bool), scribble(0)])
def test_boxes_without_ink_have_no_strokes_and_no_answers(ink):
    found = letters(ink, [-50, -50, -9, -9], [900, 0, 1e30, 30], [3.2, 3.2, 3.4, 3.4])
    assert not found["strokes"].any() and not found["reservoirs"].any()
    assert np.isnan(found["centered"]).all() and np.isnan(found["ligature"]).all()
    none = letters(ink)
    assert list(none) == list(found) and {len(column) for column in none.values()} == {0}


@given(st.integers(0, 10**6))
def test_a_box_around_a_lone_formation_gives_its_features(seed):
    labels = ndimage.label(scribble(seed), np.ones((3, 3)))[0]
    tables, ink = analyzed(labels == np.bincount(labels.ravel())[1:].argmax() + 1)
    boxed = describe_letters(tables, ink, [[-9, -9, 200, 200]], [""])
    formation = {**tables["formations"], **UprightPage.of(tables, ink).describe_formations()}
    for name in formation.keys() & boxed.keys() - {"x0", "y0", "x1", "y1", "ligature"}:
        np.testing.assert_array_equal(boxed[name], formation[name], name)


@given(st.integers(0, 10**6))
def test_holes_in_any_box_are_those_that_scipy_finds(seed):
    tables, ink = analyzed(scribble(seed))
    corners = np.sort(np.random.default_rng(seed).integers(0, 120, (8, 2, 2)), axis=1).reshape(-1, 4)
    found = describe_letters(tables, ink, corners, [""] * 8)
    for row, (x0, y0, x1, y1) in enumerate(corners):
        crop = ink[y0 : y1 + 1, x0 : x1 + 1]
        holes = ndimage.label(np.pad(~crop, 1, constant_values=True))[1] - 1
        # A second piece may be taken for a neighbour's, with its holes.
        assert found["holes"][row] == holes or ndimage.label(crop, np.ones((3, 3)))[1] > 1
    assert (found["straight"] + found["bent"] <= found["strokes"]).all()
