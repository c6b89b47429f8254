"""Measures the marks and initials that users drew in, from the stored image, and keeps that below `index/drawn/`."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from pkgutil import resolve_name
from typing import Any

import numpy as np
import pyarrow as pa

from gpustroke.io.folder import Folder
from gpustroke.io.names import digest
from gpustroke.io.parquet import decode_columns, encode_table
from gpustroke.io.store.page_record import PageRecord
from gpustroke.records import CORNERS, Columns, Curves, Scan, Tables, joined_rows, take_rows
from gpustroke.tables import declared_tables
from gpustroke.tables.declarations import Table


def measure_drawn(
    folder: Folder,
    record: PageRecord,
    table: Table,
    boxes: np.ndarray,
    read_scan: Callable[[], Scan],
    settings: Mapping[str, Any],
) -> Columns:
    """The rows of `table` for what lies in these boxes. A box that holds no ink has a row with its place alone."""
    whole = declared_tables()[table.parent or table.name]
    root = f"index/drawn/{digest(record.page)}/{whole.name}"
    state = digest(repr((record.stamp, record.files, record.dpi, boxes.tolist())))
    with suppress(OSError, pa.ArrowInvalid):
        return decode_columns(folder.read(f"{root}/{state}/{table.name}.parquet"), None)
    boxes = boxes.clip(0, np.tile([record.width or 1, record.height or 1], 2) - 1)
    tables: Tables = resolve_name(str(whole.measure))(_in_colour(read_scan(), record), settings, boxes)
    tables[whole.name] = _one_for_each_box(tables[whole.name], whole.noun, boxes)
    with suppress(OSError):  # A store that cannot be written is measured each time.
        folder.remove(root)
        for name, columns in tables.items():
            folder.write(f"{root}/{state}/{name}.parquet", encode_table(columns))
    return tables[table.name]


def _in_colour(scan: Scan, record: PageRecord) -> Scan:
    from gpustroke.pictures.overlay import enlarged, with_hues

    shape = record.height or 0, record.width or 0
    grey = enlarged(scan.preview, scan.preview_factor, shape) if scan.grey is None else scan.grey
    return replace(scan, grey=grey, colour=with_hues(grey, scan.preview))


def _one_for_each_box(measured: Columns, number: str, boxes: np.ndarray) -> Columns:
    """`measured` has the place of each row's box in its column `number`."""
    rows = np.full(len(boxes), len(measured[number]))
    rows[measured[number]] = np.arange(len(measured[number]))
    if len(measured[number]) < len(boxes):
        measured = joined_rows([measured, {name: _unmeasured(column) for name, column in measured.items()}])
    corners = dict(zip(CORNERS, boxes.T.astype(np.int32), strict=True))
    return take_rows(measured, rows) | {number: np.arange(len(boxes), dtype=np.int32)} | corners


def _unmeasured(column: np.ndarray | Curves) -> np.ndarray | Curves:
    if isinstance(column, Curves):
        return Curves.from_counts(column.points[:0], np.zeros(1, int))
    if column.dtype.kind in "OU":
        return np.array([""], object)
    is_packed = column.ndim > 1 and column.dtype.kind != "f"
    return np.zeros((1, *column.shape[1:]), column.dtype) if is_packed else np.full((1, *column.shape[1:]), np.nan, "f")
