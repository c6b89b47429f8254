"""What users have said of one table of one page, and the rows that say more."""

from collections.abc import Callable, Iterable

import numpy as np

from gpustroke.geometry.mark_boxes import SAME, overlaps
from gpustroke.io.edits.places import REJECTED, amendment, centres, item_rows, places, rows_taking_back
from gpustroke.io.read.labels import LabelRow, Labels
from gpustroke.records import Columns, box_corners
from gpustroke.tables.declarations import Table


class Finds:
    """The items that the analysis found, and after them those that users drew in.

    A drawn item is its own row of the log. No rejection or correction reaches it, since it is often drawn just where
    a wrong find was rejected. Once an analysis finds it, the find takes its place and its kind.
    """

    def __init__(self, table: Table, page: str, found: Columns, labels: Callable[[str], Labels]) -> None:
        self._table, self._page, self._labels = table, page, labels
        self.places = places(table, found)
        x, y = centres(self.places)
        self.found = len(x)
        rejected = labels(table.rejection).at(page, x, y)[0] == REJECTED
        kinds = found[table.kind_column].astype(object) if table.kinds else np.full(len(x), table.noun, object)
        self.drawn: list[LabelRow] = []
        for row in (row for row in self._saved(table.drawing) if row.box and row.label):
            shares = overlaps(np.array([row.box]), box_corners(self.places))[0] * ~rejected
            if shares.max(initial=0) > SAME:
                kinds[shares.argmax()] = row.label
            else:
                self.drawn.append(row)
        corrected = labels(table.correction).at(page, x, y)[0]
        self.kinds = np.array([*np.where(corrected == "", kinds, corrected), *(r.label for r in self.drawn)], object)
        self.rejected = np.append(rejected, np.zeros(len(self.drawn), bool))

    @property
    def drawn_boxes(self) -> np.ndarray:
        """(drawn, 4), in whole pixels."""
        return np.rint(np.array([row.box for row in self.drawn])).astype(int).reshape(-1, 4)

    @property
    def verdicts(self) -> Columns:
        """For each item whether it is `rejected`, and its kind if it has one."""
        return {"rejected": self.rejected} | ({self._table.kind_column: self.kinds} if self._table.kinds else {})

    def rejecting(self, numbers: Iterable[int]) -> dict[str, list[LabelRow]]:
        """An entry of the log. It takes drawn items out."""
        found, drawn = self._parted(numbers)
        rows = item_rows(self._page, self.places, found, REJECTED)
        return {self._table.rejection: rows, self._table.drawing: [amendment(row, "") for row in drawn]}

    def restoring(self, numbers: Iterable[int]) -> dict[str, list[LabelRow]]:
        return self._taking_back(self._table.rejection, numbers)

    def giving_kind(self, numbers: Iterable[int], kind: str) -> dict[str, list[LabelRow]]:
        found, drawn = self._parted(numbers)
        rows = item_rows(self._page, self.places, found, kind)
        return {self._table.correction: rows, self._table.drawing: [amendment(row, kind) for row in drawn]}

    def forgetting_kind(self, numbers: Iterable[int]) -> dict[str, list[LabelRow]]:
        return self._taking_back(self._table.correction, numbers)

    def _taking_back(self, question: str, numbers: Iterable[int]) -> dict[str, list[LabelRow]]:
        return {question: rows_taking_back(self._saved(question), self.places, self._parted(numbers)[0])}

    def _saved(self, question: str) -> list[LabelRow]:
        return self._labels(question).by_page.get(self._page, [])

    def _parted(self, numbers: Iterable[int]) -> tuple[list[int], list[LabelRow]]:
        chosen = list(numbers)
        return [n for n in chosen if n < self.found], [self.drawn[n - self.found] for n in chosen if n >= self.found]
