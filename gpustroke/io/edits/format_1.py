"""Reads the edits of format 1 as the log has them now. Their files stay as they are, so a read-only store opens too.

A file of labels had one question. Corrected marks lay apart, below `edits/marks/<page's hash>/`: each had the mark's
whole box and one word, its kind or `rejected`, and held for the mark that overlapped that box by more than half.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from gpustroke.geometry.mark_boxes import SAME, overlaps
from gpustroke.io.edits.places import REJECTED, item_rows
from gpustroke.io.folder import Folder
from gpustroke.io.names import digest, page_folder
from gpustroke.io.parquet import decode_columns
from gpustroke.io.read.labels import LabelRow
from gpustroke.records import CORNERS, box_corners
from gpustroke.tables.marks import MARKS

_FOLDER = "edits/marks"


def corrected_pages(folder: Folder, question: str) -> list[str]:
    """The hashes of the pages whose corrections bear on this question."""
    return sorted(folder.names(_FOLDER)) if question in (MARKS.rejection, MARKS.correction) else []


@dataclass(frozen=True)
class Corrections:
    """What the files of the pages with these `hashes` answer to one question."""

    folder: Folder
    question: str
    hashes: frozenset[str]

    def pages(self) -> list[str]:
        return [file["page"] for page_hash in sorted(self.hashes) for file in self._files(page_hash)]

    def rows(self, page: str) -> list[LabelRow]:
        files = self._files(digest(page)) if self.hashes and digest(page) in self.hashes else []
        return _converted(self.folder, page, self.question, files) if files else []

    def _files(self, page_hash: str) -> list[dict[str, Any]]:
        names = sorted(name for name in self.folder.names(f"{_FOLDER}/{page_hash}") if name.endswith(".json"))
        return [self.folder.read_json(f"{_FOLDER}/{page_hash}/{name}") for name in names]


def _converted(folder: Folder, page: str, question: str, files: list[dict[str, Any]]) -> list[LabelRow]:
    boxes = _present_marks(folder, page)
    said: dict[int, str] = {}
    for edit in (edit for file in files for edit in file["edits"]):
        shares = overlaps(np.array([edit["box"]]), boxes)[0]
        if shares.max(initial=0) > SAME:
            number = int(shares.argmax())
        else:  # It is kept, clear of the present marks, for an analysis that finds its mark again.
            number = len(boxes)
            boxes = np.vstack([boxes, edit["box"]])
        if question == MARKS.rejection:
            said[number] = REJECTED if edit["kind"] == REJECTED else ""
        elif edit["kind"] != REJECTED:
            said[number] = edit["kind"] or ""
    columns = dict(zip(CORNERS, boxes.T, strict=True))
    return [row for number, label in said.items() if label for row in item_rows(page, columns, [number], label)]


def _present_marks(folder: Folder, page: str) -> np.ndarray:
    try:
        marks = decode_columns(folder.read(f"{page_folder(page)}/marks.parquet"), CORNERS)
    except FileNotFoundError:
        return np.empty((0, 4))
    return box_corners(marks)
