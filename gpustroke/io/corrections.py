"""A page's tables as users have corrected them, for whatever is shown to others."""

import numpy as np

from gpustroke.io import mark_edits
from gpustroke.io.store import Store
from gpustroke.io.stored_labels import REJECTED, REJECTIONS, StoredLabels
from gpustroke.records import Columns, Tables


class Corrections:
    def __init__(self, store: Store) -> None:
        labels = StoredLabels(store)
        self.store, self._rejections = store, {table: labels.labels(name) for table, name in REJECTIONS.items()}

    def apply(self, page: str, tables: Tables) -> Tables:
        """Without the rejected endings, initials and marks, and with the marks' true kinds. Each needs its place."""
        return {name: self._corrected(page, name, columns) for name, columns in tables.items()}

    def _corrected(self, page: str, table: str, columns: Columns) -> Columns:
        if table == "marks":
            kinds = mark_edits.corrected_kinds(mark_edits.read_edits(self.store.folder, page), columns)
            return _rows(columns | {"kind": kinds}, kinds != mark_edits.REJECTED)
        if table in self._rejections and page in self._rejections[table].by_page:
            x, y = (columns[a] if a in columns else (columns[f"{a}0"] + columns[f"{a}1"]) / 2 for a in "xy")
            return _rows(columns, self._rejections[table].at(page, x, y)[0] != REJECTED)
        return columns


def _rows(columns: Columns, is_kept: np.ndarray) -> Columns:
    rows = np.flatnonzero(is_kept)
    return {name: c[rows] if isinstance(c, np.ndarray) else c.take(rows) for name, c in columns.items()}
