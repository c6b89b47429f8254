"""How unlike the training samples of a class a sample is."""

from typing import Self

import numpy as np
from scipy.linalg import eigh

from gpustroke.learning.f_scores import best_features, f_scores

_TELLING = 0.5  # the F-score from which a feature counts even if it is not in the better half
_RIDGE = 0.02
_POOLED_SAMPLES = 0.2  # for each feature: how much the other classes lend to a class's covariance
_TYPICAL = 0.95  # of a class's samples lie within one spread of its median distance
_POOLED_SPREAD = 20  # samples
_WIDEST_SPREAD = 1.3  # of the log distance; more comes from false endings, which must not make room for strangers
_LIMITS = np.linspace(1.8, 1, 17)  # spreads. No more, or classes that lie far apart would let any stranger in.
_ABSTENTION_COST = 4  # strangers that must be caught for each familiar sample that is lost


class Novelty:
    """Two Mahalanobis distances from a class: over the features, and along the directions that part the classes.

    The first notices what no known class has, and the second what lies between the known ones. Features
    that do not tell the classes apart are left out, as they would only notice another scanner.
    """

    def fit(self, samples: np.ndarray, codes: np.ndarray, count: int) -> Self:
        """`codes` run from 0 to `count` - 1."""
        scores = f_scores(samples, codes)
        self.features_ = best_features(scores, max(-(-len(scores) // 2), int((scores > _TELLING).sum())))
        samples = samples[:, self.features_]
        self.means_ = np.stack([samples[codes == code].mean(axis=0) for code in range(count)])
        residuals = samples - self.means_[codes]
        centred = self.means_ - self.means_.mean(axis=0)
        parting = eigh(centred.T @ centred, _ridged(residuals.T @ residuals / len(samples)))[1][:, 1 - count :]
        self.whiteners_ = _whiteners(residuals, codes, count)
        self.parting_whiteners_ = parting @ _whiteners(residuals @ parting, codes, count)
        return self

    def log_distances(self, samples: np.ndarray, codes: np.ndarray) -> np.ndarray:
        """(samples, 2), each from the class in `codes`."""
        offsets, squares = samples[:, self.features_] - self.means_[codes], np.empty((len(samples), 2))
        for code, whiteners in enumerate(zip(self.whiteners_, self.parting_whiteners_, strict=True)):
            for kind, whitener in enumerate(whiteners):
                squares[codes == code, kind] = ((offsets[codes == code] @ whitener) ** 2).sum(axis=1)
        return np.log1p(squares)

    def calibrate(self, held_out: np.ndarray, codes: np.ndarray) -> Self:
        """Learn what is usual in each class from the `log_distances` of its held-out samples."""
        usual = np.median(held_out, axis=0)
        self.medians_ = np.tile(usual, (len(self.means_), 1))
        for code in np.unique(codes):
            self.medians_[code] = np.median(np.vstack([held_out[codes == code], usual]), axis=0)
        excess = held_out - self.medians_[codes]
        pooled = np.maximum(np.quantile(excess, _TYPICAL, axis=0), 1e-3)
        self.spreads_ = np.tile(pooled, (len(self.means_), 1))
        for code in np.unique(codes):
            own = excess[codes == code]
            spread = np.quantile(own, _TYPICAL, axis=0).clip(0)
            self.spreads_[code] += (spread - pooled) * len(own) / (len(own) + _POOLED_SPREAD)
        self.spreads_ = np.minimum(self.spreads_, _WIDEST_SPREAD)
        return self

    def set_limit(self, familiar: np.ndarray, strangers: np.ndarray, share: float | None) -> None:
        """From `standardized` distances: so that `share` of the familiar pass it, or else where that pays best."""
        if share is None:
            lost, caught = ((values[:, None] > _LIMITS).mean(axis=0) for values in (familiar, strangers))
            # The most lenient limit that is within the worth of one familiar sample of the best.
            gains = caught - _ABSTENTION_COST * lost
            self.limit_ = float(_LIMITS[np.argmax(gains >= gains.max() - _ABSTENTION_COST / len(familiar))])
        else:
            self.limit_ = max(float(np.quantile(familiar, 1 - share)), 1e-3) if share else np.inf

    def score(self, samples: np.ndarray, codes: np.ndarray) -> np.ndarray:
        """About 0 for a typical sample of the class in `codes`, and above 1 for one that is unlike it."""
        return self.standardized(self.log_distances(samples, codes), codes) / self.limit_

    def standardized(self, log_distances: np.ndarray, codes: np.ndarray) -> np.ndarray:
        return ((log_distances - self.medians_[codes]) / self.spreads_[codes]).mean(axis=1)


def _ridged(covariance: np.ndarray) -> np.ndarray:
    return covariance + np.diag(_RIDGE * np.diag(covariance) + 1e-6)


def _whiteners(residuals: np.ndarray, codes: np.ndarray, count: int) -> np.ndarray:
    pooled, lent = residuals.T @ residuals / len(residuals), _POOLED_SAMPLES * residuals.shape[1]
    classes = (residuals[codes == code] for code in range(count))
    covariances = [_ridged((own.T @ own + lent * pooled) / (len(own) + lent)) for own in classes]
    return np.linalg.cholesky(np.linalg.inv(covariances))
