"""The names that users give in the viewer to tools, hands and readers, and labels files of them."""

import unicodedata
from collections.abc import Iterable
from dataclasses import replace
from os import PathLike

import pyarrow as pa

from gpustroke.errors import UsageError
from gpustroke.io.edits.places import label_row
from gpustroke.io.export.table_files import write_batches
from gpustroke.io.read.labels import LabelRow, Labels, read_labels
from gpustroke.io.store.reader import StoreLike, open_store
from gpustroke.records import CORNERS
from gpustroke.tables.strokes import ENDINGS

QUESTIONS = ("tool", "hand", "reader")
LONGEST_NAME = 100
_COLUMNS = dict.fromkeys(("page", "label", "group"), "string") | dict.fromkeys(CORNERS, "float64")


class StoredLabels:
    """The labels that are saved in a store. A `question` is "tool", "hand" or "reader".

    Parameters
    ----------
    store : Store, path or URL
    """

    def __init__(self, store: StoreLike) -> None:
        self.store = open_store(store)

    def export(self, question: str, path: str | PathLike[str]) -> int:
        """Write the labels in force as a labels file.

        Parameters
        ----------
        question : {"tool", "hand", "reader"}
        path : path
            A .csv or .xlsx file.

        Returns
        -------
        int
            The number of its rows.
        """
        cells = [(row.page, row.label, row.group, *(row.box or [None] * 4)) for row in self.rows(question)]
        rows = [dict(zip(_COLUMNS, row, strict=True)) for row in cells]
        return write_batches([pa.Table.from_pylist(rows, pa.schema(_COLUMNS.items()))], path)

    def undo(self, change: str) -> None:
        """Remove one entry from the log of edits.

        Parameters
        ----------
        change : str
            The name that was returned when the label, rejection or correction was saved.
        """
        self.store.edits.undo(change)

    def add(self, question: str, rows: Iterable[LabelRow]) -> str:
        """Save the rows as one change, and return its name. A known name keeps its first spelling."""
        known, rows = self.labels(question).rows, list(rows)
        labels = _spellings({row.label for row in known}, [row.label for row in rows])
        groups = _spellings({row.group for row in known}, [row.group for row in rows])
        return self.store.edits.add(
            {question: [replace(r, label=labels[r.label], group=groups[r.group]) for r in rows]}
        )

    def labels(self, question: str) -> Labels:
        check_question(question)
        return self.store.edits.labels(question)

    def rows(self, question: str) -> list[LabelRow]:
        """As a labels file has them. For tools the rejected endings come last, with an empty label."""
        rejections = self.store.edits.labels(ENDINGS.rejection).rows if question == ENDINGS.question else []
        return self.labels(question).rows + [replace(row, label="") for row in rejections if row.label]

    def add_file(self, question: str, path: str | PathLike[str], pages: Iterable[str]) -> tuple[str, list[str]]:
        """Add a labels file as one change. Returns its name, and a warning for each row that matches no page."""
        found = read_labels(path, pages, quiet=True)
        rows = []
        for page, matching in found.by_page.items():
            # In a file, a row for the whole page also replaces the boxes above it.
            last = max((place for place, row in enumerate(matching) if row.box is None), default=0)
            group = "" if (given := found.group_of(page)) == page else given
            rows += [label_row(page, row.label, row.group or group, row.box) for row in matching[last:]]
        return self.add(question, rows), found.warnings()


def check_question(question: str) -> None:
    if question not in QUESTIONS:
        raise UsageError(f"A label names the {' or '.join(QUESTIONS)}, not {question!r}.")


def _spellings(known: set[str], typed: list[str]) -> dict[str, str]:
    first, result = {name.casefold(): name for name in known}, {}
    for text in dict.fromkeys(typed):
        name = " ".join(unicodedata.normalize("NFC", text).split())
        if len(name) > LONGEST_NAME or any(unicodedata.category(letter) in ("Cc", "Cs") for letter in name):
            raise UsageError(f"A name has at most {LONGEST_NAME} characters, and no control characters.")
        result[text] = first.setdefault(name.casefold(), name)
    return result
