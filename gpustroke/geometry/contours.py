"""The borders of a mask, as closed curves."""

from dataclasses import dataclass

import numpy as np

from gpustroke.backend.jit import jit
from gpustroke.imaging.components import Components
from gpustroke.records import Curves

_OUTWARD = np.array([(-1, 0), (0, 1), (1, 0), (0, -1)])
_TRACED = 2


@dataclass(frozen=True)
class Contours:
    """A point between each ink pixel and each paper pixel beside it.

    A component's outer border comes before its holes, and runs anticlockwise on the screen. `pixels`
    holds each point's ink pixel, as x, y.
    """

    curves: Curves
    components: np.ndarray
    pixels: np.ndarray


def trace_contours(mask: np.ndarray, components: Components) -> Contours:
    """Follow every border of a host mask, whose 8-connected `components` are given."""
    padded = np.pad(mask, 1).view(np.uint8)
    count = 2 * len(components.runs) + np.count_nonzero(padded[1:] != padded[:-1])
    points, pixels = np.empty((count, 2), np.float32), np.empty((count, 2), np.int32)
    offsets, first_runs = _trace(padded.ravel(), padded.shape[1], components.runs, points, pixels)
    return Contours(Curves(points, offsets), components.labels[first_runs], pixels)


@jit
def _trace(
    flat: np.ndarray, stride: int, runs: np.ndarray, points: np.ndarray, pixels: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Every border passes the left end of some run, so those are the places to start from."""
    offsets, first_runs = np.zeros(len(runs) + 1, np.int64), np.empty(len(runs), np.int64)
    found = count = 0
    for run in range(len(runs)):
        x, y, side = np.int64(runs[run, 1]), np.int64(runs[run, 0]), 0
        if flat[(y + 1) * stride + x + 1] == _TRACED:
            continue
        while True:
            pixel = (y + 1) * stride + x + 1
            if side == 0:
                if flat[pixel] == _TRACED:
                    break
                flat[pixel] = _TRACED
            out_x, out_y = _OUTWARD[side, 0], _OUTWARD[side, 1]
            points[count, 0], points[count, 1] = x + out_x / 2, y + out_y / 2
            pixels[count, 0], pixels[count, 1] = x, y
            count += 1
            ahead = pixel + out_y - out_x * stride
            if flat[ahead + out_x + out_y * stride]:
                x, y, side = x + out_y + out_x, y - out_x + out_y, (side + 3) & 3
            elif flat[ahead]:
                x, y = x + out_y, y - out_x
            else:
                side = (side + 1) & 3
        first_runs[found], offsets[found + 1] = run, count
        found += 1
    return offsets[: found + 1].copy(), first_runs[:found].copy()
