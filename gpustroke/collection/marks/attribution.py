"""Which of a book's marks are those of a known reader."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache, partial
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from scipy.spatial import KDTree

from gpustroke.collection.marks.images import crop
from gpustroke.collection.marks.readers import FEW_MARKS, check_count
from gpustroke.collection.marks.selection import PLACE, feature_names, measured, read_marks
from gpustroke.errors import UsageError
from gpustroke.io.folder import replacing
from gpustroke.io.names import Location, distinct_names, export_path
from gpustroke.io.store.reader import Store, StoreLike, open_store
from gpustroke.marks.clusters import k_means, numbered_like, partition, standardized
from gpustroke.marks.feature_sets import evened
from gpustroke.marks.fit import FEWEST_REFERENCES, NEIGHBOURS, fit_to_reference

if TYPE_CHECKING:
    from matplotlib.figure import Figure

UNLIKELY = 0.05
_CROPS_KEPT = 128


@dataclass(frozen=True)
class Attribution:
    """`table` has each mark's `fit`, its nearest reference marks, and its `cluster` and `joint_cluster`.

    `reference_table` has each reference mark's nearest mark, the `cluster` of that, and its own `joint_cluster`.
    """

    table: pd.DataFrame
    reference_table: pd.DataFrame
    store: Store
    reference: Store

    @cached_property
    def counts(self) -> pd.DataFrame:
        """The thesis's table 3.5: how many marks each cluster holds."""
        rows = {
            "marks, clustered alone": self.table["cluster"],
            "reference marks, by their nearest mark": self.reference_table["cluster"],
            "marks, clustered with the reference": self.table["joint_cluster"],
            "reference marks, in those clusters": self.reference_table["joint_cluster"],
        }
        counts = pd.DataFrame([row.value_counts() for row in rows.values()], list(rows)).sort_index(axis=1)
        return counts.fillna(0).astype(int).add_prefix("cluster ").rename_axis(columns=None)

    def __str__(self) -> str:
        fitting, known = int((self.table["fit"] >= UNLIKELY).sum()), len(self.reference_table)
        verdict = (
            f"{fitting} of {len(self.table)} marks fit the {known} reference marks (fit of {UNLIKELY} or more). "
            "About 1 in 20 of the reader's own marks falls below that."
        )
        caution = f" With under {FEW_MARKS} reference marks, fits are rough." * (known < FEW_MARKS)
        return f"{self.counts.to_string()}\n{verdict}{caution}"

    @cached_property
    def _reference_crop(self) -> Callable[[str, int], np.ndarray]:
        return lru_cache(_CROPS_KEPT)(partial(crop, self.reference))

    def figure(self, row: int) -> "Figure":
        """Draw a mark beside its nearest reference marks.

        Parameters
        ----------
        row : int
            Of `table`.

        Returns
        -------
        Figure
        """
        return self._drawn(row, None)

    def _drawn(self, row: int, earlier: "Figure | None") -> "Figure":
        from gpustroke.pictures.marks_plots import crop_row

        mark = self.table.iloc[row]
        nearest = [(mark[f"nearest_page_{n}"], mark[f"nearest_mark_{n}"]) for n in range(1, NEIGHBOURS + 1)]
        crops = [crop(self.store, mark["page"], mark["mark"]), *(self._reference_crop(*each) for each in nearest)]
        titles = [f"{mark['page']}\nmark {mark['mark']}: fit {mark['fit']:.3f}"]
        return crop_row(crops, titles + [f"{page}\nreference mark {number}" for page, number in nearest], earlier)

    def write_crops(self, output: Location) -> int:
        """Write each mark's `figure` as `output/<page>.<mark>.png`.

        Parameters
        ----------
        output : path
            A folder.

        Returns
        -------
        int
            The number of marks.
        """
        figure = None
        names = distinct_names(set(self.table["page"]))
        for row, (page, mark) in enumerate(zip(self.table["page"], self.table["mark"], strict=True)):
            figure = self._drawn(row, figure)
            with replacing(export_path(Path(output), names[page], f".{mark}.png")) as unfinished:
                figure.savefig(unfinished, format="png", pil_kwargs={"compress_level": 1})
        return len(self.table)


def attribute(
    store: StoreLike,
    reference: StoreLike,
    *,
    k: int | None = None,
    features: str | Sequence[str] = "shape",
    kind: str = "vertical",
    labels: Location | None = None,
    reader: str | None = None,
) -> Attribution:
    """Measure how well each mark fits one reader's.

    Parameters
    ----------
    store, reference : Store, path or URL
        The marks in question, and those of the known reader.
    k : int, optional
        The number of clusters. Else as many as stand apart.
    features : str or list of str
        Columns of the table `marks`, or the sets "shape", "tool", "thesis" and "comparable".
    kind : str
        The kind of marks to use.
    labels, reader : path and str, optional
        Keep only the reference marks that this labels file gives to this reader.

    Returns
    -------
    Attribution
        With `table` (`fit` runs from 0 to 1), `reference_table`, `counts`, `figure` and `write_crops`.
    """
    store, reference = open_store(store), open_store(reference)
    names = feature_names(reference, features)
    known = _one_reader(read_marks(reference, kind, labels, reader, names))
    known = measured(known, names, FEWEST_REFERENCES, "the reference")
    marks = measured(read_marks(store, kind, features=names), names, 1, "the store")
    (values, spreads), (known_values, _) = (evened(each[names].to_numpy(float), names) for each in (marks, known))
    # The same image may be in both stores, and a mark would then vouch for itself.
    itself = pd.MultiIndex.from_frame(known[PLACE]).get_indexer(pd.MultiIndex.from_frame(marks[PLACE]))
    fits = fit_to_reference(values, known_values, spreads, itself)
    table = marks[PLACE].assign(fit=fits.fits, distance=fits.distances)
    for rank, rows in enumerate(fits.nearest.T, 1):
        table[f"nearest_page_{rank}"] = known["page"].array[rows]
        table[f"nearest_mark_{rank}"] = known["mark"].array[rows]
    alone, partners, joint = _paired_and_joint(values, known_values, spreads, k)
    pairs = marks.iloc[partners]
    known = known[PLACE].assign(nearest_page=pairs["page"].array, nearest_mark=pairs["mark"].array)
    return Attribution(
        table.assign(cluster=alone, joint_cluster=joint[: len(marks)]),
        known.assign(cluster=alone[partners], joint_cluster=joint[len(marks) :]),
        store,
        reference,
    )


def _one_reader(known: pd.DataFrame) -> pd.DataFrame:
    if "label" not in known:
        return known
    known = known[known["label"] != ""]
    if len(readers := sorted(set(known["label"]))) > 1:
        raise UsageError(f"The labels name several readers: {', '.join(readers)}. Choose one with `reader`.")
    return known


def _paired_and_joint(
    values: np.ndarray, known: np.ndarray, spreads: np.ndarray, k: int | None
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Section 3.5: the marks' own clusters, each reference mark's nearest mark, and the clusters of all together."""
    own, both = standardized(values, spreads), standardized(np.vstack([values, known]), spreads)
    check_count(k, own)
    alone, joint = (k_means(points, k) if k else partition(points).labels for points in (own, both))
    return alone, KDTree(both[: len(values)]).query(both[len(values) :])[1], numbered_like(joint, alone)
