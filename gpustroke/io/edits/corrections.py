"""A page's tables as users have corrected them: without what they rejected, and with the true kinds."""

from collections.abc import Callable, Sequence
from functools import cache

import numpy as np
import pyarrow as pa

from gpustroke.io.edits.log import EditLog
from gpustroke.io.edits.places import REJECTED, centres, places
from gpustroke.records import Columns
from gpustroke.tables import declared_tables


class Corrections:
    """The log is read once for each question, so that many pages cost no more reading than one."""

    def __init__(self, log: EditLog, read: Callable[[str, str, Sequence[str] | None], Columns]) -> None:
        self._labels = cache(log.labels)
        self._read = read

    def columns(self, page: str, name: str, names: Sequence[str] | None = None) -> Columns:
        """As `Store.columns`."""
        columns = self._read(page, name, names)
        if (changes := self._changes(page, name)) is None:
            return columns
        rows = np.flatnonzero(~changes.pop("rejected"))
        columns = {key: changes.get(key, column) for key, column in columns.items()}
        return {key: c[rows] if isinstance(c, np.ndarray) else c.take(rows) for key, c in columns.items()}

    def apply_to_arrow(self, page: str, name: str, table: pa.Table) -> pa.Table:
        """The same for all rows of a stored table, with any of its columns."""
        if (changes := self._changes(page, name)) is None:
            return table
        is_kept = ~changes.pop("rejected")
        for key in changes.keys() & table.column_names:
            table = table.set_column(table.column_names.index(key), key, pa.array(changes[key], pa.string()))
        return table.filter(is_kept)

    def verdicts(self, page: str, name: str, columns: Columns) -> Columns:
        """For each item of a table that can be corrected: whether it is `rejected`, and its kind if it has one."""
        table = declared_tables()[name]
        if not table.is_rejectable:
            return {}
        x, y = centres(places(table, columns))
        found = {"rejected": self._labels(table.rejection).at(page, x, y)[0] == REJECTED}
        if table.kinds:
            kinds = self._labels(table.correction).at(page, x, y)[0]
            found[table.kind_column] = np.where(kinds == "", columns[table.kind_column], kinds)
        return found

    def _changes(self, page: str, name: str) -> Columns | None:
        """None where nothing was said of the page's table."""
        table = declared_tables()[name]
        if table.parent and (changes := self._changes(page, table.parent)):
            noun = declared_tables()[table.parent].noun
            return {"rejected": changes["rejected"][self._read(page, name, [noun])[noun]]}
        questions = [table.rejection, table.correction] if table.is_rejectable else []
        if not any(page in self._labels(question).by_page for question in questions):
            return None
        names = (table.place or [str(table.curve)]) + ([table.kind_column] if table.kinds else [])
        return self.verdicts(page, name, self._read(page, name, names))
