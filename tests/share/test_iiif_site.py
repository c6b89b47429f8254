"""The IIIF folder shows each page at full resolution, and a real viewer can use it."""

import io
import json
import re
import shutil

import numpy as np
import pytest
import requests
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

import gpustroke
from gpustroke.io.export.iiif.annotations import MOST_FOR_A_VIEWER
from gpustroke.io.export.iiif.tiles import service_files
from gpustroke.io.read.reading import read_source
from gpustroke.tables.strokes import ENDINGS
from tests.conftest import require, wait_until
from tests.drawing import bars
from tests.io.test_iiif import QUICK, server  # noqa: F401
from tests.io.test_iiif_images import library, selected  # noqa: F401
from tests.share import mirador
from tests.share.conftest import SAMPLE
from tests.viewer.browser import CHROMIUM, chromium, new_context

BASE = "https://example.org/site"


def painted(folder):
    (canvas,) = json.loads((folder / "manifest.json").read_text())["items"]
    return canvas["items"][0]["items"][0]["body"]


@given(st.sampled_from([1, 1023, 1024, 1025, 2048, 2049, 5000]), st.integers(1, 9), st.booleans())
def test_the_tiles_are_those_that_the_image_api_has_a_client_ask_for(long, short, is_wide):
    """By the formulas of its implementation notes."""
    width, height = (long, short) if is_wide else (short, long)
    files = dict(service_files(np.zeros((height, width, 3), np.uint8), BASE))
    (tiles,) = json.loads(files.pop("info.json"))["tiles"]
    wanted = {"full/max/0/default.jpg": (width, height)}
    for factor in tiles["scaleFactors"]:
        step = tiles["width"] * factor
        for x, y in ((x, y) for x in range(0, width, step) for y in range(0, height, step)):
            w, h = min(step, width - x), min(step, height - y)
            region, size = (
                "full" if (w, h) == (width, height) else f"{x},{y},{w},{h}",
                (-(-w // factor), -(-h // factor)),
            )
            wanted[f"{region}/{size[0]},{size[1]}/0/default.jpg"] = size
    assert {name: Image.open(io.BytesIO(content)).size for name, content in files.items()} == wanted


def test_a_page_is_sharp_and_in_colour_also_when_its_file_is_gone(run, tmp_path):
    pixels = np.tile(bars(2), (1, 7))[..., None] * np.array([1, 0.8, 0.6])
    Image.fromarray(pixels.astype(np.uint8)).save(source := tmp_path / "a.png")
    store = run(source).store
    for _ in range(2):
        gpustroke.export(store, "iiif", tmp_path / "out", base_url=BASE)
        shown = Image.open(tmp_path / "out" / painted(tmp_path / "out")["id"].removeprefix(f"{BASE}/"))
        assert np.abs(np.asarray(shown) - pixels).mean() < 3
        source.unlink(missing_ok=True)


@pytest.mark.parametrize(
    ("options", "part", "is_own", "service"),
    [
        ({"version": 3}, None, False, "ImageService3"),
        ({"cap": 40, "refusal": 403, "info": {"tiles": [{"width": 32}]}}, None, True, "ImageService2"),
        ({"info": None}, None, False, None),
        ({}, "10,10,60,40", True, "ImageService3"),
    ],
)
def test_a_librarys_image_is_named_by_an_address_that_worked(
    run,
    server,  # noqa: F811
    library,  # noqa: F811
    tmp_path,
    options,
    part,
    is_own,
    service,
):
    holder = library(**options)
    body = selected(holder.body(), region=part) if part else holder.body()
    canvas = {"id": "c", "label": "1r", "width": 90, "height": 70, "items": [{"items": [{"body": body}]}]}
    store = run(server.serve("/manifest", {"type": "Manifest", "items": [canvas]}), overrides=QUICK).store
    gpustroke.export(store, "iiif", tmp_path / "out", base_url=BASE)
    image = painted(tmp_path / "out")
    if is_own:
        assert (tmp_path / "out" / image["id"].removeprefix(f"{BASE}/")).is_file()
    else:
        assert image["id"].startswith(server.url) and requests.get(image["id"], timeout=60).ok
    named = [{key.lstrip("@"): value for key, value in each.items()} for each in image.get("service", [])]
    assert [each["type"] for each in named] == [service] * bool(service)
    assert all((each["id"] == holder.address) == (part is None) for each in named)


def test_a_viewer_gets_all_strokes_in_few_annotations(transcribed, tmp_path):
    gpustroke.export(transcribed, "iiif", tmp_path, base_url=BASE, tables="strokes,endings,initials")
    (canvas,) = json.loads((tmp_path / "manifest.json").read_text())["items"]
    few, each = (
        json.loads((tmp_path / canvas[key][0]["id"].removeprefix(f"{BASE}/")).read_text())["items"]
        for key in ("annotations", "seeAlso")
    )
    rows = transcribed.record("86r.webp").rows
    assert len(few) <= MOST_FOR_A_VIEWER and len(each) == rows["strokes"] + rows["endings"] + 1 > 3000
    assert few[0]["id"].endswith("#initial-0")
    texts, shapes = (" ".join(map(json.dumps, (item[key] for item in few[1:]))) for key in ("body", "target"))
    assert sum(int(n.replace(",", "")) for n in re.findall(r"([\d,]+) stroke", texts)) == rows["strokes"]
    assert shapes.count("M") - shapes.count("Manifest") == rows["strokes"] + rows["endings"]


def test_mirador_shows_the_page_and_its_strokes_and_zooms_to_full_resolution(transcribed, tmp_path):
    require(CHROMIUM, "needs Chromium")
    require(mirador.ARCHIVE.is_file(), mirador.HOW_TO_GET)
    with mirador.serving(tmp_path) as site, chromium() as browser:
        gpustroke.export(transcribed, "iiif", tmp_path, base_url=site.url, tables="strokes,endings,initials")
        tab, faults = mirador.open_mirador(new_context(browser), site)
        tab.get_by_text("initial 0, width").wait_for()
        assert 20 < tab.get_by_role("menuitem").count() <= MOST_FOR_A_VIEWER
        canvas = tab.locator(".openseadragon-canvas")

        def shows_endings_on_parchment():
            pixels = np.asarray(Image.open(io.BytesIO(canvas.screenshot())).convert("RGB"), int)
            is_parchment = (pixels[..., 0] > 150) & (pixels[..., 0] > pixels[..., 2] + 10)
            return is_parchment.mean() > 0.2 and (abs(pixels - ENDINGS.colour).max(axis=2) < 40).sum() > 2000

        wait_until(shows_endings_on_parchment)
        # The page fills the height, in the middle. Its initial stands at 15% across and down.
        box = canvas.bounding_box()
        across = box["width"] / 2 + (0.15 - 0.5) * box["height"] * 1750 / 2225
        canvas.hover(position={"x": across, "y": 0.155 * box["height"]})
        hovered = "viewer.store.getState().windows.w.hoveredAnnotationIds"
        tab.wait_for_function(f"() => {hovered}?.some((id) => id.endsWith('#initial-0'))")
        for _ in range(2):
            tab.get_by_role("button", name="Zoom in").click()
        wait_until(lambda: tab.wait_for_timeout(50) or any("1024,1024/1024,1024/" in path for path, _ in site.answered))
        assert not faults and {status for _, status in site.answered} == {200}
        # Our own reader takes the folder for a library's, and gets the image whole.
        shutil.rmtree(next(tmp_path.glob("images/*/full/max")))
        stitched = read_source(painted(tmp_path)["id"], rate=1000).grey
    assert np.abs(stitched.astype(int) - read_source(str(SAMPLE / "86r.webp")).grey).mean() < 2
