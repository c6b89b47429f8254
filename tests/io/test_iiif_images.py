"""A canvas is read at its image's full resolution, whatever its server allows."""

import io
import json
import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from gpustroke.errors import FetchError, ImageError
from gpustroke.io.read import iiif
from gpustroke.io.read.reading import read_source
from tests.io.test_iiif import server  # noqa: F401

WIDTH, HEIGHT = 90, 70
MASTER = np.random.default_rng(0).integers(0, 256, (HEIGHT, WIDTH, 3), np.uint8)
TILES = {"tiles": [{"width": 32, "scaleFactors": [1, 2]}]}
LEVEL_2 = "http://iiif.io/api/image/2/level2.json"


class Library:
    """One image service, which answers without loss. It shrinks or refuses what has a side over `cap`."""

    def __init__(self, http, name, version=2, info=(), cap=math.inf, refusal=None, regions=True):
        self.version, self.cap, self.refusal, self.regions = version, cap, refusal, regions
        self.address, self.requests = f"{http.url}/{name}", http.requests
        context = (
            "http://library.stanford.edu/iiif/image-api/1.1" if version == 1 else f"http://iiif.io/api/image/{version}"
        )
        self.info = (
            info
            if info is None
            else {"@context": f"{context}/context.json", "width": WIDTH, "height": HEIGHT} | dict(info)
        )
        http.otherwise = lambda path: self.answer(*path.split("/")[2:])

    def answer(self, region, size=None, rotation=None, quality=None):
        if region == "info.json":
            return (200, {}, json.dumps(self.info).encode()) if self.info else (404, {}, b"")
        is_wrong = quality != ("native.jpg" if self.version == 1 else "default.jpg") or (self.version, size) == (
            3,
            "full",
        )
        if is_wrong or (region != "full" and not self.regions):
            return 400, {}, b""
        x, y, width, height = (0, 0, WIDTH, HEIGHT) if region == "full" else map(int, region.split(","))
        image = Image.fromarray(MASTER[y : y + height, x : x + width])
        if size[0].isdigit():
            image.thumbnail((int(size.split(",")[0]), HEIGHT))
        if max(image.size) > self.cap:
            if self.refusal:
                return self.refusal, {"Retry-After": "0"}, b""
            image.thumbnail((self.cap, self.cap))
        image.save(body := io.BytesIO(), "PNG", dpi=(400, 400))
        return 200, {}, body.getvalue()

    def body(self, **others):
        return {"type": "Image", "id": f"{self.address}/thumbnail", "service": self.address} | others


@pytest.fixture
def library(server):  # noqa: F811
    """Each has its own address, as downloads are cached."""
    return lambda **options: Library(server, len(server.requests), **options)


def canvases(*annotations):
    canvas = {
        "id": "c",
        "label": "1r",
        "width": 2 * WIDTH,
        "height": 2 * HEIGHT,
        "items": [{"items": list(annotations)}],
    }
    return iiif.parse({"type": "Manifest", "label": "A", "items": [canvas]}, "a")[0]


def read(body):
    (canvas,) = canvases({"body": body})
    return read_source(canvas.urls[0], keep_colour=True, details=canvas.details, rate=10_000)


def selected(body, **selector):
    return {"type": "SpecificResource", "source": body, "selector": {"type": "ImageApiSelector"} | selector}


SERVERS = {
    "plain": ({}, 1),
    "version 3": ({"version": 3}, 1),
    "caps silently": ({"cap": 45}, 5),
    "caps silently, in version 1": ({"version": 1, "cap": 45}, 5),
    "states its width": ({"cap": 45, "refusal": 403, "info": {"profile": [LEVEL_2, {"maxWidth": 45}]}}, 4),
    "states its area": ({"version": 3, "cap": 45, "refusal": 400, "info": {"maxArea": 45 * 35} | TILES}, 4),
    "refuses all but tiles": ({"cap": 32, "refusal": 403, "info": TILES}, 14),
    "breaks on the whole image": ({"cap": 32, "refusal": 500, "info": {"profile": "level0"} | TILES}, 15),
    "sends an error page": ({"cap": 32, "refusal": 200, "info": {"profile": "level0"} | TILES}, 10),
    "static": ({"version": 3, "cap": 32, "refusal": 404, "info": {"profile": "level0"} | TILES}, 10),
}


@pytest.mark.parametrize("kind", SERVERS)
def test_the_full_image_is_had_in_few_requests(library, kind):
    options, most_requests = SERVERS[kind]
    service = library(**options)
    scan = read(service.body())
    np.testing.assert_array_equal(scan.colour, MASTER)
    # The canvas is twice as large, which says nothing of the image.
    assert (round(scan.dpi), scan.with_dpi(600).dpi, scan.note) == (400, 600, None)
    assert len(service.requests) - 1 <= most_requests


