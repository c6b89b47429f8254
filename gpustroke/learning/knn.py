"""The k nearest neighbours, which the thesis compares with its SVM."""

from typing import Any, Self

import numpy as np

from gpustroke.learning.scaled import ClassWeight, ScaledClassifier, squared_distances


class ScaledKnn(ScaledClassifier):
    """Scales each feature to [-1, 1]. Each neighbour votes with its class's weight; the nearest breaks a tie."""

    def __init__(self, neighbours: int = 5, class_weight: ClassWeight = None) -> None:
        self.neighbours, self.class_weight = neighbours, class_weight

    def fit(self, X: Any, y: Any) -> Self:
        self.vectors_, self.codes_, self.weights_ = self._fit_scale(X, y)
        return self

    def class_scores(self, X: Any) -> np.ndarray:
        """Each class's share of the votes."""
        scaled, nearest, closest = self._scaled(X), [], []
        count = min(self.neighbours, len(self.vectors_))
        for distances in squared_distances(scaled, self.vectors_):
            nearest.append(self.codes_[np.argpartition(distances, count - 1, axis=1)[:, :count]])
            closest.append(self.codes_[distances.argmin(axis=1)])
        ballots = np.diag(self.weights_)
        votes = ballots[np.concatenate(nearest)].sum(axis=1) + 1e-6 * ballots[np.concatenate(closest)]
        return votes / votes.sum(axis=1, keepdims=True)
