"""Fits the embedding: which directions of the features follow the text, the scan or the script, and not the hand."""

import numpy as np
from sklearn.linear_model import LogisticRegression

from gpustroke.hands.embedding import Damping, Embedding
from gpustroke.hands.pooling import Codebook, learn_codebook, page_features
from gpustroke.hands.space import principal_axes
from gpustroke.hands.turns import directions, turned_row
from training.hands.images import PRINT, SIMULATED
from training.hands.samples import Samples

_TEXT_AXES, _SCRIPT_AXES, _SCRIPT_FLOOR = 200, 128, 0.5
_PATCHES_SCALE = 0.6  # at their weight in the ranking, whole pages in one script seemed too alike
_LEAST_AMOUNT, _FULL_AMOUNT = 200, 1500  # of writing: a view with less than the second counts for less
_PRINT_AXES, _PRINT_FREEDOM, _UPRIGHT_RIDGE = 300, 0.1, 0.1


def fit_codebook(samples: Samples) -> Codebook:
    pages = samples[(samples.views == "page") & ~np.isin(samples.families, (PRINT, SIMULATED, "small"))]
    # The modern samples are many and alike.
    return learn_codebook(list(np.repeat(pages.rows, np.where(pages.families == "latin", 3, 1))), np)


def fit_embedding(samples: Samples, features: np.ndarray, codebook: Codebook) -> Embedding:
    """`features` are those of each whole view."""
    weights = _fit_printed(samples, features, codebook), _fit_upright(samples)
    is_pooled = np.arange(features.shape[1]) >= features.shape[1] - codebook.words.size
    scales = np.where(is_pooled, _PATCHES_SCALE, 1).astype(np.float32)
    return Embedding(codebook, scales, *fit_dampings(samples, features * scales), *weights)


def fit_dampings(samples: Samples, features: np.ndarray) -> tuple[np.ndarray, Damping, Damping]:
    """The mean, the whitening of the scatter within hands, and then that of the hands' means, each down to a floor."""
    is_used = ~np.isin(samples.families, (PRINT, SIMULATED)) & (samples.amounts > _LEAST_AMOUNT)
    features, weights = features[is_used], np.minimum(samples.amounts[is_used] / _FULL_AMOUNT, 1)
    hands = np.unique(np.char.add(samples.families, samples.hands)[is_used], return_inverse=True)[1]
    means = np.stack([np.average(features[hands == k], 0, weights[hands == k]) for k in range(hands.max() + 1)])
    variances, axes = principal_axes((features - means[hands]) * np.sqrt(weights[:, None]), _TEXT_AXES)
    text, mean = _damping(axes, np.sqrt(variances[-1] / variances)), means.mean(axis=0)
    between = text(means - mean)
    variances, axes = principal_axes(between, _SCRIPT_AXES)
    floor = _SCRIPT_FLOOR * (between**2).sum() / len(between) ** 2
    return mean, text, _damping(axes, np.sqrt((floor + variances[-1]) / (floor + variances)))


def _damping(axes: np.ndarray, shares_left: np.ndarray) -> Damping:
    in_bytes = np.rint(127 * axes / np.maximum(abs(axes).max(axis=1, keepdims=True), 1e-12)).astype(np.int8)
    return Damping(in_bytes, np.float32(1 - shares_left))


def _fit_printed(samples: Samples, features: np.ndarray, codebook: Codebook) -> np.ndarray:
    """Book hands that are turned stand for regular scripts of which there is no sample."""
    books = samples.rows[(samples.families == "latin") & (samples.views == "page")]
    turned = [page_features(turned_row(row, quarters), codebook)[0] for row in books for quarters in (1, 2, 3)]
    features, is_print = (
        np.vstack([features, turned]),
        np.append(samples.families == PRINT, np.zeros(len(turned), bool)),
    )
    mean = features.mean(axis=0)
    variances, axes = principal_axes(features[::2] - mean, _PRINT_AXES)
    axes = axes.T / (variances * variances.mean()) ** 0.25
    fitted = LogisticRegression(C=_PRINT_FREEDOM, max_iter=500).fit((features - mean) @ axes, is_print)
    weights = axes @ fitted.coef_[0]
    return np.float32([*weights, fitted.intercept_[0] - mean @ weights])


def _fit_upright(samples: Samples) -> np.ndarray:
    """Two ridge regressions, which give level writing 1 against -1, and upright writing 1 against -1 on its head."""
    upright, right, reverse, left = np.stack(
        [directions(row) for row in samples.rows[samples.families != SIMULATED]], axis=1
    )
    weights = 0
    for contrasts in ((upright + reverse - right - left) / 4, (upright - reverse) / 2):
        products = contrasts.T @ contrasts / len(contrasts)
        ridge = _UPRIGHT_RIDGE * products.diagonal().mean() * np.eye(len(products))
        weights = weights + np.linalg.solve(products + ridge, contrasts.mean(axis=0))
    return np.float32(weights)
