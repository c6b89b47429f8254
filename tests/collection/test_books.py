"""IIIF books stay apart, and in the order of their manifests."""

import json
import shutil
from dataclasses import replace

import cv2
import pytest

import gpustroke
from gpustroke.collection import hands, merge
from gpustroke.io.read.pace import cache_folder
from gpustroke.io.store.staging import Changes, apply_changes
from gpustroke.run import register
from gpustroke.synthetic.scribes import SCRIBES
from tests.collection.pages import label, labels, picture, write
from tests.drawing import strokes_by_page
from tests.io.test_iiif import QUICK, server  # noqa: F401
from tests.viewer.conftest import Api


@pytest.fixture
def book(server, tmp_path):  # noqa: F811
    def manifest(identifier, folios, draw=picture):
        canvases = [
            {"@id": f"{identifier}/{n}", "label": folio, "images": [{"resource": {"@id": server.serve(*image)}}]}
            for n, (folio, number) in enumerate(folios.items())
            for image in [(f"/{number}.jpg", draw(number))]
        ]
        document = {"@type": "sc:Manifest", "@id": identifier, "label": "Hours", "sequences": [{"canvases": canvases}]}
        (path := tmp_path / f"{identifier}.json").write_text(json.dumps(document))
        return path

    return manifest


@pytest.mark.parametrize("how", ["together", "in turn", "merged"])
def test_two_books_of_one_title_with_one_cover(analyze, book, tmp_path, how):
    books = [book("a", {"cover": 1, "ii": 2, "1r": 3}), book("b", {"cover": 1, "9r": 4, "1r": 5})]
    if how == "merged":
        merge([analyze(each, f"{each}.store", overrides=QUICK).store for each in books], tmp_path / "store")
    for inputs in {"together": [books], "in turn": books, "merged": []}[how]:
        analyze(inputs, overrides=QUICK)
    summary = analyze(books[::-1], overrides=QUICK)
    assert summary.already_done == 6
    assert list(strokes_by_page(summary.store).items()) == [
        *{"Hours/cover": 1, "Hours/ii": 2, "Hours/1r": 3}.items(),
        *{"Hours (2)/cover": 1, "Hours (2)/9r": 4, "Hours (2)/1r": 5}.items(),
    ]


def test_the_order_holds_in_segment_the_viewer_and_the_exports(analyze, book, tmp_path):
    def draw(number):
        return picture(0) if number == 2 else SCRIBES["anna"].write(number)

    folios = ["front", "blank", "2r", "back"]
    manifest = book("a", {folio: n for n, folio in enumerate(folios, 1)}, draw)
    store, pages = analyze(manifest, analyses="hands", overrides=QUICK).store, [f"Hours/{folio}" for folio in folios]
    assert list(store.table("pages")["page"]) == list(hands.segment(store)["page"]) == pages
    assert [entry["page"] for entry in Api(store).get("pages")["pages"]] == pages
    gpustroke.export(store, "iiif", tmp_path / "out")
    exported = json.loads((tmp_path / "out/manifest.json").read_text())
    assert [canvas["id"] for canvas in exported["items"]] == [f"a/{n}" for n in range(4)]


def test_labels_follow_the_images_when_the_library_adds_a_missed_leaf(analyze, book):
    store = analyze(book("a", {"1": 1, "2": 3}), overrides=QUICK).store
    label(store, {"Hours/2": "three"})
    assert analyze(book("a", {"1": 1, "2": 2, "3": 3}), overrides=QUICK).counts == {"done": 1}
    assert strokes_by_page(store) == {f"Hours/{n}": n for n in (1, 2, 3)} and labels(store) == {"Hours/3": "three"}


def test_a_book_whose_images_get_new_addresses_and_sizes_keeps_its_pages_and_labels(analyze, server, tmp_path):  # noqa: F811
    def analyzed(side, numbers):
        images = {n: server.serve(f"/{side}/{n}.jpg", cv2.resize(picture(n), (side, side))) for n in numbers}
        canvases = [
            {"label": f"{n}r", "images": [{"resource": {"@id": images[each]}}]} for n, each in enumerate(images)
        ]
        document = {
            "@type": "sc:Manifest",
            "@id": f"{server.url}/m",
            "label": "Hours",
            "sequences": [{"canvases": canvases}],
        }
        shutil.rmtree(cache_folder() / "downloads", ignore_errors=True)
        return analyze(server.serve("/m", document), overrides=QUICK).store

    label(analyzed(280, [1, 2]), {"Hours/0r": 1, "Hours/1r": 2})
    store = analyzed(560, [3, 2])
    assert store.pages() == ["Hours/0r", "Hours/1r"] and labels(store) == {"Hours/1r": "2"}


def test_an_upgrade_finds_the_frames_that_were_overlooked(analyze, server, tmp_path, monkeypatch):  # noqa: F811
    server.answers["/a.tif?download=1"] = [(200, {}, (write(tmp_path, {"a.tif": [1, 2]}) / "a.tif").read_bytes())]
    with monkeypatch.context() as patch:
        patch.setattr(register, "source_frames", lambda *_: [0])
        label(analyze(address := f"{server.url}/a.tif?download=1", overrides=QUICK).store, {"a.tif": 1})
    store = analyze(address, overrides=QUICK, upgrade=True).store
    assert strokes_by_page(store) == {"a.tif#1": 1, "a.tif#2": 2} and labels(store) == {"a.tif#1": "1"}


def test_books_that_version_0_1_scrambled_keep_their_names_and_get_their_order(analyze, book):
    books = [book("a", {"front": 1, "back": 2}), book("b", {"front": 3, "1r": 4})]
    store, changes = analyze(books, overrides=QUICK).store, Changes()
    names = {"Hours (2)/front": "0a1b2c/Hours/front", "Hours (2)/1r": "Hours/1r"}
    for record in store.records():
        details = {key: value for key, value in record.details.items() if key != "position"}
        changes.update(record, replace(record, page=names.get(record.page, record.page), details=details))
    apply_changes(store, changes)
    assert analyze(books, overrides=QUICK).already_done == 4
    assert store.pages() == ["Hours/front", "Hours/back", "0a1b2c/Hours/front", "Hours/1r"]
