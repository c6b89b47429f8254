"""Node signatures, compared by the heterogeneous Euclidean overlap metric (HEOM)."""

import numpy as np

from gpustroke.backend.jit import jit
from gpustroke.geometry.edit_distance.problem import Arcs


@jit
def signatures(arcs: Arcs, nodes: np.ndarray, edges: np.ndarray, degree_range: float) -> tuple[np.ndarray, np.ndarray]:
    """A column for each node, padded with NaN, and the columns' lengths.

    It holds the node's attributes and degree, then for each arc a neighbour's degree and the edge's attributes, each
    of these in falling order. Numbers come divided by their range, and symbols as whole numbers.
    """
    degrees, own, each = np.diff(arcs.starts), nodes.shape[1] + 1, edges.shape[1] + 1
    lengths = own + each * degrees
    table = np.full((lengths.max() if len(nodes) else 0, len(nodes)), np.nan, np.float32)
    for node in range(len(nodes)):
        star = slice(arcs.starts[node], arcs.starts[node + 1])
        table[: own - 1, node], table[own - 1, node] = nodes[node], degrees[node] / degree_range
        for item in range(each):
            values = edges[arcs.kinds[star], item - 1] if item else degrees[arcs.heads[star]] / degree_range
            table[own + item : lengths[node] : each, node] = -np.sort(-values)
    return table, lengths


@jit
def heom(first: tuple[np.ndarray, np.ndarray], second: tuple[np.ndarray, np.ndarray]) -> np.ndarray:
    """The distance of each signature to each. Unequal symbols count 1, as does a value that one side lacks."""
    (table, lengths), (others, other_lengths) = first, second
    result, one = np.empty((len(lengths), len(other_lengths))), np.float32(1)
    squares = np.empty(len(other_lengths), np.float32)
    for node, length in enumerate(lengths):
        shared = min(length, len(others))
        for other in range(len(squares)):
            squares[other] = max(length, other_lengths[other]) - shared
        for slot in range(shared):
            value = table[slot, node]
            for other in range(len(squares)):
                square = (value - others[slot, other]) * (value - others[slot, other])
                squares[other] += square if square < one else one
        for other in range(len(squares)):
            result[node, other] = np.sqrt(squares[other])
    return result
