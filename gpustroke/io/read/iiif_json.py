"""The values of IIIF's JSON, each of which has several spellings."""

import json
import unicodedata
from contextlib import suppress
from typing import Any

from gpustroke.errors import UsageError


def decode(content: bytes, location: str) -> Any:
    try:
        return json.loads(content)
    except ValueError as error:
        raise UsageError(f"{location} is not a IIIF manifest or collection: it is not JSON ({error}).") from None


def many(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [] if value is None else [value]


def id_of(item: Any) -> str:
    return (item if isinstance(item, str) else item.get("id") or item.get("@id") or "").strip()


def kind_of(item: Any) -> str:
    return str(item.get("type") or item.get("@type")).rpartition(":")[2] if isinstance(item, dict) else ""


def text_of(value: Any) -> str:
    """A plain text, a list of them, a version 2 language object, or a version 3 language map."""
    if isinstance(value, dict):
        chosen = value.get("@value") or value.get("none") or value.get("en") or next(iter(value.values()), "")
        return " ".join(map(text_of, many(chosen)))
    if isinstance(value, list):
        return text_of(value[0] if value else "")
    return " ".join(unicodedata.normalize("NFC", str(value or "")).replace("\0", "").split())


def size_of(*items: Any) -> list[int] | None:
    """The width and height of the first that states them. Nonsense there must not cost the whole book."""
    for item in items:
        with suppress(KeyError, TypeError, ValueError, OverflowError):
            if min(size := [int(float(item[side])) for side in ("width", "height")]) > 0:
                return size
    return None


def description_of(service: Any) -> str:
    """All that may tell a service's kind, version and level."""
    keys = ("type", "@type", "@context", "profile", "protocol")
    return " ".join(str(service[key]) for key in keys if service.get(key)) if isinstance(service, dict) else ""


def image_api_version(service: Any) -> int:
    description = description_of(service)
    if "ImageService3" in description or "image/3" in description:
        return 3
    return 1 if any(mark in description for mark in ("ImageService1", "image/1", "image-api")) else 2
