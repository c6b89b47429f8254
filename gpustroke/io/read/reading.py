"""Opens a source, wherever it lies, and hands it to the decoder of its kind."""

import hashlib
import io
import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from gpustroke.errors import FetchError, ImageError, UsageError
from gpustroke.io.folder import file_system
from gpustroke.io.read import images
from gpustroke.io.read.sources import TIFF_SUFFIXES, is_web
from gpustroke.records import Scan

_USUAL_RATE = 2.0
_FINGERPRINT_BYTES = 1 << 16


@contextmanager
def _opened(location: str, other_urls: Sequence[str], rate: float) -> Iterator[IO[bytes]]:
    if is_web(location):
        from gpustroke.io.read.web import forget

        try:
            yield io.BytesIO(_download([location, *other_urls], rate))
        except ImageError:
            for url in (location, *other_urls):
                forget(url)
            raise
        return
    fs, path = file_system(location)
    try:
        file = fs.open(path, "rb") if "://" in location else Path(path).open("rb")  # noqa: SIM115
    except OSError as error:
        raise ImageError(f"cannot open the file: {error.strerror or error}") from error
    with file:
        yield file


def _download(urls: Sequence[str], rate: float) -> bytes:
    """A server may refuse the full size, and give another."""
    from gpustroke.io.read.web import fetch

    try:
        return fetch(urls[0], rate)
    except FetchError as error:
        if len(urls) == 1 or not error.is_refusal:
            raise
        return _download(urls[1:], rate)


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


def _is_pdf(location: str) -> bool:
    return location.lower().endswith(".pdf")


def source_frames(location: str, rate: float = _USUAL_RATE) -> list[int]:
    """The frames that are pages. None at all for a file that cannot be opened."""
    if not location.lower().endswith((*TIFF_SUFFIXES, ".pdf")):
        return [0]
    try:
        with _opened(location, (), rate) as file:
            if not _is_pdf(location):
                return images.page_frames(file)
            from gpustroke.io.read import pdf

            return list(range(pdf.count_pages(file)))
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
    frames, number = [0] if band else source_frames(file) or [0], 1 if frame is None else frame
    if (frame is None and len(frames) > 1) or not 1 <= number <= len(frames):
        count = f"{len(frames)} page{'s' * (len(frames) > 1)}"
        raise UsageError(f"{file} has {count}. Name one page, from {file}#1 to #{len(frames)}.")
    try:
        scan = read_source(file, frames[number - 1], keep_colour, band)
    except ImageError as error:
        raise ImageError(f"{name}: {error}") from error
    return Path(file).name + (f"#{number}" if len(frames) > 1 else ""), scan


def read_source(
    location: str,
    frame: int = 0,
    keep_colour: bool = False,
    band: int | None = None,
    other_urls: Sequence[str] = (),
    rate: float = _USUAL_RATE,
) -> Scan:
    """`band` counts from 1."""
    with _opened(location, other_urls, rate) as file:
        if _is_pdf(location):
            from gpustroke.io.read import pdf

            return images.scan_of(*pdf.read_page(file, frame), keep_colour, band)
        return images.read_scan(file, frame, keep_colour, band)
