"""A page as SVG, with a layer for the ink and one for each table. A unit is a pixel of the image."""

from collections.abc import Sequence

import numpy as np

from gpustroke.io.export.findings import Findings, page_notes
from gpustroke.io.export.markup import Texts, fill, join_all, join_groups, point_lists, xml_escaped
from gpustroke.io.store.page_record import PageRecord
from gpustroke.io.store.reader import Store
from gpustroke.pictures.initials import BOX
from gpustroke.pictures.marks import KIND_COLOURS
from gpustroke.pictures.overlay import CENTRELINE, CONTOUR, ENDING, KNOT, LETTER, Colour

_COLOURS = {
    "formations": CONTOUR,
    "strokes": CENTRELINE,
    "knots": KNOT,
    "endings": ENDING,
    "letters": LETTER,
    "initials": BOX,
    "marks": KIND_COLOURS["vertical"],
}
_INK = 'fill="#c4c4c4" fill-rule="evenodd"'


def page_svg(store: Store, record: PageRecord, findings: Sequence[Findings]) -> str:
    width, height, pen = record.width or 1, record.height or 1, record.stroke_width_px or 4
    layers = [_layer("ink", _INK, _ink(store, record.page))] if record.rows.get("contours") else []
    for found in findings:
        is_fine = found.table in ("formations", "strokes", "knots", "endings")
        line = max(0.5, pen / 10) if is_fine else max(1, max(width, height) / 1000)
        layers.append(_layer(found.table, _style(_COLOURS[found.table], line), _elements(found, max(1, pen / 6))))
        if found.table == "marks":
            layers.append(_layer("mark_strokes", _style(ENDING, line / 2), _mark_strokes(store, record.page, found)))
    return (
        '<?xml version="1.0" encoding="UTF-8"?>\n'
        '<svg xmlns="http://www.w3.org/2000/svg" xmlns:inkscape="http://www.inkscape.org/namespaces/inkscape" '
        f'width="{width}" height="{height}" viewBox="0 0 {width} {height}" stroke-linejoin="round">\n'
        f"<title>{xml_escaped(record.page)}</title>\n<desc>{xml_escaped(' '.join(page_notes(record)))}</desc>\n"
        f"{''.join(layers)}</svg>\n"
    )


def _hex(colour: Colour) -> str:
    return f"#{bytes(colour).hex()}"


def _style(colour: Colour, line: float) -> str:
    return f'fill="none" stroke="{_hex(colour)}" stroke-width="{line:.2f}" stroke-linecap="round"'


def _layer(name: str, style: str, elements: Texts) -> str:
    """The shift lets the elements keep the tables' coordinates, which count from the middle of a pixel."""
    layer = f'id="{name}" inkscape:groupmode="layer" inkscape:label="{name}" transform="translate(0.5 0.5)"'
    return f"<g {layer} {style}>\n{join_all(elements)}\n</g>\n"


def _ink(store: Store, page: str) -> Texts:
    """One path for each formation, so that its holes stay open."""
    contours = store.columns(page, "contours")
    order = np.argsort(contours["formation"], kind="stable")
    numbers, firsts = np.unique(contours["formation"][order], return_index=True)
    rings = fill("M{points}Z", points=point_lists(contours["contour"].take(order)))
    return fill('<path id="ink-{n}" d="{d}"/>', n=numbers, d=join_groups(rings, np.append(firsts, len(order))))


def _elements(found: Findings, radius: float) -> Texts:
    if found.curves is not None:
        tag, place = "polyline", fill('points="{points}"', points=point_lists(found.curves))
    elif found.table == "knots":
        dot = f'cx="{{x}}" cy="{{y}}" r="{radius:.2f}" fill="{_hex(KNOT)}"'
        tag, place = "circle", fill(dot, x=found.measures["x"], y=found.measures["y"])
    else:
        (x, y), (w, h) = found.boxes[:, :2].T - 0.5, (found.boxes[:, 2:] - found.boxes[:, :2]).T + 1
        tag, place = "rect", fill('x="{x}" y="{y}" width="{w}" height="{h}"', x=x, y=y, w=w, h=h)
    if found.table == "marks":
        colours = np.array([_hex(KIND_COLOURS[kind]) for kind in found.measures["kind"]])
        place = fill('{place} stroke="{colour}"', place=place, colour=colours)
    element = f'<{tag} id="{found.noun}-{{number}}" {{place}}><title>{{title}}</title></{tag}>'
    return fill(element, number=found.numbers, place=place, title=xml_escaped(found.descriptions()))


def _mark_strokes(store: Store, page: str, marks: Findings) -> Texts:
    strokes = store.columns(page, "mark_strokes", ["mark", "centreline"])
    kept = np.flatnonzero(np.isin(strokes["mark"], marks.numbers))
    points = point_lists(strokes["centreline"].take(kept))
    return fill('<polyline id="mark-stroke-{number}" points="{points}"/>', number=kept, points=points)
