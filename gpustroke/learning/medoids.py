"""k-medoids on a matrix of distances, and two indices of a clustering's validity."""

import numpy as np

_STARTS = 5


def k_medoids(distances: np.ndarray, count: int, seed: int = 0, starts: int = _STARTS) -> np.ndarray:
    """The `count` items with the least sum of distances from each item to its nearest one, in rising order.

    No exchange of one medoid improves the result (FasterPAM: Schubert and Rousseeuw, 2021).
    """
    from kmedoids import fasterpam  # slow to import

    if count == 1:
        return np.array([distances.sum(axis=0).argmin()])
    rng = np.random.default_rng(seed)
    firsts = [rng.choice(len(distances), count, replace=False) for _ in range(starts)]
    # On several threads it visits the items in a random order.
    tried = [fasterpam(distances, medoids, n_cpu=1).medoids.astype(int) for medoids in firsts]
    return np.sort(min(tried, key=lambda medoids: distances[medoids].min(axis=0).sum()))


def validity(distances: np.ndarray, clusters: np.ndarray) -> dict[str, float | None]:
    """Higher is better in both, and each is None where it is not defined.

    `dunn` is the least distance between two clusters over the greatest within one. `goodman_kruskal`, from -1 to 1,
    sets how often a distance within a cluster is shorter than one between clusters against how often it is longer.
    """
    is_pair, is_within = ~np.tri(len(clusters), dtype=bool), clusters[:, None] == clusters
    within, between = np.sort(distances[is_pair & is_within]), np.sort(distances[is_pair & ~is_within])
    if not (len(within) and len(between)):
        return {"dunn": None, "goodman_kruskal": None}
    shorter, longer = int(np.searchsorted(within, between).sum()), int(np.searchsorted(between, within).sum())
    return {
        "dunn": float(between[0] / within[-1]) if within[-1] else None,
        "goodman_kruskal": (shorter - longer) / (shorter + longer) if shorter + longer else None,
    }
