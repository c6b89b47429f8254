"""The log of edits, below `edits/labels/` in the store.

Each action of a user is a file of its own: two people who edit at once lose nothing, and removing the file undoes the
action. Its rows name a page and perhaps a box, never a number, so that they outlive a new analysis. One rule matches
them all: a row holds for each item whose tip or centre lies in its box.
"""

import re
import time
import uuid
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from functools import lru_cache
from typing import Any, NamedTuple, TypeAlias

from gpustroke.errors import StoreError, UsageError
from gpustroke.io.edits import format_1
from gpustroke.io.edits.in_force import InForce, in_force_on_page
from gpustroke.io.edits.moves import Move, Moves, is_shelf, present_box, present_name
from gpustroke.io.edits.places import REJECTED, Amendment, amendment, label_row
from gpustroke.io.folder import Folder
from gpustroke.io.names import digest
from gpustroke.io.read.labels import LabelRow, Labels

FORMAT_VERSION = 2
# Rows by the question that they answer.
Entry: TypeAlias = Mapping[str, list[LabelRow]]
_FOLDER, _UNDONE = "edits/labels", "edits/undone"
_ENTRY_NAME = re.compile(r"\d{20}-[0-9a-f]{8}\.json")
_ANSWERS_LISTED = 3


class _Saved(NamedTuple):
    """`after` is the last move before it, and `entry` has the pages' names of that time."""

    after: str
    entry: Entry
    title: str


class Action(NamedTuple):
    """One line of the history. `time` is in seconds since 1970, and `pages` have their present names."""

    name: str
    time: float
    title: str
    pages: list[str]
    is_undone: bool


def joined(entries: Iterable[Entry]) -> Entry:
    """As one action."""
    rows: dict[str, list[LabelRow]] = defaultdict(list)
    for entry in entries:
        for question, more in entry.items():
            rows[question] += more
    return dict(rows)


