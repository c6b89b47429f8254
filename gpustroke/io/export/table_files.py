"""Writes a table as CSV, Parquet or XLSX, piece by piece."""

from collections.abc import Iterable
from itertools import chain
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
import pyarrow.parquet

from gpustroke.errors import UsageError
from gpustroke.io.export.workbooks import within_a_worksheet, workbook_writer
from gpustroke.io.folder import replacing
from gpustroke.io.parquet import regrouped

if TYPE_CHECKING:
    import pandas as pd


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


def write_batches(batches: Iterable[pa.Table], path: str | PathLike[str], name: str | None = None) -> int:
    """`name` is the table's, for a workbook's sheet."""
    writers: dict[str, Any] = {
        ".csv": lambda file, first: pyarrow.csv.CSVWriter(file, first.schema),
        ".parquet": lambda file, first: pyarrow.parquet.ParquetWriter(file, first.schema),
        ".xlsx": lambda file, first: workbook_writer(file, first, name),
    }
    if (suffix := Path(path).suffix.lower()) not in writers:
        raise UsageError(f"A table is written to a .csv, .parquet or .xlsx file, not to {path}.")
    groups = iter(within_a_worksheet(regrouped(batches))) if suffix == ".xlsx" else regrouped(batches)
    first, rows = next(groups), 0
    with replacing(Path(path)) as partial, writers[suffix](partial, first) as writer:
        for group in (group.cast(first.schema) for group in chain([first], groups)):
            columns = list(map(_guarded, group.columns)) if suffix == ".csv" else group.columns
            writer.write_table(pa.table(columns, schema=first.schema))
            rows += len(group)
    return rows


def _guarded(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """A spreadsheet would run text that starts like a formula; an apostrophe keeps it text."""
    is_text = pa.types.is_string(column.type) or pa.types.is_large_string(column.type)
    return pc.replace_substring_regex(column, r"^([=+\-@\t\r])", r"'\1") if is_text else column
