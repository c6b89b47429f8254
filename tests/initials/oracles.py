"""Riesen and Bunke's method as published, in NumPy and SciPy, for graphs whose edges have no attributes."""

import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist


def square_costs(first, second, node_cost, edge_cost):
    """The (n + m) x (n + m) matrix and its part without edges. A graph is its nodes and its edges."""
    (n, own), (m, other) = ((len(v), np.bincount(e.ravel().astype(int), minlength=len(v))) for v, e in (first, second))
    costs, nodes = np.full((n + m, n + m), np.inf), cdist(first[0], second[0])
    costs[:n, :m], costs[n:, m:] = nodes + edge_cost * np.abs(own[:, None] - other), 0
    np.fill_diagonal(costs[:n, m:], node_cost + edge_cost * own)
    np.fill_diagonal(costs[n:, :m], node_cost + edge_cost * other)
    return costs, nodes


def bipartite_distance(first, second, node_cost, edge_cost):
    costs, nodes = square_costs(first, second, node_cost, edge_cost)
    (n, m), image = nodes.shape, linear_sum_assignment(costs)[1]
    kept, linked = np.flatnonzero(image[:n] < m), np.zeros(costs.shape, bool)
    linked[tuple(second[1].astype(int).T)] = True
    shared = (linked | linked.T)[tuple(image[first[1].astype(int)].T)].sum()
    edges = len(first[1]) + len(second[1]) - 2 * shared
    return nodes[kept, image[kept]].sum() + node_cost * (n + m - 2 * len(kept)) + edge_cost * edges
