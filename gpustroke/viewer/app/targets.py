"""What a user has selected: pages, regions and items."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from gpustroke.errors import UsageError
from gpustroke.viewer.app import items
from gpustroke.viewer.app.pages import StoredPage
from gpustroke.viewer.app.workspace import Workspace


@dataclass(frozen=True)
class Target:
    """A whole page, a `box` on it, or the item `number` of a `table`, which lies at `place`.

    `version` is that of the page as the user saw it. A box that `is_saved` stands for the label that has this box.
    """

    page: str
    box: tuple[float, ...] | None = None
    table: str | None = None
    number: int = 0
    place: tuple[float, ...] | None = None
    version: str | None = None
    is_saved: bool = False

    @classmethod
    def parse(cls, given: Any) -> "Target":
        try:
            box = _numbers(given["box"], 4) if "box" in given and "table" not in given else None
            place = _numbers([given["x"], given["y"]], 2) if "x" in given else None
            table, number = str(given["table"]) if "table" in given else None, int(given.get("number", 0))
            box = box and (min(box[::2]), min(box[1::2]), max(box[::2]), max(box[1::2]))
            return cls(str(given["page"]), box, table, number, place, given.get("v"), bool(given.get("saved")))
        except (KeyError, TypeError, ValueError, AttributeError, OverflowError):
            raise UsageError("A selection names a page, and perhaps a box of four numbers or an item.") from None

    def row(self, page: StoredPage) -> int:
        return items.locate(page, self.table or "", self.number, self.place)


def _numbers(values: Sequence[Any], count: int) -> tuple[float, ...]:
    numbers = np.array(values, float).reshape(count)
    if not np.isfinite(numbers).all():
        raise ValueError(values)
    return tuple(numbers.tolist())


def by_page(space: Workspace, targets: Sequence[Target]) -> Iterator[tuple[StoredPage, list[Target]]]:
    if not targets:
        raise UsageError("Select something first.")
    pages = defaultdict(list)
    for target in targets:
        pages[target.page].append(target)
    return ((space.page(name, chosen[0].version), chosen) for name, chosen in pages.items())


def in_words(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"
