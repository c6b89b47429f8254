"""How many readers marked a book."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from gpustroke.collection.marks.selection import PLACE, feature_names, measured, read_marks
from gpustroke.errors import UsageError
from gpustroke.io.names import Location
from gpustroke.io.store.reader import StoreLike, open_store
from gpustroke.marks.clusters import partition, standardized
from gpustroke.marks.feature_sets import evened

FEW_MARKS = 20
_MOST_CLUSTERS = 50


@dataclass(frozen=True)
class Clustering:
    """`table` has each mark's `cluster`; `indices` has Davies-Bouldin, the silhouette and the test for each k."""

    table: pd.DataFrame
    indices: pd.DataFrame
    is_k_given: bool = False

    @property
    def readers(self) -> int:
        return int(self.table["cluster"].nunique())

    def __str__(self) -> str:
        sizes = ", ".join(map(str, self.table["cluster"].value_counts().sort_index()))
        verdict = f"{self.readers} clusters, of {sizes} marks."
        if self.is_k_given:
            verdict = f"Marks in each cluster: {sizes}. Without a given number, the readers are counted."
        elif self.readers == 1:
            verdict = f"One reader: {len(self.table)} marks in one cluster."
            verdict += " With so few marks, a second reader could go unnoticed." * (len(self.table) < FEW_MARKS)
        indices = self.indices.to_string(index=False, float_format="{:.3f}".format, na_rep="")
        return f"{indices}\n{verdict}" if len(self.indices) else verdict


def cluster(
    store: StoreLike,
    k: int | None = None,
    *,
    features: str | Sequence[str] = "shape",
    kind: str = "vertical",
    labels: Location | None = None,
    reader: str | None = None,
) -> Clustering:
    """Group the marks of one kind by the reader who made them.

    Parameters
    ----------
    store : Store, path or URL
    k : int, optional
        The number of clusters. Else as many as stand apart, which may be one.
    features : str or list of str
        Columns of the table `marks`, or the sets "shape", "tool", "thesis" and "comparable".
    kind : str
        The kind of marks to use.
    labels, reader : path and str, optional
        As in `read_marks`.

    Returns
    -------
    Clustering
        With `table`, `indices` and `readers`.
    """
    store = open_store(store)
    names = feature_names(store, features)
    marks = measured(read_marks(store, kind, labels, reader, names), names, 1, "the store")
    points = standardized(*evened(marks[names].to_numpy(float), names))
    check_count(k, points)
    found = partition(points, k)
    shown = PLACE + ["label"] * (labels is not None)
    return Clustering(marks[shown].assign(cluster=found.labels), pd.DataFrame(found.indices), k is not None)


def check_count(k: int | None, points: np.ndarray) -> None:
    most = min(len(np.unique(points, axis=0)), _MOST_CLUSTERS)
    if k is not None and not 1 <= k <= most:
        raise UsageError(f"These marks can form 1 to {most} clusters, not {k}.")
