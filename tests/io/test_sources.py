import json
import os

import fsspec
import pytest
import tifffile
from PIL import Image

from gpustroke.errors import UsageError
from gpustroke.io.read.contents import page_contents
from gpustroke.io.read.sources import find_sources
from tests.drawing import bars, save

LITTER = [
    "$RECYCLE.BIN/S-1/$R1.jpg",
    "#recycle/1.jpg",
    "RECYCLER/1.jpg",
    "@Recycle/1.jpg",
    "#snapshot/d/1.jpg",
    "~snapshot/d/1.jpg",
]
LITTER += [
    "System Volume Information/1.jpg",
    ".Trash-1000/1.jpg",
    "@eaDir/1.jpg",
    "__MACOSX/1.jpg",
    "._1.jpg",
    ".DS_Store",
]


def touch(folder, *files):
    for file in files:
        (folder / file).parent.mkdir(parents=True, exist_ok=True)
        (folder / file).touch()


def names(*inputs):
    return [source.name for source in find_sources(inputs, 1)]


@pytest.mark.parametrize("pattern", ["", "*", "**", "**/*.jpg", "the shell's", "a list"])
def test_recycle_bins_snapshots_and_the_files_of_macos_are_passed_over(tmp_path, caplog, pattern):
    folder = tmp_path / "in"
    touch(folder, "1.jpg", "Thumbs.db", *LITTER, *(f"recycled/{name}" for name in ["2.jpg", *LITTER]))
    inputs = [folder / pattern]
    if pattern == "the shell's":
        inputs = [path for path in sorted(folder.iterdir()) if path.name != ".Trash-1000"]
    elif pattern == "a list":
        inputs = [folder / "list.txt"]
        inputs[0].write_text("._1.jpg\n.DS_Store\n1.jpg\nrecycled/._1.jpg\nrecycled/2.jpg")
    assert [name.rpartition("/")[2] for name in names(*inputs)] == ["1.jpg", "2.jpg"]
    assert not caplog.text


def test_an_object_store_is_listed_in_the_same_way(tmp_path, caplog):
    for name in ("1.jpg", "2.heic", *LITTER):
        fsspec.filesystem("memory").pipe(f"{tmp_path.name}/{name}", b"")
    assert names(f"memory://{tmp_path.name}") == ["1.jpg"]
    assert "2.heic" in caplog.text


@pytest.mark.parametrize("pattern", ["", "*/*"])
def test_every_image_that_is_not_read_is_named(tmp_path, caplog, pattern):
    touch(tmp_path / "in/ms", "1.jpg", "2.HEIC", "3.dng", "4.CR3", "5.djvu", "1.xml", "1.jpg.md5", "README", "._2.HEIC")
    save(tmp_path / "in/ms/f6.highres", bars(1), format="JPEG")
    assert names(tmp_path / "in" / pattern) == ["ms/1.jpg"]
    assert ": 2.HEIC, 3.dng, 4.CR3, 5.djvu, f6.highres. " in caplog.text.replace("ms/", "")


def test_an_unreadable_subfolder_is_a_warning(tmp_path, caplog, monkeypatch):
    def refusing(folder, scandir=os.scandir):
        if str(folder).endswith("private"):
            raise PermissionError(13, "Permission denied")
        return scandir(folder)

    touch(tmp_path, "a/1.jpg", "private/2.jpg", "z/3.jpg")
    monkeypatch.setattr(os, "scandir", refusing)
    for inputs in (
        [tmp_path],
        [tmp_path / "*"],
        [tmp_path / "*/*.jpg"],
        [tmp_path / "**/*.jpg"],
        sorted(tmp_path.iterdir()),
    ):
        caplog.clear()
        assert [name[-5:] for name in names(*inputs)] == ["1.jpg", "3.jpg"]
        assert caplog.text.count("private is passed over: Permission denied") == 1


@pytest.mark.parametrize(
    ("given", "found"),
    [
        ("Ms [1]/f[2].jpg", ["f[2].jpg"]),
        ("Ms [1]", ["f2.jpg", "f[2].jpg", "g[a] 1.jpg"]),
        ("Ms [1]/f*.jpg", ["f2.jpg", "f[2].jpg"]),
        ("Ms [1]/g[a]*", ["g[a] 1.jpg"]),
        ("Ms [12]/*.jpg", ["Ms 1/3.jpg", "Ms 2/4.jpg"]),
        ("Ms ?", ["Ms 1/3.jpg", "Ms 2/4.jpg"]),
        ("Ms */f[2].jpg", ["Ms [1]/f[2].jpg"]),
    ],
)
def test_a_glob_is_expanded_and_a_real_name_is_not(tmp_path, monkeypatch, given, found):
    touch(tmp_path, "Ms [1]/f[2].jpg", "Ms [1]/f2.jpg", "Ms [1]/g[a] 1.jpg", "Ms 1/3.jpg", "Ms 2/4.jpg")
    monkeypatch.chdir(tmp_path)
    assert names(given) == names(tmp_path / given) == found
    with pytest.raises(UsageError, match="No image matches"):
        names("Ms 3/*")


def test_a_glob_of_manifests_or_of_lists(tmp_path, monkeypatch):
    touch(tmp_path, "~1.jpg", "2.jpg")
    for name in ("a", "b"):
        canvas = {"label": "1r", "width": "n/a", "height": 1e999, "images": [{"resource": "http://localhost/1.jpg"}]}
        manifest = {"@type": "sc:Manifest", "label": f"{name}\u0301\0", "sequences": [{"canvases": [canvas]}]}
        (tmp_path / f"{name}.json").write_text(json.dumps(manifest))
    (tmp_path / "1.txt").write_text("~1.jpg")
    (tmp_path / "2.txt").write_text("2.*g")
    monkeypatch.chdir(tmp_path)
    assert names("*.json", "~1.jpg") == ["\u00e1/1r", "b\u0301/1r", "~1.jpg"]
    assert names("*.txt") == ["~1.jpg", "2.jpg"]


def test_a_frame_keeps_its_content_when_another_is_taken_out(tmp_path):
    def contents(*counts, **options):
        first, *others = (Image.fromarray(bars(count)) for count in counts)
        first.save(tmp_path / "a.tif", save_all=True, append_images=others, **options)
        return list(page_contents(str(tmp_path / "a.tif")).values())

    first, second, third = contents(1, 2, 3)
    assert page_contents(str(tmp_path / "a.tif"), frames=[1]) == {1: second}
    assert contents(1, 3) == [first, third] and first != third
    assert contents(1, dpi=(400, 400)) != [first]
    tifffile.imwrite(tmp_path / "a.tif", bars(1), rowsperstrip=7)
    assert page_contents(str(tmp_path / "a.tif")) == {0: first}
    assert page_contents(str(tmp_path / "gone.tif")) == {}
