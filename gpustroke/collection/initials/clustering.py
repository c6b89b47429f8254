"""Groups a store's initials by style."""

import re
from dataclasses import dataclass
from os import PathLike
from pathlib import Path

import numpy as np
import pandas as pd
from PIL import Image
from PIL.PngImagePlugin import PngInfo

from gpustroke.collection.initials.index import Initials
from gpustroke.collection.initials.measures import MOST_IN_A_MATRIX, Measure
from gpustroke.errors import UsageError
from gpustroke.io.folder import replacing
from gpustroke.io.store.reader import StoreLike
from gpustroke.learning.medoids import k_medoids, validity
from gpustroke.pictures.initials import contact_sheet

_ON_A_SHEET = 96
_TRIED_ON = 1500
_COUNTS = (*range(2, 17), 18, 20, 23, 26, 30, 35, 40, 50, 60)
_MARK = ("Software", "gpustroke initials cluster")


@dataclass(frozen=True)
class Clustering:
    """`table` has page, initial, cluster, distance (to the cluster's medoid) and medoid. Cluster 0 is the largest."""

    table: pd.DataFrame
    dunn: float | None
    goodman_kruskal: float | None
    initials: Initials

    @property
    def count(self) -> int:
        return int(self.table["cluster"].max()) + 1

    def sheet(self, cluster: int) -> np.ndarray:
        """Draw a contact sheet: the medoid, and then the members from near to far.

        Parameters
        ----------
        cluster : int

        Returns
        -------
        (H, W, 3) uint8 array
        """
        members = self.table[self.table["cluster"] == cluster].sort_values(
            ["distance", "medoid"], ascending=[True, False]
        )
        if members.empty:
            raise UsageError(f"The clusters are numbered from 0 to {self.count - 1}, not {cluster}.")
        shown = members.iloc[np.linspace(0, len(members) - 1, min(len(members), _ON_A_SHEET)).round().astype(int)]
        title = f"Cluster {cluster}: {len(members):,} initials" + f", {len(shown)} shown" * (len(shown) < len(members))
        captions = [f"{page} ({initial})" for page, initial in zip(shown["page"], shown["initial"], strict=True)]
        return contact_sheet([self.initials.colour_picture(row) for row in shown.index], captions, title)

    def write_sheets(self, folder: str | PathLike[str]) -> None:
        """Write `cluster-0.png` and so on. They replace the sheets of an earlier clustering, and no other file.

        Parameters
        ----------
        folder : path
        """
        earlier = [path for path in Path(folder).glob("cluster-*.png") if re.fullmatch(r"cluster-\d+", path.stem)]
        if foreign := [path for path in earlier if "\0".join(_MARK).encode() not in path.read_bytes()]:
            raise UsageError(f"{foreign[0]} is not a contact sheet of gpustroke's. Choose another folder.")
        note, paths = PngInfo(), [Path(folder, f"cluster-{number}.png") for number in range(self.count)]
        note.add_text(*_MARK)
        for number, path in enumerate(paths):
            with replacing(path) as partial:
                Image.fromarray(self.sheet(number)).save(partial, "PNG", pnginfo=note, compress_level=2)
        for path in set(earlier) - set(paths):
            path.unlink()


def cluster(
    store: StoreLike,
    k: int | None = None,
    *,
    measure: str = "texture",
    workers: int | None = None,
    scheduler: str | None = None,
) -> Clustering:
    """Group the initials by style, with k-medoids.

    Among more than 5,000, the medoids and the indices come from a seeded sample of that size.

    Parameters
    ----------
    store : Store, path or URL
    k : int, optional
        Else the number of clusters with the best silhouette.
    measure : str
        "texture", "fourier", or a graph measure such as "regions-bipartite".
    workers, scheduler : int and str, optional
        The number of cores, or the address of a Dask cluster, for the graph measures.

    Returns
    -------
    Clustering
        With `table`, `dunn`, `goodman_kruskal`, `sheet` and `write_sheets`.
    """
    initials = Initials(store)
    rows, chosen = initials.sample(MOST_IN_A_MATRIX), Measure(initials, measure, workers, scheduler)
    check_count(k, len(rows))
    distances, everything = chosen.distances(rows), np.arange(len(initials))
    medoids = k_medoids(distances, k or best_count(distances))
    to_medoids = distances[medoids] if len(rows) == len(initials) else chosen.distances(rows[medoids], everything)
    clusters = nearest_medoid(to_medoids, rows[medoids])
    is_medoid, by_size = np.isin(everything, rows[medoids]), np.argsort(-np.bincount(clusters), kind="stable")
    found = {"cluster": np.argsort(by_size)[clusters], "distance": to_medoids.min(axis=0) * ~is_medoid}
    table = pd.DataFrame(initials.names(everything) | found | {"medoid": is_medoid})
    return Clustering(table, **validity(distances, clusters[rows]), initials=initials)


def check_count(k: int | None, initials: int) -> None:
    if k is not None and not 1 <= k <= initials:
        raise UsageError(f"The number of clusters must be from 1 to {initials:,} here, not {k}.")


def nearest_medoid(to_medoids: np.ndarray, medoids: np.ndarray) -> np.ndarray:
    """A medoid stays in its own cluster, though another may be its duplicate."""
    clusters = to_medoids.argmin(axis=0)
    clusters[medoids] = np.arange(len(medoids))
    return clusters


def best_count(distances: np.ndarray) -> int:
    from sklearn.metrics import silhouette_score  # slow to import

    step = -(-len(distances) // _TRIED_ON)
    some, scores = np.ascontiguousarray(distances[::step, ::step]), {1: 0.0}
    for count in (count for count in _COUNTS if count <= len(some) // 2):
        medoids = k_medoids(some, count, starts=2)
        scores[count] = silhouette_score(some, nearest_medoid(some[medoids], medoids), metric="precomputed")
    return max(scores, key=scores.__getitem__)
