"""Getting about in the browser: the address holds the state, and the key opens it once and for all."""

from urllib.parse import urlsplit

import numpy as np
from PIL import Image

from gpustroke.io.parquet import encode_table
from gpustroke.io.store.writer import new_revision, write_files, write_record
from gpustroke.viewer.app import view
from gpustroke.viewer.app.key import opening_page
from tests.conftest import wait_until
from tests.viewer.browser import colour_at, new_context, on_screen, settle, wait_for_pictures
from tests.viewer.conftest import HANDS, MARKED, SHEETS, add_copies
from tests.viewer.steps import filter_by, go, press, wait_for_view

PAGE = SHEETS["charcoal"][0]


def back(tab, view):
    tab.go_back()
    wait_for_view(tab, view)


def test_back_keeps_scroll_ticks_and_zoom_and_next_follows_the_filter(visit, store):
    names = [f"Bibliothèque ms {n}/a very long name of a scan, f{n}.png" for n in range(30)]
    add_copies(store, PAGE, names[::2])
    add_copies(store, PAGE, names[1::2], details={"shelfmark": "Søren 12"})
    tab = visit(store)
    wait_for_view(tab)
    filter_by(tab, "BIBLIOTHEQUE soren", 15)
    assert tab.locator(".card .book").first.text_content() == "Søren 12"
    tab.get_by_label(f"Select {names[27]}").check()
    tab.fill("[name=label]", "half a na")
    tab.locator(".scroll").evaluate("(pane) => pane.scrollTo(0, 9999)")
    scroll = tab.locator(".scroll").evaluate("(pane) => pane.scrollTop")
    tab.get_by_title(names[27]).click()
    wait_for_view(tab, "page")
    assert tab.title().startswith(names[27])
    tab.click(".leaflet-control-zoom-in")
    wait_for_pictures(tab)
    tab.check("[name=knots]")
    place = tab.locator(".leaflet-image-layer").bounding_box()
    tab.click("a.button >> text=Next")
    tab.locator("h1", has_text=names[29]).wait_for()
    tab.uncheck("[name=knots]")

    back(tab, "page")
    now = tab.locator(".leaflet-image-layer").bounding_box()
    assert tab.is_checked("[name=knots]") and all(abs(now[key] - place[key]) <= 2 for key in place)
    tab.go_forward()
    tab.locator("h1", has_text=names[29]).wait_for()
    assert not tab.is_checked("[name=knots]")
    back(tab, "page")
    back(tab, "collection")
    assert scroll and tab.locator(".scroll").evaluate("(pane) => pane.scrollTop") == scroll
    assert tab.get_by_label(f"Select {names[27]}").is_checked() and tab.input_value("[name=label]") == "half a na"


def test_any_two_pages_are_compared_and_back_keeps_the_pair(visit, books):
    tab, (first, second) = visit(books), (HANDS["anna"][0], HANDS["bede"][2])
    for page in (first, second):
        tab.get_by_label(f"Select {page}").check()
    assert tab.input_value("[name=question]") == "hand"
    tab.click("a >> text=Compare")
    wait_for_view(tab, "compare")
    assert tab.locator(".side .leaflet-image-layer").count() == 2
    tab.click("text=Compare their hands")
    tab.locator(".traits").wait_for()
    assert tab.locator(".pair .name").last.get_attribute("title") == second

    filter_by(tab, "bede/1", 1)
    tab.click(".matches .card")
    tab.click(".pair a >> nth=1")
    wait_for_view(tab, "page")
    back(tab, "similar")
    assert tab.locator(".pair .name").last.get_attribute("title") == "bede/1.png"
    go(tab, f"#page?page={MARKED}")
    assert tab.input_value("[name=question]") == "reader"
    go(tab, "#train")
    assert tab.inner_text(".tab[aria-current=true]") == "Hands"


