"""Removes the branches of a skeleton that stand for a rough border, a corner or a split tip."""

import math

import numpy as np

from gpustroke.backend.arrays import Array, namespace
from gpustroke.backend.bodies import body
from gpustroke.backend.device_functions import device_function
from gpustroke.geometry.curves import distance
from gpustroke.geometry.graph import Graph

_SHORTEST_BRANCH = 2.0  # px: pixel noise alone makes shorter ones
_LONGEST_PRONG, _WIDEST_FORK = 1.1, 105  # widths, degrees
# A square end's corner lies 1.41 radii from the centre of its last inscribed circle.
_CORNER_REACH = 1.5


def prune_spurs(graph: Graph, shortest: float) -> Graph:
    """Prune branches that stick out of their junction's circle by less than `shortest` of its diameter."""
    while (spurs := _find_spurs(graph, shortest)).any():
        graph = graph.without(spurs)
    return graph


def _find_spurs(graph: Graph, shortest: float) -> Array:
    """Each value is for an edge as seen from one of its ends."""
    xp = namespace(graph.ends)
    protrusions = xp.empty(graph.ends.size)
    is_spur = xp.empty(graph.ends.size, np.bool_)
    _measure_branch(len(is_spur), graph.end_points, graph.degrees, graph.lengths, shortest, protrusions, is_spur)
    _mark_prongs(len(graph.trios), graph.trios, graph.end_points, protrusions, is_spur)

    # A blob that is all spurs keeps its two longest.
    spurs = np.flatnonzero(is_spur)
    nodes = graph.ends.take(spurs)
    doomed = spurs[np.bincount(nodes, minlength=len(is_spur))[nodes] == graph.node_degrees[nodes]]
    doomed = doomed[np.lexsort(np.stack([-protrusions[doomed], graph.ends.take(doomed).astype(float)]))]
    nodes = graph.ends.take(doomed)
    is_spur[doomed[xp.arange(len(nodes)) - np.searchsorted(nodes, nodes) < 2]] = False
    return is_spur[::2] | is_spur[1::2]


@device_function
def _chord(end_points: Array, end: int) -> tuple[float, float]:
    near, far = end_points[end >> 1, end & 1], end_points[end >> 1, ~end & 1]
    return far[0] - near[0], far[1] - near[1]


@body
def _measure_branch(
    end: int, end_points: Array, degrees: Array, lengths: Array, shortest: float, protrusions: Array, is_spur: Array
) -> None:
    """What is no branch protrudes without end."""
    edge, side = end >> 1, end & 1
    radius = end_points[edge, side, 2]
    protrusions[end] = math.inf
    if degrees[edge, side] > 2 and degrees[edge, 1 - side] == 1:
        reach = max(distance(end_points[edge], 0, 1), 0.75 * lengths[edge])
        protrusions[end] = reach + end_points[edge, 1 - side, 2] - radius
    is_spur[end] = protrusions[end] < max(shortest * 2 * radius, _SHORTEST_BRANCH)


@body
def _mark_prongs(junction: int, trios: Array, end_points: Array, protrusions: Array, is_spur: Array) -> None:
    """The two prongs of a dovetail are one ending."""
    for k in range(3):
        one, other = trios[junction, k], trios[junction, (k + 1) % 3]
        if max(protrusions[one], protrusions[other]) < _LONGEST_PRONG * 2 * end_points[one >> 1, one & 1, 2]:
            ax, ay = _chord(end_points, one)
            bx, by = _chord(end_points, other)
            if math.degrees(math.atan2(abs(ax * by - ay * bx), ax * bx + ay * by)) < _WIDEST_FORK:
                is_spur[one] = is_spur[other] = True


def trim_corners(graph: Graph) -> Graph:
    """Shorten free ends to where the skeleton is still the stroke's axis, and not a way into a corner."""
    inner = graph.paths.end_indices.copy()
    _find_last_covering_points(len(graph), graph.paths.points, graph.degrees, inner)
    return graph.clipped(inner)


@body
def _find_last_covering_points(edge: int, points: Array, degrees: Array, inner: Array) -> None:
    # At least the middle third stays, to give the direction.
    most = (inner[edge, 1] - inner[edge, 0]) // 3
    for side in range(2):
        tip = inner[edge, side]
        for steps in range(1, most + 1 if degrees[edge, side] == 1 else 0):
            i = tip - steps if side else tip + steps
            away = distance(points, i, tip)
            if away + points[tip, 2] <= _CORNER_REACH * points[i, 2]:
                inner[edge, side] = i
            elif away > 3 * points[i, 2] + 2:
                break
