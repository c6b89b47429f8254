"""The application as a user meets it, in headless Chromium."""

import json
from functools import partial

import numpy as np
import pytest

from gpustroke.collection import marks
from gpustroke.io.read.labels import read_label_rows
from gpustroke.io.store.lease import Lease
from gpustroke.io.store.writer import forget_page, new_revision
from gpustroke.io.stored_labels import StoredLabels
from tests.collection.pages import write
from tests.conftest import wait_until
from tests.viewer.browser import colour_at, new_context, on_screen, settle, wait_for_pictures
from tests.viewer.conftest import BLANK, BROKEN, HANDS, MARKED, SHEETS, UNSEEN
from tests.viewer.steps import click_at, drag_region, label_pages, open_page, press, save, wait_for_message

MARKUP, FORMULA = "<b>x", "=1+1"


def test_the_whole_loop(visit, store):
    tab = visit(store)
    tab.locator(".summary", has_text="9 pages").wait_for()
    assert tab.locator(".card", has_text=BLANK).locator(".chip").inner_text() == "blank"
    assert tab.locator(".card", has_text=BROKEN).locator(".cause").inner_text() == store.record(BROKEN).error
    label_pages(tab, SHEETS["charcoal"], MARKUP)
    label_pages(tab, SHEETS["metal-nib"], FORMULA)
    assert not tab.locator("b").count()

    page = SHEETS["charcoal"][0]
    open_page(tab, page)
    endings, before = store.columns(page, "endings"), tab.locator(".leaflet-image-layer").bounding_box()["width"]
    tab.mouse.dblclick(*on_screen(tab, store.record(page), endings["x"][3], endings["y"][3]))
    tab.wait_for_function("(before) => document.querySelector('.leaflet-image-layer').width > 1.9 * before", arg=before)
    wait_for_pictures(tab)
    assert tab.locator("img.leaflet-tile").count()
    tip = on_screen(tab, store.record(page), endings["x"][3], endings["y"][3])
    wait_until(lambda: (np.abs(colour_at(tab, *tip) - (224, 68, 0)) < 30).all())
    click_at(tab, store, page, endings["x"][3], endings["y"][3])
    tab.locator(".details h2", has_text="Ending 3").wait_for()
    width = tab.locator(".details tr", has_text="width (px)").locator("td").last.inner_text()
    assert float(width) == pytest.approx(endings["width_px"][3], rel=1e-3)
    save(tab, MARKUP)
    press(tab, "Reject as wrong")
    tab.locator(".details .chip", has_text="rejected").wait_for()

    tab.click("nav >> text=Train")
    press(tab, "Train")
    tab.locator(".confusion").wait_for()
    wait_for_pictures(tab)
    whole = sum((~store.columns(name, "endings")["at_edge"]).sum() for names in SHEETS.values() for name in names)
    assert f"{whole - 1} endings in 6 groups" in tab.inner_text(".results")
    assert int(tab.locator(".figure strong").first.inner_text().rstrip("%")) > 75
    assert tab.locator(".confusion th").all_inner_texts()[1:] == [MARKUP, FORMULA, "unknown"]
    assert tab.locator(".results .card").count() > 20 and not tab.locator("b").count()
    with tab.expect_download() as download:
        tab.click("text=Export CSV")
    assert {row.label for row in read_label_rows(download.value.path())} == {MARKUP, FORMULA, ""}

    doubtful = tab.locator(".results .cards").first.locator(".card img")
    before = doubtful.count()
    doubtful.first.click()
    save(tab, MARKUP)
    tab.locator(".note", has_text="Train again").wait_for()
    assert doubtful.count() == before - 1

    open_page(tab, UNSEEN)
    assert tab.inner_text("h1") == UNSEEN
    assert tab.inner_text(".verdict strong") == MARKUP
    endings = store.columns(UNSEEN, "endings")
    click_at(tab, store, UNSEEN, endings["x"][0], endings["y"][0])
    assert tab.inner_text(".predicted strong") == MARKUP
    assert not tab.locator("b").count()


