"""Reads a table that a user typed: CSV with any usual separator, or XLSX."""

import csv
import io
import unicodedata
from collections.abc import Sequence
from os import PathLike
from pathlib import Path

from gpustroke.errors import UsageError

Row = tuple[int, dict[str, str]]


def read_rows(path: str | PathLike[str], required: Sequence[str]) -> list[Row]:
    """The rows below the header that has the `required` columns, with their line numbers.

    Headers are in lower case, cells are stripped, and empty rows are left out.
    """
    for lines in _readings(Path(path)):
        for place, line in enumerate(lines):
            header = [cell.strip().casefold() for cell in line]
            if set(required) <= set(header):
                return _closed(path, _rows(path, header, lines, place), required)
    wanted = f"columns {', '.join(required[:-1])} and" if len(required) > 1 else "column"
    raise UsageError(f"{path} has no header row with the {wanted} {required[-1]}.")


def _readings(path: Path) -> list[list[list[str]]]:
    """The cells for each sheet of a workbook, or for each separator that a text might use."""
    try:
        if path.suffix.lower() in (".xlsx", ".xlsm"):
            from gpustroke.io.read.workbooks import read_sheets

            return read_sheets(path)
        text = path.read_text(encoding="utf-8-sig")
        return [list(csv.reader(io.StringIO(text), delimiter=mark, skipinitialspace=True)) for mark in ",;\t|"]
    except UnicodeDecodeError:
        raise UsageError(f"{path} is not UTF-8 text. Save it as 'CSV UTF-8' or as .xlsx.") from None
    except (OSError, csv.Error) as error:
        raise UsageError(f"Cannot read {path}: {getattr(error, 'strerror', None) or error}") from None


def _rows(path: str | PathLike[str], header: list[str], lines: list[list[str]], header_place: int) -> list[Row]:
    if doubled := {name for name in header if name and header.count(name) > 1}:
        raise UsageError(f"{path} has two columns named {doubled.pop()!r}. Keep one.")
    rows = []
    for number, line in enumerate(lines[header_place + 1 :], header_place + 2):
        cells = [_unguarded(unicodedata.normalize("NFC", cell).replace("\0", "").strip()) for cell in line]
        if any(cells[len(header) :]):
            raise UsageError(f"{path}, line {number}: more cells than columns. Quote a value that holds a separator.")
        if any(cells) and [cell.casefold() for cell in cells] != header:
            rows.append((number, dict(zip(header, cells + [""] * len(header), strict=False))))
    return rows


def _closed(path: str | PathLike[str], rows: list[Row], required: Sequence[str]) -> list[Row]:
    """A quotation mark that is never closed would swallow the rows below it."""
    for number, cells in rows:
        if any("\n" in cells[name] for name in required):
            raise UsageError(f"{path}, line {number}: a cell runs over several lines. Is a quotation mark missing?")
    return rows


def _unguarded(cell: str) -> str:
    """Undo the apostrophe with which a CSV export keeps text from being run as a formula."""
    return cell[1:] if cell.startswith(("'=", "'+", "'-", "'@")) else cell
