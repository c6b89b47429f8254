"""The log of edits, below `edits/labels/` in the store.

Each action of a user is a file of its own: two people who edit at once lose nothing, and removing the file undoes the
action. Its rows name a page and perhaps a box, never a number, so that they outlive a new analysis. One rule matches
them all: a row holds for each item whose tip or centre lies in its box.
"""

import re
import time
import uuid
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import replace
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
        self._entries: dict[str, Entry] = {}
        self._in_force: dict[str, tuple[list[str], Labels]] = {}

    def add(self, entry: Entry) -> str:
        """Returns the name by which it can be undone."""
        answers = {
            question: [{"page": row.page, "label": row.label, "group": row.group, "box": row.box} for row in rows]
            for question, rows in entry.items()
            if rows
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
            answers = format_1.answers(content) if content["format_version"] == 1 else content["answers"]
            self._entries[name] = {question: [label_row(**row) for row in rows] for question, rows in answers.items()}
        return self._entries[name]

    def labels(self, question: str) -> Labels:
        """The rows in force: without those that a later row for the same place replaced."""
        names, earlier = self.names(), format_1.corrected_pages(self._folder, question)
        state, cached = earlier + names, self._in_force.get(question)
        if cached is None or cached[0] != state:
            rows = [row for page in earlier for row in format_1.corrections(self._folder, page, question)]
            rows += [row for name in names for row in self.entry(name).get(question, [])]
            cached = self._in_force[question] = state, _in_force(rows)
        return cached[1]


def _in_force(rows: Iterable[LabelRow]) -> Labels:
    by_page = defaultdict(list)
    for row in rows:
        by_page[row.page].append(row)
    return Labels({page: kept for page, given in by_page.items() if (kept := _in_force_on_page(given))}, [])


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
