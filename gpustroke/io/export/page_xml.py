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
    tag, kind = _region_types(found)
    x0, y0, x1, y1 = (found.boxes + np.array([0, 0, 1, 1])).T
    content = _attributes(found)
    if found.table.page_region and "label" in found.measures:
        label = fill(
            "<TextEquiv><Unicode>{text}</Unicode></TextEquiv>", text=escaped(found.measures["label"], xml_text)
        )
        content = fill("{content}{label}", content=content, label=label)
    outline = fill("{x0},{y0} {x1},{y0} {x1},{y1} {x0},{y1}", x0=x0, y0=y0, x1=x1, y1=y1)
    if found.table.page_regions and found.curves is not None:
        outline = point_lists(found.curves.with_points(np.rint(found.curves.points).astype(int)))
    region = f'<{tag} id="{found.table.noun}_{{number}}" {{kind}}><Coords points="{{outline}}"/>{{content}}</{tag}>'
    return fill(region, number=found.numbers, kind=kind, content=content, outline=outline)


def _region_types(found: Findings) -> tuple[str, np.ndarray]:
    """The tag and each row's type. eScriptorium, Transkribus and `read_zones` take the SegmOnto type from `custom`."""
    table, count = found.table, len(found.numbers)
    if table.page_regions:
        types = [table.page_regions[kind] for kind in found.columns[table.kind_column]]
    elif table.page_region:
        types = [table.page_region] * count
    else:
        return "CustomRegion", np.full(count, f'type="{table.noun}"')
    return "TextRegion", np.array([f'type="{name}" custom="structure {{type:{zone};}}"' for name, zone in types])


def _attributes(found: Findings) -> Texts | str:
    """PAGE forbids an empty list of them."""
    values = {name: (_TYPES[column.dtype.kind], escaped(column, xml_text)) for name, column in found.measures.items()}
    if found.curves is not None and not found.table.page_regions:
        values[str(found.table.curve)] = "string", point_lists(found.curves)
    attributes = [
        fill(f'<UserAttribute name="{name}" type="xsd:{kind}" value="{{value}}"/>', value=column)
        for name, (kind, column) in values.items()
    ]
    return join_rows(["<UserDefined>", *attributes, "</UserDefined>"]) if attributes else ""
