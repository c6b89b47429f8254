"""Puts the pages and the edits of several stores into one."""

import logging
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace
from operator import attrgetter
from os import PathLike
from pathlib import Path, PurePath
from typing import Any

from gpustroke.errors import StoreError, UsageError
from gpustroke.io.folder import Folder
from gpustroke.io.names import Location
from gpustroke.io.store import writer
from gpustroke.io.store.lease import Lease, read_run_state
from gpustroke.io.store.page_record import PageRecord, book_title
from gpustroke.io.store.reader import Store, StoreLike, open_store, read_attributes
from gpustroke.io.store.staging import Stage, install, is_settled
from gpustroke.run.listing import Known
from gpustroke.run.matching import grouped, shared_pages
from gpustroke.run.naming import Names

log = logging.getLogger("gpustroke")


@dataclass(frozen=True)
class _Page:
    """What tells whether a page of one store is also in another."""

    known: Known
    store: Store
    method: int
    inputs: dict[str, str]


def merge(stores: StoreLike | Iterable[StoreLike], output: Location) -> Store:
    """Copy the pages, labels, rejections and corrections of stores into one. Called again, it adds what is missing.

    A page that several stores have becomes one, with the analyses and the edits of all. Pages whose names are taken
    get their folder in front. Stores with other settings or of another method are refused before anything is written.

    Parameters
    ----------
    stores : Store, path or URL, or a list of them
        They are only read.
    output : path or URL
        A new store, or one to add to.

    Returns
    -------
    Store
    """
    given = [open_store(store) for store in ([stores] if isinstance(stores, Store | str | PathLike) else stores)]
    if not given:
        raise UsageError("Name the stores to merge.")
    earlier = [Store(output)] if read_attributes(Folder(output)) else []
    sources = [store for store in given if not any(_is_same_store(store, each) for each in earlier)]
    for store in sources:
        if ((run := read_run_state(store)) and run.is_alive) or not is_settled(store):
            raise UsageError(f"A run on {store.folder.url} has not ended. Let it, or repeat it if it was stopped.")
    _plan([*earlier, *sources])  # A refusal must leave no new store behind.
    target = writer.create_store(output)
    with Lease(target) as lease:
        settings, names = _plan([target, *sources])
        writer.agree_settings(target, settings)
        writer.raise_format(target)
        lease.begin(sum(map(len, names[1:])))
        for store, new_names in zip(sources, names[1:], strict=True):
            for page, name in new_names.items():
                _copy_page(store, store.record(page), target, name)
                lease.state.finished += 1
            target.edits.take_over(store.edits, new_names)
            if renamed := [pair for pair in new_names.items() if pair[0] != pair[1]]:
                log.info("%d pages of %s have new names: %s is now %s.", len(renamed), store.folder.url, *renamed[0])
    return target


def _is_same_store(store: Store, other: Store) -> bool:
    if store.folder.is_local and other.folder.is_local:
        return Path(store.folder.root).samefile(other.folder.root)
    return store.folder.url == other.folder.url


def _plan(stores: list[Store]) -> tuple[dict[str, Any], list[dict[str, str]]]:
    """The common settings, and for each store the name that each of its pages gets."""
    pages = [
        [_Page(Known.of(r), store, r.method, r.inputs | r.input_digests) for r in store.records()] for store in stores
    ]
    analyzed = [page for own in pages for page in own if page.known.is_analyzed]
    if len({page.method for page in analyzed}) > 1:
        oldest = min(analyzed, key=attrgetter("method"))
        raise UsageError(
            f"An earlier method analyzed {oldest.store.folder.url}, or some of it, and methods are not mixed. "
            "Analyze its pages again with `upgrade=True` first."
        )
    settings = _common_settings(dict.fromkeys(page.store for page in analyzed))
    merged: dict[str, _Page] = {}
    names = Names()
    given = []
    for own in pages:
        own.sort(key=attrgetter("known.name"))
        found = _same_pages(own, merged)
        given.append(found | _free_names([page.known for page in own], found, names) if merged else _kept(own, names))
        for page in own:
            name = given[-1][page.known.name]
            present = merged.setdefault(name, page)
            if not present.known.is_analyzed:
                merged[name] = page
            elif page.known.is_analyzed and page.inputs != present.inputs:
                options = " and ".join(sorted({f"`{key}`" for key, _ in page.inputs.items() ^ present.inputs.items()}))
                raise UsageError(
                    f"{present.store.folder.url} and {page.store.folder.url} both have {name}, but with other "
                    f"{options}. Take it out of one with `gpustroke remove`."
                )
    return settings, given


