"""The space in which hands are ranked. It is learned from the collection itself, without labels."""

from dataclasses import dataclass

import numpy as np

from gpustroke.backend.arrays import Array, namespace
from gpustroke.learning.retrieval import unit_rows

_AXES, _TEXT_AXES = 128, 256
_TEXT_FLOOR, _FLOOR = 0.002, 0.22
NEIGHBOURS, _SHARPNESS, _OWN_SHARE = 3, 3, 0.5


@dataclass(frozen=True)
class Space:
    """`axes` lead to the whitened space."""

    mean: Array
    axes: Array

    def project(self, features: Array) -> Array:
        """Unit vectors for (pages, 1 + parts, features)."""
        return unit_rows((features[:, 0] - self.mean) @ self.axes)


def learn_space(features: Array) -> Space:
    """Damp what differs between the parts of one page, which is the text and not the hand. Then whiten.

    The floor follows the strongest axes: where a few hands make all the difference, the rest is noise and stays weak.
    """
    xp, length = namespace(features), features.shape[2]
    mean, parts = features[:, 0].mean(axis=0), features[:, 1:]
    within = (parts - parts.mean(axis=1, keepdims=True)).reshape(-1, length)
    variances, text_axes = principal_axes(within, _TEXT_AXES)
    floor = _TEXT_FLOOR * (within**2).sum() / len(within) + 1e-12
    cuts = 1 - xp.sqrt(floor / (variances + floor))

    def damped(rows: Array) -> Array:
        return rows - (rows @ text_axes.T * cuts) @ text_axes

    variances, axes = principal_axes(damped(features[:, 0] - mean), min(_AXES, max(len(features) - 1, 1)))
    scales = (variances + _FLOOR * (variances**2).sum() / (variances.sum() + 1e-20) + 1e-12) ** -0.5
    return Space(mean, damped(axes * scales[:, None]).T.copy())


def random_axes(rows: int, columns: int) -> np.ndarray:
    return np.random.default_rng(0).standard_normal((rows, columns), np.float32) / columns**0.5


def principal_axes(rows: Array, count: int) -> tuple[Array, Array]:
    """The largest variances, and their axes as rows, by subspace iteration on the products of the rows."""
    xp, products = namespace(rows), rows @ rows.T
    basis = xp.asarray(random_axes(len(rows), min(len(rows), count + 64)))
    for _ in range(3):
        basis = xp.linalg.qr(products @ basis)[0]
    energies, turns = xp.linalg.eigh(basis.T @ products @ basis)
    energies, turns = energies[::-1][:count].clip(0), turns[:, ::-1][:, :count]
    axes = unit_rows((basis @ turns).T @ rows)
    return energies / len(rows), axes * (energies > 1e-6 * energies[0])[:, None]


def expand(queries: np.ndarray, items: np.ndarray, numbers: np.ndarray, distances: np.ndarray) -> np.ndarray:
    """One round of re-ranking: each vector moves towards its nearest items, the more the nearer they are."""
    weights = (1 - distances[:, :NEIGHBOURS]).clip(0) ** _SHARPNESS
    return unit_rows(queries + (items[numbers[:, :NEIGHBOURS]] * weights[..., None]).sum(axis=1))


def blend(vectors: Array, expanded: Array) -> Array:
    """Near pages all but coincide after expansion. What is left of their own vectors keeps them in order."""
    return unit_rows(expanded + _OWN_SHARE * vectors)
