"""The thesis's other way to beautify a skeleton (section 3-2.1.2): three circles around each point."""

from dataclasses import replace

import numpy as np
from scipy import ndimage

from gpustroke.geometry import curves
from gpustroke.geometry.graph import Graph

_DIRECTIONS = 36  # which merges crossings that are within 10 degrees
_STEP = 2 * np.pi / _DIRECTIONS
_BATCH = 10_000


def beautify_by_circles(graph: Graph, mask: np.ndarray) -> Graph:
    """Delete the points that earn under a third of the full reward, and bridge the gaps with straight lines."""
    if not len(graph):
        return graph
    paths = graph.paths
    owners, radii = graph.formations[paths.curve_of_point], paths.points[:, 2]
    headings, rewards = np.arctan2(*curves.tangents(paths).T[::-1]), np.zeros(len(radii))
    for statistic in (ndimage.minimum, ndimage.mean, ndimage.maximum):
        # One pixel more, so that a circle that touches the border is seen to.
        circles = np.asarray(statistic(radii, owners, np.arange(owners.max() + 1)))[owners] + 1
        for part in np.array_split(np.arange(len(radii)), len(radii) // _BATCH + 1):
            rewards[part] += _reward(mask, paths.points[part], circles[part], headings[part])
    is_kept = rewards >= 1
    is_lost = (paths.total(is_kept) == 0) & (graph.degrees.min(axis=1) == 1) & (graph.degrees.max(axis=1) > 2)
    survivors = np.bincount(graph.ends[~is_lost].ravel(), minlength=len(graph.node_degrees))
    is_lost &= survivors[graph.ends].max(axis=1) > 0
    is_kept[paths.end_indices] = True
    return _with_knots_where_lines_meet(replace(graph, paths=paths.keep_points(is_kept)).without(is_lost))


def _reward(mask: np.ndarray, centres: np.ndarray, radii: np.ndarray, headings: np.ndarray) -> np.ndarray:
    """Equation 3.17 and its extensions to three and more crossings."""
    angles = headings[:, None] + _STEP * np.arange(_DIRECTIONS)
    places = [centres[:, 1:2] + radii[:, None] * np.sin(angles), centres[:, :1] + radii[:, None] * np.cos(angles)]
    is_ink = ndimage.map_coordinates(mask.view(np.uint8), places, order=0)
    crosses = is_ink != np.roll(is_ink, 1, axis=1)
    crosses &= ~np.roll(crosses, 1, axis=1)
    counts = crosses.sum(axis=1)
    first, second, third = np.argsort(~crosses, axis=1, kind="stable")[:, :3].T * _STEP
    gaps = np.sort([second - first, third - second, 2 * np.pi + first - third], axis=0)
    in_all_quarters = crosses.reshape(-1, 4, _DIRECTIONS // 4).any(axis=2).all(axis=1)
    choices = [np.abs(np.cos(second - first)), np.abs(np.cos(gaps[1:].mean(axis=0))), in_all_quarters]
    return np.select([counts == 2, counts == 3, counts > 3], choices, 0)


def _with_knots_where_lines_meet(graph: Graph) -> Graph:
    """The point nearest to the lines of a knot's remaining segments, by least squares, if it lies in its circle."""
    paths, (first, last) = graph.paths, graph.paths.end_indices.T
    near = np.stack([np.minimum(first + 1, last), np.maximum(last - 1, first)], axis=1)
    far = np.clip(near + np.array([5, -5]), first[:, None], last[:, None])
    normals = curves.unit(paths.points[far] - paths.points[near])[..., ::-1] * np.array([-1, 1])
    # The small pull towards the old place settles knots whose lines are parallel.
    matrices, targets = (
        np.zeros((len(graph.node_degrees), 2, 2)) + 0.01 * np.eye(2),
        np.zeros((len(graph.node_degrees), 2)),
    )
    np.add.at(matrices, graph.ends, normals[..., :, None] * normals[..., None, :])
    np.add.at(targets, graph.ends, normals * curves.dot(normals, paths.points[near] - graph.end_points)[..., None])
    shifts = np.linalg.solve(matrices, targets[..., None])[graph.ends, :, 0]
    is_moved = (graph.degrees > 2) & (curves.norm(shifts) < graph.end_points[..., 2])
    points = paths.points.copy()
    points[paths.end_indices[is_moved], :2] += shifts[is_moved]
    return replace(graph, paths=paths.with_points(points))