def test_a_group_keeps_its_colour_and_an_outlier_does_not_flatten_the_plot(visit, store):
    record, endings = store.record(PAGE), store.columns(PAGE, "endings")
    endings["width_px"][0] = 5000
    write_files(store, record, {"endings.parquet": encode_table(endings)})
    write_record(store, record)
    new_revision(store)
    tab = visit(store, "#plots?up=x")
    wait_for_view(tab)
    end = "() => Bokeh.index.roots.findLast(({ model }) => model.x_range).model.x_range.end"
    colour = tab.locator(".legend > span", has_text="metal-nib").locator("i")
    before = colour.get_attribute("style")
    assert tab.evaluate(end) < 200 and "outlier" in tab.inner_text(".legend p")
    press(tab, "Show all")
    tab.locator(".chart[aria-busy=false]").wait_for()
    assert tab.evaluate(end) > 5000
    go(tab, "#plots?table=strokes&colour=folder&find=metal")
    assert colour.get_attribute("style") == before


def test_the_key_is_asked_for_once_and_layers_recover_after_a_restart(visit, store, browser):
    own = visit(store)
    first, place = own.viewer, f"#page?page={PAGE}&table=endings&number=3"
    tab = new_context(browser).new_page()
    assert tab.goto(first.address + place).status == 403
    tab.fill("[name=key]", first.url)
    tab.keyboard.press("Enter")
    tab.locator(".details h2", has_text="Ending 3").wait_for()
    assert first.key not in tab.url
    wait_for_pictures(tab)

    # The browser that the command opens comes by a private file.
    own.context.clear_cookies()
    (opened := own.context.new_page()).goto(opening_page(first.url).as_uri())
    opened.locator(".summary", has_text="9 pages").wait_for()
    opened.close()
    own.close()
    first.close()
    tab.check("[name=strokes]")
    tab.locator("#notices", has_text="has stopped").wait_for()
    with view(store, urlsplit(first.url).port), tab.expect_response("**/api/curves?*table=strokes*") as curves:
        wait_until(lambda: tab.wait_for_timeout(50) or curves.is_done())
        wait_for_pictures(tab)
        assert curves.value.ok and tab.is_checked("[name=strokes]") and "Ending 3" in tab.inner_text(".details")
    tab.context.close()


def test_panes_fold_in_a_narrow_window(visit, store):
    tab = visit(store)
    tab.set_viewport_size({"width": 700, "height": 800})
    go(tab, f"#page?page={PAGE}")
    stage = tab.locator(".stage").bounding_box()
    assert stage["width"] == 700 and stage["height"] > 500 and not tab.is_visible("[name=endings]")
    tab.click("summary >> text=Layers")
    assert tab.is_visible("[name=endings]")
    for place in ("#collection", "#plots", "#train", "#labels", f"#compare?page={PAGE}&other={PAGE}"):
        go(tab, place)
        assert tab.evaluate("document.documentElement.scrollWidth") == 700


def test_zoom_and_crops_have_the_colours_of_the_source_while_it_is_there(visit, run, tmp_path):
    """A red and a blue line of 2 px, side by side, are one purple line in a preview that is reduced by 4."""
    image = np.full((160, 3200, 3), 230, np.uint8)
    image[80:82, 100:300], image[82:84, 100:300] = (200, 0, 0), (0, 40, 255)
    image[20:32, 100:3000] = 30
    Image.fromarray(image).save(path := tmp_path / "lines.png", compress_level=1)
    store = run(path).store
    tab = visit(store, "#page?page=lines.png&table=endings&number=0&at=200,82,4&layers=none")
    wait_for_pictures(tab)
    red = on_screen(tab, store.record("lines.png"), 200, 80.3)
    wait_until(lambda: np.abs(colour_at(tab, *red) - (200, 0, 0)).max() < 20)
    tab.locator(".details img[src^='blob:']").wait_for()

    Image.fromarray(image[::-1, ::-1] // 2).save(path, compress_level=1)
    add_copies(store, "lines.png", ["changed.png"])
    go(tab, "#page?page=changed.png&at=200,82,4&layers=none")
    wait_for_pictures(tab)
    settle(tab)
    assert 50 < colour_at(tab, *red)[0] < 150 and not tab.locator("img[src*='tile/colour']").count()
