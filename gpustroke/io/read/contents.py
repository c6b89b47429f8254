"""What a page is, whatever its name: a digest of all that its analysis starts from."""

import hashlib
from collections.abc import Collection
from typing import IO

from gpustroke.errors import ImageError
from gpustroke.io.names import digest
from gpustroke.io.read.formats import format_of
from gpustroke.io.read.images import decoding
from gpustroke.io.read.reading import USUAL_RATE, opened


def page_contents(location: str, band: int | None = None, frames: Collection[int] | None = None) -> dict[int, str]:
    """The digest of each page of a file, or of those among `frames`, by frame. Empty if it cannot be opened.

    A page of a TIFF or PDF keeps its digest when others are taken out. With a `band` a TIFF is one page.
    """
    try:
        with opened(location, USUAL_RATE) as file:
            return {frame: digest(content) for frame, content in _hashes(file, band, frames).items()}
    except (ImageError, OSError, MemoryError):
        return {}


def _hashes(file: IO[bytes], band: int | None, frames: Collection[int] | None) -> dict[int, str]:
    kind = format_of(file)
    if kind == "pdf":
        from gpustroke.io.read import pdf

        return pdf.page_contents(file, frames)
    if kind == "tiff" and not band:
        from gpustroke.io.read import tiffs

        with decoding():
            return tiffs.page_contents(file, frames)
    hashed = hashlib.sha256()
    while piece := file.read(1 << 20):
        hashed.update(piece)
    return {0: hashed.hexdigest()}
