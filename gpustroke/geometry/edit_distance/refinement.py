"""Improves a node assignment by local search. Each result is a real edit path, so none is under the true distance.

The `field` holds what sending each node to each target would change, while the other nodes stay where they are.
Its last column, all zero, stands for deletion, which an image writes as -1.
"""

import numpy as np

from gpustroke.backend.jit import jit
from gpustroke.geometry.edit_distance.assignment import match
from gpustroke.geometry.edit_distance.problem import Problem, change_of

_RELAXED_STEPS = 25
_NEGLIGIBLE = 1e-10


@jit
def descend(problem: Problem, image: np.ndarray) -> np.ndarray:
    """Swap, move and delete nodes until no such step helps."""
    return _tabu_search(problem, image, 0, 0)


@jit
def search_from(problem: Problem, image: np.ndarray, noise: np.ndarray) -> np.ndarray:
    """Relax a blend of `image` and `noise`, a fractional assignment, then search on past local minima."""
    share = noise.copy()
    for node, target in enumerate(image):
        if target >= 0:
            share[node, target] += max(0.0, 1 - noise[node].sum())
    return _tabu_search(problem, _relax(problem, share), min(sum(noise.shape), 60), 2 + min(noise.shape) // 3)


@jit
def _relax(problem: Problem, share: np.ndarray) -> np.ndarray:
    """Frank-Wolfe steps on the quadratic cost. Returns the best assignment met."""
    nodes = problem.nodes
    best, least = np.full(len(nodes), -1), 0.0
    pull = np.zeros(nodes.shape)
    for node, target in np.ndindex(nodes.shape):
        _spread(problem, pull, node, target, share[node, target])
    for _ in range(_RELAXED_STEPS):
        image, step, turn = match(nodes + pull), -share, -pull
        for node, target in enumerate(image):
            if target >= 0:
                step[node, target] += 1
                _spread(problem, turn, node, target, 1.0)
        change = change_of(problem, image)
        if change < least:
            best, least = image, change
        slope, curve = np.sum((nodes + pull) * step), np.sum(turn * step)
        if slope >= _NEGLIGIBLE * least:
            break
        length = min(1.0, -slope / curve) if curve > 0 else 1.0
        share += length * step
        pull += length * turn
    return best


@jit
def _spread(problem: Problem, field: np.ndarray, node: int, target: int, weight: float) -> None:
    """Add what sending `node` to `target` means to the neighbours of both."""
    first, second, _, edges = problem
    if target < 0 or weight == 0:
        return
    for arc in range(first.starts[node], first.starts[node + 1]):
        for other in range(second.starts[target], second.starts[target + 1]):
            field[first.heads[arc], second.heads[other]] += weight * edges[first.kinds[arc], second.kinds[other]]


@jit
def _tabu_search(problem: Problem, start: np.ndarray, patience: int, tenure: int) -> np.ndarray:
    """Take the best step, uphill too, until `patience` steps bring no record. No node returns within `tenure`."""
    rows, columns = problem.nodes.shape
    field, barred = np.zeros((rows, columns + 1)), np.zeros((rows, columns + 1), np.int64)
    field[:, :columns] = problem.nodes
    image, owner = np.full(rows, -1), np.full(columns + 1, -1)
    for node, target in enumerate(start):
        _move(problem, field, image, owner, node, target)
    best, above, idle, clock = image.copy(), 0.0, 0, 0
    margin = _NEGLIGIBLE * (1e-100 + np.abs(field * (field < 0)).sum() / max(1, field.size))
    while idle <= patience:
        clock += 1
        change, node, target, refuge = _best_step(problem, field, image, owner, barred, clock, -above - margin)
        if node < 0:
            break
        for moved, place in ((owner[target], refuge), (node, target)):
            if moved >= 0:
                barred[moved, image[moved]] = clock + tenure + clock % 3
                _move(problem, field, image, owner, moved, place)
        above, idle = above + change, idle + 1
        if above < -margin:
            best, above, idle = image.copy(), 0.0, 0
    return best


@jit
def _move(problem: Problem, field: np.ndarray, image: np.ndarray, owner: np.ndarray, node: int, target: int) -> None:
    _spread(problem, field, node, image[node], -1.0)
    _spread(problem, field, node, target, 1.0)
    if owner[image[node]] == node:
        owner[image[node]] = -1
    image[node] = target
    if target >= 0:
        owner[target] = node


@jit
def _best_step(
    problem: Problem,
    field: np.ndarray,
    image: np.ndarray,
    owner: np.ndarray,
    barred: np.ndarray,
    clock: int,
    record: float,
) -> tuple[float, int, int, int]:
    """The change, a node, its new target, and where that target's owner goes: to the node's old place or nowhere."""
    first, second, _, edges = problem
    best, columns = (np.inf, -1, -1, -1), len(owner) - 1
    # The edge between two nodes that trade places is not in the field as it should be.
    lost, gained = np.zeros(columns + 1), np.zeros(columns + 1)
    for node, place in enumerate(image):
        lost[:], gained[:] = 0, 0
        for arc in range(first.starts[node], first.starts[node + 1] if place >= 0 else 0):
            target = image[first.heads[arc]]
            for other in range(second.starts[place], second.starts[place + 1]):
                if second.heads[other] == target:
                    lost[target] = edges[first.kinds[arc], second.kinds[other]]
                    back = second.starts[target]
                    while second.heads[back] != place:
                        back += 1
                    gained[target] = edges[first.kinds[arc], second.kinds[back]]
        for target in range(-1, columns):
            change, rival, refuge = field[node, target] - field[node, place], owner[target], -1
            if rival >= 0:
                swap = field[rival, place] + gained[target]
                change += lost[target] - field[rival, target] + min(swap, 0.0)
                refuge = place if swap < 0 else -1
            if change < best[0] and target != place and (barred[node, target] < clock or change < record):
                best = (change, node, target, refuge)
    return best
