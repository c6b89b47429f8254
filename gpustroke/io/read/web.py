"""Downloads politely: cached, at each server's pace, and waiting as long as it asks."""

import io
import math
import random
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from http import HTTPStatus
from typing import IO
from urllib.parse import urldefrag, urlsplit

import requests
from urllib3.exceptions import InvalidHeader
from urllib3.util import Retry

from gpustroke.errors import FetchError, ImageError, UsageError
from gpustroke.io.folder import Folder
from gpustroke.io.names import digest
from gpustroke.io.read.pace import Pace, cache_folder
from gpustroke.version import __version__

CACHE_BYTES = 10 << 30
MAX_BYTES = 2 << 30
_DOCUMENT_MAX_AGE = 24 * 3600
_ATTEMPTS, _TIMEOUT = 6, 60  # times, seconds
_DOWNLOADS_A_PRUNING = 200
_PASSING_STATUSES = (408, 429, 500, 502, 503, 504)


@contextmanager
def download(url: str, rate: float, is_document: bool = False) -> Iterator[IO[bytes]]:
    """The body at an http or https URL. A document may change from day to day, and an image never.

    What its reader finds to be no good, such as an error page sent as a success, leaves the cache.
    """
    cached = cache_folder() / "downloads" / digest(urldefrag(url).url)
    file: IO[bytes] | None = None
    with suppress(FileNotFoundError):
        if time.time() - cached.stat().st_mtime < (_DOCUMENT_MAX_AGE if is_document else math.inf):
            file = cached.open("rb")
    if file is None:
        file = _request(url, Pace(urlsplit(url).netloc, "documents" if is_document else "images", rate))
        Folder(cached.parent).write(cached.name, file.getbuffer())
        if random.randrange(_DOWNLOADS_A_PRUNING) == 0:
            prune_cache()
    try:
        with file:
            yield file
    except (ImageError, UsageError):
        cached.unlink(missing_ok=True)
        raise


def prune_cache() -> None:
    """Delete the oldest downloads beyond `CACHE_BYTES`. Windows keeps one that is open."""
    with suppress(FileNotFoundError, PermissionError):
        files, total = [(path.stat(), path) for path in (cache_folder() / "downloads").iterdir()], 0
        for facts, path in sorted(files, key=lambda file: -file[0].st_mtime):
            total += facts.st_size
            if total > CACHE_BYTES:
                path.unlink()


@cache
def _session() -> requests.Session:
    session = requests.Session()
    session.headers["User-Agent"] = f"gpustroke/{__version__}"
    return session


def _request(url: str, pace: Pace) -> io.BytesIO:
    """Being told to slow down is no failure: `pace` ends that, if the server never relents."""
    failures = 0
    while True:
        pace.wait()
        status, pause = None, 0.25 * 2**failures
        try:
            with _session().get(url, timeout=_TIMEOUT, stream=True) as response:
                if response.ok:
                    pace.speed_up()
                    return _body(response)
                status, cause = response.status_code, f"HTTP {response.status_code} {response.reason}"
                if status not in _PASSING_STATUSES:
                    raise FetchError(f"{url} answers {cause}", is_refusal=True)
                with suppress(KeyError, InvalidHeader):
                    pause = Retry().parse_retry_after(response.headers["Retry-After"])
        except ValueError as error:
            raise FetchError(f"{url} is not a web address: {error}", is_refusal=True) from None
        except requests.RequestException as error:
            cause = type(error).__name__
        if status == HTTPStatus.TOO_MANY_REQUESTS:
            pace.slow_down()
        elif (failures := failures + 1) == _ATTEMPTS:
            raise FetchError(f"{url} failed {_ATTEMPTS} times, last with {cause}")
        pace.pause(pause)


def _body(response: requests.Response) -> io.BytesIO:
    content = io.BytesIO()
    for piece in response.iter_content(1 << 20):
        content.write(piece)
        if content.tell() > MAX_BYTES:
            raise FetchError(f"{response.url} is over the limit of {MAX_BYTES >> 30} GB for a download")
    content.seek(0)
    return content
