"""Downloads politely: cached, at a bounded rate for each server, and waiting as long as it asks.

The pace is kept in the cache folder, so it holds for all processes that share that folder.
"""

import os
import random
import time
from contextlib import suppress
from functools import cache
from pathlib import Path
from urllib.parse import urlsplit

import platformdirs
import requests
from filelock import FileLock
from urllib3.exceptions import InvalidHeader
from urllib3.util import Retry

from gpustroke.errors import FetchError
from gpustroke.io.folder import Folder
from gpustroke.io.names import digest
from gpustroke.version import __version__

CACHE_BYTES = 10 << 30
MAX_BYTES = 2 << 30
_ATTEMPTS, _TIMEOUT, _LONGEST_WAIT = 6, 60, 900  # times, seconds, seconds
_DOWNLOADS_A_PRUNING = 200
_PASSING_STATUSES = (408, 429, 500, 502, 503, 504)


def cache_folder() -> Path:
    return Path(os.environ.get("GPUSTROKE_CACHE") or platformdirs.user_cache_dir("gpustroke"))


def fetch(url: str, rate: float, max_age: float = float("inf")) -> bytes:
    """The body at an http or https URL, from the cache if that is younger than `max_age` seconds."""
    cached = cache_folder() / "downloads" / digest(url)
    with suppress(FileNotFoundError):
        if time.time() - cached.stat().st_mtime < max_age:
            return cached.read_bytes()
    content = _request(url, rate)
    Folder(cached.parent).write(cached.name, content)
    if random.randrange(_DOWNLOADS_A_PRUNING) == 0:
        prune_cache()
    return content


def forget(url: str) -> None:
    """Drop a download that turned out to be no good, such as an error page sent as a success."""
    (cache_folder() / "downloads" / digest(url)).unlink(missing_ok=True)


def prune_cache() -> None:
    """Delete the oldest downloads beyond `CACHE_BYTES`."""
    with suppress(FileNotFoundError):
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


def _request(url: str, rate: float) -> bytes:
    server, cause = urlsplit(url).netloc, ""
    for attempt in range(_ATTEMPTS):
        while (wait := _take_turn(server, 1 / rate)) > 0:
            time.sleep(min(wait, 1))
        pause = 0.25 * 2**attempt
        try:
            with _session().get(url, timeout=_TIMEOUT, stream=True) as response:
                if response.ok:
                    return _body(response)
                cause = f"HTTP {response.status_code} {response.reason}"
                if response.status_code not in _PASSING_STATUSES:
                    raise FetchError(f"{url} answers {cause}", is_refusal=True)
                with suppress(KeyError, InvalidHeader):
                    pause = Retry().parse_retry_after(response.headers["Retry-After"])
        except ValueError as error:
            raise FetchError(f"{url} is not a web address: {error}", is_refusal=True) from None
        except requests.RequestException as error:
            cause = type(error).__name__
        if attempt < _ATTEMPTS - 1 or "HTTP 429" in cause:
            _take_turn(server, pause, is_pause=True)
    raise FetchError(f"{url} failed {_ATTEMPTS} times, last with {cause}")


def _body(response: requests.Response) -> bytes:
    content = bytearray()
    for piece in response.iter_content(1 << 20):
        content += piece
        if len(content) > MAX_BYTES:
            raise FetchError(f"{response.url} is over the limit of {MAX_BYTES >> 30} GB for a download")
    return bytes(content)


def _take_turn(server: str, seconds: float, is_pause: bool = False) -> float:
    """Reserve the server for `seconds` if it is free, or at once for a pause. Returns how long it was still taken."""
    folder = Folder(cache_folder() / "pace")
    Path(folder.root).mkdir(parents=True, exist_ok=True)
    with FileLock(folder.path(f"{digest(server)}.lock")):
        wait = (folder.read_json(digest(server)) or 0) - time.time()
        if wait <= 0 or (is_pause and seconds > wait):
            folder.write_json(digest(server), time.time() + seconds)
    if wait > _LONGEST_WAIT:
        raise FetchError(f"{server} asks not to be called for another {wait / 60:.0f} minutes")
    return wait
