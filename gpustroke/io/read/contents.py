"""What a page is, whatever its name: a digest of all that its analysis starts from."""

import hashlib
import json
from collections.abc import Collection, Mapping
from typing import IO, Any

from gpustroke.errors import FetchError, ImageError
from gpustroke.io.names import digest
from gpustroke.io.read.formats import ONE_PAGE_SUFFIXES, format_of, is_web, suffix_of
from gpustroke.io.read.images import decoding
from gpustroke.io.read.reading import USUAL_RATE, opened


def page_contents(
    location: str,
    band: int | None = None,
    rate: float = USUAL_RATE,
    frames: Collection[int] | None = None,
    details: Mapping[str, Any] | None = None,
) -> dict[int, str]:
    """The digest of each page of a source, or of those among `frames`, by frame. Empty if it cannot be opened.

    A page of a TIFF or PDF keeps its digest when others are taken out. With a `band` a TIFF is one page. A single
    image on the web is known by its address, and by the part of it that a canvas's `details` select.
    """
    details = details or {}
    if is_web(location) and ("canvas" in details or suffix_of(location) in ONE_PAGE_SUFFIXES):
        return {0: digest(json.dumps([location.partition("#")[0], details.get("region"), details.get("rotation")]))}
    try:
        with opened(location, rate) as file:
            return {frame: digest(content) for frame, content in _hashes(file, band, frames).items()}
    except (ImageError, FetchError, OSError, MemoryError):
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
