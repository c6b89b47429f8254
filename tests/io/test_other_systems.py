"""Stores and exports on the drives of Windows and macOS."""

import errno
import os
import unicodedata
from pathlib import PureWindowsPath

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

import gpustroke
from gpustroke.errors import UsageError
from gpustroke.io.names import distinct_names, portable_name
from gpustroke.io.store.lease import Lease
from gpustroke.io.store.writer import create_store
from tests.drawing import bars, save, strokes_by_page

PIECES = [*'/\\:?*<>|"\n. aAßé', "e\u0301", "..", "C:", "con", "NUL", "com1", "字" * 80]
NAMES = st.lists(st.sampled_from(PIECES), min_size=1, max_size=5).map("".join)


@given(st.sets(NAMES, max_size=30))
@example(
    {"a:1", "a?1", "A:1", "a_1", "é", "e\u0301", "C:/x", "c:x", "../a", "aux/1r", "aux.tif", "f. /1r", "a//b", "a/b"}
)
def test_each_page_gets_a_file_of_its_own_that_windows_takes(pages):
    files = [portable_name(name) + ".png" for name in distinct_names(pages).values()]
    assert len({unicodedata.normalize("NFC", file).lower() for file in files}) == len(pages)
    for file in files:
        assert list(PureWindowsPath(file).parts) == file.split("/") and not PureWindowsPath(file).anchor
        for part in file.split("/"):
            assert not set(part) & set('<>:"\\|?*\n') and part[-1] not in ". " and len(part.encode()) < 245
            assert part.partition(".")[0].strip().lower() not in ("con", "nul", "aux", "com1")


@pytest.mark.parametrize("name", ["ms 12/f. 1r.", "book.pdf#3", "Côte/a%20b [1].tif", "console/auxerre.png"])
def test_a_legal_name_is_kept(name):
    assert portable_name(distinct_names([name])[name]) == name


@pytest.mark.parametrize("number", [errno.EPERM, errno.EINVAL, 45])
def test_a_drive_without_links_has_one_run_at_a_time(tmp_path, monkeypatch, number):
    def refuse(*_):
        raise OSError(number, "not supported")

    monkeypatch.setattr(os, "link", refuse)
    with Lease(store := create_store(tmp_path)), pytest.raises(UsageError, match="Another run"), Lease(store):
        pass


def test_what_file_managers_leave_in_a_store_is_passed_over(run, tmp_path):
    (tmp_path / "store").mkdir()
    (tmp_path / "store/.DS_Store").write_bytes(b"\0\5\26\7")
    store = run(source := save(tmp_path / "a.png", bars(2)), analyses="strokes,marks").store
    earlier = {"format_version": 1, "page": "a.png", "edits": []}
    store.folder.write_json(f"edits/marks/{next(store.folder.names('pages'))}/1-0.json", earlier)
    for path in list((tmp_path / "store").rglob("*")):
        for name in (f"._{path.name}", ".DS_Store", "Thumbs.db"):
            path.with_name(name).write_bytes(b"\0\5\26\7\xff")
    assert store.table("marks").empty and run(source, repair=True).already_done == 1
    assert strokes_by_page(run(save(source, bars(3))).store) == {"a.png": 3}
    assert gpustroke.export(store, "svg", tmp_path / "out") == 1
