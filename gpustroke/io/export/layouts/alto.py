"""ALTO 4. It has no place for measures, so they stand in words as a block's `xlink:title`."""

import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from typing import Any, ClassVar, Self

import numpy as np
from lxml import etree

from gpustroke.io.export.findings import Findings
from gpustroke.io.export.layouts.document import (
    SCHEMA_LOCATION,
    XSI,
    Document,
    Element,
    number_of,
    point_text,
    points_of,
    share_text,
)
from gpustroke.io.export.layouts.parts import Part, rectangle
from gpustroke.io.export.markup import Texts, fill, xml_characters, xml_text
from gpustroke.io.read.layout_files import tag_of
from gpustroke.io.read.zones import zone_kind
from gpustroke.version import __version__

_XLINK = "http://www.w3.org/1999/xlink"
_SCHEMA = "http://www.loc.gov/standards/alto/v4/alto-4-2.xsd"  # the latest that eScriptorium lists
_BLOCKS = ("TextBlock", "ComposedBlock", "Illustration", "GraphicalElement")
_PLACE = ("HPOS", "VPOS", "WIDTH", "HEIGHT")
_HOLD_FOR_EACH_WORD = ("STYLEREFS", "TAGREFS", "PROCESSINGREFS", "STYLE", "WC", "CS", "LANG")
_LONGEST_VARIANT = 3


