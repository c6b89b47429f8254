"""Sets a run's inputs against the store: which page is which, what each is called, and which leave.

Nothing is written here. The whole records wait in a temporary database, since they would fill the memory.
"""

import json
import sqlite3
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cached_property
from operator import attrgetter
from pathlib import Path, PurePath
from typing import Any

from gpustroke.errors import GpustrokeError
from gpustroke.io.names import natural_key, printable, some_names
from gpustroke.io.read.formats import is_web, suffix_of
from gpustroke.io.read.reading import fingerprint, read_source, source_frames
from gpustroke.io.read.sources import Source
from gpustroke.io.store.page_record import METHOD, PageRecord
from gpustroke.io.store.reader import Store
from gpustroke.io.store.staging import Changes
from gpustroke.run.likeness import same_pictures, sketch
from gpustroke.run.listing import Known, Listed, address_of, is_there
from gpustroke.run.matching import Matching, grouped, read_contents
from gpustroke.run.naming import name_pages, under_own_folders
from gpustroke.run.request import Request


class Register:
    """`changes` has the pages that leave and the edits that are shelved or come back. `notices` tell the user so."""

    def __init__(self, store: Store, sources: Iterable[Source], request: Request, database: sqlite3.Connection) -> None:
        self._store, self._request, self._database = store, request, database
        self.changes = Changes()
        self.notices: list[str] = []
        self.methods: Counter[int] = Counter()  # of the analyzed pages
        distinct: dict[tuple[str, str], Source] = {}
        for source in sources:
            distinct.setdefault(address_of(source.location, source.details), source)
        self.errors = [source.error for source in distinct.values() if source.error]
        self._known = self._read_records({document for source in distinct.values() for document in source.documents})
        self._pages = list(self._list(under_own_folders(list(distinct.values()))))

        shelves = [Known.of(PageRecord(**image)) for image in self._shelves.values()]
        listed = [page for page in self._pages if not page.source.error]
        seeking = [page for page in listed if not page.origin]
        read_contents(seeking, [each for each in self._known if not each.is_claimed] + shelves, request.band)
        matching = Matching(listed, self._known)
        for folder, pages in grouped(listed, attrgetter("folder")).items():
            if displaced := matching.displaced(folder):
                self._replace(displaced, _lost(matching.unclaimed(folder)), _newcomers(pages))
            self._pair_converted(matching.unclaimed(folder), _newcomers(pages))
        name_pages(self._pages, self._known, self.changes.fields.keys(), matching.former_folder)
        self._bring_back(dict(zip(self._shelves, shelves, strict=True)))
        if copies := [f"{page.source.name} is {page.name}" for page in listed if page.is_spare]:
            self.notices.append(f"These copies of the store's pages are not added again: {some_names(copies, 5)}.")

    def names(self) -> Iterator[str]:
        return (page.name for page in self._pages if not page.source.error)

    def pages(self) -> Iterator[tuple[PageRecord, PageRecord | None, bool]]:
        """This run's pages in order: fresh, as stored, and whether the content has changed."""
        for page in self._pages:
            source = page.source
            stored = self._record(page.origin) if page.origin else None
            fresh = PageRecord(page.name, source.location, page.frame, page.frame_count, source.stamp, method=METHOD)
            fresh.details = source.details
            fresh.error = source.error and printable(source.error)
            yield stored.unanalyzed() if stored and page.is_spare else fresh, stored, page.is_changed

    def others(self) -> Iterator[PageRecord]:
        """The stored pages that are not among this run's inputs."""
        return (self._record(each) for each in self._known if not each.is_claimed)

    def _record(self, known: Known) -> PageRecord:
        [(text,)] = self._database.execute("SELECT record FROM records WHERE name = ?", (known.name,))
        return PageRecord(**json.loads(text))

    def _read_records(self, documents: set[str]) -> list[Known]:
        self._database.execute("CREATE TABLE records (name TEXT PRIMARY KEY, record TEXT)")
        known = []
        for record in self._store.records(skip_damaged=True):
            self.methods[record.method] += bool(record.analyses)
            # A failure goes with its cause: the file is deleted, or the manifest can be had now.
            is_listed_now = not record.frame_count and record.source in documents
            if is_listed_now or (record.frame_count and not record.analyses and _was_deleted(record.source)):
                self.changes.fields[record.page] = None
                continue
            self._database.execute("INSERT INTO records VALUES (?, ?)", (record.page, json.dumps(vars(record))))
            known.append(Known.of(record))
        return sorted(known, key=lambda each: natural_key(each.name))

    def _list(self, sources: list[Source]) -> Iterator[Listed]:
        """The pages of the sources. Those of an untouched file claim their records at once, without a look into it."""
        by_address = grouped(self._known, attrgetter("address"))
        doubtful = self._doubtful_stamps(sources)
        for source in sources:
            stored = by_address.get(address_of(source.location, source.details), [])
            if source.error and any(each.frame_count for each in stored):
                continue
            untouched = [each for each in stored if each.stamp == source.stamp]
            if untouched and source.stamp in doubtful:
                sample = fingerprint(source.location)
                untouched = [each for each in untouched if each.fingerprint in (None, sample)]
            frames = self._frames(source, stored, untouched)
            origins = {each.frame: each for each in (stored if is_web(source.location) else untouched)}
            for number, frame in enumerate(frames, 1):
                name = printable(source.name + f"#{number}" * (len(frames) > 1))
                page = Listed(source, name, frame, 0 if source.error else len(frames))
                if origin := origins.get(frame):
                    page.claim(origin, is_changed=origin.stamp != source.stamp)
                yield page

    def _doubtful_stamps(self, sources: list[Source]) -> set[str]:
        """Those that tell no file from another: uncompressed scans have one size, and may be unpacked in one second."""
        addresses = {each.address for each in self._known}
        stamps = Counter(stamp for stamp, _ in {(each.stamp, each.fingerprint) for each in self._known})
        stamps.update(each.stamp for each in sources if address_of(each.location, each.details) not in addresses)
        return {stamp for stamp, count in stamps.items() if count > 1}

    def _frames(self, source: Source, stored: list[Known], untouched: list[Known]) -> list[int]:
        if source.book or source.error or self._is_stack(source.location):
            return [0]
        is_whole = untouched and all(each.is_analyzed and each.frame_count == len(untouched) for each in untouched)
        if is_whole and not self._request.upgrade:  # Version 0.1 overlooked the frames of some files.
            return sorted(each.frame for each in untouched)
        frames = source_frames(source.location, self._request.settings.run.requests_a_second)
        # A file that cannot be opened loses no page.
        return frames or sorted({each.frame for each in stored}) or [0]

    def _is_stack(self, location: str) -> bool:
        return bool(self._request.band) and suffix_of(location) != ".pdf"

    def _replace(self, displaced: list[Known], lost: list[Known], newcomers: list[Listed]) -> None:
        """Each displaced page is kept until the newcomer in its place is analyzed. Where there is none, it leaves."""
        sought = list(dict.fromkeys(displaced + lost))
        edited = {each for each in sought if each.is_analyzed and each.name in self._edited}
        unreadable = self._pair_by_likeness(sought, newcomers) if edited and newcomers else set()
        places = {(page.file, page.frame): page for page in _newcomers(newcomers)}
        for each in (each for each in displaced if not each.is_claimed):
            if page := places.pop((each.file, each.frame), None):
                page.claim(each, is_changed=True)
            elif self._is_stack(each.source):
                continue  # A wrong `band` must not cost the results of the frames.
            else:
                each.is_claimed = True
                self.changes.fields[each.name] = None
                self.notices += [f"{each.name} leaves the store: its file no longer holds it."] * each.is_analyzed
            if each in edited and page not in unreadable:
                self.changes.edits.shelve(each.name, self._record(each).image)
                self.notices.append(f"The image that was {each.name} is gone. Its edits are kept for when it is back.")

    def _pair_converted(self, unclaimed: list[Known], newcomers: list[Listed]) -> None:
        """As after `1.tif` has become `1.jp2`. Only namesakes are compared, since each has to be read for it."""
        namesakes = grouped(unclaimed, _stem)
        for stem, pages in grouped(newcomers, _stem).items():
            if lost := _lost(namesakes[stem]):
                self._pair_by_likeness(lost, pages)

    def _pair_by_likeness(self, sought: list[Known], newcomers: list[Listed]) -> set[Listed]:
        """A picture that was saved anew keeps its edits. Returns the newcomers of which that cannot be told."""
        band, rate = self._request.band, self._request.settings.run.requests_a_second
        old, new, unreadable = {}, {}, set()
        widths: dict[Known | Listed, int] = {}
        for each in (each for each in sought if each.is_analyzed):
            try:
                old[each] = sketch(self._store.read_image(each.name, "preview"))
                widths[each] = self._record(each).width or 0
            except GpustrokeError:
                unreadable |= {page for page in newcomers if (page.file, page.frame) == (each.file, each.frame)}
        for page in newcomers:
            try:
                scan = read_source(page.source.location, page.frame, False, band, page.source.details, rate)
                new[page] = sketch(scan.preview)
                widths[page] = scan.grey.shape[1]
            except (GpustrokeError, MemoryError):
                unreadable.add(page)
        origins, pages = list(old), list(new)
        for row, column in same_pictures(list(old.values()), list(new.values())):
            # A reduced copy must not take the place of its master.
            if widths[pages[column]] >= widths[origins[row]]:
                pages[column].claim(origins[row], is_changed=True)
        return unreadable

    def _bring_back(self, shelves: dict[str, Known]) -> None:
        """Shelved edits go to a newcomer with their image, or to their own page if that was never replaced."""
        waiting = grouped(reversed(shelves), lambda shelf: shelves[shelf].content)
        for page in self._pages if shelves else ():
            origin = None if page.is_changed else page.origin
            found = waiting[origin.content if origin else page.content]
            own = [shelf for shelf in found if shelves[shelf].name == (origin or page).name]
            if shelf := next(iter(own if origin else own or found), None):
                found.remove(shelf)
                self.changes.edits.pages[shelf] = page.name

    @cached_property
    def _edited(self) -> set[str]:
        return self._store.edits.pages()

    @cached_property
    def _shelves(self) -> dict[str, dict[str, Any]]:
        return self._store.edits.moves.shelves()


def _newcomers(pages: list[Listed]) -> list[Listed]:
    return [page for page in pages if not page.origin]


def _lost(pages: list[Known]) -> list[Known]:
    """Those whose files are gone, as the last one's is after a renumbering."""
    return [each for each in pages if not is_there(each.source)]


def _stem(page: Known | Listed) -> str:
    return PurePath(page.file).stem


def _was_deleted(location: str) -> bool:
    """Unlike a file on a drive that is not mounted."""
    path = Path(location)
    return "://" not in location and path.parent.is_dir() and not path.exists() and not path.is_symlink()
