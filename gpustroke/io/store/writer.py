"""Makes a store, and writes pages into it."""

import uuid
from collections.abc import Mapping
from dataclasses import asdict
from os import PathLike
from typing import Any

from gpustroke.errors import UsageError
from gpustroke.io.folder import Folder
from gpustroke.io.names import page_folder
from gpustroke.io.store.page_record import RECORD_FILE, PageRecord
from gpustroke.io.store.reader import FORMAT_VERSION, ROOT_FILE, Store


def create_store(location: str | PathLike[str]) -> Store:
    """Open the store there, or make one where there is nothing or an empty folder."""
    folder = Folder(location)
    if folder.read_json(ROOT_FILE) is None:
        if folder.fs.isfile(folder.root) or any(folder.names()):
            raise UsageError(f"{location} exists and is not a gpustroke store. Choose another `store`.")
        _write_root(folder, {"format_version": FORMAT_VERSION, "settings": {}})
    return Store(location)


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
    """The record goes first, so that no reader meets one without its files."""
    store.folder.remove(f"{page_folder(page)}/{RECORD_FILE}")
    store.folder.remove(page_folder(page))


def write_files(store: Store, record: PageRecord, files: Mapping[str, Any]) -> None:
    for name, content in files.items():
        store.folder.write(f"{page_folder(record.page)}/{name}", content)
        record.files[name] = len(content)


def remove_files(store: Store, record: PageRecord, folder: str) -> None:
    store.folder.remove(f"{page_folder(record.page)}/{folder}")


def write_record(store: Store, record: PageRecord) -> None:
    content = asdict(record)
    if record.method == 1:  # The release that wrote it can then still read it.
        del content["method"]
    store.folder.write_json(f"{page_folder(record.page)}/{RECORD_FILE}", content)
