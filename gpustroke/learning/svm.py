"""The decision DAG of pairwise RBF machines (Platt, Cristianini and Shawe-Taylor, 2000)."""

from typing import Any, Self

import numpy as np

from gpustroke.backend.arrays import namespace, to_device, to_host
from gpustroke.backend.devices import choose_device
from gpustroke.backend.svm import fit_pairs
from gpustroke.learning.scaled import ClassWeight, ScaledClassifier, squared_distances


class DagSvm(ScaledClassifier):
    """A scikit-learn classifier with an RBF machine for each pair of classes, and each feature scaled to [-1, 1].

    A fitted one is nothing but arrays, whichever library fitted it, and predicts the same on either device.

    Parameters
    ----------
    C : float
        The cost of a sample on the wrong side of the margin.
    gamma : float
        The kernel is exp(-gamma * squared distance) between scaled samples.
    class_weight : "balanced", dict or None
        The weight of each class, as in scikit-learn.
    device : {"auto", "cpu", "cuda"}
    """

    def __init__(
        self, C: float = 100.0, gamma: float = 0.1, class_weight: ClassWeight = None, device: str = "auto"
    ) -> None:
        self.C, self.gamma, self.class_weight, self.device = C, gamma, class_weight, device

    def fit(self, X: Any, y: Any) -> Self:
        """Fit the machines.

        Parameters
        ----------
        X : (samples, features) array
        y : (samples,) array
            The class of each sample.

        Returns
        -------
        self
        """
        scaled, codes, weights = self._fit_scale(X, y)
        device = choose_device(self.device).kind
        coefficients, self.intercepts_ = fit_pairs(scaled, codes, weights, float(self.C), float(self.gamma), device)
        is_support = coefficients.any(axis=1)
        self.vectors_, self.coefficients_ = scaled[is_support], coefficients[is_support]
        return self

    def pairwise_decisions(self, X: Any) -> np.ndarray:
        """The decision of each machine.

        Parameters
        ----------
        X : (samples, features) array

        Returns
        -------
        (samples, pairs) array
            In the order 0-1, 0-2, ..., 1-2, ..., and positive for the second class.
        """
        device = choose_device(self.device).kind
        scaled, vectors, coefficients = (
            to_device(array, device) for array in (self._scaled(X), self.vectors_, self.coefficients_)
        )
        xp, exponents = namespace(scaled), squared_distances(scaled, vectors, -self.gamma)
        return to_host(xp.concatenate([xp.exp(part, out=part) @ coefficients for part in exponents])) + self.intercepts_

    def class_scores(self, X: Any) -> np.ndarray:
        """Each class's worst decision against any other. The class at the DAG's leaf has the highest score.

        Parameters
        ----------
        X : (samples, features) array

        Returns
        -------
        (samples, classes) array
            In the order of `classes_`.
        """
        pairwise, count = np.ascontiguousarray(self.pairwise_decisions(X).T), len(self.classes_)
        rows, (firsts, seconds) = np.arange(pairwise.shape[1]), np.triu_indices(count, 1)
        pair_of, scores = np.zeros((count, count), int), np.full((count, len(rows)), np.inf)
        for pair, (first, second) in enumerate(zip(firsts, seconds, strict=True)):
            pair_of[first, second] = pair
            np.minimum(scores[first], -pairwise[pair], out=scores[first])
            np.minimum(scores[second], pairwise[pair], out=scores[second])
        low, high = np.zeros(len(rows), int), np.full(len(rows), count - 1)
        for _ in range(count - 1):
            high_wins = pairwise[pair_of[low, high], rows] > 0
            low, high = low + high_wins, high - ~high_wins
        # Where the machines beat each other in a circle, the leaf would not be highest by itself.
        scores[low, rows] = scores.max(axis=0) + 1e-9
        return scores.T
