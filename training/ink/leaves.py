"""Makes leaves with a known truth: cut from real pages, or simulated."""

from dataclasses import dataclass, replace
from typing import Any

import cv2
import numpy as np
from numpy.random import Generator
from scipy.interpolate import make_interp_spline

from gpustroke.synthetic.canvas import smooth_noise
from gpustroke.synthetic.deposit import draw_stroke
from gpustroke.synthetic.implements import IMPLEMENTS
from training.ink.sources import UNKNOWN, Source, Sources

# Shares of a stroke's darkness: where people who label writing draw its border, and where the border truly is.
_BORDER, _TRUE_BORDER = 0.37, 0.48


@dataclass
class Leaf:
    """Square float32 images. `truth` is the share of ink in each pixel, and counts where `known` is 1.

    `width` is the usual stroke's in px, and `contrast` the share of the light that it takes.
    """

    grey: np.ndarray
    truth: np.ndarray
    known: np.ndarray
    width: float
    contrast: float

    @property
    def side(self) -> int:
        return len(self.grey)

    def write(self, shapes: np.ndarray, darkness: np.ndarray | float, blur: float, border: float = _BORDER) -> None:
        """Add ink where `shapes` (0 to 1) has it."""
        seen = blurred(shapes, blur)
        self.grey *= 1 - np.clip(darkness * seen, 0, 1)
        peaks = cv2.dilate(seen, np.ones((2 * round(blur) + 3,) * 2, np.uint8))
        is_ink = seen > np.maximum(border * peaks, 0.12)
        self.truth = np.maximum(self.truth, is_ink)
        self.known = np.maximum(self.known, is_ink)


def between(low: float, high: float, rng: Generator) -> float:
    """Even on a logarithmic scale."""
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))


def pick(items: list[Any], rng: Generator) -> Any:
    return items[rng.integers(len(items))]


def blurred(image: np.ndarray, sigma: float) -> np.ndarray:
    if sigma < 6:
        return cv2.GaussianBlur(image, (2 * int(2.5 * sigma) + 3,) * 2, sigma)
    return cv2.stackBlur(image, (2 * round(2.4 * sigma) - 1,) * 2)


def patches(side: int, size: float, rng: Generator, steepness: float = 2) -> np.ndarray:
    """From 0 to 1, in patches of about `size` px."""
    return (0.5 + steepness / 4 * (smooth_noise((side, side), size, rng) + rng.normal(0, 0.5))).clip(0, 1)


def _cut(images: list[np.ndarray], centre: np.ndarray, zoom: float, angle: float, side: int) -> list[np.ndarray]:
    """The same turned square from each image, as float32. An image that is too small is mirrored."""
    # Interpolation alone would skip pixels, so a reduction is left to area means.
    size = round(side / min(zoom, 1))
    turn = cv2.getRotationMatrix2D(centre.tolist(), angle, max(zoom, 1))
    turn[:, 2] = np.rint(turn[:, 2] + size / 2 - centre)
    cuts = (cv2.warpAffine(image, turn, (size, size), borderMode=cv2.BORDER_REFLECT) for image in images)
    return [cv2.resize(cut, (side, side), interpolation=cv2.INTER_AREA).astype(np.float32) for cut in cuts]


def _centre(source: Source, span: float, rng: Generator) -> np.ndarray:
    size = np.array(source.grey.shape[::-1])
    inset = np.minimum(0.35 * span, size / 2)
    return rng.uniform(inset, size - inset)


def real_leaf(source: Source, width: float, side: int, rng: Generator) -> Leaf:
    zoom = float(np.clip(width / source.stroke_width, 0.35, 1.8))
    angle = pick([0, 0, rng.normal(0, 4), rng.uniform(0, 90)], rng)
    centre = _centre(source, side / zoom, rng)
    is_ink, is_known = (source.truth == 255).view(np.uint8), (source.truth != UNKNOWN).view(np.uint8)
    grey, truth, known = _cut([source.grey, is_ink * 255, is_known * 255], centre, zoom, angle, side)
    inked = grey[truth > 200]
    contrast = 1 - np.quantile(inked[::5], 0.3) / max(np.quantile(grey[::4, ::4], 0.6), 1) if len(inked) > 500 else 0.5
    truth = (truth / known.clip(1)).clip(0, 1)
    return Leaf(grey, truth, np.float32(known > 150), zoom * source.stroke_width, np.clip(contrast, 0.15, 1))


