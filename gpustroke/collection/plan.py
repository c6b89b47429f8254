"""Names the pages of a run, and works out what each one still lacks."""

import json
import sqlite3
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from gpustroke.io.names import digest
from gpustroke.io.page_record import PageRecord
from gpustroke.io.sources import Source
from gpustroke.io.store import Store


@dataclass(frozen=True)
class Request:
    """What is asked for each page. With `repair`, a page whose files are damaged is done again."""

    analyses: tuple[str, ...]
    dpi: float | None
    repair: bool


class Plan:
    """Kept in a temporary database on disk, so that memory does not grow with the collection."""

    def __init__(self, store: Store, sources: Iterable[Source], request: Request) -> None:
        self.store, self.request = store, request
        self.pending = self.finished = self.changed = 0
        self._database = sqlite3.connect("")
        self._database.executescript(
            "CREATE TABLE pages (name TEXT PRIMARY KEY, source TEXT, frame INT, record TEXT, is_seen INT);"
            "CREATE INDEX by_source ON pages (source, frame);"
            "CREATE TABLE jobs (record TEXT, analyses TEXT);"
        )
        for record in store.records():
            self._remember(record, is_seen=False)
        for source in sources:
            self._add(source)

    def jobs(self) -> Iterator[tuple[PageRecord, tuple[str, ...]]]:
        for record, analyses in self._database.execute("SELECT record, analyses FROM jobs ORDER BY rowid"):
            yield PageRecord(**json.loads(record)), tuple(analyses.split(","))

    def close(self) -> None:
        self._database.close()

    def _remember(self, record: PageRecord, is_seen: bool) -> None:
        row = (record.page, digest(record.source), record.frame, json.dumps(vars(record)), is_seen)
        self._database.execute("REPLACE INTO pages VALUES (?, ?, ?, ?, ?)", row)

    def _add(self, source: Source) -> None:
        rows = self._database.execute("SELECT record, is_seen FROM pages WHERE source = ?", (digest(source.location),))
        known = [(PageRecord(**json.loads(record)), is_seen) for record, is_seen in rows]
        if any(is_seen for _, is_seen in known):
            return
        by_frame = {record.frame: record for record, _ in known}
        unchanged = next((r for r in by_frame.values() if r.stamp == source.stamp and r.analyses), None)
        frames = unchanged.frames if unchanged else source.frames()
        for number, frame in enumerate(frames, 1):
            stored = by_frame.get(frame)
            name = stored.page if stored else self._free_name(source, f"#{number}" if len(frames) > 1 else "")
            inputs = digest(json.dumps([self.request.dpi]))
            self._plan_page(PageRecord(name, source.location, frame, frames, source.stamp, inputs), stored)

    def _plan_page(self, fresh: PageRecord, stored: PageRecord | None) -> None:
        record, analyses = fresh, self.request.analyses
        if stored and stored.analyses:
            is_changed = (stored.stamp, stored.inputs) != (fresh.stamp, fresh.inputs)
            if is_changed or (self.request.repair and self.store.damaged_files(stored)):
                analyses = tuple(dict.fromkeys([*analyses, *stored.analyses]))
                self.changed += 1
            else:
                record = replace(stored, source=fresh.source)
                analyses = tuple(name for name in analyses if name not in stored.analyses)
        self._remember(record, is_seen=True)
        if analyses:
            self._database.execute("INSERT INTO jobs VALUES (?, ?)", (json.dumps(vars(record)), ",".join(analyses)))
        self.pending += bool(analyses)
        self.finished += not analyses

    def _free_name(self, source: Source, ending: str) -> str:
        """A newcomer whose name is taken gets its parent folders in front, one by one."""
        parents, name = list(source.parents), source.name + ending
        while True:
            name = name.encode(errors="replace").decode()
            if not self._database.execute("SELECT 1 FROM pages WHERE name = ?", (name,)).fetchone():
                return name
            name = f"{parents.pop() if parents else digest(source.location)[:6]}/{name}"
