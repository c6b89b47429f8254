"""In the browser, the screen says what the tables say, and says so when something is wrong or out of date."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from gpustroke.io.store.lease import Lease
from gpustroke.io.store.writer import new_revision, write_record
from gpustroke.run.status import status
from tests.conftest import wait_until
from tests.viewer.browser import settle, wait_for_pictures
from tests.viewer.conftest import SHEETS, UNSEEN, Api
from tests.viewer.steps import click_at, go, wait_for_message, wait_for_view

PAGE = SHEETS["charcoal"][0]


def legend(tab, place):
    go(tab, f"#plots?{place}")
    return tab.inner_text(".legend p")


def test_every_count_leaves_out_what_is_rejected_and_a_plot_accounts_for_what_it_does_not_draw(visit, store):
    tab, api = visit(store), Api(store)
    wait_for_view(tab)
    api.post("reject", table="endings", rejected=True, targets=[{"page": PAGE, "box": [0, 0, 660, 660]}])
    table = store.table("endings")
    left, found = (table["page"] == PAGE).sum(), store.record(PAGE).rows["endings"]
    assert left < found and f"{len(table)} endings" in str(status(store))
    # The edit of another window arrives by itself.
    tab.locator(".card", has=tab.get_by_title(PAGE)).get_by_text(f"{left} endings").wait_for()
    go(tab, f"#page?page={PAGE}")
    assert tab.inner_text(".switch:has([name=endings]) .dim") == f"{left} (+{found - left} rejected)"

    assert legend(tab, "range=all").startswith(f"{len(table)} endings, from 7 pages.")
    dropped = (table["curvature_development"] <= 0).sum()
    assert dropped and f"{dropped} at 0 or less" in legend(tab, "across=curvature_development&scale=log")
    unmeasured = store.table("formations")["descendent"].isna().sum()
    text = legend(tab, "table=formations&up=descendent")
    assert unmeasured and f"{unmeasured} without these measurements" in text and "sample" not in text
    assert tab.locator("[name=up] option[value=ligature]").inner_text() == "wide formation"
    legend(tab, "table=strokes")
    assert "two free ends" in tab.inner_text(".legend")


def test_a_stopped_run_a_damaged_image_and_an_earlier_method_have_their_notices(visit, store):
    with pytest.raises(KeyboardInterrupt), Lease(store) as lease:
        lease.begin(20)
        lease.state.finished = 9
        raise KeyboardInterrupt
    assert "stopped after 9 of 20 pages" in str(status(store))
    (shard,) = (name for name in store.record(PAGE).files if name.startswith("preview/0/c/"))
    path = Path(store.folder.path(f"{store.page_folder(PAGE)}/{shard}"))
    path.write_bytes(bytes(40) + path.read_bytes()[40:])
    write_record(store, replace(store.record(UNSEEN), method=1))
    new_revision(store)

    tab = visit(store)
    tab.locator("#notices", has_text="stopped after 9 of 20 pages").wait_for()
    assert "An earlier method analyzed 1 page" in tab.inner_text("#notices")
    assert "damaged" in tab.locator(".card", has=tab.get_by_title(PAGE)).locator(".cause").inner_text()
    go(tab, f"#page?page={PAGE}")
    tab.locator(".page .notices", has_text="damaged").wait_for()
    with Lease(store):
        pass
    assert status(store).unfinished is None


def test_outdated_predictions_say_so(visit, store):
    api = Api(store)
    for tool, pages in SHEETS.items():
        api.label(tool, pages[:1])
    api.post("training/tool")
    wait_until(lambda: not api.get("training/tool")["job"]["is_running"], 600)
    tab = visit(store, f"#page?page={PAGE}&table=endings&number=0")
    wait_for_view(tab)
    assert "Predicted tool" in tab.inner_text(".prediction") and "utdated" not in tab.inner_text("main")
    api.label("charcoal", [UNSEEN])
    tab.locator(".prediction", has_text="Outdated").wait_for()
    tab.locator(".predicted", has_text="outdated").wait_for()
    go(tab, "#plots?colour=prediction")
    assert "outdated" in tab.inner_text(".legend")


def test_an_open_page_and_a_bookmark_follow_a_new_analysis(visit, run, tmp_path):
    image = np.full((300, 400), 230, np.uint8)
    image[145:156, 80:320] = image[225:236, 80:320] = 30
    Image.fromarray(image).save(path := tmp_path / "bars.png")
    store = run(path).store
    tab = visit(store, "#page?page=bars.png&table=strokes&number=1&layers=strokes")
    wait_for_pictures(tab)
    lower = tab.evaluate("location.hash")
    go(tab, "#page?page=bars.png&table=strokes&number=0&at=200,150,0")
    wait_for_pictures(tab)
    upper, before = tab.evaluate("location.hash"), tab.get_attribute(".leaflet-image-layer", "src")

    # The upper bar gives way to two others, so that both numbers now mean other strokes.
    tab.route("**/api/store", lambda route: route.abort())
    image[145:156] = 230
    image[25:36, 80:320] = image[85:96, 80:320] = 30
    Image.fromarray(image).save(path)
    run(path)
    click_at(tab, store, "bars.png", 200, 90)
    wait_for_message(tab, "analyzed again")
    wait_for_view(tab)
    assert tab.get_attribute(".leaflet-image-layer", "src") != before
    go(tab, lower)
    assert tab.inner_text(".details h2 >> nth=0").strip() == "Stroke 2"
    go(tab, upper)
    assert "no stroke in that place" in tab.inner_text(".page .notices")
    assert tab.inner_text(".details h2") == "The whole page"


def test_the_block_search_lists_no_strangers(visit, books):
    api = Api(books)
    api.post("reject", table="initials", rejected=True, targets=[{"page": "reprint.png", "box": [0, 0, 9999, 9999]}])
    api.post("draw", table="initials", targets=[{"page": "reprint.png", "box": [300, 300, 500, 500]}])
    tab = visit(books, "#similar?table=initials&page=first.png&number=0&by=block")
    wait_for_view(tab)
    assert "No other impression" in tab.inner_text(".matches") and not tab.locator(".card").count()
    tab.click("text=Look for a similar style")
    tab.locator(".matches .card").first.wait_for()
    settle(tab)
