"""Accuracy with intervals that allow for samples of one group being alike."""

from typing import Any

import numpy as np
from scipy import stats

from gpustroke.learning.group_folds import balancing_weights

_TAIL = 0.025


def accuracy_figures(truth: np.ndarray, found: np.ndarray, groups: np.ndarray) -> dict[str, Any]:
    """Plain and balanced accuracy, each with its 95% interval and what the best constant guess would score."""
    is_right, (_, codes, counts) = truth == found, np.unique(truth, return_inverse=True, return_counts=True)
    members = np.unique(groups, return_inverse=True)[1]
    recalls = np.bincount(codes, is_right) / counts
    # Where each group holds one class, each class's mean uses up a group.
    used = len(counts) if len(np.unique(members * len(counts) + codes)) == members.max() + 1 else 1
    plain, balanced = np.full(len(truth), 1 / len(truth)), balancing_weights(codes)
    return {
        "accuracy": float(is_right.mean()),
        "accuracy_interval": _interval(is_right.mean(), is_right - is_right.mean(), plain, members, 1),
        "balanced_accuracy": float(recalls.mean()),
        "balanced_accuracy_interval": _interval(recalls.mean(), is_right - recalls[codes], balanced, members, used),
        "chance": float(counts.max() / len(truth)),
        "balanced_chance": 1 / len(counts),
    }


def _interval(share: float, residuals: np.ndarray, weights: np.ndarray, members: np.ndarray, used: int) -> list[float]:
    """Clopper and Pearson's interval for the number of independent samples that the groups are worth.

    That number follows Korn and Graubard (1998). Unlike a bootstrap, it stays wide for few groups.
    """
    totals = np.bincount(members, weights * residuals)
    freedom = len(totals) - used
    if freedom < 1:
        return [0.0, 1.0]
    variance, most = (totals**2).sum() * len(totals) / freedom, 1 / (weights**2).sum()
    worth = min(share * (1 - share) / variance, most) if variance > 1e-15 else most
    worth *= min(1, (stats.t.ppf(_TAIL, len(members) - 1) / stats.t.ppf(_TAIL, freedom)) ** 2)
    right, wrong = worth * share, worth * (1 - share)
    low = stats.beta.ppf(_TAIL, right, wrong + 1) if share > 0 else 0
    high = stats.beta.ppf(1 - _TAIL, right + 1, wrong) if share < 1 else 1
    return [float(low), float(high)]
