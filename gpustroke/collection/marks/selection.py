"""Reads a store's marks as corrected, and chooses among them."""

import logging
from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from gpustroke.errors import UsageError
from gpustroke.io.edits.places import centres
from gpustroke.io.names import Location
from gpustroke.io.read.labels import read_labels
from gpustroke.io.store.reader import Store, StoreLike, open_store
from gpustroke.marks.feature_sets import KINDS, choose_features, expand_features
from gpustroke.records import CORNERS, flat_columns

log = logging.getLogger("gpustroke")
PLACE = ["page", "mark", "kind", *CORNERS]


def read_marks(
    store: StoreLike,
    kind: str | None = None,
    labels: Location | None = None,
    reader: str | None = None,
    features: str | Sequence[str] | None = None,
) -> pd.DataFrame:
    """Read the table `marks` as corrected.

    Parameters
    ----------
    store : Store, path or URL
    kind : str, optional
        Only marks of this kind.
    labels : path, optional
        A labels file. It adds the column `label`, from the last row whose box holds the mark's centre.
    reader : str, optional
        Only marks with this label.
    features : str or list of str, optional
        Only these columns or sets beside the mark's place, which is read sooner.

    Returns
    -------
    DataFrame
    """
    if kind is not None and kind not in KINDS:
        raise UsageError(f"The kinds of marks are {', '.join(KINDS)}, not {kind!r}.")
    if reader is not None and labels is None:
        raise UsageError(f"To choose the marks of {reader!r}, give the `labels` that name them.")
    store = open_store(store)
    marks = store.table("marks", None if features is None else [*PLACE, *expand_features(features)])
    marks = marks[marks["kind"].isin([kind] if kind else KINDS)].reset_index(drop=True)
    if labels is not None:
        marks["label"] = labels_of(marks.assign(store=""), labels, {"": store})
    if reader is not None:
        is_theirs = marks["label"].str.casefold() == reader.strip().casefold()
        if not is_theirs.any():
            known = ", ".join(sorted(set(marks["label"]) - {""})) or "none"
            raise UsageError(f"{labels} gives no mark to {reader!r}. The labels of these marks are: {known}.")
        marks = marks[is_theirs].reset_index(drop=True)
    return marks


def labels_of(marks: pd.DataFrame, file: Location, stores: Mapping[str, Store]) -> pd.Series:
    """The column `store` of the marks has the keys of `stores`."""
    labels = read_labels(file, {page for store in stores.values() for page in store.pages()})
    result = np.full(len(marks), "", object)
    for (store, page), rows in marks.groupby(["store", "page"]).indices.items():
        if page in labels.by_page:
            # Among all marks of the page, as when the labels were given.
            places = centres(stores[store].corrections().with_drawn(page, "marks", CORNERS))
            result[rows] = labels.at(page, *places)[0][marks["mark"].to_numpy()[rows]]
    return pd.Series(result, dtype=str)


def feature_names(store: Store, features: str | Sequence[str]) -> list[str]:
    columns = flat_columns(store.columns(store.pages("marks")[0], "marks"))
    numbers = [name for name, column in columns.items() if column.dtype.kind in "fi"]
    return choose_features(features, [name for name in numbers if name not in (*PLACE, "group")])


def measured(marks: pd.DataFrame, features: list[str], fewest: int, what: str) -> pd.DataFrame:
    """The marks that have all these features, of which there must be enough."""
    kept = marks.dropna(subset=features).reset_index(drop=True)
    if len(kept) < len(marks):
        missing = ", ".join(name for name in features if marks[name].isna().any())
        log.warning(f"Left out {len(marks) - len(kept)} marks of {what} that lack {missing}.")
    if len(kept) < fewest:
        raise UsageError(
            f"This needs {fewest} or more marks of the chosen kind, and {what} has {len(kept)}. "
            "`gpustroke marks show` draws what was found; `kind` chooses another kind."
        )
    return kept
