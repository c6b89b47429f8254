"""Each kernel in plain NumPy, written for reading and not for speed."""

import numpy as np
from scipy import ndimage


def gvf(edge_map, mu, iterations, maximum=None):
    def around(image):
        p = np.pad(image, 1, mode="edge")
        return p[1:-1, :-2], p[1:-1, 2:], p[:-2, 1:-1], p[2:, 1:-1]

    west, east, north, south = around(edge_map.astype(float) / (maximum or edge_map.max() or 1))
    fx, fy = (east - west) / 2, (south - north) / 2
    weight, u, v = fx**2 + fy**2, fx, fy
    for _ in range(iterations):
        u = u + mu * (sum(around(u)) - 4 * u) - weight * (u - fx)
        v = v + mu * (sum(around(v)) - 4 * v) - weight * (v - fy)
    return u, v


def _clockwise_from_north(mask):
    p = np.pad(mask, 1).astype(int)
    return [
        p[:-2, 1:-1],
        p[:-2, 2:],
        p[1:-1, 2:],
        p[2:, 2:],
        p[2:, 1:-1],
        p[2:, :-2],
        p[1:-1, :-2],
        p[:-2, :-2],
    ]


def _zhang_suen(ring, second):
    n, _, e, _, s, _, w, _ = ring
    rises = sum((1 - a) * b for a, b in zip(ring, ring[1:] + ring[:1], strict=True))
    sheltered = n * e * w + n * s * w if second else n * e * s + e * s * w
    return (sum(ring) >= 2) & (sum(ring) <= 6) & (rises == 1) & (sheltered == 0)


def _guo_hall(ring, second):
    x = [ring[(2 - i) % 8] for i in range(9)]
    crossings = sum((1 - x[i]) & (x[i + 1] | x[i + 2]) for i in (0, 2, 4, 6))
    least = np.minimum(sum(x[i] | x[i - 1] for i in (1, 3, 5, 7)), sum(x[i] | x[i + 1] for i in (1, 3, 5, 7)))
    sheltered = (x[5] | x[6] | (1 - x[3])) & x[4] if second else (x[1] | x[2] | (1 - x[7])) & x[0]
    return (crossings == 1) & (least >= 2) & (least <= 3) & (sheltered == 0)


def thin(mask, method):
    rule = {"zhang-suen": _zhang_suen, "guo-hall": _guo_hall}[method]
    while True:
        before = mask
        for second in (False, True):
            mask = mask & ~rule(_clockwise_from_north(mask), second)
        if (mask == before).all():
            return mask


def nearest_zeros(mask):
    """By trying every zero, leftmost first and then from the top."""
    zeros = np.argwhere(~mask.T)[:, ::-1]
    pixels = np.indices(mask.shape).reshape(2, -1).T
    squared = ((pixels[:, None] - zeros[None]) ** 2).sum(axis=2)
    return np.sqrt(squared.min(axis=1)).reshape(mask.shape), zeros[squared.argmin(axis=1)].T.reshape(2, *mask.shape)


def snake(contour, edges, tones, settings):
    u, v = gvf(edges, settings.mu, settings.gvf_iterations, 255)
    columns, rows = contour.astype(int).T
    gains, points = 255 / np.maximum(edges[rows, columns], 8), contour.astype(float)
    for _ in range(settings.iterations):
        a, b, aa, bb = (np.roll(points, shift, axis=0) for shift in (1, -1, 2, -2))
        sampled = [ndimage.map_coordinates(f, points.T[::-1], order=1, mode="nearest") for f in (u, v, tones / 255)]
        normals = (bb - aa)[:, ::-1] * [-1, 1]
        normals /= np.sqrt((normals**2).sum(axis=1, keepdims=True) + 1e-6)
        pushes = gains * (np.transpose(sampled[:2]) * normals).sum(axis=1) + settings.pressure * (sampled[2] - 0.5)
        second, fourth = a + b - 2 * points, aa + bb - 4 * (a + b) + 6 * points
        moved = points - contour + pushes[:, None] * normals + settings.tension * second - settings.rigidity * fourth
        points = contour + moved / np.maximum(np.linalg.norm(moved, axis=1) / settings.reach, 1)[:, None]
    return points
