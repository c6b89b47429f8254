"""One page of the store, with its tables and pixels cached for as long as its record stays the same."""

from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

import cv2
import numpy as np

from gpustroke.errors import UsageError
from gpustroke.io.edits.places import places
from gpustroke.io.names import digest
from gpustroke.io.store.page_record import PageRecord
from gpustroke.io.store.reader import Store, decoding, has_image
from gpustroke.records import Columns, row_counts
from gpustroke.tables import declared_tables

TILE = 1024  # as the store's chunks


@dataclass(frozen=True)
class StoredPage:
    store: Store
    version: str
    record: PageRecord = field(compare=False)

    @classmethod
    def of(cls, store: Store, record: PageRecord) -> "StoredPage":
        return cls(store, digest(repr(record)), record)

    @property
    def name(self) -> str:
        return self.record.page

    @property
    def size(self) -> tuple[int, int]:
        if not self.record.analyses:
            raise UsageError(f"The page {self.name!r} failed: {self.record.error}")
        return self.record.width or 0, self.record.height or 0

    def has_image(self, kind: str) -> bool:
        return has_image(self.record, kind)

    def table(self, name: str) -> Columns:
        """With the rejected rows, and after them the drawn ones."""
        if name not in self.record.rows:
            raise UsageError(f"The page {self.name!r} has no table {name!r}. `gpustroke analyze --with` adds analyses.")
        is_drawable = name in declared_tables() and declared_tables()[name].measure
        return self.store.corrections().with_drawn(self.name, name) if is_drawable else _table(self, name)

    def count(self, name: str) -> int:
        """The rows of `table`, or 0 where the page has none of that name."""
        return row_counts({name: self.table(name)})[name] if name in self.record.rows else 0

    def places(self, name: str) -> Columns:
        return places(declared_tables()[name], self.table(name))

    def preview(self) -> np.ndarray:
        return _preview(self)

    def tile(self, kind: str, level: int, column: int, row: int) -> np.ndarray:
        """Of `grey` or `ink` (0 to 255), reduced by 2 to the power `level`. Those at the edges are smaller."""
        self.check_tile(level, column, row)
        return _tile(self, kind, level, column, row)

    def check_tile(self, level: int, column: int, row: int) -> None:
        width, height = self.size
        if not (0 <= level <= 20 and 0 <= column * TILE << level < width and 0 <= row * TILE << level < height):
            raise UsageError("That tile lies outside the page.")

    def window(self, kind: str, level: int, x0: int, y0: int, x1: int, y1: int) -> np.ndarray:
        """In the pixels of that level, without x1 and y1, and cut to the page."""
        width, height = (-(-side >> level) for side in self.size)
        columns = range(x0 // TILE, -(-min(x1, width) // TILE))
        rows = range(y0 // TILE, -(-min(y1, height) // TILE))
        whole = np.block([[self.tile(kind, level, column, row) for column in columns] for row in rows])
        return whole[y0 % TILE :, x0 % TILE :][: y1 - y0, : x1 - x0]


def counted(rows: dict[str, int]) -> dict[str, int]:
    """Without the parts of items, which the viewer does not show, and which a drawn item has only once measured."""
    parts = [name for name, table in declared_tables().items() if table.parent]
    return {name: count for name, count in rows.items() if name not in parts}


@lru_cache(16)
def _table(page: StoredPage, name: str) -> Columns:
    return page.store.columns(page.name, name)


@lru_cache(32)
def _array(page: StoredPage, kind: str) -> Any:
    return page.store.array(page.record, kind)


@lru_cache(16)
def _preview(page: StoredPage) -> np.ndarray:
    return page.store.read_image(page.name, "preview")


@lru_cache(256)
def _tile(page: StoredPage, kind: str, level: int, column: int, row: int) -> np.ndarray:
    """The store has one level; each coarser tile is made from the four below it."""
    x, y = column * TILE, row * TILE
    if level == 0:
        with decoding(page.name, kind):
            pixels = _array(page, kind)[y : y + TILE, x : x + TILE]
        return pixels * np.uint8(255) if kind == "ink" else pixels
    finer = page.window(kind, level - 1, 2 * x, 2 * y, 2 * (x + TILE), 2 * (y + TILE))
    even = cv2.copyMakeBorder(finer, 0, finer.shape[0] % 2, 0, finer.shape[1] % 2, cv2.BORDER_REPLICATE)
    return cv2.resize(even, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
