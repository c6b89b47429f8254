"""PAGE XML of 2019. A region's type stands in `custom` alone, since eScriptorium would take `type` in its place."""

import re
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import ClassVar, Self

import numpy as np
from lxml import etree

from gpustroke.io.export.findings import Findings
from gpustroke.io.export.layouts.document import (
    SCHEMA_LOCATION,
    Document,
    Element,
    number_of,
    point_text,
    points_of,
    share_text,
)
from gpustroke.io.export.layouts.parts import Part, rectangle
from gpustroke.io.export.markup import Texts, escaped, fill, join_rows, point_lists, xml_text
from gpustroke.io.read.layout_files import tag_of
from gpustroke.version import __version__

_TYPES = {"f": "float", "i": "integer", "u": "integer", "O": "string", "U": "string", "b": "boolean"}
_LEVELS = ("TextLine", "Word", "Glyph")
_REGIONS = "Text Image LineDrawing Graphic Table Chart Separator Maths Chem Music Advert Noise Unknown Custom".split()  # noqa: SIM905
_REGION_ORDER = f"Coords UserDefined Labels Roles {'Region '.join(_REGIONS)}Region TextLine TextEquiv TextStyle"
_VALID_POINTS = re.compile(r"\d+,\d+( \d+,\d+)+")


class PageXml(Document):
    NAMESPACE = "http://schema.primaresearch.org/PAGE/gts/pagecontent/2019-07-15"
    ID = "id"
    SHAPE = "CustomRegion"
    ORDER: ClassVar = {
        "PcGts": "Metadata Page",
        "Metadata": "Creator Created LastChange Comments UserDefined MetadataItem",
        "TextRegion": _REGION_ORDER,
        "TextLine": "Coords Baseline Word TextEquiv TextStyle UserDefined Labels",
        "Word": "Coords Glyph TextEquiv TextStyle UserDefined Labels",
    }

    def __init__(self, root: Element) -> None:
        super().__init__(root)
        self.root.set(SCHEMA_LOCATION, f"{self.NAMESPACE} {self.NAMESPACE}/pagecontent.xsd")
        self._mend()

    def _mend(self) -> None:
        """What older versions and the common editors write, and this version's schema refuses."""
        for line in list(self.page.iter("{*}Coords", "{*}Baseline")):
            text = line.get("points") or " ".join(f"{at.get('x')},{at.get('y')}" for at in line.iterfind("{*}Point"))
            del line[:]
            if not _VALID_POINTS.fullmatch(text):
                points = points_of(text)
                text = "0,0 0,0" if points is None else point_text(points, ",")
            line.set("points", text)
        for extra in self.root.findall("{*}Metadata/{*}TranskribusMetadata"):
            for name, value in extra.items():
                self._add(extra.getparent(), "MetadataItem", type="other", name=f"Transkribus {name}", value=value)
            extra.getparent().remove(extra)

    @classmethod
    def blank(cls, image: str, size: Sequence[int], dpi: float | None) -> Self:
        document = cls(etree.fromstring(f'<PcGts xmlns="{cls.NAMESPACE}"><Page/></PcGts>'))
        document.name_image(image)
        document.page.attrib.update({"imageWidth": str(size[0]), "imageHeight": str(size[1])})
        if dpi:
            resolution = dict.fromkeys(["imageXResolution", "imageYResolution"], f"{dpi:g}")
            document.page.attrib.update(resolution | {"imageResolutionUnit": "PPI"})
        return document

    @property
    def image(self) -> str:
        return self.page.get("imageFilename", "")

    def name_image(self, image: str) -> None:
        self.page.set("imageFilename", image)

    @property
    def _space(self) -> Element:
        return self.page

    def regions(self) -> list[Part]:
        # Transkribus has the cells of a table as elements of their own.
        found = [each for each in self.page.iter("{*}*") if tag_of(each).endswith(("Region", "TableCell"))]
        ranks = {name: rank for rank, name in enumerate(_reading_order(self.page.findall("{*}ReadingOrder")))}
        found.sort(key=lambda region: ranks.get(region.get("id"), len(ranks)))
        return [_read(region, _LEVELS) for region in found]

    def add_region(self, region: Part) -> None:
        self._write(self.page, region, ("TextRegion" if region.is_text else "ImageRegion", *_LEVELS))

    def add_words(self, line: Part, words: Sequence[Part]) -> None:
        for word in words:
            self._write(line.element, word, _LEVELS[1:])

    def add_glyphs(self, word: Element, glyphs: Sequence[Part]) -> None:
        for glyph in glyphs:
            self._write(word, glyph, _LEVELS[2:])

    def _write(self, parent: Element, part: Part, levels: Sequence[str]) -> None:
        name = self._new_id(part.name or f"{parent.get('id', levels[0])}_{len(parent)}")
        element = self._add(
            parent, levels[0], id=name, custom=f"structure {{type:{part.kind};}}" if part.kind else None
        )
        if part.outline is not None:
            self._add(element, "Coords", points=point_text(part.outline, ","))
        else:  # eScriptorium writes the same for the block that holds the lines outside all zones.
            self._add(element, "Coords", points=point_text(rectangle(part.box)[:: 1 if part.box.any() else 2], ","))
        if part.baseline is not None:
            self._add(element, "Baseline", points=point_text(part.baseline, ","))
        for inner in part.parts:
            self._write(element, inner, levels[1:])
        if part.text:
            self._add(self._add(element, "TextEquiv", conf=share_text(part.confidence)), "Unicode", part.text)
        self.describe(element, part)

    def describe(self, element: Element, found: Part) -> None:
        if not found.measures:  # PAGE forbids an empty list.
            return
        listed = self._only(element, "UserDefined")
        listed[:] = [earlier for earlier in listed if earlier.get("name") not in found.measures]
        for name, value in found.measures.items():
            kind = _TYPES[np.dtype(type(value)).kind]
            text = str(value).lower() if kind == "boolean" else value
            self._add(listed, "UserAttribute", name=name, type=f"xsd:{kind}", value=text)

    def sign(self, notes: Sequence[str]) -> None:
        now, metadata = datetime.now(UTC).isoformat(timespec="seconds"), self._only(self.root, "Metadata")
        for tag, text in (("Creator", f"gpustroke {__version__}"), ("Created", now)):
            if metadata.find(f"{{*}}{tag}") is None:
                self._add(metadata, tag, text)
        self._only(metadata, "LastChange").text = now
        comments = self._only(metadata, "Comments")
        earlier = comments.text or ""
        comments.text = " ".join([earlier] * bool(earlier) + [note for note in notes if note not in earlier])
        self._add(metadata, "MetadataItem", type="processingStep", name="gpustroke", value=__version__, date=now)

    def _shape_texts(self, found: Findings, stem: str, boxes: np.ndarray) -> Texts:
        """`Coords` are the box, since an ending's own outline may cross itself, which PAGE forbids."""
        x0, y0, x1, y1 = boxes.T
        coords = fill('<Coords points="{x0},{y0} {x1},{y0} {x1},{y1} {x0},{y1}"/>', x0=x0, y0=y0, x1=x1, y1=y1)
        region = f'<CustomRegion id="{stem}{{number}}" type="{found.table.noun}">{{coords}}{{measures}}</CustomRegion>'
        return fill(region, number=found.numbers, coords=coords, measures=_attributes(found))


