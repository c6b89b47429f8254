"""Which of the rows that were saved for a page still hold."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from typing import TypeAlias

import numpy as np

from gpustroke.io.edits import format_1
from gpustroke.io.edits.places import Amendment, label_row
from gpustroke.io.read.labels import LabelRow

Box: TypeAlias = tuple[float, ...]


class InForce(Mapping[str, list[LabelRow]]):
    """Rows by page. A page's are worked out when they are asked for, since most actions concern one page."""

    def __init__(self, given: dict[str, list[LabelRow]], earlier: format_1.Corrections) -> None:
        self._given, self._earlier = given, earlier
        self._kept: dict[str, list[LabelRow]] = {}

    def __getitem__(self, page: str) -> list[LabelRow]:
        if page not in self._kept:
            rows = self._earlier.rows(page) + self._given.get(page, [])
            self._kept[page] = rows and in_force_on_page(rows)
        if not self._kept[page]:
            raise KeyError(page)
        return self._kept[page]

    def __iter__(self) -> Iterator[str]:
        return (page for page in dict.fromkeys([*self._earlier.pages(), *self._given]) if page in self)

    def __len__(self) -> int:
        return sum(1 for _ in self)


def in_force_on_page(rows: list[LabelRow]) -> list[LabelRow]:
    """A page's label stands before its boxes, so that naming many pages at once wipes out no finer work."""
    kept: dict[Box | None, LabelRow] = {}
    # Restoring a region asks thousands of times which of thousands of boxes meet one.
    boxes = [row.box for row in rows if row.box and row.label]
    corners = np.array(boxes).T.copy() if boxes else np.empty((4, 0))

    def takes_back(box: Box) -> bool:
        """Whether an empty label in this box meets any label in force."""
        left, top, right, bottom = corners
        met = np.flatnonzero((left <= box[2]) & (top <= box[3]) & (box[0] <= right) & (box[1] <= bottom))
        return None in kept or any(kept[boxes[n]].label for n in met if boxes[n] in kept)

    def keep_anew(others: Iterable[LabelRow]) -> None:
        """Without the empty labels that have nothing before them to take back."""
        for other in others:
            if other.label or takes_back(other.box or ()):
                kept[other.box] = other

    for row in rows:
        if isinstance(row, Amendment):
            if row.label and row.box in kept:
                kept[row.box] = label_row(row.page, row.label, row.group, row.box)
            else:
                kept.pop(row.box, None)
            continue
        if (replaced := kept.pop(row.box, None)) and row.label:
            row = replace(row, group=row.group or replaced.group)
        if row.box is None:
            parts, kept = list(kept.values()), {}
            keep_anew(parts)
            kept = {None: row, **kept} if row.label else kept
        else:
            keep_anew([row])
    parts, kept = list(kept.values()), {}
    keep_anew(parts)
    return list(kept.values())
