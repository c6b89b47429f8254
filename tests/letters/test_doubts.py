"""Transcriptions that mislead, and pages that the lines set upright."""

from dataclasses import replace

import numpy as np
import pytest

import gpustroke
from gpustroke.collection.letters.drawing import printed_label
from gpustroke.geometry.courses import quarter_turns_of
from gpustroke.geometry.turning import Turn
from gpustroke.layout import maps
from gpustroke.letters.matching import Query
from gpustroke.letters.search_maps import NESTED, SearchMap
from gpustroke.letters.spelling import spell
from gpustroke.letters.transcribed import box_transcription
from gpustroke.pictures import lettering
from gpustroke.records import box_corners
from tests.letters.pages import ANNA, alto, true_labels, write_page

PAGE = ANNA.write(0, lines=8)
NO_POINTS = np.empty((0, 2))


def turned(quarters, **changes):
    grey = np.ascontiguousarray(np.rot90(PAGE.grey, quarters))
    upright = Turn.levelling(90 * quarters, grey.shape)
    back = upright.inverse.points
    lines = [replace(line, outline=back(line.outline), baseline=back(line.baseline)) for line in PAGE.lines]
    return grey, [replace(line, **changes) for line in lines], upright


@pytest.mark.parametrize("quarters", range(4))
def test_baselines_say_how_the_page_is_turned_unless_the_script_may_run_that_way(quarters):
    def said(**changes):
        grey, lines, _ = turned(quarters, **changes)
        return quarter_turns_of(lines, grey.shape)

    assert said() == quarters and said(text="") is None
    assert said(text="天地玄黃") == said(text="אבגד") == (None if quarters else 0)
    assert said(baseline=NO_POINTS) == (None if quarters % 2 else 0)


def test_a_transcribed_page_stays_upright_where_the_network_would_reverse_it(tmp_path, monkeypatch):
    monkeypatch.setattr(maps, "_look_for_turn", lambda picture, device: (maps._look(picture, device)[0], 2))
    image = write_page(tmp_path, "a.png", ANNA.write(0, lines=3))
    alone, transcribed = (
        gpustroke.analyze(image, zones=each, analyses="letters") for each in (None, tmp_path / "a.xml")
    )
    assert [page.tables["search_maps"]["placing"][0, 3] for page in (alone, transcribed)] == [2, 0]


@pytest.mark.parametrize("quarters", [1, 3])
def test_a_page_on_its_side_needs_no_baselines(quarters):
    grey, lines, upright = turned(quarters, baseline=NO_POINTS)
    letters = box_transcription(grey, lines)[0]
    assert np.sum(true_labels(PAGE, upright.boxes(box_corners(letters))) == letters["label"]) > 0.9 * len(PAGE.labels)


def test_a_line_with_its_neighbours_text_has_no_sure_letters_and_the_others_keep_theirs():
    lines = [*PAGE.lines[:7], replace(PAGE.lines[7], text=PAGE.lines[6].text)]
    letters = box_transcription(PAGE.grey, lines)[0]
    sure = letters["line"][letters["confidence"] >= 0.5]
    assert 7 not in sure and len(sure) > 0.97 * np.sum(PAGE.line_numbers < 7)


@pytest.mark.parametrize("length", [12, 90])
def test_a_single_line_of_any_length_gets_boxes_of_low_confidence(length):
    page = ANNA.write(0, lines=1, length=length)
    confidences = box_transcription(page.grey, page.lines)[0]["confidence"]
    assert len(confidences) > 0.9 * len(page.labels) and confidences.max() < 0.5


def test_an_editors_brackets_are_no_letters_and_words_keep_their_numbers():
    assert [(each.label, each.word) for each in spell("⟦a⟧ [ ] b[c]<")] == [("a", 0), ("b", 3), ("c", 3), ("<", 3)]


def test_a_margin_is_searched_though_the_zones_leave_it_out_of_the_ink(tmp_path):
    image, (height, width) = write_page(tmp_path, "a.png", PAGE), PAGE.grey.shape
    blocks = f'<TextBlock WIDTH="{width}" HEIGHT="{height // 3}"/>'
    blocks += f'<TextBlock TAGREFS="margin" VPOS="{height // 3}" WIDTH="{width}" HEIGHT="{height}"/>'
    (tmp_path / "a.xml").write_text(alto([], PAGE.grey.shape, blocks))
    row = gpustroke.analyze(image, zones=tmp_path / "a.xml", analyses="letters").tables["search_maps"]
    example = Query([SearchMap.of(row["placing"][0], *(row[name].points for name in NESTED))], 0, PAGE.boxes[-5])
    assert example.has_ink and (true_labels(PAGE, example.boxes(example.matches(3))) == PAGE.labels[-5]).all()


def test_a_letter_of_a_script_without_a_font_is_printed_as_its_code(monkeypatch):
    monkeypatch.setattr(lettering, "_installed_fonts", list)
    assert [printed_label(each) for each in "ⰰב"] == ["U+2C30", "ב"]
