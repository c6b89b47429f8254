"""What the SVM and the nearest-neighbour classifier share: scaling, class weights and distances."""

from collections.abc import Iterator, Mapping
from typing import Any, TypeAlias

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.class_weight import compute_class_weight
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from gpustroke.backend.arrays import Array, namespace, on_gpu

ClassWeight: TypeAlias = str | Mapping[Any, float] | None
_DISTANCES_A_BATCH, _DISTANCES_A_GPU_BATCH = 1 << 16, 1 << 26


class ScoringClassifier(ClassifierMixin, BaseEstimator):
    """A classifier whose label is the class with the highest of its `class_scores`."""

    classes_: np.ndarray

    def class_scores(self, X: Any) -> np.ndarray:
        """(samples, classes)."""
        raise NotImplementedError

    def decision_function(self, X: Any) -> np.ndarray:
        """The `class_scores` in the form that scikit-learn expects.

        Parameters
        ----------
        X : (samples, features) array

        Returns
        -------
        (samples, classes) array
            For two classes it is (samples,), and positive for the second.
        """
        scores = self.class_scores(X)
        return (scores[:, 1] - scores[:, 0]) / 2 if len(self.classes_) == 2 else scores

    def predict(self, X: Any) -> np.ndarray:
        """The class with the highest score.

        Parameters
        ----------
        X : (samples, features) array

        Returns
        -------
        (samples,) array
            Values from `classes_`.
        """
        codes = self.class_scores(X).argmax(axis=1)
        return self.classes_[codes]

    def _training_set(self, X: Any, y: Any) -> tuple[np.ndarray, np.ndarray]:
        """The samples, and the place of each one's class in `classes_`."""
        X, y = validate_data(self, X, y, dtype=np.float64)
        check_classification_targets(y)
        self.classes_, codes = np.unique(y, return_inverse=True)
        if len(self.classes_) < 2:
            raise ValueError("Training needs at least two classes, and there is one class.")
        return X, codes

    def _test_set(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        return validate_data(self, X, reset=False, dtype=np.float64)


class ScaledClassifier(ScoringClassifier):
    """Scales each feature so that the training samples span [-1, 1]."""

    class_weight: ClassWeight

    def _fit_scale(self, X: Any, y: Any) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The scaled samples, their class codes, and the weight of each class."""
        X, codes = self._training_set(X, y)
        spans = np.ptp(X, axis=0)
        self.centre_, self.scale_ = X.min(axis=0) + spans / 2, (spans > 0) * 2 / np.where(spans > 0, spans, 1)
        weights = compute_class_weight(self.class_weight, classes=self.classes_, y=self.classes_[codes])
        return (X - self.centre_) * self.scale_, codes, weights

    def _scaled(self, X: Any) -> np.ndarray:
        return (self._test_set(X) - self.centre_) * self.scale_


def squared_distances(samples: Array, vectors: Array, factor: float = 1.0) -> Iterator[Array]:
    """`factor` times the squared distance to every vector, for a few samples at a time so as to stay in the cache."""
    xp = namespace(samples)
    # With the norms as two more columns, one matrix product gives the distances.
    left = xp.column_stack([samples, (samples * samples).sum(axis=1), xp.ones(len(samples))])
    right = factor * xp.vstack([-2 * vectors.T, xp.ones(len(vectors)), (vectors * vectors).sum(axis=1)])
    right = xp.ascontiguousarray(right)
    rows = max(64, (_DISTANCES_A_GPU_BATCH if on_gpu(samples) else _DISTANCES_A_BATCH) // len(vectors))
    for first in range(0, len(samples), rows):
        yield left[first : first + rows] @ right
