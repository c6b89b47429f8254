"""Landmarks of minimum description length, in Thodberg's (2003) form for open curves with fixed ends.

The description length is concave in the shapes' covariance, so its tangent at the present model lies
above it, and that tangent is a sum of Mahalanobis distances. Lowering each shape's own distance therefore
lowers the whole, without an eigendecomposition for every trial step; and it is how a new shape is aligned.
"""

from typing import Self

import numpy as np

from gpustroke.backend.jit import jit

_NODES = 7  # three levels of halving; the marks between two nodes are evenly spaced
_CUT = 0.003**2  # variance below which a mode counts as noise, for shapes of unit norm
_TOLERANCE = 0.05  # of a node's average parameter about 1/2
_STEPS = (0.08, 0.04, 0.02, 0.01)
_ROUNDS, _MOST_SHAPES = 12, 600


class MdlLandmarks:
    """Slides the landmarks of each ending along it until they correspond. It uses no labels.

    Endings are (n, 65, 2) points at even steps, as `gpustroke.strokes.features.landmarks` gives them.
    """

    def fit(self, points: np.ndarray) -> Self:
        """`lengths_` has the description length at the start and after each round."""
        curves = _as_complex(points[:: -(-len(points) // _MOST_SHAPES)])
        nodes, marks, lengths = np.full((len(curves), _NODES), 0.5), curves, []
        for _ in range(_ROUNDS):
            drift = nodes.mean(axis=0) - 0.5
            lengths.append(self._fit_model(marks) + (drift**2).sum() / _TOLERANCE**2)
            marks = _slide(curves, nodes, nodes - drift, self.mean_, self.modes_)
        self.lengths_ = np.array([*lengths, self._fit_model(marks) + ((nodes.mean(axis=0) - 0.5) ** 2).sum() / _TOLERANCE**2])
        return self

    def transform(self, points: np.ndarray) -> np.ndarray:
        """The same curves, with their landmarks moved to where they fit the model best."""
        nodes = np.full((len(points), _NODES), 0.5)
        marks = _slide(_as_complex(points), nodes, nodes.copy(), self.mean_, self.modes_)
        return marks.astype(np.complex64).view(np.float32).reshape(points.shape)

    def _fit_model(self, marks: np.ndarray) -> float:
        """Procrustes alignment and principal components. Returns the description length."""
        shapes = marks - marks.mean(axis=1, keepdims=True)
        shapes /= np.linalg.norm(shapes, axis=1, keepdims=True) + 1e-12
        self.mean_ = np.ascontiguousarray(np.linalg.eigh(shapes.T @ shapes.conj())[1][:, -1])
        residuals = (shapes * np.exp(-1j * np.angle(shapes @ self.mean_.conj()))[:, None] - self.mean_).view(float)
        variances, modes = np.linalg.eigh(residuals.T @ residuals / len(residuals))
        is_large = variances > _CUT
        # Scaled so that the Mahalanobis distance is (|r|^2 - |modes r|^2) / cut.
        self.modes_ = np.ascontiguousarray((modes[:, is_large] * np.sqrt(1 - _CUT / variances[is_large])).T)
        return float((1 + np.log(variances[is_large] / _CUT)).sum() + variances[~is_large].sum() / _CUT)


def _as_complex(points: np.ndarray) -> np.ndarray:
    return np.ascontiguousarray(points, float).view(complex)[..., 0]


@jit
def _slide(
    curves: np.ndarray, nodes: np.ndarray, anchors: np.ndarray, mean: np.ndarray, modes: np.ndarray
) -> np.ndarray:
    """Move each node, in place, by ever smaller steps for as long as that pays. Returns the landmarks."""
    marks, residual = np.empty_like(curves), np.empty(curves.shape[1], np.complex128)
    for shape in range(len(curves)):
        curve, own, out = curves[shape], nodes[shape], marks[shape]
        best = _cost(curve, own, anchors[shape], mean, modes, out, residual)
        for step in _STEPS:
            for node in range(_NODES):
                for change in (step, -step):
                    start = own[node]
                    while 0.1 <= own[node] + change <= 0.9:
                        before = own[node]
                        own[node] += change
                        cost = _cost(curve, own, anchors[shape], mean, modes, out, residual)
                        if cost >= best:
                            own[node] = before
                            break
                        best = cost
                    if own[node] != start:
                        break
        _place_marks(curve, own, out)
    return marks


@jit
def _place_marks(curve: np.ndarray, nodes: np.ndarray, marks: np.ndarray) -> None:
    """A node's parameter is its place between its two parents. The nodes are listed level by level."""
    last = len(curve) - 1
    half = nodes[0] * last
    quarter, three_quarters = nodes[1] * half, half + nodes[2] * (last - half)
    parents = (0.0, quarter, half, three_quarters, float(last))
    between = last // (_NODES + 1)
    for part in range(4):
        middle = parents[part] + nodes[3 + part] * (parents[part + 1] - parents[part])
        for side, (start, stop) in enumerate(((parents[part], middle), (middle, parents[part + 1]))):
            for k in range(between):
                place = start + (stop - start) * k / between
                i = int(place)
                marks[(2 * part + side) * between + k] = curve[i] + (place - i) * (curve[i + 1] - curve[i])
    marks[last] = curve[last]


@jit
def _cost(
    curve: np.ndarray,
    nodes: np.ndarray,
    anchors: np.ndarray,
    mean: np.ndarray,
    modes: np.ndarray,
    marks: np.ndarray,
    residual: np.ndarray,
) -> float:
    _place_marks(curve, nodes, marks)
    centre, norm, overlap = marks.mean(), 1e-24, 0j
    for i in range(len(marks)):
        offset = marks[i] - centre
        norm, overlap = norm + offset.real**2 + offset.imag**2, overlap + mean[i] * offset.conjugate()
    turn = overlap / (abs(overlap) * np.sqrt(norm) + 1e-24)
    for i in range(len(marks)):
        residual[i] = (marks[i] - centre) * turn - mean[i]
    flat = residual.view(np.float64)
    explained, tether = np.dot(modes, flat), 0.0
    for node in range(_NODES):
        tether += (nodes[node] - anchors[node]) ** 2
    return (np.dot(flat, flat) - np.dot(explained, explained)) / _CUT + tether / _TOLERANCE**2
