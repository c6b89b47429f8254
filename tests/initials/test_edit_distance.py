import math
from itertools import combinations, permutations

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import linear_sum_assignment

from gpustroke.errors import UsageError
from gpustroke.geometry.edit_distance import METHODS, GraphSet, distance_block, graph_edit_distance
from gpustroke.geometry.edit_distance.assignment import assign, total
from gpustroke.records import Curves
from tests.initials import grec
from tests.initials.oracles import bipartite_distance

seeds = st.integers(0, 2**32 - 1)
COSTS = {
    "node_subst_cost": lambda a, b: 3 * abs(a["w"] - b["w"]),
    "node_del_cost": lambda a: 0.3 + a["w"],
    "node_ins_cost": lambda a: 0.6,
    "edge_subst_cost": lambda a, b: 2 * abs(a["w"] - b["w"]),
    "edge_del_cost": lambda a: 0.5,
    "edge_ins_cost": lambda a: 0.2 + a["w"],
}


def random_graph(rng, kind):
    graph, size = kind(), rng.integers(5)
    graph.add_nodes_from((node, {"w": rng.random()}) for node in range(size))
    graph.add_edges_from((*map(int, rng.integers(size, size=2)), {"w": rng.random()}) for _ in range(2 * size))
    return graph


def matchings(old, new):
    for count in range(min(len(old), len(new)) + 1):
        for some in combinations(old, count):
            yield from (dict(zip(some, others, strict=True)) for others in permutations(new, count))


def item_cost(kind, old, new, pairs):
    cost = sum(COSTS[f"{kind}_subst_cost"](old[a], new[b]) for a, b in pairs.items())
    cost += sum(COSTS[f"{kind}_del_cost"](old[a]) for a in old if a not in pairs)
    return cost + sum(COSTS[f"{kind}_ins_cost"](new[b]) for b in new if b not in pairs.values())


def exhaustive_distance(g, h):
    def bundles(graph, name):
        found = {}
        for number, (a, b, attributes) in enumerate(graph.edges(data=True)):
            ends = (name(a), name(b))
            found.setdefault(ends if graph.is_directed() else frozenset(ends), {})[number] = attributes
        return found

    def cost(pairs):
        old, new = bundles(g, lambda node: pairs.get(node, f"gone {node}")), bundles(h, lambda node: node)
        sides = [(old.get(ends, {}), new.get(ends, {})) for ends in old | new]
        edges = sum(min(item_cost("edge", a, b, way) for way in matchings(a, b)) for a, b in sides)
        return edges + item_cost("node", g.nodes, h.nodes, pairs)

    return min(map(cost, matchings(list(g), list(h))))


@given(seeds, st.integers(0, 30), st.integers(0, 30), st.sampled_from([0, 1, 9]), st.sampled_from([1e-9, 1, 1e12]))
def test_assignment_equals_scipy(seed, rows, columns, digits, unit):
    costs = np.random.default_rng(seed).normal(size=(rows, columns)).round(digits) * unit
    found = assign(costs)
    assert len(set(found[found >= 0])) == min(rows, columns)
    assert total(costs, found) / unit == pytest.approx(costs[linear_sum_assignment(costs)].sum() / unit, abs=1e-7)


@pytest.mark.parametrize("kind", [nx.Graph, nx.DiGraph, nx.MultiGraph, nx.MultiDiGraph])
@given(seed=seeds)
def test_small_graphs_get_their_exact_distance_and_no_method_gets_less(kind, seed):
    rng = np.random.default_rng(seed)
    g, h = random_graph(rng, kind), random_graph(rng, kind)
    exact = exhaustive_distance(g, h)
    assert graph_edit_distance(g, h, **COSTS) == pytest.approx(exact)
    assert all(graph_edit_distance(g, h, **COSTS, method=method) >= exact - 1e-9 for method in METHODS)


def test_default_costs_count_the_edits():
    assert graph_edit_distance(nx.cycle_graph(6), nx.wheel_graph(7)) == 7
    assert graph_edit_distance(nx.Graph(), nx.complete_graph(4)) == 10
    assert graph_edit_distance(nx.cycle_graph(6), nx.wheel_graph(7), upper_bound=6) is None


