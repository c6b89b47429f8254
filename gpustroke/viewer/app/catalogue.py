"""The list of a store's pages, read in the background and kept up with a run that is going on."""

import json
import threading
import time
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from hashlib import blake2b
from typing import Any, NamedTuple

import numpy as np

from gpustroke.errors import StoreError, UsageError
from gpustroke.io.edits.corrections import Corrections
from gpustroke.io.store.indexes import Arrays, load_index
from gpustroke.io.store.lease import read_run_state
from gpustroke.io.store.page_record import METHOD, PageRecord
from gpustroke.io.store.reader import Store, record_files
from gpustroke.run.status import suspicion
from gpustroke.tables import declared_tables
from gpustroke.viewer.app.pages import counted

FORMAT_VERSION = 4
# Seconds that a request waits for the first reading, and for a later one, before it answers with what there is.
_FIRST_PATIENCE, _PATIENCE = 1.5, 0.2
_REST = 3  # after a slow reading, that many times its duration passes before the next


class Entry(NamedTuple):
    """`version` changes with the page's content. `rows` are as users have corrected them, without the `rejected`."""

    page: str
    status: str
    error: str | None
    suspect: str | None
    rows: dict[str, int]
    version: str
    method: int
    order: tuple[Any, ...]
    shelfmark: str
    rejected: dict[str, int]


@dataclass(frozen=True)
class Listing:
    """The pages in the store's order. `state` is that of the store when it was read, or None for a part.

    `edits` is the state of the edits that their counts reflect.
    """

    entries: list[Entry]
    damaged: int = 0
    state: tuple[str | None, bool | None] | None = None
    edits: str = ""

    @cached_property
    def totals(self) -> dict[str, Any]:
        rows: Counter[str] = Counter()
        rejected: Counter[str] = Counter()
        for entry in self.entries:
            rows.update(entry.rows)
            rejected.update(entry.rejected)
        statuses = Counter(e.status for e in self.entries) + Counter("suspect" for e in self.entries if e.suspect)
        outdated = sum(entry.method < METHOD for entry in self.entries if entry.rows)
        pages = {"pages": len(self.entries), "statuses": statuses, "damaged": self.damaged, "outdated": outdated}
        return pages | {"rows": rows, "rejected": rejected}


class Catalogue:
    def __init__(self, store: Store) -> None:
        self.store = store
        self._listing: Listing | None = None
        self._known: dict[str, Entry] = {}
        self._so_far: list[Entry] = []
        self._corrected: tuple[Listing, Listing] | None = None
        self._recounted: dict[str, tuple[Any, Entry]] = {}
        self._error: Exception | None = None
        self._rest_until, self._lock, self._idle = 0.0, threading.Lock(), threading.Event()
        self._idle.set()
        self._refresh()

    def listing(self) -> Listing:
        """Until the first reading of a large or slow store ends, only a part."""
        self._refresh()
        self._idle.wait(_PATIENCE if self._listing else _FIRST_PATIENCE)
        if self._error:
            raise self._error
        analyzed, edits = self._listing or Listing(_in_order(self._so_far[:])), self.store.edits.state()
        if not (last := self._corrected) or last[0] is not analyzed or last[1].edits != edits:
            last = self._corrected = analyzed, replace(analyzed, entries=self._as_corrected(analyzed), edits=edits)
        return last[1]

    def entries(self) -> list[Entry]:
        """All pages, however long the first reading takes."""
        while (listing := self.listing()).state is None:
            self._idle.wait()
        return listing.entries

    def is_behind(self, listing: Listing) -> bool:
        return listing.state != self._present_state()

    def _as_corrected(self, listing: Listing) -> list[Entry]:
        corrections = self.store.corrections()
        return [
            self._recount(each, corrections) if each.page in corrections.pages else each for each in listing.entries
        ]

    def _recount(self, entry: Entry, corrections: Corrections) -> Entry:
        """A page's tables are read again only when it or its own edits have changed."""
        state = entry.version, [corrections.said(entry.page, table) for table in declared_tables().values()]
        if (known := self._recounted.get(entry.page)) and known[0] == state:
            return known[1]
        with suppress(StoreError, UsageError):  # One page that is damaged or gone must not hide the others.
            edited = corrections.edited(entry.page, entry.rows)
            rejected = {name: int(finds.rejected.sum()) for name, finds in edited.items()}
            entry = entry._replace(rows=corrections.rows(entry.page, entry.rows), rejected=rejected)
            self._recounted[entry.page] = state, entry
        return entry

    def _present_state(self) -> tuple[str | None, bool | None]:
        """The revision, and whether there is a run and it is alive: one that is killed leaves no last revision."""
        run = read_run_state(self.store)
        return self.store.attributes.get("revision"), run.is_alive if run else None

    def _refresh(self) -> None:
        state = self._present_state()
        with self._lock:
            is_behind = self._listing is None or self._listing.state != state
            if is_behind and self._idle.is_set() and time.monotonic() >= self._rest_until:
                self._idle.clear()
                threading.Thread(target=self._update, args=[state], daemon=True).start()

    def _update(self, state: tuple[str | None, bool | None]) -> None:
        start, (revision, run) = time.monotonic(), state
        try:
            entries, damaged = self._indexed() if revision and run is None else self._read()
            self._listing, self._error = Listing(entries, damaged, state), None
        except (OSError, StoreError, ValueError) as error:
            self._error = error
        finally:
            spent = time.monotonic() - start
            self._rest_until = time.monotonic() + _REST * spent * (spent > _PATIENCE)
            self._idle.set()

    def _indexed(self) -> tuple[list[Entry], int]:
        """One file instead of one for each page, which matters most on a network drive."""

        def build() -> Arrays:
            return {"pages": np.frombuffer(json.dumps(self._read()).encode(), np.uint8)}

        entries, damaged = json.loads(load_index(self.store, "viewer", FORMAT_VERSION, build)["pages"].tobytes())
        return list(map(Entry._make, entries)), damaged

    def _read(self) -> tuple[list[Entry], int]:
        """The pages, and the number of damaged records. Only records that have changed are parsed again."""
        damaged, self._so_far = 0, []
        for _, content in record_files(self.store.folder):
            version = blake2b(content, digest_size=8).hexdigest()
            if entry := self._known.get(version) or _entry(content, version):
                self._so_far.append(entry)
            damaged += entry is None
        self._known = {entry.version: entry for entry in self._so_far}
        return _in_order(self._so_far), damaged


def _entry(content: bytes, version: str) -> Entry | None:
    try:
        record = PageRecord(**json.loads(content))
    except (ValueError, TypeError):
        return None
    suspect = None if record.error else suspicion(record)
    rows = counted(record.rows) if record.has_results else {}
    place = record.order, record.details.get("shelfmark", "")
    return Entry(record.page, record.status, record.error, suspect, rows, version, record.method, *place, {})


def _in_order(entries: list[Entry]) -> list[Entry]:
    return sorted(entries, key=lambda entry: entry.order)
