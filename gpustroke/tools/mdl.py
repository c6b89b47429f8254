"""Landmarks of minimum description length, in Thodberg's (2003) form for open curves with fixed ends.

The description length is concave in the shapes' covariance, so its tangent at the present model lies
above it, and that tangent is a sum of Mahalanobis distances. Lowering each shape's own distance therefore
lowers the whole, without an eigendecomposition for every trial step; and it is how a new shape is aligned.
"""

from typing import Self

import numpy as np

from gpustroke.backend.jit import jit

_NODES = 7  # three levels of halving; the marks between two nodes are evenly spaced
# The variance below which a mode counts as noise, for shapes of unit norm. The last is Thodberg's. Starting
# with it would leave the landmarks in the nearest local minimum, which is where they begin.
_CUTS = np.array([0.048, 0.024, 0.008, 0.003]) ** 2
_TOLERANCE = 0.05  # of a node's average parameter about 1/2
_STEPS = (0.08, 0.04, 0.02, 0.01)
_ROUNDS, _MOST_SHAPES = 10, 300


class MdlLandmarks:
    """Slides the landmarks of each ending along it until they correspond. It uses no labels.

    Endings are (n, 65, 2) points at even steps, as `gpustroke.strokes.features.landmarks` gives them.
    """

    def fit(self, points: np.ndarray) -> Self:
        """`lengths_` has the description length before and after."""
        marks = curves = _as_complex(points[:: -(-len(points) // _MOST_SHAPES)])
        nodes = np.full((len(curves), _NODES), 0.5)
        before = self._fit_model(marks, nodes)
        for cut in np.repeat(_CUTS, _ROUNDS):
            marks = _slide(curves, nodes, nodes - nodes.mean(axis=0) + 0.5, self.mean_, self._modes(cut), cut)
            after = self._fit_model(marks, nodes)
        self.lengths_ = np.array([before, after])
        return self

    def transform(self, points: np.ndarray) -> np.ndarray:
        """The same curves, with their landmarks moved to where they fit the model best."""
        curves, nodes = _as_complex(points), np.full((len(points), _NODES), 0.5)
        for cut in _CUTS[1::2]:
            marks = _slide(curves, nodes, np.full_like(nodes, 0.5), self.mean_, self._modes(cut), cut)
        return marks.astype(np.complex64).view(np.float32).reshape(points.shape)

    def _fit_model(self, marks: np.ndarray, nodes: np.ndarray) -> float:
        """Procrustes alignment and principal components. Returns the description length with the node cost."""
        shapes = marks - marks.mean(axis=1, keepdims=True)
        shapes /= np.linalg.norm(shapes, axis=1, keepdims=True) + 1e-12
        self.mean_ = np.ascontiguousarray(np.linalg.eigh(shapes.T @ shapes.conj())[1][:, -1])
        residuals = (shapes * np.exp(-1j * np.angle(shapes @ self.mean_.conj()))[:, None] - self.mean_).view(float)
        variances, axes = np.linalg.eigh(residuals.T @ residuals / len(residuals))
        is_large = variances > _CUTS[-1]
        self.variances_, self.axes_ = variances[is_large], axes.T[is_large]
        length = (1 + np.log(self.variances_ / _CUTS[-1])).sum() + variances[~is_large].sum() / _CUTS[-1]
        return float(length + ((nodes.mean(axis=0) - 0.5) ** 2).sum() / _TOLERANCE**2)

    def _modes(self, cut: float) -> np.ndarray:
        """Scaled so that the Mahalanobis distance of a residual r is (|r|^2 - |modes r|^2) / cut."""
        is_large = self.variances_ > cut
        return np.ascontiguousarray(self.axes_[is_large] * np.sqrt(1 - cut / self.variances_[is_large, None]))


def _as_complex(points: np.ndarray) -> np.ndarray:
    return np.ascontiguousarray(points, float).view(complex)[..., 0]


@jit
def _slide(
    curves: np.ndarray, nodes: np.ndarray, anchors: np.ndarray, mean: np.ndarray, modes: np.ndarray, cut: float
) -> np.ndarray:
    """Move each node, in place, by ever smaller steps for as long as that pays. Returns the landmarks."""
    marks, residual = np.empty_like(curves), np.empty(curves.shape[1], np.complex128)
    for shape in range(len(curves)):
        curve, own, out = curves[shape], nodes[shape], marks[shape]
        best = _cost(curve, own, anchors[shape], mean, modes, cut, out, residual)
        for step in _STEPS:
            for node in range(_NODES):
                for change in (step, -step):
                    start = own[node]
                    while 0.1 <= own[node] + change <= 0.9:
                        before = own[node]
                        own[node] += change
                        cost = _cost(curve, own, anchors[shape], mean, modes, cut, out, residual)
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
    cut: float,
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
    return (np.dot(flat, flat) - np.dot(explained, explained)) / cut + tether / _TOLERANCE**2
