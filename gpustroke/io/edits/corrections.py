"""A page's tables as users have corrected them: without what they rejected, and with the marks' true kinds."""

import numpy as np
import pyarrow as pa

from gpustroke.io.edits import mark_edits
from gpustroke.io.store.reader import Store
from gpustroke.io.stored_labels import REJECTED, REJECTIONS, StoredLabels
from gpustroke.records import CORNERS, Columns, Tables


def centres(columns: Columns) -> tuple[np.ndarray, np.ndarray]:
    """The place by which a label finds each item: a tip or a knot, or else the middle of a box."""
    if "x" in columns:
        return columns["x"], columns["y"]
    return (columns["x0"] + columns["x1"]) / 2, (columns["y0"] + columns["y1"]) / 2


class Corrections:
    """The rejections of endings and initials are those of the moment at which this is made."""

    def __init__(self, store: Store, labels: StoredLabels | None = None) -> None:
        labels = labels or StoredLabels(store)
        self.store, self._rejections = store, {table: labels.labels(name) for table, name in REJECTIONS.items()}

    def apply(self, page: str, tables: Tables) -> Tables:
        """Endings need their `x` and `y` for this, initials their corners, and marks their corners and `kind`."""
        return {name: self._corrected(page, name, columns) for name, columns in tables.items()}

    def apply_to_arrow(self, page: str, name: str, table: pa.Table) -> pa.Table:
        """The same for all rows of a stored table, with any of its columns."""
        if not self._has_rejections(page, name):
            return mark_edits.apply_edits(self.store.folder, page, name, table)
        places = self.store.columns(page, name, ("x", "y") if name == "endings" else CORNERS)
        return table.filter(~self.are_rejected(page, name, places))

    def are_rejected(self, page: str, table: str, columns: Columns) -> np.ndarray:
        """For each of these endings or initials."""
        return self._rejections[table].at(page, *centres(columns))[0] == REJECTED

    def _corrected(self, page: str, table: str, columns: Columns) -> Columns:
        if table == "marks":
            kinds = mark_edits.corrected_kinds(mark_edits.read_edits(self.store.folder, page), columns)
            return _rows(columns | {"kind": kinds}, kinds != mark_edits.REJECTED)
        if self._has_rejections(page, table):
            return _rows(columns, ~self.are_rejected(page, table, columns))
        return columns

    def _has_rejections(self, page: str, table: str) -> bool:
        return table in self._rejections and page in self._rejections[table].by_page


def _rows(columns: Columns, is_kept: np.ndarray) -> Columns:
    rows = np.flatnonzero(is_kept)
    return {name: c[rows] if isinstance(c, np.ndarray) else c.take(rows) for name, c in columns.items()}
