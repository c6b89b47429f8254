"""Columns to Parquet and back.

A curve is one binary cell of its points, as in GeoParquet. Arrow keeps those as a flat array with offsets,
and Parquet writes them ten times faster than lists.
"""

import json
import math
from collections.abc import Iterable, Iterator, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from gpustroke.records import Columns, Curves

_ROWS_A_GROUP = 10_000  # bounds the writer's buffers on a very large page
_ROWS_REGROUPED, _BATCHES_REGROUPED = 100_000, 1000


def encode_table(columns: Columns) -> pa.Buffer:
    arrays = [_to_arrow(column) for column in columns.values()]
    fields = [
        pa.field(name, array.type, metadata=_point_format(column.points) if isinstance(column, Curves) else None)
        for (name, column), array in zip(columns.items(), arrays, strict=True)
    ]
    table, sink = pa.table(arrays, schema=pa.schema(fields)), pa.BufferOutputStream()
    pq.write_table(
        table,
        sink,
        _ROWS_A_GROUP,
        compression="zstd",
        compression_level=2,
        use_dictionary=[field.name for field in fields if pa.types.is_string(field.type)],
        column_encoding={field.name: encoding for field in fields if (encoding := _encoding(field.type))},
        write_statistics=False,
        write_page_checksum=True,
    )
    return sink.getvalue()


def _encoding(kind: pa.DataType) -> str | None:
    """Numbers of rows rise in small steps, and rounded floats have bytes that are all 0."""
    if pa.types.is_integer(kind):
        return "DELTA_BINARY_PACKED"
    return "BYTE_STREAM_SPLIT" if pa.types.is_floating(kind) else None


def _open(content: bytes) -> pq.ParquetFile:
    return pq.ParquetFile(pa.BufferReader(content), page_checksum_verification=True)


def decode_table(content: bytes, names: Sequence[str] | None) -> pa.Table:
    """The named columns, or all flat ones."""
    file = _open(content)
    if names is None:
        fields = file.schema_arrow
        names = [f.name for f in fields if not (pa.types.is_nested(f.type) or pa.types.is_large_binary(f.type))]
    return file.read(list(names), use_threads=False)


def decode_columns(content: bytes, names: Sequence[str] | None) -> Columns:
    """The named columns, or all of them, as they were before `encode_table`."""
    table = _open(content).read(None if names is None else list(names), use_threads=False)
    return {field.name: _from_arrow(table[field.name].combine_chunks(), field) for field in table.schema}


def regrouped(batches: Iterable[pa.Table]) -> Iterator[pa.Table]:
    """A page's few rows would make poor row groups, and in memory take less room than their description."""
    waiting, rows = [], 0
    for batch in batches:
        waiting.append(batch)
        rows += len(batch)
        if rows >= _ROWS_REGROUPED or len(waiting) == _BATCHES_REGROUPED:
            yield pa.concat_tables(waiting, promote_options="permissive").combine_chunks()
            waiting, rows = [], 0
    if waiting:
        yield pa.concat_tables(waiting, promote_options="permissive").combine_chunks()


def _point_format(points: np.ndarray) -> dict[str, str]:
    return {"dtype": points.dtype.str, "point_shape": json.dumps(points.shape[1:])}


def _to_arrow(column: np.ndarray | Curves) -> pa.Array:
    if isinstance(column, Curves):
        points = np.ascontiguousarray(column.points)
        offsets = column.offsets.astype(np.int64) * (points.itemsize * math.prod(points.shape[1:]))
        buffers = [None, pa.py_buffer(offsets), pa.py_buffer(points.ravel())]
        return pa.Array.from_buffers(pa.large_binary(), len(column), buffers)
    if column.ndim == 2:
        return pa.FixedSizeListArray.from_arrays(column.ravel(), column.shape[1])
    if column.dtype.kind in "OU":
        return pa.array(column, pa.string())
    return pa.array(column, mask=np.isnan(column) if column.dtype.kind == "f" else None)


def _from_arrow(column: pa.Array, field: pa.Field) -> np.ndarray | Curves:
    if pa.types.is_large_binary(column.type):
        point = np.dtype((field.metadata[b"dtype"].decode(), tuple(json.loads(field.metadata[b"point_shape"]))))
        _, offsets, values = column.buffers()
        starts = np.frombuffer(offsets, np.int64, len(column) + 1) // point.itemsize
        return Curves(np.frombuffer(values or b"", point, starts[-1]).copy(), starts)
    if pa.types.is_fixed_size_list(column.type):
        return np.array(column.flatten()).reshape(-1, column.type.list_size)
    return np.array(column)
