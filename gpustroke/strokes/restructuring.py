"""Kegl and Krzyzak's restructuring, as the thesis uses it: thresholds in multiples of a formation's thickness."""

import numpy as np

from gpustroke.geometry.curves import angle_between
from gpustroke.geometry.graph import Graph
from gpustroke.strokes.crossings import bridge_length

_SHORT_BRANCH = 1.2  # thicknesses


def restructure(graph: Graph, epsilon: float) -> Graph:
    """Delete short branches, then merge 3-stars whose link is shorter than `epsilon` times equation 3.13."""
    while (short := _short_branches(graph)).any():
        graph = graph.without(short)
    return graph.contracted(_split_junctions(graph, epsilon))


def _thicknesses(graph: Graph) -> np.ndarray:
    """Equation 3.11 for each edge's formation. Across a radius r lie r pixels at a mean distance of r / 2."""
    radii = graph.paths.points[:, 2]
    squares, sums = (np.bincount(graph.formations, graph.paths.total(values)) for values in (radii**2, radii))
    return 2 * squares[graph.formations] / sums[graph.formations]


def _star_angles(graph: Graph, thicknesses: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The three ends at each 3-star, and for each the angle between the other two."""
    trios = graph.trios
    inward = graph.paths.points[graph.indices_inward(np.stack([thicknesses] * 2, axis=1))] - graph.end_points
    directions = inward.reshape(-1, 3)[trios]
    return trios, angle_between(np.roll(directions, 1, axis=1), np.roll(directions, 2, axis=1))


def _short_branches(graph: Graph) -> np.ndarray:
    """A branch that carries another path straight on is spared. Each star loses one branch at a time."""
    thicknesses = _thicknesses(graph)
    trios, opposite = _star_angles(graph, thicknesses)
    widest = np.maximum(np.roll(opposite, 1, axis=1), np.roll(opposite, 2, axis=1))
    edges, is_free = trios // 2, graph.degrees.ravel()[trios ^ 1] == 1
    limits = _SHORT_BRANCH * thicknesses[edges] * np.sin(np.radians(widest)) ** 2
    slack = np.where(is_free, limits - graph.lengths[edges], 0)
    chosen = np.zeros(len(graph), bool)
    chosen[np.take_along_axis(edges, slack.argmax(axis=1)[:, None], axis=1)[slack.max(axis=1) > 0]] = True
    return chosen


def _split_junctions(graph: Graph, epsilon: float) -> np.ndarray:
    """Equation 3.12. A star merges along its shortest such link only, and only if its partner agrees."""
    thicknesses = _thicknesses(graph)
    trios, opposite = _star_angles(graph, thicknesses)
    limits = np.full(2 * len(graph), -np.inf)
    limits[trios] = bridge_length(opposite / 2, thicknesses[trios // 2])
    is_short = (graph.lengths < epsilon * limits.reshape(-1, 2).mean(axis=1)) & ~graph.is_loop
    shortest = np.where(is_short, graph.lengths, np.inf)[trios // 2].argmin(axis=1)
    votes = np.bincount(trios[np.arange(len(trios)), shortest] // 2, minlength=len(graph))
    return is_short & (votes == 2)
