"""Reads what a IIIF canvas shows, as large as its server gives it."""

import math
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from PIL import Image, ImageOps, ImageStat

from gpustroke.errors import ImageError
from gpustroke.io.read.iiif_paintings import region_box
from gpustroke.io.read.iiif_services import Box, Service, Size, cropped, first_picture, full_resolution, service_of
from gpustroke.io.read.resolutions import Resolution
from gpustroke.io.read.scans import Picture, scan_of
from gpustroke.records import Scan


def read_canvas(location: str, details: Mapping[str, Any], keep_colour: bool, band: int | None, rate: float) -> Scan:
    """`details` are those that `iiif.parse` gave the canvas. The bare address of a whole image has none."""
    service = service_of(location, rate)
    picture, full_size = _selected(location, service, details, rate)
    scale, note = math.sqrt(math.prod(picture.size) / math.prod(full_size)), None
    if scale < 0.975:
        note = "the server shrank the image from {} x {} to {} x {} px".format(*full_size, *picture.size)
        # An embedded resolution is that of the full image, or has been made up.
        picture = replace(picture, resolution=Resolution())
    scan = replace(scan_of(picture, keep_colour, band), served=_served(picture.url, service, details))
    return replace(scan, note=note, scales=(scale, scale)) if note else scan


def _served(url: str | None, service: Service | None, details: Mapping[str, Any]) -> dict[str, Any]:
    """Of a part that was cut out or turned here, the server has no picture to show."""
    if details.keys() & {"region", "rotation"}:
        return {"url": url if url == details.get("selected_url") else None, "service": None}
    return {"url": url, "service": service and service.reference}


def _selected(location: str, service: Service | None, details: Mapping[str, Any], rate: float) -> tuple[Picture, Size]:
    """The region, turned, and the size that it has at full resolution."""
    region, rotation = details.get("region", "full"), details.get("rotation", "0")
    if service and (picture := full_resolution(service, _box(region, service.size), rate)):
        picture = _turned(picture, rotation)
        return picture, picture.size
    urls = [*(service.whole_urls() if service else [location]), *details.get("other_urls", [])]
    picture = first_picture(list(dict.fromkeys(urls)), rate)
    url = str(picture.url)
    if url == details.get("selected_url"):
        return picture, picture.size
    # A canvas's size has no unit, so it counts only where a service gave nothing and another image stands in.
    stands_in = url != location and url == urls[-1] and "/full/max/" not in url
    size = service.size if service else details.get("size" if stands_in else "image_size") or picture.size
    scale = math.sqrt(math.prod(size) / math.prod(picture.size))
    picture = _turned(cropped(picture, _box(region, size), size), rotation)
    is_whole = (region, rotation) == ("full", "0")
    return picture, size if is_whole else (round(picture.size[0] * scale), round(picture.size[1] * scale))


def _box(region: str, size: Size) -> Box:
    try:
        x, y, width, height = region_box(region, size)
    except ValueError:
        raise ImageError(f"the manifest's region {region!r} is not x,y,w,h") from None
    left, top = max(0, round(x)), max(0, round(y))
    right, bottom = min(size[0], round(x + width)), min(size[1], round(y + height))
    if left >= right or top >= bottom:
        raise ImageError("the manifest's region {} lies outside the image of {} x {} px".format(region, *size))
    return left, top, right, bottom


def _turned(picture: Picture, rotation: str) -> Picture:
    """Clockwise, after mirroring if the rotation begins with `!`. New corners get the colour of the paper."""
    if rotation == "0":
        return picture
    try:
        degrees = float(rotation.removeprefix("!"))
    except ValueError:
        raise ImageError(f"the manifest's rotation {rotation!r} is not a number of degrees") from None
    image = Image.fromarray(picture.rows())
    paper = tuple(ImageStat.Stat(image).median)
    image = ImageOps.mirror(image) if rotation.startswith("!") else image
    across, down = picture.resolution.stretch
    stretch = (down, across) if degrees % 180 == 90 else (across, down)
    turned = image.rotate(-degrees, Image.Resampling.BICUBIC, expand=True, fillcolor=paper)
    return replace(picture, pixels=turned, resolution=Resolution(picture.resolution.dpi, stretch))
