"""The cells of an XLSX workbook, as text."""

import warnings
from pathlib import Path
from typing import Any
from zipfile import BadZipFile, ZipFile

import openpyxl

from gpustroke.errors import UsageError

_STRICT_NAMESPACE = b"http://purl.oclc.org/ooxml/"
_NO_RESULT = "#UNCALCULATED!"  # A program that writes formulas need not store their results.


def read_sheets(path: Path) -> list[list[list[str]]]:
    """The rows of each sheet, the visible sheets first."""
    try:
        with ZipFile(path) as archive:
            is_strict = _STRICT_NAMESPACE in archive.read("_rels/.rels")
        if not is_strict:
            with warnings.catch_warnings(action="ignore"):
                results, formulas = (openpyxl.load_workbook(path, data_only=only) for only in (True, False))
    except (BadZipFile, KeyError, SyntaxError, TypeError, ValueError) as error:
        raise UsageError(f"Cannot read {path}: {error}. Save it as an Excel Workbook, without a password.") from None
    if is_strict:
        raise UsageError(f"{path} is a Strict Open XML Spreadsheet. Save it as an ordinary workbook (.xlsx).")
    sheets = sorted(results.worksheets, key=lambda sheet: sheet.sheet_state != "visible")
    return [_rows(sheet, formulas[sheet.title]) for sheet in sheets]


def _rows(sheet: Any, formulas: Any) -> list[list[str]]:
    """A merged cell holds for all its rows. Across columns it is a heading, and stands in the first alone."""
    rows = [[_text(cell, formulas) for cell in row] for row in sheet.iter_rows()]
    for merged in sheet.merged_cells.ranges:
        column = merged.min_col - 1
        for row in rows[merged.min_row : merged.max_row]:
            row[column] = rows[merged.min_row - 1][column]
    return rows


def _text(cell: Any, formulas: Any) -> str:
    if cell.value is not None:
        return str(cell.value)
    # A formula whose result is an empty text has another type.
    is_uncalculated = cell.data_type == "n" and formulas.cell(cell.row, cell.column).data_type == "f"
    return _NO_RESULT if is_uncalculated else ""
