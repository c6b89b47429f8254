"""What the server answers, and what it refuses."""

import io
import shutil
import signal
import subprocess
import sys
from urllib.parse import urljoin, urlsplit

import cv2
import numpy as np
import psutil
import pytest
import requests
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from gpustroke import open_store
from gpustroke.cli import main
from gpustroke.io.names import page_folder
from gpustroke.io.store.writer import create_store, new_revision, write_record
from gpustroke.io.stored_labels import StoredLabels
from gpustroke.viewer.app import create_app, view
from gpustroke.viewer.app.pages import StoredPage
from tests.conftest import wait_until
from tests.viewer.conftest import BLANK, BROKEN, HANDS, ORIGIN, SHEETS, UNSEEN, Api

PAGE = SHEETS["charcoal"][0]
LABEL = {"question": "tool", "label": "x", "group": "", "targets": [{"page": PAGE}]}


def picture(content):
    return np.array(Image.open(io.BytesIO(content)))


@pytest.mark.parametrize(
    "headers",
    [
        {},
        {"Origin": "null"},
        {"Origin": "http://localhost:9"},
        {"Origin": "http://localhost.example"},
        {"Origin": "http://rebound.example", "Host": "rebound.example"},
        ORIGIN | {"Sec-Fetch-Site": "cross-site"},
    ],
)
def test_a_change_must_come_from_the_viewers_own_page(api, store, headers):
    assert api.client.post("/api/labels", json=LABEL, headers=headers).status_code in (400, 403)
    assert not StoredLabels(store).rows("tool")


def test_reading_is_refused_under_another_name_or_from_another_site(api):
    for headers in ({"Host": "rebound.example"}, {"Sec-Fetch-Site": "same-site"}, {"Origin": "http://other.example"}):
        response = api.client.get("/api/pages", headers=headers)
        assert response.status_code in (400, 403) and "charcoal" not in response.text
    with api.client.get("/", headers={"Sec-Fetch-Site": "cross-site"}) as linked:
        assert linked.status_code == 200 and "frame-ancestors 'none'" in linked.headers["Content-Security-Policy"]


def test_nothing_is_answered_without_the_stores_own_key(store, books, tmp_path):
    app = create_app(store, "cpu")
    client, key = app.test_client(), app.config["KEY"]
    again, other = (create_app(each).config["KEY"] for each in (store, books))
    assert key == again != other
    for wrong in ("", other, key[:-1], "é"):
        assert client.get("/", query_string={"key": wrong}).status_code == 403
    for rule in (rule for rule in app.url_map.iter_rules() if not rule.arguments):
        assert {client.open(rule.rule, method=m, headers=ORIGIN).status_code for m in rule.methods} == {403}
    pasted = f" http://127.0.0.1:8400/?key={key}#page?page=a.png "
    assert app.test_client().get("/", query_string={"key": pasted}).location == "/"
    assert client.get("/", query_string={"key": key}).location == "/" and client.get("/api/pages").json["total"]
    if sys.platform == "linux":
        assert (tmp_path / "state/gpustroke/viewer-secret").stat().st_mode & 0o077 == 0


def test_nothing_outside_the_store_is_given_out(books, originals, tmp_path, monkeypatch):
    api, outside = Api(books), shutil.copy(originals / "printed" / "first.png", tmp_path / "outside.png")
    for path in (
        "/static/../server.py",
        "/static/%2e%2e/server.py",
        "/static/..%2fserver.py",
        "/bokeh/../../__init__.py",
    ):
        assert api.client.get(path).status_code == 404
    monkeypatch.chdir(tmp_path)
    for name in (str(outside), "outside.png", "../outside.png"):
        for path in ("page", "thumbnail", "tile/image/0/0/0", "similar", "crop"):
            assert "has no page" in api.response(path, page=name, table="initials").json["error"]
        assert api.response("evidence", page=HANDS["anna"][0], table="hands", other=name).status_code == 400
    assert api.response("layer", page="first.png", table="../../../outside").status_code == 400
    assert api.send("undo", change="../../zarr.json").status_code == 400 and books.attributes

    # A file that has the name of a page is not taken for it.
    expected = api.get("similar", page="first.png", table="initials")
    Image.new("L", (200, 200), 255).save("first.png")
    assert api.get("similar", page="first.png", table="initials")[0]["page"] == expected[0]["page"] == "reprint.png"


