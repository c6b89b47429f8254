"""Feature selection by the F-score of Chen and Lin (2006)."""

import numpy as np

_FEWEST = 3


def f_scores(samples: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """For each feature, the spread of the class means over the summed class variances (thesis, equation 4.21)."""
    classes = [samples[labels == label] for label in np.unique(labels)]
    between = np.sum([(rows.mean(axis=0) - samples.mean(axis=0)) ** 2 for rows in classes], axis=0)
    within = np.sum([rows.var(axis=0, ddof=min(1, len(rows) - 1)) for rows in classes], axis=0)
    return between / (within + 1e-12)


def halvings(count: int) -> list[int]:
    """All, then half, then half of that, down to three features."""
    return [count, *halvings(count // 2)] if count // 2 >= _FEWEST else [count]


def best_features(scores: np.ndarray, count: int) -> np.ndarray:
    return np.argsort(-scores, kind="stable")[:count]
