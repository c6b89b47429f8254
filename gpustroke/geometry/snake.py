"""Draws closed contours onto the edges of the image, in its gradient vector flow."""

from dataclasses import replace

import numpy as np

from gpustroke.backend import kernels
from gpustroke.backend.arrays import Array, namespace, on_gpu
from gpustroke.backend.device_functions import on_cpu
from gpustroke.backend.jit import jit
from gpustroke.config.strokes import SnakeSettings
from gpustroke.geometry import snake_windows
from gpustroke.imaging.flow import gvf
from gpustroke.imaging.ink import Ink
from gpustroke.records import Curves

_WEAKEST_EDGE = 8


def refine_contours(contours: Curves, ink: Ink, settings: SnakeSettings) -> Curves:
    """Run one snake for each contour, on the ink's device.

    The field moves a point along its normal only. Dividing by the edge's strength at the start makes
    faint and dark ink settle equally fast. On a stroke under 4 px wide the field has one ridge for both
    borders; a pressure towards the middle tone keeps them apart.
    """
    if not settings.iterations or not len(contours):
        return contours
    if on_gpu(ink.darkness):
        return contours.with_points(_refine_on_gpu(contours, ink, settings))
    if contours.counts.max() <= snake_windows.LONGEST_WHOLE:
        return contours.with_points(_refine_on_cpu(contours, ink, settings))
    pieces, sources, is_own = snake_windows.cut_long_contours(contours, 2 * settings.iterations)
    refined = np.empty_like(contours.points)
    refined[sources[is_own]] = _refine_on_cpu(pieces, ink, settings)[is_own]
    return contours.with_points(refined)


def _fields(ink: Ink, settings: SnakeSettings) -> tuple[Array, Array, Array, Array]:
    """The edges, the two parts of their flow, and the tones."""
    edges = ink.edges
    return edges, *gvf(edges, settings.mu, settings.gvf_iterations, maximum=255), ink.tones


def _weights(settings: SnakeSettings) -> np.ndarray:
    return np.array([settings.pressure / 255, settings.tension, settings.rigidity, settings.reach], np.float32)


def _refine_on_cpu(contours: Curves, ink: Ink, settings: SnakeSettings) -> np.ndarray:
    margin = int(ink.stroke_width / 3 + settings.reach + settings.gvf_iterations) + 6
    refined, weights = np.empty_like(contours.points), _weights(settings)
    for chosen, (rows, columns) in snake_windows.windows(contours, margin):
        fields = _fields(replace(ink, darkness=ink.darkness[rows, columns]), settings)
        corner = (columns.start, rows.start)
        _snake_cpu(contours.points, contours.offsets, chosen, *fields, *corner, settings.iterations, weights, refined)
    return refined


def _refine_on_gpu(contours: Curves, ink: Ink, settings: SnakeSettings) -> Array:
    edges, u, v, tones = _fields(ink, settings)
    origins, count = contours.points, len(contours.points)
    columns, rows = origins.astype(np.int64).T
    gains = np.float32(255) / np.maximum(edges.take(rows * edges.shape[1] + columns), _WEAKEST_EDGE)
    old, new, links = origins.copy(), np.empty_like(origins), _links(contours)
    for _ in range(settings.iterations):
        arguments = (old, new, origins, links, gains, u, v, tones, count, *edges.shape, *_weights(settings))
        kernels.launch("snake.snake_step", (kernels.blocks(count),), (kernels.THREADS,), *arguments)
        old, new = new, old
    return old


def _links(contours: Curves) -> Array:
    xp = namespace(contours.points)
    links = xp.arange(len(contours.points), dtype=np.int32)[:, None] + xp.asarray([-1, 1], np.int32)
    first, last = contours.offsets[:-1], contours.offsets[1:] - 1
    links[first, 0], links[last, 1] = last, first
    return links


