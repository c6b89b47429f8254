"""Reads a store. docs/store.md describes the format."""

import json
import logging
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
import pyarrow as pa

from gpustroke.errors import StoreError, UsageError
from gpustroke.io import parquet
from gpustroke.io.edits.corrections import Corrections
from gpustroke.io.edits.log import EditLog
from gpustroke.io.folder import Folder
from gpustroke.io.names import page_folder, printable
from gpustroke.io.store.drawn import measure_drawn
from gpustroke.io.store.page_record import ARRAYS, RECORD_FILE, ZONES_FILE, PageRecord
from gpustroke.records import Columns, Scan
from gpustroke.tables.declarations import Table
from gpustroke.tables.pages import PAGE_TYPES

if TYPE_CHECKING:
    import pandas as pd

    from gpustroke.page import Page

log = logging.getLogger("gpustroke")
FORMAT_VERSION = 2
ROOT_FILE = "zarr.json"
_MEND = "Run the same analysis again with `repair=True`."
_PAGES_A_BATCH = 1000


class Store:
    """The results of `analyze`. Pages come in the order of `pages`, and each call reads the present state."""

    def __init__(self, location: str | PathLike[str]) -> None:
        self.folder = Folder(location)
        self.edits = EditLog(self.folder)
        if self.attributes["format_version"] > FORMAT_VERSION:
            raise StoreError(f"{location} was written by a newer gpustroke. Upgrade to open it.")

    def __repr__(self) -> str:
        return f"<Store {self.folder.url}>"

    @property
    def attributes(self) -> dict[str, Any]:
        if attributes := read_attributes(self.folder):
            return attributes
        if has_pages(self.folder):
            raise StoreError(f"{self.folder.url}/{ROOT_FILE} is missing or damaged. {_MEND}")
        raise StoreError(f"{self.folder.url} is not a gpustroke store. `gpustroke analyze` makes one.")

    def page_folder(self, page: str) -> str:
        return page_folder(page)

    @property
    def settings(self) -> dict[str, Any]:
        """The settings that the results depend on, by dotted key."""
        return self.attributes["settings"]

    def records(self, skip_damaged: bool = False) -> Iterator[PageRecord]:
        """Read each page's record, in no order. A page that is still being written has none yet.

        Parameters
        ----------
        skip_damaged : bool

        Returns
        -------
        iterator of PageRecord
        """
        for name, content in record_files(self.folder):
            try:
                yield PageRecord(**json.loads(content))
            except (ValueError, TypeError) as error:
                if not skip_damaged:
                    raise StoreError(f"{self.folder.url}/{name} is damaged. {_MEND}") from error

    def comparable_records(self) -> Iterator[PageRecord]:
        """Without what a failed page had before, and without pages of an earlier method once an upgrade has begun."""
        outdated, failed, has_begun = [], [], False
        for record in self.records():
            if record.analyses and not record.has_results:
                failed.append(record.page)
                yield replace(record, analyses={})
            elif record.is_outdated:
                outdated.append(record)
            else:
                has_begun |= bool(record.analyses)
                yield record
        if failed:
            log.warning(
                "%d failed pages, such as %s, are left out: their rows are from before.", len(failed), min(failed)
            )
        if not has_begun:
            yield from outdated
        elif outdated:
            message = "%d pages, such as %s, are left out until they are analyzed again with `upgrade=True`."
            log.warning(message, len(outdated), min(record.page for record in outdated))

    def is_outdated(self) -> bool:
        """Whether its answers are those of an earlier method."""
        if self.attributes["format_version"] == 1:
            return True
        return not any(record.analyses and not record.is_outdated for record in self.records())

    def find_record(self, page: str) -> PageRecord | None:
        stored = self.folder.read_json(f"{self.page_folder(page)}/{RECORD_FILE}")
        return PageRecord(**stored) if stored else None

    def record(self, page: str) -> PageRecord:
        if record := self.find_record(page):
            return record
        raise UsageError(f"The store has no page {page!r}. `gpustroke export STORE pages` lists them.")

    def pages(self, with_table: str | None = None) -> list[str]:
        """List the pages in the natural order of their names, and those of a IIIF book in its manifest's order.

        Parameters
        ----------
        with_table : str, optional
            Only those that have this table.

        Returns
        -------
        list of str
        """
        names, tables = [], {"pages"}
        for record in self.records() if with_table is None else self.comparable_records():
            tables.update(record.rows)
            if with_table is None or with_table in record.rows:
                names.append((record.order, record.page))
        if with_table and not names:
            raise UsageError(
                f"No page of the store has the table {with_table!r}; it has {', '.join(sorted(tables))}. "
                "Analyze again with more `analyses`, or see the errors in the table pages."
            )
        return [page for _, page in sorted(names)]

    def table(self, name: str, columns: str | Sequence[str] | None = None) -> "pd.DataFrame":
        """Read one table over all pages, as users corrected it. docs/columns.md gives the units.

        Parameters
        ----------
        name : str
        columns : str or list of str, optional
            Only these, beside `page`. Else all flat ones.

        Returns
        -------
        DataFrame
        """
        columns = [columns] if isinstance(columns, str) else columns
        table = pa.concat_tables(parquet.regrouped(self.batches(name, columns)), promote_options="permissive")
        if unknown := [column for column in columns or () if column not in table.column_names]:
            raise UsageError(
                f"The table {name} has no column {unknown[0]!r}. `gpustroke export STORE dictionary` lists them."
            )
        return table.to_pandas()

    def batches(
        self, name: str, columns: Sequence[str] | None = None, pages: Collection[str] | None = None
    ) -> Iterator[pa.Table]:
        """Read a table in pieces, for one that outgrows the memory.

        Parameters
        ----------
        name, columns
            As in `table`.
        pages : collection of str, optional
            Only the rows of these pages.

        Returns
        -------
        iterator of pyarrow.Table
            A piece lacks the columns that its pages lack.
        """
        wanted = None if columns is None else [column for column in columns if column != "page"]
        if name == "pages":
            yield from self._page_batches(wanted, [page for page in self.pages() if pages is None or page in pages])
            return
        corrections, having = self.corrections(), [page for page in self.pages(name) if pages is None or page in pages]
        if not having:
            raise UsageError(f"None of those pages has the table {name!r}.")
        for page in having:
            table = corrections.apply_to_arrow(page, name, self._decode(page, name, parquet.decode_table, wanted))
            yield table.add_column(0, "page", pa.repeat(page, len(table)))

    def corrections(self) -> Corrections:
        """Reads pages as users have corrected them by now."""
        return Corrections(self.edits, self.columns, self._measure_drawn)

    def _measure_drawn(self, page: str, table: Table, boxes: np.ndarray) -> Columns:
        record = self.record(page)
        return measure_drawn(self.folder, record, table, boxes, lambda: self._scan(record), self.settings)

    def _scan(self, record: PageRecord) -> Scan:
        grey = self.read_image(record.page, "grey") if has_image(record, "grey") else None
        return Scan(grey, self.read_image(record.page, "preview"), record.preview_factor, record.dpi, record.dpi_source)

    def _page_batches(self, wanted: Sequence[str] | None, pages: list[str]) -> Iterator[pa.Table]:
        names = list(PAGE_TYPES) if wanted is None else ["page", *(name for name in wanted if name in PAGE_TYPES)]
        schema = pa.schema((name, PAGE_TYPES[name]) for name in names)
        for first in range(0, max(len(pages), 1), _PAGES_A_BATCH):
            records = map(self.record, pages[first : first + _PAGES_A_BATCH])
            yield pa.Table.from_pylist([r.details | vars(r) | {"source": printable(r.source)} for r in records], schema)

    def columns(self, page: str, table: str, names: Sequence[str] | None = None) -> Columns:
        """Read one page's table as it was analyzed, nested columns included.

        Parameters
        ----------
        page, table : str
        names : list of str, optional
            Only these columns.

        Returns
        -------
        dict
            An array or `Curves` for each column.
        """
        return self._decode(page, table, parquet.decode_columns, names)

    def _decode(self, page: str, table: str, decode: Callable[..., Any], names: Sequence[str] | None) -> Any:
        try:
            return decode(self.folder.read(f"{self.page_folder(page)}/{table}.parquet"), names)
        except (OSError, pa.ArrowInvalid) as error:
            if table not in self.record(page).rows:
                raise UsageError(f"The page {page!r} has no table {table!r}.") from None
            raise StoreError(f"The table {table} of {page} is damaged ({error}). {_MEND}") from error

    def zones_file(self, record: PageRecord) -> bytes | None:
        """The ALTO or PAGE file that the page was analyzed with. Version 0.1 did not keep it."""
        if lost := self.damaged_files(record, ZONES_FILE):
            raise StoreError(f"The {lost[0]} of {record.page} is missing or cut. {_MEND}")
        return self.folder.read(f"{self.page_folder(record.page)}/{ZONES_FILE}") if ZONES_FILE in record.files else None

    def image(self, page: str, kind: str = "grey") -> Any:
        """Open one of a page's images.

        Parameters
        ----------
        page : str
        kind : {"grey", "ink", "preview"}

        Returns
        -------
        Dask array
            (H, W) uint8, (H, W) bool, or the reduced (h, w, 3) uint8.
        """
        import dask.array

        image = dask.array.from_zarr(self.pixels(page, kind))
        return image.astype(bool) if kind == "ink" else image.transpose(1, 2, 0) if kind == "preview" else image

    def pixels(self, page: str, kind: str) -> Any:
        """The Zarr array itself, for reading a window quickly. The preview has its channels first."""
        if kind not in ARRAYS:
            raise UsageError(f"The images of a page are {', '.join(ARRAYS)}, not {kind!r}.")
        return self.array(self.record(page), kind)

    def array(self, record: PageRecord, name: str) -> Any:
        import zarr

        page, path = record.page, ARRAYS.get(name, name)
        if not has_image(record, name):
            raise UsageError(f"The store holds no {name} image of {page}; its master file is {record.source}.")
        # Zarr would read a missing chunk as blank paper.
        if lost := self.damaged_files(record, f"{path}/"):
            raise StoreError(f"The {name} image of {page} is damaged: {lost[0]} is missing or cut. {_MEND}")
        return zarr.open_array(f"{self.folder.url}/{self.page_folder(page)}/{path}", mode="r", zarr_format=3)

    def is_damaged(self, record: PageRecord) -> bool:
        """Reads the whole page, so that every checksum is tested."""
        try:
            return bool(self.damaged_files(record)) or not self.page(record.page)
        except StoreError:
            return True

    def read_image(self, page: str, kind: str) -> np.ndarray:
        """Whole: `grey` (H, W), `ink` (H, W, 0 or 1) or `preview` (h, w, RGB)."""
        with decoding(page, kind):
            pixels = self.pixels(page, kind)[...]
        return np.stack(list(pixels), axis=2) if kind == "preview" else pixels

    def damaged_files(self, record: PageRecord, prefix: str = "") -> list[str]:
        """Those of the page's files that are missing, or have another size than its record says."""
        folder = self.folder.path(self.page_folder(record.page))
        paths = {name: f"{folder}/{name}" for name in record.files if name.startswith(prefix)}
        if self.folder.is_local:
            sizes = {path: file.stat().st_size for path in paths.values() if (file := Path(path)).is_file()}
        else:  # One listing saves an object store a request for each file.
            found = self.folder.fs.find(f"{folder}/{prefix}", detail=True)
            sizes = {path: info["size"] for path, info in found.items()}
        return [name for name, path in paths.items() if sizes.get(path) != record.files[name]]

    def page(self, name: str) -> "Page":
        """Read everything about one page, as it was analyzed.

        Parameters
        ----------
        name : str

        Returns
        -------
        Page
        """
        from gpustroke.page import Page

        record = self.record(name)
        if not record.analyses:
            raise UsageError(f"The page {name!r} failed: {record.error}")
        if not record.has_results:
            log.warning("These results of %s are from before it failed: %s", name, record.error)
        tables = {table: self.columns(name, table) for table in record.rows}
        return Page(name, self._scan(record), self.read_image(name, "ink").view(bool), tables)


