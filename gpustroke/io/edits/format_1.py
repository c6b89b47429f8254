"""Reads the edits of format 1 as the log has them now. Their files stay as they are, so a read-only store opens too.

A file of labels had one question. Corrected marks lay apart, below `edits/marks/<page's hash>/`: each had the mark's
whole box and one word, its kind or `rejected`, and held for the mark that overlapped that box by more than half.
"""

import json
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from gpustroke.geometry.mark_boxes import SAME, overlaps
from gpustroke.io.edits.moves import Move, is_shelf, present_box, present_name
from gpustroke.io.edits.places import REJECTED, item_rows
from gpustroke.io.folder import Folder
from gpustroke.io.names import digest, page_folder
from gpustroke.io.parquet import decode_columns
from gpustroke.io.read.labels import LabelRow
from gpustroke.records import CORNERS, box_corners
from gpustroke.tables.marks import MARKS

_FOLDER = "edits/marks"
_QUESTIONS = (MARKS.rejection, MARKS.correction)


def corrected_pages(folder: Folder, question: str) -> list[str]:
    """The hashes of the pages whose corrections bear on this question."""
    return sorted(folder.names(_FOLDER)) if question in _QUESTIONS else []


class Corrections:
    """What the files of the pages with these `hashes` answer to one question."""

    def __init__(self, folder: Folder, question: str, hashes: list[str], moves: Mapping[str, Move]) -> None:
        self._folder, self._question, self._moves = folder, question, moves
        # By the hash of the present name. Only the pages that moved are known without reading their files.
        names = {old for move in moves.values() for old in move.pages} if hashes else set()
        moved = {digest(name): present_name(name, "", moves) for name in names}
        self._moved = {page_hash: moved[page_hash] for page_hash in hashes if page_hash in moved}
        self._hashes = {digest(self._moved[each]) if each in self._moved else each: each for each in hashes}

    def pages(self) -> list[str]:
        return [
            self._moved.get(page_hash, file["page"])
            for page_hash in self._hashes.values()
            for file in _files(self._folder, page_hash)
        ]

    def rows(self, page: str) -> list[LabelRow]:
        page_hash = self._hashes and self._hashes.get(digest(page))
        if not page_hash or is_shelf(page):
            return []
        return _converted(self._folder, page, self._question, _files(self._folder, page_hash), self._moves)


def entries(folder: Folder, moves: Mapping[str, Move]) -> Iterator[tuple[str, dict[str, list[LabelRow]]]]:
    """Each page's corrections as an entry of the log, with a name that puts it before all others."""
    for page_hash in folder.names(_FOLDER):
        if files := _files(folder, page_hash):
            page = present_name(files[0]["page"], "", moves)
            name = f"{0:020}-{digest(json.dumps(files))[:8]}.json"
            yield name, {question: _converted(folder, page, question, files, moves) for question in _QUESTIONS}


def _files(folder: Folder, page_hash: str) -> list[dict[str, Any]]:
    names = sorted(name for name in folder.names(f"{_FOLDER}/{page_hash}") if name.endswith(".json"))
    return [folder.read_json(f"{_FOLDER}/{page_hash}/{name}") for name in names]


def _converted(
    folder: Folder, page: str, question: str, files: list[dict[str, Any]], moves: Mapping[str, Move]
) -> list[LabelRow]:
    boxes = _present_marks(folder, page)
    said: dict[int, str] = {}
    for edit in (edit for file in files for edit in file["edits"]):
        box = present_box(edit["box"], files[0]["page"], "", moves)
        shares = overlaps(np.array([box]), boxes)[0]
        if shares.max(initial=0) > SAME:
            number = int(shares.argmax())
        else:  # It is kept, clear of the present marks, for an analysis that finds its mark again.
            number = len(boxes)
            boxes = np.vstack([boxes, box])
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
