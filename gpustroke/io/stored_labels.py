"""The labels that users give in the viewer, below `edits/labels/` in the store.

Each names a page and perhaps a box, never a number, so that it outlives a new analysis. Each change is a
file of its own: two people who label at once lose nothing, and removing the file undoes the change.
"""

import re
import time
import unicodedata
import uuid
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from os import PathLike
from typing import TypeAlias

import numpy as np
import pyarrow as pa

from gpustroke.errors import StoreError, UsageError
from gpustroke.io.export.table_files import write_batches
from gpustroke.io.read.labels import LabelRow, Labels, read_labels
from gpustroke.io.store.reader import StoreLike, open_store
from gpustroke.records import CORNERS

FORMAT_VERSION = 1
QUESTIONS = ("tool", "hand", "reader")
# Rejections are kept apart, so that a later label for the whole page does not bring a wrong find back.
REJECTIONS = {"endings": "rejected endings", "initials": "rejected initials"}
REJECTED = "rejected"
LONGEST_NAME = 100
Box: TypeAlias = tuple[float, ...]
_FOLDER = "edits/labels"
_CHANGE = re.compile(r"\d{20}-[0-9a-f]{8}\.json")
_COLUMNS = dict.fromkeys(("page", "label", "group"), "string") | dict.fromkeys(CORNERS, "float64")


def label_row(page: str, label: str, group: str = "", box: Iterable[float] | None = None) -> LabelRow:
    """An empty label takes back earlier ones. Two decimals cannot be mistaken for a thousands separator."""
    return LabelRow(0, page, label, group, None if box is None else tuple(round(float(v), 2) for v in box), {})


class StoredLabels:
    def __init__(self, store: StoreLike) -> None:
        self.store = open_store(store)
        self._changes: dict[str, tuple[str, list[LabelRow]]] = {}
        self._in_force: dict[str, tuple[list[str], Labels]] = {}

    def add(self, question: str, rows: Iterable[LabelRow]) -> str:
        """Save the rows as one change, and return its name. A known name keeps its first spelling."""
        known, rows = [row for page in self.labels(question).by_page.values() for row in page], list(rows)
        labels = _spellings({row.label for row in known}, [row.label for row in rows])
        groups = _spellings({row.group for row in known}, [row.group for row in rows])
        cells = [{"page": r.page, "label": labels[r.label], "group": groups[r.group], "box": r.box} for r in rows]
        # Later than every change so far, even if this machine's clock is behind.
        moment = max([time.time_ns(), *(int(name[:20]) + 1 for name in self._names()[-1:])])
        name = f"{moment:020}-{uuid.uuid4().hex[:8]}.json"
        content = {"format_version": FORMAT_VERSION, "question": question, "rows": cells}
        self.store.folder.write_json(f"{_FOLDER}/{name}", content)
        return name

    def undo(self, change: str) -> None:
        if change not in self._names():
            raise UsageError("That change is not among the saved ones. Was it undone already?")
        self.store.folder.remove(f"{_FOLDER}/{change}")

    def labels(self, question: str) -> Labels:
        """The rows in force: without those that a later row for the same place replaced."""
        if question not in (*QUESTIONS, *REJECTIONS.values()):
            raise UsageError(f"A label names the {' or '.join(QUESTIONS)}, not {question!r}.")
        names, cached = self._names(), self._in_force.get(question)
        if cached is None or cached[0] != names:
            rows = (row for asked, rows in map(self._change, names) if asked == question for row in rows)
            cached = self._in_force[question] = names, _in_force(rows)
        return cached[1]

    def rows(self, question: str) -> list[LabelRow]:
        """As a labels file has them. For tools the rejected endings come last, with an empty label."""
        rows = [row for page in self.labels(question).by_page.values() for row in page]
        if question == "tool":
            rejections = self.labels(REJECTIONS["endings"]).by_page.values()
            rows += [replace(row, label="") for page in rejections for row in page if row.label]
        return rows

    def export(self, question: str, path: str | PathLike[str]) -> int:
        """Write a labels file, as .csv or .xlsx, and return the number of its rows."""
        cells = [(row.page, row.label, row.group, *(row.box or [None] * 4)) for row in self.rows(question)]
        rows = [dict(zip(_COLUMNS, row, strict=True)) for row in cells]
        return write_batches([pa.Table.from_pylist(rows, pa.schema(_COLUMNS.items()))], path)

    def add_file(self, question: str, path: str | PathLike[str], pages: Iterable[str]) -> tuple[str, list[str]]:
        """Add a labels file as one change. Returns its name, and a warning for each row that matches no page."""
        found = read_labels(path, pages)
        rows = []
        for page, matching in found.by_page.items():
            # In a file, a row for the whole page also replaces the boxes above it.
            last = max((place for place, row in enumerate(matching) if row.box is None), default=0)
            group = "" if (given := found.group_of(page)) == page else given
            rows += [label_row(page, row.label, row.group or group, row.box) for row in matching[last:]]
        return self.add(question, rows), found.warnings()

    def _names(self) -> list[str]:
        return sorted(filter(_CHANGE.fullmatch, self.store.folder.names(_FOLDER)))

    def _change(self, name: str) -> tuple[str, list[LabelRow]]:
        if name not in self._changes:
            if (content := self.store.folder.read_json(f"{_FOLDER}/{name}")) is None:
                return "", []
            if content["format_version"] > FORMAT_VERSION:
                raise StoreError("The labels were written by a newer gpustroke. Upgrade to read them.")
            self._changes[name] = content["question"], [label_row(**row) for row in content["rows"]]
        return self._changes[name]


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


def _spellings(known: set[str], typed: list[str]) -> dict[str, str]:
    first, result = {name.casefold(): name for name in known}, {}
    for text in dict.fromkeys(typed):
        name = " ".join(unicodedata.normalize("NFC", text).split())
        if len(name) > LONGEST_NAME or any(unicodedata.category(letter) in ("Cc", "Cs") for letter in name):
            raise UsageError(f"A name has at most {LONGEST_NAME} characters, and no control characters.")
        result[text] = first.setdefault(name.casefold(), name)
    return result
