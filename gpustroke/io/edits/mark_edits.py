"""A user's corrections to marks, below `edits/marks/` in the store.

Each names a box on a page and not a mark's number, so that it outlives a new analysis. Each call writes
a file of its own, so that two people who correct one page lose nothing.
"""

import time
import uuid
from collections.abc import Iterable
from dataclasses import asdict, dataclass

import numpy as np
import pyarrow as pa

from gpustroke.errors import StoreError
from gpustroke.geometry.mark_boxes import SAME, overlaps
from gpustroke.io.folder import Folder
from gpustroke.io.names import digest, page_folder
from gpustroke.io.parquet import decode_columns
from gpustroke.records import CORNERS, Columns

FORMAT_VERSION = 1
REJECTED = "rejected"
TABLES = ("marks", "mark_strokes")


@dataclass(frozen=True)
class MarkEdit:
    """`kind` is the mark's true kind, or `rejected`, or None to take back what earlier edits said."""

    box: list[int]
    kind: str | None


def _edits_folder(page: str) -> str:
    return f"edits/marks/{digest(page)}"


def write_edits(folder: Folder, page: str, edits: Iterable[MarkEdit]) -> None:
    content = {"format_version": FORMAT_VERSION, "page": page, "edits": [asdict(edit) for edit in edits]}
    folder.write_json(f"{_edits_folder(page)}/{time.time_ns():020}-{uuid.uuid4().hex[:8]}.json", content)


def read_edits(folder: Folder, page: str) -> list[MarkEdit]:
    """The oldest first."""
    edits = []
    for name in sorted(name for name in folder.names(_edits_folder(page)) if name.endswith(".json")):
        content = folder.read_json(f"{_edits_folder(page)}/{name}")
        if content["format_version"] > FORMAT_VERSION:
            raise StoreError(f"The corrections of {page} were written by a newer gpustroke. Upgrade to read them.")
        edits += [MarkEdit(**edit) for edit in content["edits"]]
    return edits


def edited_rows(edits: list[MarkEdit], marks: Columns) -> np.ndarray:
    """For each edit the row of the mark that it now falls on, or -1."""
    boxes = np.column_stack([marks[corner] for corner in CORNERS])
    shares = overlaps(np.array([edit.box for edit in edits]).reshape(-1, 4), boxes)
    return np.column_stack([np.full(len(edits), SAME), shares]).argmax(axis=1) - 1


def corrected_kinds(edits: list[MarkEdit], marks: Columns) -> np.ndarray:
    """The kind of each mark as analyzed, or as the last edit on it says."""
    kinds = marks["kind"].astype(object)
    for edit, row in zip(edits, edited_rows(edits, marks) if edits else (), strict=True):
        if row >= 0:
            kinds[row] = edit.kind or marks["kind"][row]
    return kinds


def apply_edits(folder: Folder, page: str, name: str, table: pa.Table) -> pa.Table:
    """One page's stored table `name`, with any of its columns, less its rejected marks and with their true kinds."""
    if name not in TABLES or not (edits := read_edits(folder, page)):
        return table
    marks = decode_columns(folder.read(f"{page_folder(page)}/marks.parquet"), ["kind", *CORNERS])
    kinds = corrected_kinds(edits, marks)
    if name == "mark_strokes":
        kinds = kinds[decode_columns(folder.read(f"{page_folder(page)}/{name}.parquet"), ["mark"])["mark"]]
    elif "kind" in table.column_names:
        table = table.set_column(table.column_names.index("kind"), "kind", pa.array(kinds, pa.string()))
    return table.filter(pa.array(kinds != REJECTED, pa.bool_()))
