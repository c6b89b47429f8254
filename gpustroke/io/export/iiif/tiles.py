"""A picture as a static service of the IIIF Image API 3, at level 0: files alone, which a viewer zooms through."""

import json
from collections.abc import Iterator
from itertools import product
from typing import Any

import cv2
import numpy as np

from gpustroke.pictures.overlay import encoded, reduced

_TILE, _QUALITY = 1024, 85
_LARGEST_JPEG = 65_500  # px


def service_files(picture: np.ndarray, address: str) -> Iterator[tuple[str, bytes]]:
    """By their paths below the service's `address`."""
    height, width = picture.shape[:2]
    whole, factors = reduced(picture, _LARGEST_JPEG), _factors(width, height)
    yield "full/max/0/default.jpg", _jpeg(whole)
    for factor in factors:
        if factor > 1:
            picture = cv2.resize(picture, _shrunk(width, height, factor), interpolation=cv2.INTER_AREA)
        step = _TILE * factor
        for y, x in product(range(0, height, step), range(0, width, step)):
            tile = picture[y // factor :, x // factor :][:_TILE, :_TILE]
            region = "full" if factor == factors[-1] else f"{x},{y},{min(step, width - x)},{min(step, height - y)}"
            yield f"{region}/{tile.shape[1]},{tile.shape[0]}/0/default.jpg", _jpeg(tile)
    info = {
        "@context": "http://iiif.io/api/image/3/context.json",
        **service_reference(address),
        "protocol": "http://iiif.io/api/image",
        "width": width,
        "height": height,
        "maxWidth": _LARGEST_JPEG,
        "sizes": [{"width": picture.shape[1], "height": picture.shape[0]}],
        "tiles": [{"width": _TILE, "scaleFactors": factors}],
    }
    if max(width, height) <= _LARGEST_JPEG:
        del info["maxWidth"]
    yield "info.json", json.dumps(info, indent=1).encode()


def service_reference(address: str) -> dict[str, Any]:
    return {"id": address, "type": "ImageService3", "profile": "level0"}


def smallest_url(address: str, width: int, height: int) -> str:
    """Of the whole picture in one tile."""
    return "{}/full/{},{}/0/default.jpg".format(address, *_shrunk(width, height, _factors(width, height)[-1]))


def _factors(width: int, height: int) -> list[int]:
    """Up to the first at which one tile holds it all."""
    return [2**level for level in range(((max(width, height) - 1) // _TILE).bit_length() + 1)]


def _shrunk(width: int, height: int, factor: int) -> tuple[int, int]:
    return -(-width // factor), -(-height // factor)


def _jpeg(picture: np.ndarray) -> bytes:
    return encoded(picture, ".jpg", [cv2.IMWRITE_JPEG_QUALITY, _QUALITY])
