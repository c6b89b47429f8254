"""A page's tables as users have corrected them, for whatever is shown to others."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa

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
        return _rows(columns, self._is_kept(page, table, columns)) if self._has_rejections(page, table) else columns

    def batches(self, table: str) -> Iterator[pa.Table]:
        """`Store.batches`, which corrects the marks itself, without the rejected endings and initials."""
        for batch in self.store.batches(table):
            if len(batch) and self._has_rejections(page := batch["page"][0].as_py(), table):
                batch = batch.filter(
                    self._is_kept(page, table, {name: batch[name].to_numpy() for name in batch.column_names})
                )
            yield batch

    def _has_rejections(self, page: str, table: str) -> bool:
        return table in self._rejections and page in self._rejections[table].by_page

    def _is_kept(self, page: str, table: str, columns: Columns) -> np.ndarray:
        x, y = (columns[a] if a in columns else (columns[f"{a}0"] + columns[f"{a}1"]) / 2 for a in "xy")
        return self._rejections[table].at(page, x, y)[0] != REJECTED


def _rows(columns: Columns, is_kept: np.ndarray) -> Columns:
    rows = np.flatnonzero(is_kept)
    return {name: c[rows] if isinstance(c, np.ndarray) else c.take(rows) for name, c in columns.items()}
