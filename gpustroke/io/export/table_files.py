"""Writes a table as CSV, Parquet or XLSX, piece by piece."""

from collections.abc import Iterable, Iterator
from itertools import chain
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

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
    writers = {".csv": _write_csv, ".parquet": _write_parquet, ".xlsx": _write_xlsx}
    if (suffix := Path(path).suffix.lower()) not in writers:
        raise UsageError(f"A table is written to a .csv, .parquet or .xlsx file, not to {path}.")
    rows = 0

    def counted() -> Iterator[pa.Table]:
        nonlocal rows
        for group in regrouped(batches):
            rows += len(group)
            yield group

    groups = counted()
    first = next(groups)
    with replacing(Path(path)) as partial:
        writers[suffix](partial, first.schema, (group.cast(first.schema) for group in chain([first], groups)))
    return rows


def _write_csv(path: Path, schema: pa.Schema, groups: Iterable[pa.Table]) -> None:
    with pyarrow.csv.CSVWriter(path, schema) as writer:
        for group in groups:
            writer.write_table(pa.table([_guarded(column) for column in group.columns], schema=schema))


def _guarded(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """A spreadsheet would run text that starts like a formula; an apostrophe keeps it text."""
    is_text = pa.types.is_string(column.type) or pa.types.is_large_string(column.type)
    return pc.replace_substring_regex(column, r"^([=+\-@\t\r])", r"'\1") if is_text else column


def _write_parquet(path: Path, schema: pa.Schema, groups: Iterable[pa.Table]) -> None:
    with pyarrow.parquet.ParquetWriter(path, schema) as writer:
        for group in groups:
            writer.write_table(group)


def _within_a_worksheet(groups: Iterable[pa.Table]) -> list[pa.Table]:
    """Reads them all first, since writing a full worksheet only to refuse the rest would take minutes."""
    taken, rows = [], 0
    for group in groups:
        taken.append(group)
        if (rows := rows + len(group)) > _XLSX_ROWS:
            raise UsageError(f"A worksheet holds {_XLSX_ROWS:,} rows, and this table has more. Use .csv or .parquet.")
    return taken


def _write_xlsx(path: Path, schema: pa.Schema, groups: Iterable[pa.Table]) -> None:
    import xlsxwriter

    groups = _within_a_worksheet(groups)
    options = {
        "constant_memory": True,
        "strings_to_formulas": False,
        "strings_to_urls": False,
        "nan_inf_to_errors": True,
    }
    with xlsxwriter.Workbook(path, options) as book:
        sheet, written = book.add_worksheet(), 0
        # Text in braces would become an array formula whatever the options say.
        sheet.add_write_handler(str, lambda target, *cell: target.write_string(*cell))
        sheet.write_row(0, 0, schema.names, book.add_format({"bold": True}))
        sheet.freeze_panes(1, 0)
        for group in groups:
            for row in zip(*(column.to_pylist() for column in group.columns), strict=True):
                written += 1
                sheet.write_row(written, 0, row)
