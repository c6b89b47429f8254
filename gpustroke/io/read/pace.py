"""When a server may be asked again. This is kept in the cache folder, so it holds for all processes that share that."""

import os
import threading
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import platformdirs
from filelock import FileLock

from gpustroke.errors import FetchError
from gpustroke.io.folder import Folder
from gpustroke.io.names import digest

_LONGEST_WAIT, _LONGEST_GAP = 900, 60  # seconds
_RECOVERY = 0.95  # of the gap, with each answer
_MOST_SLOWDOWNS = 20  # with no answer between them, which takes about as long as the longest wait

_waited: dict[int, float] = defaultdict(float)


def cache_folder() -> Path:
    return Path(os.environ.get("GPUSTROKE_CACHE") or platformdirs.user_cache_dir("gpustroke"))


def seconds_waited(thread_id: int) -> float:
    """How long that thread has waited for servers in all. It is no part of a page's time."""
    return _waited.get(thread_id, 0.0)


@dataclass
class _Queue:
    """Times are those of the clock, and `gap` is the seconds between requests that a server has shown it wants."""

    free_at: float = 0
    gap: float = 0
    slowed_at: float = 0
    slowdowns: int = 0


class Pace:
    """One request's turn. Each `kind` of request is slowed on its own, as libraries ration only their images."""

    def __init__(self, server: str, kind: str, rate: float) -> None:
        self._server, self._kind, self._rate = server, kind, rate
        self._began = 0.0

    def wait(self) -> None:
        while (seconds := self._take_turn()) > 0:
            if seconds > _LONGEST_WAIT:
                raise FetchError(
                    f"{self._server} refuses requests, and is not called for another {seconds / 60:.0f} minutes"
                )
            _waited[threading.get_ident()] += min(seconds, 1)
            time.sleep(min(seconds, 1))

    def pause(self, seconds: float) -> None:
        with self._queues() as (server, _):
            server.free_at = max(server.free_at, time.time() + seconds)

    def slow_down(self) -> None:
        with self._queues() as (server, queue):
            # Requests that were under way together are refused together, and count once.
            if self._began < queue.slowed_at:
                return
            queue.gap = min(2 * max(queue.gap, 1 / self._rate), _LONGEST_GAP)
            queue.slowed_at = time.time()
            queue.free_at = queue.slowed_at + queue.gap
            queue.slowdowns += 1
            if queue.slowdowns >= _MOST_SLOWDOWNS and queue.gap == _LONGEST_GAP:
                server.free_at = queue.slowed_at + 2 * _LONGEST_WAIT

    def speed_up(self) -> None:
        with self._queues() as (_, queue):
            queue.gap *= _RECOVERY
            queue.slowdowns = 0

    def _take_turn(self) -> float:
        """Returns the seconds for which the server is still taken."""
        with self._queues() as (server, queue):
            now = time.time()
            seconds = max(server.free_at, queue.free_at) - now
            if seconds <= 0:
                self._began = now
                server.free_at = now + 1 / self._rate
                queue.free_at = now + queue.gap
        return seconds

    @contextmanager
    def _queues(self) -> Iterator[tuple[_Queue, _Queue]]:
        """That of the whole server, and that of this kind. One that has long been idle starts anew."""
        folder, name = Folder(cache_folder() / "pace"), f"{digest(self._server)}.json"
        Path(folder.root).mkdir(parents=True, exist_ok=True)
        with FileLock(folder.path(f"{name}.lock")):
            stored = folder.read_json(name) or {}
            recent = {
                kind: fields for kind, fields in stored.items() if time.time() - fields["free_at"] < _LONGEST_WAIT
            }
            server, queue = (_Queue(**recent.get(kind, {})) for kind in ("server", self._kind))
            yield server, queue
            if (changed := recent | {"server": vars(server), self._kind: vars(queue)}) != stored:
                folder.write_json(name, changed)
