"""Draws closed contours onto the edges of the image, in its gradient vector flow."""

import numpy as np

from gpustroke.backend import kernels
from gpustroke.backend.arrays import Array, namespace, to_host
from gpustroke.backend.jit import jit
from gpustroke.config.strokes import SnakeSettings
from gpustroke.imaging.flow import gvf
from gpustroke.records import Curves

# With this gain a point covers about a quarter of its way to a sharp edge in each step.
_GAIN = 1.0
_WEAKEST_EDGE = 8


def refine_contours(contours: Curves, edges: Array, tones: Array, settings: SnakeSettings) -> Curves:
    """Run one snake for each contour, all at once, on the device of the 8-bit edge map.

    The field moves a point along its normal only. Dividing by the edge's strength at the start makes
    faint and dark ink settle equally fast. On a stroke under 4 px wide the field has one ridge for both
    borders; a pressure towards the middle value of `tones` keeps them apart.
    """
    if not settings.iterations or not len(contours):
        return contours
    xp, (height, width) = namespace(edges), edges.shape
    u, v = gvf(edges, settings.mu, settings.gvf_iterations, maximum=255)
    origins = xp.asarray(contours.points)
    columns, rows = (origins[:, axis].astype(np.int32) for axis in (0, 1))
    strengths = xp.maximum(edges[rows, columns], _WEAKEST_EDGE).astype(np.float32)
    gains = np.float32(_GAIN * 255) / strengths
    links, count = xp.asarray(_links(contours)), len(origins)
    weights = tuple(
        np.float32(value) for value in (settings.pressure / 255, settings.tension, settings.rigidity, settings.reach)
    )
    old, new = origins.copy(), xp.empty_like(origins)
    if not kernels.takes(edges):
        _snake_cpu(old, new, origins, links, gains, u, v, tones, contours.offsets, settings.iterations, *weights)
        return contours.with_points(new if settings.iterations % 2 else old)
    for _ in range(settings.iterations):
        arguments = (old, new, origins, links, gains, u, v, tones, count, height, width, *weights)
        kernels.launch("snake.snake_step", (kernels.blocks(count),), (kernels.THREADS,), *arguments)
        old, new = new, old
    return contours.with_points(to_host(old))


def _links(contours: Curves) -> np.ndarray:
    links = np.empty((len(contours.points), 2), np.int32)
    links[:, 0], links[:, 1] = np.arange(-1, len(links) - 1), np.arange(1, len(links) + 1)
    first, last = contours.end_indices.T
    links[first, 0], links[last, 1] = last, first
    return links


@jit
def _snake_cpu(
    old: Array,
    new: Array,
    origins: Array,
    links: Array,
    gains: Array,
    u: Array,
    v: Array,
    tones: Array,
    offsets: Array,
    iterations: int,
    pressure: float,
    tension: float,
    rigidity: float,
    reach: float,
) -> None:
    """One contour is finished before the next begins, which keeps its part of the field in the cache."""
    four, one = np.float32(4), np.float32(1)
    for contour in range(len(offsets) - 1):
        for step in range(iterations):
            now, after = (new, old) if step % 2 else (old, new)
            for i in range(np.uint64(offsets[contour]), np.uint64(offsets[contour + 1])):
                a, b = np.uint32(links[i, 0]), np.uint32(links[i, 1])
                aa, bb = np.uint32(links[a, 0]), np.uint32(links[b, 1])
                x, y = now[i, 0], now[i, 1]
                fx, fy, tone = _images_at(u, v, tones, x, y)
                nx, ny = now[aa, 1] - now[bb, 1], now[bb, 0] - now[aa, 0]
                inverse = one / np.sqrt(nx * nx + ny * ny + np.float32(1e-6))
                push = (gains[i] * (fx * nx + fy * ny) * inverse + pressure * (tone - np.float32(127.5))) * inverse
                near_x, near_y = (now[a, 0] - x) + (now[b, 0] - x), (now[a, 1] - y) + (now[b, 1] - y)
                far_x, far_y = (now[aa, 0] - x) + (now[bb, 0] - x), (now[aa, 1] - y) + (now[bb, 1] - y)
                dx = (x - origins[i, 0]) + (push * nx + (tension * near_x + rigidity * (four * near_x - far_x)))
                dy = (y - origins[i, 1]) + (push * ny + (tension * near_y + rigidity * (four * near_y - far_y)))
                squared = dx * dx + dy * dy
                allowed = reach / np.sqrt(squared) if squared > reach * reach else one
                after[i, 0], after[i, 1] = origins[i, 0] + dx * allowed, origins[i, 1] + dy * allowed


@jit
def _images_at(u: Array, v: Array, tones: Array, x: Array, y: Array) -> tuple[float, float, float]:
    last_row, last_column = np.uint32(u.shape[0] - 1), np.uint32(u.shape[1] - 1)
    x, y = (
        min(max(x, np.float32(0)), np.float32(last_column)),
        min(max(y, np.float32(0)), np.float32(last_row)),
    )
    left, top = np.uint32(x), np.uint32(y)
    right, bottom = min(np.uint32(left + 1), last_column), min(np.uint32(top + 1), last_row)
    tx, ty = x - np.float32(left), y - np.float32(top)
    return (
        _mix(_mix(u[top, left], u[top, right], tx), _mix(u[bottom, left], u[bottom, right], tx), ty),
        _mix(_mix(v[top, left], v[top, right], tx), _mix(v[bottom, left], v[bottom, right], tx), ty),
        _mix(_mix(tones[top, left], tones[top, right], tx), _mix(tones[bottom, left], tones[bottom, right], tx), ty),
    )


@jit
def _mix(first: Array, second: Array, share: float) -> Array:
    return np.float32(first) + share * (np.float32(second) - np.float32(first))
