"""A page as PAGE XML 2019: a region for each finding, with its measures as user attributes."""

from collections.abc import Sequence
from datetime import UTC, datetime

import numpy as np

from gpustroke.io.export.findings import Findings, page_notes
from gpustroke.io.export.markup import Texts, escaped, fill, join_all, join_rows, point_lists, xml_text
from gpustroke.io.store.page_record import PageRecord
from gpustroke.version import __version__

NAMESPACE = "http://schema.primaresearch.org/PAGE/gts/pagecontent/2019-07-15"
_TYPES = {"f": "float", "i": "integer", "u": "integer", "O": "string", "b": "boolean"}


def page_xml(record: PageRecord, findings: Sequence[Findings]) -> str:
    now = datetime.now(UTC).isoformat(timespec="seconds")
    image = record.source if "canvas" in record.details else record.page.rpartition("/")[2]
    size = f'imageWidth="{record.width}" imageHeight="{record.height}"'
    if record.dpi:
        size += f' imageXResolution="{record.dpi:g}" imageYResolution="{record.dpi:g}" imageResolutionUnit="PPI"'
    regions = "".join(f"{join_all(_regions(found))}\n" for found in findings)
    return (
        f'<?xml version="1.0" encoding="UTF-8"?>\n<PcGts xmlns="{NAMESPACE}">\n'
        f"<Metadata><Creator>gpustroke {__version__}</Creator>"
        f"<Created>{now}</Created><LastChange>{now}</LastChange>"
        f"<Comments>{xml_text(' '.join(page_notes(record)))}</Comments></Metadata>\n"
        f'<Page imageFilename="{xml_text(image)}" {size}>\n{regions}</Page>\n</PcGts>\n'
    )


def _regions(found: Findings) -> Texts:
    """PAGE counts from the corner of a pixel. An ending's own outline may cross itself, which PAGE forbids."""
    tag, kind = "CustomRegion", f'type="{found.table.noun}"'
    if found.table.page_region:
        # eScriptorium, Transkribus and `read_zones` take the SegmOnto type from `custom`.
        page_type, zone = found.table.page_region
        tag, kind = "TextRegion", f'type="{page_type}" custom="structure {{{{type:{zone};}}}}"'
    x0, y0, x1, y1 = (found.boxes + np.array([0, 0, 1, 1])).T
    content = _attributes(found)
    if found.table.page_region and "label" in found.measures:
        label = fill(
            "<TextEquiv><Unicode>{text}</Unicode></TextEquiv>", text=escaped(found.measures["label"], xml_text)
        )
        content = fill("{content}{label}", content=content, label=label)
    outline = '<Coords points="{x0},{y0} {x1},{y0} {x1},{y1} {x0},{y1}"/>'
    region = f'<{tag} id="{found.table.noun}_{{number}}" {kind}>{outline}{{content}}</{tag}>'
    return fill(region, number=found.numbers, content=content, x0=x0, y0=y0, x1=x1, y1=y1)


def _attributes(found: Findings) -> Texts | str:
    """PAGE forbids an empty list of them."""
    values = {name: (_TYPES[column.dtype.kind], escaped(column, xml_text)) for name, column in found.measures.items()}
    if found.curves is not None:
        values[str(found.table.curve)] = "string", point_lists(found.curves)
    attributes = [
        fill(f'<UserAttribute name="{name}" type="xsd:{kind}" value="{{value}}"/>', value=column)
        for name, (kind, column) in values.items()
    ]
    return join_rows(["<UserDefined>", *attributes, "</UserDefined>"]) if attributes else ""
