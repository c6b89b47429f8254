"""k-means++ over marks, and a test of whether its clusters are more than cuts through one cloud.

The silhouette and Davies-Bouldin indices compare two clusters with three, but neither with one.
"""

from dataclasses import dataclass
from itertools import combinations

import numpy as np
from scipy.optimize import linear_sum_assignment
from sklearn.cluster import KMeans
from sklearn.metrics import davies_bouldin_score, silhouette_score
from threadpoolctl import threadpool_limits

from gpustroke.records import Columns

_SIGNIFICANCE = 0.01
_LEAST_SILHOUETTE = 1 / 3  # below it, a split that passes the test by chance is too weak to report
_SMALLEST_CLUSTER = 4
_FURTHEST = 3  # spreads: one wild mark must not become a cluster
_TRIALS, _MOST_POINTS, _LLOYD_STEPS = 299, 200, 8
_SILHOUETTE_SAMPLE = 2000


@dataclass(frozen=True)
class Partition:
    """`labels` count from 0, the largest cluster first. `indices` has a row for each k that was tried."""

    labels: np.ndarray
    indices: Columns


def standardized(values: np.ndarray, least_spreads: np.ndarray) -> np.ndarray:
    spreads = np.maximum(values.std(axis=0), least_spreads)
    return ((values - values.mean(axis=0)) / np.where(spreads > 0, spreads, 1)).clip(-_FURTHEST, _FURTHEST)


def partition(points: np.ndarray, k: int | None = None, most: int = 6) -> Partition:
    """Into `k` clusters; or else into the number with the best silhouette of those that pass the test, or one."""
    limit = min(len(np.unique(points, axis=0)), len(points) - 1)
    tried = {count: k_means(points, count) for count in sorted({*range(2, most + 1), k or 2}) if 2 <= count <= limit}
    sample = np.random.default_rng(0).permutation(len(points))[:_SILHOUETTE_SAMPLE]
    indices = {
        "k": np.array(list(tried), int),
        "davies_bouldin": np.array([davies_bouldin_score(points, labels) for labels in tried.values()]),
        "silhouette": np.array([_silhouette(points, labels, sample) for labels in tried.values()]),
        "p_one_cloud": np.array([_least_distinct_pair(points, labels) for labels in tried.values()]),
    }
    if k is None:
        is_distinct = (indices["p_one_cloud"] <= _SIGNIFICANCE) & (indices["silhouette"] > _LEAST_SILHOUETTE)
        k = int(indices["k"][is_distinct][indices["silhouette"][is_distinct].argmax()]) if is_distinct.any() else 1
    return Partition(tried[k] if k in tried else k_means(points, k), indices)


def k_means(points: np.ndarray, k: int) -> np.ndarray:
    # On so few features, threads wait for each other longer than they work.
    with threadpool_limits(1, "openmp"):
        labels = KMeans(k, init="k-means++", n_init=10, random_state=0).fit_predict(points)
    return np.argsort(np.argsort(-np.bincount(labels), kind="stable"))[labels]


def numbered_like(labels: np.ndarray, earlier: np.ndarray) -> np.ndarray:
    """Renumber clusters to agree as far as possible with an `earlier` clustering of their first points."""
    common = np.zeros((max(labels.max(), earlier.max()) + 1,) * 2)
    np.add.at(common, (labels[: len(earlier)], earlier), 1)
    return linear_sum_assignment(common, maximize=True)[1][labels]


def _silhouette(points: np.ndarray, labels: np.ndarray, sample: np.ndarray) -> float:
    chosen = np.union1d(sample, np.unique(labels, return_index=True)[1])
    return float(silhouette_score(points[chosen], labels[chosen]))


def _least_distinct_pair(points: np.ndarray, labels: np.ndarray) -> float:
    """The p-value of the two clusters that overlap most, or NaN if a cluster is too small to judge."""
    if np.bincount(labels).min() < _SMALLEST_CLUSTER:
        return np.nan
    pairs = [
        (points[np.isin(labels, pair)], labels[np.isin(labels, pair)] == pair[0])
        for pair in combinations(range(labels.max() + 1), 2)
    ]
    overlaps = [_overlap(members[None], sides[None])[0] for members, sides in pairs]
    trials = _overlaps_in_one_cloud(pairs[int(np.argmax(overlaps))][0])
    return float((1 + np.count_nonzero(trials <= max(overlaps))) / (1 + _TRIALS))


def _centres(clouds: np.ndarray, sides: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    one, other = (
        side[:, None] @ clouds / side.sum(axis=1).clip(1)[:, None, None] for side in (1.0 * sides, 1.0 - sides)
    )
    return one, other


def _overlap(clouds: np.ndarray, sides: np.ndarray) -> np.ndarray:
    """For (trials, n, d) clouds cut in two: the share of the variance along the line through the two centres
    that remains within the parts. An even spread gives 1/4, a Gaussian 0.36, and two distinct groups less.
    """
    one, other = _centres(clouds, sides)
    axis = (one - other).transpose(0, 2, 1)
    rests = (clouds - np.where(sides[..., None], one, other)) @ axis
    return rests.var(axis=(1, 2)) / (clouds @ axis).var(axis=(1, 2))


def _overlaps_in_one_cloud(points: np.ndarray) -> np.ndarray:
    """What two-means makes of as many points spread evenly, the one cloud that splits most readily."""
    spreads = np.linalg.svd(points - points.mean(axis=0), compute_uv=False)
    clouds = np.random.default_rng(0).uniform(-1, 1, (_TRIALS, min(len(points), _MOST_POINTS), len(spreads))) * spreads
    sides = clouds[..., 0] > clouds[..., 0].mean(axis=1, keepdims=True)
    for _ in range(_LLOYD_STEPS):
        one, other = _centres(clouds, sides)
        sides = ((clouds - (one + other) / 2) @ (one - other).transpose(0, 2, 1))[..., 0] > 0
    return _overlap(clouds, sides)