@given(
    path=st.sampled_from(["pages", "item", "crop", "pick", "layer", "curves", "scatter", "similar", "tile/ink/9/1/0"]),
    query=st.fixed_dictionaries(
        {"page": st.sampled_from([PAGE, BLANK, BROKEN]), "table": st.sampled_from(["endings", "knots", "hands", ""])},
        optional=dict.fromkeys(["number", "x", "y", "side", "start"], st.sampled_from(["-1", "0", "nan", "1e99", "a"])),
    ),
)
def test_a_wrong_request_gets_a_message(api, path, query):
    response = api.response(path, **query)
    assert response.status_code == 200 or (response.status_code == 400 and response.json["error"])


@pytest.mark.parametrize(
    "wrong",
    [
        {"targets": []},
        {"targets": [{"page": PAGE}, {"page": "absent"}]},
        {"targets": [{"page": PAGE, "box": [1, 2, 3]}]},
        {"targets": [{"page": PAGE, "table": "endings", "number": 999}]},
        {"targets": [{"page": PAGE, "table": "endings", "number": 0}], "question": "hand"},
        {"targets": [7]},
        {"question": "rejected endings"},
        {"label": "x" * 101},
        {"label": "a\0b"},
        {"label": None},
    ],
)
def test_a_wrong_label_saves_nothing(api, store, wrong):
    assert api.send("labels", **LABEL | wrong).status_code == 400
    assert not list(store.folder.names("edits/labels"))


def test_tiles_equal_the_reduced_image(run, tmp_path):
    noise = np.random.default_rng(0).integers(215, 235, (1100, 2404), np.uint8)
    Image.fromarray(cv2.line(noise, (50, 50), (2350, 1060), 30, 12)).save(tmp_path / "a.png")
    run(tmp_path / "a.png")
    store = open_store(tmp_path / "store")
    page, grey = StoredPage.of(store, store.record("a.png")), store.read_image("a.png", "grey")
    assert (page.window("grey", 0, 1000, 1000, 2500, 1050) == grey[1000:1050, 1000:]).all()
    assert np.abs(page.tile("grey", 2, 0, 0) - grey.reshape(275, 4, 601, 4).mean(axis=(1, 3))).max() <= 1
    ink = picture(Api(store).get("tile/ink/0/2/1", page="a.png"))[..., 3] > 0
    assert ink.any() and (ink == store.read_image("a.png", "ink")[1024:, 2048:]).all()


def test_crops_come_from_the_preview_where_the_image_was_left_out(api, run, originals, tmp_path):
    run(originals / "sheets" / UNSEEN, tmp_path / "light", overrides={"store.keep_image": False})
    light = Api(tmp_path / "light")
    crops = [picture(each.get("crop", page=UNSEEN, table="endings", number=2)).astype(int) for each in (api, light)]
    assert not light.get("page", page=UNSEEN)["has_image"] and np.abs(crops[0] - crops[1]).mean() < 8


def test_the_list_is_paged_filtered_and_outlasts_a_damaged_record(store, tmp_path):
    many, record = create_store(tmp_path / "many"), store.record(PAGE)
    api = Api(many)
    assert api.get("pages")["total"] == 0
    for number in range(130):
        record.page = f"Côte/{number}.png"
        write_record(many, record)
    many.folder.write(f"{page_folder('Côte/0.png')}/page.json", b"{")
    new_revision(many)
    wait_until(lambda: not api.get("store")["reading"])
    found = api.get("pages", start=120)
    assert [page["page"] for page in found["pages"]] == [f"Côte/{number}.png" for number in range(121, 130)]
    assert found["store"]["damaged"] == 1
    assert api.get("page-names", find="CO\u0302TE /12.") == ["Côte/12.png"]
    api.label("reed", ["Côte/7.png"])
    assert api.get("page-names", show="labelled") == ["Côte/7.png"]
    assert api.get("neighbours", page="Côte/1.png") == {"previous": None, "next": "Côte/2.png"}


