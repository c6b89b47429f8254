"""The index of a store's hands, and the ways of ranking its pages."""

import logging
from dataclasses import dataclass, replace
from functools import cached_property, partial
from os import PathLike, fspath
from typing import TYPE_CHECKING, TypeAlias

import numpy as np

from gpustroke.backend.devices import choose_device
from gpustroke.errors import UsageError
from gpustroke.hands.atlas import Atlas, build_atlas
from gpustroke.hands.model import load_model
from gpustroke.hands.stored import HARALICK
from gpustroke.hands.turns import line_turns, turned_row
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
FORMAT_VERSION = 2
TOO_LITTLE, NOT_ANALYZED, PRINT = "too little writing", "not analyzed", "print"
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
    """`pages` are those with enough writing, in the store's order. Most arrays have a row for each of them.

    The array `places` gives the place in the store of each of them, and then of each page that is left out.
    """

    store: Store
    arrays: Arrays

    @property
    def pages(self) -> np.ndarray:
        return self.arrays["pages"]

    @cached_property
    def atlas(self) -> Atlas:
        return Atlas.from_arrays(self.arrays, load_model())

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
        """An image that is turned is analyzed again upright, since the ink and the lines are found best so."""
        from gpustroke.pictures.overlay import with_hues
        from gpustroke.run.single import analyze

        if self.store.record(str(self.pages[0])).is_outdated:
            log.warning("The image is analyzed by a later method than the store was. `upgrade=True` makes them alike.")
        read = partial(analyze, analyses="hands", overrides=self.store.settings, device="cpu")
        page = given = read(image, frame=frame)
        row = given.tables["hands"]
        # Writing on its side may pass for none.
        if quarters := self.atlas.turn_of(row) if row["enough_writing"][0] else 1:
            quarters += line_turns(row)
            upright = np.rot90(with_hues(given.grey, given.scan.preview), -quarters)
            page = replace(read(upright, dpi=given.scan.dpi), name=given.name)
            page = page if page.tables["hands"]["enough_writing"][0] else given
            row = page.tables["hands"]
            if not row["enough_writing"][0]:
                raise UsageError(f"The hand of {page.name} cannot be compared: {TOO_LITTLE}.")
            row = turned_row(row, self.atlas.turn_of(row))
        return replace(page, tables=page.tables | {"hands": row})


def _is_file(location: str) -> bool:
    system, path = file_system(location)
    return system.isfile(path)


def open_index(store: StoreLike, device: str = "auto") -> HandIndex:
    opened = open_store(store)
    return HandIndex(opened, load_index(opened, "hands", index_version(), lambda: _build(opened, device)))


def index_version() -> int:
    return FORMAT_VERSION << 32 | load_model().checksum


def _build(store: Store, device: str) -> Arrays:
    names, is_analyzed = _analyzed_pages(store)
    if not is_analyzed.any():
        raise UsageError("No page of the store was analyzed for hands. Analyze them with `analyses='hands'`.")
    if len(names) >= _WORTH_A_NOTICE:
        log.info("Indexing the hands of %d pages. That happens once, and again when the pages change.", len(names))
    is_written = is_analyzed.copy()
    for number in np.flatnonzero(is_analyzed):
        is_written[number] = store.columns(str(names[number]), "hands", ["enough_writing"])["enough_writing"][0]
    if not is_written.any():
        raise UsageError(f"Every page of the store has {TOO_LITTLE} to tell a hand by.")
    arrays = {"pages": names[is_written], "left_out": names[~is_written]}
    arrays["reasons"] = np.where(is_analyzed[~is_written], TOO_LITTLE, NOT_ANALYZED)
    arrays["places"] = np.argsort(~is_written, kind="stable")
    del names
    pages = arrays["pages"]
    wanted = ("hands", "textures") if store.settings["hands.method"] == "zipf" else ("hands",)

    def read(number: int) -> Columns:
        tables = {name: store.columns(str(pages[number]), name) for name in wanted}
        for name, values in _plain_measures(tables).items():
            if name not in arrays:
                arrays[name] = np.empty((len(pages), len(values)), np.float32)
            arrays[name][number] = values
        return tables["hands"]

    atlas = build_atlas(len(pages), read, choose_device(device).kind)
    return arrays | atlas.to_arrays()


def _analyzed_pages(store: Store) -> tuple[np.ndarray, np.ndarray]:
    """All names in the store's order, and whether each has the table `hands`. No record is kept, for they are large."""
    entries = sorted((record.order, record.page, "hands" in record.rows) for record in store.comparable_records())
    return np.array([entry[1] for entry in entries], str), np.array([entry[2] for entry in entries], bool)


def _plain_measures(tables: dict[str, Columns]) -> Arrays:
    textures = [tables["textures"][name].mean() for name in _TEXTURE] if "textures" in tables else []
    return {"appearances": tables["hands"]["appearance"][0], "textures": np.nan_to_num(np.array(textures, np.float32))}