def test_a_layer_is_drawn_where_its_item_is_and_answers_a_click(visit, store):
    page = SHEETS["metal-nib"][0]
    tab = visit(store, f"#page?page={page}&table=strokes&number=0")
    tab.locator(".details h2", has_text="Stroke 0").wait_for()
    tab.uncheck("[name=endings]")
    line = store.columns(page, "strokes")["centreline"][0]
    for layer, title in (("ink", "Formation 0"), ("strokes", "Stroke 0"), ("skeleton", "Stroke 0")):
        tab.keyboard.press("Escape")
        wait_for_pictures(tab)
        place = on_screen(tab, store.record(page), *line[len(line) // 2, :2])
        wait_until(lambda place=place: np.ptp(colour_at(tab, *place)) < 10)
        tab.check(f"[name={layer}]")
        wait_for_pictures(tab)
        wait_until(lambda place=place: np.ptp(colour_at(tab, *place)) > 30)
        tab.mouse.click(*place)
        tab.locator(".details h2", has_text=title).wait_for()
        tab.uncheck(f"[name={layer}]")


def test_a_region_is_labelled_and_undone(visit, store):
    tab = visit(store)
    open_page(tab, UNSEEN)
    drag_region(tab, store, UNSEEN, (650, 330, 100, 20))
    save(tab, "reed")
    (row,) = StoredLabels(store).rows("tool")
    assert (row.page, row.label) == (UNSEEN, "reed") and row.box == pytest.approx((100, 20, 650, 330), abs=3)
    tab.locator("#toast button", has_text="Undo").dispatch_event("click")
    wait_for_message(tab, "Undone")
    assert not StoredLabels(store).rows("tool")


def test_a_selection_in_the_plot_shows_its_crops(visit, store):
    tab = visit(store, "#plots?across=x&up=y&find=charcoal/0")
    tab.locator(".chart[aria-busy=false]").wait_for()
    tab.wait_for_function("() => Bokeh.index.roots.length && Bokeh.index.roots.every((view) => view.is_idle)")
    chart = tab.locator(".chart .bk-Canvas").bounding_box()
    tab.mouse.move(chart["x"] + chart["width"] - 12, chart["y"] + chart["height"] - 60)
    tab.mouse.down()
    tab.mouse.move(chart["x"] + chart["width"] / 2, chart["y"] + 5, steps=4)
    tab.mouse.up()
    tab.locator(".crops .card").first.wait_for()
    wait_for_pictures(tab)
    across = [float(text.split(";")[0].replace(",", "")) for text in tab.locator(".crops .card .dim").all_inner_texts()]
    assert 4 <= len(across) < store.record("charcoal/0.png").rows["endings"] and min(across) > 500
    tab.locator(".crops .card img").first.click()
    save(tab, "chalk")
    (row,) = StoredLabels(store).rows("tool")
    assert (row.box[0] + row.box[2]) / 2 == pytest.approx(across[0], abs=0.1)


def test_hands_are_compared_named_and_predicted(visit, books):
    tab = visit(books, "#similar?table=hands")
    tab.get_by_title(HANDS["anna"][0]).click()
    tab.locator(".traits").wait_for()
    wait_for_pictures(tab)
    assert tab.locator(".pair .name").last.get_attribute("title") in HANDS["anna"][1:]
    tab.click("nav >> text=Collection")
    for name, pages in HANDS.items():
        label_pages(tab, pages[:2], name, "hand")
    tab.click("nav >> text=Train")
    tab.click(".tab >> text=Hands")
    tab.locator(".tab[aria-current=true]", has_text="Hands").wait_for()
    press(tab, "Train")
    assert tab.locator(".figure strong").first.inner_text() == "100%"
    open_page(tab, HANDS["bede"][2])
    assert tab.inner_text("h2:text('Predicted hand') + p strong") == "bede"


def test_an_initial_finds_its_reprint_and_a_mark_is_corrected(visit, books):
    tab = visit(books)
    open_page(tab, "first.png")
    box = books.columns("first.png", "initials")
    click_at(tab, books, "first.png", box["x0"][0] + 20, box["y0"][0] + 20)
    tab.click("text=Find similar initials")
    assert "The same block" in tab.locator(".evidence img").get_attribute("alt")
    assert tab.locator(".pair .name").last.get_attribute("title") == "reprint.png"

    open_page(tab, MARKED)
    found = marks.read_marks(books)
    click_at(tab, books, MARKED, *found[["x0", "y0"]].iloc[0])
    tab.select_option("[name=kind]", "writing")
    press(tab, "Save kind")
    tab.locator(".details tr", has_text="writing").wait_for()
    assert marks.read_marks(books)["kind"][0] == "writing" != found["kind"][0]
    press(tab, "Reject as wrong")
    tab.locator(".details .chip", has_text="rejected").wait_for()
    assert len(marks.read_marks(books)) == len(found) - 1


def test_it_follows_a_run(visit, store, run, tmp_path):
    with Lease(store) as lease:
        lease.state.dashboard = "http://127.0.0.1:8787/status"
        lease.begin(5)
        tab = visit(store)
        assert tab.get_by_role("link", name="Dask dashboard").get_attribute("href") == lease.state.dashboard
        assert "0 of 5 pages" in tab.inner_text("#run")
    run(write(tmp_path / "in", {"late.png": 1}))
    tab.get_by_title("late.png").wait_for()
    tab.get_by_role("link", name="Dask dashboard").wait_for(state="detached")


def hold_back(tab, path):
    """Lets the server answer each request for `path` at once, and keeps the answers from the page until asked."""
    held = []
    tab.route(f"**/api/{path}", lambda route: held.append((route, route.fetch())))

    def wait_for(count):
        wait_until(lambda: tab.wait_for_timeout(20) or len(held) >= count)
        return [partial(route.fulfill, response=response) for route, response in held]

    return wait_for


def test_the_later_of_two_quick_changes_is_shown(visit, store):
    tab = visit(store, f"#page?page={SHEETS['charcoal'][0]}&table=endings&number=3")
    tab.locator(".details h2", has_text="Ending 3").wait_for()
    answers = hold_back(tab, "item?*")
    tab.fill("[name=label]", "reed")
    tab.click("text=Save label")
    answers(1)
    tab.click("text=Reject as wrong")
    for release in answers(2):
        release()
    settle(tab)
    assert tab.locator(".details h2 .chip").all_inner_texts() == ["rejected", "reed"]


def test_the_collection_catches_up_with_a_page_that_came_as_it_opened(visit, store):
    tab = visit(store, "#train")
    tab.route("**/api/store", lambda route: route.abort())
    tab.goto(tab.url.replace("#train", "?anew"))
    tab.locator(".summary", has_text="9 pages").wait_for()
    forget_page(store, BLANK)
    new_revision(store)
    wait_until(lambda: tab.request.get(tab.url.replace("?anew", "api/store")).json()["pages"] == 8)
    tab.unroute("**/api/store")
    tab.locator(".summary", has_text="8 pages").wait_for()


def test_another_site_can_neither_change_nor_see_anything(visit, store, books, browser):
    target, own = visit(store).url, visit(books)
    other = new_context(browser, bypass_csp=True).new_page()
    other.context.add_cookies(own.context.cookies())
    # Another port is another origin. Its own policy is off, as a hostile page's would be.
    other.goto(own.url)
    body = {"question": "tool", "label": "x", "group": "", "targets": [{"page": BLANK}]}
    with other.expect_event("requestfailed"):
        outcomes = other.evaluate(
            """async ([url, body, page]) => {
                const image = Object.assign(new Image(), { src: `${url}api/thumbnail?page=${page}` });
                const post = (mode, type) =>
                    fetch(`${url}api/labels`, { method: "POST", mode, headers: { "Content-Type": type }, body });
                const posts = [post("cors", "application/json"), post("no-cors", "text/plain")];
                const tries = [image.decode(), fetch(`${url}api/pages`), ...posts];
                return (await Promise.allSettled(tries)).map(({ status }) => status);
            }""",
            [target, json.dumps(body), SHEETS["charcoal"][0]],
        )
    other.context.close()
    assert outcomes == ["rejected"] * 4 and not StoredLabels(store).rows("tool")
