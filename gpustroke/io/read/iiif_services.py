"""The IIIF Image API: an image at its full resolution, in pieces where its server will not give it whole."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import product
from typing import Any

import numpy as np

from gpustroke.errors import FetchError, ImageError, UsageError
from gpustroke.io.read.iiif_json import decode, description_of, image_api_version, many, size_of
from gpustroke.io.read.iiif_paintings import WHOLE_IMAGE, image_url, whole_urls
from gpustroke.io.read.images import read_picture
from gpustroke.io.read.levels import check_size
from gpustroke.io.read.scans import Picture
from gpustroke.io.read.web import download

Size = tuple[int, int]
Box = tuple[int, int, int, int]  # left, top, right, bottom
_USUAL_SIDES = (2048, 1024, 512)  # of the pieces that are tried where a server names no limit, or a wrong one


@dataclass(frozen=True)
class Service:
    """What `info.json` says. `largest` is the most that one answer may hold, `tiles` are those of full resolution,
    and `sizes` the smaller forms of the whole image. A static service has nothing but those."""

    address: str
    version: int
    size: Size
    largest: Size
    tiles: list[Size]
    sizes: list[Size]
    is_static: bool

    def url(self, region: str, size: Size) -> str:
        """In the canonical form, which alone a static service has."""
        return image_url(self.address, self.version, region, f"{size[0]},{size[1] if self.version == 3 else ''}")

    @property
    def reference(self) -> dict[str, str]:
        """As a manifest of Presentation 3 names it."""
        mark = "" if self.version == 3 else "@"
        profile = "level0" if self.is_static else "level1"
        return {f"{mark}id": self.address, f"{mark}type": f"ImageService{self.version}", "profile": profile}

    def whole_urls(self) -> list[str]:
        """The largest first."""
        smaller = [self.url("full", size) for size in sorted(self.sizes, reverse=True)[:1]]
        return whole_urls(self.address, self.version) + smaller


def service_of(location: str, rate: float) -> Service | None:
    """For the address of a whole image. None where there is no `info.json`."""
    if not (whole := WHOLE_IMAGE.fullmatch(location)):
        return None
    try:
        with download(f"{whole[1]}/info.json", rate, is_document=True) as file:
            return _described(whole[1], decode(file.read(), location))
    except FetchError as error:
        if not error.is_refusal:
            raise
    except (UsageError, AttributeError, KeyError, TypeError, ValueError, ArithmeticError):
        pass
    return None


def first_picture(urls: list[str], rate: float) -> Picture:
    """From the first of these that is not refused."""
    try:
        with download(urls[0], rate) as file:
            return replace(read_picture(file), url=urls[0])
    except FetchError as error:
        if len(urls) == 1 or not error.is_refusal:
            raise
        return first_picture(urls[1:], rate)


def full_resolution(service: Service, box: Box, rate: float) -> Picture | None:
    """This part of the image, or None if the server gives only smaller forms."""
    check_size(box[2] - box[0], box[3] - box[1])
    largest, failure = service.largest, None
    if largest == service.size:
        try:
            whole = first_picture(whole_urls(service.address, service.version), rate)
            # Many servers cap the size without saying so. What this one gave, it gives for a region too.
            largest = whole.size
            if math.prod(largest) > 0.995 * math.prod(service.size):
                return cropped(whole, box, service.size)
        except (FetchError, ImageError) as error:
            failure = None if _is_refusal(error) else error
    pieces = {(min(side, largest[0]), min(side, largest[1])) for side in _USUAL_SIDES} | ({largest} - {service.size})
    for piece in sorted({*service.tiles, *(() if service.is_static else pieces)}, key=math.prod, reverse=True):
        if picture := _stitched(service, box, piece, rate):
            return picture
    if failure:
        raise failure
    return None


def cropped(picture: Picture, box: Box, size: Size) -> Picture:
    """`box` is in an image of this size, of which the picture may be a smaller form."""
    if box == (0, 0, *size):
        return picture
    left, top, right, bottom = np.rint(np.tile(np.divide(picture.size, size), 2) * box).astype(int).tolist()
    return replace(picture, pixels=picture.rows(top, max(bottom, top + 1))[:, left : max(right, left + 1)])


def _is_refusal(error: Exception) -> bool:
    return isinstance(error, FetchError) and error.is_refusal


def _described(address: str, info: Any) -> Service:
    width, height = int(info["width"]), int(info["height"])
    # Version 2 has its limits in the profile.
    limits = {
        key: value
        for part in (*many(info.get("profile")), info)
        if isinstance(part, dict)
        for key, value in part.items()
    }
    most_across = min(width, int(limits.get("maxWidth") or width))
    most_down = min(height, int(limits.get("maxHeight") or limits.get("maxWidth") or height))
    scale = min(1, math.sqrt(float(limits.get("maxArea") or math.inf) / (most_across * most_down)))
    tiles = many(info.get("tiles")) or [{"width": info.get("tile_width"), "height": info.get("tile_height")}]
    tiles = [tile for tile in tiles if tile.get("width") and 1 in tile.get("scaleFactors", [1])]
    description = description_of(info) + str(info.get("extraFeatures"))
    return Service(
        address=address,
        version=image_api_version(info),
        size=(width, height),
        largest=(max(1, int(most_across * scale)), max(1, int(most_down * scale))),
        tiles=[(int(tile["width"]), int(tile.get("height") or tile["width"])) for tile in tiles],
        sizes=[(size[0], size[1]) for size in map(size_of, many(info.get("sizes"))) if size],
        is_static="level0" in description and "regionByPx" not in description,
    )


def _cells(size: Size, box: Box, piece: Size) -> Iterator[Box]:
    """Those of the image's grid that meet the box."""
    lefts, tops = (range(box[axis] // piece[axis] * piece[axis], box[axis + 2], piece[axis]) for axis in (0, 1))
    for top, left in product(tops, lefts):
        yield left, top, min(left + piece[0], size[0]), min(top + piece[1], size[1])


def _stitched(service: Service, box: Box, piece: Size, rate: float) -> Picture | None:
    """None if the server does not give pieces of this size. Once it has given one, a missing one fails the page."""
    stitched, pixels = None, np.empty((box[3] - box[1], box[2] - box[0], 3), np.uint8)
    for cell in _cells(service.size, box, piece):
        try:
            picture = _piece(service, cell, rate)
        except (FetchError, ImageError) as error:
            if stitched or not (_is_refusal(error) or isinstance(error, ImageError)):
                raise
            return None
        stitched = stitched or replace(picture, pixels=pixels)
        left, top = max(cell[0], box[0]), max(cell[1], box[1])
        part = picture.rows(top - cell[1], box[3] - cell[1])[:, left - cell[0] : box[2] - cell[0]]
        pixels[top - box[1] : cell[3] - box[1], left - box[0] : cell[2] - box[0]] = np.atleast_3d(part)
    return stitched


def _piece(service: Service, cell: Box, rate: float) -> Picture:
    left, top, right, bottom = cell
    size = (right - left, bottom - top)
    url = service.url("full" if size == service.size else f"{left},{top},{size[0]},{size[1]}", size)
    with download(url, rate) as file:
        picture = read_picture(file)
        if picture.size != size:
            raise ImageError("{} has {} x {} px".format(url, *picture.size))
    return picture