def lettering(sources: Sources, width: float, side: int, rng: Generator) -> np.ndarray:
    """The shapes of some writing with strokes about that wide, from 0 to 1."""
    if rng.random() < 0.12:
        return _print(width, side, rng)
    source = pick(sources.shapes, rng)
    zoom = max(width / source.stroke_width, 0.3)
    [shapes] = _cut([source.truth], _centre(source, side / zoom, rng), zoom, rng.normal(0, 2), side)
    # An enlarged mask has steps and soft edges, which real ink has not.
    return (0.5 + zoom * (blurred(shapes / 255, 0.5 * zoom) - 0.5)).clip(0, 1) if zoom > 1 else shapes / 255


def _print(width: float, side: int, rng: Generator) -> np.ndarray:
    canvas = np.zeros((side, side), np.uint8)
    size = width * rng.uniform(0.2, 0.45)
    font = int(rng.integers(8))
    for row in np.arange(0, side, size * rng.uniform(28, 45)):
        text = "".join(rng.choice(list("aabcdeefghiiklmnoopqrstuvxyABEGHMRT147.,;    "), 120))
        cv2.putText(canvas, text, (0, int(row)), font, size, 255, max(1, round(0.6 * width)), cv2.LINE_AA)
    return canvas / np.float32(255)


def bare_leaf(width: float, side: int, rng: Generator) -> Leaf:
    nothing = np.zeros((side, side), np.float32)
    return Leaf(nothing + rng.uniform(130, 255), nothing, nothing + 1, width, rng.uniform(0.2, 0.97))


def lens(width: float, rng: Generator) -> float:
    """The blur of a scan that is in focus, in px."""
    return rng.uniform(0.3, max(1.0, 0.16 * width))


