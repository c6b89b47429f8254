"""Letters from a transcription, against the known boxes of simulated cursive."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gpustroke.geometry.turning import Turn
from gpustroke.letters.spelling import spell
from gpustroke.letters.transcribed import box_transcription, place_letters
from gpustroke.records import TranscribedLine, box_corners
from gpustroke.synthetic.cursive import CursiveScribe, with_errors
from tests.letters.pages import true_labels

SCRIBE = CursiveScribe(20)
PAGE = SCRIBE.write(0, lines=10)


def share_right(page, grey=None, lines=None):
    """Of the page's letters that get a box with their label."""
    letters = box_transcription(page.grey if grey is None else grey, lines or page.lines)[0]
    bare = [label[0] for label in letters["label"]]
    return np.sum(true_labels(page, box_corners(letters)) == bare) / len(page.labels)


def retold(change, page=PAGE):
    return [replace(line, text=change(line.text)) for line in page.lines]


def test_letters_and_words_get_their_own_boxes_in_the_order_of_the_text():
    letters, words = box_transcription(PAGE.grey, PAGE.lines)
    assert letters["label"].tolist() == PAGE.labels.tolist() and (letters["line"] == PAGE.line_numbers).all()
    assert np.median(np.abs(box_corners(letters) - PAGE.boxes)) < 0.1 * SCRIBE.height
    assert words["text"].tolist() == [word for line in PAGE.lines for word in line.text.split()]
    assert words["text"].tolist() == ["".join(letters["label"][letters["word"] == word]) for word in words["word"]]
    firsts = np.searchsorted(letters["word"], words["word"])
    assert np.median(np.abs(words["x0"] - np.minimum.reduceat(PAGE.boxes[:, 0], firsts))) < 2


def test_errors_in_the_text_do_not_derail_a_line_and_are_doubted():
    random = np.random.default_rng(0)
    lines = retold(lambda text: with_errors(text, 0.05, SCRIBE.labels, random)[0])
    letters = box_transcription(PAGE.grey, lines)[0]
    is_right = true_labels(PAGE, box_corners(letters)) == letters["label"]
    assert is_right.sum() > 0.93 * len(PAGE.labels)
    assert np.median(letters["confidence"][~is_right]) < np.quantile(letters["confidence"][is_right], 0.1)


@pytest.mark.parametrize(
    "change",
    [
        lambda text: text.replace(" ", ""),
        lambda text: text.replace("t", "t\u033e").replace("s", "s\u200d"),
        lambda text: text.replace("qe", "q[ue]").replace("ie ", "ie[st] "),
    ],
    ids=["no spaces", "marks", "expanded abbreviations"],
)
def test_habits_of_transcribers_change_nothing(change):
    assert share_right(PAGE, lines=retold(change)) > 0.95


def test_lines_need_no_baseline_or_no_outline():
    for part in ("baseline", "outline"):
        assert share_right(PAGE, lines=[replace(line, **{part: np.empty((0, 2))}) for line in PAGE.lines]) > 0.95


@pytest.mark.parametrize("labels", ["אבגדהוזחטיכלמנ", "abcdefghijklmn"])
def test_writing_from_the_right_is_known_by_its_letters_or_by_its_fit(labels):
    page = CursiveScribe(21, labels, is_right_to_left=True).write(0, lines=10)
    lines = [replace(line, is_right_to_left=None, baseline=line.baseline[::-1]) for line in page.lines]
    assert share_right(page, lines=lines) > 0.95


@pytest.mark.parametrize("quarters", [1, 2])
def test_a_page_on_its_side_or_its_head_gives_the_same_letters(quarters):
    grey = np.ascontiguousarray(np.rot90(PAGE.grey, quarters))
    upright = Turn.levelling(90 * quarters, grey.shape)
    back = upright.inverse.points
    lines = [replace(line, outline=back(line.outline), baseline=back(line.baseline)) for line in PAGE.lines]
    letters = box_transcription(grey, lines)[0]
    assert np.sum(true_labels(PAGE, upright.boxes(box_corners(letters))) == letters["label"]) > 0.95 * len(PAGE.labels)


def test_ruling_stays_out_of_the_boxes():
    grey = PAGE.grey.copy()
    for line in PAGE.lines:
        row = round(line.baseline[:, 1].mean() + 0.55 * SCRIBE.height)
        grey[row : row + 2] = np.minimum(grey[row : row + 2], 110)
    plain, ruled = (place_letters(each, PAGE.lines).boxes for each in (PAGE.grey, grey))
    assert np.mean(np.abs(ruled - plain).max(axis=1) < 0.3 * SCRIBE.height) > 0.9


def test_lines_that_nearly_touch_keep_their_own_ink():
    page = replace(SCRIBE, line_pitch=1.9).write(0, lines=10)
    boxes = place_letters(page.grey, page.lines).boxes
    assert np.median(np.abs(boxes - page.boxes)[:, 1::2].max(axis=1)) < 0.2 * SCRIBE.height
    assert share_right(page) > 0.95


def test_the_text_of_another_page_or_a_blank_page_gives_no_letters():
    for grey in (SCRIBE.write(1, lines=10).grey, np.full_like(PAGE.grey, 220)):
        assert len(box_transcription(grey, PAGE.lines)[0]["label"]) < 0.02 * len(PAGE.labels)


points = st.lists(st.tuples(*[st.integers(-200, 1500)] * 2), max_size=4).map(lambda own: np.reshape(own, (-1, 2)) * 1.0)


@given(
    st.lists(st.builds(TranscribedLine, st.text(max_size=12), points, points), max_size=4), st.sampled_from([3, 300])
)
def test_any_lines_give_boxes_within_the_image(lines, side):
    grey = PAGE.grey[:side, : 2 * side]
    for columns in box_transcription(grey, lines):
        x0, y0, x1, y1 = box_corners(columns).T
        assert ((x0 >= 0) & (x0 <= x1) & (x1 < 2 * side) & (y0 >= 0) & (y0 <= y1) & (y1 < side)).all()


def test_marks_go_with_their_letters_and_numbers_keep_their_order():
    assert [letter.label for letter in spell("e\u0303t q\u0363")] == ["ẽ", "t", "q\u0363"]
    assert [letter.shape for letter in spell("ẽe한")] == ["e", "e", "한"]
    assert "".join(letter.label for letter in spell("אב 12 ג")) == "ג12בא"
    # Initial, medial and final beh, and then an alef, which joins nothing after it.
    assert len({letter.shape for letter in spell("ببب اب") if letter.label == "ب"}) == 4
