"""How edits follow their pages. An edit names a page as it was called then, and the later moves say what became of it.

The edits of an image that leaves the store lie on a shelf until it comes back. A shelf has a name as a page does.
"""

import uuid
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any

from gpustroke.io.folder import Folder

_FOLDER = "edits/moves"
_SHELF = "/"  # with which no page's name begins


@dataclass
class Move:
    """`pages` has each new name by the old one, all changing at once. `shelves` tells the image of each new shelf.

    `scales` has the factors across and down of a page whose image is now read at another size.
    """

    pages: dict[str, str] = field(default_factory=dict)
    shelves: dict[str, dict[str, Any]] = field(default_factory=dict)
    scales: dict[str, list[float]] = field(default_factory=dict)

    def rename(self, old: str, new: str) -> None:
        if self.pages.get(old) not in self.shelves:  # Shelved edits stay behind.
            self.pages[old] = new
        # What was said of an earlier page of that name must not fall to this one.
        self.pages.setdefault(new, _SHELF)

    def shelve(self, page: str, image: Mapping[str, Any]) -> None:
        self.pages[page] = shelf = _SHELF + uuid.uuid4().hex
        self.shelves[shelf] = dict(image)


def is_shelf(name: str) -> bool:
    return name.startswith(_SHELF)


class Moves:
    def __init__(self, folder: Folder) -> None:
        self._folder = folder
        self._read: dict[str, Move] = {}

    def names(self) -> list[str]:
        """The oldest first."""
        return sorted(self._folder.names(_FOLDER))

    def last_name(self) -> str:
        """Empty before the first move."""
        return max(self.names(), default="")

    def next_name(self, tag: str = "") -> str:
        return f"{len(self.names()):08}-{tag or uuid.uuid4().hex[:8]}.json"

    def add_once(self, tag: str, move: Move) -> None:
        """Unless one with this tag was made, as before a kill."""
        if not any(name.endswith(f"-{tag}.json") for name in self.names()):
            self.add(self.next_name(tag), move)

    def add(self, name: str, move: Move) -> None:
        self._folder.write_json(f"{_FOLDER}/{name}", asdict(move))

    def read(self) -> dict[str, Move]:
        """By name, the oldest first."""
        self._read = {
            name: self._read.get(name) or Move(**self._folder.read_json(f"{_FOLDER}/{name}")) for name in self.names()
        }
        return self._read

    def shelves(self) -> dict[str, dict[str, Any]]:
        """Those that still hold edits, each with its image."""
        moves = self.read().values()
        emptied = {old for move in moves for old in move.pages if is_shelf(old)}
        return {shelf: image for move in moves for shelf, image in move.shelves.items() if shelf not in emptied}


def present_name(page: str, after: str, moves: Mapping[str, Move]) -> str:
    """Of the page that had this name once the move `after` was made, or before all moves if that is empty."""
    for name, move in moves.items():
        if name > after:
            page = move.pages.get(page, page)
    return page


def present_box(box: Sequence[float], page: str, after: str, moves: Mapping[str, Move]) -> tuple[float, ...]:
    """Of one that was drawn on that page at that time. The middle of the first pixel is at 0."""
    for name, move in moves.items():
        if name > after:
            if scales := move.scales.get(page):
                box = [round((value + 0.5) * scale - 0.5, 2) for value, scale in zip(box, scales * 2, strict=True)]
            page = move.pages.get(page, page)
    return tuple(box)
