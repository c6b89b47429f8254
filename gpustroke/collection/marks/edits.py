"""Correcting the kind of a mark, or rejecting it."""

import logging

import numpy as np
import pandas as pd

from gpustroke.collection.marks.selection import PLACE, page_marks
from gpustroke.errors import UsageError
from gpustroke.geometry.mark_boxes import SAME, overlaps
from gpustroke.io.edits.mark_edits import REJECTED, MarkEdit, edited_rows, read_edits, write_edits
from gpustroke.io.names import Location
from gpustroke.io.read.labels import LabelRow, match_rows, read_label_rows
from gpustroke.io.store.reader import StoreLike, open_store
from gpustroke.marks.feature_sets import KINDS
from gpustroke.records import CORNERS

log = logging.getLogger("gpustroke")


def correct(store: StoreLike, page: str, mark: int, kind: str | None) -> None:
    """Give a mark its true kind, or `rejected`; None takes the correction back. It outlives a new analysis."""
    store = open_store(store)
    marks = page_marks(store, page, PLACE[1:])
    if not 0 <= mark < len(marks["mark"]):
        raise UsageError(f"{page} has no mark {mark}. `gpustroke marks show` draws its marks with their numbers.")
    box = [int(marks[corner][mark]) for corner in CORNERS]
    write_edits(store.folder, page, [MarkEdit(box, None if kind is None else _checked(kind, "The kind"))])


def correct_from_table(store: StoreLike, table: Location) -> int:
    """From a table with the columns page, kind, x0, y0, x1 and y1, such as an edited export. Returns how many
    marks changed. A box means the mark that it outlines, or else all whose centres it holds.
    """
    store = open_store(store)
    rows = match_rows(read_label_rows(table, ("page", "kind", *CORNERS)), store.pages("marks"))
    if rows.unmatched:
        raise UsageError(f"{table}, line {rows.unmatched[0].line}: the store has no page {rows.unmatched[0].page!r}.")
    edits = {}
    for page, wishes in rows.by_page.items():
        marks = page_marks(store, page, PLACE[1:])
        boxes, kinds = np.column_stack([marks[corner] for corner in CORNERS]), marks["kind"].copy()
        for row in wishes:
            place = f"{table}, line {row.line}"
            kinds[_meant(row, boxes, place)] = _checked(row.cells.get("kind", ""), f"{place}: the kind")
        edits[page] = [MarkEdit(boxes[n].tolist(), kinds[n]) for n in np.flatnonzero(kinds != marks["kind"])]
    # Only now, so that a bad row leaves the store as it was.
    for page, changes in edits.items():
        if changes:
            write_edits(store.folder, page, changes)
    return sum(map(len, edits.values()))


def _meant(row: LabelRow, boxes: np.ndarray, place: str) -> np.ndarray:
    if row.box is None:
        raise UsageError(f"{place}: a correction needs a box x0, y0, x1, y1.")
    shares, centres = overlaps(np.array([row.box]), boxes)[0], (boxes[:, :2] + boxes[:, 2:]) / 2
    if shares.max(initial=0) > SAME:
        return shares == shares.max()
    is_inside = ((centres >= row.box[:2]) & (centres <= row.box[2:])).all(axis=1)
    if not is_inside.any():
        log.warning(f"{place}: the box holds no mark.")
    return is_inside


def _checked(kind: str, what: str) -> str:
    if (spelled := kind.strip().casefold()) not in (*KINDS, REJECTED):
        raise UsageError(f"{what} must be {', '.join(KINDS)} or {REJECTED}, not {kind!r}.")
    return spelled


def corrections(store: StoreLike) -> pd.DataFrame:
    """The corrections in force. `mark` is empty where the present analysis has no mark in that place."""
    store, rows = open_store(store), []
    for page in store.pages("marks"):
        if edits := read_edits(store.folder, page):
            marks = edited_rows(edits, store.columns(page, "marks", CORNERS))
            latest = {
                mark if mark >= 0 else tuple(edit.box): (mark, edit) for mark, edit in zip(marks, edits, strict=True)
            }
            rows += [(page, mark if mark >= 0 else None, e.kind, *e.box) for mark, e in latest.values() if e.kind]
    return pd.DataFrame(rows, columns=PLACE).astype({"mark": "Int64"})
