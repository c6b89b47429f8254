"""Two graphs with their edit costs, as arrays, and the bipartite method of Riesen and Bunke (2009).

Every cost is a change against deleting all of one graph and inserting all of the other. The assignment then has
n x m entries where the published matrix has (n + m) x (n + m), and the same optimum.
"""

from typing import NamedTuple

import numpy as np

from gpustroke.backend.jit import jit
from gpustroke.geometry.edit_distance.assignment import match, total


class Arcs(NamedTuple):
    """Node i has the arcs `starts[i]:starts[i + 1]`. An edge is two arcs; arcs of one kind cost the same."""

    starts: np.ndarray
    heads: np.ndarray
    kinds: np.ndarray

    @classmethod
    def of(cls, nodes: int, tails: np.ndarray, heads: np.ndarray, kinds: np.ndarray) -> "Arcs":
        order = np.argsort(tails, kind="stable")
        starts = np.searchsorted(tails[order], np.arange(nodes + 1))
        return cls(starts, heads[order].astype(np.int64), kinds[order].astype(np.int64))


class Problem(NamedTuple):
    """`nodes` is the change of substituting each node by each, and `edges` that of each kind of arc, at most 0."""

    first: Arcs
    second: Arcs
    nodes: np.ndarray
    edges: np.ndarray


@jit
def change_of(problem: Problem, image: np.ndarray) -> float:
    """The change of the whole edit path that sends node i to `image[i]`, or deletes it at -1."""
    first, second, nodes, edges = problem
    change = 0.0
    for node, target in enumerate(image):
        if target < 0:
            continue
        for arc in range(first.starts[node], first.starts[node + 1]):
            if first.heads[arc] > node:
                for other in range(second.starts[target], second.starts[target + 1]):
                    if second.heads[other] == image[first.heads[arc]]:
                        change += edges[first.kinds[arc], second.kinds[other]]
    return change + total(nodes, image)


@jit
def bipartite_image(problem: Problem, edge_share: float) -> np.ndarray:
    """Assign nodes by their own cost and that of their best matched edges, which the paper counts in full."""
    first, second, nodes, edges = problem
    changes, degrees = nodes.copy(), np.diff(second.starts)
    for node in range(len(nodes)):
        kinds = first.kinds[first.starts[node] : first.starts[node + 1]]
        if edges.size == 1:
            each = edge_share * edges[0, 0]
            for target in range(len(degrees)):
                changes[node, target] += each * min(len(kinds), degrees[target])
            continue
        for target in range(len(degrees)):
            star = np.empty((len(kinds), degrees[target]))
            for row, column in np.ndindex(star.shape):
                star[row, column] = edges[kinds[row], second.kinds[second.starts[target] + column]]
            changes[node, target] += edge_share * total(star, match(star))
    return match(changes)
