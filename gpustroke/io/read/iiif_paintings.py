"""What a IIIF canvas shows: which image, which part of it, and how it is turned."""

import re
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import unquote

from gpustroke.io.read.formats import is_web
from gpustroke.io.read.iiif_json import description_of, id_of, image_api_version, kind_of, many, size_of

WHOLE_IMAGE = re.compile(r"(https?://.+)/full/(?:full|max)/0/(?:default|native)\.jpg(?:#.*)?")
_IMAGE_SERVICE = re.compile(r"ImageService|api/image|image-api|^level\d")
_REQUEST = re.compile(r"/(?P<region>[^/]+)/[^/]+/(?P<rotation>!?[\d.]+)/\w+\.\w+")  # behind a service's address
_FRAGMENT = re.compile(r"xywh=(?:pixel:)?(percent:)?([\d., ]+)")
_NO_IMAGES = ("Video", "Sound", "Text", "TextualBody")


@dataclass(frozen=True)
class Painting:
    """`urls` are the ways to ask for the whole image, the largest first.

    `selection` has its `region` and `rotation` as the Image API spells them, unless they change nothing, and perhaps
    a `selected_url` that has both applied. `target` is the x, y, width and height that it covers on its canvas.
    """

    urls: list[str]
    service_size: list[int] | None = None
    image_size: list[int] | None = None
    selection: dict[str, str] = field(default_factory=dict)
    target: list[float] | None = None


def image_url(service: str, version: int, region: str = "full", size: str = "max") -> str:
    return f"{service}/{region}/{size}/0/{'native' if version == 1 else 'default'}.jpg"


def whole_urls(service: str, version: int) -> list[str]:
    return [image_url(service, version, size=size) for size in (("max",) if version == 3 else ("full", "max"))]


def paintings_of(canvas: Any) -> list[Painting]:
    """The first image that fills the canvas; if none does, as in an opening made of two, all of them."""
    annotations = many(canvas.get("images")) + [
        each for page in many(canvas.get("items")) for each in many(page.get("items"))
    ]
    size = size_of(canvas)
    paintings = [
        painting
        for annotation in annotations
        for body in many(annotation.get("resource") or annotation.get("body"))
        if (painting := _painting(body, _target(annotation, size)))
    ]
    return [painting for painting in paintings if not painting.target][:1] or paintings


def _painting(body: Any, target: list[float] | None) -> Painting | None:
    """Of a choice, the default."""
    selection: dict[str, str] = {}
    services = []
    while kind_of(body) in ("Choice", "SpecificResource"):
        selection |= _selected(body.get("selector"))
        services += many(body.get("service"))
        body = next(
            (each for key in ("default", "items", "item", "full", "source") for each in many(body.get(key))), None
        )
    body = {"id": body} if isinstance(body, str) else body
    if not isinstance(body, dict) or kind_of(body) in _NO_IMAGES:
        return None
    own_url, _, fragment = id_of(body).partition("#")
    service = _image_service(many(body.get("service")) + services, own_url)
    address = id_of(service).removesuffix("/info.json").rstrip("/")
    # Many manifests put the selection only into the image's own address.
    request = _REQUEST.fullmatch(unquote(own_url.removeprefix(address))) if address else None
    in_url = _changes(request.groupdict()) if request else {}
    selection = _changes(in_url | _selected(fragment) | selection) | ({"selected_url": own_url} if in_url else {})
    urls = whole_urls(address, image_api_version(service)) if address else []
    # A manifest is somebody else's text, and must not name a file of this machine.
    urls = [url for url in dict.fromkeys([*urls, own_url]) if is_web(url)]
    image_size = size_of(service, None if in_url else body) if address else None
    return Painting(urls, size_of(service), image_size, selection, target) if urls else None


def _image_service(services: list[Any], image: str) -> Any:
    """Others are for search or for signing in. One that is only an address may be of any kind."""
    described = [service for service in services if _IMAGE_SERVICE.search(description_of(service))]
    bare = [service for service in services if not description_of(service)]
    bare.sort(key=lambda service: not image.startswith(id_of(service)))
    return next((service for service in described + bare if id_of(service)), "")


def _selected(selectors: Any) -> dict[str, str]:
    """From an ImageApiSelector, a FragmentSelector or a bare fragment. A choice of selectors all say the same."""
    for selector in many(selectors):
        if kind_of(selector) == "Choice":
            return _selected([each for key in ("default", "items", "item") for each in many(selector.get(key))])
        if kind_of(selector) == "ImageApiSelector":
            return {key: str(selector[key]) for key in ("region", "rotation") if key in selector}
        if fragment := _FRAGMENT.search(selector if isinstance(selector, str) else str(selector.get("value"))):
            return {"region": "pct:" * bool(fragment[1]) + fragment[2].replace(" ", "")}
    return {}


def _changes(selection: dict[str, str]) -> dict[str, str]:
    return {key: value for key, value in selection.items() if value not in ("full", "0")}


def _target(annotation: Any, canvas_size: list[int] | None) -> list[float] | None:
    """None for the whole canvas, or nearly."""
    target = next(iter(many(annotation.get("on") or annotation.get("target"))), "")
    region = _selected(target if isinstance(target, str) else target.get("selector") or id_of(target)).get("region")
    if not region or not canvas_size:
        return None
    box = region_box(region, canvas_size)
    return None if box[2] * box[3] > 0.95 * canvas_size[0] * canvas_size[1] else box


def region_box(region: str, size: Any) -> list[float]:
    """x, y, width and height of a region of the Image API, in something of this size."""
    width, height = size
    if region == "full":
        return [0, 0, width, height]
    if region == "square":
        side = min(size)
        return [(width - side) // 2, (height - side) // 2, side, side]
    scales = [width / 100, height / 100] * 2 if region.startswith("pct:") else [1] * 4
    return [float(number) * scale for number, scale in zip(region.removeprefix("pct:").split(","), scales, strict=True)]
