"""A page that is done again is replaced in one step, and a damaged root file is mended."""

import shutil

import pytest

import gpustroke
from gpustroke.errors import StoreError, UsageError
from gpustroke.io.store.lease import Lease
from gpustroke.run import job
from tests.collection.faults import fault
from tests.collection.pages import write
from tests.drawing import strokes_by_page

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
