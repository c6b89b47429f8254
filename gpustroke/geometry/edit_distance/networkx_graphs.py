"""The edit distance of two NetworkX graphs."""

import time
from collections import defaultdict
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass
from numbers import Real
from typing import Any, TypeAlias

import numpy as np

from gpustroke.errors import UsageError
from gpustroke.geometry.edit_distance.assignment import match, total
from gpustroke.geometry.edit_distance.graph_sets import METHODS
from gpustroke.geometry.edit_distance.problem import Arcs, Problem, bipartite_image, change_of
from gpustroke.geometry.edit_distance.refinement import descend, search_from
from gpustroke.geometry.edit_distance.signatures import heom, signatures

Attributes: TypeAlias = Mapping[Any, Any]
OfOne: TypeAlias = Callable[[Attributes], float] | None
OfTwo: TypeAlias = Callable[[Attributes, Attributes], float] | None
MAX_PAIRS = 25_000_000


def graph_edit_distance(
    g: Any,
    h: Any,
    node_match: OfTwo = None,
    edge_match: OfTwo = None,
    node_subst_cost: OfTwo = None,
    node_del_cost: OfOne = None,
    node_ins_cost: OfOne = None,
    edge_subst_cost: OfTwo = None,
    edge_del_cost: OfOne = None,
    edge_ins_cost: OfOne = None,
    roots: tuple[Hashable, Hashable] | None = None,
    upper_bound: float | None = None,
    timeout: float | None = None,
    *,
    method: str = "refined",
    restarts: int = 40,
    seed: int = 0,
) -> float | None:
    """The cost of a cheap edit path from `g` to `h`, and so never less than the true distance.

    The arguments before `method` are those of `networkx.graph_edit_distance`.

    Parameters
    ----------
    g, h : NetworkX graphs
        Both directed or both not. They may have loops and parallel edges.
    node_match, edge_match : callable, optional
        Says of two attribute dicts whether they are equal. Substituting unequal ones costs 1.
    node_subst_cost, edge_subst_cost : callable, optional
        The cost for two attribute dicts, in place of the match. An infinite cost forbids the substitution.
    node_del_cost, node_ins_cost, edge_del_cost, edge_ins_cost : callable, optional
        The cost for one attribute dict, which is otherwise 1.
    roots : pair of nodes, optional
        A node of `g` and the node of `h` that it must become.
    upper_bound : float, optional
        The greatest distance of interest.
    timeout : float, optional
        The seconds after which no further restart begins.
    method : {"refined", "bipartite", "signature"}
        How nodes are assigned: by HEOM on their attributes (signature), as Riesen and Bunke do (bipartite), or by local
        search from that assignment (refined).
    restarts, seed : int
        The number of further starts of the local search, and the seed from which they are drawn.

    Returns
    -------
    float or None
        The distance in the units of the costs, or None if it is above `upper_bound`.
    """
    deadline = time.monotonic() + (np.inf if timeout is None else timeout)
    _check(g, h, roots, method)
    first, second = _Graph.of(g), _Graph.of(h)
    node_costs = _Costs.of(first.nodes, second.nodes, node_match, node_subst_cost, node_del_cost, node_ins_cost)
    edge_costs = _Costs.of(first.edges, second.edges, edge_match, edge_subst_cost, edge_del_cost, edge_ins_cost)
    everything = node_costs.everything + edge_costs.everything
    problem = _problem(first, second, node_costs.changes, np.minimum(edge_costs.changes, 0))
    # A ceiling keeps a forbidden substitution out of every path, and the assignment's rounding fine.
    ceiling = 2 * everything + 1
    nodes = np.minimum(problem.nodes, ceiling)
    if roots is not None:
        pinned = list(g).index(roots[0]), list(h).index(roots[1])
        nodes[pinned[0]], nodes[:, pinned[1]], nodes[pinned] = ceiling, ceiling, -4 * ceiling
    steered = problem._replace(nodes=nodes)
    if method == "signature":
        image = _signature_image(first, second, problem, nodes >= ceiling)
    elif method == "bipartite":
        image = bipartite_image(steered, 1.0)
    else:
        image = _refined_image(steered, restarts, np.random.default_rng(seed), deadline)
    distance = _cost_of(problem, image, everything)
    return None if upper_bound is not None and distance > upper_bound else distance


