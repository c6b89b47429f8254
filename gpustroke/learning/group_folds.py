"""Folds that never split a group, and samples that are spread evenly over classes."""

import numpy as np


def deal_folds(labels: np.ndarray, groups: np.ndarray, count: int, seed: int = 0) -> np.ndarray:
    """The fold of each sample. Each class's groups are spread over the folds as evenly as they can be.

    scikit-learn's StratifiedGroupKFold balances samples instead, and may put all of a class in one fold.
    """
    codes, members = np.unique(labels, return_inverse=True)[1], np.unique(groups, return_inverse=True)[1]
    holds = np.zeros((members.max() + 1, codes.max() + 1))
    holds[members, codes] = 1
    if count >= len(holds):
        return members
    scarcity, sizes = holds / holds.sum(axis=0), np.bincount(members)
    order = np.random.default_rng(seed).permutation(len(holds))
    dealt, filled, folds = np.zeros((count, holds.shape[1])), np.zeros(count), np.empty(len(holds), int)
    for group in order[np.argsort(-scarcity[order].max(axis=1), kind="stable")]:
        folds[group] = fold = np.lexsort([filled, dealt @ scarcity[group]])[0]
        dealt[fold] += holds[group]
        filled[fold] += sizes[group]
    return folds[members]


def even_sample(labels: np.ndarray, most: int, seed: int = 0) -> np.ndarray:
    """At most `most` rows, in order. The largest classes give up theirs first."""
    order = np.random.default_rng(seed).permutation(len(labels))
    order = order[np.argsort(labels[order], kind="stable")]
    ranks = np.arange(len(order)) - np.searchsorted(labels[order], labels[order])
    return np.sort(order[np.argsort(ranks, kind="stable")[:most]])


def balancing_weights(labels: np.ndarray) -> np.ndarray:
    """A weight for each sample, so that all classes weigh the same and the total is 1."""
    _, codes, counts = np.unique(labels, return_inverse=True, return_counts=True)
    return 1 / (counts[codes] * len(counts))
