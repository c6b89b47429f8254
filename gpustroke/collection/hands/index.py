"""The index of a store's hands, and the ways of ranking its pages."""

import logging
from dataclasses import dataclass, replace
from functools import cached_property
from operator import attrgetter
from os import PathLike, fspath
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

from gpustroke.backend.devices import choose_device
from gpustroke.errors import UsageError
from gpustroke.hands.atlas import Atlas, build_atlas
from gpustroke.hands.stored import HARALICK
from gpustroke.io.folder import file_system
from gpustroke.io.names import some_names
from gpustroke.io.store.indexes import Arrays, load_index
from gpustroke.io.store.reader import Store, StoreLike, open_store
from gpustroke.learning.retrieval import Metric, cosine, manhattan
from gpustroke.records import Columns

if TYPE_CHECKING:
    from gpustroke.page import Page

log = logging.getLogger("gpustroke")
# A page's name, an image file or an image array.
Query: TypeAlias = str | PathLike[str] | np.ndarray
FORMAT_VERSION = 1
TOO_LITTLE, NOT_ANALYZED = "too little writing", "not analyzed"
_TEXTURE = ("zipf_area", "zipf_slope", *HARALICK)
# Which stored measures each plain method compares.
_MEASURES = {
    "zipf": ("textures", slice(1)),
    "zipf-slope": ("textures", slice(2)),
    "haralick": ("textures", slice(2, None)),
    "colour": ("appearances", slice(None)),
}
METHODS = ("strokes", *_MEASURES)
_LIST_PAGES = "`gpustroke export STORE pages` lists the pages."
_NAMES_SHOWN, _WORTH_A_NOTICE = 3, 1000


@dataclass(frozen=True)
class HandIndex:
    """`pages` are those with enough writing, in the store's order. Its arrays have a row for each of them."""

    store: Store
    arrays: Arrays

    @property
    def pages(self) -> np.ndarray:
        return self.arrays["pages"]

    @cached_property
    def atlas(self) -> Atlas:
        return Atlas.from_arrays(self.arrays)

    @cached_property
    def left_out(self) -> dict[str, str]:
        """The other pages, each with its reason."""
        return dict(zip(self.arrays["left_out"].tolist(), self.arrays["reasons"].tolist(), strict=True))

    def report_left_out(self) -> None:
        for reason in (TOO_LITTLE, NOT_ANALYZED):
            if names := [page for page, why in self.left_out.items() if why == reason]:
                log.warning("Left out, %s: %s", reason, some_names(names, _NAMES_SHOWN))

    def choose_method(self, method: str | None) -> str:
        """The store's own unless one is named."""
        stored = self.store.settings["hands.method"]
        if method not in (None, *METHODS):
            raise UsageError(f"The methods are {', '.join(METHODS)}, not {method!r}.")
        if method in _MEASURES and _MEASURES[method][0] == "textures" and stored != "zipf":
            raise UsageError(
                f"The method {method} needs a store analyzed with `config='thesis'` or the setting hands.method=zipf."
            )
        return method or stored

    def ranking(self, method: str) -> tuple[np.ndarray, Metric]:
        """The vectors of the pages, and how they are compared."""
        return (self.atlas.vectors, cosine) if method == "strokes" else (self.measures(method), manhattan)

    def measures(self, method: str, outside: "Page | None" = None) -> np.ndarray:
        """What a plain method compares, for the store's pages or for an outside one."""
        name, columns = _MEASURES[method]
        stored = self.arrays[name][:, columns]
        values = stored if outside is None else _plain_measures(outside.tables)[name][None, columns]
        # Measures in different units count alike. The Zipf area alone stays as the paper has it.
        return values if method == "zipf" else values / (stored.std(axis=0) + 1e-6)

    def find(self, query: Query) -> "int | Page":
        """The number of a stored page, or else the outside image, analyzed as the store's pages were."""
        if isinstance(query, np.ndarray):
            return self._analyze(query)
        name = fspath(query)
        if len(numbers := np.flatnonzero(self.pages == name)):
            return int(numbers[0])
        if name in self.left_out:
            raise UsageError(f"The hand of {name} cannot be compared: {self.left_out[name]}.")
        from gpustroke.collection.known_scans import page_made_from
        from gpustroke.io.read.reading import split_frame

        file, frame = split_frame(name)
        if not _is_file(file):
            raise UsageError(f"{name} is neither a page of the store nor an image file. {_LIST_PAGES}")
        if page := page_made_from(name, self.store, self.pages):
            return self.find(page)
        outside = self._analyze(file, frame)
        # Every codex has its 001r.tif, and the stored one must not seem to match itself.
        return replace(outside, name=name) if outside.name in self.pages else outside

    def _analyze(self, image: Query, frame: int | None = None) -> "Page":
        from gpustroke.run.single import analyze

        if self.store.record(str(self.pages[0])).is_outdated:
            log.warning("The image is analyzed by a later method than the store was. `upgrade=True` makes them alike.")
        page = analyze(image, analyses="hands", overrides=self.store.settings, frame=frame, device="cpu")
        if not page.tables["hands"]["enough_writing"][0]:
            raise UsageError(f"The hand of {page.name} cannot be compared: {TOO_LITTLE}.")
        return page


def _is_file(location: str) -> bool:
    system, path = file_system(location)
    return system.isfile(path)


def open_index(store: StoreLike, device: str = "auto") -> HandIndex:
    opened = open_store(store)
    return HandIndex(opened, load_index(opened, "hands", FORMAT_VERSION, lambda: _build(opened, device)))


def _build(store: Store, device: str) -> Arrays:
    rows = {record.page: record.rows for record in sorted(store.comparable_records(), key=attrgetter("order"))}
    if not any("hands" in tables for tables in rows.values()):
        raise UsageError("No page of the store was analyzed for hands. Analyze them with `analyses='hands'`.")
    if len(rows) >= _WORTH_A_NOTICE:
        log.info("Indexing the hands of %d pages. That happens once, and again when the pages change.", len(rows))
    reasons = {page: _reason(store, page, rows[page]) for page in rows}
    pages, left_out = [page for page, why in reasons.items() if not why], {p: why for p, why in reasons.items() if why}
    if not pages:
        raise UsageError(f"Every page of the store has {TOO_LITTLE} to tell a hand by.")
    measures: list[Any] = [None] * len(pages)

    def read(number: int) -> Columns:
        page = pages[number]
        tables = {name: store.columns(page, name) for name in rows[page] if name in ("hands", "textures")}
        measures[number] = _plain_measures(tables)
        return tables["hands"]

    arrays = build_atlas(len(pages), read, choose_device(device).kind).to_arrays()
    names = {"pages": pages, "left_out": list(left_out), "reasons": list(left_out.values())}
    arrays |= {key: np.array(texts, str) for key, texts in names.items()}
    return arrays | {name: np.stack([page[name] for page in measures]) for name in measures[0]}


def _reason(store: Store, page: str, tables: dict[str, int]) -> str:
    if "hands" not in tables:
        return NOT_ANALYZED
    return "" if store.columns(page, "hands", ["enough_writing"])["enough_writing"][0] else TOO_LITTLE


def _plain_measures(tables: dict[str, Columns]) -> Arrays:
    textures = [tables["textures"][name].mean() for name in _TEXTURE] if "textures" in tables else []
    return {"appearances": tables["hands"]["appearance"][0], "textures": np.nan_to_num(np.array(textures, np.float32))}