def _check(g: Any, h: Any, roots: tuple[Hashable, Hashable] | None, method: str) -> None:
    if method not in METHODS:
        raise UsageError(f"`method` must be one of {', '.join(METHODS)}; not {method!r}.")
    if not (hasattr(g, "is_directed") and hasattr(h, "is_directed")):
        raise UsageError(f"Give two NetworkX graphs, not a {type(g).__name__} and a {type(h).__name__}.")
    if g.is_directed() != h.is_directed():
        raise UsageError("One graph is directed and the other is not. Convert one, with to_directed().")
    if roots is not None and (roots[0] not in g or roots[1] not in h):
        raise UsageError(f"`roots` must be a node of `g` and one of `h`, not {roots}.")
    if max(len(g) * len(h), g.size() * h.size()) > MAX_PAIRS:
        raise UsageError(f"These graphs have more than {MAX_PAIRS:,} pairs of nodes or edges. Compare parts of them.")


def _cost_of(problem: Problem, image: np.ndarray, everything: float) -> float:
    """Rounding must not leave a trace of `everything` between equal graphs."""
    distance = float(everything + change_of(problem, image))
    return distance if distance > 1e-13 * everything else 0.0


def _refined_image(problem: Problem, restarts: int, rng: np.random.Generator, deadline: float) -> np.ndarray:
    best, shape = descend(problem, bipartite_image(problem, 1.0)), problem.nodes.shape
    starts = [best, bipartite_image(problem, 0.5)]
    for turn in range(restarts if problem.nodes.size else 0):
        if time.monotonic() > deadline:
            break
        noise = rng.random(shape) ** (turn % 5) * rng.choice([0.5, 1.0]) * (turn >= len(starts))
        start = starts[turn] if turn < len(starts) else best if turn % 2 else np.full(shape[0], -1)
        found = search_from(problem, start, noise / max(shape))
        best = min(found, best, key=lambda image: change_of(problem, image))
    return best


@dataclass(frozen=True)
class _Graph:
    """`bundles` lists the edges that lead from one node to another; an undirected edge leads both ways."""

    nodes: list[Attributes]
    edges: list[Attributes]
    bundles: dict[tuple[int, int], list[int]]
    is_directed: bool

    @classmethod
    def of(cls, graph: Any) -> "_Graph":
        number, bundles = {node: place for place, node in enumerate(graph)}, defaultdict(list)
        edges: list[Attributes] = []
        for one, other, attributes in graph.edges(data=True):
            ends = number[one], number[other]
            for way in {ends} if graph.is_directed() else {ends, ends[::-1]}:
                bundles[way].append(len(edges))
            edges.append(attributes)
        return cls([attributes for _, attributes in graph.nodes(data=True)], edges, dict(bundles), graph.is_directed())

    def arcs(self) -> tuple[Arcs, list[list[list[int]]]]:
        """The arcs and, for each kind, the edges along it and, in a directed graph, those against it."""
        ways = sorted({way for ends in self.bundles for way in (ends, ends[::-1]) if way[0] != way[1]})
        kind_of: dict[tuple[int, int], int] = {}
        kinds = [kind_of.setdefault(way if self.is_directed else min(way, way[::-1]), len(kind_of)) for way in ways]
        tails, heads = np.array(ways, np.int64).reshape(-1, 2).T
        along = [self.bundles.get(way, []) for way in kind_of]
        against = [self.bundles.get(way[::-1], []) for way in kind_of]
        return Arcs.of(len(self.nodes), tails, heads, np.array(kinds)), [along, against][: 1 + self.is_directed]

    def loops(self) -> list[list[int]]:
        return [self.bundles.get((node, node), []) for node in range(len(self.nodes))]


