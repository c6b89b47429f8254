import shutil

import pandas as pd
import pytest
from click.testing import CliRunner

import gpustroke
from gpustroke.cli import main
from gpustroke.collection import merge, remove
from gpustroke.errors import UsageError
from gpustroke.io.edits.places import REJECTED, label_row
from gpustroke.io.store.lease import Lease
from tests.collection.faults import fault
from tests.collection.pages import label, labels, write
from tests.drawing import strokes_by_page

BOOKS = {"a/1.png": 1, "a/2.png": 2, "b/1.png": 3, "b/3.png": 4}


def shell(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)))


def test_removed_pages_take_their_labels_along_and_bring_them_back(analyze, tmp_path):
    store = analyze(scans := write(tmp_path / "in", BOOKS)).store
    label(store, BOOKS)
    wrong = shell("remove", store.folder.url, "a/1.png", "b")
    assert wrong.exit_code == 2 and "write 'b/*'" in wrong.output and len(store.pages()) == 4
    assert shell("remove", store.folder.url, "a/1.png", "b/*").output == "Removed 3 pages: a/1.png, b/1.png, b/3.png\n"
    assert strokes_by_page(store) == {"a/2.png": 2} and labels(store) == {"a/2.png": "2"}
    assert len(list(store.folder.names("pages"))) == 1
    (scans / "b").rename(scans / "c")
    analyze(write(scans, {"a/1.png": 5}))
    assert labels(store) == {"a/2.png": "2", "c/1.png": "3", "c/3.png": "4"}


def test_the_brackets_in_a_folder_s_name_are_no_glob(analyze, tmp_path):
    store = analyze(write(tmp_path / "in", {"ms [12]/1.png": 1, "ms 1/1.png": 2})).store
    assert remove(store, "ms [12]/*") == ["ms [12]/1.png"]


@pytest.fixture
def stores(analyze, tmp_path):
    made = [analyze(write(tmp_path, BOOKS) / book, tmp_path / f"{book}.store").store for book in "ab"]
    for store in made:
        label(store, strokes_by_page(store))
    return made


@pytest.mark.parametrize("killed_after", [0, 25, 50, 70, 999])
def test_merged_books_stay_apart_with_their_edits(stores, analyze, tmp_path, killed_after):
    stores[1].edits.add({"rejected endings": [label_row("1.png", REJECTED)]})
    merged = gpustroke.open_store(shutil.copytree(stores[0].folder.root, tmp_path / "all"))
    with fault(merged, "kill", killed_after // 2):
        merge(stores, merged.folder.url)
    assert "has 4 pages" in shell("merge", *(store.folder.url for store in stores), "-o", merged.folder.url).output
    expected = {"1.png": 1, "2.png": 2, "b/1.png": 3, "b/3.png": 4}
    assert strokes_by_page(merged) == expected and labels(merged) == {page: str(n) for page, n in expected.items()}
    assert set(merged.table("endings")["page"]) == expected.keys() - {"b/1.png"} and len(merged.edits.names()) == 3
    assert analyze([tmp_path / "a", tmp_path / "b"], merged.folder.url, repair=True).already_done == 4


def test_a_page_in_two_stores_gets_the_analyses_of_both_and_the_later_label(stores, analyze, tmp_path):
    copy = shutil.copytree(tmp_path / "a", tmp_path / "copy")
    (copy / "2.png").rename(copy / "3.png")
    other = analyze(copy, tmp_path / "other", analyses="hands").store
    label(other, {"1.png": "later"})
    merged = merge([other, stores[0]], tmp_path / "all")
    assert labels(merged) == {"1.png": "later", "3.png": "2"}
    pd.testing.assert_frame_equal(merged.table("hands"), other.table("hands"))
    pd.testing.assert_frame_equal(merged.table("strokes"), stores[0].table("strokes").replace("2.png", "3.png"))
    assert merged.settings == stores[0].settings | other.settings


def test_a_store_that_was_split_and_renumbered_comes_together_again(stores, analyze, tmp_path):
    first, second = stores[0], gpustroke.open_store(shutil.copytree(stores[0].folder.root, tmp_path / "second"))
    remove(first, "2.png")
    remove(second, "1.png")
    analyze((tmp_path / "a/2.png").rename(tmp_path / "a/9.png"), second.folder.url)
    for output in (tmp_path / "all", first.folder.url):
        assert labels(merge([first, second], output)) == {"1.png": "1", "9.png": "2"}


def test_two_books_that_lay_in_one_place_in_turn_both_stay(stores, analyze, tmp_path):
    other = analyze(write(tmp_path / "a", {"1.png": 5, "2.png": 6}), tmp_path / "other").store
    merged = merge([stores[0], other], tmp_path / "all")
    assert analyze(tmp_path / "a", merged.folder.url).already_done == 2
    assert strokes_by_page(merged) == {"1.png": 1, "2.png": 2, "a/1.png": 5, "a/2.png": 6}


@pytest.mark.parametrize(
    ("options", "cause"),
    [({"overrides": {"snake.iterations": 2}}, "snake.iterations is 4 in .* and 2 in"), ({"dpi": 300}, "other `dpi`")],
)
def test_a_clash_is_refused_before_anything_is_written(stores, analyze, tmp_path, options, cause):
    with pytest.raises(UsageError, match=cause):
        merge([stores[0], analyze(tmp_path / "a", **options).store], tmp_path / "all")
    with Lease(stores[1]), pytest.raises(UsageError, match="has not ended"):
        merge(stores, tmp_path / "all")
    assert not (tmp_path / "all").exists()
