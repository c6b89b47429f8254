"""W3C annotations in IIIF Presentation 3: an annotation page for each page, and a manifest that lists them."""

import json
from collections.abc import Sequence
from typing import Any
from urllib.parse import quote, urlsplit

import numpy as np

from gpustroke.errors import UsageError
from gpustroke.io.export.findings import SIMULATED, Findings, page_credits
from gpustroke.io.export.markup import Texts, fill, join_all, json_text, point_lists
from gpustroke.io.names import digest
from gpustroke.io.store.page_record import PageRecord

BASE_URL = "http://localhost:8000"
_CONTEXT = "http://iiif.io/api/presentation/3/context.json"
_ANNOTATION = (
    '{{"id": "{page}#{noun}-{number}", "type": "Annotation", "motivation": "commenting", "body": ['
    '{{"type": "TextualBody", "format": "text/plain", "language": "en", "value": "{text}"}}, '
    '{{"type": "TextualBody", "format": "text/plain", "purpose": "tagging", "value": "{noun}"}}], '
    '"target": {{"type": "SpecificResource", "source": {source}, "selector": [{{"type": "FragmentSelector", '
    '"conformsTo": "http://www.w3.org/TR/media-frags/", "value": "xywh={x},{y},{w},{h}"}}{shape}]}}}}'
)
_SHAPE = (
    ', {{"type": "SvgSelector", "value": '
    "\"<svg xmlns='http://www.w3.org/2000/svg'><path fill='none' d='M{points}'/></svg>\"}}"
)


def checked_base(url: str) -> str:
    parts = urlsplit(url.strip())
    if parts.scheme not in ("http", "https") or not parts.netloc or parts.query or parts.fragment:
        raise UsageError(
            f"The base URL is where the folder will be served, such as https://example.org/iiif; not {url}."
        )
    return quote(url.strip().rstrip("/"), safe=":/%[]~@+,;=")


def annotation_page(record: PageRecord, findings: Sequence[Findings], base: str, url: str) -> str:
    """`url` is the page's own address. A page that came from a manifest keeps its canvas."""
    manifest = record.details.get("manifest") or f"{base}/manifest.json"
    source = {"id": _canvas_id(record, base), "type": "Canvas", "partOf": [{"id": manifest, "type": "Manifest"}]}
    head = {"@context": _CONTEXT, "id": url, "type": "AnnotationPage", "label": _words(record.page)} | _notes(record)
    items = ",\n".join(join_all(_annotations(found, record, json.dumps(source), url), ",\n") for found in findings)
    return f'{json.dumps(head)[:-1]}, "items": [\n{items}\n]}}\n'


def _annotations(found: Findings, record: PageRecord, source: str, url: str) -> Texts:
    canvas = np.array(_canvas_size(record))
    # The image may cover only a part of its canvas.
    corner, size = np.reshape(record.details.get("target") or [0, 0, *canvas], (2, 2))
    scales = size / [record.width, record.height]
    starts = np.floor(corner + found.boxes[:, :2] * scales).astype(int)
    stops = np.minimum(np.ceil(corner + (found.boxes[:, 2:] + 1) * scales), canvas).astype(int)
    (x, y), (w, h) = starts.T, (stops - starts).T
    shape: Texts | str = ""
    if found.curves is not None:
        points = (corner + (found.curves.points[:, :2] + 0.5) * scales).clip(0, canvas)
        shape = fill(_SHAPE, points=point_lists(found.curves.with_points(points)))
    names = {"page": url, "noun": found.table.noun, "number": found.numbers, "text": found.descriptions(json_text)}
    return fill(_ANNOTATION, source=source, shape=shape, x=x, y=y, w=w, h=h, **names)


def canvas(record: PageRecord, base: str, image_url: str, annotations_url: str) -> dict[str, Any]:
    name, (width, height) = _canvas_id(record, base), _canvas_size(record)
    part = record.details.get("target")
    painting = {
        "id": f"{base}/painting/{digest(record.page)}/1",
        "type": "Annotation",
        "motivation": "painting",
        "body": {"id": image_url, "type": "Image"},
        "target": "{}#xywh={:.0f},{:.0f},{:.0f},{:.0f}".format(name, *part) if part else name,
    }
    return {
        **{"id": name, "type": "Canvas", "label": _words(record.page), "width": width, "height": height},
        **_notes(record),
        "items": [{"id": f"{base}/painting/{digest(record.page)}", "type": "AnnotationPage", "items": [painting]}],
        "annotations": [{"id": annotations_url, "type": "AnnotationPage"}],
    }


def manifest(canvases: list[dict[str, Any]], base: str, label: str) -> str:
    head = {"@context": _CONTEXT, "id": f"{base}/manifest.json", "type": "Manifest", "label": _words(label)}
    merged: dict[str | int, dict[str, Any]] = {}
    for place, each in enumerate(canvases):
        # Pages that are parts of one canvas share it again.
        is_part = each["items"][0]["items"][0]["target"] != each["id"]
        if (first := merged.setdefault(each["id"] if is_part else place, each)) is not each:
            first["items"] += each["items"]
            first["annotations"] += each["annotations"]
    return json.dumps(head | {"items": list(merged.values())}, indent=1)


def _canvas_id(record: PageRecord, base: str) -> str:
    return record.details.get("canvas") or f"{base}/canvas/{digest(record.page)}"


def _canvas_size(record: PageRecord) -> list[Any]:
    return record.details.get("canvas_size") or [record.width, record.height]


def _words(text: str) -> dict[str, list[str]]:
    return {"none": [text]}


def _notes(record: PageRecord) -> dict[str, Any]:
    """IIIF's own `rights` takes only some addresses, so a library's terms stand beside its credit."""
    notes: dict[str, Any] = {"summary": {"en": [SIMULATED]}} if record.simulated else {}
    if credits := page_credits(record):
        notes["requiredStatement"] = {"label": {"en": ["Attribution"]}, "value": {"none": credits}}
    return notes
