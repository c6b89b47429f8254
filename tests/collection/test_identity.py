"""Which page a file is, and what it is called."""

import os
import shutil
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

import gpustroke
from gpustroke.collection import remove
from gpustroke.errors import UsageError
from gpustroke.io.folder import file_system
from gpustroke.io.store.staging import Changes, apply_changes
from gpustroke.io.store.writer import write_record
from gpustroke.run import matching
from tests.collection.pages import label, labels, picture, write
from tests.drawing import save, strokes_by_page
from tests.viewer.conftest import Api

BOOKS = {"msA/1.png": 1, "msA/2.png": 2, "msB/1.png": 3, "msB/2.png": 4, "msB/3.png": 5}


def renumber(folder, renames):
    for old in renames:
        (folder / old).rename(folder / f"{old}.moving")
    for old, new in renames.items():
        (folder / f"{old}.moving").rename(folder / new)


@pytest.mark.parametrize("pattern", ["*", "*/*.png"])
def test_each_of_several_folders_names_its_pages(analyze, tmp_path, pattern):
    inputs = sorted(write(tmp_path / "scans", BOOKS).glob(pattern))
    assert list(strokes_by_page(analyze(inputs).store).items()) == list(BOOKS.items())


def test_folders_of_one_name_get_those_above_and_single_files_keep_their_names(analyze, tmp_path):
    write(tmp_path, {"a/images/1.png": 1, "b/images/2.png": 2, "c/3.png": 3})
    assert analyze([*tmp_path.glob("?/images"), tmp_path / "c"]).store.pages() == [
        "a/images/1.png",
        "b/images/2.png",
        "c/3.png",
    ]
    assert analyze(tmp_path.glob("?/images/*"), tmp_path / "other").store.pages() == ["1.png", "2.png"]


def test_a_later_book_is_named_as_a_whole_and_a_new_leaf_as_its_book(analyze, tmp_path):
    scans = write(tmp_path / "scans", BOOKS)
    analyze(scans / "msA")
    analyze(scans / "msB")
    write(scans, {"msA/3.png": 6, "msB/4.png": 7})
    analyze(scans / "msB/4.png")
    summary = analyze(sorted(scans.iterdir()))
    assert summary.already_done == 6
    assert summary.store.pages() == ["1.png", "2.png", "3.png", *(f"msB/{n}.png" for n in range(1, 5))]


@pytest.mark.parametrize("one_time", [False, True])
def test_labels_follow_a_renumbering_and_only_the_missed_leaf_is_analyzed(analyze, tmp_path, one_time):
    def stamp():
        for path in scans.iterdir() if one_time else ():
            os.utime(path, (1e9, 1e9))

    scans = write(tmp_path / "scans", {"1.bmp": 1, "2.bmp": 3, "3.bmp": 4})
    stamp()
    store = analyze(scans).store
    change = label(store, {"2.bmp": "three"})
    label(store, {"3.bmp": "four"})
    renumber(scans, {"2.bmp": "3.bmp", "3.bmp": "4.bmp"})
    write(scans, {"2.bmp": 2})
    stamp()
    assert analyze(scans).counts == {"done": 1}
    assert strokes_by_page(store) == {f"{n}.bmp": n for n in range(1, 5)}
    assert labels(store) == {"3.bmp": "three", "4.bmp": "four"}
    gpustroke.StoredLabels(store).undo(change)
    renumber(scans, {"1.bmp": "4.bmp", "4.bmp": "1.bmp"})
    assert labels(analyze(scans).store) == {"1.bmp": "four"}


@pytest.mark.parametrize("name", ["book.tif", "book.pdf"])
def test_labels_follow_the_frames_and_return_with_one_that_was_taken_out(analyze, tmp_path, name):
    store = analyze(write(tmp_path / "in", {name: [1, 2, 3]})).store
    label(store, {f"{name}#{n}": n for n in (1, 2, 3)})
    assert analyze(write(tmp_path / "in", {name: [2, 3]})).already_done == 2
    assert labels(store) == {f"{name}#1": "2", f"{name}#2": "3"}
    analyze(write(tmp_path / "in", {name: [3, 1, 2]}))
    assert labels(store) == {page: str(strokes) for page, strokes in strokes_by_page(store).items()}


