"""Splits an image into structure, texture and noise, after Aujol and Chambolle (2005), on either device."""

from typing import NamedTuple

import numpy as np

from gpustroke.backend import kernels
from gpustroke.backend.arrays import Array, namespace, on_gpu, plane
from gpustroke.backend.jit import jit

_STEP = np.float32(0.2)
_ROUNDS, _STEPS_A_ROUND = 8, 10
_WAVELET_LEVELS = 2


class Layers(NamedTuple):
    """They add up to the image, but for a small rest."""

    structure: Array
    texture: Array
    noise: Array


def decompose(image: Array, texture_weight: float = 90.0, noise_level: float = 6.0, rest: float = 8.0) -> Layers:
    """The three layers of an (H, W) image, as float32. All weights are in its grey levels.

    A line `w` pixels wide goes to the texture if its contrast is under about 2 * `texture_weight` / `w`.
    """
    image = plane(image, np.float32, "image")
    xp = namespace(image)
    structure, texture, noise = image, xp.zeros_like(image), xp.zeros_like(image)
    textures, rests = Projector(image, texture_weight), Projector(image, rest)
    for turn in range(_ROUNDS):
        # The first round starts from no structure, or the texture would grow by only `rest` in each.
        texture = textures(image - noise - (structure if turn else 0), _STEPS_A_ROUND * (1 if turn else 6))
        structure = image - texture - noise
        structure -= rests(structure, _STEPS_A_ROUND)
        noise = small_wavelets(image - structure - texture, noise_level)
    return Layers(structure, texture, noise)


class Projector:
    """Projects on the images whose G norm is at most `radius`, by Chambolle's method. Each call goes on from the last.

    What the projection leaves of an image is its total variation denoising with that weight.
    """

    def __init__(self, like: Array, radius: float) -> None:
        self.dual, self.radius = namespace(like).zeros((2, *like.shape), np.float32), np.float32(radius)

    def __call__(self, image: Array, steps: int) -> Array:
        scaled, (height, width) = image / self.radius, image.shape
        if on_gpu(scaled):
            spare, grid = namespace(image).empty_like(self.dual), (kernels.blocks(image.size),)
            for _ in range(steps):
                arguments = (scaled, self.dual, spare, _STEP, height, width)
                kernels.launch("variation.dual_step", grid, (kernels.THREADS,), *arguments)
                self.dual, spare = spare, self.dual
        else:
            _dual_steps_cpu(scaled.ravel(), self.dual[0].ravel(), self.dual[1].ravel(), width, steps)
        divergence = self.dual[0] + self.dual[1]
        divergence[:, 1:] -= self.dual[0, :, :-1]
        divergence[1:] -= self.dual[1, :-1]
        return self.radius * divergence


@jit
def _dual_steps_cpu(image: np.ndarray, along: np.ndarray, down: np.ndarray, width: int, steps: int) -> None:
    """On flat arrays, in long loops. `along` is 0 in the last column, so no row reads anything from the one before."""
    size, one = len(image), np.float32(1)
    residual, has_east = np.empty(size + width, np.float32), np.full(size, _STEP)
    has_east[width - 1 :: width] = 0
    east, south = residual[1:], residual[width:]
    for _ in range(steps):
        for at in range(width):
            residual[at] = along[at] - (along[at - 1] if at else np.float32(0)) + down[at] - image[at]
        own_along, west, own_down, own_image = along[width:], along[width - 1 :], down[width:], image[width:]
        for at in range(size - width):
            south[at] = (own_along[at] - west[at]) + (own_down[at] - down[at]) - own_image[at]
        for at in range(size - width, size):
            south[at] = residual[at]
        for at in range(size):
            px = along[at] + has_east[at] * (east[at] - residual[at])
            py = down[at] + _STEP * (south[at] - residual[at])
            shrink = one / max(one, np.sqrt(px * px + py * py))
            along[at], down[at] = px * shrink, py * shrink


def small_wavelets(image: Array, limit: float, levels: int = _WAVELET_LEVELS) -> Array:
    """What soft thresholding of the Haar details at `limit` would take away."""
    xp, (height, width) = namespace(image), image.shape
    even = xp.pad(image, ((0, height % 2), (0, width % 2)), mode="edge") if height % 2 or width % 2 else image
    mean, *details = _haar(even[::2, ::2], even[::2, 1::2], even[1::2, ::2], even[1::2, 1::2])
    coarse = small_wavelets(mean, limit, levels - 1) if levels > 1 else xp.zeros_like(mean)
    result, parts = xp.empty_like(even), _haar(coarse, *(detail.clip(-limit, limit) for detail in details))
    result[::2, ::2], result[::2, 1::2], result[1::2, ::2], result[1::2, 1::2] = parts
    return result[:height, :width]


def _haar(a: Array, b: Array, c: Array, d: Array) -> tuple[Array, Array, Array, Array]:
    """Its own inverse."""
    top, top_change, bottom, bottom_change = (a + b) / 2, (a - b) / 2, (c + d) / 2, (c - d) / 2
    return top + bottom, top_change + bottom_change, top - bottom, top_change - bottom_change
