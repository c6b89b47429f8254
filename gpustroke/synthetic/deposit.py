"""Drags a simulated tool along a path, and works out what it leaves on the paper."""

import cv2
import numpy as np

from gpustroke.backend.jit import jit
from gpustroke.synthetic.canvas import smooth_noise
from gpustroke.synthetic.implements import Implement

_STEP = 0.7  # px between two imprints of the nib
_REACH = 8  # px around the nib in which its border may wander


def draw_stroke(
    ink: np.ndarray, mask: np.ndarray, path: np.ndarray, tool: Implement, nib_angle: float, rng: np.random.Generator
) -> None:
    """Add a stroke to `ink` (0 to 1), and the area that the tool touched to `mask`. `path` is complex, x + iy."""
    ways = np.concatenate([[0], np.cumsum(abs(np.diff(path)))])
    even = np.arange(0, ways[-1], _STEP)
    path, pressure = np.interp(even, ways, path), _pressure(even / tool.width, tool, rng)
    rests = np.exp(-((even / tool.width) ** 2) * 2) + np.exp(-(((even[-1] - even) / tool.width) ** 2) * 2)
    radii = tool.width / 2 * np.maximum(1 + tool.give * (pressure - 1), 0.06) * (1 + 0.4 * tool.pool * rests)

    margin = int(radii.max() * 1.5) + 2 * _REACH
    left, top = max(int(path.real.min()) - margin, 0), max(int(path.imag.min()) - margin, 0)
    window = np.s_[top : int(path.imag.max()) + margin, left : int(path.real.max()) + margin]
    depth, station, side = _sweep(
        ink[window].shape, path - complex(left, top), radii, np.exp(-1j * nib_angle), tool.thickness, tool.squareness
    )
    depth = depth + tool.roughness * smooth_noise(depth.shape, tool.grain * 1.5, rng)
    streaks = _streaks(side, station / len(path), rng)
    if tool.tooth:
        left_behind = _dry(tool, depth / radii[station], pressure[station], streaks, rng)
    else:
        left_behind = _fluid(tool, depth, station / len(path), side, streaks) * (1 + tool.pool * rests[station])
    ink[window] = 1 - (1 - ink[window]) * (1 - (tool.darkness * left_behind).clip(0, 0.97))
    mask[window] |= depth > 0


def _pressure(ways: np.ndarray, tool: Implement, rng: np.random.Generator) -> np.ndarray:
    """About 1 in the body. A hand lands more abruptly than it lifts."""
    landing, lifting = tool.attack * rng.uniform(0.4, 0.8), tool.attack * rng.uniform(0.8, 1.4)
    envelope = np.minimum(ways / landing, 1) * np.minimum((ways[-1] - ways) / lifting, 1)
    tremor = smooth_noise((1, len(ways)), 3 * tool.width / _STEP, rng)[0]
    return np.sin(envelope * np.pi / 2) * rng.uniform(0.88, 1.12) * (1 + 0.07 * tremor)


@jit
def _sweep(
    shape: tuple[int, int], path: np.ndarray, radii: np.ndarray, turn: complex, thickness: float, squareness: float
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For each pixel: how deep in px it lay under the nib, the nearest station, and its side (-1 to 1) of the path."""
    depth, nearest = np.full(shape, -4.0 * _REACH), np.full(shape, np.inf)
    station, side = np.zeros(shape, np.int64), np.zeros(shape)
    angles = np.linspace(0, np.pi / 2, 257)
    outline = (np.cos(angles) ** squareness + (np.sin(angles) / thickness) ** squareness) ** (-1 / squareness)
    # By the share of y in |x| + |y|, which spares an arc tangent for each pixel.
    outline = np.interp(np.linspace(0, 1, 257), np.sin(angles) / (np.sin(angles) + np.cos(angles)), outline)
    for k in range(len(path)):
        heading, reach = path[min(k + 1, len(path) - 1)] - path[max(k - 1, 0)], int(radii[k] * 1.1) + _REACH
        back = heading.conjugate() / (abs(heading) * radii[k] + 1e-9)
        for y in range(max(int(path[k].imag) - reach, 0), min(int(path[k].imag) + reach + 1, shape[0])):
            for x in range(max(int(path[k].real) - reach, 0), min(int(path[k].real) + reach + 1, shape[1])):
                offset = complex(x, y) - path[k]
                local, distance = offset * turn, np.sqrt(offset.real**2 + offset.imag**2)
                bearing = int(256 * abs(local.imag) / (abs(local.real) + abs(local.imag) + 1e-9) + 0.5)
                depth[y, x] = max(depth[y, x], radii[k] * outline[bearing] - distance)
                if distance < nearest[y, x]:
                    nearest[y, x], station[y, x], side[y, x] = distance, k, (offset * back).imag
    return depth, station, side


def _streaks(side: np.ndarray, progress: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Noise of unit spread that changes quickly across the stroke and slowly along it."""
    hairs = rng.normal(size=(5, 20)).astype(np.float32)
    across, along = (side * 6 + 9.5).astype(np.float32), (progress * 4).astype(np.float32)
    return cv2.remap(hairs, across, along, cv2.INTER_CUBIC, borderMode=cv2.BORDER_REFLECT)


def _fluid(
    tool: Implement, depth: np.ndarray, progress: np.ndarray, side: np.ndarray, streaks: np.ndarray
) -> np.ndarray:
    """As the ink runs out the stroke pales, and its streaks and the slit's track show more."""
    dryness = 0.3 + progress**2
    film = 1 - tool.drain * progress**1.5 - tool.bristles * dryness * np.maximum(streaks, 0)
    film -= tool.slit * (0.5 + progress / 2) * np.exp(-((side / 0.16) ** 2))
    film += tool.rim * (np.exp(-np.maximum(depth, 0) / 3) - 0.5)
    return (depth + 0.5).clip(0, 1) * film.clip(0)


def _dry(
    tool: Implement, depth: np.ndarray, pressure: np.ndarray, streaks: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """Pigment catches on the paper's peaks, and reaches its valleys only under pressure. `depth` is in half widths."""
    relief = 0.85 * smooth_noise(depth.shape, tool.grain, rng) + 0.5 * smooth_noise(depth.shape, 2.5 * tool.grain, rng)
    contact = (depth / tool.falloff + 0.3).clip(0, 1) * (0.55 + 0.45 * pressure)
    caught = (contact * (1 + tool.bristles * streaks) + 0.45 * tool.tooth * (relief - 0.4)).clip(0, 1)
    caught = (caught * np.minimum(4 * contact, 1)).astype(np.float32)
    return np.maximum(caught, 2 * tool.dust * cv2.GaussianBlur(caught, (0, 0), tool.width / 5))