def test_a_shuffled_graph_is_at_no_distance():
    g, h = nx.gnm_random_graph(25, 60, seed=1), nx.empty_graph(np.random.default_rng(0).permutation(25).tolist())
    h.add_edges_from(g.edges)
    assert graph_edit_distance(g, h) == 0


@pytest.mark.parametrize("method", METHODS)
def test_matches_roots_and_forbidden_substitutions(method):
    g, h = nx.path_graph(3), nx.path_graph(3)
    nx.set_node_attributes(g, dict(enumerate("abc")), "letter")
    nx.set_node_attributes(h, dict(enumerate("abd")), "letter")
    assert graph_edit_distance(g, h, node_match=lambda a, b: a == b, method=method) == 1
    assert graph_edit_distance(g, h, node_subst_cost=lambda a, b: 0 if a == b else math.inf, method=method) == 4
    assert graph_edit_distance(g, h, roots=(0, 1), method=method) >= 2


@pytest.mark.parametrize(
    "other, keywords",
    [(nx.DiGraph(), {}), ([], {}), (nx.Graph(), {"method": "exact"}), (nx.Graph(), {"node_del_cost": lambda a: -1})],
)
def test_wrong_calls_are_refused(other, keywords):
    with pytest.raises(UsageError):
        graph_edit_distance(nx.path_graph(2), other, **keywords)


def test_grec_distances_are_near_the_proven_ones_and_never_under(data):
    pairs = grec.proven_pairs(data / "graphs")
    found, proven = np.array([(graph_edit_distance(g, h, **grec.COSTS), known) for g, h, known in pairs]).T
    assert (found >= proven - 0.001).all()
    assert np.mean(found[proven > 0] / proven[proven > 0]) < 1.005


def graph_set(nodes, edges):
    parts = (Curves.from_counts(np.concatenate(part), [len(rows) for rows in part]) for part in (nodes, edges))
    return GraphSet(*parts, 0.3, 0.1, 4.0)


def random_set(rng, edge_attributes):
    nodes = [rng.random((size, 3)) for size in (0, 1, 6, 9, 12)]
    ends = [np.argwhere(np.triu(rng.random((len(rows),) * 2) < 0.4, 1)) for rows in nodes]
    return nodes, [np.hstack([pairs, rng.random((len(pairs), edge_attributes))]) for pairs in ends]


@given(seeds)
def test_bipartite_blocks_equal_the_published_square_matrix(seed):
    nodes, edges = random_set(np.random.default_rng(seed), 0)
    graphs = list(zip(nodes, edges, strict=True))
    expected = [[bipartite_distance(a, b, 0.3, 0.1) for b in graphs] for a in graphs]
    assert distance_block(graph_set(nodes, edges), None, "bipartite") == pytest.approx(np.array(expected), abs=1e-5)


@given(seeds, st.sampled_from([0, 2]))
def test_refinement_never_loses_and_each_graph_is_at_no_distance_from_itself(seed, edge_attributes):
    graphs = graph_set(*random_set(np.random.default_rng(seed), edge_attributes))
    found = {method: distance_block(graphs, graphs, method) for method in METHODS}
    assert (found["refined"] <= found["bipartite"] + 1e-5).all()
    assert all(np.diag(block).max() < 1e-5 for block in found.values())
    assert found["signature"] == pytest.approx(distance_block(graphs, None, "signature"), abs=1e-4)


def test_heom_by_hand():
    """The lone node and an end of the edge differ in an attribute, in degree, and in two values that one lacks."""
    graphs = graph_set([np.array([[0.5]]), np.array([[0.2], [1.0]])], [np.empty((0, 3)), np.array([[0, 1, 0.7]])])
    expected = math.sqrt(0.3**2 + (1 / 4) ** 2 + 2) + math.sqrt(4)
    assert distance_block(graphs, None, "signature")[0, 1] == pytest.approx(expected)
