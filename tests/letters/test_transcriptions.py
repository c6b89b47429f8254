"""Reading transcriptions, and the analysis `letters`."""

from importlib.resources import files

import numpy as np
import pytest

import gpustroke
from gpustroke.errors import UsageError
from gpustroke.io.read.transcriptions import read_lines
from gpustroke.records import CORNERS, Scan
from gpustroke.tables.strokes import COUNTS, PALAEOGRAPHIC
from tests.letters.pages import ANNA, alto, true_labels, write_page

FEATURES = [name for name, *_ in (*COUNTS, *PALAEOGRAPHIC)]
GREY = np.zeros((200, 400), np.uint8)


def lines_of(markup):
    return read_lines(markup.encode(), "page.xml", Scan(GREY, GREY, 1))


def test_alto_of_single_words_is_scaled_and_joined():
    first, second = lines_of(
        """<alto><Layout><Page WIDTH="200" HEIGHT="100"><TextBlock BASEDIRECTION="rtl"><TextLine BASELINE="31">
        <String CONTENT="in" HPOS="10" VPOS="20" WIDTH="20" HEIGHT="15"/><SP/>
        <String CONTENT="prin" HPOS="40" VPOS="20" WIDTH="30" HEIGHT="15"/><HYP CONTENT="-"/></TextLine></TextBlock>
        <TextLine BASELINE="1,2 30,4"/></Page></Layout></alto>"""
    )
    assert (first.text, first.is_right_to_left, len(first.baseline)) == ("in prin-", True, 0)
    assert [*first.outline.min(axis=0), *first.outline.max(axis=0)] == [20, 40, 140, 70]
    assert (second.text, second.is_right_to_left, second.baseline.tolist()) == ("", None, [[2, 4], [60, 8]])


def test_page_has_the_main_reading_of_a_line_or_else_its_words():
    reading = "<TextEquiv{}><Unicode>{}</Unicode></TextEquiv>".format
    first = f"<Word>{reading('', 'no')}</Word>" + reading(' index="2"', "nor") + reading(' index="1"', "a &amp; b")
    second = "".join(f"<Word>{reading('', word)}</Word>" for word in "cd")
    lines = lines_of(f"<PcGts><Page><TextLine>{first}</TextLine><TextLine>{second}</TextLine></Page></PcGts>")
    assert [line.text for line in lines] == ["a & b", "c d"]


def test_a_faulty_line_stops_only_the_analysis_that_reads_it(tmp_path):
    page = ANNA.write(0, lines=2, length=8)
    image, zones = write_page(tmp_path, "a.png", page), tmp_path / "a.xml"
    zones.write_text(zones.read_text().replace('BASELINE="', 'BASELINE="x ', 1))
    assert len(gpustroke.analyze(image, zones=zones).strokes)
    with pytest.raises(UsageError, match=r"a\.xml is not an ALTO or PAGE file"):
        gpustroke.analyze(image, zones=zones, analyses="letters")


def test_alto_and_page_give_letters_with_all_their_features(lettered):
    store, pages = lettered
    letters = store.table("letters")
    assert letters[FEATURES].notna().mean().min() > 0.95 and letters["confidence"].between(0.2, 1).all()
    for name, own in letters.groupby("page"):
        assert (true_labels(pages[name], own[CORNERS].to_numpy()) == own["label"]).sum() > 0.97 * len(
            pages[name].labels
        )


def test_letters_in_a_margin_have_its_role_and_their_features(tmp_path):
    page = ANNA.write(0, lines=6)
    image, (height, width) = write_page(tmp_path, "a.png", page), page.grey.shape
    border = round(page.lines[4].baseline[0, 1] - 2.2 * ANNA.height)
    blocks = f'<TextBlock WIDTH="{width}" HEIGHT="{border}"/>'
    blocks += f'<TextBlock TAGREFS="margin" VPOS="{border}" WIDTH="{width}" HEIGHT="{height - border}"/>'
    (tmp_path / "b.xml").write_text(alto(page.lines, page.grey.shape, blocks))
    whole, parted = (gpustroke.analyze(image, zones=tmp_path / f"{n}.xml", analyses="letters").letters for n in "ab")
    is_margin = parted["line"] >= 4
    assert (parted["role"] == np.where(is_margin, "margin", "main")).all()
    assert (parted["high"] == whole["high"])[is_margin].mean() > 0.8


def test_given_boxes_replace_the_letters_under_them_whichever_analysis_comes_first(run, tmp_path):
    page = ANNA.write(0, lines=5)
    write_page(tmp_path / "in", "a.png", page)
    (tmp_path / "boxes.csv").write_text(
        f"page,label,x0,y0,x1,y1\na.png,mine,{','.join(map(str, page.boxes[1].round()))}\n"
    )
    for analyses in ("letters", "strokes"):
        store = run(tmp_path / "in", analyses=analyses, zones=tmp_path / "in", boxes=tmp_path / "boxes.csv").store
        letters = store.table("letters")
        assert letters["label"].tolist() == ["mine", page.labels[0], *page.labels[2:]]
        assert letters["line"][0] == -1 and store.record("a.png").rows["letters"] == len(letters)


def test_most_letters_of_a_real_page_are_found_and_have_their_usual_shapes():
    sample = files("gpustroke") / "sample"
    page = gpustroke.analyze(str(sample / "91r.webp"), zones=str(sample / "91r.xml"), analyses="letters")
    letters = page.letters
    assert len(letters) > 0.95 * page.search_maps["transcribed"][0]
    sides = (letters[["x1", "y1"]] - letters[["x0", "y0"]].to_numpy()).groupby(letters["label"]).median()
    assert sides["x1"]["i"] < 0.7 * sides["x1"]["u"] < 0.6 * sides["x1"]["m"]
    assert sides["y1"]["o"] < 0.75 * sides["y1"][["l", "p", "q"]].min()
