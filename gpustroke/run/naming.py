"""Gives each page of a run its name, and finds it again among the store's pages.

Everything is kept in a temporary database on disk, so that memory does not grow with the collection.
"""

import json
import logging
import sqlite3
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from gpustroke.io.names import digest, printable
from gpustroke.io.read.reading import fingerprint, source_frames
from gpustroke.io.read.sources import Source
from gpustroke.io.store import writer
from gpustroke.io.store.page_record import METHOD, PageRecord
from gpustroke.io.store.reader import Store
from gpustroke.run.request import Request

log = logging.getLogger("gpustroke")


def _record(text: str) -> PageRecord:
    return PageRecord(**json.loads(text))


class Register:
    """Each page as it is `stored`, and as this run's inputs have it `fresh`."""

    def __init__(self, store: Store, request: Request, database: sqlite3.Connection) -> None:
        self._store, self._request, self._database, self._places = store, request, database, 0
        database.executescript(
            "CREATE TABLE pages (name TEXT PRIMARY KEY, source TEXT, size INT, stored TEXT, fresh TEXT, place INT);"
            "CREATE INDEX by_source ON pages (source); CREATE INDEX by_size ON pages (size);"
        )
        self.methods: Counter[int] = Counter()  # of the analyzed pages
        for record in store.records(skip_damaged=True):
            self.methods[record.method] += bool(record.analyses)
            if not record.analyses and record.frame_count and _was_deleted(record.source):
                writer.forget_page(store, record.page)
                continue
            row = (record.page, digest(record.source), record.file_size or None, json.dumps(vars(record)))
            database.execute("INSERT INTO pages VALUES (?, ?, ?, ?, NULL, NULL)", row)
        self._documents: tuple[str, ...] = ()

    def names(self) -> Iterator[str]:
        return (name for (name,) in self._database.execute("SELECT name FROM pages WHERE fresh NOT NULL"))

    def pages(self) -> Iterator[tuple[PageRecord, PageRecord | None]]:
        """This run's pages in order, fresh and as stored."""
        for fresh, stored in self._database.execute(
            "SELECT fresh, stored FROM pages WHERE fresh NOT NULL ORDER BY place"
        ):
            yield _record(fresh), _record(stored) if stored else None

    def others(self) -> Iterator[PageRecord]:
        """The stored pages that are not among this run's inputs."""
        rows = self._database.execute("SELECT stored FROM pages WHERE fresh IS NULL ORDER BY name")
        return (_record(stored) for (stored,) in rows)

    def add(self, source: Source) -> None:
        if source.documents != self._documents:
            self._documents = source.documents
            for document in source.documents:
                self._drop([record for record in self._stored(document) or () if not record.frame_count])
        if (stored := self._stored(source.location)) is None:
            return
        if source.error:
            self._note_unavailable(source, stored)
            return
        stored = stored or self._moved_pages(source)
        frames, is_sure = self._frames(source, stored)
        # The rows of a file that could not be opened make way for its pages, and pages that it lost go.
        gone = [r for r in stored if not r.analyses and r.frame_count != len(frames)]
        gone += [r for r in stored if r.analyses and is_sure and r.frame not in frames]
        self._drop(gone)
        names = {record.frame: record.page for record in stored if record not in gone}
        for number, frame in enumerate(frames, 1):
            name = names.get(frame) or self._free_name(source, f"#{number}" if len(frames) > 1 else "")
            fresh = PageRecord(
                name, source.location, frame, len(frames), source.stamp, method=METHOD, details=source.details
            )
            self._places += 1
            self._database.execute(
                "INSERT INTO pages VALUES (?, ?, NULL, NULL, ?, ?) ON CONFLICT (name) DO UPDATE "
                "SET source = excluded.source, size = NULL, fresh = excluded.fresh, place = excluded.place",
                (name, digest(source.location), json.dumps(vars(fresh)), self._places),
            )

    def _stored(self, location: str) -> list[PageRecord] | None:
        """None for a source that this run has met already."""
        rows = self._database.execute(
            "SELECT stored, fresh FROM pages WHERE source = ?", (digest(location),)
        ).fetchall()
        return None if any(fresh for _, fresh in rows) else [_record(stored) for stored, _ in rows]

    def _note_unavailable(self, source: Source, stored: list[PageRecord]) -> None:
        log.warning("Failed: %s", source.error)
        if not any(record.frame_count for record in stored):
            name = stored[0].page if stored else self._free_name(source, "")
            failure = PageRecord(name, source.location, 0, 0, "", method=METHOD, error=printable(source.error or ""))
            writer.write_record(self._store, failure)
            row = (name, digest(source.location), json.dumps(vars(failure)))
            self._database.execute("REPLACE INTO pages VALUES (?, ?, NULL, ?, NULL, NULL)", row)

    def _moved_pages(self, source: Source) -> list[PageRecord]:
        """The stored pages of this file from before it was moved or renamed."""
        size, content = source.stamp.partition("-")[0], None
        for (text,) in self._database.execute(
            "SELECT stored FROM pages WHERE size = ? GROUP BY source", (size,)
        ).fetchall():
            record = _record(text)
            if "://" in record.source + source.location:
                continue
            if Path(record.source).exists():
                is_same = record.page.rpartition("#")[0] == source.name or record.page == source.name
                is_same = is_same and Path(record.source).samefile(source.location)
            else:
                is_same = record.fingerprint == (content := content or fingerprint(source.location))
            if is_same:
                return self._stored(record.source) or []
        return []

    def _frames(self, source: Source, stored: list[PageRecord]) -> tuple[list[int], bool]:
        """Its pages, and whether those are certainly all. An unchanged file need not be opened."""
        if self._request.band and not source.location.lower().endswith(".pdf"):
            return [0], False
        known = sorted(record.frame for record in stored)
        if stored and all(r.stamp == source.stamp and r.analyses and r.frame_count == len(known) for r in stored):
            return known, False
        frames = source_frames(source.location, self._request.settings.run.requests_a_second)
        return frames or known or [0], bool(frames)

    def _drop(self, records: list[PageRecord]) -> None:
        for record in records:
            writer.forget_page(self._store, record.page)
            self._database.execute("DELETE FROM pages WHERE name = ?", (record.page,))
        if any(record.analyses for record in records):
            log.warning("%s no longer has %s.", records[0].source, ", ".join(record.page for record in records))
            writer.new_revision(self._store)

    def _free_name(self, source: Source, ending: str) -> str:
        """A newcomer whose name is taken gets its parent folders in front, one by one."""
        parents, name = list(source.parents), printable(source.name + ending)
        while self._database.execute("SELECT 1 FROM pages WHERE name = ?", (name,)).fetchone():
            name = printable(f"{parents.pop() if parents else digest(source.location)[:6]}/{name}")
        return name


def _was_deleted(location: str) -> bool:
    """Unlike a file on a drive that is not mounted."""
    path = Path(location)
    return "://" not in location and path.parent.is_dir() and not path.exists() and not path.is_symlink()
