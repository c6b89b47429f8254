"""SegmOnto zones from ALTO and PAGE files."""

import re
from collections.abc import Callable, Iterator
from functools import partial
from xml.etree.ElementTree import Element

import numpy as np

from gpustroke.io.read.layout_files import alto_outline, explaining, open_layout, page_points, tag_of
from gpustroke.records import Zone
from gpustroke.tables import declared_tables

_MAIN, _MARGIN = "MainZone", "MarginTextZone"
_ALTO_BLOCKS = ("TextBlock", "ComposedBlock", "Illustration", "GraphicalElement")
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
    file = open_layout(content, location, shape, dpi, scales)
    read = partial(_read_alto, _alto_labels(file.root)) if file.is_alto else _read_page_xml
    with explaining(location):
        return tuple(Zone(zone.kind, zone.polygon * file.to_pixels) for zone in _zones(file.page, read))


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


def zone_kind(label: str) -> str:
    """`MainZone:column#2` is a `MainZone`."""
    name = re.split(r"[:#]|(?<=Zone)-", label)[0].strip()
    return _KIND_BY_NAME.get(name.lower(), name)


def _alto_labels(root: Element) -> dict[str | None, str]:
    """Tags for roles and named entities speak of people, unless they name a zone."""
    kinds = {tag: zone_kind(tag.get("LABEL", "")) for tag in root.iterfind(".//{*}Tags/*")}
    of_layout = (
        tag for tag in kinds if tag_of(tag) not in ("RoleTag", "NamedEntityTag") or kinds[tag].endswith("Zone")
    )
    return {tag.get("ID"): kinds[tag] for tag in of_layout}


def _read_alto(labels: dict[str | None, str], block: Element) -> Reading:
    if tag_of(block).endswith("Margin"):
        return [_MARGIN], None
    if tag_of(block) not in _ALTO_BLOCKS:
        return [], None
    tagged = list(dict.fromkeys(labels[name] for name in block.get("TAGREFS", "").split() if name in labels))
    known = [kind for kind in (*tagged, zone_kind(block.get("TYPE", ""))) if kind.endswith("Zone")]
    kinds = list(dict.fromkeys(known)) or [""] * ("" in tagged) or tagged[:1] or [""] * (tag_of(block) == "TextBlock")
    return kinds, alto_outline(block)


def _read_page_xml(region: Element) -> Reading:
    # The strokes and endings of an earlier export are no zones.
    is_measured = tag_of(region) == "CustomRegion" and f"{region.get('type')}s" in declared_tables()
    if is_measured or not tag_of(region).endswith("Region") or (outline := region.find("{*}Coords")) is None:
        return [], None
    custom = re.search(r"structure\s*\{[^}]*type:([^;}]*)", region.get("custom", ""))
    label = custom[1] if custom else region.get("type", "")
    return [zone_kind(label)] * bool(label or tag_of(region) == "TextRegion"), page_points(outline)
