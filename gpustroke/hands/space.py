"""The space in which hands are compared. It is learned from the collection itself, without labels."""

from dataclasses import dataclass

import numpy as np

from gpustroke.backend.arrays import Array, namespace
from gpustroke.learning.retrieval import nearest, unit_rows

ROUNDS = 2
_AXES, _TEXT_AXES, _SKETCH_AXES = 128, 256, 256
_TEXT_FLOOR, _FLOOR = 0.002, 0.22
_NEIGHBOURS, _SHARPNESS, _OWN_SHARE = 3, 3, 0.5


@dataclass(frozen=True)
class Space:
    """`axes` lead to the whitened space. `sketch_axes` are random, and keep the distances as they are."""

    mean: Array
    axes: Array
    sketch_axes: Array

    def project(self, features: Array) -> tuple[Array, Array]:
        """For (pages, 1 + parts, features): unit vectors, and sketches.

        A sketch ends in its squared length less the page's noise, which shows in how its parts differ.
        """
        xp, centred, parts = namespace(features), features[:, 0] - self.mean, features[:, 1:]
        sketches, noise = centred @ self.sketch_axes, parts.var(axis=1, ddof=1).sum(axis=1) / parts.shape[1]
        return unit_rows(centred @ self.axes), xp.column_stack([sketches, (sketches**2).sum(axis=1) - noise])


def learn_space(features: Array) -> Space:
    """Damp what differs between the parts of one page, which is the text and not the hand. Then whiten.

    The floor follows the strongest axes: where a few hands make all the difference, the rest is noise and stays weak.
    """
    xp, length = namespace(features), features.shape[2]
    mean, parts = features[:, 0].mean(axis=0), features[:, 1:]
    within = (parts - parts.mean(axis=1, keepdims=True)).reshape(-1, length)
    variances, text_axes = _principal_axes(within, _TEXT_AXES)
    floor = _TEXT_FLOOR * (within**2).sum() / len(within) + 1e-12
    cuts = 1 - xp.sqrt(floor / (variances + floor))

    def damped(rows: Array) -> Array:
        return rows - (rows @ text_axes.T * cuts) @ text_axes

    variances, axes = _principal_axes(damped(features[:, 0] - mean), min(_AXES, max(len(features) - 1, 1)))
    scales = (variances + _FLOOR * (variances**2).sum() / (variances.sum() + 1e-20) + 1e-12) ** -0.5
    return Space(mean, damped(axes * scales[:, None]).T.copy(), xp.asarray(_random(length, _SKETCH_AXES)))


def _random(rows: int, columns: int) -> np.ndarray:
    return np.random.default_rng(0).standard_normal((rows, columns), np.float32) / columns**0.5


def _principal_axes(rows: Array, count: int) -> tuple[Array, Array]:
    """The largest variances, and their axes as rows, by subspace iteration on the products of the rows."""
    xp, products = namespace(rows), rows @ rows.T
    basis = xp.asarray(_random(len(rows), min(len(rows), count + 64)))
    for _ in range(3):
        basis = xp.linalg.qr(products @ basis)[0]
    energies, turns = xp.linalg.eigh(basis.T @ products @ basis)
    energies, turns = energies[::-1][:count].clip(0), turns[:, ::-1][:, :count]
    axes = unit_rows((basis @ turns).T @ rows)
    return energies / len(rows), axes * (energies > 1e-6 * energies[0])[:, None]


def expand(queries: Array, items: Array, own: np.ndarray | None = None) -> Array:
    """One round of re-ranking: each vector moves towards its nearest ones, the more the nearer they are."""
    xp, (numbers, distances) = namespace(items), nearest(queries, items, _NEIGHBOURS, own=own)
    weights = xp.asarray((1 - distances).clip(0) ** _SHARPNESS)
    return unit_rows(queries + (items[xp.asarray(numbers)] * weights[..., None]).sum(axis=1))


def blend(vectors: Array, expanded: Array) -> Array:
    """Near pages all but coincide after expansion. What is left of their own vectors keeps them in order."""
    return unit_rows(expanded + _OWN_SHARE * vectors)
