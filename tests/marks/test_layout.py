"""What the marks owe to the page's layout: its turn, its decoration, and the notes of a manuscript."""

from types import SimpleNamespace

import cv2
import numpy as np
import pytest

from gpustroke.config import load_settings
from gpustroke.pipeline import marks as marks_analysis
from gpustroke.pipeline.work import PageWork
from gpustroke.records import CORNERS, Guidance, Zone
from gpustroke.synthetic.marks import marked_sheet
from tests.marks.drawing import STEPS, analyzed, with_lines


@pytest.mark.parametrize("quarter_turns", [1, 2, 3])
def test_a_turned_page_is_measured_along_its_lines_in_the_coordinates_of_the_image(page, quarter_turns):
    sheet = marked_sheet("", page, np.random.default_rng(5), ["plain", "bracket"])
    upright, turned = analyzed(sheet.image), analyzed(np.rot90(sheet.image, quarter_turns).copy())
    assert len(upright.marks) == len(sheet.truth["marks"])
    assert turned.marks[["kind", "margin"]].equals(upright.marks[["kind", "margin"]])
    np.testing.assert_allclose(turned.marks["lean"], upright.marks["lean"], atol=1)
    for box, turned_box in zip(upright.marks[CORNERS].to_numpy(), turned.marks[CORNERS].to_numpy(), strict=True):
        inside = np.zeros(sheet.mask.shape, bool)
        inside[box[1] : box[3] + 1, box[0] : box[2] + 1] = True
        y, x = np.nonzero(np.rot90(inside, quarter_turns))
        assert turned_box == pytest.approx([x.min(), y.min(), x.max(), y.max()], abs=2)
    near_marks = np.rot90(cv2.dilate(sheet.mask.view(np.uint8), np.ones((9, 9), np.uint8)), quarter_turns)
    heads = turned.mark_strokes[["y0", "x0"]].round().astype(int).to_numpy()
    assert near_marks[*heads.T].all()


def test_a_ruled_frame_is_no_mark_but_a_line_beside_it_is(page):
    ruled = [x + 1j * (20 + 1300 * STEPS) for x in (page.left - 8, page.right + 8)]
    drawn = 100 + 1j * (300 + 200 * STEPS) + 2 * np.sin(7 * STEPS)
    (mark,) = analyzed(with_lines(page, *ruled, drawn, width=3, darkness=0.25)).marks.itertuples()
    assert (mark.y0, mark.y1) == pytest.approx((300, 500), abs=8)


def test_ruling_and_paint_in_incunables_are_not_marks(data):
    counts = [len(analyzed(path).marks) for path in data.glob("marks/early-unmarked/*.webp")]
    assert len(counts) == 6
    assert sum(counts) <= 3


def test_the_notes_of_a_manuscript_are_its_only_marks(data):
    marks = analyzed(data / "faults/pages/marginalia-missed.webp").marks
    middles = [(1640, 693), (1610, 943), (1645, 1115), (1535, 1620), (1548, 1843), (1560, 2103)]
    assert list(marks["kind"]) == ["writing"] * 6
    assert list(marks["margin"]) == ["right"] * 6
    for mark, (x, y) in zip(marks.itertuples(), middles, strict=True):
        assert ((mark.x0 + mark.x1) / 2, (mark.y0 + mark.y1) / 2) == pytest.approx((x, y), abs=20)


def test_a_users_zones_say_which_notes_a_manuscript_has(data):
    scan = analyzed(data / "faults/pages/marginalia-missed.webp").scan
    boxes = (110, 320, 1490, 2200), (1495, 870, 1800, 1170)
    text, note = ([(x0, y0), (x1, y0), (x1, y1), (x0, y1)] for x0, y0, x1, y1 in boxes)
    zones = Zone("MainZone", np.array(text)), Zone("MarginTextZone", np.array(note))
    marks = marks_analysis.run(PageWork(scan, load_settings(), "cpu", Guidance(zones=zones)))["marks"]
    assert list(marks["kind"]) == ["writing"]
    assert [marks[corner][0] for corner in CORNERS] == pytest.approx([1508, 900, 1785, 1150], abs=15)


def test_rubrics_and_pale_brown_words_in_a_manuscript_are_no_pencil_lines(data):
    (path,) = data.glob("layout/images/bnf-lat-13388/*f26.*")
    assert "text" not in set(analyzed(path).marks["margin"])


def test_a_pencil_line_beside_handwriting_is_a_mark(data):
    image = analyzed(data / "faults/pages/marginalia-missed.webp").scan.colour
    drawn = 1560 + 1j * (1220 + 300 * STEPS) + 4 * np.sin(7 * STEPS)
    marks = analyzed(with_lines(SimpleNamespace(light=image), drawn, width=4, darkness=0.25)).marks
    (line,) = marks.query("margin == 'right' and kind != 'writing'").itertuples()
    assert (line.y0, line.y1) == pytest.approx((1220, 1520), abs=15)