def _reading_order(groups: Sequence[Element]) -> list[str]:
    names = []
    for group in sorted(groups, key=lambda group: number_of(group.get("index")) or 0):
        names += [group.get("regionRef", ""), *_reading_order(group.findall("{*}*"))]
    return names


def _read(element: Element, inner_levels: Sequence[str]) -> Part:
    tag, custom = tag_of(element), re.search(r"structure\s*\{[^}]*type:([^;}]*)", element.get("custom", ""))
    outline, baseline = (_points(element.find(f"{{*}}{name}")) for name in ("Coords", "Baseline"))
    part = Part(element.get("id", ""), custom[1].strip() if custom else element.get("type", ""), outline, baseline)
    part.element, part.is_text = element, tag == "TextRegion" or not tag.endswith("Region")
    if inner_levels:
        part.parts = [_read(inner, inner_levels[1:]) for inner in element.iterfind(f"{{*}}{inner_levels[0]}")]
    if readings := element.findall("{*}TextEquiv"):
        first = min(readings, key=lambda reading: number_of(reading.get("index")) or 0)
        part.text, part.confidence = first.findtext("{*}Unicode", ""), number_of(first.get("conf"))
    if tag == "TextLine" and not part.text:
        part.text = " ".join(word.text for word in part.parts)
    return part


def _points(line: Element) -> np.ndarray | None:
    points = None if line is None else points_of(line.get("points"))
    return points if points is not None and points.any() else None


def _attributes(found: Findings) -> Texts | str:
    values = {name: (_TYPES[column.dtype.kind], escaped(column, xml_text)) for name, column in found.measures.items()}
    if found.curves is not None:
        values[str(found.table.curve)] = "string", point_lists(found.curves)
    attributes = [
        fill(f'<UserAttribute name="{name}" type="xsd:{kind}" value="{{value}}"/>', value=column)
        for name, (kind, column) in values.items()
    ]
    return join_rows(["<UserDefined>", *attributes, "</UserDefined>"]) if attributes else ""
