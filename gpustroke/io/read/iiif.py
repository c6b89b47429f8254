"""IIIF Presentation 2 and 3: the canvases of a manifest, and the members of a collection."""

import json
import logging
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from gpustroke.errors import UsageError

log = logging.getLogger("gpustroke")
_MANIFEST_MAX_AGE = 24 * 3600
_LONGEST_LABEL = 80  # so that an export's name fits a file system


@dataclass(frozen=True)
class Canvas:
    """`urls` are the ways to ask for its image, the largest first."""

    name: str
    urls: list[str]
    details: dict[str, Any]


def fetch_document(url: str, rate: float) -> Any:
    from gpustroke.io.read import web

    try:
        return decode(web.fetch(url, rate, _MANIFEST_MAX_AGE), url)
    except UsageError:
        web.forget(url)
        raise


def decode(content: bytes, location: str) -> Any:
    try:
        return json.loads(content)
    except ValueError as error:
        raise UsageError(f"{location} is not a IIIF manifest or collection: it is not JSON ({error}).") from None


def parse(document: Any, location: str) -> tuple[list[Canvas], list[str]]:
    """The canvases that have an image, and the URLs of further manifests and collections."""
    try:
        if _kind(document) == "Manifest":
            return list(_canvases(document)), []
        if _kind(document) == "Collection":
            keys = ("items", "members", "collections", "manifests", "first", "next")
            return [], list(dict.fromkeys(_id(member) for key in keys for member in _many(document.get(key))))
    except (AttributeError, KeyError, TypeError, ValueError) as error:
        raise UsageError(f"{location} is not valid IIIF: {type(error).__name__}: {error}") from error
    raise UsageError(f"{location} is neither a IIIF manifest nor a collection.")


def _many(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [] if value is None else [value]


def _id(item: Any) -> str:
    return item if isinstance(item, str) else item.get("id") or item.get("@id") or ""


def _kind(item: Any) -> str:
    return str(item.get("type") or item.get("@type")).rpartition(":")[2] if isinstance(item, dict) else ""


def _text(value: Any) -> str:
    """A plain text, a list of them, a version 2 language object, or a version 3 language map."""
    if isinstance(value, dict):
        chosen = value.get("@value") or value.get("none") or value.get("en") or next(iter(value.values()), "")
        return " ".join(map(_text, _many(chosen)))
    return _text(value[0] if value else "") if isinstance(value, list) else " ".join(str(value or "").split())


def _label(item: Any) -> str:
    return _text(item.get("label")).replace("/", "-")[:_LONGEST_LABEL].strip()


def _rights(item: Any) -> dict[str, str]:
    credit = item.get("attribution") or (item.get("requiredStatement") or {}).get("value")
    found = {"rights": _text(item.get("rights") or item.get("license")), "attribution": _text(credit)}
    return {key: text for key, text in found.items() if text}


def _canvases(manifest: Any) -> Iterator[Canvas]:
    """All sequences count, since some libraries make one of each volume."""
    listed = [canvas for sequence in _many(manifest.get("sequences")) for canvas in _many(sequence.get("canvases"))]
    canvases = list({_id(c) or place: c for place, c in enumerate(listed + _many(manifest.get("items")))}.values())
    book, uses = _label(manifest) or "manifest", Counter(map(_label, canvases))
    for sequence in _many(manifest.get("sequences")):
        if "canvases" not in sequence:
            log.warning("%s only refers to the sequence %s, which is not read.", book, _id(sequence))
    shown: set[str] = set()
    for number, canvas in enumerate(canvases, 1):
        label, image = _label(canvas), _image(canvas)
        # Labels such as "-" stand on many canvases.
        name = f"{book}/{label}" if label and uses[label] == 1 else f"{book}/{label}#{number}"
        if not (urls := _urls(image)):
            log.warning("%s has no image on the web, and is passed over.", name)
            continue
        details: dict[str, Any] = {"manifest": _id(manifest), "canvas": _id(canvas)}
        details["folio"] = _text(canvas.get("label"))
        details |= {"canvas_size": _size(canvas), "size": _size(*_many(image.get("service")), canvas)}
        # A fragment tells apart two canvases that show one image, and is not sent to the server.
        urls[0] += f"#{number}" * (urls[0] in shown)
        shown.add(urls[0])
        yield Canvas(name, urls, details | _rights(manifest) | _rights(canvas))


def _size(*items: Any) -> list[int] | None:
    """The width and height of the first that states them."""
    return next(([int(i["width"]), int(i["height"])] for i in items if i.get("width") and i.get("height")), None)


def _image(canvas: Any) -> dict[str, Any]:
    """The first image that is painted on it; of a choice, the default."""
    annotations = [each for page in _many(canvas.get("items")) for each in _many(page.get("items"))]
    annotations = _many(canvas.get("images")) + annotations
    for body in (body for each in annotations for body in _many(each.get("resource") or each.get("body"))):
        while _kind(body) in ("Choice", "SpecificResource"):
            inner = (each for key in ("default", "items", "item", "full", "source") for each in _many(body.get(key)))
            body = next(inner, None)
        if isinstance(body, dict) and _kind(body) not in ("Video", "Sound", "Text", "TextualBody"):
            return body
    return {}


def _urls(image: dict[str, Any]) -> list[str]:
    urls = []
    for service in _many(image.get("service"))[:1]:
        description = json.dumps([service.get(key) for key in ("type", "@type", "@context", "profile")])
        is_third = "ImageService3" in description or "image/3" in description
        is_first = any(mark in description for mark in ("ImageService1", "image/1", "image-api"))
        for size in ("max",) if is_third else ("full", "max"):
            urls.append(f"{_id(service).rstrip('/')}/full/{size}/0/{'native' if is_first else 'default'}.jpg")
    # A manifest is somebody else's text, and must not name a file of this machine.
    return [url for url in dict.fromkeys([*urls, _id(image)]) if url.lower().startswith(("http://", "https://"))]
