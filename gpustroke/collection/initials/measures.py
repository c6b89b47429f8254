"""The ways to measure how unlike two initials are: the default, and those of the paper."""

from dataclasses import dataclass

import numpy as np

from gpustroke.collection.initials.index import Initials
from gpustroke.errors import UsageError
from gpustroke.learning.retrieval import Metric, cosine

GRAPH_MEASURES = tuple(
    f"{graph}-{method}" for graph in ("regions", "shapes") for method in ("signature", "bipartite", "refined")
)
MEASURES = (*GRAPH_MEASURES, "fourier", "texture")
# All distances among this many initials are held at once.
MOST_IN_A_MATRIX = 5000


@dataclass(frozen=True)
class Measure:
    """One of `MEASURES` over a store. Graph distances are computed by `workers` cores or on a Dask `scheduler`."""

    initials: Initials
    name: str
    workers: int | None = None
    scheduler: str | None = None

    def __post_init__(self) -> None:
        if self.name not in MEASURES:
            raise UsageError(f"The measures are {', '.join(MEASURES)}, not {self.name!r}.")

    @property
    def is_on_graphs(self) -> bool:
        return self.name in GRAPH_MEASURES

    @property
    def vectors(self) -> np.ndarray:
        return self.initials.arrays["style" if self.name == "texture" else "fourier"]

    @property
    def metric(self) -> Metric:
        return cosine if self.name == "texture" else _euclidean

    def distances(self, rows: np.ndarray, columns: np.ndarray | None = None) -> np.ndarray:
        """From each of `rows` to each of `columns`, or else to each other."""
        if self.is_on_graphs:
            from gpustroke.collection.initials.graph_distances import graph_distances

            return graph_distances(self.initials, self.name, rows, columns, self.workers, self.scheduler)
        matrix = self.metric(self.vectors[rows], self.vectors[rows if columns is None else columns])
        if columns is None:
            np.fill_diagonal(matrix, 0)
        return matrix


def _euclidean(queries: np.ndarray, items: np.ndarray) -> np.ndarray:
    from scipy.spatial.distance import cdist

    return cdist(queries, items).astype(np.float32)
