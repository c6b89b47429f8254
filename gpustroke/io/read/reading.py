"""Opens a source, wherever it lies, and hands it to the decoder of its kind."""

import hashlib
import io
import math
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from gpustroke.errors import FetchError, ImageError, UsageError
from gpustroke.io.folder import file_system
from gpustroke.io.read import images
from gpustroke.io.read.formats import (
    ONE_PAGE_SUFFIXES,
    RAW_ADVICE,
    RAW_SUFFIXES,
    format_of,
    is_web,
    path_of,
    suffix_of,
)
from gpustroke.io.read.iiif_paintings import WHOLE_IMAGE
from gpustroke.io.read.scans import scan_of
from gpustroke.records import Scan

USUAL_RATE = 2.0
_FINGERPRINT_BYTES = 1 << 16


@contextmanager
def opened(location: str, rate: float) -> Iterator[IO[bytes]]:
    if is_web(location):
        from gpustroke.io.read.web import download

        with download(location, rate) as file:
            yield file
        return
    fs, path = file_system(location)
    try:
        file = fs.open(path, "rb") if "://" in location else Path(path).open("rb")  # noqa: SIM115
    except OSError as error:
        raise ImageError(f"cannot open the file: {error.strerror or error}") from error
    with file:
        yield file


def fingerprint(location: str) -> str | None:
    """Of a local file's start, middle and end, by which it is known again after a move."""
    try:
        with Path(location).open("rb") as file:
            size, hashed = file.seek(0, io.SEEK_END), hashlib.sha256()
            for place in (0, size // 2, max(0, size - _FINGERPRINT_BYTES)):
                file.seek(place)
                hashed.update(file.read(_FINGERPRINT_BYTES))
        return hashed.hexdigest()[:24]
    except OSError:
        return None


def source_frames(location: str, rate: float = USUAL_RATE) -> list[int]:
    """The frames that are pages. None at all for a file that cannot be opened."""
    if is_web(location) and suffix_of(location) in ONE_PAGE_SUFFIXES:
        return [0]
    try:
        with opened(location, rate) as file:
            kind = format_of(file)
            if kind == "pdf":
                from gpustroke.io.read import pdf

                return list(range(pdf.count_pages(file)))
            if kind == "tiff":
                from gpustroke.io.read import tiffs

                with images.decoding():
                    return tiffs.page_frames(file)
            return [0]
    except (ImageError, FetchError):
        return []


def header_pixels(location: str, frame: int) -> float:
    """The size of a local image. It is infinite where the header does not tell."""
    try:
        with Path(location).open("rb") as file:
            return images.count_pixels(file, frame)
    except (OSError, ImageError):
        return math.inf


def split_frame(name: str) -> tuple[str, int | None]:
    """`book.pdf#3` is the third page of a file."""
    file, mark, frame = name.rpartition("#")
    return (file, int(frame)) if mark and frame.isdecimal() and not Path(name).exists() else (name, None)


def read_named(
    name: str, frame: int | None = None, band: int | None = None, keep_colour: bool = False
) -> tuple[str, Scan]:
    """One page as a user names it, and the name that it would have in a store. `frame` counts from 1."""
    file, frame = split_frame(name) if frame is None else (name, frame)
    is_stack = band and suffix_of(file) != ".pdf"
    frames = [0] if is_stack else source_frames(file) or [0]
    number = 1 if frame is None else frame
    if (frame is None and len(frames) > 1) or not 1 <= number <= len(frames):
        count = f"{len(frames)} page{'s' * (len(frames) > 1)}"
        raise UsageError(f"{file} has {count}. Name one page, from {file}#1 to #{len(frames)}.")
    try:
        scan = read_source(file, frames[number - 1], keep_colour, band)
    except ImageError as error:
        raise ImageError(f"{name}: {error}") from error
    return (path_of(file) if is_web(file) else Path(file)).name + (f"#{number}" if len(frames) > 1 else ""), scan


def read_source(
    location: str,
    frame: int = 0,
    keep_colour: bool = False,
    band: int | None = None,
    details: Mapping[str, Any] | None = None,
    rate: float = USUAL_RATE,
) -> Scan:
    """`band` counts from 1, and `details` are what a IIIF manifest says of the page."""
    details = details or {}
    if "canvas" in details or WHOLE_IMAGE.fullmatch(location):
        from gpustroke.io.read.iiif_pages import read_canvas

        return read_canvas(location, details, keep_colour, band, rate)
    if suffix_of(location) in RAW_SUFFIXES:
        raise ImageError(RAW_ADVICE)
    with opened(location, rate) as file:
        if format_of(file) == "pdf":
            from gpustroke.io.read import pdf

            return scan_of(pdf.read_page(file, frame), keep_colour, band)
        return images.read_scan(file, frame, keep_colour, band)