def read_attributes(folder: Folder) -> dict[str, Any] | None:
    """None where the root file is missing, damaged or another program's."""
    try:
        attributes = folder.read_json(ROOT_FILE)["attributes"]["gpustroke"]
        return attributes if attributes.keys() >= {"format_version", "settings"} else None
    except (StoreError, KeyError, TypeError, AttributeError):
        return None


def record_files(folder: Folder) -> Iterator[tuple[str, bytes]]:
    return folder.read_many(f"pages/{name}/{RECORD_FILE}" for name in folder.names("pages"))


def has_pages(folder: Folder) -> bool:
    return not folder.fs.isfile(folder.root) and any(record_files(folder))


def has_image(record: PageRecord, name: str) -> bool:
    """`name` is a kind of image, or the path of an array below the page's folder."""
    return f"{ARRAYS.get(name, name)}/zarr.json" in record.files


@contextmanager
def decoding(page: str, kind: str) -> Iterator[None]:
    """Explains the errors with which Zarr meets a wrong checksum or unreadable metadata."""
    try:
        yield
    except UsageError:  # a ValueError too, but no sign of damage
        raise
    except (RuntimeError, ValueError) as error:
        raise StoreError(f"The {kind} image of {page} is damaged ({error}). {_MEND}") from error


StoreLike: TypeAlias = Store | str | PathLike[str]


def open_store(store: StoreLike) -> Store:
    """Open what `analyze_collection` wrote.

    Parameters
    ----------
    store : Store, path or URL

    Returns
    -------
    Store
    """
    return store if isinstance(store, Store) else Store(store)
