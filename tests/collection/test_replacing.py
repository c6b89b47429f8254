"""A page that is done again is replaced in one step, and a damaged root file is mended."""

import shutil
from unittest.mock import Mock

import cv2
import numpy as np
import pytest

import gpustroke
from gpustroke.errors import StoreError, UsageError
from gpustroke.io.edits.places import REJECTED, item_rows
from gpustroke.io.folder import Folder
from gpustroke.io.names import digest
from gpustroke.io.read.reading import read_source
from gpustroke.io.store.lease import Lease
from gpustroke.run import job
from tests.collection.faults import fault
from tests.collection.pages import picture, write
from tests.drawing import save, strokes_by_page

TILED = {"run.largest_task": 0.01}


@pytest.mark.parametrize("kind", ["kill", "full disk"])
def test_at_any_moment_the_old_results_or_the_new_are_whole(analyze, tmp_path, kind):
    analyze(write(tmp_path / "in", {"a.png": 1}))
    scans, seen = write(tmp_path / "in", {"a.png": 2}), []
    while not seen or seen[-1] == 1 or len(seen) < seen.index(2) + 4:
        store = gpustroke.open_store(shutil.copytree(tmp_path / "store", tmp_path / str(len(seen))))
        with fault(store, kind, len(seen)):
            analyze(scans, store.folder.url)
        assert store.pages() or kind == "kill"
        with Lease(store):
            seen.append(len(store.page("a.png").strokes))
    assert seen == sorted(seen) and seen[0] == 1


def test_edits_keep_their_places_on_an_image_that_is_now_read_at_another_size(analyze, tmp_path, monkeypatch):
    store = analyze(scans := write(tmp_path / "in", {"a.png": 2})).store
    store.edits.add({"rejected endings": item_rows("a.png", store.columns("a.png", "endings"), [3], REJECTED)})
    correction = {"page": "a.png", "edits": [{"box": [10, 10, 20, 20], "kind": "symbol"}]}
    store.folder.write_json(f"edits/marks/{digest('a.png')}/1.json", correction)  # as in format 1
    kept = store.table("endings")[["x", "y"]].to_numpy()
    larger = read_source(str(save(tmp_path / "larger.png", cv2.resize(picture(2), None, fx=3, fy=2))))
    monkeypatch.setattr(job, "read_source", lambda *_: larger)
    with monkeypatch.context() as patch, pytest.raises(OSError):
        patch.setattr(Folder, "rename", Mock(side_effect=OSError))
        analyze(scans, dpi=300)
    analyze(scans, dpi=300)
    found = store.table("endings")[["x", "y"]].to_numpy()
    np.testing.assert_allclose(np.sort(found / (3, 2), axis=0), np.sort(kept, axis=0), atol=3)
    [row] = store.edits.labels("kind of marks").rows
    np.testing.assert_allclose(np.reshape(row.box, (2, 2)).mean(axis=0), (46, 30.5))


def test_a_failed_tile_keeps_the_old_results_and_they_do_not_pass_for_current(analyze, tmp_path, monkeypatch, caplog):
    store = analyze(write(tmp_path / "in", {"a.png": 1, "b.png": 3})).store
    with monkeypatch.context() as patch:
        patch.setattr(job, "trace_tile", None)
        assert analyze(write(tmp_path / "in", {"a.png": 2}), overrides=TILED).failed == 1
    assert strokes_by_page(store) == {"b.png": 3} and "1 failed pages, such as a.png, are left out" in caplog.text
    assert gpustroke.status(store).rows["strokes"] == 3 and gpustroke.export(store, "svg", tmp_path / "out") == 1
    assert len(store.page("a.png").strokes) == 1 and "from before it failed" in caplog.text
    assert strokes_by_page(analyze(tmp_path / "in", overrides=TILED).store) == {"a.png": 2, "b.png": 3}
    assert not (tmp_path / "store/staged").exists() and not list(tmp_path.glob("store/pages/*/scratch"))


@pytest.mark.parametrize("content", [None, b"", b'{"zarr_format": 3, "attr', b"{}", b"[]"])
def test_repair_rebuilds_the_root_file_with_the_settings(analyze, tmp_path, content):
    scans, made_with = write(tmp_path / "in", {"a.png": 1}), {"snake.iterations": 2}
    settings, root = analyze(scans, overrides=made_with).store.settings, tmp_path / "store/zarr.json"
    root.unlink() if content is None else root.write_bytes(content)
    for call in (lambda: gpustroke.open_store(tmp_path / "store"), lambda: analyze(scans, overrides=made_with)):
        with pytest.raises(StoreError, match=r"missing or damaged.*repair"):
            call()
    with pytest.raises(UsageError, match="other settings"):
        analyze(scans, repair=True)
    summary = analyze(scans, overrides=made_with, repair=True)
    assert summary.already_done == 1 and summary.store.settings == settings


def test_repair_sets_a_damaged_record_aside_when_its_source_is_gone(analyze, tmp_path, caplog):
    scans = write(tmp_path / "in", {"a.png": 1, "b.png": 2, "c.png": 3})
    store = analyze(scans).store
    for page in ("a.png", "b.png"):
        store.folder.write(f"{store.page_folder(page)}/page.json", b"{")
    (scans / "a.png").unlink()
    assert strokes_by_page(analyze(scans, repair=True).store) == {"b.png": 2, "c.png": 3}
    assert "1 damaged pages" in caplog.text and "strokes.parquet" in store.folder.names(store.page_folder("a.png"))
