"""Many graphs with numeric attributes, and the distances between two such sets."""

from dataclasses import dataclass

import numpy as np
from numba.typed import List

from gpustroke.backend.jit import jit
from gpustroke.geometry.edit_distance.assignment import match, total
from gpustroke.geometry.edit_distance.problem import Arcs, Problem, bipartite_image, change_of
from gpustroke.geometry.edit_distance.refinement import descend
from gpustroke.geometry.edit_distance.signatures import heom, signatures
from gpustroke.records import Curves

METHODS = ("signature", "bipartite", "refined")


@dataclass(frozen=True)
class GraphSet:
    """For each graph its nodes' attributes, and its edges as two node numbers followed by any attributes.

    Attributes span about 0 to 1, and a substitution costs their Euclidean distance. To delete or insert costs
    `node_cost` or `edge_cost`. Signatures divide degrees by `degree_range`.
    """

    nodes: Curves
    edges: Curves
    node_cost: float
    edge_cost: float
    degree_range: float

    def __len__(self) -> int:
        return len(self.nodes)

    def unpacked(self) -> List:
        graphs = List()
        for number in range(len(self)):
            nodes, edges = self.nodes[number].astype(float), self.edges[number].astype(float)
            ends, attributes = edges[:, :2].astype(np.int64), np.ascontiguousarray(edges[:, 2:])
            kinds = np.arange(len(edges)) * bool(attributes.size)
            arcs = Arcs.of(len(nodes), ends.ravel(), ends[:, ::-1].ravel(), kinds.repeat(2))
            graphs.append((arcs, nodes, attributes if attributes.size else attributes[:1]))
        return graphs


def distance_block(rows: GraphSet, columns: GraphSet | None, method: str) -> np.ndarray:
    """The distance of each graph in `rows` to each in `columns`, or else to each other."""
    first = rows.unpacked()
    second = first if columns is None else columns.unpacked()
    block = np.zeros((len(first), len(second)), np.float32)
    if block.size and method == "signature":
        _fill_by_signature(block, first, second, columns is None, float(rows.degree_range))
    elif block.size:
        costs = float(rows.node_cost), float(rows.edge_cost)
        _fill_by_edit_path(block, first, second, columns is None, costs, method == "refined")
    return block + block.T if columns is None else block


@jit
def _fill_by_signature(block: np.ndarray, first: List, second: List, is_mirrored: bool, degree_range: float) -> None:
    """A node that stays alone costs its distance to a signature with every value missing."""
    others = [signatures(arcs, nodes, edges, degree_range) for arcs, nodes, edges in second]
    for row, (arcs, nodes, edges) in enumerate(first):
        own = signatures(arcs, nodes, edges, degree_range)
        alone = np.sqrt(own[1])
        for column in range(row + 1 if is_mirrored else 0, len(second)):
            changes, other_alone = heom(own, others[column]), np.sqrt(others[column][1])
            for node in range(len(alone)):
                for other in range(len(other_alone)):
                    changes[node, other] -= alone[node] + other_alone[other]
            block[row, column] = max(0.0, alone.sum() + other_alone.sum() + total(changes, match(changes)))


@jit
def _fill_by_edit_path(
    block: np.ndarray, first: List, second: List, is_mirrored: bool, costs: tuple[float, float], refine: bool
) -> None:
    node_cost, edge_cost = costs
    for column, (other_arcs, other_nodes, other_edges) in enumerate(second):
        node_columns, edge_columns = np.ascontiguousarray(other_nodes.T), np.ascontiguousarray(other_edges.T)
        for row in range(column if is_mirrored else len(first)):
            arcs, nodes, edges = first[row]
            edge_changes = np.minimum(_changes(edges, edge_columns, edge_cost), 0.0)
            problem = Problem(arcs, other_arcs, _changes(nodes, node_columns, node_cost), edge_changes)
            image = bipartite_image(problem, 1.0)
            change = change_of(problem, descend(problem, image) if refine else image)
            edge_count = (len(arcs.heads) + len(other_arcs.heads)) // 2
            block[row, column] = max(0.0, node_cost * (len(nodes) + len(other_nodes)) + edge_cost * edge_count + change)


@jit
def _changes(rows: np.ndarray, columns: np.ndarray, cost: float) -> np.ndarray:
    """Euclidean distances, less a deletion and an insertion. `columns` has one column for each item."""
    result = np.zeros((len(rows), columns.shape[1]))
    for row in range(len(rows)):
        line = result[row]
        for item in range(len(columns)):
            value, others = rows[row, item], columns[item]
            for column in range(len(line)):
                line[column] += (value - others[column]) * (value - others[column])
        for column in range(len(line)):
            line[column] = np.sqrt(line[column]) - 2 * cost
    return result
