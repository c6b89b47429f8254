"""The list of a store's pages, read in the background and kept up with a run that is going on."""

import json
import threading
import time
from collections import Counter
from collections.abc import Iterable
from typing import Any, NamedTuple
from unicodedata import normalize

from gpustroke.collection.status import Status, suspicion
from gpustroke.io.lease import read_run_state
from gpustroke.io.names import natural_key
from gpustroke.io.page_record import RECORD_FILE, PageRecord
from gpustroke.io.store import Store

_PATIENCE = 0.3  # seconds that a request waits for a reading before it answers with what there is
_REST = 3  # after a reading, that many times its duration passes before the next


class Entry(NamedTuple):
    """`version` changes with the page's content, and `order` is its natural sort key."""

    page: str
    status: str
    error: str | None
    suspect: str | None
    rows: dict[str, int]
    version: str
    order: Any


class Catalogue:
    def __init__(self, store: Store) -> None:
        self.store, self.is_complete, self.damaged = store, False, 0
        self._entries: list[Entry] = []
        self._known: dict[int, Entry] = {}
        self._state: object = None
        self._error: OSError | None = None
        self._rest_until, self._lock, self._idle = 0.0, threading.Lock(), threading.Event()
        self._idle.set()
        self._refresh()

    def entries(self, complete: bool = False) -> list[Entry]:
        """In natural order. Until the first reading of a large store ends, only some, unless `complete`."""
        self._refresh()
        self._idle.wait(None if complete and not self.is_complete else _PATIENCE)
        if self._error:
            raise self._error
        return self._entries if self.is_complete else _in_order(self._entries[:])

    def summary(self, entries: list[Entry]) -> dict[str, Any]:
        run, rows = read_run_state(self.store), Counter[str]()
        for entry in entries:
            for table, count in entry.rows.items():
                rows[table] += count
        dashboard = str(run.dashboard) if run and run.is_alive else ""
        return {
            "name": self.store.folder.url.rpartition("/")[2],
            "pages": len(entries),
            "statuses": Counter(entry.status for entry in entries) + Counter("suspect" for e in entries if e.suspect),
            "rows": rows,
            "damaged": self.damaged,
            "reading": not (self.is_complete and entries is self._entries and self._state == self._present_state()),
            "run": run
            and {
                "alive": run.is_alive,
                "finished": run.finished,
                "pending": run.pending,
                "seconds_left": Status(run=run).seconds_left,
                "dashboard": dashboard if dashboard.startswith(("http://", "https://")) else None,
            },
        }

    def _present_state(self) -> object:
        """A run that is killed leaves no last revision."""
        run = read_run_state(self.store)
        return self.store.attributes.get("revision"), bool(run and run.is_alive)

    def _refresh(self) -> None:
        state = self._present_state()
        with self._lock:
            if self._idle.is_set() and state != self._state and time.monotonic() >= self._rest_until:
                self._idle.clear()
                threading.Thread(target=self._read, args=[state], daemon=True).start()

    def _read(self, state: object) -> None:
        """Only records that have changed are parsed again."""
        start, folder, known, damaged = time.monotonic(), self.store.folder, {}, 0
        entries: list[Entry] = []
        if not self.is_complete:
            self._entries = entries
        try:
            for _, content in folder.read_many(f"pages/{name}/{RECORD_FILE}" for name in folder.names("pages")):
                if entry := self._known.get(hash(content)) or _entry(content):
                    known[hash(content)] = entry
                    entries.append(entry)
                damaged += entry is None
            self._entries, self._known, self.damaged = _in_order(entries), known, damaged
            self._state, self._error, self.is_complete = state, None, True
        except OSError as error:
            self._error = error
        finally:
            spent = time.monotonic() - start
            self._rest_until = time.monotonic() + _REST * spent * (spent > _PATIENCE)
            self._idle.set()


def _entry(content: bytes) -> Entry | None:
    try:
        record = PageRecord(**json.loads(content))
    except (ValueError, TypeError):
        return None
    suspect, version = None if record.error else suspicion(record), f"{hash(content) % 2**64:x}"
    return Entry(record.page, record.status, record.error, suspect, record.rows, version, natural_key(record.page))


def _in_order(entries: list[Entry]) -> list[Entry]:
    return sorted(entries, key=lambda entry: entry.order)


def named(entries: Iterable[Entry], text: str) -> list[Entry]:
    """Those whose names hold every word of `text`, in any letter case and with accents composed or not."""
    words = normalize("NFC", text).casefold().split()
    if not words:
        return list(entries)
    return [entry for entry in entries if all(map(normalize("NFC", entry.page).casefold().__contains__, words))]


def spread(entries: list[Entry], most: int) -> list[Entry]:
    """At most `most`, at even steps through the collection."""
    return entries if len(entries) <= most else [entries[n * len(entries) // most] for n in range(most)]
