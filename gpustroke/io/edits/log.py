"""The log of edits, below `edits/labels/` in the store.

Each action of a user is a file of its own: two people who edit at once lose nothing, and removing the file undoes the
action. Its rows name a page and perhaps a box, never a number, so that they outlive a new analysis. One rule matches
them all: a row holds for each item whose tip or centre lies in its box.
"""

import re
import time
import uuid
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import lru_cache
from typing import TypeAlias

import numpy as np

from gpustroke.errors import StoreError, UsageError
from gpustroke.io.edits import format_1
from gpustroke.io.edits.moves import Move, Moves, is_shelf, present_box, present_name
from gpustroke.io.edits.places import label_row
from gpustroke.io.folder import Folder
from gpustroke.io.names import digest
from gpustroke.io.read.labels import LabelRow, Labels

FORMAT_VERSION = 2
Box: TypeAlias = tuple[float, ...]
# Rows by the question that they answer.
Entry: TypeAlias = Mapping[str, list[LabelRow]]
_FOLDER = "edits/labels"
_ENTRY_NAME = re.compile(r"\d{20}-[0-9a-f]{8}\.json")


class EditLog:
    def __init__(self, folder: Folder) -> None:
        self._folder = folder
        self.moves = Moves(folder)
        self._entries = _entries_read(folder.url)
        self._in_force: dict[str, tuple[list[str], Labels]] = {}

    def add(self, entry: Entry) -> str:
        """Returns the name by which it can be undone."""
        # Later than every entry so far, even if this machine's clock is behind.
        moment = max([time.time_ns(), *(int(name[:20]) + 1 for name in self.names()[-1:])])
        name = f"{moment:020}-{uuid.uuid4().hex[:8]}.json"
        self._write(name, entry)
        return name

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
            # Two stores that began as one may each have kept other pages of one action.
            if name in own and self._followed(name, moves) != entry:
                name = f"{name[:20]}-{digest(repr(entry))[:8]}.json"
            if name not in own and any(entry.values()):
                self._write(name, entry)

    def _write(self, name: str, entry: Entry) -> None:
        self._entries.pop(name, None)
        answers = {
            question: [{"page": row.page, "label": row.label, "group": row.group, "box": row.box} for row in rows]
            for question, rows in entry.items()
        }
        content = {"format_version": FORMAT_VERSION, "after": self.moves.last_name(), "answers": answers}
        self._folder.write_json(f"{_FOLDER}/{name}", content)

    def undo(self, name: str) -> None:
        if name not in self.names():
            raise UsageError("That change is not among the saved ones. Was it undone already?")
        self._folder.remove(f"{_FOLDER}/{name}")

    def names(self) -> list[str]:
        """The oldest first."""
        return sorted(filter(_ENTRY_NAME.fullmatch, self._folder.names(_FOLDER)))

    def entry(self, name: str) -> Entry:
        """With the present names and sizes of its pages."""
        return self._followed(name, self.moves.read())

    def _followed(self, name: str, moves: Mapping[str, Move]) -> Entry:
        after, entry = self._saved(name)
        if after >= max(moves, default=""):
            return entry

        def followed(row: LabelRow) -> LabelRow:
            box = row.box and present_box(row.box, row.page, after, moves)
            return replace(row, page=present_name(row.page, after, moves), box=box)

        return {question: list(map(followed, rows)) for question, rows in entry.items()}

    def _saved(self, name: str) -> tuple[str, Entry]:
        """The last move before the entry, and the entry with the names of that time."""
        if name not in self._entries:
            if (content := self._folder.read_json(f"{_FOLDER}/{name}")) is None:
                return "", {}
            if content["format_version"] > FORMAT_VERSION:
                raise StoreError("The edits were written by a newer gpustroke. Upgrade to read them.")
            is_first = content["format_version"] == 1
            answers = {content["question"]: content["rows"]} if is_first else content["answers"]
            entry = {question: [label_row(**row) for row in rows] for question, rows in answers.items()}
            self._entries[name] = content.get("after", ""), entry
        return self._entries[name]

    def entries(self) -> Iterator[tuple[str, Entry]]:
        """All that was said, by name and the oldest first. A page's corrections of format 1 count as one entry."""
        moves = self.moves.read()
        yield from format_1.entries(self._folder, moves)
        yield from ((name, self._followed(name, moves)) for name in self.names())

    def pages(self) -> set[str]:
        """Those of which anything was said."""
        return {row.page for _, entry in self.entries() for rows in entry.values() for row in rows}

    def labels(self, question: str) -> Labels:
        """The rows in force: without those that a later row for the same place replaced."""
        names, earlier, moves = self.names(), format_1.corrected_pages(self._folder, question), self.moves.read()
        state, cached = [*earlier, *names, *moves], self._in_force.get(question)
        if cached is None or cached[0] != state:
            given = defaultdict(list)
            for row in (row for name in names for row in self._followed(name, moves).get(question, [])):
                if not is_shelf(row.page):
                    given[row.page].append(row)
            by_page = _InForce(given, format_1.Corrections(self._folder, question, earlier, moves))
            cached = self._in_force[question] = state, Labels(by_page, [])
        return cached[1]


@lru_cache(4)
def _entries_read(url: str) -> dict[str, tuple[str, Entry]]:
    """An entry never changes, and a script that names its store in each call would else read them all each time."""
    return {}


class _InForce(Mapping[str, list[LabelRow]]):
    """Rows by page. A page's are worked out when they are asked for, since most actions concern one page."""

    def __init__(self, given: dict[str, list[LabelRow]], earlier: format_1.Corrections) -> None:
        self._given, self._earlier = given, earlier
        self._kept: dict[str, list[LabelRow]] = {}

    def __getitem__(self, page: str) -> list[LabelRow]:
        if page not in self._kept:
            rows = self._earlier.rows(page) + self._given.get(page, [])
            self._kept[page] = rows and _in_force_on_page(rows)
        if not self._kept[page]:
            raise KeyError(page)
        return self._kept[page]

    def __iter__(self) -> Iterator[str]:
        return (page for page in dict.fromkeys([*self._earlier.pages(), *self._given]) if page in self)

    def __len__(self) -> int:
        return sum(1 for _ in self)


def _in_force_on_page(rows: list[LabelRow]) -> list[LabelRow]:
    """A page's label stands before its boxes, so that naming many pages at once wipes out no finer work."""
    kept: dict[Box | None, LabelRow] = {}
    # Restoring a region asks thousands of times which of thousands of boxes meet one.
    boxes = [row.box for row in rows if row.box and row.label]
    corners = np.array(boxes).T.copy() if boxes else np.empty((4, 0))

    def takes_back(box: Box) -> bool:
        """Whether an empty label in this box meets any label in force."""
        left, top, right, bottom = corners
        met = np.flatnonzero((left <= box[2]) & (top <= box[3]) & (box[0] <= right) & (box[1] <= bottom))
        return None in kept or any(kept[boxes[n]].label for n in met if boxes[n] in kept)

    for row in rows:
        if (replaced := kept.pop(row.box, None)) and row.label:
            row = replace(row, group=row.group or replaced.group)
        if row.box is None:
            parts = {box: old for box, old in kept.items() if old.label or takes_back(box or ())}
            kept = {None: row, **parts} if row.label else parts
        elif row.label or takes_back(row.box):
            kept[row.box] = row
    return list(kept.values())