class Alto(Document):
    NAMESPACE = "http://www.loc.gov/standards/alto/ns-v4#"
    PREFIXES: ClassVar = {"xsi": XSI, "xlink": _XLINK}
    ID = "ID"
    SHAPE = "GraphicalElement"
    ORDER: ClassVar = {
        "alto": "Description Styles Tags ReadingOrder Layout",
        "Description": "MeasurementUnit sourceImageInformation OCRProcessing Processing",
        "sourceImageInformation": "fileName fileIdentifier documentIdentifier",
        "TextLine": "Shape String HYP",
    }

    def __init__(self, root: Element) -> None:
        super().__init__(root)
        if SCHEMA_LOCATION not in self.root.attrib:
            self.root.set(SCHEMA_LOCATION, f"{self.NAMESPACE} {_SCHEMA}")
        self._description = self._only(self.root, "Description")
        unit = self._only(self._description, "MeasurementUnit")
        unit.text = unit.text or "pixel"
        self._tags = {tag.get("ID"): tag for tag in self.root.iterfind("{*}Tags/{*}*")}

    @classmethod
    def blank(cls, image: str, size: Sequence[int], dpi: float | None) -> Self:
        whole = f'WIDTH="{size[0]}" HEIGHT="{size[1]}"'
        page = f'<Page ID="page" PHYSICAL_IMG_NR="1" {whole}><PrintSpace HPOS="0" VPOS="0" {whole}/></Page>'
        document = cls(etree.fromstring(f'<alto xmlns="{cls.NAMESPACE}"><Layout>{page}</Layout></alto>'))
        document.name_image(image)
        return document

    @property
    def image(self) -> str:
        return self._description.findtext("{*}sourceImageInformation/{*}fileName", "")

    def name_image(self, image: str) -> None:
        self._only(self._only(self._description, "sourceImageInformation"), "fileName").text = image

    @property
    def _space(self) -> Element:
        return self._only(self.page, "PrintSpace")

    def regions(self) -> list[Part]:
        return list(self._blocks(self.page, ""))

    def _blocks(self, parent: Element, around: str) -> Iterator[Part]:
        """Text without a type has that of the margin or zone around it."""
        for element in parent.iterfind("{*}*"):
            tag, kind = tag_of(element), self._kind(element)
            if tag in _BLOCKS and (kind or tag != "ComposedBlock"):
                block = Part(element.get("ID", ""), kind or around * (tag == "TextBlock"), _outline(element))
                lines = [self._line(line) for line in element.iterfind("{*}TextLine")]
                yield replace(block, parts=lines, is_text=tag == "TextBlock" or bool(kind), element=element)
            if tag.endswith("Margin"):
                yield from self._blocks(element, "MarginTextZone")
            elif tag != "TextBlock":
                yield from self._blocks(element, kind if zone_kind(kind).endswith("Zone") else around)

    def _kind(self, element: Element) -> str:
        tags = [self._tags[name] for name in element.get("TAGREFS", "").split() if name in self._tags]
        labels = [tag.get("LABEL", "") for tag in tags] + [element.get("TYPE", "")]
        zones = [label for label in labels if zone_kind(label).endswith("Zone")]
        of_layout = [tag.get("LABEL", "") for tag in tags if tag_of(tag) not in ("RoleTag", "NamedEntityTag")]
        return [*zones, *of_layout, ""][0]

    def _line(self, element: Element) -> Part:
        line = Part(element.get("ID", ""), self._kind(element), _outline(element), element=element)
        words = [_word(string, "WC") for string in element.iterfind("{*}String")]
        if line.outline is None and (placed := [word.outline for word in words if word.outline is not None]):
            line.outline = rectangle(Part(outline=np.concatenate(placed)).box)
        line.baseline = points_of(element.get("BASELINE"))
        if (height := number_of(element.get("BASELINE"))) is not None:
            line.baseline = np.array([[line.box[0], height], [line.box[2], height]])
        for word in words[-1:]:
            word.text += _hyphen(element)
        line.text = " ".join(word.text for word in words)
        if len(words) == 1 and not len(words[0].element):
            return replace(line, confidence=words[0].confidence)
        return replace(line, parts=words)

    def add_region(self, region: Part) -> None:
        block = self._write(self._space, "TextBlock" if region.is_text else "Illustration", region)
        self.describe(block, region)
        # ALTO has text only in lines.
        for line in region.parts or [Part(outline=region.outline, text=region.text)] * bool(region.text):
            baseline = None if line.baseline is None else point_text(line.baseline, " ")
            element = self._write(block, "TextLine", line, BASELINE=baseline)
            whole = Part(outline=rectangle(line.box), text=line.text, confidence=line.confidence)
            self._write_words(element, line.parts if any(word.text for word in line.parts) else [whole], {})

    def add_words(self, line: Part, words: Sequence[Part]) -> None:
        whole = line.element.find("{*}String")
        line.element.remove(whole)
        for space in line.element.findall("{*}SP"):
            line.element.remove(space)
        *words, last = words
        if hyphen := _hyphen(line.element):
            glyphs = last.parts[:-1] if last.parts and last.parts[-1].text == hyphen else last.parts
            last = replace(last, text=last.text.removesuffix(hyphen), parts=glyphs)
        self._write_words(line.element, [*words, last], {name: whole.get(name) for name in _HOLD_FOR_EACH_WORD})
        strings = line.element.findall("{*}String")
        strings[0].set("ID", whole.get("ID") or strings[0].get("ID"))

    def _write_words(self, line: Element, words: Sequence[Part], shared: dict[str, Any]) -> None:
        for number, word in enumerate(words):
            attributes = {"CONTENT": word.text, "WC": share_text(word.confidence)} | shared
            string = self._write(line, "String", word, **attributes)
            if number:
                string.addprevious(self._add(line, "SP"))
            self.add_glyphs(string, word.parts)

    def add_glyphs(self, word: Element, glyphs: Sequence[Part]) -> None:
        """A glyph has one character. A letter with marks that Unicode cannot fuse with it is whole in its variant."""
        for glyph in (glyph for glyph in glyphs if glyph.text):
            text = unicodedata.normalize("NFC", glyph.text)
            element = self._write(word, "Glyph", glyph, CONTENT=text[0], GC=share_text(glyph.confidence))
            if 1 < len(text) <= _LONGEST_VARIANT:
                self._add(element, "Variant", CONTENT=text)

    def _write(self, parent: Element, tag: str, part: Part, **attributes: Any) -> Element:
        name = self._new_id(part.name or f"{parent.get('ID', tag)}_{len(parent)}")
        x0, y0, x1, y1 = (max(0, round(side)) for side in part.box.tolist())
        place = dict(zip(_PLACE, (x0, y0, x1 - x0, y1 - y0), strict=True)) if x1 or y1 or tag == "String" else {}
        tagged = {"TAGREFS": self._tag(part.kind)} if part.kind and tag != "Glyph" else {}
        element = self._add(parent, tag, **{"ID": name} | tagged | place | attributes)
        # eScriptorium takes a line's mask from its shape alone.
        is_small = tag in ("String", "Glyph")
        if part.outline is not None and not (is_small and np.array_equal(part.outline, rectangle(part.box))):
            self._add(self._add(element, "Shape"), "Polygon", POINTS=point_text(part.outline, " "))
        return element

    def _tag(self, label: str) -> str:
        """The id of the tag with this label, which is added if the file has none."""
        if known := [name for name, tag in self._tags.items() if tag.get("LABEL") == label]:
            return known[0]
        name = self._new_id(f"type_{len(self._tags)}")
        self._tags[name] = self._add(self._only(self.root, "Tags"), "OtherTag", ID=name, LABEL=label)
        return name

    def describe(self, element: Element, found: Part) -> None:
        if found.description:
            element.set(f"{{{_XLINK}}}title", xml_characters(found.description))

    def sign(self, notes: Sequence[str]) -> None:
        step = self._add(self._description, "Processing", ID=self._new_id("gpustroke"))
        self._add(step, "processingDateTime", datetime.now(UTC).isoformat(timespec="seconds"))
        for note in notes:
            self._add(step, "processingStepDescription", note)
        software = self._add(step, "processingSoftware")
        self._add(software, "softwareName", "gpustroke")
        self._add(software, "softwareVersion", __version__)

    def _shape_texts(self, found: Findings, stem: str, boxes: np.ndarray) -> Texts:
        (x, y), (width, height) = boxes[:, :2].T, (boxes[:, 2:] - boxes[:, :2]).T
        place = fill('HPOS="{x}" VPOS="{y}" WIDTH="{width}" HEIGHT="{height}"', x=x, y=y, width=width, height=height)
        element = f'<GraphicalElement ID="{stem}{{number}}" {{place}} xlink:title="{{title}}"/>'
        return fill(element, number=found.numbers, place=place, title=found.descriptions(xml_text))


def _word(element: Element, confidence: str) -> Part:
    """Or a glyph."""
    word = Part(element.get("ID", ""), outline=_outline(element), text=element.get("CONTENT", ""), element=element)
    glyphs = [_word(glyph, "GC") for glyph in element.iterfind("{*}Glyph")]
    return replace(word, confidence=number_of(element.get(confidence)), parts=glyphs)


def _hyphen(line: Element) -> str:
    return "".join(hyphen.get("CONTENT", "") for hyphen in line.iterfind("{*}HYP"))


def _outline(element: Element) -> np.ndarray | None:
    polygon = element.find("{*}Shape/{*}Polygon")
    if polygon is not None and (points := points_of(polygon.get("POINTS"))) is not None:
        return points
    x, y, width, height = (number_of(element.get(name)) or 0 for name in _PLACE)
    return rectangle(np.array([x, y, x + width, y + height])) if width or height else None
