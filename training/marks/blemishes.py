"""What may lie on a page and is no reader's mark. Each darkens `light`, a square of RGB floats, in place."""

import cv2
import numpy as np

from gpustroke.marks.chances import LETTER_PX
from gpustroke.synthetic.canvas import smooth_noise

_FOXING = np.array([0.4, 0.68, 1.0], np.float32)
_RED = np.array([0.35, 1.0, 1.0], np.float32)


def show_through(light: np.ndarray, cover: np.ndarray, rng: np.random.Generator) -> None:
    blurred = cv2.GaussianBlur(cover[:, ::-1], (0, 0), rng.uniform(0.7, 1.6))
    _darken(light, blurred * rng.uniform(0.05, 0.3), 1 + rng.uniform(0, 0.8) * (_FOXING - 1))


def stains(light: np.ndarray, rng: np.random.Generator) -> None:
    """Spots of foxing, a mottle of dirt, or the rim that water leaves."""
    shape = light.shape[:2]
    kind = rng.choice(["spots", "mottle", "tide"], p=[0.35, 0.4, 0.25])
    if kind == "spots":
        spots = smooth_noise(shape, rng.uniform(5, 20), rng) + 0.3 * smooth_noise(shape, 3, rng)
        cover = (0.3 * (spots - rng.uniform(1.2, 2.4))).clip(0, 0.45)
    elif kind == "mottle":
        patches = (smooth_noise(shape, rng.uniform(8, 35), rng) - rng.uniform(0, 1.5)).clip(0, 1)
        specks = smooth_noise(shape, rng.uniform(1.5, 3), rng) + smooth_noise(shape, rng.uniform(3, 7), rng)
        cover = (patches * (1 + rng.uniform(0.2, 0.6) * specks) * rng.uniform(0.06, 0.25)).clip(0, 0.6)
    else:
        depth = smooth_noise(shape, 90, rng) + 0.06 * smooth_noise(shape, 8, rng)
        cover = (depth * 40).clip(0, 1) * (0.3 + np.exp(-np.abs(depth) * rng.uniform(5, 15))) * rng.uniform(0.05, 0.22)
    _darken(light, cover, _FOXING if rng.random() < 0.6 else np.ones(3))


def bed(light: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """The scanner's bed along one side, beyond the edges of a few other leaves. Returns where they lie."""
    side = len(light)
    rim = rng.uniform(2, 50) + rng.normal(0, 0.015) * np.arange(side) + 0.5 * smooth_noise((1, side), 30, rng)
    depth = np.rot90(rim - np.arange(side)[:, None], rng.integers(4))
    leaves = np.exp(-((depth[..., None] + rng.uniform(0, 9, rng.integers(3))) ** 2)).sum(axis=2)
    _darken(light, np.maximum(depth.clip(0, 1) * rng.uniform(0.5, 0.92), leaves * rng.uniform(0.1, 0.3)), np.ones(3))
    return depth > -10


def ruling(light: np.ndarray, rng: np.random.Generator) -> None:
    """Straight lines right across: ruled in lead or red, printed, or the shadows of folds and of other leaves."""
    side, slope = len(light), rng.normal(0, 0.012)
    across = np.arange(side, dtype=np.float32)[:, None] + slope * np.arange(side, dtype=np.float32)
    kind = rng.choice(["ruled", "lined", "printed", "edge"], p=[0.3, 0.2, 0.2, 0.3])
    offsets = across - rng.uniform(0, side)
    width, depth, colour = rng.uniform(0.45, 0.7), rng.uniform(0.04, 0.2), _RED if rng.random() < 0.6 else np.ones(3)
    if kind == "lined":
        pitch = LETTER_PX * rng.uniform(1.6, 2.8)
        offsets = (offsets + pitch / 2) % pitch - pitch / 2
    elif kind == "printed":
        width, depth, colour = rng.uniform(0.6, 1.3), rng.uniform(0.5, 0.85), np.ones(3)
    elif kind == "edge":
        offsets = offsets + rng.uniform(0, 0.8) * smooth_noise((1, side), rng.uniform(8, 50), rng)
        width, depth, colour = rng.uniform(0.5, 1.5), rng.uniform(0.05, 0.3), 1 + rng.uniform(0, 0.6) * (_FOXING - 1)
    cover = depth * np.exp(-((offsets / width) ** 2))
    if kind == "edge":
        cover += (offsets * rng.choice([-1, 1])).clip(0, 1) * rng.uniform(0.08, 0.3)
    _darken(light, cover.T if kind != "lined" and rng.random() < 0.65 else cover, colour)


def _darken(light: np.ndarray, cover: np.ndarray, colour: np.ndarray) -> None:
    light *= cv2.merge([1 - cover.astype(np.float32) * float(share) for share in colour])