@pytest.mark.parametrize(
    "options",
    [
        {"regions": False},
        {"regions": False, "refusal": 404, "info": {"sizes": [{"width": 9, "height": 7}, {"width": 45, "height": 35}]}},
        {"info": None},
    ],
)
def test_an_image_that_is_only_had_smaller_says_so_and_keeps_its_millimetres(library, options):
    body = library(cap=45, **options).body(width=WIDTH, height=HEIGHT)
    scan = read(body)
    assert scan.note == "the server shrank the image from 90 x 70 to 45 x 35 px"
    assert (scan.dpi, scan.with_dpi(600).dpi) == (None, 300)
    half = read(selected(body, region="0,0,40,70", rotation="90"))
    assert (half.grey.shape, half.with_dpi(600).dpi) == ((20, 35), 300)


def test_a_canvas_larger_than_an_image_without_a_description_changes_nothing(library):
    service = library(info=None)
    for body in (service.body(), {"id": f"{service.address}/full/full/0/default.jpg", "width": 180, "height": 140}):
        scan = read(body)
        assert (scan.with_dpi(600).dpi, scan.note) == (600, None)


def test_the_bare_address_of_a_whole_image_is_stitched_too(library):
    scan = read_source(f"{library(cap=45).address}/full/full/0/default.jpg", keep_colour=True, rate=10_000)
    np.testing.assert_array_equal(scan.colour, MASTER)


def test_a_missing_tile_fails_the_page(library, server):  # noqa: F811
    service = library(cap=32, refusal=404, info=TILES)
    server.answers["/0/32,32,32,32/32,/0/default.jpg"] = [(404, {}, b"")]
    with pytest.raises(FetchError, match="32,32,32,32"):
        read(service.body())


@pytest.mark.parametrize(
    "spelling",
    [
        lambda address: f"{address}/info.json",
        lambda address: [
            {"@id": f"{address}/login", "profile": "http://iiif.io/api/auth/1/login"},
            {"@id": f"{address}/"},
        ],
        lambda address: [{"id": f"{address}/x", "type": "SearchService2"}, {"id": address, "type": "ImageService2"}],
        lambda address: [f"{address}/login", address],
    ],
)
def test_the_image_service_is_found_among_others(library, spelling):
    service = library()
    np.testing.assert_array_equal(read(service.body(service=spelling(service.address))).colour, MASTER)


@given(
    st.integers(0, 89),
    st.integers(0, 69),
    st.integers(1, 99),
    st.integers(1, 99),
    st.integers(0, 3),
    st.booleans(),
    st.sampled_from([45, 90]),
)
def test_a_region_is_cut_out_mirrored_and_turned(library, x, y, width, height, quarters, is_mirrored, cap):
    rotation = "!" * is_mirrored + str(90 * quarters)
    scan = read(selected(library(cap=cap).body(), region=f"{x},{y},{width},{height}", rotation=rotation))
    region = MASTER[y : y + height, x : x + width]
    np.testing.assert_array_equal(scan.colour, np.rot90(region[:, :: -1 if is_mirrored else 1], -quarters))
    assert scan.note is None


@pytest.mark.parametrize(
    "right_half",
    [
        lambda body: selected(body, region="pct:50,0,50,100"),
        lambda body: selected(body, type="FragmentSelector", value="xywh=percent:50,0,50,100"),
        lambda body: {
            "@type": "oa:SpecificResource",
            "full": body,
            "selector": {"@type": "iiif:ImageApiSelector", "region": "45,0,45,70"},
        },
        lambda body: body | {"id": f"{body['service']}/45,0,45,70/full/0/default.jpg", "width": 45, "height": 70},
        lambda body: {"id": f"{body['service']}/full/full/0/default.jpg#xywh=45,0,45,70"},
        lambda body: {"type": "Choice", "items": [selected(body, region="45,0,45,70"), body]},
    ],
)
def test_every_spelling_of_a_region(library, right_half):
    np.testing.assert_array_equal(read(right_half(library().body())).colour, MASTER[:, 45:])


def test_the_halves_of_an_opening_are_two_pages_from_one_download(library):
    service = library()
    halves = [
        {"body": selected(service.body(), region=f"{x},0,45,70"), "target": f"c#xywh={2 * x},0,90,140"} for x in (0, 45)
    ]
    found = canvases(*halves)
    scans = [read_source(each.urls[0], keep_colour=True, details=each.details, rate=10_000) for each in found]
    np.testing.assert_array_equal(np.hstack([scan.colour for scan in scans]), MASTER)
    assert len({(each.urls[0], each.stamp) for each in found}) == 2
    assert ([each.name for each in found], len(service.requests)) == (["A/1r", "A/1r#2"], 2)
    (whole,) = canvases(*halves, {"body": service.body(), "target": "c"})
    assert "region" not in whole.details


@pytest.mark.parametrize("selector", [{"region": "90,0,5,5"}, {"region": "left"}, {"rotation": "a little"}])
def test_a_wrong_selector_is_named(library, selector):
    with pytest.raises(ImageError, match=f"the manifest's {next(iter(selector))}"):
        read(selected(library().body(), **selector))