def _common_settings(stores: Iterable[Store]) -> dict[str, Any]:
    settings: dict[str, tuple[Any, Store]] = {}
    for store in stores:
        for key, value in store.settings.items():
            first_value, first = settings.setdefault(key, (value, store))
            if value != first_value:
                raise UsageError(
                    f"The stores were made with other settings: {key} is {first_value} in {first.folder.url} and "
                    f"{value} in {store.folder.url}. Analyze the pages of one into the other."
                )
    return {key: value for key, (value, _) in settings.items()}


def _same_pages(pages: list[_Page], merged: dict[str, _Page]) -> dict[str, str]:
    """The merged name of each page that is there already: from the same file, or from a copy of its folder."""
    own = [page.known for page in pages]
    others = [replace(page.known, name=name) for name, page in merged.items()]
    sizes, other_sizes = Counter(each.folder for each in own), Counter(each.folder for each in others)
    shared = shared_pages(own, others)

    def is_same(each: Known, other: Known) -> bool:
        if (each.address, each.frame) == (other.address, other.frame):
            return each.content == other.content or not (each.is_analyzed and other.is_analyzed)
        return 2 * shared[each.folder][other.folder] > min(sizes[each.folder], other_sizes[other.folder])

    found = {}
    for key in (attrgetter("address", "frame"), attrgetter("content", "file"), attrgetter("content")):
        candidates = grouped((other for other in others if not other.is_claimed), key)
        for each in (each for each in own if each.name not in found):
            if twin := next((o for o in candidates[key(each)] if not o.is_claimed and is_same(each, o)), None):
                twin.is_claimed = True
                found[each.name] = twin.name
    return found


def _kept(pages: list[_Page], names: Names) -> dict[str, str]:
    for page in pages:
        names.keep(page.known.name, page.known.is_canvas)
    return {page.known.name: page.known.name for page in pages}


def _free_names(pages: list[Known], found: dict[str, str], names: Names) -> dict[str, str]:
    """For the pages that are not `found`. Those that came from one input are named alike."""
    given: dict[str, str] = {}
    for (above, book), group in grouped(pages, _input_of).items():
        new = [each.name for each in group if each.name not in found]
        twin = next((each.name for each in group if each.name in found), None)
        if twin is None:
            wishes, title = new, book_title(new[0]) if book else None
        elif book:
            wishes, title = [f"{book_title(found[twin])}/{name.rpartition('/')[2]}" for name in new], None
        else:
            prefix = found[twin].removesuffix(twin) if found[twin].endswith(f"/{twin}") else ""
            wishes, title = [prefix + name for name in new], None
            above = above[: len(above) - prefix.count("/")]
        given |= zip(new, names.give(wishes, above, title), strict=True)
    return given


def _input_of(page: Known) -> tuple[tuple[str, ...], str]:
    """The folders above the page's name, or its book."""
    if page.is_canvas:
        return (), page.folder
    return PurePath(page.source).parts[1 : -len(page.name.split("/"))], ""


def _copy_page(store: Store, record: PageRecord, target: Store, name: str) -> None:
    """Of a page that is there already, only the analyses that it lacks."""
    present = target.find_record(name)
    if present and present.has_results:
        if not (record.has_results and record.analyses.keys() - present.analyses.keys()):
            return
        copy = replace(present, analyses=record.analyses | present.analyses, files=dict(present.files))
        copy.status = copy.outcome
        destination = target
    elif present and not record.has_results:
        return
    else:
        copy = replace(record, page=name, files={})
        destination = Stage(target.folder.url) if present else target
        writer.forget_page(destination, name)
    if lost := store.damaged_files(record):
        raise StoreError(f"{record.page} in {store.folder.url} lacks {lost[0]}. Analyze it with `repair=True`.")
    for file in record.files.keys() - copy.files.keys():
        writer.write_files(destination, copy, {file: store.folder.read(f"{store.page_folder(record.page)}/{file}")})
    writer.write_record(destination, copy)
    if destination is not target:
        install(target, name)
