"""Writes a table as CSV, Parquet or XLSX, piece by piece."""

import io
import traceback
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import chain, count
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
import pyarrow.parquet

from gpustroke.errors import UsageError
from gpustroke.io.folder import replacing
from gpustroke.io.parquet import regrouped

if TYPE_CHECKING:
    import pandas as pd

_XLSX_ROWS = 1_048_575


def write_table(frame: "pd.DataFrame", path: str | PathLike[str]) -> int:
    """Write a table so that its text stays text in a spreadsheet.

    Parameters
    ----------
    frame : DataFrame
    path : path
        A .csv, .parquet or .xlsx file.

    Returns
    -------
    int
        The number of rows.
    """
    return write_batches([pa.Table.from_pandas(frame, preserve_index=False)], path)


def write_batches(batches: Iterable[pa.Table], path: str | PathLike[str]) -> int:
    writers: dict[str, Any] = {
        ".csv": pyarrow.csv.CSVWriter,
        ".parquet": pyarrow.parquet.ParquetWriter,
        ".xlsx": _xlsx_writer,
    }
    if (suffix := Path(path).suffix.lower()) not in writers:
        raise UsageError(f"A table is written to a .csv, .parquet or .xlsx file, not to {path}.")
    groups = iter(_within_a_worksheet(regrouped(batches))) if suffix == ".xlsx" else regrouped(batches)
    first, rows = next(groups), 0
    with replacing(Path(path)) as partial, writers[suffix](partial, first.schema) as writer:
        for group in (group.cast(first.schema) for group in chain([first], groups)):
            columns = list(map(_guarded, group.columns)) if suffix == ".csv" else group.columns
            writer.write_table(pa.table(columns, schema=first.schema))
            rows += len(group)
    return rows


def _guarded(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """A spreadsheet would run text that starts like a formula; an apostrophe keeps it text."""
    is_text = pa.types.is_string(column.type) or pa.types.is_large_string(column.type)
    return pc.replace_substring_regex(column, r"^([=+\-@\t\r])", r"'\1") if is_text else column


def _within_a_worksheet(groups: Iterable[pa.Table]) -> list[pa.Table]:
    """Reads them all first, since writing a full worksheet only to refuse the rest would take minutes."""
    taken, rows = [], 0
    for group in groups:
        taken.append(group)
        if (rows := rows + len(group)) > _XLSX_ROWS:
            raise UsageError(f"A worksheet holds {_XLSX_ROWS:,} rows, and this table has more. Use .csv or .parquet.")
    return taken


@contextmanager
def _xlsx_writer(path: Path, schema: pa.Schema) -> Iterator["_Worksheet"]:
    import xlsxwriter

    # The rows wait beside the workbook, since the system's temporary folder is often small. The archive is made in
    # memory, since one that could not be written would complain again when it is collected.
    with TemporaryDirectory(prefix=".", dir=path.parent, ignore_cleanup_errors=True) as scratch:
        options = {"constant_memory": True, "tmpdir": scratch, "use_zip64": True, "nan_inf_to_errors": True}
        book = xlsxwriter.Workbook(archive := io.BytesIO(), options)
        sheet = _Worksheet(book, schema.names)
        try:
            yield sheet
            book.close()
        except xlsxwriter.exceptions.FileCreateError as error:
            cause = error.args[0]
            traceback.clear_frames(cause.__traceback__)  # which closes the archive while that is still possible
            raise cause from None
        finally:
            sheet.release()
    path.write_bytes(archive.getbuffer())


class _Worksheet:
    def __init__(self, book: Any, names: list[str]) -> None:
        self._sheet, self._rows = book.add_worksheet(), count(1)
        # No text may become a formula or a link. Text in braces would, whatever the workbook's options say.
        self._sheet.add_write_handler(str, lambda target, *cell: target.write_string(*cell))
        self._sheet.write_row(0, 0, names, book.add_format({"bold": True}))
        self._sheet.freeze_panes(1, 0)

    def write_table(self, group: pa.Table) -> None:
        for row in zip(*(column.to_pylist() for column in group.columns), strict=True):
            self._sheet.write_row(next(self._rows), 0, row)

    def release(self) -> None:
        """After an error its files are still open, and Windows would not delete them."""
        for file in (self._sheet.row_data_fh, self._sheet.fh):
            with suppress(OSError):
                file.close()
