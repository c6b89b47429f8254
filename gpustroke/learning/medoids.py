"""k-medoids on a matrix of distances, and two indices of a clustering's validity."""

import numpy as np

from gpustroke.backend.jit import jit

_STARTS = 5


def k_medoids(distances: np.ndarray, count: int, seed: int = 0, starts: int = _STARTS) -> np.ndarray:
    """The `count` items with the least sum of distances from each item to its nearest one, in rising order.

    No exchange of one medoid improves the result (FasterPAM: Schubert and Rousseeuw, 2021).
    """
    if count == 1:
        return np.array([distances.sum(axis=0).argmin()])
    rng = np.random.default_rng(seed)
    tried = [_exchange(distances, rng.choice(len(distances), count, replace=False)) for _ in range(starts)]
    return np.sort(min(tried, key=lambda medoids: distances[medoids].min(axis=0).sum()))


@jit
def _exchange(distances: np.ndarray, medoids: np.ndarray) -> np.ndarray:
    owner, first, second, losses = _nearest_two(distances, medoids)
    item, since = 0, 0
    while since < len(distances):
        changes, gain = losses.copy(), 0.0
        for other, distance in enumerate(distances[item]):
            if distance < first[other]:
                gain += distance - first[other]
                changes[owner[other]] += first[other] - second[other]
            elif distance < second[other]:
                changes[owner[other]] += distance - second[other]
        if changes.min() + gain < -1e-9 * (losses.sum() - gain) and not (medoids == item).any():
            medoids[changes.argmin()], since = item, 0
            owner, first, second, losses = _nearest_two(distances, medoids)
        item, since = (item + 1) % len(distances), since + 1
    return medoids


@jit
def _nearest_two(distances: np.ndarray, medoids: np.ndarray) -> tuple[np.ndarray, ...]:
    """Each item's medoid, its distances to that and to the next, and what the loss of each medoid would cost."""
    owner, losses = np.zeros(len(distances), np.int64), np.zeros(len(medoids))
    first, second = np.full(len(distances), np.inf), np.full(len(distances), np.inf)
    for place, medoid in enumerate(medoids):
        for item, distance in enumerate(distances[medoid]):
            second[item] = min(second[item], max(first[item], distance))
            owner[item] = place if distance < first[item] else owner[item]
            first[item] = min(first[item], distance)
    for item in range(len(owner)):
        losses[owner[item]] += second[item] - first[item]
    return owner, first, second, losses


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
