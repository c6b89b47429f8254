"""SegmOnto zones from ALTO and PAGE files."""

import re
from collections.abc import Iterator
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

import numpy as np

from gpustroke.errors import UsageError
from gpustroke.records import Zone

_ALTO_BLOCKS = ("TextBlock", "ComposedBlock", "Illustration", "GraphicalElement")
# The names that PAGE itself and older eScriptorium projects use, and SegmOnto's in any letter case.
_KINDS = {
    "MainZone": ("mainzone", "main", "paragraph", "heading", "text", "textblock", ""),
    "MarginTextZone": ("margintextzone", "marginalia", "margin"),
    "DropCapitalZone": ("dropcapitalzone", "dropcapital", "drop-capital"),
}
_KIND_BY_NAME = {name: kind for kind, names in _KINDS.items() for name in names}


def read_zones(content: bytes, location: str, shape: tuple[int, ...]) -> tuple[Zone, ...]:
    """Scaled from the file's page to an image of this shape. A text block without a type is a main zone."""
    try:
        root = ElementTree.fromstring(content)
        if (page := root.find(".//{*}Page")) is None:
            raise ValueError("it has no Page element")
        is_alto = _tag(root).lower() == "alto"
        size = [
            float(page.get(key) or 0) for key in (("WIDTH", "HEIGHT") if is_alto else ("imageWidth", "imageHeight"))
        ]
        found = list(_alto_zones(root) if is_alto else _page_zones(page))
    except (ElementTree.ParseError, ValueError, LookupError) as error:
        raise UsageError(f"{location} is not an ALTO or PAGE file: {error}") from None
    scales = np.array(shape[::-1]) / size if all(size) else np.ones(2)
    if abs(scales[0] / scales[1] - 1) > 0.03:
        raise UsageError(
            f"{location} is for a page of {size[0]:g} x {size[1]:g}, and the image is {shape[1]} x {shape[0]}"
        )
    return tuple(Zone(_kind(label), polygon * scales) for label, polygon in found if len(polygon) > 2)


def _tag(element: Element) -> str:
    return element.tag.rpartition("}")[2]


def _kind(label: str) -> str:
    """`MainZone:column#2` is a `MainZone`."""
    name = re.split(r"[:#]|(?<=Zone)-", label)[0].strip()
    return _KIND_BY_NAME.get(name.lower(), name)


def _points(text: str) -> np.ndarray:
    return np.array(text.replace(",", " ").split(), float).reshape(-1, 2)


def _alto_zones(root: Element) -> Iterator[tuple[str, np.ndarray]]:
    labels = {tag.get("ID"): tag.get("LABEL", "") for tag in root.iterfind(".//{*}Tags/*")}
    for block in (element for element in root.iter() if _tag(element) in _ALTO_BLOCKS):
        label = next((labels[name] for name in block.get("TAGREFS", "").split() if name in labels), "")
        if not label and _tag(block) != "TextBlock":
            continue
        if (polygon := block.find("{*}Shape/{*}Polygon")) is not None:
            yield label, _points(polygon.get("POINTS", ""))
        elif block.get("WIDTH"):
            x, y, width, height = (float(block.get(key, 0)) for key in ("HPOS", "VPOS", "WIDTH", "HEIGHT"))
            yield label, np.array([(x, y), (x + width, y), (x + width, y + height), (x, y + height)])


def _page_zones(page: Element) -> Iterator[tuple[str, np.ndarray]]:
    for region in (element for element in page.iter() if _tag(element).endswith("Region")):
        custom = re.search(r"structure\s*\{[^}]*type:([^;}]*)", region.get("custom", ""))
        label = custom[1] if custom else region.get("type", "")
        if (outline := region.find("{*}Coords")) is not None and (label or _tag(region) == "TextRegion"):
            yield label, _points(outline.get("points") or " ".join(f"{p.get('x')},{p.get('y')}" for p in outline))
