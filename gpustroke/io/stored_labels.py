"""The names that users give in the viewer to tools, hands and readers, and files of all their edits."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path

import pyarrow as pa

from gpustroke.errors import UsageError
from gpustroke.io.edits.log import Entry
from gpustroke.io.edits.places import REJECTED, amendment, label_row
from gpustroke.io.export.table_files import write_batches
from gpustroke.io.read.labels import LabelRow, Labels, match_rows, read_label_rows, spelling
from gpustroke.io.store.reader import StoreLike, open_store
from gpustroke.records import CORNERS
from gpustroke.tables import declared_tables
from gpustroke.tables.strokes import ENDINGS

QUESTIONS = ("tool", "hand", "reader")
ALL = "all"
LONGEST_NAME = 100
_PLACE = {"group": "string"} | dict.fromkeys(CORNERS, "float64")
_ANSWER = {"question": "string", "answer": "string"}


class StoredLabels:
    """The labels that are saved in a store. A `question` is "tool", "hand" or "reader".

    Parameters
    ----------
    store : Store, path or URL
    """

    def __init__(self, store: StoreLike) -> None:
        self.store = open_store(store)

    def export(self, question: str, path: str | PathLike[str]) -> int:
        """Write the labels in force as a labels file, or write all edits.

        Parameters
        ----------
        question : {"tool", "hand", "reader", "all"}
            "all" gives every label, rejection, corrected kind and drawn item, for `add_file`.
        path : path
            A .csv or .xlsx file.

        Returns
        -------
        int
            The number of its rows.
        """
        if question == ALL:
            # Without a column `label`, no command takes the file for the labels of one question.
            columns = {"page": "string"} | _ANSWER | _PLACE
            rows = [_cells(row, asked) for asked in (*QUESTIONS, *_answers()) for row in self._saved(asked)]
        else:
            rejections = self._rejections(question)
            columns = {"page": "string", "label": "string"} | _PLACE | (_ANSWER if rejections else {})
            rows = [_cells(row) for row in self.labels(question).rows]
            rows += [_cells(row, ENDINGS.rejection) for row in rejections]
        return write_batches([pa.Table.from_pylist(rows, pa.schema(columns.items()))], path)

    def add_file(
        self, question: str, path: str | PathLike[str], pages: Iterable[str] | None = None
    ) -> tuple[str | None, list[str]]:
        """Add a labels file, or one that `export` wrote, as one change.

        Parameters
        ----------
        question : {"tool", "hand", "reader", "all"}
            That of the rows which do not name their own.
        path : path
        pages : list of str, optional
            The store's pages, if they are at hand.

        Returns
        -------
        change : str or None
            Its name, for `undo`. None if the store says all that already.
        warnings : list of str
            One for each row that is left out.
        """
        found = match_rows(_file_rows(question, path), self.store.pages() if pages is None else pages)
        if not found.by_page:
            first = f", such as {found.unmatched[0].page!r}" if found.unmatched else ""
            raise UsageError(f"No row of {path} names a page of the store{first}.")
        given: dict[str, list[LabelRow]] = defaultdict(list)
        for page, rows in found.by_page.items():
            for asked in dict.fromkeys(row.cells["question"] for row in rows):
                given[asked] += _as_saved(page, [row for row in rows if row.cells["question"] == asked])
        entry = {asked: self.spelled(asked, rows) for asked, rows in given.items()}
        change = self.store.edits.add_if_new(entry, f"Imported {Path(path).name}")
        return change, found.warnings() + self._idle_rows(entry, found)

    def undo(self, change: str) -> None:
        """Take one entry out of the log of edits.

        Parameters
        ----------
        change : str
            The name that was returned when the label, rejection or correction was saved.
        """
        self.store.edits.undo(change)

    def add(self, question: str, rows: Iterable[LabelRow]) -> str:
        """Save the rows as one change, and return its name."""
        check_question(question)
        return self.store.edits.add({question: self.spelled(question, rows)})

    def spelled(self, question: str, rows: Iterable[LabelRow]) -> list[LabelRow]:
        """A name or a group that is known keeps its spelling, as it would in a labels file."""
        known, rows = self._saved(question), list(rows)
        labels = _spellings({row.label for row in known}, [row.label for row in rows])
        groups = _spellings({row.group for row in known}, [row.group for row in rows])
        return [replace(row, label=labels[row.label], group=groups[row.group]) for row in rows]

    def renaming(self, question: str, column: str, old: str, new: str) -> list[LabelRow]:
        """The rows that rename a `label` or a `group` wherever it stands. An empty name removes it."""
        known = self.labels(question).rows
        new = _spellings({getattr(row, column) for row in known} - {old}, [new])[new]
        rows = [replace(row, **{column: new}) for row in known if old and getattr(row, column) == old]  # type: ignore[arg-type]
        return [amendment(row, row.label) for row in rows]

    def labels(self, question: str) -> Labels:
        check_question(question)
        return self.store.edits.labels(question)

    def rows(self, question: str) -> list[LabelRow]:
        """As a labels file has them. For tools the rejected endings come last, with an empty label."""
        return self.labels(question).rows + [replace(row, label="") for row in self._rejections(question)]

    def _saved(self, question: str) -> list[LabelRow]:
        return self.store.edits.labels(question).rows

    def _rejections(self, question: str) -> list[LabelRow]:
        return [row for row in self._saved(ENDINGS.rejection) if row.label] if question == ENDINGS.question else []

    def _idle_rows(self, entry: Entry, found: Labels) -> list[str]:
        """Version 0.1 wrote rejected endings as empty labels, which on a page without a label mean nothing."""
        if ENDINGS.question not in entry:
            return []
        saved = self.labels(str(ENDINGS.question)).by_page
        return [
            f"Line {row.line} has an empty label, and {page} has none to take back."
            for page, rows in found.by_page.items()
            for row in rows
            if row.box and not row.label and row.cells["question"] == ENDINGS.question and page not in saved
        ]


def check_question(question: str) -> None:
    if question not in QUESTIONS:
        raise UsageError(f"A label names the {' or '.join(QUESTIONS)}, not {question!r}.")


def _answers() -> dict[str, Sequence[str]]:
    """For each question that corrects a table, the answers that it takes."""
    answers: dict[str, Sequence[str]] = {}
    for table in declared_tables().values():
        choices = {table.rejection: [REJECTED], table.correction: list(table.kinds)}
        answers |= {question: choices.get(question, list(table.kinds) or [table.noun]) for question in table.edits}
    return answers


def _cells(row: LabelRow, question: str | None = None) -> dict[str, object]:
    said = {"question": question, "answer": row.label, "label": ""} if question else {"label": row.label}
    return {"page": row.page, "group": row.group, **said, **dict(zip(CORNERS, row.box or (), strict=False))}


def _file_rows(question: str, path: str | PathLike[str]) -> list[LabelRow]:
    """Each with its `question` among its cells, and its answer for its label."""
    try:
        rows = read_label_rows(path, ("page", "question", "answer"), quiet=True)
    except UsageError:
        if question == ALL:
            raise
        rows = read_label_rows(path, quiet=True)
        return [replace(row, cells={"question": question}) for row in rows]
    answers, found = _answers(), []
    for row in rows:
        asked = spelling(row.cells["question"])
        label = row.cells["answer"] if asked else row.label
        if (asked := asked or question) in answers:
            if (label := spelling(label)) not in ("", *answers[asked]):
                raise UsageError(f"{path}, line {row.line}: the answer must be {' or '.join(answers[asked])}.")
            if row.box is None and any(asked == table.drawing for table in declared_tables().values()):
                raise UsageError(f"{path}, line {row.line}: what is drawn in needs a box x0, y0, x1, y1.")
        elif asked not in QUESTIONS:
            raise UsageError(f"{path}, line {row.line}: the questions are {', '.join([*QUESTIONS, *answers])}.")
        found.append(replace(row, label=label, group=row.cells.get("group", ""), cells={"question": asked}))
    return found


def _as_saved(page: str, rows: list[LabelRow]) -> list[LabelRow]:
    """In a file, a row for the whole page also replaces the boxes above it, and its group outlasts its label."""
    last = max((place for place, row in enumerate(rows) if row.box is None), default=0)
    group = next((row.group for row in reversed(rows) if row.group and not row.box), "")
    is_named = rows[last].box is None and rows[last].label
    return [
        label_row(page, row.label, row.group or ("" if row.box and is_named else group), row.box) for row in rows[last:]
    ]


def _spellings(known: set[str], typed: list[str]) -> dict[str, str]:
    first, result = {spelling(name): name for name in sorted(known)}, {}
    for text in dict.fromkeys(typed):
        name = " ".join(unicodedata.normalize("NFC", text).split())
        if len(name) > LONGEST_NAME or any(unicodedata.category(letter) in ("Cc", "Cs") for letter in name):
            raise UsageError(f"A name has at most {LONGEST_NAME} characters, and no control characters.")
        if name and not spelling(name):
            raise UsageError("A full stop is no name.")
        result[text] = first.setdefault(spelling(name), name)
    return result
