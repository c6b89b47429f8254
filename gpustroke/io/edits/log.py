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
from gpustroke.io.edits.places import label_row
from gpustroke.io.folder import Folder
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
        self._entries = _entries_read(folder.url)
        self._in_force: dict[str, tuple[list[str], Labels]] = {}

    def add(self, entry: Entry) -> str:
        """Returns the name by which it can be undone."""
        answers = {
            question: [{"page": row.page, "label": row.label, "group": row.group, "box": row.box} for row in rows]
            for question, rows in entry.items()
        }
        # Later than every entry so far, even if this machine's clock is behind.
        moment = max([time.time_ns(), *(int(name[:20]) + 1 for name in self.names()[-1:])])
        name = f"{moment:020}-{uuid.uuid4().hex[:8]}.json"
        self._folder.write_json(f"{_FOLDER}/{name}", {"format_version": FORMAT_VERSION, "answers": answers})
        return name

    def undo(self, name: str) -> None:
        if name not in self.names():
            raise UsageError("That change is not among the saved ones. Was it undone already?")
        self._folder.remove(f"{_FOLDER}/{name}")

    def names(self) -> list[str]:
        """The oldest first."""
        return sorted(filter(_ENTRY_NAME.fullmatch, self._folder.names(_FOLDER)))

    def entry(self, name: str) -> Entry:
        if name not in self._entries:
            if (content := self._folder.read_json(f"{_FOLDER}/{name}")) is None:
                return {}
            if content["format_version"] > FORMAT_VERSION:
                raise StoreError("The edits were written by a newer gpustroke. Upgrade to read them.")
            is_first = content["format_version"] == 1
            answers = {content["question"]: content["rows"]} if is_first else content["answers"]
            self._entries[name] = {question: [label_row(**row) for row in rows] for question, rows in answers.items()}
        return self._entries[name]

    def labels(self, question: str) -> Labels:
        """The rows in force: without those that a later row for the same place replaced."""
        names, earlier = self.names(), format_1.corrected_pages(self._folder, question)
        state, cached = earlier + names, self._in_force.get(question)
        if cached is None or cached[0] != state:
            given = defaultdict(list)
            for row in (row for name in names for row in self.entry(name).get(question, [])):
                given[row.page].append(row)
            by_page = _InForce(given, format_1.Corrections(self._folder, question, frozenset(earlier)))
            cached = self._in_force[question] = state, Labels(by_page, [])
        return cached[1]


@lru_cache(4)
def _entries_read(url: str) -> dict[str, Entry]:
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
