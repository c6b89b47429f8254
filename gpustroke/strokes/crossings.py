"""Merges the two junctions into which thinning splits a crossing."""

import numpy as np

from gpustroke.backend.arrays import Array, namespace
from gpustroke.geometry.curves import angle_between, norm
from gpustroke.geometry.graph import Graph

_OVERLAP = 1.1  # of the larger junction's radius
_ARM_REACH = 4.0  # radii
_MOST_BEND = 30  # degrees
_BRIDGE_SLACK = 1.6


def bridge_length(angle: Array, width: Array) -> Array:
    """The medial axis between the junctions of two strokes that cross at `angle` degrees (thesis, 3.13)."""
    angle = np.radians(np.clip(angle, 1, 90))
    half_sine = np.sin(angle / 2)
    acute = (1 / half_sine - 1) / (half_sine + 1)
    return width * np.where(angle <= np.pi / 3, acute, 1 / (np.tan(angle) * np.cos(angle / 2)))


def merge_crossings(graph: Graph) -> Graph:
    graph = graph.contracted(_crossing_bridges(graph))
    return graph.contracted(_inside_one_junction(graph))


def _inside_one_junction(graph: Graph) -> Array:
    radii = np.maximum(graph.end_points[:, 0, 2], graph.end_points[:, 1, 2])
    return graph.joins_junctions & ~graph.is_loop & (graph.lengths <= _OVERLAP * radii)


def _crossing_bridges(graph: Graph) -> Array:
    """Edges through which two strokes run straight on, from the arms at one end to those at the other."""
    xp = namespace(graph.ends)
    points, radii, trios = graph.paths.points, graph.end_points[..., 2], graph.trios
    # An arm is on its stroke's axis clear of the junction, and before it nears the next one.
    is_free = graph.degrees[:, ::-1] == 1
    reach = np.minimum(_ARM_REACH * radii, graph.lengths[:, None] * np.where(is_free, 1.0, 0.5))
    arms = points.take(graph.indices_inward(reach).ravel(), axis=0)
    directions = arms - graph.end_points.reshape(-1, 3)

    # At each junction, the two arms are the pair with the smallest angle, and the third edge is the stem.
    spokes = directions.take(trios, axis=0)
    openings = angle_between(np.roll(spokes, 1, axis=1), np.roll(spokes, 2, axis=1))
    turned = np.take_along_axis(trios, (openings.argmin(axis=1)[:, None] + xp.arange(3)) % 3, axis=1)
    arms_of_stem = xp.full((2 * len(graph), 2), -1, np.int64)
    arms_of_stem[turned[:, 0]] = turned[:, 1:]
    arms_of_stem = arms_of_stem.reshape(-1, 2, 2)
    stems = np.flatnonzero((arms_of_stem[:, 0, 0] >= 0) & (arms_of_stem[:, 1, 0] >= 0) & ~graph.is_loop)

    junctions = graph.end_points[stems]
    rays = arms[arms_of_stem[stems]] - junctions.mean(axis=1)[:, None, None]
    straight = angle_between(rays[:, 0], -rays[:, 1]).max(axis=1)
    crossed = angle_between(rays[:, 0], -rays[:, 1, ::-1]).max(axis=1)
    opening = angle_between(rays[:, :, 0], rays[:, :, 1]).mean(axis=1)
    width = 2 * arms[arms_of_stem[stems]][..., 2].mean(axis=(1, 2))
    longest = _BRIDGE_SLACK * bridge_length(opening, width) + width / 2
    is_bridge = (np.minimum(straight, crossed) < _MOST_BEND) & (norm(junctions[:, 1] - junctions[:, 0]) < longest)
    chosen = xp.zeros(len(graph), np.bool_)
    chosen[stems[is_bridge]] = True
    return chosen
