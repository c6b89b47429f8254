"""The sections about the collection as a whole, and the pictures of its pages."""

import re
from collections import Counter

import numpy as np
import pandas as pd

from gpustroke.io.export.findings import page_credits, page_notes
from gpustroke.io.export.page_pictures import page_overlay
from gpustroke.io.store.page_record import PageRecord
from gpustroke.pictures import overlay
from gpustroke.run.status import suspicion
from gpustroke.tables import declared_tables
from gpustroke.tables.strokes import CONTOURS, ENDINGS, KNOTS, STROKES
from gpustroke.viewer.report.content import Section, Tile, jpeg
from gpustroke.viewer.report.subject import Subject

_THUMBNAIL, _LARGE = 700, 3000  # px
_DETAIL = (70, 35)  # stroke widths
_STROKE_KEY = {"contour": CONTOURS.colour, "centreline": STROKES.colour, "ending": ENDINGS.colour, "knot": KNOTS.colour}
_LOCATION = re.compile(r"(?:\w+://|(?<![\w/])/|\b[A-Z]:\\)[^:?]*[/\\]([^\s?]*)(?:\?\S*)?")
_FRAMES = {
    "letters": "Letter boxes are pink.",
    "zones": "A zone has an outline with its role.",
    "initials": "An initial has a green frame with its number.",
    "marks": "A mark has a frame with its number and kind, and its strokes are red.",
}


def overview(section: Section, subject: Subject) -> None:
    records = subject.records.values()
    statuses, simulated = Counter(record.status for record in records), sum(record.simulated for record in records)
    counted = [name for name, table in declared_tables().items() if table.geometry and subject.having(name)]
    totals = {"pages": len(records)} | {t: sum(record.rows.get(t, 0) for record in records) for t in counted}
    section.add("totals", totals=totals)
    if simulated:
        section.caution(
            f"Simulated pages: {simulated:,} of {len(records):,}. gpustroke drew them, and what is measured on them "
            "says nothing about real documents."
        )
    section.text(
        f"Pages: {statuses['done']:,} analyzed, {statuses['blank']:,} blank, {statuses['failed']:,} failed.",
        "The counts are of automatic finds. Any that were rejected afterwards are left out of the figures.",
    )
    facts = [
        {"page": r.page, "status": r.status, "simulated": r.simulated, "width": r.width, "height": r.height}
        for r in records
    ]
    table = pd.DataFrame(facts).astype({"width": "Int64", "height": "Int64"})
    table["dpi"] = pd.array([record.dpi for record in records], "Float64")
    table = table.assign(**{name: pd.array([r.rows.get(name) for r in records], "Int64") for name in counted})
    section.table(table if simulated else table.drop(columns="simulated"), "The pages, with sizes in px.", "pages", 25)
    if doubts := [(record.page, reason) for record in records if (reason := _doubt(record))]:
        section.table(pd.DataFrame(doubts, columns=["page", "reason"]), "Pages that failed or look suspect.", "doubts")


def _doubt(record: PageRecord) -> str | None:
    """An error may quote paths and addresses, whose folders and queries are not for the report's readers."""
    if not record.error:
        return suspicion(record)
    return "failed: " + _LOCATION.sub(r"\1", record.error.replace(record.source, "the file"))


def pictures(section: Section, subject: Subject, records: list[PageRecord]) -> None:
    tiles, details = [], []
    for record in records:
        picture, note = page_overlay(subject.store, subject.corrections, record), " ".join(page_notes(record))
        large = overlay.reduced(picture, _LARGE)
        tiles.append(Tile(jpeg(overlay.reduced(large, _THUMBNAIL)), record.page, note, jpeg(large)))
        if record.rows.get("endings"):
            details.append(Tile(jpeg(_detail(subject, record, picture)), record.page, note))
    has = {table for record in records for table, count in record.rows.items() if count}
    if "strokes" in has:
        section.add("key", colours={name: bytes(colour).hex() for name, colour in _STROKE_KEY.items()})
    if frames := [words for table, words in _FRAMES.items() if table in has]:
        section.text(*frames)
    section.gallery(tiles, f"What was found on {len(tiles):,} of the pages. A click enlarges a picture.", "page")
    section.gallery(details, "Details, from where endings lie thickest. Each static stroke has a tint.", "wide")


def _detail(subject: Subject, record: PageRecord, picture: np.ndarray) -> np.ndarray:
    tips = subject.store.columns(record.page, "endings", ["x", "y"])
    size = np.minimum(np.multiply(_DETAIL, max(6, record.stroke_width_px or 0)), picture.shape[1::-1]).astype(int)
    cells, counts = np.unique(np.column_stack([tips["x"], tips["y"]]) // size, axis=0, return_counts=True)
    x, y = (cells[counts.argmax()] * size).clip(0, picture.shape[1::-1] - size).astype(int)
    return overlay.reduced(picture[y : y + size[1], x : x + size[0]], 2 * _THUMBNAIL)


def credits(section: Section, subject: Subject) -> None:
    counts = Counter(" ".join(page_credits(record)) for record in subject.records.values() if page_credits(record))
    if counts:
        table = pd.DataFrame(counts.items(), columns=["credit and rights", "pages"])
        section.table(table, "What the holding libraries state about their images.")
