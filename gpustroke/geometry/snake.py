"""Draws closed contours onto the edges of the image, in its gradient vector flow."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from gpustroke.backend import kernels
from gpustroke.backend.arrays import Array, namespace, on_gpu
from gpustroke.backend.jit import jit
from gpustroke.config.strokes import SnakeSettings
from gpustroke.imaging.flow import gvf
from gpustroke.imaging.ink import Ink
from gpustroke.records import Curves, joined_ranges

_WEAKEST_EDGE = 8
_BAND_ROWS = 512
_LONGEST_WHOLE, _PIECE = 20_000, 256  # points


def refine_contours(contours: Curves, ink: Ink, settings: SnakeSettings) -> Curves:
    """Run one snake for each contour, on the ink's device. Contours come in the order of their top rows.

    The field moves a point along its normal only. Dividing by the edge's strength at the start makes
    faint and dark ink settle equally fast. On a stroke under 4 px wide the field has one ridge for both
    borders; a pressure towards the middle tone keeps them apart.
    """
    if not settings.iterations or not len(contours):
        return contours
    if on_gpu(ink.darkness):
        return contours.with_points(_refine(contours, ink, (0, 0), settings))
    if contours.counts.max() <= _LONGEST_WHOLE:
        return contours.with_points(_refine_by_bands(contours, ink, settings))
    pieces, sources, is_own = _pieces(contours, 2 * settings.iterations)
    refined = np.empty_like(contours.points)
    refined[sources[is_own]] = _refine_by_bands(pieces, ink, settings)[is_own]
    return contours.with_points(refined)


def _pieces(contours: Curves, overlap: int) -> tuple[Curves, np.ndarray, np.ndarray]:
    """Cut very long contours, each of which would need the field of the whole image at once.

    A step reaches two points, so with this overlap a piece's own points move as on the whole contour. Also returns
    where each point comes from, and whether it is the piece's own.
    """
    is_long = contours.counts > _LONGEST_WHOLE
    numbers = np.where(is_long, -(-contours.counts // _PIECE), 1)
    owners = np.repeat(np.arange(len(contours)), numbers)
    starts = joined_ranges(0, numbers) * _PIECE
    totals, margins = contours.counts[owners], overlap * is_long[owners]
    counts = np.where(is_long[owners], np.minimum(totals - starts, _PIECE), totals)
    order = np.argsort(contours.points[contours.offsets[owners] + starts, 1], kind="stable")
    owners, starts, totals, margins, counts = (values[order] for values in (owners, starts, totals, margins, counts))
    shape = Curves.from_counts(np.empty(0), counts + 2 * margins)
    piece = shape.curve_of_point
    places = np.arange(len(piece)) - (shape.offsets[:-1] + margins)[piece]
    sources = contours.offsets[owners][piece] + (starts[piece] + places) % totals[piece]
    return shape.with_points(contours.points[sources]), sources, (places >= 0) & (places < counts[piece])


def _refine_by_bands(contours: Curves, ink: Ink, settings: SnakeSettings) -> np.ndarray:
    """On the CPU the field is computed band by band, which keeps it in the cache and passes the margins over."""
    margin, refined = int(ink.stroke_width + settings.reach + settings.gvf_iterations) + 6, []
    for first, stop in _bands(contours):
        offsets = contours.offsets[first : stop + 1]
        band = Curves(contours.points[offsets[0] : offsets[-1]], offsets - offsets[0])
        left, top = (max(0, int(band.points[:, axis].min()) - margin) for axis in (0, 1))
        right, bottom = (int(band.points[:, axis].max()) + margin for axis in (0, 1))
        refined.append(
            _refine(band, replace(ink, darkness=ink.darkness[top:bottom, left:right]), (left, top), settings)
        )
    return np.concatenate(refined)


def _bands(contours: Curves) -> Iterator[tuple[int, int]]:
    """A band that holds a tall contour takes in all that start beside it, so no row is in more than three."""
    tops = contours.points[contours.offsets[:-1], 1]
    bottoms, first = np.maximum.reduceat(contours.points[:, 1], contours.offsets[:-1]), 0
    while first < len(contours):
        stop = first + int(np.searchsorted(tops[first:], tops[first] + _BAND_ROWS))
        stop = max(stop, int(np.searchsorted(tops, bottoms[first:stop].max() - _BAND_ROWS)))
        yield first, stop
        first = stop


def _refine(contours: Curves, ink: Ink, corner: tuple[int, int], settings: SnakeSettings) -> Array:
    """`corner` is where the ink's darkness begins on the page."""
    edges, tones, xp = ink.edges, ink.tones, namespace(ink.darkness)
    u, v = gvf(edges, settings.mu, settings.gvf_iterations, maximum=255)
    origins, count = contours.points, len(contours.points)
    columns, rows = (origins[:, axis].astype(np.int64) - corner[axis] for axis in (0, 1))
    gains = np.float32(255) / xp.maximum(edges.ravel().take(rows * edges.shape[1] + columns), _WEAKEST_EDGE)
    weights = np.array([settings.pressure / 255, settings.tension, settings.rigidity, settings.reach], np.float32)
    if not on_gpu(edges):
        return _snake_cpu(origins, contours.offsets, gains, u, v, tones, *corner, settings.iterations, weights)
    old, new, links = origins.copy(), xp.empty_like(origins), _links(contours)
    for _ in range(settings.iterations):
        arguments = (old, new, origins, links, gains, u, v, tones, count, *edges.shape, *weights)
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
    gains: Array,
    u: Array,
    v: Array,
    tones: Array,
    left: int,
    top: int,
    iterations: int,
    weights: Array,
) -> np.ndarray:
    """One contour at a time, in rows that repeat two points at either end, so that a step is vectorised."""
    longest = 0
    for contour in range(len(offsets) - 1):
        longest = max(longest, offsets[contour + 1] - offsets[contour])
    refined, rows = np.empty_like(origins), np.empty((9, longest + 4), np.float32)
    xs, ys, start_xs, start_ys, samples, moves = rows[0], rows[1], rows[2], rows[3], rows[4:7], rows[7:]
    for contour in range(len(offsets) - 1):
        first, count = offsets[contour], offsets[contour + 1] - offsets[contour]
        for i in range(count):
            xs[i + 2] = start_xs[i] = origins[first + i, 0]
            ys[i + 2] = start_ys[i] = origins[first + i, 1]
        for _ in range(iterations):
            for row in (xs, ys):
                row[0], row[1], row[count + 2], row[count + 3] = row[count], row[count + 1], row[2], row[3]
            _sample(xs, ys, count, u, v, tones, np.float32(left), np.float32(top), samples)
            _find_moves(xs, ys, start_xs, start_ys, count, gains[first:], samples, weights, moves)
            for i in range(count):
                xs[i + 2], ys[i + 2] = start_xs[i] + moves[0, i], start_ys[i] + moves[1, i]
        for i in range(count):
            refined[first + i, 0], refined[first + i, 1] = xs[i + 2], ys[i + 2]
    return refined


