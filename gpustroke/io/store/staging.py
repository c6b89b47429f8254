"""Replaces and renames pages so that a kill or a full disk at any moment loses none.

A page waits below `staged/` until it is whole, and then takes its place. Changes to many pages are first written to a
journal. Whoever writes to the store next finishes both.
"""

import uuid
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from typing import Any

from gpustroke.errors import StoreError
from gpustroke.io.edits.moves import Move
from gpustroke.io.names import digest
from gpustroke.io.store import writer
from gpustroke.io.store.page_record import RECORD_FILE, PageRecord
from gpustroke.io.store.reader import Store

_STAGED = "staged"
_JOURNAL = "journal.json"


class Stage(Store):
    """The pages of a store that wait for their place, and that no reader sees."""

    def page_folder(self, page: str) -> str:
        return f"{_STAGED}/{digest(page)}"


@dataclass
class Changes:
    """By a page's present name: the new `fields` of its record, `page` among them, or None if it leaves the store."""

    fields: dict[str, dict[str, Any] | None] = field(default_factory=dict)
    edits: Move = field(default_factory=Move)

    def update(self, stored: PageRecord, wanted: PageRecord) -> None:
        if changed := {key: value for key, value in vars(wanted).items() if value != getattr(stored, key)}:
            self.fields[stored.page] = changed
        if wanted.page != stored.page:
            self.edits.rename(stored.page, wanted.page)


def apply_changes(store: Store, changes: Changes) -> None:
    if changes.edits.pages:
        # An earlier release would give the edits to the pages that now have the old names.
        writer.raise_format(store)
    if changes.fields or changes.edits.pages:
        writer.new_revision(store)
        store.folder.write_json(_JOURNAL, asdict(changes) | {"move": store.edits.moves.next_name()})
        settle(store)


def settle(store: Store) -> None:
    """Finish what the journal says, put each whole staged page in its place, and delete the unfinished ones."""
    if journal := store.folder.read_json(_JOURNAL):
        for page, fields in journal["fields"].items():
            _change(store, page, fields)
        # No renamed page is in sight now, so none is ever seen with another's edits.
        if journal["edits"]["pages"]:
            store.edits.moves.add(journal["move"], Move(**journal["edits"]))
        store.folder.remove(_JOURNAL)
    staged = list(store.folder.names(_STAGED))
    for name in staged:
        _install(store, name)
    if journal or staged:
        writer.new_revision(store)
    store.folder.remove(_STAGED)


def is_settled(store: Store) -> bool:
    """Whether every page that has a record is in its place."""
    files = [_JOURNAL, *(f"{_STAGED}/{name}/{RECORD_FILE}" for name in store.folder.names(_STAGED))]
    return not any(store.folder.read_many(files))


def install(store: Store, page: str) -> None:
    """Put the staged page, if it is whole, in the place of the present one."""
    _install(store, digest(page))


def _install(store: Store, folder_name: str) -> None:
    staged, place = f"{_STAGED}/{folder_name}", f"pages/{folder_name}"
    old = new = None
    with suppress(StoreError):  # A damaged record is replaced all the same.
        old, new = (store.folder.read_json(f"{folder}/{RECORD_FILE}") for folder in (place, staged))
    if old and new and old.get("width"):
        _scale_edits(store, old, new)
    _move(store, staged, place)


def _scale_edits(store: Store, old: dict[str, Any], new: dict[str, Any]) -> None:
    """An image may now be read at another size than when it was labelled, as from a server that had shrunk it."""
    scales = [(new[side] or old[side]) / old[side] for side in ("width", "height")]
    if scales != [1, 1] and new["page"] in store.edits.pages():
        store.edits.moves.add_once(digest(repr(new)), Move(scales={new["page"]: scales}))


def _change(store: Store, page: str, fields: dict[str, Any] | None) -> None:
    """Doing it twice does no harm."""
    if fields is None:
        writer.forget_page(store, page)
        return
    if name := fields.get("page"):
        stage = Stage(store.folder.url)
        _move(store, store.page_folder(page), stage.page_folder(name))
        writer.forget_page(store, page)
        store, page = stage, name
    if record := store.find_record(page):
        writer.write_record(store, replace(record, **fields))


def _move(store: Store, source: str, target: str) -> None:
    """A folder without a record stays where it is."""
    folder = store.folder
    if not folder.fs.exists(folder.path(f"{source}/{RECORD_FILE}")):
        return
    if folder.is_local:
        # Deleting takes longer than renaming, and meanwhile the page would be missing.
        waste = f"{_STAGED}/{uuid.uuid4().hex}"
        if folder.fs.exists(folder.path(target)):
            folder.rename(target, f"{waste}/page")
        folder.rename(source, target)
        folder.remove(waste)
        return
    writer.forget_folder(folder, target)
    files = [path.removeprefix(folder.path(f"{source}/")) for path in folder.fs.find(folder.path(source))]
    for name in sorted(files, key=lambda name: name == RECORD_FILE):
        folder.write(f"{target}/{name}", folder.read(f"{source}/{name}"))
    writer.forget_folder(folder, source)
