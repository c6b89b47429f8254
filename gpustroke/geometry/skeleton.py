"""From a thinned mask to its graph."""

import numpy as np

from gpustroke.backend.arrays import Array, namespace, to_host
from gpustroke.backend.jit import jit
from gpustroke.geometry.graph import Graph
from gpustroke.imaging.components import Components
from gpustroke.imaging.distance import distances_at
from gpustroke.records import Curves

# A pixel's centre is half a pixel inside the border, but the axis of a stroke seldom meets a centre.
_BORDER_OFFSET = 0.25


def skeleton_graph(skeleton: Array, mask: Array, formations: Components) -> Graph:
    """The graph of a mask's skeleton, with junction pixels that touch each other made into one node."""
    width = skeleton.shape[1]
    rows, columns = np.divmod(to_host(namespace(skeleton).flatnonzero(skeleton)), width)
    radii = np.minimum(distances_at(mask, rows, columns), min(skeleton.shape)) - _BORDER_OFFSET
    order, offsets, ends = _trace_paths(_neighbours(rows * (width + 1) + columns, width + 1))
    points = np.stack([columns, rows, radii], axis=1, dtype=np.float32).take(order, axis=0)
    labels = formations.label_at(points[offsets[:-1], :2].astype(np.int64))
    graph = Graph(Curves(points, offsets), ends, labels)
    graph = graph.contracted((graph.degrees > 2).all(axis=1) & (graph.paths.counts == 2))
    # Four pixels in a square close a loop around nothing.
    return graph.without((graph.ends[:, 0] == graph.ends[:, 1]) & (graph.degrees[:, 0] > 2) & (graph.lengths < 4.1))


@jit
def _neighbours(places: np.ndarray, stride: int) -> np.ndarray:
    """Up to four for each pixel, then -1. A diagonal counts only where no two straight steps replace it."""
    count = len(places)
    links, degrees = np.full((count, 5), -1, np.int32), np.zeros(count, np.int32)
    below = 0
    for i in range(count):
        while below < count and places[below] < places[i] + stride - 1:
            below += 1
        south_west = south = south_east = -1
        for k in range(below, min(below + 3, count)):
            step = places[k] - places[i] - stride
            south_west = k if step == -1 else south_west
            south = k if step == 0 else south
            south_east = k if step == 1 else south_east
        east = i + 1 if i + 1 < count and places[i + 1] == places[i] + 1 else -1
        if south >= 0 or (i > 0 and places[i - 1] == places[i] - 1):
            south_west = -1
        if south >= 0 or east >= 0:
            south_east = -1
        for other in (east, south_west, south, south_east):
            if other >= 0:
                links[i, degrees[i]], links[other, degrees[other]] = other, i
                degrees[i] += 1
                degrees[other] += 1
    return links


@jit
def _trace_paths(links: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The pixels of all paths in order, their offsets, and their end nodes."""
    count = len(links)
    order, offsets = np.empty(4 * count, np.int64), np.zeros(2 * count + 1, np.int64)
    ends, nodes = np.empty((2 * count, 2), np.int32), np.full(count, -1, np.int32)
    is_passed = np.zeros(count, np.bool_)
    node_count = edges = used = 0
    for i in range(count):
        if links[i, 1] < 0 or links[i, 2] >= 0:
            nodes[i] = node_count
            node_count += 1 + (links[i, 0] < 0)
    for is_ring in (False, True):
        for i in range(count):
            if is_ring and nodes[i] < 0 and not is_passed[i]:
                nodes[i] = node_count
                node_count += 1
            elif is_ring or nodes[i] < 0:
                continue
            for slot in range(4):
                previous, here = i, links[i, slot]
                is_alone = slot == 0 and here < 0
                if not is_alone and (here < 0 or is_passed[here] or (nodes[here] >= 0 and here < i)):
                    continue
                order[used], here = i, i if is_alone else here
                used += 1
                while nodes[here] < 0:
                    order[used], is_passed[here] = here, True
                    used += 1
                    previous, here = here, links[here, 0] + links[here, 1] - previous
                order[used] = here
                used += 1
                ends[edges, 0], ends[edges, 1], offsets[edges + 1] = nodes[i], nodes[here] + is_alone, used
                edges += 1
    return order[:used], offsets[: edges + 1], ends[:edges]
