"""Starts from the user's zones file, in either format, and adds what was found."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
from lxml import etree

from gpustroke.errors import UsageError
from gpustroke.geometry.mark_boxes import overlaps
from gpustroke.io.export.findings import Findings, page_notes
from gpustroke.io.export.layouts.alto import Alto
from gpustroke.io.export.layouts.document import Document
from gpustroke.io.export.layouts.glyphs import add_letters
from gpustroke.io.export.layouts.page_xml import PageXml
from gpustroke.io.export.layouts.parts import Part, rectangle
from gpustroke.io.export.markup import xml_characters
from gpustroke.io.read.layout_files import open_layout
from gpustroke.io.read.zones import zone_kind
from gpustroke.io.store.page_record import PageRecord

log = logging.getLogger("gpustroke")
_SAME_PLACE = 0.7  # intersection over union
_PIXEL_EDGES = np.array([0, 0, 1, 1])  # both formats count from a pixel's corner, and the tables from its middle


def layout_file(
    kind: type[Document], record: PageRecord, given: bytes | None, findings: Sequence[Findings], tables: Sequence[str]
) -> bytes:
    """`given` is the user's file, whose coordinates and image's name are kept. `tables` are those asked for."""
    size = [record.width or 1, record.height or 1]
    if given is None:
        document, scale = kind.blank("", size, record.dpi), np.ones(2)
    else:
        document, scale = _opened(kind, record, given)
    if not document.image:
        image = record.source if "canvas" in record.details else record.page.rpartition("/")[2]
        document.name_image(xml_characters(image))
    regions = document.regions()
    added: list[Part] = []
    # The zones come last, to leave out those that stand there already as an initial or a mark.
    for found in sorted(findings, key=lambda found: found.table.name == "zones"):
        if found.table.name == "letters":
            _add_letters(document, regions, found, scale, record.page)
        elif found.table.name == "zones" and given is not None:
            continue
        elif found.table.name == "zones":
            has_initials = "initials" in tables and "initials" in record.rows
            _add_zones(document, added, list(_parts(found, scale)), has_initials)
        elif found.table.segmonto:
            added += _add_finds(document, regions, list(_parts(found, scale)))
        else:
            document.add_shapes(found, (found.boxes + _PIXEL_EDGES) * np.tile(scale, 2))
    document.sign([xml_characters(note) for note in page_notes(record)])
    return document.written()


def _opened(kind: type[Document], record: PageRecord, content: bytes) -> tuple[Document, np.ndarray]:
    """The file in this format, and the factors from the image's pixels to its coordinates."""
    name, shape = f"The zones file of {record.page}", (record.height or 1, record.width or 1)
    file = open_layout(content, name, shape, record.dpi, (record.scales[0], record.scales[1]))
    try:
        root = etree.fromstring(content.lstrip())
    except etree.XMLSyntaxError as error:
        raise UsageError(f"{name} is not an ALTO or PAGE file: {error}") from None
    given, scale = (Alto if file.is_alto else PageXml)(root), 1 / file.to_pixels
    if isinstance(given, kind):
        return given, scale
    # PAGE has no other unit than pixels.
    is_in_pixels = given.root.findtext(".//{*}MeasurementUnit", "pixel").strip().lower() == "pixel"
    new_scale = scale if is_in_pixels else np.ones(2)
    size = np.rint(shape[::-1] * new_scale).astype(int).tolist()
    document = kind.blank(given.image, size, record.dpi and record.dpi * new_scale[0])
    for region in given.regions():
        document.add_region(region.scaled(new_scale / scale))
    return document, new_scale


def _parts(found: Findings, scale: np.ndarray) -> Iterator[Part]:
    table, descriptions = found.table, found.descriptions(str).to_pylist()
    for row, measures in enumerate(found.measures_by_row()):
        outline = rectangle(found.boxes[row] + _PIXEL_EDGES)
        if table.is_closed and found.curves is not None:
            outline = found.curves[row][:, :2]
        kind = table.segmonto if isinstance(table.segmonto, str) else table.segmonto[measures[table.kind_column]]
        name = f"{table.noun}_{found.numbers[row]}"
        yield Part(name, kind, outline * scale, measures=measures, description=descriptions[row])


def _twins(parts: Sequence[Part], regions: Sequence[Part]) -> list[Part | None]:
    """For each part, the region of its type that lies in its place. No region serves twice."""
    if not (parts and regions):
        return [None] * len(parts)
    boxes = [np.array([part.box for part in side]) for side in (parts, regions)]
    own, other = (np.array([zone_kind(part.kind) for part in side]) for side in (parts, regions))
    twins: list[Part | None] = []
    shares = overlaps(boxes[0], boxes[1], padding=1) * (own[:, None] == other)
    for row in shares:
        best = int(row.argmax())
        twins.append(regions[best] if row[best] >= _SAME_PLACE else None)
        shares[:, best] *= twins[-1] is None
    return twins


def _add_finds(document: Document, regions: Sequence[Part], finds: list[Part]) -> list[Part]:
    """One that the user drew as a zone gives that zone its measures, and is not drawn again."""
    for find, drawn in zip(finds, _twins(finds, regions), strict=True):
        if drawn:
            document.describe(drawn.element, replace(find, measures={"gpustroke": find.name} | find.measures))
        else:
            document.add_region(find)
    return finds


def _add_zones(document: Document, finds: Sequence[Part], zones: Sequence[Part], has_initials: bool) -> None:
    """The table `initials` speaks for all of them, or one that was rejected would come back as a zone."""
    for zone, find in zip(zones, _twins(zones, finds), strict=True):
        if not find and not (has_initials and zone.kind == "DropCapitalZone"):
            document.add_region(zone)


def _add_letters(document: Document, regions: Sequence[Part], found: Findings, scale: np.ndarray, page: str) -> None:
    """Those of a transcription go into its lines. One from a box of its own is a region with a line, word and glyph."""
    lines: dict[int, dict[int, list[Part]]] = {}
    boxed = []
    for row, letter in enumerate(_parts(found, scale)):
        text = letter.measures.get("label", "")
        if "line" in found.columns and (line := found.columns["line"][row]) >= 0:
            glyph = replace(letter, kind="", text=text, confidence=float(found.columns["confidence"][row]))
            lines.setdefault(line, {}).setdefault(found.columns["word_in_line"][row], []).append(glyph)
            continue
        word = Part(outline=letter.outline, text=text, parts=[Part(outline=letter.outline, text=text)])
        own_line = replace(word, baseline=rectangle(letter.box)[[3, 2]], parts=[word])
        boxed.append(replace(letter, text=text, parts=[own_line] * bool(text)))
    _add_finds(document, regions, boxed)
    if lost := add_letters(document, [line for region in regions for line in region.parts], list(lines.values())):
        message = "%s: the letters of %d lines are left out, as the zones file has another text now. Analyze it again."
        log.warning(message, page, lost)
