"""Finds the store's pages again among a run's inputs, by their content."""

import logging
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Hashable, Iterable, Iterator
from functools import cache
from itertools import groupby
from operator import attrgetter
from typing import Any, TypeVar

from gpustroke.io.read.contents import page_contents
from gpustroke.io.read.formats import is_web
from gpustroke.io.read.reading import fingerprint
from gpustroke.io.store.page_record import book_title, stamp_size
from gpustroke.run.listing import Known, Listed, rough_content

log = logging.getLogger("gpustroke")
Item = TypeVar("Item")
_WORTH_A_NOTICE = 100  # files


def grouped(items: Iterable[Item], key: Callable[[Item], Any]) -> defaultdict[Any, list[Item]]:
    groups = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return groups


def read_contents(pages: list[Listed], known: list[Known], band: int | None) -> None:
    """Give each page the `content` of a known one that it equals. A file is read no further than that takes."""
    contents = {each.content for each in known}
    addresses = {each.address for each in known}
    sizes = {stamp_size(each.stamp) for each in known}
    samples = {each.fingerprint for each in known if each.digest}
    untouched = {(each.fingerprint, each.stamp, each.frame): each.content for each in known if each.fingerprint}
    whole_reads = 0
    for source, group in groupby(pages, attrgetter("source")):
        frames = list(group)
        has_known_size = stamp_size(source.stamp) in sizes
        sample = fingerprint(source.location) if has_known_size else None
        for page in frames:
            page.content = untouched.get((sample or "", source.stamp, page.frame))
        digests = {}
        # A file that lost or gained a frame, or only a tag, has another size and the same pages.
        may_be_known = (has_known_size and sample in samples) or frames[0].frame_count > 1
        may_be_known |= frames[0].address in addresses
        if samples and may_be_known and not is_web(source.location) and not all(page.content for page in frames):
            digests = page_contents(source.location, band)
            if (whole_reads := whole_reads + 1) == _WORTH_A_NOTICE:
                log.info("Comparing files that have new times or places with the store's pages.")
        for page in frames:
            rough = rough_content(source.location, source.stamp, sample, page.frame)
            candidates = (page.content, digests.get(page.frame), rough)
            page.content = next((content for content in candidates if content in contents), None)


class Matching:
    """Pairs the listed pages that have a `content` with the known ones that are not yet claimed.

    A page whose file is gone or changed is taken wherever it turns up. One whose file is still in place is taken only
    by a copy of its folder, since two books may well have one equal leaf, such as a colour target.
    """

    def __init__(self, pages: list[Listed], known: list[Known]) -> None:
        self._listed = grouped(pages, attrgetter("folder"))
        self._known = grouped(known, attrgetter("folder"))
        addresses = {page.address for page in pages}
        self._stands = cache(lambda each: each.address not in addresses and each.is_in_place())
        free = [each for each in known if not each.is_claimed and each.is_analyzed]
        seeking = [page for page in pages if page.content and not page.origin]
        self._shared = shared_pages(seeking, free)
        self._pair(seeking, free)
        self._rehoused = dict(self._rehoused_books(known))

    def former_folder(self, folder: str) -> str:
        """The folder of the store's pages from which this one was moved or copied, or else itself."""
        origins = Counter(page.origin.folder for page in self._listed[folder] if page.origin and not page.is_spare)
        for former, count in origins.most_common(1):
            if 2 * count >= min(len(self._known[former]), len(self._listed[folder])):
                return former
        return self._rehoused.get(folder, folder)

    def displaced(self, folder: str) -> list[Known]:
        """The unclaimed pages whose files in this folder now hold something else."""
        files = {page.file for page in self._listed[folder]}
        # Merged stores may hold two books that lay in one place in turn. An untouched file displaces neither.
        touched = {page.file for page in self._listed[folder] if not page.is_untouched}
        found = [each for each in self.unclaimed(folder) if each.file in touched]
        former = self.former_folder(folder)
        if former != folder and not self._listed.get(former):
            left = [each for each in self.unclaimed(former) if each.file in files]
            is_whole = self._is_whole_copy(former, folder)
            # A small book that shares one leaf with a large one whose files are away must not replace its pages.
            has_moved = 2 * self._shared[folder][former] >= len(self._known[former])
            found += [each for each in left if is_whole or each.is_canvas or (has_moved and not self._stands(each))]
        return found

    def unclaimed(self, folder: str) -> list[Known]:
        return [each for each in self._known[folder] if not each.is_claimed]

    def _rehoused_books(self, known: list[Known]) -> Iterator[tuple[str, str]]:
        """Listed and known folders of books whose images all have new addresses, while their manifests kept theirs."""
        for manifest, book in grouped(known, lambda each: each.address[0]).items():
            if book[0].is_canvas and (pages := self._listed.get(manifest)):
                # Careless software gives many manifests one `id`.
                has_title = book_title(book[0].name).startswith(book_title(pages[0].name))
                if has_title and not any(each.is_claimed for each in book):
                    yield manifest, book[0].folder

    def _pair(self, seeking: list[Listed], free: list[Known]) -> None:
        """Among equal files, each takes the one that it has most else in common with. Renaming keeps a file's time."""
        nearest = {folder: shared.most_common(1)[0][0] for folder, shared in self._shared.items()}
        traits: list[tuple[Callable[[Listed], Hashable], Callable[[Known], Hashable]]] = [
            (attrgetter("source.stamp", "name"), attrgetter("stamp", "name")),
            (attrgetter("source.stamp"), attrgetter("stamp")),
            (attrgetter("address"), attrgetter("address")),
            (attrgetter("name"), attrgetter("name")),
            (lambda page: nearest.get(page.folder), attrgetter("folder")),
            (lambda page: None, lambda each: None),
        ]
        for of_listed, of_known in traits:
            waiting: defaultdict[Hashable, deque[Known]] = defaultdict(deque)
            for each in (each for each in free if not each.is_claimed):
                waiting[each.content, of_known(each)].append(each)
            for page in (page for page in seeking if not page.origin):
                queue = waiting[page.content, of_listed(page)]
                if origin := next((each for each in queue if self._may_take(page.folder, each)), None):
                    queue.remove(origin)
                    page.claim(origin)
                    page.is_spare = self._stands(origin) and not self._is_whole_copy(origin.folder, page.folder)

    def _may_take(self, folder: str, origin: Known) -> bool:
        if not self._stands(origin):
            return True
        smaller = min(len(self._known[origin.folder]), len(self._listed[folder]))
        return origin.folder != folder and 2 * self._shared[folder][origin.folder] > smaller

    def _is_whole_copy(self, former: str, folder: str) -> bool:
        return 2 * self._shared[folder][former] > len(self._known[former])


def shared_pages(pages: Iterable[Listed | Known], known: list[Known]) -> defaultdict[str, Counter[str]]:
    """For each folder of the `pages`, how many of its pages each known folder has too."""
    holders: defaultdict[Hashable, Counter[str]] = defaultdict(Counter)
    for each in known:
        holders[each.content][each.folder] += 1
    shared: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for (folder, content), count in Counter((page.folder, page.content) for page in pages).items():
        for former, held in holders[content].items():
            shared[folder][former] += min(count, held)
    return shared