def written_leaf(sources: Sources, width: float, side: int, rng: Generator, is_heading: bool = False) -> Leaf:
    leaf = bare_leaf(width, side, rng)
    shapes = lettering(sources, width, side, rng)
    if is_heading:
        top = rng.integers(side * 3 // 4)
        shapes[:top] = shapes[top + round(width * rng.uniform(7, 16)) :] = 0
    elif rng.random() < 0.3:
        shapes *= block(side, rng)
    # A pen runs dry, and ink flakes.
    darkness = 1 - rng.uniform(0, 0.6) * patches(side, width * between(1.5, 8, rng), rng)
    if rng.random() < 0.3:
        darkness *= 1 - rng.uniform(0, 0.5) * patches(side, max(1.5, width * rng.uniform(0.2, 0.6)), rng)
    leaf.write(shapes, leaf.contrast * darkness / darkness.mean(), lens(width, rng))
    return leaf


def block(side: int, rng: Generator) -> np.ndarray:
    """1 in a rectangle, and 0 around it."""
    inside = np.zeros((side, side), np.float32)
    top, left = rng.integers(-side // 3, side * 2 // 3, 2)
    height, width = rng.integers(side * 0.4, side, 2)
    inside[max(top, 0) : top + height, max(left, 0) : left + width] = 1
    return inside


def solids(width: float, side: int, rng: Generator) -> np.ndarray:
    """Large initials, and the black areas of a woodcut."""
    canvas = np.zeros((side, side), np.uint8)
    x, y = rng.integers(side // 8, side * 5 // 8, 2).tolist()
    if rng.random() < 0.3:
        across, down = np.minimum(width * rng.uniform(4, 70, 2), side / 2.8).astype(int)
        canvas[y : y + down, x : x + across] = 255
    else:
        stem = round(width * between(2, 10, rng))
        letter = "".join(rng.choice(list("ABCDEGHILMOPQRST"), rng.integers(1, 4)))
        cv2.putText(canvas, letter, (x, y + 2 * stem), int(rng.integers(5)), stem / 4, 255, stem, cv2.LINE_AA)
    return canvas / np.float32(255)


def _path(side: int, length: float, rng: Generator, is_freehand: bool = False) -> np.ndarray:
    """A straight or a curved line that lies on the leaf, as x + iy."""
    angle = pick([0, rng.uniform(0, np.pi)], rng) + rng.normal(0, 0.03)
    bends = rng.normal(0, pick([0.012 if is_freehand else 0.002, 0.02, 0.15], rng), 4)
    points = (np.linspace(-0.5, 0.5, 4) + 1j * bends) * length * np.exp(1j * angle)
    path = make_interp_spline(np.linspace(0, 1, 4), points)(np.linspace(0, 1, 40))
    path = path + complex(*rng.uniform(0.1, 0.9, 2)) * side
    return path.real.clip(2, side - 3) + 1j * path.imag.clip(2, side - 3)


def pen_lines(width: float, side: int, count: int, rng: Generator, is_freehand: bool = False) -> np.ndarray:
    """Even lines from 0 to 1, alone or as hatching."""
    canvas = np.zeros((2 * side, 2 * side), np.uint8)
    for _ in range(count):
        path = _path(side, side * rng.uniform(0.1, 0.8), rng, is_freehand)
        thickness = max(2, round(2 * width * between(0.6, 1.4, rng)))
        step = 1j * np.exp(1j * np.angle(path[-1] - path[0])) * thickness * rng.uniform(0.8, 2.5)
        for place in range(1 if is_freehand else pick([1, 1, 1, 3, 6], rng)):
            corners = 2 * path + place * step
            cv2.polylines(canvas, [np.int32(16 * np.c_[corners.real, corners.imag])], False, 255, thickness, shift=4)
    return cv2.resize(canvas, (side, side), interpolation=cv2.INTER_AREA) / np.float32(255)


def _bars(width: float, side: int, rng: Generator) -> np.ndarray:
    """Evenly spaced straight lines. With no writing on them, and ends, they are no ruling."""
    canvas = np.zeros((4 * side, 4 * side), np.uint8)
    left, right = (4 * side * rng.uniform([0.05, 0.7], [0.3, 0.95])).astype(int).tolist()
    rise = round(pick([0, rng.normal(0, 0.1)], rng) * (right - left))
    spread = pick([1, 4, 6], rng)
    for y in range(rng.integers(10, side), 4 * side, round(4 * width * between(4, 25, rng))):
        cv2.line(canvas, (left, y), (right, y + rise), 255, max(5, round(4 * width * between(1 / spread, 1.3, rng))))
    return cv2.resize(canvas, (side, side), interpolation=cv2.INTER_AREA) / np.float32(255)


def line_drawing(width: float, side: int, rng: Generator) -> Leaf:
    leaf = bare_leaf(width, side, rng)
    leaf.contrast = between(0.07, 0.2, rng) if rng.random() < 0.45 else rng.uniform(0.2, 0.97)
    blur = min(lens(width, rng), 0.2 * width) if leaf.contrast < 0.2 else lens(width, rng)
    if rng.random() < 0.35:
        leaf.write(_bars(width, side, rng), leaf.contrast, blur * rng.uniform(1, 1.5), _TRUE_BORDER)
        return leaf
    leaf.write(pen_lines(width, side, int(between(2, 16, rng)), rng), leaf.contrast, blur, _TRUE_BORDER)
    # A sketch has light lines under its firm ones.
    for _ in range(rng.integers(5) * (leaf.contrast > 0.35)):
        lines = pen_lines(width * rng.uniform(0.5, 1.3), side, rng.integers(2, 8), rng)
        leaf.write(lines, max(leaf.contrast * rng.uniform(0.2, 0.7), 0.13), blur * rng.uniform(1, 1.6), _TRUE_BORDER)
    return leaf


def tool_drawing(side: int, rng: Generator) -> Leaf:
    """Strokes by one or two of the simulator's tools, half of them dry."""
    dry = [tool for tool in IMPLEMENTS.values() if tool.tooth]
    tools = [pick(pick([dry, list(IMPLEMENTS.values())], rng), rng).specimen(rng) for _ in range(pick([1, 1, 2], rng))]
    if rng.random() < 0.4:
        tools = [
            replace(tool, tooth=tool.tooth * rng.uniform(1, 2.5), grain=tool.grain * rng.uniform(0.7, 1.3))
            for tool in tools
        ]
    leaf = bare_leaf(tools[0].width, side, rng)
    ink, mask = np.zeros_like(leaf.grey), np.zeros(leaf.grey.shape, bool)
    for _ in range(rng.integers(2, 7)):
        draw_stroke(ink, mask, _path(side, rng.uniform(150, 450), rng), pick(tools, rng), rng.uniform(0, np.pi), rng)
    leaf.grey *= 1 - rng.uniform(0.7, 1) * blurred(ink, rng.uniform(0.5, 1.1))
    leaf.truth = np.float32(blurred(np.float32(mask), 1.5) > 0.5)
    leaf.contrast = min(tool.darkness for tool in tools)
    return leaf


def rough_chalk(side: int, rng: Generator) -> Leaf:
    """Strokes that catch only the peaks of a rough paper, and leave up to half of it bare."""
    leaf = bare_leaf(between(12, 34, rng), side, rng)
    leaf.contrast = rng.uniform(0.35, 0.9)
    soft = blurred(pen_lines(leaf.width, side, 1 + rng.integers(3), rng), 0.1 * leaf.width)
    relief = smooth_noise(soft.shape, leaf.width * rng.uniform(0.07, 0.18) + 0.7, rng)
    caught = (0.3 + rng.uniform(0.5, 1.5) * (3.4 * soft - rng.uniform(1.6, 3.2) + relief)).clip(0, 1) * (soft > 0.05)
    leaf.grey *= 1 - leaf.contrast * blurred(caught, rng.uniform(0.5, 1))
    leaf.truth = np.float32(soft > 0.55)
    return leaf
