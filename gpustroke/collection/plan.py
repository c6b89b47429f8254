"""Names the pages of a run, and works out what each one still lacks."""

import json
import logging
import sqlite3
import uuid
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from gpustroke.collection.request import Job, Request
from gpustroke.errors import UsageError
from gpustroke.io import store_writer
from gpustroke.io.boxes import read_boxes
from gpustroke.io.guidance import GuidanceFiles, find_guidance
from gpustroke.io.names import digest
from gpustroke.io.page_record import PageRecord
from gpustroke.io.reading import source_frames
from gpustroke.io.sources import Source
from gpustroke.io.store import Store

log = logging.getLogger("gpustroke")
_BYTES_A_WORKER, _SMALL_FILE = 1_000_000, 500_000


def _record(text: str) -> PageRecord:
    return PageRecord(**json.loads(text))


class Plan:
    """Kept in a temporary database on disk, so that memory does not grow with the collection.

    `unavailable` counts the sources that could not even be listed; each has a failed record.
    """

    def __init__(self, store: Store, sources: Iterable[Source], request: Request) -> None:
        self.store, self.request = store, request
        self.pending = self.finished = self.changed = self.unavailable = 0
        self._database = sqlite3.connect("")
        self._database.executescript(
            "CREATE TABLE pages (name TEXT PRIMARY KEY, source TEXT, stored TEXT, fresh TEXT, place INT);"
            "CREATE INDEX by_source ON pages (source);"
            "CREATE TABLE jobs (record TEXT, analyses TEXT, guidance TEXT);"
        )
        self._places = self._bytes = 0
        for record in store.records(skip_damaged=True):
            if record.frames:
                row = (record.page, digest(record.source), json.dumps(vars(record)))
                self._database.execute("INSERT INTO pages VALUES (?, ?, ?, NULL, NULL)", row)
            else:
                # It stood for a source that could not be listed, and is written again if that is still so.
                store_writer.forget_page(store, record.page)
        for source in sources:
            self._name_pages(source)
        self._find_work()

    def jobs(self) -> Iterator[Job]:
        run = uuid.uuid4().hex[:8]
        for record, analyses, guidance in self._database.execute("SELECT * FROM jobs ORDER BY rowid"):
            page = _record(record)
            todo, files = tuple(analyses.split(",")), GuidanceFiles(**json.loads(guidance))
            yield Job(f"{run}{digest(page.page)}", self.request, page, todo, files)

    @property
    def useful_workers(self) -> int:
        """A large file may turn into many tiles."""
        return self.pending + self._bytes // _BYTES_A_WORKER

    @property
    def is_one_small_file(self) -> bool:
        return self.pending == 1 and 0 < self._bytes < _SMALL_FILE

    def close(self) -> None:
        self._database.close()

    def _name_pages(self, source: Source) -> None:
        rows = self._database.execute("SELECT stored, fresh FROM pages WHERE source = ?", (digest(source.location),))
        known = rows.fetchall()
        if any(fresh for _, fresh in known):
            return
        stored = {record.frame: record for record in (_record(text) for text, _ in known)}
        if source.error and not stored:
            name = self._free_name(source, "")
            failure = PageRecord(name, source.location, 0, [], "", error=source.error)
            store_writer.write_record(self.store, failure)
        if source.error:
            log.warning("Failed: %s", source.error)
            self.unavailable += 1
            return
        frames = self._frames(source, stored.values())
        # A file that could not be opened before, or was replaced, may have other pages now.
        for frame, record in list(stored.items()):
            if len(frames) > 1 and len(record.frames) == 1 and not record.analyses:
                self._drop(stored.pop(frame))
            elif frame not in frames and record.stamp != source.stamp:
                frames = [*frames, frame]
        for number, frame in enumerate(frames, 1):
            ending = f"#{number}" if len(frames) > 1 else ""
            name = stored[frame].page if frame in stored else self._free_name(source, ending)
            fresh = PageRecord(name, source.location, frame, frames, source.stamp, details=source.details)
            self._places += 1
            self._database.execute(
                "INSERT INTO pages VALUES (?, ?, NULL, ?, ?) ON CONFLICT (name) DO UPDATE "
                "SET source = excluded.source, fresh = excluded.fresh, place = excluded.place",
                (name, digest(source.location), json.dumps(vars(fresh)), self._places),
            )

    def _frames(self, source: Source, stored: Iterable[PageRecord]) -> list[int]:
        """An unchanged file need not be opened."""
        if self.request.band and not source.location.lower().endswith(".pdf"):
            return [0]
        unchanged = next((record for record in stored if record.stamp == source.stamp and record.analyses), None)
        if unchanged and "band" not in unchanged.inputs:
            return unchanged.frames
        return source_frames(source.location, self.request.settings.run.requests_a_second)

    def _drop(self, record: PageRecord) -> None:
        store_writer.forget_page(self.store, record.page)
        self._database.execute("DELETE FROM pages WHERE name = ?", (record.page,))

    def _free_name(self, source: Source, ending: str) -> str:
        """A newcomer whose name is taken gets its parent folders in front, unless it is that page's file, moved."""
        parents, name = list(source.parents), source.name + ending
        while True:
            name = name.encode(errors="replace").decode()
            row = self._database.execute("SELECT stored, fresh FROM pages WHERE name = ?", (name,)).fetchone()
            if not row or (not row[1] and _has_moved(_record(row[0]), source)):
                return name
            name = f"{parents.pop() if parents else digest(source.location)[:6]}/{name}"

    def _find_work(self) -> None:
        names = (name for (name,) in self._database.execute("SELECT name FROM pages WHERE fresh NOT NULL"))
        boxes = read_boxes(self.request.boxes, names) if self.request.boxes else None
        for warning in boxes.warnings if boxes else ():
            log.warning(warning)
        for stored, fresh in self._database.execute(
            "SELECT stored, fresh FROM pages WHERE fresh NOT NULL ORDER BY place"
        ):
            record = _record(fresh)
            guidance = find_guidance(record.page, self.request.masks, self.request.zones)
            if boxes:
                own = boxes.of_page(record.page)
                guidance = replace(guidance, boxes=own.boxes.tolist(), box_labels=own.labels.tolist())
            given = {"dpi": self.request.dpi, "band": self.request.band, **guidance.stamps}
            given["boxes"] = boxes and [guidance.boxes, guidance.box_labels]
            record.inputs = {option: digest(json.dumps(value)) for option, value in given.items() if value}
            self._plan_page(record, _record(stored) if stored else None, guidance)

    def _plan_page(self, fresh: PageRecord, stored: PageRecord | None, guidance: GuidanceFiles) -> None:
        record, analyses = fresh, self.request.analyses
        if stored and stored.analyses:
            is_changed = stored.stamp != fresh.stamp or not fresh.inputs.items() <= stored.inputs.items()
            if is_changed or (self.request.repair and self.store.is_damaged(stored)):
                analyses = tuple(dict.fromkeys([*analyses, *stored.analyses]))
                self.changed += 1
            else:
                record = replace(stored, source=fresh.source, status=stored.outcome, error=None)
                analyses = tuple(name for name in analyses if name not in stored.analyses)
                if not analyses and record != stored:
                    store_writer.write_record(self.store, record)
            if analyses and (forgotten := stored.inputs.keys() - fresh.inputs.keys()):
                options = " and ".join(f"--{option}" for option in sorted(forgotten))
                raise UsageError(f"{stored.page} was analyzed with {options}. Give that again, or use a new store.")
        if analyses:
            job = (json.dumps(vars(record)), ",".join(analyses), json.dumps(vars(guidance)))
            self._database.execute("INSERT INTO jobs VALUES (?, ?, ?)", job)
            self._bytes += _file_size(record)
        self.pending += bool(analyses)
        self.finished += not analyses


def _file_size(record: PageRecord) -> int:
    size, dash, _ = record.stamp.partition("-")
    return int(size) if dash else 0


def _has_moved(stored: PageRecord, source: Source) -> bool:
    return "://" not in stored.source and stored.stamp == source.stamp and not Path(stored.source).exists()
