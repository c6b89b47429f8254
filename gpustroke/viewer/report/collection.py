"""The sections about the collection as a whole, and the pictures of its pages."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd

from gpustroke.io.export.findings import page_credits, page_notes
from gpustroke.io.export.page_pictures import page_overlay
from gpustroke.io.names import some_names
from gpustroke.io.store.page_record import PageRecord
from gpustroke.pictures import overlay
from gpustroke.pictures.results import table_keys
from gpustroke.records import take_rows
from gpustroke.run.status import status, suspicion
from gpustroke.tables import declared_tables
from gpustroke.viewer.report.content import Section, Tile, counted, jpeg, listed
from gpustroke.viewer.report.subject import Subject

_THUMBNAIL, _LARGE = 700, 3000  # px
_DETAIL = (70, 35)  # stroke widths
_LOCATION = re.compile(r"(?:\w+://|(?<![\w/])/|\b[A-Z]:\\)[^:?]*[/\\]([^\s?]*)(?:\?\S*)?")


def overview(section: Section, subject: Subject) -> None:
    records = subject.records.values()
    statuses, simulated = Counter(record.status for record in records), sum(record.simulated for record in records)
    tables = [name for name, table in declared_tables().items() if table.geometry and subject.having(name)]
    for notice in _notices(subject):
        section.caution(notice)
    section.add("totals", totals={"pages": len(records)} | {table: subject.totals[table] for table in tables})
    if simulated:
        section.caution(
            f"Simulated pages: {simulated:,} of {len(records):,}. gpustroke drew them, and what is measured on them "
            "says nothing about real documents."
        )
    rejected, drawn = (listed([counted(n, t[:-1]) for t, n in c.items()]) for c in (subject.rejected, subject.drawn))
    section.text(
        f"Pages: {statuses['done']:,} analyzed, {statuses['blank']:,} blank, {statuses['failed']:,} failed.",
        rejected and f"Rejected on inspection, and left out of all counts and figures: {rejected}.",
        drawn and f"Drawn in, and counted: {drawn}.",
        "A formation is a connected piece of ink, and a knot is a place where strokes meet." * ("knots" in tables),
    )
    facts = [
        {"page": r.page, "status": r.status, "simulated": r.simulated, "width": r.width, "height": r.height}
        for r in records
    ]
    table = pd.DataFrame(facts).astype({"width": "Int64", "height": "Int64"})
    table["dpi"] = pd.array([record.dpi for record in records], "Float64")
    table = table.assign(**{name: pd.array([c.get(name) for c in subject.counts.values()], "Int64") for name in tables})
    section.table(table if simulated else table.drop(columns="simulated"), "The pages, with sizes in px.", "pages", 25)
    if doubts := [(record.page, reason) for record in records if (reason := _doubt(record))]:
        section.table(pd.DataFrame(doubts, columns=["page", "reason"]), "Pages that failed or look suspect.", "doubts")


def _notices(subject: Subject) -> Iterator[str]:
    """What makes the report less than the whole and present truth about the collection."""
    state = status(subject.store)
    if state.run and state.run.is_alive:
        done = f"{state.run.finished:,} of {state.run.pending:,} pages"
        yield f"This report is incomplete. It was written while a run was going on, which had done {done}."
    elif state.unfinished:
        yield f"This report is incomplete. {state.unfinished}"
    if left_out := state.pages.total() - len(subject.records):
        yield f"An earlier method analyzed {counted(left_out, 'further page')}, which this report leaves out."
    elif state.outdated:
        yield "These are the results of an earlier method. gpustroke analyze --upgrade brings them up to date."
    if subject.damaged:
        yield (
            f"The stored images of {some_names(sorted(subject.damaged), 5)} are damaged, and are not shown. "
            "The same analysis with --repair mends them."
        )


def _doubt(record: PageRecord) -> str | None:
    """An error may quote paths and addresses, whose folders and queries are not for the report's readers."""
    if not record.error:
        return suspicion(record)
    return "failed: " + _LOCATION.sub(r"\1", record.error.replace(record.source, "the file"))


def pictures(section: Section, subject: Subject, records: list[PageRecord]) -> None:
    tiles, details = [], []
    for record in records:
        draw = partial(page_overlay, subject.store, subject.corrections, record)
        if (picture := subject.unless_damaged(record.page, draw)) is None:
            continue
        large, note = overlay.reduced(picture, _LARGE), " ".join(page_notes(record))
        tiles.append(Tile(jpeg(overlay.reduced(large, _THUMBNAIL)), record.page, note, jpeg(large)))
        if subject.counts[record.page].get("endings"):
            details.append(Tile(jpeg(_detail(subject, record, picture)), record.page, note))
    has = {table for record in records for table, count in subject.counts[record.page].items() if count}
    section.add("key", keys=[(key.name, bytes(key.colour).hex(), key.sign) for key in table_keys(has)])
    section.gallery(tiles, f"What was found on {len(tiles):,} of the pages. A click enlarges a picture.", "page")
    section.gallery(details, "Details, from where endings lie thickest. Each stroke has a tint.", "wide")


def _detail(subject: Subject, record: PageRecord, picture: np.ndarray) -> np.ndarray:
    tips = subject.corrections.columns(record.page, "endings", ["x", "y", "role"])
    if "main" in tips.get("role", ()):  # A miniature has the most.
        tips = take_rows(tips, np.flatnonzero(tips["role"] == "main"))
    size = np.minimum(np.multiply(_DETAIL, max(6, record.stroke_width_px or 0)), picture.shape[1::-1]).astype(int)
    cells, counts = np.unique(np.column_stack([tips["x"], tips["y"]]) // size, axis=0, return_counts=True)
    x, y = (cells[counts.argmax()] * size).clip(0, picture.shape[1::-1] - size).astype(int)
    return overlay.reduced(picture[y : y + size[1], x : x + size[0]], 2 * _THUMBNAIL)


def credits(section: Section, subject: Subject) -> None:
    counts = Counter(" ".join(page_credits(record)) for record in subject.records.values() if page_credits(record))
    if counts:
        table = pd.DataFrame(counts.items(), columns=["credit and rights", "pages"])
        section.table(table, "What the holding libraries state about their images.")