class EditLog:
    def __init__(self, folder: Folder) -> None:
        self._folder = folder
        self.moves = Moves(folder)
        self._entries = _entries_read(folder.url)
        self._in_force: dict[str, tuple[list[str], Labels]] = {}

    def add(self, entry: Entry, title: str = "") -> str:
        """Returns the name by which it can be undone. `title` says what was done, for the history."""
        # Later than every entry so far, even if this machine's clock is behind.
        moment = max([time.time_ns(), *(int(name[:20]) + 1 for name in self.names()[-1:])])
        name = f"{moment:020}-{uuid.uuid4().hex[:8]}.json"
        self._write(name, entry, title)
        return name

    def add_if_new(self, entry: Entry, title: str) -> str | None:
        """Not if it changes nothing, as a second click does: undoing that would seem to fail."""
        return self.add({q: rows for q, rows in entry.items() if rows}, title) if self.would_change(entry) else None

    def would_change(self, entry: Entry) -> bool:
        for question, rows in entry.items():
            saved, given = self.labels(question).by_page, defaultdict(list)
            for row in rows:
                given[row.page].append(row)
            if any(in_force_on_page(saved.get(page, []) + more) != saved.get(page, []) for page, more in given.items()):
                return True
        return False

    def take_over(self, other: "EditLog", names: Mapping[str, str]) -> None:
        """Copy another store's entries, each with its time. `names` are those that its pages have here."""
        shelves, own_shelves = other.moves.shelves(), {s for move in self.moves.read().values() for s in move.shelves}
        if new_shelves := {shelf: image for shelf, image in shelves.items() if shelf not in own_shelves}:
            self.moves.add(self.moves.next_name(), Move(shelves=new_shelves))
        names = {**names, **{shelf: shelf for shelf in self.moves.shelves()}}
        own, moves = set(self.names()), self.moves.read()
        for name, said in other.entries():
            entry = {
                question: [replace(row, page=names[row.page]) for row in rows if row.page in names]
                for question, rows in said.items()
            }
            title = other._saved(name).title
            # Two stores that began as one may each have kept other pages of one action.
            if name in own and self._followed(name, moves) != entry:
                name = f"{name[:20]}-{digest(repr(entry))[:8]}.json"
            if name not in own and any(entry.values()):
                self._write(name, entry, title)

    def _write(self, name: str, entry: Entry, title: str) -> None:
        self._entries.pop(name, None)
        answers = {question: list(map(_stored_row, rows)) for question, rows in entry.items()}
        content = {"format_version": FORMAT_VERSION, "after": self.moves.last_name(), "title": title}
        self._folder.write_json(f"{_FOLDER}/{name}", content | {"answers": answers})

    def undo(self, name: str) -> None:
        """The entry is put aside, for `redo`."""
        if name not in self.names():
            raise UsageError("That change is not among the saved ones. Was it undone already?")
        self._move(name, _FOLDER, _UNDONE)

    def redo(self, name: str) -> None:
        """The entry takes its old place among the others."""
        if name not in self.names(_UNDONE):
            raise UsageError("That change is not among the undone ones.")
        self._move(name, _UNDONE, _FOLDER)

    def _move(self, name: str, source: str, target: str) -> None:
        self._folder.write(f"{target}/{name}", self._folder.read(f"{source}/{name}"))
        self._folder.remove(f"{source}/{name}")

    def names(self, folder: str = _FOLDER) -> list[str]:
        """The oldest first."""
        return sorted(filter(_ENTRY_NAME.fullmatch, self._folder.names(folder)))

    def state(self) -> str:
        """Changes with every edit."""
        return digest(repr((self.names(), self.moves.names())))

    def history(self, start: int, count: int) -> tuple[list[Action], int]:
        """Some of the actions, counted from the latest, and the number of all."""
        folders = dict.fromkeys(self.names(_UNDONE), _UNDONE) | dict.fromkeys(self.names(), _FOLDER)
        actions, moves = [], self.moves.read()
        for name in sorted(folders, reverse=True)[start:][:count]:
            after, entry, title = self._saved(name, folders[name])
            named = dict.fromkeys(row.page for rows in entry.values() for row in rows)
            pages = [page for old in named if not is_shelf(page := present_name(old, after, moves))]
            is_undone = folders[name] == _UNDONE
            actions.append(Action(name, int(name[:20]) / 1e9, title or _summary(entry), pages, is_undone))
        return actions, len(folders)

    def entry(self, name: str) -> Entry:
        """With the present names and sizes of its pages."""
        return self._followed(name, self.moves.read())

    def _followed(self, name: str, moves: Mapping[str, Move], folder: str = _FOLDER) -> Entry:
        after, entry, _ = self._saved(name, folder)
        if after >= max(moves, default=""):
            return entry

        def followed(row: LabelRow) -> LabelRow:
            box = row.box and present_box(row.box, row.page, after, moves)
            return replace(row, page=present_name(row.page, after, moves), box=box)

        return {question: list(map(followed, rows)) for question, rows in entry.items()}

    def _saved(self, name: str, folder: str = _FOLDER) -> _Saved:
        if name not in self._entries:
            if (content := self._folder.read_json(f"{folder}/{name}")) is None:
                return _Saved("", {}, "")
            if content["format_version"] > FORMAT_VERSION:
                raise StoreError("The edits were written by a newer gpustroke. Upgrade to read them.")
            is_first = content["format_version"] == 1
            answers = {content["question"]: content["rows"]} if is_first else content["answers"]
            entry = {question: [_read_row(**row) for row in rows] for question, rows in answers.items()}
            self._entries[name] = _Saved(content.get("after", ""), entry, content.get("title", ""))
        return self._entries[name]

    def entries(self) -> Iterator[tuple[str, Entry]]:
        """All that was said, by name and the oldest first. A page's corrections of format 1 count as one entry."""
        moves = self.moves.read()
        yield from format_1.entries(self._folder, moves)
        yield from ((name, self._followed(name, moves)) for name in self.names())

    def pages(self) -> set[str]:
        """Those of which anything was said, even if it is undone: redone, it must not fall to another image."""
        moves = self.moves.read()
        undone = [self._followed(name, moves, _UNDONE) for name in self.names(_UNDONE)]
        entries = [*(entry for _, entry in self.entries()), *undone]
        return {row.page for entry in entries for rows in entry.values() for row in rows}

    def labels(self, question: str) -> Labels:
        """The rows in force: without those that a later row for the same place replaced."""
        names, earlier, moves = self.names(), format_1.corrected_pages(self._folder, question), self.moves.read()
        state, cached = [*earlier, *names, *moves], self._in_force.get(question)
        if cached is None or cached[0] != state:
            given = defaultdict(list)
            for row in (row for name in names for row in self._followed(name, moves).get(question, [])):
                if not is_shelf(row.page):
                    given[row.page].append(row)
            by_page = InForce(given, format_1.Corrections(self._folder, question, earlier, moves))
            cached = self._in_force[question] = state, Labels(by_page, [])
        return cached[1]


@lru_cache(4)
def _entries_read(url: str) -> dict[str, _Saved]:
    """An entry never changes, and a script that names its store in each call would else read them all each time."""
    return {}


def _stored_row(row: LabelRow) -> dict[str, Any]:
    stored = {"page": row.page, "label": row.label, "group": row.group, "box": row.box}
    return stored | ({"amends": True} if isinstance(row, Amendment) else {})


def _read_row(amends: bool = False, **stored: Any) -> LabelRow:
    row = label_row(**stored)
    return amendment(row, row.label) if amends else row


def _summary(entry: Entry) -> str:
    """For an entry that was saved without a title."""
    parts = []
    for question, rows in entry.items():
        answers = ", ".join(sorted({row.label for row in rows} - {"", REJECTED})[:_ANSWERS_LISTED])
        taken_back = "" if any(row.label for row in rows) else "taken back"
        parts += [f"{question} ({len(rows):,}) {answers or taken_back}".strip()] * bool(rows)
    return f"Saved {'; '.join(parts) or 'no change'}"