@jit
def _snake_cpu(
    origins: Array,
    offsets: Array,
    chosen: Array,
    edges: Array,
    u: Array,
    v: Array,
    tones: Array,
    left: int,
    top: int,
    iterations: int,
    weights: Array,
    refined: Array,
) -> None:
    """One contour at a time, in rows that repeat two points at either end, so that a step is vectorised."""
    longest = 0
    for contour in chosen:
        longest = max(longest, offsets[contour + 1] - offsets[contour])
    rows, cells = np.empty((12, longest + 4), np.float32), np.empty(longest, np.uint32)
    xs, ys, start_xs, start_ys, gains = rows[0], rows[1], rows[2], rows[3], rows[4]
    samples, moves, shares = rows[5:8], rows[8:10], rows[10:]
    fields = u.ravel(), v.ravel(), tones.ravel()
    for contour in chosen:
        own = origins[offsets[contour] : offsets[contour + 1]]
        count = len(own)
        for i in range(count):
            xs[i + 2] = start_xs[i] = own[i, 0]
            ys[i + 2] = start_ys[i] = own[i, 1]
            edge = edges[np.uint32(int(own[i, 1]) - top), np.uint32(int(own[i, 0]) - left)]
            gains[i] = np.float32(255) / np.float32(max(edge, _WEAKEST_EDGE))
        for _ in range(iterations):
            for row in (xs, ys):
                row[0], row[1], row[count + 2], row[count + 3] = row[count], row[count + 1], row[2], row[3]
            _find_cells(xs, ys, count, u.shape, np.float32(left), np.float32(top), cells, shares)
            _sample(fields, u.shape, cells[:count], shares, samples)
            _find_moves(xs, ys, start_xs, start_ys, count, gains, samples, weights, moves)
            for i in range(count):
                xs[i + 2], ys[i + 2] = start_xs[i] + moves[0, i], start_ys[i] + moves[1, i]
        out = refined[offsets[contour] :]
        for i in range(count):
            out[i, 0], out[i, 1] = xs[i + 2], ys[i + 2]


@on_cpu
def _find_cells(
    xs: Array, ys: Array, count: int, shape: tuple[int, int], left: Array, top: Array, cells: Array, shares: Array
) -> None:
    """The upper left of the four pixels around each point, and how far the point lies towards the others."""
    zero, right, bottom = np.float32(0), np.float32(shape[1] - 1), np.float32(shape[0] - 1)
    last_column, last_row = np.int32(max(shape[1] - 2, 0)), np.int32(max(shape[0] - 2, 0))
    for i in range(count):
        x, y = min(max(xs[i + 2] - left, zero), right), min(max(ys[i + 2] - top, zero), bottom)
        column, row = min(np.int32(x), last_column), min(np.int32(y), last_row)
        cells[i] = row * np.int32(shape[1]) + column
        shares[0, i], shares[1, i] = x - np.float32(column), y - np.float32(row)


@on_cpu
def _sample(fields: Array, shape: tuple[int, int], cells: Array, shares: Array, out: Array) -> None:
    u, v, tones = fields
    right, down = np.uint64(shape[1] > 1), np.uint64(shape[1] * (shape[0] > 1))
    for i in range(len(cells)):
        corners = np.uint64(cells[i]), cells[i] + right, cells[i] + down, cells[i] + down + right
        tx, ty = shares[0, i], shares[1, i]
        out[0, i], out[1, i] = _blend(u, corners, tx, ty), _blend(v, corners, tx, ty)
        out[2, i] = _blend(tones, corners, tx, ty)


@on_cpu
def _blend(image: Array, corners: Array, tx: Array, ty: Array) -> Array:
    a, b = np.float32(image[corners[0]]), np.float32(image[corners[1]])
    c, d = np.float32(image[corners[2]]), np.float32(image[corners[3]])
    upper, lower = a + tx * (b - a), c + tx * (d - c)
    return upper + ty * (lower - upper)


@on_cpu
def _find_moves(
    xs: Array,
    ys: Array,
    start_xs: Array,
    start_ys: Array,
    count: int,
    gains: Array,
    samples: Array,
    weights: Array,
    moves: Array,
) -> None:
    pressure, tension, rigidity, reach = weights[0], weights[1], weights[2], weights[3]
    fxs, fys, tones, dxs, dys, one, four = (
        samples[0],
        samples[1],
        samples[2],
        moves[0],
        moves[1],
        np.float32(1),
        np.float32(4),
    )
    for i in range(count):
        x, y, nx, ny = xs[i + 2], ys[i + 2], ys[i] - ys[i + 4], xs[i + 4] - xs[i]
        inverse = one / np.sqrt(nx * nx + ny * ny + np.float32(1e-6))
        push = (gains[i] * (fxs[i] * nx + fys[i] * ny) * inverse + pressure * (tones[i] - np.float32(127.5))) * inverse
        near_x, near_y = (xs[i + 1] - x) + (xs[i + 3] - x), (ys[i + 1] - y) + (ys[i + 3] - y)
        far_x, far_y = (xs[i] - x) + (xs[i + 4] - x), (ys[i] - y) + (ys[i + 4] - y)
        dx = (x - start_xs[i]) + (push * nx + (tension * near_x + rigidity * (four * near_x - far_x)))
        dy = (y - start_ys[i]) + (push * ny + (tension * near_y + rigidity * (four * near_y - far_y)))
        squared = dx * dx + dy * dy
        allowed = reach / np.sqrt(squared) if squared > reach * reach else one
        dxs[i], dys[i] = dx * allowed, dy * allowed
