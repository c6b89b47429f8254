"""Gradient vector flow (Xu and Prince, 1997)."""

import math

import numpy as np

from gpustroke.backend import kernels
from gpustroke.backend.arrays import Array, namespace, plane
from gpustroke.backend.jit import jit

_TILE_WIDTH, _TILE_HEIGHT, _STEPS_A_LAUNCH = 128, 64, 10
_STRIP_WIDTH, _STEPS_A_SWEEP = 512, 20


def gvf(edge_map: Array, mu: float = 0.2, iterations: int = 20, *, maximum: float | None = None) -> tuple[Array, Array]:
    """Diffuse the gradient of an (H, W) edge map, and return the field (u, v) as float32.

    The edge map is scaled to a maximum of 1. Differences are central, the border is replicated, and
    the explicit steps have unit length, which is stable only for `mu` up to 0.25. u runs along x.
    `maximum` replaces the map's own, so that the parts of a large image are scaled alike.
    """
    if not 0 <= mu <= 0.25:
        raise ValueError(f"mu must be between 0 and 0.25, or the steps diverge; it is {mu}")
    if iterations < 0:
        raise ValueError(f"iterations must not be negative; it is {iterations}")
    xp, on_kernel = namespace(edge_map), kernels.takes(edge_map)
    stays_bytes = not on_kernel and getattr(edge_map, "dtype", None) == np.uint8
    edges = plane(edge_map, np.uint8 if stays_bytes else np.float32, "edge_map")
    field = xp.empty((2, *edges.shape), np.float32)
    if edges.size == 0:
        return field[0], field[1]
    highest = maximum or float(edges.max())
    if not math.isfinite(highest):
        raise ValueError("edge_map holds values that are not finite")
    half_scale = np.float32(0.5 / highest if highest > 0 else 0.5)

    advance, most = (_advance_cuda, _STEPS_A_LAUNCH) if on_kernel else (_advance_cpu, _STEPS_A_SWEEP)
    rounds = max(1, kernels.blocks(iterations, most))
    spare = xp.empty_like(field) if rounds > 1 else field
    for done in range(rounds):
        steps = (iterations + done) // rounds
        advance(edges, field, spare, half_scale, np.float32(mu), steps, done == 0)
        field, spare = spare, field
    return field[0], field[1]


def _advance_cuda(
    edges: Array, old: Array, new: Array, half_scale: np.float32, mu: np.float32, steps: int, is_first: bool
) -> None:
    height, width = edges.shape
    across = kernels.blocks(width, _TILE_WIDTH - 2 * steps)
    grid = (across * kernels.blocks(height, _TILE_HEIGHT - 2 * steps), 2)
    arguments = (edges, old, new, height, width, across, half_scale, mu, steps, is_first)
    kernels.launch("gvf.gvf_steps", grid, (32, 8), *arguments)


@jit
def _advance_cpu(
    edges: Array, old: Array, new: Array, half_scale: np.float32, mu: np.float32, steps: int, is_first: bool
) -> None:
    """Sweep down narrow strips with step t trailing t rows behind, so that all steps work in the cache."""
    height, width = edges.shape
    span = _STRIP_WIDTH + 2 * steps + 2
    levels = np.zeros((steps + 1, 3, 2, span), np.float32)
    terms = np.zeros((steps + 1, 3, span), np.float32)
    rows = np.zeros((3, span), np.float32)
    for first in range(0, width, _STRIP_WIDTH):
        last = min(first + _STRIP_WIDTH, width)
        left, right = max(first - steps, 0), min(last + steps, width)
        count = right - left
        _load_row(edges[0], left, right, rows[0])
        for lead in range(height + steps):
            if lead < height:
                below = min(lead + 1, height - 1)
                _load_row(edges[below], left, right, rows[below % 3])
                start, term = levels[0, lead % 3], terms[lead % (steps + 1)]
                above = max(lead - 1, 0)
                _start_row(rows[above % 3], rows[lead % 3], rows[below % 3], count, half_scale, mu, start, term)
                for axis in range(2):
                    if not is_first:
                        _load_row(old[axis, lead], left, right, start[axis])
                    start[axis, 0], start[axis, count + 1] = start[axis, 1], start[axis, count]
            for step in range(max(1, lead - height + 1), min(steps, lead) + 1):
                _step_row(levels, terms, step, lead - step, height, count, mu)
            if lead >= steps:
                y = lead - steps
                for axis in range(2):
                    finished, target = (
                        levels[steps, y % 3, axis, first - left + 1 :],
                        new[axis, y, first:last],
                    )
                    for x in range(last - first):
                        target[x] = finished[x]


@jit
def _load_row(source: Array, left: int, right: int, row: Array) -> None:
    """Copy `source[left:right]` with one more pixel on either side."""
    part = source[left:right]
    for x in range(right - left):
        row[x + 1] = part[x]
    row[0], row[right - left + 1] = source[max(left - 1, 0)], source[min(right, len(source) - 1)]


@jit
def _start_row(
    above: Array,
    row: Array,
    below: Array,
    count: int,
    half_scale: float,
    mu: float,
    start: Array,
    term: Array,
) -> None:
    """The gradient, and the terms of `next = keep * here + pull + mu * neighbours`."""
    u, v, pull_u, pull_v, keep = start[0], start[1], term[0], term[1], term[2]
    for x in range(count):
        u[x + 1] = (row[x + 2] - row[x]) * half_scale
        v[x + 1] = (below[x + 1] - above[x + 1]) * half_scale
    for x in range(count):
        fx, fy = u[x + 1], v[x + 1]
        weight = fx * fx + fy * fy
        keep[x] = (np.float32(1) - np.float32(4) * mu) - weight
        pull_u[x], pull_v[x] = weight * fx, weight * fy


@jit
def _step_row(levels: Array, terms: Array, step: int, y: int, height: int, count: int, mu: float) -> None:
    slot, up, down = y % len(terms), max(y - 1, 0) % 3, min(y + 1, height - 1) % 3
    for axis in range(2):
        north, here, south = (
            levels[step - 1, up, axis],
            levels[step - 1, y % 3, axis],
            levels[step - 1, down, axis],
        )
        out, pull, keep = levels[step, y % 3, axis], terms[slot, axis], terms[slot, 2]
        for x in range(count):
            neighbours = (here[x] + here[x + 2]) + (north[x + 1] + south[x + 1])
            out[x + 1] = (keep[x] * here[x + 1] + pull[x]) + mu * neighbours
        out[0], out[count + 1] = out[1], out[count]
