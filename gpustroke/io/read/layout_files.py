"""What the zones and the lines of an ALTO or PAGE file share: its one page, its scale, and its points."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

import numpy as np

from gpustroke.errors import UsageError

_ALTO_UNITS_AN_INCH = {"mm10": 254, "inch1200": 1200}


@dataclass(frozen=True)
class LayoutFile:
    """`to_pixels` are the factors that take its x and y to those of the image."""

    root: Element
    page: Element
    is_alto: bool
    to_pixels: np.ndarray


def open_layout(
    content: bytes, location: str, shape: tuple[int, ...], dpi: float | None, scales: tuple[float, float]
) -> LayoutFile:
    """For an image of this shape, with the `dpi` and `scales` of its `Scan`."""
    with explaining(location):
        root = ElementTree.fromstring(content.lstrip())
        if not (pages := root.findall(".//{*}Page")):
            raise ValueError("it has no Page element")
        is_alto = tag_of(root).lower() == "alto"
        keys = ("WIDTH", "HEIGHT") if is_alto else ("imageWidth", "imageHeight")
        size = np.array([float(pages[0].get(key) or 0) for key in keys])
    if len(pages) > 1:
        raise UsageError(f"{location} holds {len(pages)} pages; export one file for each")
    if (size > 0).all():
        to_pixels = np.array(shape[::-1]) / size
        # The zones were drawn on the image as its file has it, or as it is stretched to square pixels.
        if all(abs(across / down - 1) > 0.03 for across, down in (to_pixels / scales, to_pixels)):
            sizes = f"a page of {size[0]:g} x {size[1]:g}, and the image is {shape[1]} x {shape[0]}"
            raise UsageError(f"{location} is for {sizes}")
    elif (unit := _alto_unit(root)) == "pixel":
        to_pixels = np.array(scales)
    elif unit not in _ALTO_UNITS_AN_INCH:
        raise UsageError(f"{location} has the unit {unit!r}, and ALTO only pixel, mm10 and inch1200")
    elif dpi is None:
        raise UsageError(f"{location} is in {unit} and gives no page size, so it needs the resolution; give `dpi`")
    else:
        to_pixels = np.full(2, dpi / _ALTO_UNITS_AN_INCH[unit])
    return LayoutFile(root, pages[0], is_alto, to_pixels)


@contextmanager
def explaining(location: str) -> Iterator[None]:
    try:
        yield
    except (ElementTree.ParseError, ValueError, LookupError) as error:
        raise UsageError(f"{location} is not an ALTO or PAGE file: {error}") from None


def tag_of(element: Element) -> str:
    return element.tag.rpartition("}")[2]


def parse_points(text: str) -> np.ndarray:
    points = np.array(re.sub(r"[,()]", " ", text).split(), float).reshape(-1, 2)
    if not np.isfinite(points).all():
        raise ValueError(f"a zone or line has the corners {text[:40]}")
    return points


def alto_outline(element: Element) -> np.ndarray | None:
    """Its polygon, or else its box."""
    if (polygon := element.find("{*}Shape/{*}Polygon")) is not None and polygon.get("POINTS"):
        return parse_points(polygon.get("POINTS", ""))
    if not element.get("WIDTH"):
        return None
    corner, size = parse_points(" ".join(element.get(key) or "0" for key in ("HPOS", "VPOS", "WIDTH", "HEIGHT")))
    return corner + size * [(0, 0), (1, 0), (1, 1), (0, 1)]


def page_points(element: Element) -> np.ndarray:
    """Of a `Coords` or a `Baseline`. Early versions of PAGE have an element for each point."""
    return parse_points(element.get("points") or " ".join(f"{point.get('x')},{point.get('y')}" for point in element))


def _alto_unit(root: Element) -> str:
    return root.findtext(".//{*}MeasurementUnit", "").strip().lower() or "pixel"
