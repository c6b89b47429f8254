"""The marks of several books, sections or readers side by side."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import combinations
from os import PathLike
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from gpustroke.collection.marks.selection import PLACE, feature_names, labels_of, measured, read_marks
from gpustroke.errors import UsageError
from gpustroke.io.export.table_files import write_table
from gpustroke.io.folder import replacing
from gpustroke.io.names import Location
from gpustroke.io.store.reader import Store, StoreLike, open_store
from gpustroke.marks.ranges import INNER_SHARE, box_holding, range_row

if TYPE_CHECKING:
    from matplotlib.figure import Figure

log = logging.getLogger("gpustroke")
GROUPINGS = ("book", "section", "label")
_MOST_GROUPS, _MOST_FEATURES = 12, 12


@dataclass(frozen=True)
class Comparison:
    """`marks` has a column `set` with each mark's book, section or label. `views` are lists of features by name."""

    marks: pd.DataFrame
    reference: str
    views: dict[str, list[str]]

    def values(self, features: list[str]) -> dict[str, np.ndarray]:
        """(marks, features) for each set, the reference first."""
        names = dict.fromkeys([self.reference, *self.marks["set"]])
        return {name: self.marks.loc[self.marks["set"] == name, features].to_numpy(float) for name in names}

    @property
    def features(self) -> list[str]:
        return _united(self.views)

    @property
    def ranges(self) -> pd.DataFrame:
        """The thesis's table 3.3, with a row for each feature in each set."""
        sets = self.values(self.features)
        return pd.DataFrame(
            {"feature": feature, "set": name, **range_row(values[:, n], sets[self.reference][:, n])}
            for n, feature in enumerate(self.features)
            for name, values in sets.items()
        )

    def histograms(self, view: str) -> "Figure":
        """Plot each feature's distribution in each set.

        Parameters
        ----------
        view : str
            A key of `views`.

        Returns
        -------
        Figure
        """
        from gpustroke.pictures.marks_plots import histograms

        return histograms(self.values(self.views[view]), self.views[view])

    def scatter_plots(self, view: str) -> "Figure":
        """Plot each pair of features, with boxes around 90% and all of the reference's marks.

        Parameters
        ----------
        view : str
            A key of `views`.

        Returns
        -------
        Figure
        """
        from gpustroke.pictures.marks_plots import scatter_plots

        if len(features := self.views[view]) < 2:
            raise UsageError("A scatter plot needs two features.")
        sets, boxes = self.values(features), {}
        for across, up in combinations(range(len(features)), 2):
            known = sets[self.reference][:, [across, up]]
            known = known[~np.isnan(known).any(axis=1)]
            boxes[across, up] = [box_holding(known, share) for share in (INNER_SHARE, 1) if len(known)]
        return scatter_plots(sets, features, boxes)

    def write(self, output: Location) -> list[Path]:
        """Write the tables and the plots.

        Parameters
        ----------
        output : path
            A folder.

        Returns
        -------
        list of Path
        """
        tables = {"ranges.csv": self.ranges, "marks.csv": self.marks[["set", "store", *PLACE, *self.features]]}
        figures = {f"histograms-{view}.png": self.histograms(view) for view in self.views}
        figures |= {f"pairs-{view}.png": self.scatter_plots(view) for view, names in self.views.items() if names[1:]}
        for name, table in tables.items():
            write_table(table, Path(output, name))
        for name, figure in figures.items():
            with replacing(Path(output, name)) as unfinished:
                figure.savefig(unfinished, format="png")
        return [Path(output, name) for name in (*tables, *figures)]


def compare(
    stores: StoreLike | Sequence[StoreLike],
    *,
    by: str | None = None,
    labels: Location | None = None,
    reference: str | None = None,
    features: str | Sequence[str] | None = None,
    kind: str = "vertical",
) -> Comparison:
    """Set the marks of books, sections or readers side by side.

    Parameters
    ----------
    stores : Store, path or URL, or a list of them
    by : {"book", "section", "label"}, optional
        Each of several stores is a book; within one store, each top folder or PDF is. A section is a page's folder.
    labels : path, optional
        A labels file, to compare by label.
    reference : str, optional
        The set that the others are held against. Else the first.
    features : str or list of str
        Columns of the table `marks`, or the sets "shape", "tool", "thesis" and "comparable".
    kind : str
        The kind of marks to use.

    Returns
    -------
    Comparison
        With `marks`, `ranges`, `views`, `histograms`, `scatter_plots` and `write`.
    """
    by = by or ("book" if labels is None else "label")
    if by not in GROUPINGS or (by == "label") != (labels is not None):
        raise UsageError("Compare by book, by section, or by label; give `labels` for the last, and only for it.")
    opened = [open_store(store) for store in ([stores] if isinstance(stores, Store | str | PathLike) else stores)]
    named = _named(opened)
    wanted = {"thesis": "thesis", "comparable": "comparable"} if features is None else {"chosen": features}
    views = {view: feature_names(opened[0], names) for view, names in wanted.items()}
    if max(map(len, views.values())) > _MOST_FEATURES:
        raise UsageError(f"The plots hold {_MOST_FEATURES} features at most. Name fewer.")
    columns = _united(views)
    tables = [read_marks(store, kind, features=columns).assign(store=name) for name, store in named.items()]
    marks = measured(pd.concat(tables, ignore_index=True), [], 1, "the selection")
    for name in sorted(named.keys() - set(marks["store"])):
        log.warning("The store %s has no %s marks, and is left out.", name, kind)
    if labels is None:
        marks["set"] = list(map(partial(_place, by, len(named) > 1), marks["store"], marks["page"]))
    else:
        marks["set"] = labels_of(marks, labels, named).replace("", "unlabelled")
    if features is not None and (empty := [name for name in views["chosen"] if marks[name].isna().all()]):
        raise UsageError(f"No mark has a value for {', '.join(empty)}. Millimetres need an analysis with `dpi`.")
    return Comparison(marks, _reference(list(dict.fromkeys(marks["set"])), reference), views)


def _united(views: dict[str, list[str]]) -> list[str]:
    return list(dict.fromkeys(feature for view in views.values() for feature in view))


def _named(stores: list[Store]) -> dict[str, Store]:
    """By the last part of their paths, or by the whole where two of those are alike."""
    if not stores:
        raise UsageError("Name at least one store.")
    urls = {store.folder.url: store for store in stores}
    short = {PurePosixPath(url).name: store for url, store in urls.items()}
    return short if len(short) == len(urls) else urls


def _place(by: str, has_several_stores: bool, store: str, page: str) -> str:
    file, frame, _ = page.rpartition("#")
    folders = file.split("/") if frame and page[len(file) + 1 :].isdigit() else page.split("/")[:-1]
    parts = [store] * (has_several_stores or not folders) + folders
    return parts[0] if by == "book" else "/".join(parts)


def _reference(sets: list[str], wanted: str | None) -> str:
    if len(sets) > _MOST_GROUPS:
        raise UsageError(
            f"The marks fall into {len(sets)} sets, and a plot holds {_MOST_GROUPS}. Group them with `labels`."
        )
    if wanted is None:
        return next((name for name in sets if name != "unlabelled"), sets[0])
    for name in sorted(sets, key=lambda name: name != wanted):
        if name.casefold() == wanted.strip().casefold():
            return name
    raise UsageError(f"There is no set {wanted!r} to serve as the reference. The sets are: {', '.join(sets)}.")
