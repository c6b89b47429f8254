import os
import shutil
import sys

import numpy as np
import pytest
from PIL import Image

import gpustroke
from gpustroke.errors import UsageError
from tests.drawing import bars, save, scanned, strokes_by_page
from tests.io.test_zones import ALTO


def test_a_folder_in_natural_order_without_its_side_files(run, tmp_path):
    for count, name in enumerate(["ms/2r.png", "ms/10r.png", "ms/é ש [1].PNG"], 1):
        save(tmp_path / "in" / name, bars(count), format="PNG")
    for name in ("Thumbs.db", "._2r.png", "2r.xml", "2r.png.md5"):
        (tmp_path / "in/ms" / name).write_text("not a page")
    (tmp_path / "in/ms/loop").symlink_to(tmp_path / "in")
    assert list(strokes_by_page(run(tmp_path / "in").store).items()) == [
        ("ms/2r.png", 1),
        ("ms/10r.png", 2),
        ("ms/é ש [1].PNG", 3),
    ]


@pytest.mark.parametrize("name", ["book.tif", "book.pdf"])
def test_frames_count_from_one(run, tmp_path, name):
    path = save(tmp_path / name, bars(1), save_all=True, append_images=[Image.fromarray(bars(2))])
    assert strokes_by_page(run(path).store) == {f"{name}#1": 1, f"{name}#2": 2}


def test_globs_and_lists(run, tmp_path):
    for count, name in enumerate(["a/1.png", "b/1.png", "b/2.tif"], 1):
        save(tmp_path / "in" / name, bars(count))
    assert strokes_by_page(run(tmp_path / "in/*/*.png").store) == {"a/1.png": 1, "b/1.png": 2}
    (tmp_path / "in/list.txt").write_text('# pages\r\n\r\n"b\\2.tif"\r\na/1.png\r\nlost.png\r\n', "utf-8-sig")
    summary = run(tmp_path / "in/list.txt")
    assert (summary.counts, summary.already_done) == ({"done": 1, "failed": 1}, 1)
    save(tmp_path / "in/lost.png", bars(4))
    assert run(tmp_path / "in/list.txt").counts == {"done": 1}
    assert strokes_by_page(summary.store) == {"a/1.png": 1, "b/1.png": 2, "b/2.tif": 3, "lost.png": 4}


def test_a_newcomer_whose_name_is_taken_gets_its_folder_in_front(run, tmp_path):
    run(save(tmp_path / "ms1/1r.png", bars(1)))
    store = run(save(tmp_path / "ms2/1r.png", bars(2))).store
    assert run([tmp_path / "ms2", tmp_path / "ms1", tmp_path / "ms1/1r.png"]).already_done == 2
    assert strokes_by_page(store) == {"1r.png": 1, "ms2/1r.png": 2}


def test_a_moved_folder_is_not_analyzed_twice(run, tmp_path):
    run(save(tmp_path / "old/1r.png", bars(1)).parent)
    summary = run((tmp_path / "old").rename(tmp_path / "new"))
    assert summary.already_done == 1
    assert summary.store.table("pages").source.tolist() == [str(tmp_path / "new/1r.png")]


def test_an_unreadable_file_fails_alone_and_paper_is_blank(run, tmp_path):
    save(tmp_path / "in/good.png", bars(1))
    save(tmp_path / "in/paper.png", scanned([]))
    (tmp_path / "in/bad.tif").write_text("no image")
    pages = run(tmp_path / "in").store.table("pages").set_index("page")
    assert pages.status.to_dict() == {"bad.tif": "failed", "good.png": "done", "paper.png": "blank"}
    assert "not an image" in pages.error["bad.tif"] and np.isnan(pages.width["bad.tif"])
    save(tmp_path / "in/bad.tif", bars(2), save_all=True, append_images=[Image.fromarray(bars(3))])
    assert run(tmp_path / "in").store.pages() == ["bad.tif#1", "bad.tif#2", "good.png", "paper.png"]


def test_zones_count_only_when_asked_for(run, tmp_path):
    save(tmp_path / "in/a.png", bars(3))
    (tmp_path / "in/a.xml").write_text(ALTO)
    assert strokes_by_page(run(tmp_path / "in").store) == {"a.png": 3}
    assert strokes_by_page(run(tmp_path / "in", zones=tmp_path / "in").store) == {"a.png": 2}


