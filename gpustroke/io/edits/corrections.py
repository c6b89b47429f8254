"""A page's tables as users have corrected them: without what they rejected, with the true kinds and what they drew."""

from collections.abc import Callable, Mapping, Sequence
from functools import cache, cached_property, lru_cache
from typing import TypeAlias

import numpy as np
import pyarrow as pa

from gpustroke.io.edits.finds import Finds
from gpustroke.io.edits.log import EditLog
from gpustroke.io.read.labels import LabelRow
from gpustroke.records import Columns, joined_rows, take_rows
from gpustroke.tables import declared_tables
from gpustroke.tables.declarations import Table

Read: TypeAlias = Callable[[str, str, Sequence[str] | None], Columns]
# From a page, a table and boxes to the table's rows for what lies in them, numbered from 0.
Measure: TypeAlias = Callable[[str, Table, np.ndarray], Columns]


class Corrections:
    """The log is read once for each question, so that many pages cost no more reading than one."""

    def __init__(self, log: EditLog, read: Read, measure: Measure) -> None:
        self._labels = cache(log.labels)
        self._read, self._measure = read, measure
        # One answer often asks for the same page several times.
        self.finds = lru_cache(4)(self._finds)

    @cached_property
    def pages(self) -> set[str]:
        """Those that are corrected."""
        questions = [question for table in declared_tables().values() for question in table.edits]
        return {page for question in questions for page in self._labels(question).by_page}

    def columns(self, page: str, name: str, names: Sequence[str] | None = None) -> Columns:
        """As `Store.columns`."""
        columns = self.with_drawn(page, name, names)
        if (changes := self._changes(page, name)) is None:
            return columns
        rows = np.flatnonzero(~changes.pop("rejected"))
        return take_rows({key: changes.get(key, column) for key, column in columns.items()}, rows)

    def with_drawn(self, page: str, name: str, names: Sequence[str] | None = None) -> Columns:
        """The rows as they were analyzed, rejected ones too, and then the drawn ones. A row's place is its number."""
        columns, drawn = self._read(page, name, names), self._drawn(page, name)
        return columns if drawn is None else joined_rows([columns, drawn])

    def apply_to_arrow(self, page: str, name: str, table: pa.Table) -> pa.Table:
        """The same as `columns` for all rows of a stored table, with any of its flat columns."""
        if (changes := self._changes(page, name)) is None:
            return table
        if (drawn := self._drawn(page, name)) is not None:
            more = [pa.array(drawn[key], from_pandas=True) for key in table.column_names]
            table = pa.concat_tables([table, pa.table(more, table.column_names).cast(table.schema)])
        is_kept = ~changes.pop("rejected")
        for key in changes.keys() & table.column_names:
            table = table.set_column(table.column_names.index(key), key, pa.array(changes[key], pa.string()))
        # A table without columns still has a number of rows.
        return (table if table.column_names else pa.table({"kept": is_kept})).filter(is_kept).select(table.column_names)

    def rows(self, page: str, analyzed: Mapping[str, int]) -> dict[str, int]:
        """The numbers of rows that `columns` gives, from those that the analysis gave. Every count comes from here."""
        names = analyzed.keys() & declared_tables().keys() if page in self.pages else set()
        changes = {name: self._changes(page, name) for name in names}
        return {**analyzed, **{name: int((~each["rejected"]).sum()) for name, each in changes.items() if each}}

    def edited(self, page: str, tables: Mapping[str, int]) -> dict[str, Finds]:
        """Those of these tables of the page of which anything was said."""
        declared = [table for name, table in declared_tables().items() if page in self.pages and name in tables]
        return {table.name: self.finds(page, table.name) for table in declared if self.said(page, table)}

    def _finds(self, page: str, name: str) -> Finds:
        """Of a table whose rows can be rejected."""
        table = declared_tables()[name]
        names = (table.place or [str(table.curve)]) + ([table.kind_column] if table.kinds else [])
        names += ["width_px"] * any(column[0] == "width_px" for column in table.columns)
        return Finds(table, page, self._read(page, name, names), self._labels)

    def said(self, page: str, table: Table) -> list[LabelRow]:
        """The rows in force that correct this table of the page."""
        return [row for question in table.edits for row in self._labels(question).by_page.get(page, [])]

    def _changes(self, page: str, name: str) -> Columns | None:
        """None where nothing was said of the page's table."""
        table = declared_tables()[name]
        if table.parent and (changes := self._changes(page, table.parent)):
            noun = declared_tables()[table.parent].noun
            return {"rejected": changes["rejected"][self.with_drawn(page, name, [noun])[noun]]}
        return self.finds(page, name).verdicts if self.said(page, table) else None

    def _drawn(self, page: str, name: str) -> Columns | None:
        table = declared_tables().get(name)
        whole = table and declared_tables()[table.parent or name]
        if not (table and whole and whole.measure and page in self._labels(whole.drawing).by_page):
            return None
        if not (finds := self.finds(page, whole.name)).drawn:
            return None
        rows = dict(self._measure(page, table, finds.drawn_boxes))
        rows[whole.noun] = rows[whole.noun] + finds.found
        if table.parent:
            rows[table.number] = rows[table.number] + len(self._read(page, name, [table.number])[table.number])
        return rows
