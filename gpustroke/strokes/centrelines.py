"""Turns the pixel paths of a clean graph into smooth centrelines: principal curves of the ink."""

from dataclasses import replace

import numpy as np

from gpustroke.geometry import curves
from gpustroke.geometry.graph import Graph
from gpustroke.geometry.regions import NO_PROBES, Probes, Regions, nearest_point_regions
from gpustroke.imaging.components import Components

_POINTS_A_WIDTH = 4
_LEAST_SMOOTHING = 1.5  # px: less would leave the pixel staircase in
_FIXED, _LOOSE = 1e6, 0.05


def fit_centrelines(
    graph: Graph, ink: Components, smoothing: float, probes: Probes = NO_PROBES
) -> tuple[Graph, Regions]:
    """Project the ink onto the paths, then move each point sideways to the middle of what it received,
    against a penalty on curvature (Kegl and Krzyzak). Knots stay in place. Edges come out by formation.
    """
    graph = _evenly_spaced(_by_formation(graph))
    regions = nearest_point_regions(graph.paths, graph.formations, ink, probes)
    stiffness = spline_stiffness(graph, smoothing)
    lines = graph.paths.with_points(np.ascontiguousarray(graph.paths.points[:, :2]))
    anchors = np.ones(len(lines.points))
    anchors[lines.end_indices[graph.degrees > 1]] = _FIXED
    lines = lines.with_points(curves.smoothing_spline(lines, anchors, stiffness))

    pixels, normals = regions.moments[:, 0], curves.tangents(lines)[:, ::-1] * np.array([-1, 1], np.float32)
    centroids = regions.moments[:, 1:] / np.maximum(pixels, 1)[:, None]
    is_clear = clear_of_knots(graph) & (pixels > 0)
    is_clear[lines.end_indices[graph.degrees > 1]] = False
    shifts = np.where(is_clear, curves.dot(centroids - lines.points, normals), 0).astype(np.float32)
    usual = np.maximum(lines.total(pixels) / lines.counts, 1)[lines.curve_of_point]
    weights = np.where(is_clear, pixels / usual, np.where(anchors == _FIXED, _FIXED, _LOOSE))
    fitted = curves.smoothing_spline(lines.with_points(lines.points + shifts[:, None] * normals), weights, stiffness)
    return replace(graph, paths=lines.with_points(np.hstack([fitted, graph.paths.points[:, 2:]]))), regions


def spline_stiffness(graph: Graph, smoothing: float) -> np.ndarray:
    """For evenly spaced paths, so that the spline smooths over that many of each stroke's widths."""
    spacing = np.maximum(graph.lengths / (graph.paths.counts - 1), 0.5)
    return (np.maximum(smoothing * _mean_widths(graph), _LEAST_SMOOTHING) / spacing) ** 4


def clear_of_knots(graph: Graph) -> np.ndarray:
    """For each point, whether it lies outside the circles of its stroke's knots."""
    return graph.lies_between(graph.indices_inward(np.where(graph.degrees > 2, graph.end_points[..., 2], 0)))


def _mean_widths(graph: Graph) -> np.ndarray:
    return 2 * graph.paths.total(graph.paths.points[:, 2]) / graph.paths.counts


def _evenly_spaced(graph: Graph) -> Graph:
    spacing = np.maximum(_mean_widths(graph) / _POINTS_A_WIDTH, 1)
    return replace(graph, paths=curves.resample(graph.paths, np.ceil(graph.lengths / spacing).astype(int) + 2))


def _by_formation(graph: Graph) -> Graph:
    order = np.argsort(graph.formations, kind="stable")
    return Graph(graph.paths.take(order), graph.ends[order], graph.formations[order])
