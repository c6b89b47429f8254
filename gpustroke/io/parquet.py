"""Columns to Parquet and back. Curves are lists of points, which Arrow keeps as flat arrays with offsets."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from gpustroke.records import Columns, Curves


def encode_table(columns: Columns) -> pa.Buffer:
    table, sink = (
        pa.table({name: _to_arrow(column) for name, column in columns.items()}),
        pa.BufferOutputStream(),
    )
    # Measured floats have no repeats for a dictionary to find, and little for a compressor.
    pq.write_table(
        table,
        sink,
        compression="none",
        use_dictionary=False,
        write_statistics=False,
        write_page_checksum=True,
    )
    return sink.getvalue()


def decode_table(content: bytes, names: Sequence[str] | None) -> pa.Table:
    """The named columns, or all flat ones."""
    file = pq.ParquetFile(pa.BufferReader(content), page_checksum_verification=True)
    flat = [field.name for field in file.schema_arrow if not pa.types.is_nested(field.type)]
    return file.read(flat if names is None else list(names), use_threads=False)


def decode_columns(content: bytes, names: Sequence[str] | None) -> Columns:
    """The named columns, or all of them, as they were before `encode_table`."""
    table = decode_table(content, pq.read_schema(pa.BufferReader(content)).names if names is None else names)
    return {name: _from_arrow(table[name].combine_chunks()) for name in table.column_names}


def _to_arrow(column: np.ndarray | Curves) -> pa.Array:
    if isinstance(column, Curves):
        return pa.LargeListArray.from_arrays(column.offsets, _to_arrow(column.points))
    if column.ndim == 2:
        return pa.FixedSizeListArray.from_arrays(column.ravel(), column.shape[1])
    if column.dtype.kind in "OU":
        return pa.array(column, pa.string())
    return pa.array(column, mask=np.isnan(column) if column.dtype.kind == "f" else None)


def _from_arrow(column: pa.Array) -> np.ndarray | Curves:
    if pa.types.is_large_list(column.type):
        return Curves(np.asarray(_from_arrow(column.flatten())), column.offsets.to_numpy().copy())
    if pa.types.is_fixed_size_list(column.type):
        return np.array(column.flatten()).reshape(-1, column.type.list_size)
    return np.array(column)