def test_a_picture_that_is_saved_again_keeps_its_labels_and_another_does_not_get_them(analyze, tmp_path, caplog):
    scans = write(tmp_path / "in", {"a.jpg": 8}, quality=95)
    label(store := analyze(scans).store, {"a.jpg": "eight"})
    (scans / "a.jpg").write_text("half copied")
    assert analyze(scans).failed == 1
    save(scans / "a.jpg", picture(8) + np.uint8(10), quality=60)
    assert analyze(scans).counts == {"done": 1} and labels(store) == {"a.jpg": "eight"}
    analyze(write(scans, {"a.jpg": 9}))
    assert not labels(store) and "The image that was a.jpg is gone" in caplog.text


def test_a_picture_that_is_converted_to_another_format_stays_one_page(analyze, tmp_path):
    store = analyze(scans := write(tmp_path / "in", {"1.tif": 1, "2.tif": 2, "3.tif": 3})).store
    label(store, {"1.tif": 1, "2.tif": 2})
    for name in ("1.tif", "2.tif"):
        (scans / name).unlink()
    analyze(write(scans, {"1.png": 1, "2.png": 4, "3.png": 3}))
    assert strokes_by_page(store) == {"1.png": 1, "2.png": 4, "2.tif": 2, "3.png": 3, "3.tif": 3}
    assert labels(store) == {"1.png": "1", "2.tif": "2"}


def test_a_small_book_with_the_same_first_leaf_replaces_no_page_of_one_that_is_away(analyze, tmp_path):
    label(store := analyze(write(tmp_path, BOOKS) / "msB").store, {"2.png": 4})
    shutil.rmtree(tmp_path / "msB")
    analyze(write(tmp_path / "charter", {"1.png": 3, "2.png": 6}))
    assert sorted(strokes_by_page(store).values()) == [3, 4, 5, 6] and labels(store) == {"2.png": "4"}


def test_the_viewer_keeps_a_predicted_hand_with_its_image(analyze, tmp_path):
    store = analyze(scans := write(tmp_path / "in", {"1.png": 1, "2.png": 2, "3.png": 3})).store
    hands = {page: {"label": page} for page in store.pages()}
    result = {"format_version": 1, "made_from": "", "hands": hands, "unlabelled": [{"page": page} for page in hands]}
    store.folder.write_json("edits/training/hand.json", result)
    renumber(scans, {"2.png": "4.png"})
    analyze(write(scans, {"2.png": 4}))
    remove(store, "3.png")
    api = Api(store)
    shown = [api.get("page", page=page)["hand"] for page in store.pages()]
    assert [hand and hand["label"] for hand in shown] == ["1.png", None, "2.png"]
    assert api.get("training/hand")["result"]["unlabelled"] == [{"page": "1.png"}, {"page": "4.png"}]


def test_a_copied_tree_with_its_masks_holds_the_same_pages_and_is_read_once(analyze, tmp_path, monkeypatch):
    write(tmp_path / "old/scans", BOOKS | {"msB/4.png": 1})
    for path in list((tmp_path / "old/scans").rglob("*.png")):
        save(tmp_path / "old/masks" / path.relative_to(tmp_path / "old/scans"), np.asarray(Image.open(path)) > 128)
    store = analyze(tmp_path / "old/scans", masks=tmp_path / "old/masks").store
    label(store, {"msB/4.png": "twin"})
    new = shutil.copytree(tmp_path / "old", tmp_path / "new", copy_function=shutil.copy)
    assert analyze(new / "scans", masks=new / "masks").already_done == 6
    assert list(store.table("pages")["source"]) == [str(new / "scans" / page) for page in [*BOOKS, "msB/4.png"]]
    assert labels(store) == {"msB/4.png": "twin"}
    monkeypatch.setattr(matching, "page_contents", None)
    assert analyze(new / "scans", masks=new / "masks").already_done == 6


def test_a_change_that_leaves_the_size_and_the_fingerprint_is_noticed(analyze, tmp_path):
    sheet = np.full((1000, 700), 230, np.uint8)
    analyze(save(tmp_path / "a.bmp", sheet))
    sheet[200:320, 100:240] = picture(2)
    assert strokes_by_page(analyze(save(tmp_path / "a.bmp", sheet)).store) == {"a.bmp": 2}


