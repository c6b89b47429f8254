"""Fits one binary support vector machine: by cuML on a GPU, else by scikit-learn."""

from importlib.util import find_spec

import numpy as np


def fit_pair(
    samples: np.ndarray, is_positive: np.ndarray, cost: float, gamma: float, device: str
) -> tuple[np.ndarray, np.ndarray, float]:
    """The rows that are support vectors, their coefficients, and the intercept of an RBF machine.

    In both libraries a positive decision value stands for the second class.
    """
    if device == "cuda" and find_spec("cuml"):
        from cuml.svm import SVC

        machine = SVC(C=cost, gamma=gamma, output_type="numpy")
    else:
        from sklearn.svm import SVC

        machine = SVC(C=cost, gamma=gamma)
    machine.fit(samples, is_positive.astype(np.int32))
    return np.asarray(machine.support_), np.ravel(machine.dual_coef_), float(np.ravel(machine.intercept_)[0])
