"""Removes the branches of a skeleton that stand for a rough border, a corner or a split tip."""

import numpy as np

from gpustroke.backend.jit import jit
from gpustroke.geometry.curves import angle_between, norm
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


def _find_spurs(graph: Graph, shortest: float) -> np.ndarray:
    # Each value is for the edge as seen from that end.
    is_branch = (graph.degrees > 2) & (graph.degrees[:, ::-1] == 1)
    chords, radii = graph.end_points[:, ::-1] - graph.end_points, graph.end_points[..., 2]
    reach = np.maximum(norm(chords), 0.75 * graph.lengths[:, None])
    protrusion = reach + radii[:, ::-1] - radii
    is_spur = is_branch & (protrusion < np.maximum(shortest * 2 * radii, _SHORTEST_BRANCH))

    # The two prongs of a dovetail are one ending.
    is_prong = (is_branch & (protrusion < _LONGEST_PRONG * 2 * radii)).ravel()
    trios, chords = graph.ends_at_nodes(3), chords.reshape(-1, 3)
    for one, other in zip(trios.T, np.roll(trios.T, 1, axis=0), strict=True):
        is_fork = is_prong[one] & is_prong[other] & (angle_between(chords[one], chords[other]) < _WIDEST_FORK)
        is_spur.ravel()[one[is_fork]] = is_spur.ravel()[other[is_fork]] = True

    # A blob that is all spurs keeps its two longest.
    is_bare = np.bincount(graph.ends[is_spur], minlength=len(graph.node_degrees)) == graph.node_degrees
    doomed = np.flatnonzero(is_bare[graph.ends])
    doomed = doomed[np.lexsort((-protrusion.ravel()[doomed], graph.ends.ravel()[doomed]))]
    nodes = graph.ends.ravel()[doomed]
    is_spur.ravel()[doomed[np.arange(len(nodes)) - np.searchsorted(nodes, nodes) < 2]] = False
    return is_spur.any(axis=1)


def trim_corners(graph: Graph) -> Graph:
    """Shorten free ends to where the skeleton is still the stroke's axis, and not a way into a corner."""
    inner = _last_covering_points(graph.paths.points, graph.paths.end_indices, graph.degrees == 1)
    return graph.clipped(inner, keep_ends=False)


@jit
def _last_covering_points(points: np.ndarray, end_indices: np.ndarray, is_free: np.ndarray) -> np.ndarray:
    inner = end_indices.copy()
    for edge in range(len(inner)):
        # At least the middle third stays, to give the direction.
        most = (end_indices[edge, 1] - end_indices[edge, 0]) // 3
        for side in range(2):
            tip = end_indices[edge, side]
            for steps in range(1, most + 1 if is_free[edge, side] else 0):
                i = tip - steps if side else tip + steps
                away = np.hypot(points[i, 0] - points[tip, 0], points[i, 1] - points[tip, 1])
                if away + points[tip, 2] <= _CORNER_REACH * points[i, 2]:
                    inner[edge, side] = i
                elif away > 3 * points[i, 2] + 2:
                    break
    return inner
