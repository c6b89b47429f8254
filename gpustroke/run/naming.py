"""Gives each page of a run its name: that of its file, under as many folders as it takes to keep books apart."""

from collections import Counter
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from itertools import count
from operator import attrgetter
from pathlib import PurePath
from typing import TypeAlias

from gpustroke.io.names import printable
from gpustroke.io.read.sources import Source
from gpustroke.io.store.page_record import book_title
from gpustroke.run.listing import Known, Listed
from gpustroke.run.matching import grouped

Folders: TypeAlias = tuple[str, ...]


def under_own_folders(sources: list[Source]) -> list[Source]:
    """With several input folders, each gives its name to its pages. Single files get theirs only if names clash."""
    files = [source for source in sources if not source.book and not source.error]
    roots = {source.parents for source in files if not source.is_loose}
    if len(roots) < 2 and len({source.name for source in files}) == len(files):
        return sources
    depths = _depths({source.parents for source in files})

    def lengthened(source: Source) -> Source:
        depth = depths[source.parents]
        return replace(source, name="/".join([*source.parents[depth:], source.name]), parents=source.parents[:depth])

    return [source if source.book or source.error else lengthened(source) for source in sources]


def _depths(roots: set[Folders]) -> dict[Folders, int]:
    """For each input folder, how many of the folders in its path stay out of the names."""
    outermost = {root: next(root[:n] for n in range(len(root) + 1) if root[:n] in roots) for root in roots}
    outer = set(outermost.values())
    if len(outer) == 1:
        return {root: len(top) for root, top in outermost.items()}
    endings = Counter(top[n:] for top in outer for n in range(len(top)))
    return {
        root: max((n for n in range(len(top)) if endings[top[n:]] == 1), default=0) for root, top in outermost.items()
    }


class Names:
    """The names that are in use. A IIIF book also uses its title, so that no other book shares that."""

    def __init__(self) -> None:
        self._taken: set[str] = set()

    def keep(self, name: str, is_canvas: bool) -> None:
        self._taken.update([name, f"{book_title(name)}/"] if is_canvas else [name])

    def give(self, wishes: Sequence[str], above: Folders, title: str | None = None) -> list[str]:
        """Free names for pages that belong together. If one is taken, all get the next of the folders `above`."""
        together = [*wishes, f"{title}/"] if title else wishes
        level = next(n for n in count() if self._taken.isdisjoint(_variant(wish, above, n) for wish in together))
        names = []
        for wish in wishes:
            # Two of them may be alike, where their files' names are not valid Unicode.
            names.append(next(name for n in count(level) if (name := _variant(wish, above, n)) not in self._taken))
            self.keep(names[-1], is_canvas=bool(title))
        return names


def _variant(wish: str, above: Folders, level: int) -> str:
    """Once the folders are used up, a number: `Psalter (2)/1r`."""
    if level <= len(above):
        return printable("/".join([*above[len(above) - level :], wish]))
    folder, _, file = wish.rpartition("/")
    return printable(f"{folder} ({level - len(above) + 1})/{file}".lstrip())


def name_pages(
    pages: list[Listed], known: list[Known], leaving: Collection[str], former_folder: Callable[[str], str]
) -> None:
    """Turn each page's `name` from that in a new store into that in this one.

    A folder that the store knows goes on being named as it was, by whichever input it is reached.
    """
    by_folder = grouped((each for each in known if each.frame_count), attrgetter("folder"))
    among_siblings, apart = [], []
    for folder, listed in grouped(pages, attrgetter("folder")).items():
        former = former_folder(folder)
        homes = {folder, former} if former != folder and _has_only_moved(listed[0], former) else {folder}
        prefix = _usual_prefix([each for home in sorted(homes) for each in by_folder[home]], folder)
        for page in listed:
            if page.origin and _keeps_name(page, page.origin, homes):
                page.name = page.origin.name
            elif prefix is None or page.source.error:
                apart.append(page)
            else:
                page.name = prefix + _last_part(page.name)
                among_siblings.append(page)

    names, renamed = Names(), {page.origin for page in (*among_siblings, *apart)}
    for each in known:
        if each not in renamed and each.name not in leaving:
            names.keep(each.name, each.is_canvas)
    for page in among_siblings:
        path = (*page.source.parents, *page.source.name.split("/"))
        [page.name] = names.give([page.name], path[: -len(page.name.split("/"))])
        names.keep(page.name, is_canvas=bool(page.source.book))
    for group in grouped(apart, attrgetter("source.parents", "source.book", "source.error")).values():
        source = group[0].source
        title = book_title(source.name) if source.book else None
        for page, name in zip(group, names.give([page.name for page in group], source.parents, title), strict=True):
            page.name = name


def _keeps_name(page: Listed, origin: Known, homes: set[str]) -> bool:
    if page.is_spare or page.source.error:
        return True
    # Version 0.1 kept the name of a page whose file was renamed, so the files are compared and not the names.
    is_same_file = (origin.file, origin.frame, origin.frame_count) == (page.file, page.frame, page.frame_count)
    return is_same_file and origin.folder in homes


def _last_part(name: str) -> str:
    return name.rpartition("/")[2]


def _usual_prefix(siblings: list[Known], folder: str) -> str | None:
    """Version 0.1 put the folder's name in front of only some of its pages. Then that counts, however few they are."""
    prefixes = Counter(
        f"{book_title(each.name)}/" if each.is_canvas else each.name.removesuffix(_last_part(each.name))
        for each in siblings
    )
    own = f"/{PurePath(folder).name}/"
    return max(prefixes, key=lambda prefix: (f"/{prefix}".endswith(own), prefixes[prefix]), default=None)


def _has_only_moved(page: Listed, former: str) -> bool:
    """Whether its folder came along with the whole input, and was neither renamed nor moved within that."""
    if page.source.book:
        return True
    below, before = PurePath(page.source.name).parent.parts, PurePath(former)
    root = PurePath(page.source.location).parents[len(below)]
    return before.parts[len(before.parts) - len(below) :] == below and not before.is_relative_to(root)
