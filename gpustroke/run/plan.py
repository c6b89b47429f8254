"""Works out what each page of a run still lacks."""

import json
import logging
import sqlite3
import uuid
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cached_property

from gpustroke.errors import UsageError
from gpustroke.io.names import digest
from gpustroke.io.read.boxes import read_boxes
from gpustroke.io.read.guidance import GuidanceFiles, find_guidance
from gpustroke.io.read.reading import header_pixels
from gpustroke.io.read.sources import Source
from gpustroke.io.store import writer
from gpustroke.io.store.page_record import METHOD, PageRecord
from gpustroke.io.store.reader import Store
from gpustroke.run.naming import Register
from gpustroke.run.request import Job, Request

log = logging.getLogger("gpustroke")
_BYTES_A_WORKER = 1_000_000
_AMPLE_TIME = 300  # seconds: far more than a page of one task takes


class Plan:
    """`unavailable` counts the sources that could not even be listed."""

    def __init__(self, store: Store, sources: Iterable[Source], request: Request) -> None:
        self.store, self.request = store, request
        self.pending = self.finished = self.changed = self.upgraded = self.unavailable = self._bytes = 0
        self._forgotten: str | None = None
        self._untried: PageRecord | None = None
        self._database = sqlite3.connect("")
        self._database.execute("CREATE TABLE jobs (record TEXT, analyses TEXT, guidance TEXT, is_input INT)")
        register = Register(store, request, self._database)
        for source in sources:
            register.add(source)
            self.unavailable += bool(source.error)
        # Once an upgrade has begun, every run goes on with it.
        self._upgrades = request.upgrade or bool(register.methods[METHOD])
        self._find_work(register)
        if request.upgrade:
            self._add_outdated(register.others())
        if not self._upgrades and register.methods.total():
            self._keep_methods_apart()
        if self.pending and self._forgotten:
            raise UsageError(f"{self._forgotten}. Give that again, or name only the new files, or use a new store.")

    def jobs(self) -> Iterator[Job]:
        run = uuid.uuid4().hex[:8]
        # The options of this run were given for its inputs alone.
        plain = replace(self.request, dpi=None, band=None)
        for record, analyses, guidance, is_input in self._database.execute("SELECT * FROM jobs ORDER BY rowid"):
            page, files = PageRecord(**json.loads(record)), GuidanceFiles(**json.loads(guidance))
            request = self.request if is_input else plain
            yield Job(f"{run}{digest(page.page)}", request, page, tuple(analyses.split(",")), files)

    @property
    def useful_workers(self) -> int:
        """A large file may turn into many tiles."""
        return 1 if self.is_one_plain_task else self.pending + self._bytes // _BYTES_A_WORKER

    @cached_property
    def is_one_plain_task(self) -> bool:
        """Which needs no worker process to be killed in its place. A page that failed may have killed one."""
        page, limits = self._untried, self.request.settings.run
        if self.pending != 1 or page is None or limits.time_limit < _AMPLE_TIME:
            return False
        return header_pixels(page.source, page.frame) <= limits.largest_task * 1e6

    def close(self) -> None:
        self._database.close()

    def _find_work(self, register: Register) -> None:
        boxes = read_boxes(self.request.boxes, register.names()) if self.request.boxes else None
        for warning in boxes.warnings if boxes else ():
            log.warning(warning)
        for fresh, stored in register.pages():
            guidance = find_guidance(fresh.page, self.request.masks, self.request.zones)
            if boxes:
                own = boxes.of_page(fresh.page)
                guidance = replace(guidance, boxes=own.boxes.tolist(), box_labels=own.labels.tolist())
            given = {"dpi": self.request.dpi, "band": self.request.band, **guidance.stamps}
            given["boxes"] = boxes and [guidance.boxes, guidance.box_labels]
            fresh.inputs = {option: digest(json.dumps(value)) for option, value in given.items() if value}
            record, analyses = (
                self._resume(fresh, stored) if stored and stored.analyses else (fresh, self.request.analyses)
            )
            if analyses:
                self._add_job(record, stored, analyses, guidance, is_input=True)
            else:
                self.finished += 1

    def _add_job(
        self,
        record: PageRecord,
        stored: PageRecord | None,
        analyses: Iterable[str],
        guidance: GuidanceFiles,
        is_input: bool,
    ) -> None:
        job = (json.dumps(vars(record)), ",".join(analyses), json.dumps(vars(guidance)), is_input)
        self._database.execute("INSERT INTO jobs VALUES (?, ?, ?, ?)", job)
        self._bytes += record.file_size
        self._untried = None if stored and stored.status == "failed" else record
        self.pending += 1

    def _add_outdated(self, others: Iterable[PageRecord]) -> None:
        """From the sources that their records name. Of a page's options the store has only hashes."""
        waiting: Counter[str] = Counter()
        for stored in (record for record in others if record.is_outdated):
            if stored.inputs:
                waiting[_options(stored.inputs)] += 1
                continue
            place = (stored.page, stored.source, stored.frame, stored.frame_count, stored.stamp)
            fresh = PageRecord(*place, method=METHOD, details=stored.details)
            self._add_job(fresh, stored, stored.analyses, GuidanceFiles(), is_input=False)
            self.upgraded += 1
        for options, count in waiting.items():
            log.warning("To upgrade the %d pages analyzed with %s, name them with that again.", count, options)

    def _keep_methods_apart(self) -> None:
        advice = "Give `upgrade=True` to redo its pages, which keeps your edits, or choose a new `store`."
        if self.pending:
            raise UsageError(f"The store was analyzed by an earlier method, which is not mixed with this one. {advice}")
        log.warning("The store was analyzed by an earlier method. %s", advice)

    def _resume(self, fresh: PageRecord, stored: PageRecord) -> tuple[PageRecord, tuple[str, ...]]:
        """The record to go on from, and the analyses to run."""
        if forgotten := stored.inputs.keys() - fresh.inputs.keys():
            self._forgotten = f"{stored.page} was analyzed with {_options(forgotten)}"
        is_changed = stored.stamp != fresh.stamp or not fresh.inputs.items() <= stored.inputs.items()
        all_analyses = tuple(dict.fromkeys([*self.request.analyses, *stored.analyses]))
        if stored.is_outdated and self._upgrades:
            self.upgraded += 1
            return fresh, all_analyses
        if is_changed or (self.request.repair and self.store.is_damaged(stored)):
            self.changed += 1
            return fresh, all_analyses
        record = replace(stored, source=fresh.source, status=stored.outcome, error=None)
        missing = tuple(name for name in self.request.analyses if name not in stored.analyses)
        if not missing and record != stored:
            writer.write_record(self.store, record)
        return record, missing


def _options(names: Iterable[str]) -> str:
    return " and ".join(f"`{name}`" for name in sorted(names))
