"""The skeleton as a graph of paths, and the edits that cleaning it needs, on either device."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from gpustroke.backend.arrays import Array, beside, namespace
from gpustroke.backend.bodies import body
from gpustroke.backend.device_functions import device_function
from gpustroke.backend.intrinsics import add, lower_to, raise_to
from gpustroke.geometry import curves
from gpustroke.geometry.chains import joined
from gpustroke.imaging.disjoint_sets import number_sets, singletons, unite
from gpustroke.records import Curves


@dataclass(frozen=True)
class Graph:
    """Edge i follows `paths[i]` from node `ends[i, 0]` to node `ends[i, 1]`, within `formations[i]`.

    A point is x, y and the radius of the ink around it. A path holds both its nodes, so a ring starts
    and ends on one node, and a lone pixel is a path of two equal points. Arrays of the shape (edges, 2)
    have a value for each end of each edge. Nodes are int32 numbers below `ends.size`, of which not all are in use.
    """

    paths: Curves
    ends: Array
    formations: Array

    def __len__(self) -> int:
        return len(self.ends)

    def beside(self, other: Array) -> "Graph":
        """On the device of that array."""
        paths = Curves(beside(other, self.paths.points), beside(other, self.paths.offsets))
        return Graph(paths, beside(other, self.ends), beside(other, self.formations))

    @cached_property
    def _meetings(self) -> Array:
        """(4, nodes): of the ends at each node, their count, their sum, the least and the greatest."""
        meetings = namespace(self.ends).zeros((4, self.ends.size), np.int32)
        meetings[2] = self.ends.size
        _meet(self.ends.size, self.ends.ravel(), meetings)
        return meetings

    @property
    def node_degrees(self) -> Array:
        return self._meetings[0]

    @cached_property
    def degrees(self) -> Array:
        return self.node_degrees.take(self.ends)

    @cached_property
    def joins_junctions(self) -> Array:
        return (self.degrees[:, 0] > 2) & (self.degrees[:, 1] > 2)

    @cached_property
    def is_loop(self) -> Array:
        return self.ends[:, 0] == self.ends[:, 1]

    @cached_property
    def trios(self) -> Array:
        """(junctions, 3): the ends that meet at each node of degree three, numbered 2 * edge + side."""
        _, sums, least, greatest = self._meetings.take(np.flatnonzero(self.node_degrees == 3), axis=1)
        return np.stack([least, sums - least - greatest, greatest], axis=1).astype(np.int64)

    @cached_property
    def end_points(self) -> Array:
        return self.paths.points.take(self.paths.end_indices, axis=0)

    @cached_property
    def lengths(self) -> Array:
        return curves.lengths(self.paths)

    def indices_inward(self, distances: Array) -> Array:
        """The point that lies about so far along its path from each end."""
        indices = np.empty_like(self.paths.end_indices)
        _look_inward(len(self), self.paths.offsets, self.lengths, distances.astype(float, order="C"), indices)
        return indices

    def without(self, removed: Array) -> "Graph":
        """Remove edges, and join the two paths at each node that is left with two."""
        paths, ends, firsts = joined(self.paths, self.ends, ~removed, self.ends.size)
        return Graph(paths, ends, self.formations[firsts])

    def contracted(self, chosen: Array) -> "Graph":
        """Shrink each connected group of chosen edges to one node at its middle."""
        edges = np.flatnonzero(chosen)
        if not len(edges):
            return self
        parents = singletons(edges, self.ends.size)
        _unite_nodes(len(edges), edges, self.ends, parents)
        ends = number_sets(parents)[0].take(self.ends)
        sums = namespace(ends).zeros((ends.size, 4))
        _add_end_points(len(edges), edges, ends, self.end_points, sums)
        places, inner = self.end_points.copy(), np.empty_like(self.paths.end_indices)
        _move_ends(len(self), self.paths.offsets, self.lengths, ends, sums, places, inner)
        paths = self._parts(inner, rim=1)
        paths.points[paths.end_indices] = places
        return Graph(paths, ends, self.formations).without(chosen)

    def clipped(self, inner: Array) -> "Graph":
        """Keep each path from point `inner[i, 0]` to point `inner[i, 1]`."""
        return replace(self, paths=self._parts(inner, rim=0))

    def _parts(self, inner: Array, rim: int) -> Curves:
        """With `rim` points more at either end, which are left to be set."""
        parts = curves.empty_curves(np.maximum(inner[:, 1] - inner[:, 0] + 1, 0) + 2 * rim, 3)
        _copy_part(len(self), self.paths.points.ravel(), inner, rim, parts.points.ravel(), parts.offsets)
        return parts


@device_function
def steps_inward(count: int, length: float, distance: float) -> int:
    """How many of its `count` points a path of this length passes within that distance from an end."""
    return round(min(distance / max(length, 1e-6), 1.0) * (count - 1))


@body
def _meet(end: int, nodes: Array, meetings: Array) -> None:
    add(meetings, (0, nodes[end]), 1)
    add(meetings, (1, nodes[end]), end)
    lower_to(meetings, (2, nodes[end]), end)
    raise_to(meetings, (3, nodes[end]), end)


@body
def _look_inward(edge: int, offsets: Array, lengths: Array, distances: Array, indices: Array) -> None:
    count = offsets[edge + 1] - offsets[edge]
    indices[edge, 0] = offsets[edge] + steps_inward(count, lengths[edge], distances[edge, 0])
    indices[edge, 1] = offsets[edge + 1] - 1 - steps_inward(count, lengths[edge], distances[edge, 1])


@body
def _unite_nodes(item: int, edges: Array, ends: Array, parents: Array) -> None:
    unite(parents, ends[edges[item], 0], ends[edges[item], 1])


@body
def _add_end_points(item: int, edges: Array, ends: Array, end_points: Array, sums: Array) -> None:
    for side in range(2):
        node = ends[edges[item], side]
        add(sums, (node, 3), 1)
        for axis in range(3):
            add(sums, (node, axis), end_points[edges[item], side, axis])


@body
def _move_ends(
    edge: int, offsets: Array, lengths: Array, ends: Array, sums: Array, places: Array, inner: Array
) -> None:
    """Near its old junction a path bends towards that, and no longer towards its node, so `inner` leaves that out."""
    for side in range(2):
        node, place = ends[edge, side], places[edge, side]
        steps = 1
        if sums[node, 3]:
            x, y, radius = place[0], place[1], place[2]
            for axis in range(3):
                place[axis] = sums[node, axis] / sums[node, 3]
            shift = ((place[0] - x) ** 2 + (place[1] - y) ** 2) ** 0.5
            bent = min(shift, radius, lengths[edge] / 3)
            steps = max(steps_inward(offsets[edge + 1] - offsets[edge], lengths[edge], bent), 1)
        inner[edge, side] = offsets[edge + 1] - 1 - steps if side else offsets[edge] + steps


@body
def _copy_part(edge: int, values: Array, inner: Array, rim: int, out: Array, out_offsets: Array) -> None:
    source = values[3 * inner[edge, 0] :]
    target = out[3 * (out_offsets[edge] + rim) : 3 * (out_offsets[edge + 1] - rim)]
    for i in range(len(target)):
        target[i] = source[i]
