"""IIIF books stay apart, and in the order of their manifests."""

import json
from dataclasses import replace

import pytest

import gpustroke
from gpustroke.collection import hands, merge
from gpustroke.io.store.staging import Changes, apply_changes
from gpustroke.synthetic.scribes import SCRIBES
from tests.collection.pages import label, labels, picture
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
