"""A table as XLSX: a sheet with its name, in digits fit to read, and a sheet that says what its columns mean."""

import io
import math
import re
import traceback
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pyarrow as pa

from gpustroke.errors import UsageError
from gpustroke.io.export.dictionary import described_table, table_columns

_MOST_ROWS = 1_048_575
_SHOWN_DIGITS, _MOST_DECIMALS = 3, 6
_LEAST_WIDTH, _MOST_WIDTH, _ROWS_MEASURED = 8, 60, 1000


def within_a_worksheet(groups: Iterable[pa.Table]) -> list[pa.Table]:
    """Reads them all first, since writing a full worksheet only to refuse the rest would take minutes."""
    taken, rows = [], 0
    for group in groups:
        taken.append(group)
        if (rows := rows + len(group)) > _MOST_ROWS:
            raise UsageError(f"A worksheet holds {_MOST_ROWS:,} rows, and this table has more. Use .csv or .parquet.")
    return taken


@contextmanager
def workbook_writer(path: Path, first: pa.Table, name: str | None) -> Iterator["Worksheet"]:
    """The `first` rows set the columns' widths and digits. A table without a `name` is known by its columns."""
    import xlsxwriter

    # The rows wait beside the workbook, since the system's temporary folder is often small. The archive is made in
    # memory, since one that could not be written would complain again when it is collected.
    with TemporaryDirectory(prefix=".", dir=path.parent, ignore_cleanup_errors=True) as scratch:
        options = {"constant_memory": True, "tmpdir": scratch, "use_zip64": True, "nan_inf_to_errors": True}
        book = xlsxwriter.Workbook(archive := io.BytesIO(), options)
        table = described_table(first.column_names, name)
        try:
            sheet = Worksheet(book, name or (table.name if table else "table"), first)
            yield sheet
            sheet.finish()
            if table:
                _add_meanings(book, table.about, first.column_names, list(table_columns(table)))
            book.close()
        except xlsxwriter.exceptions.FileCreateError as error:
            cause = error.args[0]
            traceback.clear_frames(cause.__traceback__)  # which closes the archive while that is still possible
            raise cause from None
        finally:
            _release(book)
    path.write_bytes(archive.getbuffer())


def _add_meanings(book: Any, about: str, names: Sequence[str], columns: Sequence[tuple[str, str, str]]) -> None:
    known = {name: (unit, meaning) for name, unit, meaning in columns}
    rows = [(name, *known.get(name, ("", ""))) for name in names]
    meanings = pa.table(list(zip(*rows, strict=True)), names=["column", "unit", "meaning"])
    sheet = Worksheet(book, "columns", meanings, most_width=2 * _MOST_WIDTH)
    sheet.write_table(meanings)
    sheet.write_rows([(), ("", "", about), ("", "", "An empty cell could not be measured.")])


def _release(book: Any) -> None:
    """After an error its files are still open, and Windows would not delete them."""
    for file in (file for sheet in book.worksheets() for file in (sheet.row_data_fh, sheet.fh)):
        with suppress(OSError):
            file.close()


class Worksheet:
    def __init__(self, book: Any, name: str, first: pa.Table, most_width: int = _MOST_WIDTH) -> None:
        self._sheet = book.add_worksheet(re.sub(r"[][:*?/\\']", "_", name)[:31])
        self._rows, self._columns = count(1), first.num_columns
        # No text may become a formula or a link. Text in braces would, whatever the workbook's options say.
        self._sheet.add_write_handler(str, lambda target, *cell: target.write_string(*cell) if cell[2] else 0)
        for place, (title, column) in enumerate(zip(first.column_names, first.columns, strict=True)):
            is_number = pa.types.is_floating(column.type)
            texts = [] if is_number else [str(value) for value in column[:_ROWS_MEASURED].drop_null().to_pylist()]
            width = min(most_width, max(_LEAST_WIDTH, len(title) + 2, *map(len, texts)) + 2)
            digits = book.add_format({"num_format": _number_format(column.to_numpy())}) if is_number else None
            self._sheet.set_column(place, place, width, digits)
        self._sheet.write_row(0, 0, first.column_names, book.add_format({"bold": True, "bottom": 1}))
        self._sheet.freeze_panes(1, 1)

    def write_table(self, group: pa.Table) -> None:
        self.write_rows(zip(*map(_values, group.columns), strict=True))

    def write_rows(self, rows: Iterable[Sequence[Any]]) -> None:
        for row in rows:
            self._sheet.write_row(next(self._rows), 0, row)

    def finish(self) -> None:
        if self._columns:
            self._sheet.autofilter(0, 0, next(self._rows) - 1, self._columns - 1)


def _values(column: pa.ChunkedArray) -> list[Any]:
    """A spreadsheet has only 64 bits, in which the 0.3 of 32 bits would read 0.300000011920929."""
    return (column.cast(pa.string()).cast(pa.float64()) if column.type == pa.float32() else column).to_pylist()


def _number_format(values: np.ndarray) -> str:
    """So many decimals that the column's usual value shows three digits, and its least one is not 0."""
    sizes = np.abs(values[np.isfinite(values) & (values != 0)])
    if not len(sizes):
        return "General"
    if (sizes == np.rint(sizes)).all():
        return "0"
    decimals = max(1, _SHOWN_DIGITS - 1 - math.floor(math.log10(np.median(sizes))))
    if decimals > _MOST_DECIMALS:
        return "0.00E+00"
    least = f"{10.0**-decimals / 2:.{decimals + 1}f}"
    return f"[>={least}]0.{'0' * decimals};[<=-{least}]-0.{'0' * decimals};General"