@dataclass(frozen=True)
class _Costs:
    changes: np.ndarray
    everything: float

    @classmethod
    def of(
        cls,
        old: Sequence[Attributes],
        new: Sequence[Attributes],
        same: OfTwo,
        substitute: OfTwo,
        delete: OfOne,
        insert: OfOne,
    ) -> "_Costs":
        gone = np.array([delete(item) if delete else 1 for item in old], float)
        come = np.array([insert(item) if insert else 1 for item in new], float)
        swaps = np.zeros((len(old), len(new)))
        for row, item in enumerate(old):
            if substitute:
                swaps[row] = [substitute(item, other) for other in new]
            elif same:
                swaps[row] = [not same(item, other) for other in new]
        if not (all((costs >= 0).all() for costs in (gone, come, swaps)) and np.isfinite(gone.sum() + come.sum())):
            raise UsageError("Each cost must be a number of at least 0, and finite for deleting and inserting.")
        return cls(swaps - gone[:, None] - come, gone.sum() + come.sum())


def _problem(first: _Graph, second: _Graph, nodes: np.ndarray, edges: np.ndarray) -> Problem:
    (arcs, ways), (other_arcs, other_ways) = first.arcs(), second.arcs()
    between = np.sum([_bundle_changes(edges, *pair) for pair in zip(ways, other_ways, strict=True)], axis=0)
    return Problem(arcs, other_arcs, nodes + _bundle_changes(edges, first.loops(), second.loops()), between)


def _bundle_changes(edges: np.ndarray, old: list[list[int]], new: list[list[int]]) -> np.ndarray:
    """The change of putting each bundle of parallel edges on each. An empty bundle changes nothing."""
    leading = [np.array([bundle[0] if bundle else -1 for bundle in side], np.int64) for side in (old, new)]
    result = np.pad(edges, (0, 1))[np.ix_(*leading)]
    sizes, other_sizes = (np.array([len(bundle) for bundle in side]) for side in (old, new))
    for row, column in np.argwhere(np.multiply.outer(sizes, other_sizes) > 1):
        part = edges[np.ix_(old[row], new[column])]
        result[row, column] = total(part, match(part))
    return result


def _signature_image(first: _Graph, second: _Graph, problem: Problem, is_forbidden: np.ndarray) -> np.ndarray:
    nodes = np.split(_attribute_table(first.nodes + second.nodes), [len(first.nodes)])
    edges = np.split(_attribute_table(first.edges + second.edges), [len(first.edges)])
    degrees = np.concatenate([np.diff(problem.first.starts), np.diff(problem.second.starts)])
    degree_range, tables = float(max(1, np.ptp(degrees) if len(degrees) else 0)), []
    for graph, own_nodes, own_edges in zip((first, second), nodes, edges, strict=True):
        arcs, ways = graph.arcs()
        leading = [next(bundle[0] for bundle in bundles if bundle) for bundles in zip(*ways, strict=True)]
        tables.append(signatures(arcs, own_nodes, own_edges[leading], degree_range))
    distances = heom(*tables)
    return match(np.where(is_forbidden, 1.0, distances - distances.sum() - 1))


def _attribute_table(items: Sequence[Attributes]) -> np.ndarray:
    """Numbers as shares of their range, symbols as whole numbers, and NaN for what is missing."""
    names = list(dict.fromkeys(name for item in items for name in item))
    table = np.full((len(items), len(names)), np.nan)
    for column, name in enumerate(names):
        rows = [row for row, item in enumerate(items) if name in item]
        values = [items[row][name] for row in rows]
        if all(isinstance(value, Real) for value in values):
            span = float(max(values) - min(values)) or 1
            table[rows, column] = np.subtract(values, min(values), dtype=float) / span
        else:
            table[rows, column] = np.unique([repr(value) for value in values], return_inverse=True)[1]
    return table
