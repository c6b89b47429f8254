"""A page's findings as W3C annotations: one for each, or for a viewer one for each square of the page."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from gpustroke.io.export.findings import SIMULATED, Findings, page_credits
from gpustroke.io.export.markup import Texts, fill, hex_colour, join_all, join_groups, join_rows, json_text, point_lists
from gpustroke.io.store.page_record import PageRecord
from gpustroke.records import Curves

CONTEXT = "http://iiif.io/api/presentation/3/context.json"
# Mirador makes a list entry of each annotation, and parses each one's shape anew for every frame.
MOST_FOR_A_VIEWER = 300
_SQUARES = 8  # along the page's longer side
_ANNOTATION = (
    '{{"id": "{page}#{noun}-{number}", "type": "Annotation", "motivation": "commenting", "body": ['
    '{{"type": "TextualBody", "format": "text/plain", "language": "en", "value": "{text}"}}, '
    '{{"type": "TextualBody", "format": "text/plain", "purpose": "tagging", "value": "{noun}"}}], '
    '"target": {{"type": "SpecificResource", "source": {source}, "selector": [{{"type": "FragmentSelector", '
    '"conformsTo": "http://www.w3.org/TR/media-frags/", "value": "xywh={x},{y},{w},{h}"}}{shape}]}}}}'
)
_SHAPE = ', {{"type": "SvgSelector", "value": "<svg xmlns=\'http://www.w3.org/2000/svg\'>{paths}</svg>"}}'
_PATH = "<path fill='none' d='{course}' stroke='{colour}'/>"


@dataclass(frozen=True)
class Canvas:
    """Where a page lies. One that came from a manifest keeps its canvas, of which it may cover only a part."""

    record: PageRecord
    name: str
    manifest: str

    @property
    def size(self) -> list[int]:
        return self.record.details.get("canvas_size") or [self.record.width or 1, self.record.height or 1]

    def place(self, points: np.ndarray) -> np.ndarray:
        """(n, 2) x, y from the corner of the image, on the canvas."""
        corner, size = np.reshape(self.record.details.get("target") or [0, 0, *self.size], (2, 2))
        return (corner + points * (size / [self.record.width, self.record.height])).clip(0, self.size)

    def boxes(self, pixels: np.ndarray) -> np.ndarray:
        """x, y, width and height on the canvas, around the pixels from x0, y0 to x1, y1."""
        starts, stops = np.floor(self.place(pixels[:, :2])), np.ceil(self.place(pixels[:, 2:] + 1))
        return np.hstack([starts, stops - starts]).astype(int)

    def curves(self, curves: Curves) -> Curves:
        return curves.with_points(self.place(curves.points[:, :2] + 0.5))


def words(text: str) -> dict[str, list[str]]:
    return {"none": [text]}


def notes(record: PageRecord) -> dict[str, Any]:
    """IIIF's own `rights` takes only some addresses, so a library's terms stand beside its credit."""
    found: dict[str, Any] = {"summary": {"en": [SIMULATED]}} if record.simulated else {}
    if credits := page_credits(record):
        found["requiredStatement"] = {"label": {"en": ["Attribution"]}, "value": {"none": credits}}
    return found


def annotation_page(canvas: Canvas, url: str, single: Sequence[Findings], grouped: Sequence[Findings] = ()) -> str:
    """`url` is the page's own address. The `grouped` tables share an annotation for each square."""
    head = {"@context": CONTEXT, "id": url, "type": "AnnotationPage", "label": words(canvas.record.page)}
    lists = [_single(canvas, url, found) for found in single] + ([_squares(canvas, url, grouped)] if grouped else [])
    items = ",\n".join(join_all(annotations, ",\n") for annotations in lists)
    return f'{json.dumps(head | notes(canvas.record))[:-1]}, "items": [\n{items}\n]}}\n'


def too_many(findings: Sequence[Findings]) -> list[Findings]:
    """The longest tables, until a viewer can list the rows of the others."""
    counts = np.sort([len(found.numbers) for found in findings])
    least = min(counts[counts.cumsum() > MOST_FOR_A_VIEWER], default=np.inf)
    return [found for found in findings if len(found.numbers) >= least]


def _annotations(canvas: Canvas, url: str, boxes: np.ndarray, **fields: Any) -> Texts:
    source = {"id": canvas.name, "type": "Canvas", "partOf": [{"id": canvas.manifest, "type": "Manifest"}]}
    x, y, w, h = canvas.boxes(boxes).T
    return fill(_ANNOTATION, page=url, source=json.dumps(source), x=x, y=y, w=w, h=h, **fields)


def _single(canvas: Canvas, url: str, found: Findings) -> Texts:
    table, shape = found.table, ""
    if found.curves is not None:
        course = fill("M{points}" + "Z" * table.is_closed, points=point_lists(canvas.curves(found.curves)))
        shape = fill(_SHAPE, paths=fill(_PATH, course=course, colour=_colour(found)))
    text = found.descriptions(json_text)
    return _annotations(canvas, url, found.boxes, noun=table.noun, number=found.numbers, text=text, shape=shape)


def _squares(canvas: Canvas, url: str, findings: Sequence[Findings]) -> Texts:
    """Each row belongs to the square that holds its middle."""
    size = np.array([canvas.record.width, canvas.record.height])
    side = -(-size.max() // _SQUARES)
    middles = [(found.boxes[:, :2] + found.boxes[:, 2:]) // 2 for found in findings]
    owners = [(middle // side) @ [1, _SQUARES] for middle in middles]
    squares = np.unique(np.concatenate(owners))
    corners = np.column_stack([squares % _SQUARES, squares // _SQUARES]) * side
    boxes = np.hstack([corners, np.minimum(corners + side, size) - 1])
    paths, counts = [], []
    for found, owner in zip(findings, owners, strict=True):
        order = np.argsort(owner, kind="stable")
        offsets = np.append(np.searchsorted(owner[order], squares), len(order))
        course = join_groups(_courses(canvas, found).take(order), offsets)
        paths.append(fill(_PATH, course=course, colour=_colour(found)))
        counts.append([f"{n:,} {found.table.noun if n == 1 else found.table.name}" for n in np.diff(offsets)])
    text = np.array([f"{', '.join(each)} in this square" for each in zip(*counts, strict=True)])
    shape = fill(_SHAPE, paths=join_rows(paths))
    return _annotations(canvas, url, boxes, noun="square", number=squares, text=text, shape=shape)


def _courses(canvas: Canvas, found: Findings) -> Texts:
    if found.curves is None:
        return _frames(canvas, found.boxes)
    return fill("M{points}" + "Z" * found.table.is_closed, points=point_lists(canvas.curves(found.curves), coarse=True))


def _frames(canvas: Canvas, boxes: np.ndarray) -> Texts:
    x, y, w, h = canvas.boxes(boxes).T
    return fill("M{x},{y}h{w}v{h}h-{w}Z", x=x, y=y, w=w, h=h)


def _colour(found: Findings) -> str:
    """The overlay's, but that a viewer shows the ink unfaded, on which black would be lost."""
    return hex_colour(found.table.colour if any(found.table.colour) else (0, 191, 255))
