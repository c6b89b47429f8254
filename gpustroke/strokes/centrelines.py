"""Turns the pixel paths of a clean graph into smooth centrelines: principal curves of the ink."""

from dataclasses import replace

import numpy as np

from gpustroke.backend.arrays import Array, namespace
from gpustroke.backend.bodies import body
from gpustroke.geometry import curves
from gpustroke.geometry.curves import tangent_at
from gpustroke.geometry.graph import Graph
from gpustroke.geometry.regions import Regions, nearest_point_regions
from gpustroke.imaging.components import Components

_POINTS_A_WIDTH = 4
_LEAST_SMOOTHING = 1.5  # px: less would leave the pixel staircase in
_FIXED, _LOOSE = 1e6, 0.05


def fit_centrelines(graph: Graph, ink: Components, smoothing: float) -> tuple[Graph, Regions]:
    """Project the ink onto the paths, then move each point sideways to the middle of what it received,
    against a penalty on curvature (Kegl and Krzyzak). Knots stay in place. Edges come out by formation.
    """
    graph = _evenly_spaced_by_formation(graph)
    paths = graph.paths
    regions = nearest_point_regions(paths, graph.formations, ink)
    stiffness = spline_stiffness(graph, smoothing)
    weights = namespace(paths.points).ones(len(paths.points))
    weights[paths.end_indices] = np.where(graph.degrees > 1, _FIXED, 1.0)
    smooth = curves.smoothing_spline(paths.with_points(paths.points[:, :2]), weights, stiffness)
    targets = np.empty_like(smooth)
    _aim_at_ink(len(graph), smooth, paths.offsets, clear_of_knots(graph), regions.moments, targets, weights)
    points = paths.points.copy()
    points[:, :2] = curves.smoothing_spline(paths.with_points(targets), weights, stiffness)
    return replace(graph, paths=paths.with_points(points)), regions


def spline_stiffness(graph: Graph, smoothing: float) -> Array:
    """For evenly spaced paths, so that the spline smooths over that many of each stroke's widths."""
    spacing = np.maximum(graph.lengths / (graph.paths.counts - 1), 0.5)
    return np.square(np.square(np.maximum(smoothing * _mean_widths(graph), _LEAST_SMOOTHING) / spacing))


def clear_of_knots(graph: Graph) -> Array:
    """(edges, 2): the first and the last point that lie outside the circles of a stroke's knots."""
    return graph.indices_inward(graph.end_points[..., 2] * (graph.degrees > 2))


def _mean_widths(graph: Graph) -> Array:
    return 2 * curves.means(graph.paths, 2)


def _evenly_spaced_by_formation(graph: Graph) -> Graph:
    spacing = np.maximum(_mean_widths(graph) / _POINTS_A_WIDTH, 1)
    counts = np.ceil(graph.lengths / spacing).astype(np.int64) + 2
    order = np.argsort(graph.formations, kind="stable")
    paths = curves.resample(graph.paths, counts[order], order)
    return Graph(paths, graph.ends.take(order, axis=0), graph.formations[order])


@body
def _aim_at_ink(
    stroke: int, points: Array, offsets: Array, clear: Array, moments: Array, targets: Array, weights: Array
) -> None:
    """A point's weight becomes its share of the stroke's ink, unless it is fixed."""
    first, stop = offsets[stroke], offsets[stroke + 1]
    area = 0.0
    for i in range(first, stop):
        area += moments[i, 0]
    usual = max(area / (stop - first), 1.0)
    for i in range(first, stop):
        x, y, pixels = points[i, 0], points[i, 1], moments[i, 0]
        targets[i, 0], targets[i, 1] = x, y
        if weights[i] == _FIXED:
            continue
        weights[i] = _LOOSE
        if pixels and clear[stroke, 0] <= i <= clear[stroke, 1]:
            along_x, along_y = tangent_at(points[first:stop], i - first)
            shift = (moments[i, 2] / pixels - y) * along_x - (moments[i, 1] / pixels - x) * along_y
            targets[i, 0], targets[i, 1] = x - shift * along_y, y + shift * along_x
            weights[i] = pixels / usual