def test_a_click_finds_the_knot_at_a_crossing_and_its_crop_is_centred(run, tmp_path):
    cross = np.full((300, 400), 230, np.uint8)
    cross[145:156, 80:320] = cross[40:260, 215:226] = 30
    Image.fromarray(cross).save(tmp_path / "cross.png")
    run(tmp_path / "cross.png")
    api, everything = Api(tmp_path / "store"), "formations,strokes,knots,endings"
    clicks = {(222, 149): "knots", (82, 150): "endings", (150, 151): "strokes", (20, 20): None}
    for (x, y), table in clicks.items():
        item = api.get("pick", page="cross.png", x=x, y=y, reach=4, tables=everything)["item"]
        assert (item and item["table"]) == table
    dark = picture(api.get("crop", page="cross.png", table="knots", number=0, side=200))[..., 0] < 128
    assert [np.flatnonzero(edge).mean() for edge in (dark[0], dark[:, 0])] == pytest.approx([99.5, 99.5], abs=3)


def test_the_plot_has_the_stores_values(api, store):
    api.post("reject", table="endings", rejected=True, targets=[{"page": UNSEEN, "table": "endings", "number": 0}])
    found, table = api.get("scatter", table="endings", across="bending", up="length_px"), store.table("endings")
    table = table[(table["page"] != UNSEEN) | (table["ending"] != 0)]
    assert [found["pages"][number] for number in found["points"]["page"]] == list(table["page"])
    assert found["points"]["across"] == pytest.approx(list(table["bending"]))


@pytest.mark.parametrize("table", ["strokes", "formations", "marks", "initials", "hands"])
def test_every_table_is_plotted_and_cropped(originals, table):
    api = Api(originals / ("tools" if table in ("strokes", "formations") else "books"))
    found = api.get("scatter", table=table, colour="label")
    assert len(found["points"]["number"]) == found["total"] > 1
    item = {"page": found["pages"][-1], "table": table, "number": found["points"]["number"][-1]}
    assert api.get("item", **item)["measurements"][found["axes"][1]] == found["points"]["up"][-1]
    assert np.ptp(picture(api.get("crop", **item))) > 50
    assert api.response("crop", **item | {"number": 999, "x": 1, "y": 1}).status_code == 400


@pytest.mark.skipif(sys.platform == "win32", reason="sends Ctrl+C as a signal")
def test_the_command_serves_on_loopback_until_ctrl_c(store):
    command = [sys.executable, "-m", "gpustroke", "view", store.folder.url, "--no-browser"]
    # A test run in the background passes on an ignored Ctrl+C.
    options = {"stdout": subprocess.PIPE, "preexec_fn": lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)}
    with subprocess.Popen(command, text=True, **options) as process, requests.Session() as session:
        try:
            url, session.trust_env = process.stdout.readline().split()[-1], False
            assert session.get(urljoin(url, "api/page-names")).status_code == 403 and session.get(url).ok
            assert session.get(urljoin(url, "api/page-names")).json() == store.pages()
            assert {link.laddr.ip for link in psutil.Process(process.pid).net_connections()} == {"127.0.0.1"}
        finally:
            process.send_signal(signal.SIGINT)
    assert process.returncode == 0


def test_a_wrong_call_says_what_to_do(store, tmp_path):
    result = CliRunner().invoke(main, ["view", str(tmp_path / "absent")])
    assert result.exit_code == 2 and "not a gpustroke store" in result.output
    with view(store) as taken:
        result = CliRunner().invoke(main, ["view", store.folder.url, "--port", str(urlsplit(taken.url).port)])
    assert result.exit_code == 2 and "Leave --port out" in result.output
