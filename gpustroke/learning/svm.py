"""The decision DAG of pairwise RBF machines (Platt, Cristianini and Shawe-Taylor, 2000)."""

from itertools import combinations
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from gpustroke.backend.arrays import namespace, to_device, to_host
from gpustroke.backend.devices import choose_device
from gpustroke.backend.svm import fit_pair

_KERNEL_VALUES_A_BATCH = {"cpu": 1 << 17, "cuda": 1 << 26}


class DagSvm(ClassifierMixin, BaseEstimator):
    """Scales each feature to [-1, 1], and fits a machine for each pair of classes.

    A fitted one is nothing but the arrays named in `ARRAYS`, whichever library fitted it.
    """

    ARRAYS = ("classes_", "centre_", "scale_", "vectors_", "coefficients_", "intercepts_")

    def __init__(self, C: float = 100.0, gamma: float = 0.1, device: str = "auto") -> None:
        self.C, self.gamma, self.device = C, gamma, device

    def fit(self, X: Any, y: Any) -> Self:
        X, y = validate_data(self, X, y, dtype=np.float64)
        check_classification_targets(y)
        self.classes_, codes = np.unique(y, return_inverse=True)
        if len(self.classes_) < 2:
            raise ValueError("Training needs at least two classes, and there is one class.")
        spans = np.ptp(X, axis=0)
        self.centre_, self.scale_ = X.min(axis=0) + spans / 2, (spans > 0) * 2 / np.where(spans > 0, spans, 1)
        scaled, device = (X - self.centre_) * self.scale_, choose_device(self.device).kind
        pairs = list(combinations(range(len(self.classes_)), 2))
        coefficients, self.intercepts_ = np.zeros((len(X), len(pairs))), np.zeros(len(pairs))
        for pair, (first, second) in enumerate(pairs):
            rows = np.flatnonzero((codes == first) | (codes == second))
            support, weights, self.intercepts_[pair] = fit_pair(
                scaled[rows], codes[rows] == second, self.C, float(self.gamma), device
            )
            coefficients[rows[support], pair] = weights
        is_support = coefficients.any(axis=1)
        self.vectors_, self.coefficients_ = scaled[is_support], coefficients[is_support]
        return self

    def pairwise_decisions(self, X: Any) -> np.ndarray:
        """(samples, pairs), in the order 0-1, 0-2, ..., 1-2, ...; positive for the second class."""
        check_is_fitted(self)
        device = choose_device(self.device).kind
        scaled = to_device((validate_data(self, X, reset=False) - self.centre_) * self.scale_, device)
        vectors, coefficients = to_device(self.vectors_, device), to_device(self.coefficients_, device)
        xp, rows = namespace(scaled), max(1, _KERNEL_VALUES_A_BATCH[device] // len(vectors))
        norms, decisions = (vectors * vectors).sum(axis=1), []
        for first in range(0, len(scaled), rows):
            batch = scaled[first : first + rows]
            squared = (batch * batch).sum(axis=1)[:, None] + norms - 2 * batch @ vectors.T
            decisions.append(xp.exp(-self.gamma * squared) @ coefficients)
        return to_host(xp.concatenate(decisions)) + self.intercepts_

    def predict_with_margin(self, X: Any) -> tuple[np.ndarray, np.ndarray]:
        """The class at the DAG's leaf, and its least decision value against any other class."""
        pairwise, count = self.pairwise_decisions(X), len(self.classes_)
        rows, (firsts, seconds) = np.arange(len(pairwise)), np.triu_indices(count, 1)
        beats = np.full((len(pairwise), count, count), np.inf)
        beats[:, seconds, firsts], beats[:, firsts, seconds] = pairwise, -pairwise
        low, high = np.zeros(len(rows), int), np.full(len(rows), count - 1)
        for _ in range(count - 1):
            high_wins = beats[rows, high, low] > 0
            low, high = low + high_wins, high - ~high_wins
        return self.classes_[low], beats[rows, low].min(axis=1)

    def predict(self, X: Any) -> np.ndarray:
        return self.predict_with_margin(X)[0]
