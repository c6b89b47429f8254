"""How well marks fit a reference reader, as a conformal p-value on the distance to that reader's nearest marks."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial import KDTree

NEIGHBOURS = 3
FEWEST_REFERENCES = 5


@dataclass(frozen=True)
class Fits:
    """`fits` is the share of the reader's own marks that lie further from the rest than this one.

    `distances` are means over the `nearest` (marks, NEIGHBOURS) reference marks, in the reference's spreads.
    """

    fits: np.ndarray
    distances: np.ndarray
    nearest: np.ndarray


def fit_to_reference(
    values: np.ndarray, reference: np.ndarray, least_spreads: np.ndarray, itself: np.ndarray | None = None
) -> Fits:
    """`itself` has each mark's own row in the reference, or -1: no mark is its own neighbour."""
    spreads = np.maximum(reference.std(axis=0, ddof=1), least_spreads)
    scales = 1 / np.where(spreads > 0, spreads, 1)
    tree = KDTree(reference * scales)
    own = _nearest(tree, reference * scales, np.arange(len(reference)))[0]
    distances, nearest = _nearest(tree, values * scales, np.full(len(values), -1) if itself is None else itself)
    return Fits(_shares_beyond(distances, np.sort(own)), distances, nearest)


def _nearest(tree: KDTree, points: np.ndarray, itself: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    distances, rows = tree.query(points, NEIGHBOURS + 1)
    others = np.argsort(rows == itself[:, None], axis=1, kind="stable")[:, :NEIGHBOURS]
    return np.take_along_axis(distances, others, axis=1).mean(axis=1), np.take_along_axis(rows, others, axis=1)


def _shares_beyond(distances: np.ndarray, own: np.ndarray) -> np.ndarray:
    """Linear between the reader's own distances. Past the last it goes on falling, so that marks keep their order."""
    shares = 1 - np.arange(len(own) + 1) / (len(own) + 1)
    within = np.interp(distances, np.concatenate([[0], own]), shares)
    return within * np.minimum(1, max(own[-1], 1e-6) / np.maximum(distances, 1e-6)) ** 4
