"""The edge map that the ink finder and the snake share."""

import numpy as np

from gpustroke.backend import kernels
from gpustroke.backend.arrays import Array, namespace, on_gpu, plane
from gpustroke.backend.jit import jit


def edge_strength(image: Array) -> Array:
    """Four times the Sobel slope of an 8-bit image, in grey levels a pixel, as bytes."""
    image = plane(image, np.uint8, "image")
    strength, (height, width) = namespace(image).empty_like(image), image.shape
    if on_gpu(image):
        grid = (height, kernels.blocks(width))
        kernels.launch("edges.edge_strength", grid, (kernels.THREADS,), image, strength, height, width)
    else:
        _edge_strength_cpu(image, strength)
    return strength


@jit
def _edge_strength_cpu(image: np.ndarray, strength: np.ndarray) -> None:
    height, width = image.shape
    sums, changes = np.empty(width + 2, np.float32), np.empty(width + 2, np.float32)
    two, half = np.float32(2), np.float32(0.5)
    for y in range(height):
        above, row, below, out = image[max(y - 1, 0)], image[y], image[min(y + 1, height - 1)], strength[y]
        for x in range(width):
            sums[x + 1] = np.float32(above[x]) + two * np.float32(row[x]) + np.float32(below[x])
            changes[x + 1] = np.float32(below[x]) - np.float32(above[x])
        sums[0], sums[-1], changes[0], changes[-1] = sums[1], sums[-2], changes[1], changes[-2]
        for x in range(width):
            gx, gy = sums[x + 2] - sums[x], changes[x] + two * changes[x + 1] + changes[x + 2]
            out[x] = min(np.int32(np.sqrt(gx * gx + gy * gy) * half + half), np.int32(255))
