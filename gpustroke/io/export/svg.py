"""A page as SVG, with a layer for the ink and one for each table. A unit is a pixel of the image."""

from collections.abc import Sequence

import numpy as np

from gpustroke.io.edits.corrections import Corrections
from gpustroke.io.export.findings import Findings, page_notes
from gpustroke.io.export.markup import Texts, fill, hex_colour, join_all, join_groups, point_lists, xml_text
from gpustroke.io.store.page_record import PageRecord
from gpustroke.tables import declared_tables
from gpustroke.tables.declarations import Colour, Table

_INK = 'fill="#c4c4c4" fill-rule="evenodd"'


def page_svg(corrections: Corrections, record: PageRecord, findings: Sequence[Findings]) -> str:
    width, height = record.width or 1, record.height or 1
    pen = record.stroke_width_px or 4
    layers = [_layer("ink", _INK, _ink(corrections, record.page))] if record.rows.get("contours") else []
    for found in findings:
        table = found.table
        line = max(0.5, pen / 10) if table.is_dense else max(1, max(width, height) / 1000)
        layers.append(_layer(table.name, _style(table.colour, line), _elements(found, max(1, pen / 6))))
        for part in (part for part in declared_tables().values() if part.parent == table.name):
            layers.append(_layer(part.name, _style(part.colour, line / 2), _parts(corrections, record.page, part)))
    return (
        '<?xml version="1.0" encoding="UTF-8"?>\n'
        '<svg xmlns="http://www.w3.org/2000/svg" xmlns:inkscape="http://www.inkscape.org/namespaces/inkscape" '
        f'width="{width}" height="{height}" viewBox="0 0 {width} {height}" stroke-linejoin="round">\n'
        f"<title>{xml_text(record.page)}</title>\n<desc>{xml_text(' '.join(page_notes(record)))}</desc>\n"
        f"{''.join(layers)}</svg>\n"
    )


def _style(colour: Colour, line: float) -> str:
    return f'fill="none" stroke="{hex_colour(colour)}" stroke-width="{line:.2f}" stroke-linecap="round"'


def _layer(name: str, style: str, elements: Texts) -> str:
    """The shift lets the elements keep the tables' coordinates, which count from the middle of a pixel."""
    layer = f'id="{name}" inkscape:groupmode="layer" inkscape:label="{name}" transform="translate(0.5 0.5)"'
    return f"<g {layer} {style}>\n{join_all(elements)}\n</g>\n"


def _ink(corrections: Corrections, page: str) -> Texts:
    """One path for each formation, so that its holes stay open."""
    contours = corrections.columns(page, "contours")
    order = np.argsort(contours["formation"], kind="stable")
    numbers, firsts = np.unique(contours["formation"][order], return_index=True)
    rings = fill("M{points}Z", points=point_lists(contours["contour"].take(order)))
    return fill('<path id="ink-{n}" d="{d}"/>', n=numbers, d=join_groups(rings, np.append(firsts, len(order))))


def _elements(found: Findings, radius: float) -> Texts:
    table = found.table
    if found.curves is not None:
        tag = "polygon" if table.is_closed else "polyline"
        place = fill('points="{points}"', points=point_lists(found.curves))
    elif table.geometry == "point":
        dot = f'cx="{{x}}" cy="{{y}}" r="{radius:.2f}" fill="{hex_colour(table.colour)}"'
        tag, place = "circle", fill(dot, x=found.columns["x"], y=found.columns["y"])
    else:
        x, y = found.boxes[:, :2].T - 0.5
        w, h = (found.boxes[:, 2:] - found.boxes[:, :2]).T + 1
        tag, place = "rect", fill('x="{x}" y="{y}" width="{w}" height="{h}"', x=x, y=y, w=w, h=h)
    if table.kinds:
        colours = np.array(
            [hex_colour(table.kinds.get(kind, table.colour)) for kind in found.columns[table.kind_column]]
        )
        place = fill('{place} stroke="{colour}"', place=place, colour=colours)
    element = f'<{tag} id="{table.noun}-{{number}}" {{place}}><title>{{title}}</title></{tag}>'
    return fill(element, number=found.numbers, place=place, title=found.descriptions(xml_text))


def _parts(corrections: Corrections, page: str, table: Table) -> Texts:
    columns = corrections.columns(page, table.name, table.drawn_columns)
    element = f'<polyline id="{table.noun.replace("_", "-")}-{{number}}" points="{{points}}"/>'
    return fill(element, number=columns[table.number], points=point_lists(columns[str(table.curve)]))
