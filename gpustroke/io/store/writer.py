"""Makes a store, and writes pages into it."""

import logging
import uuid
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import asdict
from os import PathLike
from typing import Any

from gpustroke.errors import StoreError, UsageError
from gpustroke.io.folder import Folder
from gpustroke.io.store.page_record import RECORD_FILE, PageRecord
from gpustroke.io.store.reader import FORMAT_VERSION, ROOT_FILE, Store, has_pages, read_attributes, record_files

log = logging.getLogger("gpustroke")
_SETTINGS_COPY = "settings.json"
_NEW_IN_FORMAT_2 = ("method", "digest", "input_digests", "scales", "served")


def create_store(location: str | PathLike[str], repair: bool = False) -> Store:
    """Open the store there, or make one where there is nothing or an empty folder."""
    folder = Folder(location)
    if read_attributes(folder):
        return Store(location)
    if has_pages(folder):
        if repair:
            _rebuild_root(folder)
    elif folder.fs.isfile(folder.root) or any(folder.names()):
        raise UsageError(f"{location} exists and is not a gpustroke store. Choose another `store`.")
    else:
        _write_root(folder, {"format_version": FORMAT_VERSION, "settings": {}})
    return Store(location)


def _rebuild_root(folder: Folder) -> None:
    settings = None
    with suppress(StoreError):
        settings = folder.read_json(_SETTINGS_COPY)
    if not settings:
        log.warning("The store has lost its settings. Those of this run are taken for the ones that it was made with.")
    _write_root(folder, {"format_version": FORMAT_VERSION, "settings": settings or {}, "revision": uuid.uuid4().hex})


def agree_settings(store: Store, settings: Mapping[str, Any]) -> None:
    """Record the settings of a run, unless the store holds results that were made with others."""
    attributes = store.attributes
    stored = attributes["settings"]
    differing = [
        f"{key}={stored[key]} (now {value})" for key, value in settings.items() if stored.get(key, value) != value
    ]
    if differing and any(record.analyses for record in store.records(skip_damaged=True)):
        raise UsageError(
            f"The store was made with other settings: {', '.join(differing)}. Give the same `config` and `overrides` "
            "as before, or choose a new `store`."
        )
    if stored | dict(settings) != stored:
        store.folder.write_json(_SETTINGS_COPY, stored | dict(settings))
        _write_root(store.folder, attributes | {"settings": stored | dict(settings)})


def raise_format(store: Store) -> None:
    """Before records are written that an earlier release would take for damaged. Its pages need no converting."""
    if (attributes := store.attributes)["format_version"] < FORMAT_VERSION:
        _write_root(store.folder, attributes | {"format_version": FORMAT_VERSION})


def new_revision(store: Store) -> None:
    """Tell the indexes that the pages have changed, which saves them reading every record."""
    _write_root(store.folder, store.attributes | {"revision": uuid.uuid4().hex})


def _write_root(folder: Folder, attributes: dict[str, Any]) -> None:
    folder.write_json(ROOT_FILE, {"zarr_format": 3, "node_type": "group", "attributes": {"gpustroke": attributes}})


def forget_page(store: Store, page: str) -> None:
    forget_folder(store.folder, store.page_folder(page))


def forget_folder(folder: Folder, name: str) -> None:
    """The record goes first, so that no reader meets one without its files."""
    folder.remove(f"{name}/{RECORD_FILE}")
    folder.remove(name)


def write_files(store: Store, record: PageRecord, files: Mapping[str, Any]) -> None:
    for name, content in files.items():
        store.folder.write(f"{store.page_folder(record.page)}/{name}", content)
        record.files[name] = len(content)


def remove_files(store: Store, record: PageRecord, folder: str) -> None:
    store.folder.remove(f"{store.page_folder(record.page)}/{folder}")


def write_record(store: Store, record: PageRecord) -> None:
    content = asdict(record)
    if record.method == 1:  # The release that wrote it can then still read it.
        content = {key: value for key, value in content.items() if key not in _NEW_IN_FORMAT_2}
    store.folder.write_json(f"{store.page_folder(record.page)}/{RECORD_FILE}", content)


def set_damaged_records_aside(store: Store) -> list[str]:
    """So that the other pages can be read. Nothing is deleted. Returns the folders of those pages."""
    whole = {store.page_folder(record.page) for record in store.records(skip_damaged=True)}
    damaged = []
    for name, content in record_files(store.folder):
        if (folder := name.removesuffix(f"/{RECORD_FILE}")) not in whole:
            store.folder.write(f"{name}.damaged", content)
            store.folder.remove(name)
            damaged.append(folder)
    if damaged:
        new_revision(store)
    return damaged
