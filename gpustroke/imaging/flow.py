"""Gradient vector flow (Xu and Prince, 1997)."""

import math

import numpy as np

from gpustroke.backend import kernels
from gpustroke.backend.arrays import Array, namespace, on_gpu, plane
from gpustroke.backend.jit import jit_views

_TILE_WIDTH, _TILE_HEIGHT, _STEPS_A_LAUNCH = 128, 64, 10
_STRIP_WIDTH, _STEPS_A_SWEEP = 640, 20
_PAD = 16  # floats before each row, which keeps it on a cache line


def gvf(edge_map: Array, mu: float = 0.2, iterations: int = 20, *, maximum: float | None = None) -> tuple[Array, Array]:
    """Diffuse the gradient of an edge map by explicit steps, with central differences and a replicated border.

    Parameters
    ----------
    edge_map : (H, W) NumPy or CuPy array
        It is scaled to a maximum of 1.
    mu : float
        The weight of smoothness, from 0 to 0.25. Above that the steps would diverge.
    iterations : int
        The number of steps, each of unit length.
    maximum : float, optional
        Replaces the map's own maximum, so that the parts of a large image are scaled alike.

    Returns
    -------
    u, v : (H, W) float32 arrays
        The field along x and along y, on the device of `edge_map`.
    """
    if not 0 <= mu <= 0.25:
        raise ValueError(f"`mu` must be between 0 and 0.25, or the steps diverge; it is {mu}")
    if iterations < 0:
        raise ValueError(f"`iterations` must not be negative; it is {iterations}")
    xp, on_kernel = namespace(edge_map), on_gpu(edge_map)
    stays_bytes = not on_kernel and getattr(edge_map, "dtype", None) == np.uint8
    edges = plane(edge_map, np.uint8 if stays_bytes else np.float32, "edge_map")
    field = xp.empty((2, *edges.shape), np.float32)
    if edges.size == 0:
        return field[0], field[1]
    highest = maximum or float(edges.max())
    if not math.isfinite(highest):
        raise ValueError("`edge_map` holds values that are not finite")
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


def _advance_cpu(
    edges: Array, old: Array, new: Array, half_scale: np.float32, mu: np.float32, steps: int, is_first: bool
) -> None:
    span = _STRIP_WIDTH + 2 * _PAD
    rows = (steps + 1) * 9 + 3
    scratch = np.zeros(rows * span + _PAD, np.float32)
    aligned = scratch[-scratch.ctypes.data // 4 % _PAD :][: rows * span].reshape(rows, span)
    levels, terms, lines = np.split(aligned, [(steps + 1) * 6, (steps + 1) * 9])
    buffers = (levels.reshape(-1, 3, 2, span), terms.reshape(-1, 3, span), lines)
    _sweep(edges, old, new, *buffers, half_scale, mu, is_first)


@jit_views
def _sweep(
    edges: Array,
    old: Array,
    new: Array,
    levels: Array,
    terms: Array,
    lines: Array,
    half_scale: float,
    mu: float,
    is_first: bool,
) -> None:
    """Go down narrow strips with step t trailing t rows behind, so that all steps work in the cache."""
    (height, width), steps = edges.shape, len(levels) - 1
    for first in range(0, width, _STRIP_WIDTH - 2 * steps):
        last = min(first + _STRIP_WIDTH - 2 * steps, width)
        left, right = max(first - steps, 0), min(last + steps, width)
        count = right - left
        _load_row(edges[0], left, right, lines[0])
        for lead in range(height + steps):
            if lead < height:
                above, below, start = max(lead - 1, 0), min(lead + 1, height - 1), levels[0, lead % 3]
                _load_row(edges[below], left, right, lines[below % 3])
                term = terms[lead % (steps + 1)]
                _start_row(lines[above % 3], lines[lead % 3], lines[below % 3], count, half_scale, mu, start, term)
                for axis in range(2):
                    if not is_first:
                        _load_row(old[axis, lead], left, right, start[axis])
                    _replicate_ends(start[axis], count)
            for step in range(max(1, lead - height + 1), min(steps, lead) + 1):
                _step_row(levels, terms, step, lead - step, height, count, mu)
            for axis in range(2 if lead >= steps else 0):
                finished, target = (
                    levels[steps, (lead - steps) % 3, axis, _PAD + first - left :],
                    new[axis, lead - steps, first:],
                )
                for x in range(last - first):
                    target[x] = finished[x]


@jit_views
def _load_row(source: Array, left: int, right: int, row: Array) -> None:
    """Copy `source[left:right]` with one more pixel on either side."""
    part = source[left:right]
    for x in range(right - left):
        row[_PAD + x] = part[x]
    row[_PAD - 1], row[_PAD + right - left] = source[max(left - 1, 0)], source[min(right, len(source) - 1)]


@jit_views
def _replicate_ends(row: Array, count: int) -> None:
    row[_PAD - 1], row[_PAD + count] = row[_PAD], row[_PAD + count - 1]


@jit_views
def _start_row(
    above: Array, row: Array, below: Array, count: int, half_scale: float, mu: float, start: Array, term: Array
) -> None:
    """The gradient, and the terms of `next = keep * here + pull + mu * neighbours`."""
    u, v, pull_u, pull_v, keep = start[0], start[1], term[0], term[1], term[2]
    for x in range(count):
        u[_PAD + x] = (row[_PAD + x + 1] - row[_PAD + x - 1]) * half_scale
        v[_PAD + x] = (below[_PAD + x] - above[_PAD + x]) * half_scale
    for x in range(count):
        fx, fy = u[_PAD + x], v[_PAD + x]
        weight = fx * fx + fy * fy
        keep[x] = (np.float32(1) - np.float32(4) * mu) - weight
        pull_u[x], pull_v[x] = weight * fx, weight * fy


@jit_views
def _step_row(levels: Array, terms: Array, step: int, y: int, height: int, count: int, mu: float) -> None:
    before, term, up, down = levels[step - 1], terms[y % len(terms)], max(y - 1, 0) % 3, min(y + 1, height - 1) % 3
    for axis in range(2):
        north, here, south = before[up, axis], before[y % 3, axis], before[down, axis]
        out, pull, keep = levels[step, y % 3, axis], term[axis], term[2]
        for x in range(count):
            neighbours = (here[_PAD + x - 1] + here[_PAD + x + 1]) + (north[_PAD + x] + south[_PAD + x])
            out[_PAD + x] = (keep[x] * here[_PAD + x] + pull[x]) + mu * neighbours
        _replicate_ends(out, count)