def test_a_leaf_that_two_books_share_is_a_page_of_each(analyze, tmp_path):
    write(tmp_path, BOOKS | {"msB/1.png": 1})
    analyze(tmp_path / "msA")
    assert list(strokes_by_page(analyze(tmp_path / "msB").store).values()) == [1, 2, 1, 4, 5]


def test_pages_picked_into_another_folder_stay_in_their_book(analyze, tmp_path, caplog):
    before = analyze(write(tmp_path / "scans", BOOKS)).store.table("pages")
    summary = analyze(write(tmp_path / "picked", {"best.png": 4}))
    assert summary.already_done == 1 and summary.store.table("pages").equals(before)
    assert "best.png is msB/2.png" in caplog.text


def test_a_moved_folder_keeps_its_names_also_for_a_page_that_changed(analyze, tmp_path):
    store = analyze(write(tmp_path / "scans", BOOKS)).store
    moved = write((tmp_path / "scans/msB").rename(tmp_path / "elsewhere"), {"2.png": 6})
    assert analyze(moved).counts == {"done": 1}
    assert strokes_by_page(store) == BOOKS | {"msB/2.png": 6}


def test_another_image_gets_no_labels_when_its_folder_is_renamed_too(analyze, tmp_path):
    label(store := analyze(scans := write(tmp_path / "scans", BOOKS)).store, BOOKS)
    write((scans / "msB").rename(scans / "msC"), {"2.png": 6})
    analyze(scans)
    assert labels(store) == {"msA/1.png": "1", "msA/2.png": "2", "msC/1.png": "3", "msC/3.png": "5"}


def test_a_name_from_before_its_file_was_renamed_is_kept(analyze, tmp_path):
    store = analyze(scans := write(tmp_path / "in", {"1r.png": 1})).store
    write_record(store, replace(store.record("1r.png"), source=str((scans / "1r.png").rename(scans / "001r.png"))))
    assert analyze(scans).store.pages() == ["1r.png"]


def test_a_book_that_version_0_1_split_keeps_its_names_and_is_renumbered_under_its_folder(analyze, tmp_path):
    store = analyze(folder := write(tmp_path, {f"msB/{n}.png": n for n in (1, 2, 3)}) / "msB").store
    changes, first = Changes(), store.record("1.png")
    changes.update(first, replace(first, page="msB/1.png"))
    apply_changes(store, changes)
    assert analyze(folder).store.pages() == ["2.png", "3.png", "msB/1.png"]
    renumber(folder, {"2.png": "3.png", "3.png": "4.png"})
    assert analyze(write(folder, {"2.png": 4})).store.pages() == [f"msB/{n}.png" for n in range(1, 5)]


def test_a_refused_run_renames_nothing(analyze, tmp_path):
    store = analyze(scans := write(tmp_path / "in", {"1.png": 1}), dpi=300).store
    renumber(scans, {"1.png": "2.png"})
    with pytest.raises(UsageError, match="`dpi`"):
        analyze(write(scans, {"1.png": 2}))
    assert strokes_by_page(store) == {"1.png": 1}


def test_a_new_analysis_names_the_pages_whose_files_are_gone(analyze, tmp_path, caplog):
    analyze(scans := write(tmp_path / "in", {"1.png": 1, "2.png": 2}))
    (scans / "2.png").unlink()
    assert analyze(scans).already_done == 1 and "gone" not in caplog.text
    analyze(scans, analyses="hands")
    assert "since their files are gone: 2.png." in caplog.text


def test_files_and_a_store_in_an_object_store(analyze, tmp_path):
    def upload(pages):
        for name in pages:
            system.pipe_file(f"{bucket}/scans/{name}", (write(tmp_path, pages) / name).read_bytes())

    system, bucket = file_system(f"memory://{tmp_path.name}")
    upload({"1.png": 1, "2.png": 2})
    store = analyze(f"memory://{bucket}/scans", f"memory://{bucket}/store").store
    label(store, {"1.png": 1, "2.png": 2})
    upload({"1.png": 2, "2.png": 3, "3.png": 1})
    assert analyze(f"memory://{bucket}/scans", store.folder.url).counts == {"done": 1}
    upload({"2.png": 4})
    analyze(f"memory://{bucket}/scans", store.folder.url)
    assert strokes_by_page(store) == {"1.png": 2, "2.png": 4, "3.png": 1}
    assert labels(store) == {"3.png": "1", "1.png": "2"} and not list(store.folder.names("staged"))
