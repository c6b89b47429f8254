"""The lines of an ALTO or PAGE file, with their text."""

from collections.abc import Iterator
from xml.etree.ElementTree import Element

import numpy as np

from gpustroke.io.read.layout_files import alto_outline, explaining, open_layout, page_points, parse_points, tag_of
from gpustroke.records import Scan, TranscribedLine

_NO_POINTS = np.empty((0, 2))
_IS_RIGHT_TO_LEFT = {"rtl": True, "right-to-left": True, "ltr": False, "left-to-right": False}


def read_lines(content: bytes, location: str, scan: Scan) -> tuple[TranscribedLine, ...]:
    """Every TextLine in the file's order, also those without text, in the pixels of the scan."""
    file = open_layout(content, location, scan.grey.shape, scan.dpi, scan.scales)
    read = _read_alto if file.is_alto else _read_page_xml
    lines = []
    with explaining(location):
        for element, is_right_to_left in _line_elements(file.page, None):
            text, outline, baseline = read(element)
            lines.append(TranscribedLine(text, outline * file.to_pixels, baseline * file.to_pixels, is_right_to_left))
    return tuple(lines)


def _line_elements(element: Element, is_right_to_left: bool | None) -> Iterator[tuple[Element, bool | None]]:
    """A line has the direction of the nearest element around it that names one."""
    direction = element.get("BASEDIRECTION") or element.get("readingDirection") or ""
    is_right_to_left = _IS_RIGHT_TO_LEFT.get(direction, is_right_to_left)
    if tag_of(element) == "TextLine":
        yield element, is_right_to_left
        return
    for child in element:
        yield from _line_elements(child, is_right_to_left)


def _read_alto(line: Element) -> tuple[str, np.ndarray, np.ndarray]:
    strings = line.findall("{*}String")
    text = " ".join(string.get("CONTENT", "") for string in strings)
    hyphens = "".join(hyphen.get("CONTENT", "") for hyphen in line.iterfind("{*}HYP"))
    if (outline := alto_outline(line)) is None:
        outline = np.vstack([_NO_POINTS, *(box for box in map(alto_outline, strings) if box is not None)])
    # Before ALTO 4.2 a baseline is one height, which says nothing of a skewed line.
    baseline = line.get("BASELINE", "")
    has_points = len(baseline.replace(",", " ").split()) > 1
    return text + hyphens, outline, parse_points(baseline) if has_points else _NO_POINTS


def _read_page_xml(line: Element) -> tuple[str, np.ndarray, np.ndarray]:
    text = _page_text(line) or " ".join(map(_page_text, line.iterfind("{*}Word")))
    outline, baseline = (line.find(name) for name in ("{*}Coords", "{*}Baseline"))
    return (
        text,
        _NO_POINTS if outline is None else page_points(outline),
        _NO_POINTS if baseline is None else page_points(baseline),
    )


def _page_text(element: Element) -> str:
    """Of several readings, the one with the lowest index is the main one."""
    readings = sorted(element.iterfind("{*}TextEquiv"), key=lambda reading: int(reading.get("index") or 0))
    return readings[0].findtext("{*}Unicode", "").strip() if readings else ""
