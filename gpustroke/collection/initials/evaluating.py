"""Sets the measures side by side: how well each clusters and, given labels, how well it retrieves."""

from collections.abc import Iterable
from os import PathLike
from typing import Any

import numpy as np

from gpustroke.collection.initials.clustering import check_count, nearest_medoid
from gpustroke.collection.initials.index import Initials
from gpustroke.collection.initials.measures import MEASURES, MOST_IN_A_MATRIX, Measure
from gpustroke.errors import UsageError
from gpustroke.io.read.labels import read_labels
from gpustroke.io.store.reader import StoreLike
from gpustroke.learning.medoids import k_medoids, validity
from gpustroke.learning.retrieval import rank_matches, retrieval_scores

_CLASSES_OF_THE_PAPER = 4


def evaluate(
    store: StoreLike,
    labels: str | PathLike[str] | None = None,
    k: int | None = None,
    *,
    measures: Iterable[str] = MEASURES,
    workers: int | None = None,
    scheduler: str | None = None,
) -> dict[str, Any]:
    """Set the measures side by side. Of more than 5,000 initials, a seeded sample counts.

    Parameters
    ----------
    store : Store, path or URL
    labels : path, optional
        A labels file. Only labelled initials then count, and retrieval is scored too.
    k : int, optional
        The number of clusters. Else that of the labels, or 4.
    measures : list of str
    workers, scheduler : int and str, optional
        The number of cores, or the address of a Dask cluster, for the graph measures.

    Returns
    -------
    dict
        `initials`, `k`, and under `measures` a row for each. With labels, the scores of "texture" stand on top too.
    """
    initials = Initials(store)
    names = [measures] if isinstance(measures, str) else measures
    chosen = [Measure(initials, name, workers, scheduler) for name in names]
    classes, groups = (None, None) if labels is None else _labels_of(initials, labels)
    rows = initials.sample(MOST_IN_A_MATRIX, None if classes is None else np.flatnonzero(classes != ""))
    check_count(k, len(rows))
    k = k or (min(_CLASSES_OF_THE_PAPER, len(rows)) if classes is None else len(set(classes[rows])))
    report: dict[str, Any] = {"initials": len(rows), "k": k, "measures": []}
    for measure in chosen:
        distances = measure.distances(rows)
        medoids = k_medoids(distances, k)
        clusters = nearest_medoid(distances[medoids], medoids)
        figures = validity(distances, clusters)
        scores = {} if classes is None or groups is None else _scores(distances, clusters, classes[rows], groups[rows])
        report["measures"].append({"measure": measure.name} | figures | scores)
        report |= scores if measure.name == "texture" else {}
    return report


def _labels_of(initials: Initials, path: str | PathLike[str]) -> tuple[np.ndarray, np.ndarray]:
    """The label and the group at the centre of each initial."""
    labels = read_labels(path, initials.store.pages())
    classes, groups = (column.astype(str) for column in initials.labels_at(labels))
    if len(set(classes) - {""}) < 2:
        raise UsageError("The labels must give initials to at least two classes. A box must hold an initial's centre.")
    return classes, groups


def _scores(distances: np.ndarray, clusters: np.ndarray, classes: np.ndarray, groups: np.ndarray) -> dict[str, Any]:
    """An initial is not looked for in its own group, which is its page unless the labels name one."""
    from sklearn.metrics import adjusted_rand_score

    codes = np.unique(groups, return_inverse=True)[1]
    apart = np.where(codes[:, None] == codes, np.inf, distances)
    scores = retrieval_scores(*rank_matches([(slice(0, len(apart)), apart)], classes))
    return scores | {"adjusted_rand": float(adjusted_rand_score(classes, clusters))}