@jit
def _sample(
    xs: Array, ys: Array, count: int, u: Array, v: Array, tones: Array, left: Array, top: Array, out: Array
) -> None:
    last_row, last_column, zero = np.uint32(u.shape[0] - 1), np.uint32(u.shape[1] - 1), np.float32(0)
    for i in range(count):
        x, y = (
            min(max(xs[i + 2] - left, zero), np.float32(last_column)),
            min(max(ys[i + 2] - top, zero), np.float32(last_row)),
        )
        column, row = np.uint32(x), np.uint32(y)
        cell = (row, min(np.uint32(row + 1), last_row), column, min(np.uint32(column + 1), last_column))
        tx, ty = x - np.float32(column), y - np.float32(row)
        out[0, i], out[1, i], out[2, i] = _blend(u, cell, tx, ty), _blend(v, cell, tx, ty), _blend(tones, cell, tx, ty)


@jit
def _blend(image: Array, cell: tuple[int, int, int, int], tx: Array, ty: Array) -> Array:
    row, below, column, right = cell
    a, b = np.float32(image[row, column]), np.float32(image[row, right])
    c, d = np.float32(image[below, column]), np.float32(image[below, right])
    upper, lower = a + tx * (b - a), c + tx * (d - c)
    return upper + ty * (lower - upper)


@jit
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
