"""Improves a node assignment by local search. Each result is a real edit path, so none is under the true distance.

The `field` holds what sending each node to each target would change, while the other nodes stay where they are.
Its last column, all zero, stands for deletion, which an image writes as -1.
"""

from typing import NamedTuple

import numpy as np

from gpustroke.backend.jit import jit
from gpustroke.geometry.edit_distance.assignment import match
from gpustroke.geometry.edit_distance.problem import Problem, change_of

_RELAXED_STEPS = 25
_NEGLIGIBLE = 1e-10


class _Search(NamedTuple):
    """`owner` is the inverse of `image`. A node may not go to a target until the time in `barred`."""

    field: np.ndarray
    image: np.ndarray
    owner: np.ndarray
    barred: np.ndarray
    scratch: np.ndarray
    margin: float


@jit
def descend(problem: Problem, image: np.ndarray) -> np.ndarray:
    """Swap, move and delete nodes until no such step helps."""
    search, idle, node = _begin(problem, image), 0, 0
    while idle < len(image):
        change, target, refuge = _best_step(problem, search, node, 1, 0.0)
        idle += 1
        if change < -search.margin:
            _take_step(problem, search, node, target, refuge, 0)
            idle = 0
        node = (node + 1) % len(image)
    return search.image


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
def _begin(problem: Problem, start: np.ndarray) -> _Search:
    rows, columns = problem.nodes.shape
    field, owner = np.zeros((rows, columns + 1)), np.full(columns + 1, -1)
    field[:, :columns] = problem.nodes
    for node, target in enumerate(start):
        _spread(problem, field, node, target, 1.0)
        owner[target] = node if target >= 0 else -1
    # Rounding must not pass for an improvement, or the search might never end.
    margin = _NEGLIGIBLE * (np.abs(field).sum() + np.abs(problem.edges).sum()) / max(1, field.size)
    return _Search(field, start.copy(), owner, np.zeros(field.shape, np.int32), np.zeros((2, columns + 1)), margin)


@jit
def _tabu_search(problem: Problem, start: np.ndarray, patience: int, tenure: int) -> np.ndarray:
    """Take the best step, uphill too, until `patience` steps bring no record. No node returns within `tenure`."""
    search, best, above, idle, clock = _begin(problem, start), start, 0.0, 0, 0
    while idle <= patience:
        clock, least, step = clock + 1, np.inf, (-1, -1, -1)
        for node in range(len(start)):
            change, target, refuge = _best_step(problem, search, node, clock, -above - search.margin)
            if change < least:
                least, step = change, (node, target, refuge)
        if step[0] < 0:
            break
        _take_step(problem, search, step[0], step[1], step[2], clock + tenure + clock % 3)
        above, idle = above + least, idle + 1
        if above < -search.margin:
            best, above, idle = search.image.copy(), 0.0, 0
    return best


@jit
def _take_step(problem: Problem, search: _Search, node: int, target: int, refuge: int, barred_until: int) -> None:
    field, image, owner, barred = search[:4]
    for moved, place in ((owner[target], refuge), (node, target)):
        if moved >= 0:
            _spread(problem, field, moved, image[moved], -1.0)
            _spread(problem, field, moved, place, 1.0)
            barred[moved, image[moved]] = barred_until
            if owner[image[moved]] == moved:
                owner[image[moved]] = -1
            image[moved], owner[place] = place, moved if place >= 0 else -1


@jit
def _best_step(problem: Problem, search: _Search, node: int, clock: int, record: float) -> tuple[float, int, int]:
    """The change, the node's new target, and where that target's owner goes: to the node's old place or nowhere."""
    first, second, _, edges = problem
    field, image, owner, barred, scratch, _ = search
    # The edge between two nodes that trade places is not in the field as it should be: row 0 mends it as it was,
    # and row 1 as it will be.
    best, place, scratch[:] = (np.inf, -1, -1), image[node], 0
    for arc in range(first.starts[node], first.starts[node + 1] if place >= 0 else 0):
        target = image[first.heads[arc]]
        for other in range(second.starts[place], second.starts[place + 1]):
            if second.heads[other] == target:
                back = second.starts[target]
                while second.heads[back] != place:
                    back += 1
                scratch[0, target] = edges[first.kinds[arc], second.kinds[other]]
                scratch[1, target] = edges[first.kinds[arc], second.kinds[back]]
    for target in range(-1, len(owner) - 1):
        change, rival, refuge = field[node, target] - field[node, place], owner[target], -1
        if rival >= 0:
            swap = field[rival, place] + scratch[1, target]
            change += scratch[0, target] - field[rival, target] + min(swap, 0.0)
            refuge = place if swap < 0 else -1
        if change < best[0] and target != place and (barred[node, target] < clock or change < record):
            best = (change, target, refuge)
    return best
