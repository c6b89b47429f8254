"""All initials of a store in arrays, kept below `index/initials/`."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

import numpy as np

from gpustroke.errors import UsageError
from gpustroke.initials.picture import stored_picture
from gpustroke.initials.texture import StyleMetric
from gpustroke.io.edits.places import centres
from gpustroke.io.names import digest
from gpustroke.io.read.labels import Labels
from gpustroke.io.store.indexes import Arrays, load_index
from gpustroke.io.store.reader import StoreLike, open_store
from gpustroke.learning.retrieval import unit_rows
from gpustroke.pictures.overlay import with_hues
from gpustroke.records import CORNERS, Columns, Curves, take_rows
from gpustroke.tables.initials import INITIALS

_VERSION = 1
_LEARNED_FROM = 8192
_KEPT = ("initial", *CORNERS, "texture", "layout", "sketch", "fourier")
_BY_ROW = ("page", "initial", *CORNERS, "style", "layout", "sketch", "fourier")
_GRAPH_PARTS = ("shapes_nodes", "shapes_edges", "regions_nodes", "regions_edges")


class Initials:
    """The initials of a store that no user has rejected, numbered in the order of their pages."""

    def __init__(self, store: StoreLike) -> None:
        self.store = open_store(store)
        self._corrections = self.store.corrections()
        edited = [page for page in self._corrections.pages if self._corrections.said(page, INITIALS)]
        finds = {page: self._corrections.finds(page, "initials") for page in edited if self._has_initials(page)}
        drawn = {page: finds[page].drawn_boxes.tolist() for page in sorted(finds) if finds[page].drawn}
        self._version = f"{_VERSION}-{digest(repr(drawn))}" if drawn else _VERSION
        self.arrays = load_index(self.store, "initials", self._version, lambda: index_arrays(self._tables(_KEPT)))
        # The stored index keeps the rejected ones, so that a rejection costs no rebuilding.
        self._is_kept = np.ones(len(self), bool)
        for number in np.flatnonzero(np.isin(self.arrays["pages"], list(finds))):
            rows = slice(*np.searchsorted(self.arrays["page"], [number, number + 1]))
            self._is_kept[rows] = ~finds[str(self.arrays["pages"][number])].rejected[self.arrays["initial"][rows]]
        if not self._is_kept.any():
            raise UsageError("All initials of the store are rejected. `gpustroke view` can restore them.")
        if not self._is_kept.all():
            self.arrays |= {name: self.arrays[name][self._is_kept] for name in _BY_ROW}

    def __len__(self) -> int:
        return len(self.arrays["initial"])

    def names(self, rows: np.ndarray, prefix: str = "") -> Columns:
        pages = self.arrays["pages"][self.arrays["page"][rows]]
        return {f"{prefix}page": pages.astype(object), f"{prefix}initial": self.arrays["initial"][rows]}

    def rows_of(self, page: str) -> np.ndarray:
        return np.flatnonzero(np.isin(self.arrays["page"], np.flatnonzero(self.arrays["pages"] == page)))

    def labels_at(self, labels: Labels) -> tuple[np.ndarray, np.ndarray]:
        """The label and the group at the centre of each initial; both are empty on a page without labels."""
        arrays, found = self.arrays, np.full((2, len(self)), "", object)
        for number in np.flatnonzero(np.isin(arrays["pages"], list(labels.by_page))):
            rows = slice(*np.searchsorted(arrays["page"], [number, number + 1]))
            x, y = centres({corner: arrays[corner][rows] for corner in CORNERS})
            found[:, rows] = labels.at(str(arrays["pages"][number]), x, y)
        return found[0], found[1]

    def picture(self, row: int) -> np.ndarray:
        page = str(self.arrays["pages"][self.arrays["page"][row]])
        table = self._corrections.with_drawn(page, "initials", ["picture", "picture_shape"])
        return stored_picture(table, self.arrays["initial"][row])

    def colour_picture(self, row: int) -> np.ndarray:
        """RGB: the standard picture, in the hues that the page's preview has there."""
        record = self.store.record(str(self.arrays["pages"][self.arrays["page"][row]]))
        x0, y0, x1, y1 = (int(self.arrays[corner][row]) // record.preview_factor for corner in CORNERS)
        hues = self.store.array(record, "preview")[:, y0 : y1 + 1, x0 : x1 + 1]
        return with_hues(255 - self.picture(row), np.moveaxis(hues, 0, 2))

    def sample(self, most: int, among: np.ndarray | None = None) -> np.ndarray:
        """All rows or, of more than `most`, a seeded choice."""
        return _sample(np.arange(len(self)) if among is None else among, most)

    def style_of(self, texture: np.ndarray) -> np.ndarray:
        """The vectors of initials from outside."""
        return StyleMetric(*(self.arrays[name] for name in StyleMetric._fields)).vectors(texture)

    def layout_of(self, layout: np.ndarray) -> np.ndarray:
        return unit_rows(layout - self.arrays["usual_layout"])

    @cached_property
    def graphs(self) -> dict[str, Curves]:
        """An index of their own, since most questions need none."""
        arrays = load_index(self.store, "initial-graphs", self._version, self._graph_arrays)
        graphs = {part: Curves.from_counts(arrays[part], arrays[f"{part}_counts"]) for part in _GRAPH_PARTS}
        kept = np.flatnonzero(self._is_kept)
        return graphs if self._is_kept.all() else {part: curves.take(kept) for part, curves in graphs.items()}

    def _graph_arrays(self) -> Arrays:
        tables = [table for _, table in self._tables(_GRAPH_PARTS)]
        points = {part: np.concatenate([table[part].points for table in tables]) for part in _GRAPH_PARTS}
        return points | {f"{part}_counts": np.concatenate([t[part].counts for t in tables]) for part in _GRAPH_PARTS}

    def _tables(self, names: Sequence[str]) -> Iterator[tuple[str, Columns]]:
        for page in self.store.pages("initials"):
            table = self._corrections.with_drawn(page, "initials", [*names, "ink_share"])
            # A box that was drawn around bare paper has no measures.
            yield page, take_rows(table, np.flatnonzero(np.isfinite(table.pop("ink_share"))))

    def _has_initials(self, page: str) -> bool:
        record = self.store.find_record(page)
        return record is not None and "initials" in record.rows


def index_arrays(pages: Iterable[tuple[str, Columns]]) -> Arrays:
    """From each page's name and its table `initials`."""
    tables = {page: table for page, table in pages if len(table["initial"])}
    if not tables:
        raise UsageError(
            "The store has no initials. If each image is one, analyze into a new store with `config='crops'`."
        )
    counts = [len(table["initial"]) for table in tables.values()]
    arrays = {name: np.concatenate([table.pop(name) for table in tables.values()]) for name in _KEPT}
    texture = arrays.pop("texture").view(np.uint16)
    metric = StyleMetric.learn(texture[_sample(np.arange(len(texture)), _LEARNED_FROM)])
    usual_layout = arrays["layout"].sum(axis=0) / (len(texture) + 1)
    arrays |= {"pages": np.array(list(tables)), "page": np.repeat(np.arange(len(tables)), counts)}
    arrays |= {"layout": unit_rows(arrays["layout"] - usual_layout), "usual_layout": usual_layout}
    return arrays | metric._asdict() | {"style": metric.vectors(texture)}


def _sample(rows: np.ndarray, most: int) -> np.ndarray:
    return rows if len(rows) <= most else np.sort(np.random.default_rng(0).choice(rows, most, replace=False))
