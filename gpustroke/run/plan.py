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
from gpustroke.io.names import digest, some_names
from gpustroke.io.read.boxes import read_boxes
from gpustroke.io.read.guidance import GuidanceFiles, find_guidance
from gpustroke.io.read.reading import fingerprint, header_pixels
from gpustroke.io.read.sources import Source
from gpustroke.io.store import writer
from gpustroke.io.store.page_record import METHOD, PageRecord
from gpustroke.io.store.reader import Store
from gpustroke.io.store.staging import Changes, apply_changes
from gpustroke.run.listing import is_there
from gpustroke.run.register import Register
from gpustroke.run.request import Job, Request, input_digests

log = logging.getLogger("gpustroke")
_BYTES_A_WORKER = 1_000_000
_AMPLE_TIME = 300  # seconds: far more than a page of one task takes


class Plan:
    """Nothing in the store changes until `rearrange`. `unavailable` counts the sources that could not be listed."""

    def __init__(self, store: Store, sources: Iterable[Source], request: Request) -> None:
        self.store, self.request = store, request
        self.pending = self.finished = self.changed = self.upgraded = self._bytes = 0
        self._forgotten: str | None = None
        self._untried: PageRecord | None = None
        self._failures: list[PageRecord] = []
        self._database = sqlite3.connect("")
        self._database.execute("CREATE TABLE jobs (record TEXT, analyses TEXT, guidance TEXT, is_input, is_redone)")
        register = Register(store, sources, request, self._database)
        self.unavailable = len(register.errors)
        self._changes = register.changes
        self._notices = [f"Failed: {error}" for error in register.errors] + register.notices
        # Once an upgrade has begun, every run goes on with it.
        self._upgrades = request.upgrade or bool(register.methods[METHOD])
        self._find_work(register)
        if request.upgrade:
            self._add_outdated(register.others())
        if not self._upgrades and register.methods.total():
            self._keep_methods_apart()
        if self.pending and self._forgotten:
            raise UsageError(f"{self._forgotten}. Give that again, or name only the new files, or use a new store.")
        self._note_gone(register.others())

    def rearrange(self) -> None:
        """Bring the stored pages, and their edits, to the names and places that their files have now."""
        apply_changes(self.store, self._changes)
        for failure in self._failures:
            writer.write_record(self.store, failure)
        if self._failures:
            writer.new_revision(self.store)
        for notice in self._notices:
            log.warning("%s", notice)
        renamed = [(old, new["page"]) for old, new in self._changes.fields.items() if new and "page" in new]
        if renamed:
            message = "%d pages have new names: %s is now %s. Their edits go along, but your own labels files do not."
            log.warning(message, len(renamed), *renamed[0])
        self._changes = Changes()

    def jobs(self) -> Iterator[Job]:
        run = uuid.uuid4().hex[:8]
        # The options of this run were given for its inputs alone.
        plain = replace(self.request, dpi=None, band=None)
        rows = self._database.execute("SELECT * FROM jobs ORDER BY rowid")
        for record, analyses, guidance, is_input, is_redone in rows:
            page, files = PageRecord(**json.loads(record)), GuidanceFiles(**json.loads(guidance))
            request = self.request if is_input else plain
            yield Job(f"{run}{digest(page.page)}", request, page, tuple(analyses.split(",")), files, bool(is_redone))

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
        for fresh, stored, is_changed in register.pages():
            if fresh.error:
                self._failures += [fresh] * (fresh != stored)
                continue
            guidance = find_guidance(fresh.page, self.request.masks, self.request.zones)
            if boxes:
                own = boxes.of_page(fresh.page)
                guidance = replace(guidance, boxes=own.boxes.tolist(), box_labels=own.labels.tolist())
            given = {"dpi": self.request.dpi, "band": self.request.band, **guidance.stamps}
            given["boxes"] = boxes and [guidance.boxes, guidance.box_labels]
            fresh.inputs = {option: digest(json.dumps(value)) for option, value in given.items() if value}
            record, analyses = fresh, self.request.analyses
            if stored and stored.analyses:
                record, analyses = self._resume(fresh, stored, is_changed, guidance)
            elif stored:
                self._changes.update(stored, replace(stored, page=fresh.page, source=fresh.source))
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
        is_redone = bool(stored and stored.analyses and not record.analyses)
        job = (json.dumps(vars(record)), ",".join(analyses), json.dumps(vars(guidance)), is_input, is_redone)
        self._database.execute("INSERT INTO jobs VALUES (?, ?, ?, ?, ?)", job)
        self._bytes += record.file_size
        self._untried = None if stored and stored.status == "failed" else record
        self.pending += 1

    def _add_outdated(self, others: Iterable[PageRecord]) -> None:
        """From the sources that their records name. Of a page's options the store has only hashes."""
        waiting: Counter[str] = Counter()
        for stored in (record for record in others if record.is_outdated):
            if stored.inputs:
                waiting[f"analyzed with {_options(stored.inputs)}, name them with that again"] += 1
                continue
            # Its edits would fall on whatever image now has its file's name.
            if fingerprint(stored.source) not in (None, stored.fingerprint):
                waiting["whose files have changed, name their folders"] += 1
                continue
            self._add_job(stored.unanalyzed(), stored, stored.analyses, GuidanceFiles(), is_input=False)
            self.upgraded += 1
        for advice, count in waiting.items():
            log.warning("To upgrade the %d pages %s.", count, advice)

    def _keep_methods_apart(self) -> None:
        advice = "Give `upgrade=True` to redo its pages, which keeps your edits, or choose a new `store`."
        if self.pending:
            raise UsageError(f"The store was analyzed by an earlier method, which is not mixed with this one. {advice}")
        log.warning("The store was analyzed by an earlier method. %s", advice)

    def _note_gone(self, others: Iterable[PageRecord]) -> None:
        wanted = set(self.request.analyses)
        lacking = (record for record in others if record.analyses and wanted - record.analyses.keys())
        if gone := [record.page for record in lacking if not is_there(record.source)]:
            self._notices.append(
                f"{len(gone)} pages cannot get the new analysis, since their files are gone: {some_names(gone)}. "
                "Name the files where they are now, or take the pages out with `gpustroke remove`."
            )

    def _resume(
        self, fresh: PageRecord, stored: PageRecord, is_changed: bool, guidance: GuidanceFiles
    ) -> tuple[PageRecord, tuple[str, ...]]:
        """The record to go on from, and the analyses to run."""
        kept = _relocated(stored, fresh, is_changed, guidance)
        if forgotten := stored.inputs.keys() - fresh.inputs.keys():
            self._forgotten = f"{stored.page} was analyzed with {_options(forgotten)}"
        is_changed = is_changed or not fresh.inputs.items() <= kept.inputs.items()
        if stored.is_outdated and self._upgrades:
            self.upgraded += 1
        elif is_changed or (self.request.repair and self.store.is_damaged(stored)):
            self.changed += 1
        else:
            missing = tuple(name for name in self.request.analyses if name not in stored.analyses)
            record = replace(kept, status=stored.outcome, error=None)
            self._changes.update(stored, kept if missing else record)
            return record, missing
        self._changes.update(stored, kept)
        return fresh, tuple(dict.fromkeys([*self.request.analyses, *stored.analyses]))


def _relocated(stored: PageRecord, fresh: PageRecord, is_changed: bool, guidance: GuidanceFiles) -> PageRecord:
    """The stored record under its new name, and with the new times and places of all that has not changed."""
    record = replace(stored, page=fresh.page, source=fresh.source, details=fresh.details)
    if is_changed:
        # No file has this stamp, so that the page counts as changed until it is done again.
        record.stamp = f"{stored.file_size}-"
        return record
    record.frame, record.frame_count, record.stamp = fresh.frame, fresh.frame_count, fresh.stamp
    if (stored.source, stored.stamp) != (fresh.source, fresh.stamp):
        record.fingerprint = fingerprint(fresh.source)
    if stored.input_digests and stored.inputs != fresh.inputs:
        same = input_digests(guidance).items() & stored.input_digests.items()
        record.inputs = stored.inputs | {option: fresh.inputs[option] for option, _ in same}
    return record


def _options(names: Iterable[str]) -> str:
    return " and ".join(f"`{name}`" for name in sorted(names))
