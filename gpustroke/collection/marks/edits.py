"""Correcting the kind of a mark, or rejecting it."""

import logging
from pathlib import Path

import numpy as np
import pandas as pd

from gpustroke.collection.marks.selection import PLACE
from gpustroke.errors import UsageError
from gpustroke.geometry.mark_boxes import SAME, overlaps
from gpustroke.io.edits.log import joined
from gpustroke.io.edits.places import REJECTED, centres, inside
from gpustroke.io.names import Location
from gpustroke.io.read.labels import LabelRow, match_rows, read_label_rows
from gpustroke.io.store.reader import StoreLike, open_store
from gpustroke.records import CORNERS, Columns, box_corners
from gpustroke.tables.marks import MARKS

log = logging.getLogger("gpustroke")
_QUESTIONS = (MARKS.correction, MARKS.rejection)


def correct(store: StoreLike, page: str, mark: int, kind: str | None) -> str:
    """Give a mark its true kind, or reject it. Neither overwrites the other, and both outlive a new analysis.

    Parameters
    ----------
    store : Store, path or URL
    page : str
    mark : int
        The mark's number on that page.
    kind : str or None
        One of the five kinds, or "rejected". None takes back both.

    Returns
    -------
    str
        The name of the change, which `StoredLabels.undo` takes.
    """
    store = open_store(store)
    finds = store.corrections().finds(page, "marks")
    if not 0 <= mark < len(finds.kinds):
        raise UsageError(f"{page} has no mark {mark}. `gpustroke marks show` draws its marks with their numbers.")
    if kind is None:
        entry = finds.restoring([mark]) | finds.forgetting_kind([mark])
        return store.edits.add(entry, "Took back the correction of 1 mark")
    if (kind := _checked(kind, "The kind")) == REJECTED:
        return store.edits.add(finds.rejecting([mark]), "Rejected 1 mark")
    if finds.rejected[mark]:
        log.warning("Mark %d of %s stays rejected. To have it back, undo that first.", mark, page)
    return store.edits.add(finds.giving_kind([mark], kind), f"Gave 1 mark the kind {kind}")


def correct_from_table(store: StoreLike, table: Location) -> int:
    """Correct many marks as one change. If one row is wrong, nothing is changed.

    Parameters
    ----------
    store : Store, path or URL
    table : path
        With the columns page, kind, x0, y0, x1 and y1 (px), such as an edited export. A box means the mark that it
        outlines, or else all whose centres it holds. A rejected mark that is given a kind is restored.

    Returns
    -------
    int
        The number of marks that changed.
    """
    store = open_store(store)
    rows = match_rows(read_label_rows(table, ("page", "kind", *CORNERS)), store.pages("marks"))
    if rows.unmatched:
        raise UsageError(f"{table}, line {rows.unmatched[0].line}: the store has no page {rows.unmatched[0].page!r}.")
    corrected, entries, count = store.corrections(), [], 0
    for page, wishes in rows.by_page.items():
        marks, finds = corrected.with_drawn(page, "marks", CORNERS), corrected.finds(page, "marks")
        before = np.where(finds.rejected, REJECTED, finds.kinds)
        kinds = before.copy()
        for row in wishes:
            place = f"{table}, line {row.line}"
            kinds[_meant(row, marks, place)] = _checked(row.cells.get("kind", ""), f"{place}: the kind")
        changed = np.flatnonzero(kinds != before).tolist()
        entries.append(finds.restoring(changed))
        for mark in (mark for mark in changed if kinds[mark] != finds.kinds[mark]):
            is_wrong = kinds[mark] == REJECTED
            entries.append(finds.rejecting([mark]) if is_wrong else finds.giving_kind([mark], kinds[mark]))
        count += len(changed)
    if count:
        store.edits.add(joined(entries), f"Corrected marks from {Path(table).name}")
    return count


def _meant(row: LabelRow, marks: Columns, place: str) -> np.ndarray:
    if row.box is None:
        raise UsageError(f"{place}: a correction needs a box x0, y0, x1, y1.")
    shares = overlaps(np.array([row.box]), box_corners(marks))[0]
    if shares.max(initial=0) > SAME:
        return shares == shares.max()
    if not (is_inside := inside(marks, row.box)).any():
        log.warning(f"{place}: the box holds no mark.")
    return is_inside


def _checked(kind: str, what: str) -> str:
    if (spelled := kind.strip().casefold()) not in (*MARKS.kinds, REJECTED):
        raise UsageError(f"{what} must be {', '.join(MARKS.kinds)} or {REJECTED}, not {kind!r}.")
    return spelled


def undo_correction(store: StoreLike) -> None:
    """Undo the latest change to marks, be it of one mark or of a whole table.

    Parameters
    ----------
    store : Store, path or URL
    """
    edits = open_store(store).edits
    if not (names := [name for name in edits.names() if edits.entry(name).keys() & MARKS.edits]):
        raise UsageError("No change to marks is left to undo. To take back one mark's correction, name that mark.")
    edits.undo(names[-1])


def corrections(store: StoreLike) -> pd.DataFrame:
    """List the corrections in force, and the marks that were drawn in.

    Parameters
    ----------
    store : Store, path or URL

    Returns
    -------
    DataFrame
        The page, mark, kind (or "rejected") and box (px) of each. Where the present analysis has no mark in that
        place, `mark` is empty and the box is the one in which a mark's centre is awaited.
    """
    store, rows = open_store(store), []
    saved, corrected = [store.edits.labels(question) for question in _QUESTIONS], store.corrections()
    for page in (page for page in store.pages("marks") if corrected.said(page, MARKS)):
        given = [row for labels in saved for row in labels.by_page.get(page, []) if row.label]
        marks = store.columns(page, "marks", CORNERS)
        kinds, rejections = (labels.at(page, *centres(marks))[0] for labels in saved)
        said = zip(np.where(rejections == "", kinds, rejections), box_corners(marks).tolist(), strict=True)
        rows += [(page, mark, kind, *box) for mark, (kind, box) in enumerate(said) if kind]
        rows += [(page, None, r.label, *map(round, r.box)) for r in given if r.box and not inside(marks, r.box).any()]
        finds = corrected.finds(page, "marks")
        rows += [(page, n, finds.kinds[n], *box) for n, box in enumerate(finds.drawn_boxes.tolist(), finds.found)]
    return pd.DataFrame(rows, columns=PLACE).astype({"mark": "Int64"})
