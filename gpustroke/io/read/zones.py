"""SegmOnto zones from ALTO and PAGE files."""

import re
from collections.abc import Callable, Iterator
from functools import partial
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

import numpy as np

from gpustroke.errors import UsageError
from gpustroke.records import Zone
from gpustroke.tables import declared_tables

_MAIN, _MARGIN = "MainZone", "MarginTextZone"
_ALTO_BLOCKS = ("TextBlock", "ComposedBlock", "Illustration", "GraphicalElement")
_ALTO_UNITS_AN_INCH = {"mm10": 254, "inch1200": 1200}
# The names that PAGE itself and older eScriptorium projects use, and SegmOnto's in any letter case.
_KINDS = {
    _MAIN: ("mainzone", "main"),
    _MARGIN: ("margintextzone", "marginalia", "margin"),
    "DropCapitalZone": ("dropcapitalzone", "dropcapital", "drop-capital"),
    "": ("paragraph", "heading", "text", "textblock"),  # text, of whichever zone it lies in
}
_KIND_BY_NAME = {name: kind for kind, names in _KINDS.items() for name in names}
# What an element says of itself: its kinds, of which the empty one is plain text, and its outline.
Reading = tuple[list[str], np.ndarray | None]


def read_zones(
    content: bytes,
    location: str,
    shape: tuple[int, ...],
    dpi: float | None = None,
    scales: tuple[float, float] = (1, 1),
) -> tuple[Zone, ...]:
    """Scaled from the file's page to an image of this shape, with the `dpi` and `scales` of its `Scan`.

    Text without a type has that of the margin or block around it, and is else a main zone.
    """
    try:
        root = ElementTree.fromstring(content.lstrip())
        if not (pages := root.findall(".//{*}Page")):
            raise ValueError("it has no Page element")
        is_alto = _tag(root).lower() == "alto"
        _page_size(root)  # which may be no number
        zones = list(_zones(pages[0], partial(_read_alto, _alto_labels(root)) if is_alto else _read_page_xml))
    except (ElementTree.ParseError, ValueError, LookupError) as error:
        raise UsageError(f"{location} is not an ALTO or PAGE file: {error}") from None
    if len(pages) > 1:
        raise UsageError(f"{location} holds {len(pages)} pages; export one file for each")
    scale = to_pixels(root, location, shape, dpi, scales)
    return tuple(Zone(zone.kind, zone.polygon * scale) for zone in zones)


def to_pixels(
    root: Element, location: str, shape: tuple[int, ...], dpi: float | None, scales: tuple[float, float] = (1, 1)
) -> np.ndarray:
    """The factors across and down from the file's coordinates to those of the image."""
    if ((size := _page_size(root)) > 0).all():
        scale = np.array(shape[::-1]) / size
        # The zones were drawn on the image as its file has it, or as it is stretched to square pixels.
        if all(abs(across / down - 1) > 0.03 for across, down in (scale / scales, scale)):
            sizes = f"a page of {size[0]:g} x {size[1]:g}, and the image is {shape[1]} x {shape[0]}"
            raise UsageError(f"{location} is for {sizes}")
        return scale
    if (unit := alto_unit(root)) == "pixel":
        return np.array(scales)
    if unit not in _ALTO_UNITS_AN_INCH:
        raise UsageError(f"{location} has the unit {unit!r}, and ALTO only pixel, mm10 and inch1200")
    if dpi is None:
        raise UsageError(f"{location} is in {unit} and gives no page size, so it needs the resolution; give `dpi`")
    return np.full(2, dpi / _ALTO_UNITS_AN_INCH[unit])


def _page_size(root: Element) -> np.ndarray:
    """0 where the file does not say."""
    keys = ("WIDTH", "HEIGHT") if _tag(root).lower() == "alto" else ("imageWidth", "imageHeight")
    return np.array([float(root.findall(".//{*}Page")[0].get(key) or 0) for key in keys])


def _zones(
    parent: Element, read: Callable[[Element], Reading], around: str = _MAIN, is_drawn: bool = False
) -> Iterator[Zone]:
    """Those within a parent of the kind `around`. If that `is_drawn` as a zone itself, it covers its plain text."""
    for element in parent:
        kinds, outline = read(element)
        own = [kind for kind in kinds if kind] or [around] * (bool(kinds) and not is_drawn)
        has_outline = outline is not None and len(outline) > 2
        if outline is not None and has_outline:
            yield from (Zone(kind, outline) for kind in own)
        # A block of another kind, such as an article, only groups what is in it.
        within = (own[0], has_outline) if own and own[0].endswith("Zone") else (around, is_drawn)
        yield from _zones(element, read, *within)


def _tag(element: Element) -> str:
    return element.tag.rpartition("}")[2]


def zone_kind(label: str) -> str:
    """`MainZone:column#2` is a `MainZone`."""
    name = re.split(r"[:#]|(?<=Zone)-", label)[0].strip()
    return _KIND_BY_NAME.get(name.lower(), name)


def read_points(text: str) -> np.ndarray:
    points = np.array(re.sub(r"[,()]", " ", text).split(), float).reshape(-1, 2)
    if not np.isfinite(points).all():
        raise ValueError(f"a zone has the corners {text[:40]}")
    return points


def alto_unit(root: Element) -> str:
    return root.findtext(".//{*}MeasurementUnit", "").strip().lower() or "pixel"


def _alto_labels(root: Element) -> dict[str | None, str]:
    """Tags for roles and named entities speak of people, unless they name a zone."""
    kinds = {tag: zone_kind(tag.get("LABEL", "")) for tag in root.iterfind(".//{*}Tags/*")}
    of_layout = (tag for tag in kinds if _tag(tag) not in ("RoleTag", "NamedEntityTag") or kinds[tag].endswith("Zone"))
    return {tag.get("ID"): kinds[tag] for tag in of_layout}


def _read_alto(labels: dict[str | None, str], block: Element) -> Reading:
    if _tag(block).endswith("Margin"):
        return [_MARGIN], None
    if _tag(block) not in _ALTO_BLOCKS:
        return [], None
    tagged = list(dict.fromkeys(labels[name] for name in block.get("TAGREFS", "").split() if name in labels))
    known = [kind for kind in (*tagged, zone_kind(block.get("TYPE", ""))) if kind.endswith("Zone")]
    kinds = list(dict.fromkeys(known)) or [""] * ("" in tagged) or tagged[:1] or [""] * (_tag(block) == "TextBlock")
    if (polygon := block.find("{*}Shape/{*}Polygon")) is not None and polygon.get("POINTS"):
        return kinds, read_points(polygon.get("POINTS", ""))
    if not block.get("WIDTH"):
        return kinds, None
    corner, size = read_points(" ".join(block.get(key) or "0" for key in ("HPOS", "VPOS", "WIDTH", "HEIGHT")))
    return kinds, corner + size * [(0, 0), (1, 0), (1, 1), (0, 1)]


def _read_page_xml(region: Element) -> Reading:
    # The strokes and endings of an earlier export are no zones.
    is_measured = _tag(region) == "CustomRegion" and f"{region.get('type')}s" in declared_tables()
    if is_measured or not _tag(region).endswith("Region") or (outline := region.find("{*}Coords")) is None:
        return [], None
    custom = re.search(r"structure\s*\{[^}]*type:([^;}]*)", region.get("custom", ""))
    label = custom[1] if custom else region.get("type", "")
    points = outline.get("points") or " ".join(f"{point.get('x')},{point.get('y')}" for point in outline)
    return [zone_kind(label)] * bool(label or _tag(region) == "TextRegion"), read_points(points)
