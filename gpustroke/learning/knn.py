"""The k nearest neighbours, which the thesis compares with its SVM."""

from typing import Any, Self

import numpy as np

from gpustroke.learning.scaled import ClassWeight, ScaledClassifier, squared_distances


class ScaledKnn(ScaledClassifier):
    """The k nearest neighbours as a scikit-learn classifier, with each feature scaled to [-1, 1].

    Parameters
    ----------
    neighbours : int
        How many vote, each with its class's weight. The nearest breaks a tie.
    class_weight : "balanced", dict or None
        The weight of each class, as in scikit-learn.
    """

    def __init__(self, neighbours: int = 5, class_weight: ClassWeight = None) -> None:
        self.neighbours, self.class_weight = neighbours, class_weight

    def fit(self, X: Any, y: Any) -> Self:
        """Scale and keep the training samples.

        Parameters
        ----------
        X : (samples, features) array
        y : (samples,) array
            The class of each sample.

        Returns
        -------
        self
        """
        self.vectors_, self.codes_, self.weights_ = self._fit_scale(X, y)
        return self

    def class_scores(self, X: Any) -> np.ndarray:
        """Each class's share of the votes.

        Parameters
        ----------
        X : (samples, features) array

        Returns
        -------
        (samples, classes) array
            In the order of `classes_`.
        """
        scaled, nearest, closest = self._scaled(X), [], []
        count = min(self.neighbours, len(self.vectors_))
        for distances in squared_distances(scaled, self.vectors_):
            nearest.append(self.codes_[np.argpartition(distances, count - 1, axis=1)[:, :count]])
            closest.append(self.codes_[distances.argmin(axis=1)])
        ballots = np.diag(self.weights_)
        votes = ballots[np.concatenate(nearest)].sum(axis=1) + 1e-6 * ballots[np.concatenate(closest)]
        return votes / votes.sum(axis=1, keepdims=True)
