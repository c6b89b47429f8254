"""Hands within a page."""

import numpy as np

from gpustroke.io.stored_labels import StoredLabels
from tests.viewer.browser import colour_at, on_screen, settle, wait_for_pictures
from tests.viewer.conftest import HANDS, Api
from tests.viewer.test_browser import press, save

(ANNA, *_), (BEDE, OTHER_BEDE, _) = HANDS.values()
MARKUP = "<b>Bede"


def test_lines_take_the_name_of_a_labelled_region(books):
    api = Api(books)

    def hands_of(page):
        return {(line["label"], line["colour"], line["given"]) for line in api.get("line-hands", page=page)}

    assert [hands_of(page) for page in (ANNA, BEDE)] == [{("hand 1", 0, False)}, {("hand 2", 1, False)}]
    assert api.get("region-hand", page=ANNA, box="0,0,700,400") == {}
    api.label(MARKUP, [{"page": BEDE, "box": [0, 0, 780, 380]}], "hand")
    assert hands_of(BEDE) == {(MARKUP, 0, True)} and hands_of(OTHER_BEDE) == {(MARKUP, 0, False)}
    assert hands_of(ANNA) == {("hand 1", 1, False)}
    assert api.get("region-hand", page=ANNA, box="0,0,700,400")["confidence"] < 0.5
    for path in ("region-hand", "region-matches", "region-crop"):
        assert api.response(path, page=ANNA, box="1,2,nan,4").status_code == 400
    assert api.response("region-crop", page=ANNA, box="9000,0,9100,50").status_code == 400


def test_a_user_colours_the_lines_names_a_region_and_searches_from_it(visit, books):
    tab, record = visit(books, f"#page?page={BEDE}&layers=none"), books.record(BEDE)
    wait_for_pictures(tab)
    grey, course = books.read_image(BEDE, "grey"), books.columns(BEDE, "lines")["course"][2]
    x, y = next((x, y) for x, y in course[1:].astype(int) if grey[y - 4 : y + 4, x - 4 : x + 4].min() > 220)
    assert np.ptp(colour_at(tab, *on_screen(tab, record, x, y))) < 5
    tab.get_by_label("Lines by hand").check()
    wait_for_pictures(tab)
    assert np.ptp(colour_at(tab, *on_screen(tab, record, x, y))) > 20

    press(tab, "Select a region")
    tab.mouse.move(*on_screen(tab, record, 20, 30))
    tab.mouse.down()
    tab.mouse.move(*on_screen(tab, record, 760, 230), steps=3)
    tab.mouse.up()
    settle(tab)
    tab.select_option("[name=question]", "hand")
    save(tab, MARKUP)
    (row,) = StoredLabels(books).rows("hand")
    assert (row.page, row.label) == (BEDE, MARKUP) and np.allclose(row.box, (20, 30, 760, 230), atol=3)
    tab.locator(".likeliest", has_text=f"Likeliest hand: {MARKUP}").wait_for()

    tab.click("text=Find this hand elsewhere")
    tab.locator(".found .card").first.wait_for()
    wait_for_pictures(tab)
    found = [card.get_attribute("title") for card in tab.locator(".found .card .name").all()]
    assert sorted(found[:2]) == HANDS["bede"][1:] and not tab.locator("b").count()
