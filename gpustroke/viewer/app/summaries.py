"""What the browser is told of the store, of a card and of a page."""

from typing import Any

from gpustroke.io.export.findings import page_credits
from gpustroke.io.store.lease import read_run_state, unfinished
from gpustroke.io.stored_labels import QUESTIONS
from gpustroke.run.status import Status, suspicion
from gpustroke.viewer.app import training
from gpustroke.viewer.app.catalogue import Entry, Listing
from gpustroke.viewer.app.pages import StoredPage, counted
from gpustroke.viewer.app.workspace import Workspace

_PAGE_FACTS = ("page", "status", "error", "width", "height", "dpi", "stroke_width_px", "preview_factor", "simulated")


def of_store(space: Workspace, listing: Listing) -> dict[str, Any]:
    """`revision` changes with the pages, and `edits` with what users have said."""
    return listing.totals | {
        "name": space.store.folder.url.rpartition("/")[2],
        "reading": space.catalogue.is_behind(listing),
        "revision": listing.state and listing.state[0],
        "edits": listing.edits,
        "run": _run(space),
        "unfinished": unfinished(space.store),
    }


def _run(space: Workspace) -> dict[str, Any] | None:
    if (run := read_run_state(space.store)) is None or not run.is_alive:
        return None
    return {
        "finished": run.finished,
        "pending": run.pending,
        "seconds_left": Status(run=run).seconds_left,
        "dashboard": run.dashboard if str(run.dashboard).startswith(("http://", "https://")) else None,
    }


def of_cards(space: Workspace, entries: list[Entry]) -> list[dict[str, Any]]:
    saved = {question: space.labels.labels(question).by_page for question in QUESTIONS}
    cards = []
    for entry in entries:
        rows = [(question, row) for question in QUESTIONS for row in saved[question].get(entry.page, []) if row.label]
        labels = dict.fromkeys((question, row.label, row.group, row.box is not None) for question, row in rows)
        named = [dict(zip(("question", "label", "group", "is_part"), label, strict=True)) for label in labels]
        cards.append(entry._asdict() | {"labels": named})
    return cards


def of_page(space: Workspace, page: StoredPage) -> dict[str, Any]:
    record, corrections = page.record, space.store.corrections()
    analyzed = counted(record.rows)
    edited = corrections.edited(page.name, analyzed)
    rows = [(q, row) for q in QUESTIONS for row in space.labels.labels(q).by_page.get(page.name, [])]
    return {name: getattr(record, name) for name in _PAGE_FACTS} | {
        "version": page.version,
        "rows": corrections.rows(page.name, analyzed),
        "rejected": {name: int(finds.rejected.sum()) for name, finds in edited.items()},
        "suspect": suspicion(record),
        "is_outdated": record.is_outdated,
        "damaged": space.store.damaged_files(record),
        "shelfmark": record.details.get("shelfmark"),
        "credit": page_credits(record),
        "has_image": page.has_image("grey"),
        "has_model": training.saved(space, "tool") is not None,
        "hand": training.predicted_hand(space, page.name),
        "labels": [{"question": q, "label": row.label, "group": row.group, "box": row.box} for q, row in rows],
    }


def neighbours(entries: list[Entry], chosen: list[Entry], page: str) -> dict[str, str | None]:
    """Among the `chosen`, which the page itself may have left, as an unlabelled one does when it is labelled."""
    wanted = {entry.page for entry in chosen} | {page}
    names = [None, *(entry.page for entry in entries if entry.page in wanted), None]
    at = names.index(page) if page in names else 0
    return {"previous": names[at - 1], "next": names[at + 1] if at else None}
