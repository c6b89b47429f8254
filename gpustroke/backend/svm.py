"""Fits a binary RBF machine for each pair of classes: by cuML on a GPU, else by scikit-learn."""

from importlib.util import find_spec
from itertools import combinations

import numpy as np


def fit_pairs(
    samples: np.ndarray, codes: np.ndarray, weights: np.ndarray, cost: float, gamma: float, device: str
) -> tuple[np.ndarray, np.ndarray]:
    """The coefficients (samples, pairs) and the intercepts, for the pairs 0-1, 0-2, ..., 1-2, ...

    `weights` multiplies the cost for each class. A positive decision stands for a pair's second class.
    """
    fit = _fit_by_cuml if device == "cuda" and find_spec("cuml") else _fit_by_libsvm
    return fit(samples, codes, weights, cost, gamma)


def _fit_by_cuml(
    samples: np.ndarray, codes: np.ndarray, weights: np.ndarray, cost: float, gamma: float
) -> tuple[np.ndarray, np.ndarray]:
    """Pair by pair, because cuML's multiclass SVC does not expose its machines."""
    from cuml.svm import SVC

    pairs = list(combinations(range(len(weights)), 2))
    coefficients, intercepts = np.zeros((len(samples), len(pairs))), np.zeros(len(pairs))
    for pair, (first, second) in enumerate(pairs):
        rows = np.flatnonzero((codes == first) | (codes == second))
        machine = SVC(C=cost, gamma=gamma, output_type="numpy")
        machine.fit(samples[rows], (codes[rows] == second).astype(np.int32), sample_weight=weights[codes[rows]])
        coefficients[rows[np.asarray(machine.support_)], pair] = np.ravel(machine.dual_coef_)
        intercepts[pair] = np.ravel(machine.intercept_)[0]
    return coefficients, intercepts


def _fit_by_libsvm(
    samples: np.ndarray, codes: np.ndarray, weights: np.ndarray, cost: float, gamma: float
) -> tuple[np.ndarray, np.ndarray]:
    """One call fits the same machines as a call for each pair would, without that call's overhead."""
    from sklearn.svm import SVC

    machine = SVC(C=cost, gamma=gamma, class_weight=dict(enumerate(weights))).fit(samples, codes)
    firsts, seconds = np.triu_indices(len(weights), 1)
    # A vector has a coefficient against each other class, in the order of those classes.
    classes, packed = codes[machine.support_, None], machine.dual_coef_.T
    unpacked = packed[:, seconds - 1] * (classes == firsts) + packed[:, firsts] * (classes == seconds)
    # With more than two classes, scikit-learn's positive decision stands for the first.
    sign, coefficients = 1 if len(weights) == 2 else -1, np.zeros((len(samples), len(firsts)))
    coefficients[machine.support_] = sign * unpacked
    return coefficients, sign * machine.intercept_
