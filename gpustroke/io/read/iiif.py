"""IIIF Presentation 2 and 3: the pages of a manifest, and the members of a collection."""

import json
import logging
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from gpustroke.errors import UsageError
from gpustroke.io.names import digest
from gpustroke.io.read.iiif_json import id_of, kind_of, many, size_of, text_of
from gpustroke.io.read.iiif_paintings import Painting, paintings_of

log = logging.getLogger("gpustroke")
_LONGEST_LABEL = 80  # so that an export's name fits a file system
_SHELFMARK = re.compile(r"(shelf ?marks?|class ?mark|call number|cote|signatur|signatura|segnatura):?", re.IGNORECASE)
_MEMBERS = ("items", "members", "collections", "manifests", "first", "next")


@dataclass(frozen=True)
class Canvas:
    """`urls` are the ways to ask for its image, the largest first. `stamp` changes with what it shows of that."""

    name: str
    urls: list[str]
    stamp: str
    details: dict[str, Any]


def parse(document: Any, location: str) -> tuple[list[Canvas], list[Any]]:
    """The canvases that have an image, and further manifests and collections, embedded or as URLs."""
    try:
        if kind_of(document) == "Manifest":
            return list(_canvases(document)), []
        if kind_of(document) == "Collection":
            listed = (member for key in _MEMBERS for member in many(document.get(key)))
            members = {id_of(member) or place: member for place, member in enumerate(listed)}.values()
            return [], [member if _is_embedded(member) else id_of(member) for member in members]
    except (AttributeError, KeyError, TypeError, ValueError) as error:
        raise UsageError(f"{location} is not valid IIIF: {type(error).__name__}: {error}") from error
    raise UsageError(f"{location} is neither a IIIF manifest nor a collection.")


def _is_embedded(member: Any) -> bool:
    """A manifest may also come with a mere outline of its canvases."""
    if kind_of(member) == "Manifest":
        return any(map(paintings_of, _listed_canvases(member)))
    return kind_of(member) == "Collection" and any(
        member.get(key) or (key in member and not id_of(member)) for key in _MEMBERS
    )


def _label(item: Any) -> str:
    return text_of(item.get("label")).replace("/", "-")[:_LONGEST_LABEL].strip()


def _rights(item: Any) -> dict[str, str]:
    credit = item.get("attribution") or (item.get("requiredStatement") or {}).get("value")
    found = {"rights": text_of(item.get("rights") or item.get("license")), "attribution": text_of(credit)}
    return {key: text for key, text in found.items() if text}


def _listed_canvases(manifest: Any) -> list[Any]:
    """All sequences count, since some libraries make one of each volume. Others list the canvases again, reordered."""
    canvases: list[Any] = []
    for sequence in (*many(manifest.get("sequences")), {"canvases": manifest.get("items")}):
        earlier = set(map(id_of, canvases)) - {""}
        canvases += [
            each for each in many(sequence.get("canvases")) if isinstance(each, str) or id_of(each) not in earlier
        ]
    return [canvas for canvas in canvases if not isinstance(canvas, str)]


def _canvases(manifest: Any) -> Iterator[Canvas]:
    canvases = _listed_canvases(manifest)
    book, uses = _label(manifest) or "manifest", Counter(map(_label, canvases))
    for sequence in many(manifest.get("sequences")):
        if "canvases" not in sequence:
            log.warning("%s only refers to the sequence %s, which is not read.", book, id_of(sequence))
    shown: set[str] = set()
    of_book = _rights(manifest) | _shelfmark(manifest)
    for number, canvas in enumerate(canvases, 1):
        label, paintings = _label(canvas), paintings_of(canvas)
        # Labels such as "-" stand on many canvases.
        name = f"{book}/{label}" if label and uses[label] == 1 else f"{book}/{label}#{number}"
        if not paintings:
            log.warning("%s has no image on the web, and is passed over.", name)
        for part, painting in enumerate(paintings, 1):
            ending = f"#{part}" * (part > 1)
            # A fragment tells apart two canvases that show one image, and is not sent to the server.
            first, *others = painting.urls
            first += f"#{number}{ending}" * (first in shown)
            shown.add(first)
            details = {"manifest": id_of(manifest), "position": number} | of_book | _details(canvas, painting)
            stamp = json.dumps(details["size"]) + "".join(painting.selection.values())
            yield Canvas(name + ending, [first, *others], digest(stamp), details | {"other_urls": others})


def _shelfmark(manifest: Any) -> dict[str, str]:
    pairs = [pair for pair in many(manifest.get("metadata")) if isinstance(pair, dict)]
    marks = [text_of(pair.get("value")) for pair in pairs if _SHELFMARK.fullmatch(text_of(pair.get("label")))]
    return {"shelfmark": marks[0]} if marks and marks[0] else {}


def _details(canvas: Any, painting: Painting) -> dict[str, Any]:
    """`image_size` is what the manifest says of the image itself, and `size` the best guess where it says nothing."""
    details = {"canvas": id_of(canvas), "folio": text_of(canvas.get("label")), "canvas_size": size_of(canvas)}
    details |= {"size": painting.service_size or size_of(canvas), "image_size": painting.image_size}
    return details | painting.selection | ({"target": painting.target} if painting.target else {}) | _rights(canvas)
