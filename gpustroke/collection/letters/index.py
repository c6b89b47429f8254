"""The search maps of all pages, kept in a few large files that are read only where a search looks."""

from functools import partial

import numpy as np

from gpustroke.errors import UsageError
from gpustroke.io.store.indexes import Arrays, load_index
from gpustroke.io.store.reader import Store
from gpustroke.letters.search_maps import NESTED, SearchMap

_VERSION = 1
_NAME, _PARTS = "letters", "letters/parts"
_PAGES_A_PART = 200  # which bounds the memory that building takes


def open_maps(store: Store) -> tuple[list[str], list[SearchMap]]:
    """The names of the pages, and their maps. Building the list of pages also clears away the old parts."""
    pages = load_index(store, _NAME, _VERSION, partial(_list_pages, store))["pages"].tolist()
    maps = []
    for first in range(0, len(pages), _PAGES_A_PART):
        part = load_index(store, f"{_PARTS}/{first}", _VERSION, partial(_join, store, pages[first:][:_PAGES_A_PART]))
        pieces = [np.split(part[name], part[f"{name}_ends"][:-1]) for name in NESTED]
        maps += [SearchMap.of(*each) for each in zip(part["placing"], *pieces, strict=True)]
    return pages, maps


def _list_pages(store: Store) -> Arrays:
    try:
        return {"pages": np.array(store.pages("search_maps"))}
    except UsageError:
        raise UsageError("No page of the store can be searched. Analyze again with `analyses='letters'`.") from None


def _join(store: Store, pages: list[str]) -> Arrays:
    rows = [store.columns(page, "search_maps", ["placing", *NESTED]) for page in pages]
    arrays = {"placing": np.vstack([row["placing"] for row in rows])}
    for name in NESTED:
        arrays[name] = np.concatenate([row[name].points for row in rows])
        arrays[f"{name}_ends"] = np.cumsum([len(row[name].points) for row in rows])
    return arrays
