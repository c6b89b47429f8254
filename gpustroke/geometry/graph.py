"""The skeleton as a graph of paths, and the edits that cleaning it needs."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from gpustroke.backend.jit import jit
from gpustroke.geometry import curves
from gpustroke.imaging.components import number_sets, unite
from gpustroke.records import Curves


@dataclass(frozen=True)
class Graph:
    """Edge i follows `paths[i]` from node `ends[i, 0]` to node `ends[i, 1]`, within `formations[i]`.

    A point is x, y and the radius of the ink around it. A path holds both its nodes, so a ring starts
    and ends on one node, and a lone pixel is a path of two equal points. Arrays of the shape (edges, 2)
    have a value for each end of each edge.
    """

    paths: Curves
    ends: np.ndarray
    formations: np.ndarray

    def __len__(self) -> int:
        return len(self.ends)

    @cached_property
    def node_degrees(self) -> np.ndarray:
        return np.bincount(self.ends.ravel())

    @cached_property
    def degrees(self) -> np.ndarray:
        return self.node_degrees[self.ends]

    @cached_property
    def end_points(self) -> np.ndarray:
        return self.paths.points[self.paths.end_indices]

    @cached_property
    def lengths(self) -> np.ndarray:
        return curves.lengths(self.paths)

    def indices_inward(self, distances: np.ndarray) -> np.ndarray:
        """The point that lies about so far along its path from each end."""
        steps = (self.paths.counts - 1)[:, None]
        shares = np.minimum(distances / np.maximum(self.lengths, 1e-6)[:, None], 1)
        return self.paths.end_indices + [1, -1] * np.rint(shares * steps).astype(int)

    def ends_at_nodes(self, degree: int) -> np.ndarray:
        """(nodes, degree): the ends that meet at each node of this degree, numbered 2 * edge + side."""
        chosen = np.flatnonzero(self.degrees.ravel() == degree)
        return chosen[np.argsort(self.ends.ravel()[chosen], kind="stable")].reshape(-1, degree)

    def without(self, removed: np.ndarray) -> "Graph":
        """Remove edges, and join the two paths at each node that is left with two."""
        points, offsets, ends, firsts = _join(self.paths.points, self.paths.offsets, self.ends, removed)
        return Graph(Curves(points, offsets), ends, self.formations[firsts])

    def contracted(self, chosen: np.ndarray) -> "Graph":
        """Shrink each connected group of chosen edges to one node at its middle."""
        if not chosen.any():
            return self
        ends = _merge_nodes(self.ends, chosen, len(self.node_degrees))[self.ends]
        members, places = ends[chosen].ravel(), self.end_points[chosen].reshape(-1, 3)
        sizes = np.bincount(members, minlength=ends.max() + 1)
        sums = np.stack([np.bincount(members, column, len(sizes)) for column in places.T], axis=1)
        is_moved = sizes[ends] > 0
        points = self.paths.points.copy()
        points[self.paths.end_indices[is_moved]] = sums[ends[is_moved]] / sizes[ends[is_moved], None]
        moved = replace(self, paths=self.paths.with_points(points), ends=ends)
        # Near its old junction a path bends towards that, and no longer towards its node.
        shifts = curves.norm(moved.end_points - self.end_points)
        inner = self.indices_inward(np.minimum(np.minimum(shifts, self.end_points[..., 2]), self.lengths[:, None] / 3))
        return moved.clipped(inner, keep_ends=True).without(chosen)

    def lies_between(self, inner: np.ndarray) -> np.ndarray:
        """For each point of path i, whether it is one of those from `inner[i, 0]` to `inner[i, 1]`."""
        indices, counts = np.arange(len(self.paths.points)), self.paths.counts
        return (indices >= np.repeat(inner[:, 0], counts)) & (indices <= np.repeat(inner[:, 1], counts))

    def clipped(self, inner: np.ndarray, keep_ends: bool) -> "Graph":
        """Keep each path from point `inner[i, 0]` to point `inner[i, 1]`, and perhaps its two ends."""
        kept = self.lies_between(inner)
        kept[self.paths.end_indices] |= keep_ends
        return replace(self, paths=self.paths.keep_points(kept))


@jit
def _merge_nodes(ends: np.ndarray, chosen: np.ndarray, node_count: int) -> np.ndarray:
    parents = np.arange(node_count, dtype=np.int32)
    for edge in range(len(ends)):
        if chosen[edge]:
            unite(parents, ends[edge, 0], ends[edge, 1])
    number_sets(parents)
    return parents


@jit
def _join(
    points: np.ndarray, offsets: np.ndarray, ends: np.ndarray, removed: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    nodes = ends.ravel()
    degrees, end_sums = np.zeros(len(points), np.int32), np.zeros(len(points), np.int64)
    for end in range(len(nodes)):
        if not removed[end // 2]:
            degrees[nodes[end]] += 1
            end_sums[nodes[end]] += end
    new_points, new_offsets, new_ends = np.empty_like(points), np.zeros_like(offsets), np.empty_like(ends)
    firsts, is_used = np.empty(len(ends), np.int64), removed.copy()
    edges = count = 0
    # Chains start at a free end or a junction; what is left after those are rings.
    for is_ring in (False, True):
        for first in range(len(nodes)):
            if is_used[first // 2] or (degrees[nodes[first]] == 2) != is_ring:
                continue
            end, firsts[edges], new_ends[edges, 0] = first, first // 2, nodes[first]
            while not is_used[end // 2]:
                is_used[end // 2] = True
                start, stop = offsets[end // 2], offsets[end // 2 + 1]
                for k in range(end != first, stop - start):
                    for axis in range(3):
                        new_points[count, axis] = points[stop - 1 - k if end & 1 else start + k, axis]
                    count += 1
                new_ends[edges, 1] = node = nodes[end ^ 1]
                if degrees[node] == 2:
                    end = end_sums[node] - (end ^ 1)
            edges += 1
            new_offsets[edges] = count
    return new_points[:count], new_offsets[: edges + 1], new_ends[:edges], firsts[:edges]
