"""What the two formats share: a tree of elements that takes additions in its schema's order, under ids of their own."""

import re
import uuid
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar, Self, TypeAlias

import numpy as np
from lxml import etree

from gpustroke.io.export.findings import Findings
from gpustroke.io.export.layouts.parts import Part
from gpustroke.io.export.markup import Texts, join_all, xml_characters
from gpustroke.io.read.layout_files import parse_points, tag_of
from gpustroke.tables import declared_tables

Element: TypeAlias = Any
XSI = "http://www.w3.org/2001/XMLSchema-instance"
SCHEMA_LOCATION = f"{{{XSI}}}schemaLocation"


class Document(ABC):
    """An earlier version of the format is brought to `NAMESPACE`. The `SHAPE`s of an earlier export are taken out."""

    NAMESPACE: ClassVar[str]
    PREFIXES: ClassVar[Mapping[str, str]] = {"xsi": XSI}
    ID: ClassVar[str]  # the attribute
    SHAPE: ClassVar[str]  # the element for a row that is no zone, such as a stroke
    ORDER: ClassVar[Mapping[str, str]]  # by element, those of its children that have a fixed order

    def __init__(self, root: Element) -> None:
        self.root = self._in_own_namespace(root)
        self.page = self.root.find(".//{*}Page")
        for shape in list(self.page.iter(f"{{*}}{self.SHAPE}")):
            if _stem(shape.get(self.ID, "")).rstrip("_") + "s" in declared_tables():
                shape.getparent().remove(shape)
        self._ids: set[str] = set(map(str, self.root.xpath(f"//@{self.ID}")))
        self._shapes: list[str] = []

    @classmethod
    @abstractmethod
    def blank(cls, image: str, size: Sequence[int], dpi: float | None) -> Self:
        """For an image of this name, width and height."""

    @property
    @abstractmethod
    def image(self) -> str:
        """The name by which eScriptorium finds the page."""

    @abstractmethod
    def name_image(self, image: str) -> None: ...

    @abstractmethod
    def regions(self) -> list[Part]:
        """All of them, in the order of reading. A line that is not cut into words has no parts."""

    @abstractmethod
    def add_region(self, region: Part) -> None: ...

    @abstractmethod
    def add_words(self, line: Part, words: Sequence[Part]) -> None:
        """To a line that was read without any. Joined by spaces, they are its text."""

    @abstractmethod
    def add_glyphs(self, word: Element, glyphs: Sequence[Part]) -> None: ...

    @abstractmethod
    def describe(self, element: Element, found: Part) -> None:
        """Give an element the measures of what was found in its place."""

    @abstractmethod
    def sign(self, notes: Sequence[str]) -> None:
        """Say that gpustroke added to the file, and what must travel with the page."""

    @abstractmethod
    def _shape_texts(self, found: Findings, stem: str, boxes: np.ndarray) -> Texts: ...

    @property
    @abstractmethod
    def _space(self) -> Element:
        """The element that takes new regions."""

    def add_shapes(self, found: Findings, boxes: np.ndarray) -> None:
        """As text, since a page has tens of thousands of them. `boxes` are in the file's units."""
        stem, taken = f"{found.table.noun}_", set(map(_stem, self._ids))
        while stem in taken:
            stem += "_"
        self._shapes.append(join_all(self._shape_texts(found, stem, np.rint(boxes).astype(int))))

    def written(self) -> bytes:
        place = etree.Comment(uuid.uuid4().hex)
        self._space.append(place)
        etree.indent(self.root, " ")
        content = etree.tostring(self.root, xml_declaration=True, encoding="UTF-8")
        self._space.remove(place)
        return content.replace(f"<!--{place.text}-->".encode(), "\n".join(self._shapes).encode()) + b"\n"

    def _add(self, parent: Element, tag: str, text: str | None = None, /, **attributes: Any) -> Element:
        """An attribute that is None is left out."""
        known = {name: xml_characters(str(value)) for name, value in attributes.items() if value is not None}
        child = etree.SubElement(parent, f"{{{self.NAMESPACE}}}{tag}", known)
        child.text = text and xml_characters(text)
        if tag in (order := self.ORDER.get(tag_of(parent), "").split()):
            later = [f"{{*}}{name}" for name in order[order.index(tag) + 1 :]]
            if later and (follower := next(parent.iterchildren(*later), None)) is not None:
                follower.addprevious(child)
        return child

    def _only(self, parent: Element, tag: str) -> Element:
        """The child of that name, made if there is none."""
        child = parent.find(f"{{*}}{tag}")
        return self._add(parent, tag) if child is None else child

    def _new_id(self, wanted: str) -> str:
        """The wanted one, unless it is taken or is no XML name."""
        name = legal = re.sub(r"^(?![A-Za-z_])|[^A-Za-z0-9_.-]", "_", wanted)
        count = 1
        while name in self._ids:
            count += 1
            name = f"{legal}.{count}"
        self._ids.add(name)
        return name

    def _in_own_namespace(self, given: Element) -> Element:
        """As the default one, without which eScriptorium does not know the format."""
        earlier = etree.QName(given).namespace
        others = {prefix: name for prefix, name in given.nsmap.items() if prefix and name != earlier}
        prefixes: dict[Any, str] = {None: self.NAMESPACE} | others | dict(self.PREFIXES)
        root = etree.Element(f"{{{self.NAMESPACE}}}{tag_of(given)}", given.attrib, nsmap=prefixes)
        root.extend(given)
        if earlier != self.NAMESPACE:
            root.attrib.pop(SCHEMA_LOCATION, None)
            for element in list(root.iter(f"{{{earlier or ''}}}*")):
                element.tag = f"{{{self.NAMESPACE}}}{tag_of(element)}"
        etree.cleanup_namespaces(root, keep_ns_prefixes=[*others, *self.PREFIXES])
        return root


def points_of(text: str | None) -> np.ndarray | None:
    """None where there are none, or they are unreadable."""
    try:
        points = parse_points(text or "")
    except ValueError:
        return None
    return points if len(points) > 1 else None


def number_of(text: str | None) -> float | None:
    try:
        return float(text) if text and np.isfinite(float(text)) else None
    except ValueError:
        return None


def point_text(points: np.ndarray, comma: str) -> str:
    """In whole numbers from 0, as PAGE asks."""
    return " ".join(f"{max(0, round(x))}{comma}{max(0, round(y))}" for x, y in points.tolist())


def share_text(confidence: float | None) -> str | None:
    return f"{confidence:.4g}" if confidence is not None and 0 <= confidence <= 1 else None


def _stem(name: str) -> str:
    """`stroke_` of `stroke_7`, and nothing of an id that has another form."""
    return numbered[1] if (numbered := re.fullmatch(r"(.*_)\d+", name)) else ""
