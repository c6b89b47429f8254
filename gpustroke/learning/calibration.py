"""Turns class scores into probabilities, without changing which class is highest."""

import numpy as np
from scipy.optimize import minimize_scalar
from scipy.special import log_softmax

_LOG_SHARPNESS = (-7, 5)


def fit_sharpness(scores: np.ndarray, codes: np.ndarray, weights: np.ndarray) -> tuple[float, np.ndarray]:
    """The factor for which softmax(factor * scores) fits held-out samples best, and each sample's loss.

    As in Platt's method the targets stop short of 1, so that a few faultless samples give no certainty.
    """
    count, classes = scores.shape
    targets = np.full(scores.shape, 1 / (count + 2) / (classes - 1))
    targets[np.arange(count), codes] = (count + 1) / (count + 2)

    def losses(log_factor: float) -> np.ndarray:
        return -(targets * log_softmax(np.exp(log_factor) * scores, axis=1)).sum(axis=1)

    best = minimize_scalar(lambda value: losses(value) @ weights, bounds=_LOG_SHARPNESS, options={"xatol": 0.01}).x
    return float(np.exp(best)), losses(best)
