"""What a run must know of a page to tell which it is. It holds one of these for each page, and so they are small."""

import os
import sys
from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from typing import Any, TypeAlias

from gpustroke.io.folder import file_system
from gpustroke.io.read.formats import is_web
from gpustroke.io.read.reading import fingerprint
from gpustroke.io.read.sources import Source
from gpustroke.io.store.page_record import PageRecord, book_title, stamp_size

# A location, after the manifest that shows it if any, since two books may show one image.
Address: TypeAlias = tuple[str, str]


def address_of(location: str, details: Mapping[str, Any]) -> Address:
    return sys.intern(details.get("manifest", "")), location


def rough_content(location: str, stamp: str, sample: str | None, frame: int) -> Hashable:
    """What stands for a page that has no digest: one of version 0.1, or an image on the web."""
    return (sample, stamp_size(stamp), frame) if sample else (location, stamp, frame)


def is_there(location: str) -> bool:
    """An image on the web is taken to be."""
    if is_web(location):
        return True
    system, path = file_system(location)
    return system.exists(path)


@dataclass(slots=True, eq=False)
class Known:
    """A page of the store. `folder` holds its `file`; of a canvas they are its book and its label."""

    name: str
    address: Address
    folder: str
    file: str
    frame: int
    frame_count: int
    stamp: str
    fingerprint: str | None
    digest: str | None
    is_analyzed: bool
    is_canvas: bool
    is_claimed: bool = False

    @classmethod
    def of(cls, record: PageRecord) -> "Known":
        folder, file = os.path.split(record.source)
        if is_canvas := "canvas" in record.details:
            folder = f"{record.details['manifest']} {book_title(record.page)}"
            file = record.page.rpartition("/")[2]
        place = (address_of(record.source, record.details), sys.intern(folder), file, record.frame, record.frame_count)
        hashes = (record.stamp, record.fingerprint, record.digest)
        return cls(record.page, *place, *hashes, bool(record.analyses), is_canvas)

    @property
    def source(self) -> str:
        return self.address[1]

    @property
    def content(self) -> Hashable:
        return self.digest or rough_content(self.source, self.stamp, self.fingerprint, self.frame)

    def is_in_place(self) -> bool:
        """Whether its file is still where it was."""
        return is_there(self.source) and fingerprint(self.source) == self.fingerprint


@dataclass(slots=True, eq=False)
class Listed:
    """A page among the run's inputs, and the `origin` in the store whose place it takes.

    If it `is_changed`, the origin's results are not its own. If it `is_spare`, it is a copy picked from a folder that
    is still there, and the origin stays as it is.
    """

    source: Source
    name: str
    frame: int
    frame_count: int
    content: Hashable = None
    origin: Known | None = None
    is_changed: bool = False
    is_spare: bool = False

    @property
    def address(self) -> Address:
        return address_of(self.source.location, self.source.details)

    @property
    def folder(self) -> str:
        return self.source.book or os.path.dirname(self.source.location)  # noqa: PTH120 (also a URL)

    @property
    def file(self) -> str:
        return self.source.name.rpartition("/")[2] if self.source.book else os.path.split(self.source.location)[1]

    @property
    def is_untouched(self) -> bool:
        origin = self.origin
        return origin is not None and (origin.source, origin.stamp) == (self.source.location, self.source.stamp)

    def claim(self, origin: Known, is_changed: bool = False) -> None:
        self.origin = origin
        self.is_changed = is_changed
        origin.is_claimed = True
