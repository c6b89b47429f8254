"""Opens a source, wherever it lies, and hands it to the decoder of its kind."""

import io
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from gpustroke.errors import FetchError, ImageError
from gpustroke.io import images
from gpustroke.io.folder import file_system
from gpustroke.io.sources import is_web
from gpustroke.records import Scan

_USUAL_RATE = 2.0


@contextmanager
def _opened(location: str, other_urls: Sequence[str], rate: float) -> Iterator[IO[bytes]]:
    if is_web(location):
        yield io.BytesIO(_download([location, *other_urls], rate))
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
    from gpustroke.io.web import fetch

    try:
        return fetch(urls[0], rate)
    except FetchError as error:
        if len(urls) == 1 or not error.is_refusal:
            raise
        return _download(urls[1:], rate)


def _is_pdf(location: str) -> bool:
    return location.lower().endswith(".pdf")


def source_frames(location: str, rate: float = _USUAL_RATE) -> list[int]:
    """The frames that are pages. A file that cannot be opened counts as one page, which fails when it is read."""
    if not location.lower().endswith((".tif", ".tiff", ".pdf")):
        return [0]
    try:
        with _opened(location, (), rate) as file:
            if not _is_pdf(location):
                return images.page_frames(file)
            from gpustroke.io import pdf

            return list(range(pdf.count_pages(file)))
    except (ImageError, FetchError):
        return [0]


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
            from gpustroke.io import pdf

            return images.scan_of(*pdf.read_page(file, frame), keep_colour, band)
        return images.read_scan(file, frame, keep_colour, band)