def test_own_masks_are_used_as_they_are(run, tmp_path):
    save(tmp_path / "in/a.png", bars(3))
    mask = (bars(3) < 128) & (np.arange(125)[:, None] < 35)
    save(tmp_path / "masks/a.png", ~mask)
    store = run(tmp_path / "in", masks=tmp_path / "masks").store
    np.testing.assert_array_equal(store.image("a.png", "ink").compute(), mask)


def test_a_wrong_masks_folder_costs_no_results(run, tmp_path):
    store = run(save(tmp_path / "in/a.png", bars(3))).store
    assert run(tmp_path / "in", masks=tmp_path).failed == 1
    assert "has no file for this page" in gpustroke.status(store).failures["a.png"]
    assert run(tmp_path / "in").already_done == 1
    assert (strokes_by_page(store), gpustroke.status(store).failures) == ({"a.png": 3}, {})


def test_letter_boxes(run, tmp_path):
    (tmp_path / "boxes.csv").write_text("page,label,x0,y0,x1,y1\na.png,two,0,0,170,60\n")
    letters = run(save(tmp_path / "a.png", bars(3)), boxes=tmp_path / "boxes.csv").store.table("letters")
    assert letters[["label", "strokes", "horizontal"]].to_numpy().tolist() == [["two", 2, 2]]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"inputs": "nowhere"}, "no file or folder"),
        ({"analyses": "colours"}, "The analyses are"),
        ({"overrides": {"snake.iteration": 3}}, "Did you mean snake.iterations"),
        ({"overrides": {"snake.mu": 3}}, "a number from 0 to 0.2"),
        ({"config": "nowhere"}, "neither a file nor a preset"),
        ({"workers": 0}, "at least 1"),
        ({"dpi": -1}, "between 1 and"),
        ({"zones": "nowhere"}, "needs a folder"),
    ],
)
def test_a_wrong_call_makes_no_store(run, tmp_path, options, cause):
    with pytest.raises(UsageError, match=cause):
        run(**{"inputs": save(tmp_path / "a.png", bars(1))} | options)
    assert not (tmp_path / "store").exists()


@pytest.mark.parametrize("change", ["copy", "rename", "link", "url"])
def test_one_file_is_never_two_pages(run, tmp_path, change):
    old, new = save(tmp_path / "old/1r.png", bars(1)).parent, tmp_path / "new"
    store = run(old).store
    if change == "copy":
        save(new / "1r.png", bars(1))
        shutil.rmtree(old)
    elif change == "rename":
        new = (old / "1r.png").rename(old / "001r.png").parent
    elif change == "link":
        old.symlink_to(old.rename(new))
    assert run(old.as_uri() if change == "url" else new).already_done == 1
    assert strokes_by_page(store) == {"001r.png" if change == "rename" else "1r.png": 1}


def test_pages_that_a_file_lost_and_a_deleted_bad_file_leave_the_store(run, tmp_path):
    frames = [Image.fromarray(bars(count)) for count in (2, 3)]
    save(tmp_path / "in/a.tif", bars(1), save_all=True, append_images=frames)
    (tmp_path / "in/bad.png").write_text("no image")
    store = run(tmp_path / "in").store
    save(tmp_path / "in/a.tif", bars(1), save_all=True, append_images=frames[1:])
    (tmp_path / "in/bad.png").unlink()
    assert run(tmp_path / "in").failed == 0
    assert strokes_by_page(store) == {"a.tif#1": 1, "a.tif#2": 3} and len(store.pages()) == 2


def test_a_forgotten_option_is_refused_for_new_pages_too(run, tmp_path):
    run(save(tmp_path / "in/a.png", bars(1)).parent, dpi=600)
    with pytest.raises(UsageError, match=r"a\.png was analyzed with `dpi`"):
        run(save(tmp_path / "in/b.png", bars(1)).parent)


@pytest.mark.skipif(sys.platform != "linux", reason="needs a file system that takes any bytes as a name")
def test_a_name_that_is_not_unicode(run, tmp_path):
    store = run(save(tmp_path / "in" / os.fsdecode(b"caf\xe9.png"), bars(1)).parent).store
    assert store.table("pages").page.tolist() == ["caf?.png"]
