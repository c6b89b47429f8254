"""What age, use and scanning do to a leaf. Each function changes the leaf in place."""

import cv2
import numpy as np
from numpy.random import Generator

from gpustroke.synthetic.canvas import smooth_noise
from training.ink.leaves import Leaf, between, block, blurred, lens, lettering, patches, pen_lines, pick, solids
from training.ink.sources import Sources


def show_through(leaf: Leaf, sources: Sources, strength: float, softness: float, rng: Generator) -> None:
    """The writing on the other side: the darker it shows, the softer or the patchier it is.

    `strength` scales its darkness, and `softness` is its blur in stroke widths.
    """
    width = leaf.width * rng.uniform(0.7, 1.3)
    shapes = lettering(sources, width, leaf.side, rng)
    if shapes.mean() < 0.08:
        shapes = np.maximum(shapes, lettering(sources, width, leaf.side, rng))
    if rng.random() < 0.15:
        shapes *= block(leaf.side, rng)
    is_written = shapes > 0.5
    if not is_written.any():
        return
    verso = blurred(shapes, np.hypot(softness * width, 0.7))
    soaked = rng.uniform(0, 0.7)
    verso *= 1 - soaked * patches(leaf.side, width * between(0.8, 12, rng), rng)
    verso *= 1 - rng.uniform(0, 0.35) * patches(leaf.side, between(1.5, 4, rng), rng)
    verso = (verso / np.quantile(verso[is_written], 0.85)).clip(0, 1.15)
    verso *= 1 - rng.random() * blurred(leaf.truth, 0.7)
    darkest = min(0.42 + 0.9 * softness + 0.2 * soaked, 0.85)
    leaf.grey *= 1 - strength * leaf.contrast * rng.triangular(0.12, 0.85 * darkest, darkest) * verso


def blank_verso(leaf: Leaf, sources: Sources, rng: Generator) -> None:
    """Nothing but show-through, which is both faint and soft."""
    verso = blurred(lettering(sources, leaf.width, leaf.side, rng), np.hypot(leaf.width * rng.uniform(0.2, 0.6), 0.9))
    verso *= 1 - rng.uniform(0, 0.6) * patches(leaf.side, leaf.width * between(1, 10, rng), rng)
    leaf.grey *= 1 - between(0.04, 0.22, rng) * verso / max(verso.max(), 0.3)


def _paper_of(leaf: Leaf) -> np.ndarray:
    square = np.ones((2 * round(1.5 * leaf.width) + 1,) * 2, np.uint8)
    soft = blurred(leaf.grey, 0.25 * leaf.width)
    return blurred(cv2.morphologyEx(soft, cv2.MORPH_CLOSE, square), 0.5 * leaf.width)


def run_dry(leaf: Leaf, rng: Generator) -> None:
    """Between two dips of the pen the words grow paler, so dark and pale ones stand side by side."""
    dryness = patches(leaf.side, leaf.width * between(4, 15, rng), rng, steepness=rng.uniform(2, 5))
    leaf.grey += (_paper_of(leaf) - leaf.grey) * dryness * rng.uniform(0.3, 0.6)


def fade(leaf: Leaf, is_damp: bool, rng: Generator) -> None:
    """In patches, or in a block as a rubric is. Where damp did it, the ink has also run and the leaf has browned."""
    paper = _paper_of(leaf)
    if not is_damp and rng.random() < 0.6:
        faded = 0.75 * block(leaf.side, rng)
    else:
        faded = patches(leaf.side, leaf.width * between(8, 60, rng), rng, steepness=rng.uniform(1.5, 4))
    left = max(rng.uniform(0.17, 0.6), 0.1 / leaf.contrast)
    if is_damp:
        leaf.grey += (blurred(leaf.grey, leaf.width * rng.uniform(0.15, 0.45)) - leaf.grey) * faded
        left += 0.12
    leaf.grey += (paper - leaf.grey) * faded * max(1 - left, 0)
    if is_damp:
        leaf.grey *= 1 - rng.uniform(0.1, 0.45) * faded


def annotate(leaf: Leaf, sources: Sources, rng: Generator) -> None:
    """Notes and lines in a paler ink or in pencil, which are as sharp as the text."""
    width = max(leaf.width * between(0.2, 1, rng), 1.2)
    shapes = pen_lines(width, leaf.side, rng.integers(1, 4), rng, is_freehand=True) * (rng.random() < 0.6)
    is_free = blurred(leaf.truth + 1 - leaf.known, 4 * leaf.width) < 0.015
    shapes = np.maximum(shapes, lettering(sources, width, leaf.side, rng) * block(leaf.side, rng) * is_free)
    grain = 1 - rng.uniform(0, 0.5) * patches(leaf.side, 2, rng)
    # No show-through is as fine as a hairline, so that may be much paler.
    darkness = leaf.contrast * (between(0.2, 0.9, rng) if width < 2.5 else rng.uniform(0.35, 0.9))
    leaf.write(shapes, max(darkness, 0.16) * grain, min(lens(width, rng), 0.8))


def flourish(leaf: Leaf, rng: Generator) -> None:
    """Hairlines are far paler than the strokes that they run from, and as sharp as the lens allows."""
    canvas = np.zeros((2 * leaf.side,) * 2, np.uint8)
    inked = np.argwhere(leaf.truth[::8, ::8] > 0.5)
    for _ in range(rng.integers(6, 24) if len(inked) else 0):
        y, x = 16 * inked[rng.integers(len(inked))]
        axes = (2 * leaf.width * between(2, 30, rng) * np.array([1, rng.uniform(0.3, 1)])).astype(int)
        angle = rng.uniform(0, 2 * np.pi)
        centre = round(x - axes[0] * np.cos(angle)), round(y - axes[0] * np.sin(angle))
        thickness = int(rng.integers(2, 5))
        cv2.ellipse(canvas, centre, axes.tolist(), np.degrees(angle), 0, rng.uniform(60, 330), 255, thickness)
    shapes = cv2.resize(canvas, leaf.grey.shape, interpolation=cv2.INTER_AREA) / np.float32(255)
    darkness = max(leaf.contrast * between(0.16, 0.6, rng), 0.11)
    leaf.write(shapes, darkness * (1.2 - 0.5 * patches(leaf.side, 3 * leaf.width, rng)), rng.uniform(0.5, 0.9))


def paint(leaf: Leaf, rng: Generator) -> None:
    """A solid in ink or in a paler colour, with room left for it in the text."""
    shapes = solids(leaf.width, leaf.side, rng)
    room = (4 * blurred(shapes, leaf.width)).clip(0, 1)
    leaf.grey += room * (np.quantile(leaf.grey[::8, ::8], 0.7) - leaf.grey)
    leaf.truth *= room < 0.5
    leaf.known = np.maximum(leaf.known, room == 1)
    darkness = np.clip(leaf.contrast * rng.uniform(0.55, 1.2), 0.3, 0.98)
    mottling = 1 - rng.uniform(0, 0.25) * patches(leaf.side, leaf.width * between(0.7, 5, rng), rng)
    leaf.write(shapes, darkness * mottling, lens(leaf.width, rng))


def rule(leaf: Leaf, rng: Generator) -> None:
    """Ruling is straight, long and regular, and paler than the writing on it."""
    canvas = np.zeros(leaf.grey.shape, np.uint8)
    spacing, slope = leaf.width * rng.uniform(5, 15), rng.normal(0, 0.015)
    thickness = max(1, round(leaf.width * rng.uniform(0.15, 0.75)))
    for y in np.arange(rng.uniform(0, spacing), leaf.side, spacing):
        ends = (0, round(16 * y)), (16 * leaf.side, round(16 * (y + slope * leaf.side)))
        cv2.line(canvas, *ends, int(rng.integers(150, 256)), thickness, cv2.LINE_AA, shift=4)
    if rng.random() < 0.4:
        canvas[:, : rng.integers(leaf.side // 2)] = 0
    upright = np.arange(0, leaf.side, spacing) if rng.random() < 0.15 else rng.uniform(0, leaf.side, rng.integers(4))
    for x in upright:
        ends = (round(16 * x), 0), (round(16 * (x - slope * leaf.side)), 16 * leaf.side)
        cv2.line(canvas, *ends, 255, thickness, cv2.LINE_AA, shift=4)
    lines = blurred(canvas / np.float32(255), rng.uniform(0.5, max(1.2, 0.22 * leaf.width)))
    lines *= 1 - rng.uniform(0.05, 0.55) * patches(leaf.side, leaf.width * between(1, 15, rng), rng)
    leaf.grey *= 1 - leaf.contrast * rng.uniform(0.3, 0.9) * lines


def stain(leaf: Leaf, rng: Generator) -> None:
    """Damp, with the darker line at which it dried."""
    size = leaf.width * between(12, 80, rng)
    depth = smooth_noise(leaf.grey.shape, size, rng) - rng.uniform(0, 1.5)
    depth += rng.uniform(0.03, 0.3) * smooth_noise(depth.shape, max(size / 6, 2), rng)
    depth *= size / leaf.width / between(0.5, 10, rng)
    wet = depth.clip(0, 1) * (1 + rng.uniform(0, 0.8) * np.exp(-np.abs(depth) / 3))
    leaf.grey *= 1 - between(0.08, 0.5, rng) * wet


def speckle(leaf: Leaf, rng: Generator) -> None:
    """Foxing, and the follicles of parchment."""
    size = max(leaf.width * between(0.3, 3, rng), 1.5)
    spots = (smooth_noise(leaf.grey.shape, size, rng) - rng.uniform(1.2, 2.6)).clip(0, 1)
    leaf.grey *= 1 - leaf.contrast * rng.uniform(0.15, 0.7) * spots * patches(leaf.side, 30 * leaf.width, rng)


def roughen(leaf: Leaf, rng: Generator) -> None:
    """The grain of paper at several sizes, and the fibres of papyrus or palm leaf."""
    strength = leaf.contrast * between(0.01, 0.11, rng)
    sizes = [between(1.5, 4, rng), max(leaf.width * between(0.5, 3, rng), 2), leaf.width * between(3, 12, rng)]
    grain = sum(rng.random() * smooth_noise(leaf.grey.shape, size, rng) for size in sizes)
    for upright in (False, True):
        if rng.random() < 0.2:
            cells = int(leaf.side / max(leaf.width * between(0.3, 1.5, rng), 1.5)), int(between(3, 25, rng))
            fibres = cv2.resize(rng.standard_normal(cells, np.float32), grain.shape, interpolation=cv2.INTER_CUBIC)
            grain += rng.uniform(0.5, 1.6) * (fibres.T if upright else fibres)
    leaf.grey *= 1 + strength * grain


def shade(leaf: Leaf, rng: Generator) -> None:
    """Uneven light, and the shadow of a gutter or a fold."""
    leaf.grey *= 1 - between(0.05, 0.6, rng) * patches(leaf.side, leaf.side * rng.uniform(0.4, 1.5), rng, 1)
    if rng.random() < 0.65:
        distance = _inside_edge(leaf, rng) / (leaf.width * between(1, 12, rng))
        leaf.grey *= 1 - rng.uniform(0.2, 0.85) * np.exp(-(np.abs(distance) ** rng.uniform(1, 2.3)))


def soil(leaf: Leaf, rng: Generator) -> None:
    """Mould, soot and handling darken a leaf in blotches, most of all towards an edge."""
    size = leaf.width * between(8, 50, rng)
    depth = rng.uniform(0, 1.5) - _inside_edge(leaf, rng) / size
    for share in (1, 0.3, 0.1):
        depth += rng.uniform(0.2, 0.7) * share**0.3 * smooth_noise(depth.shape, max(share * size, 2), rng)
    dirt = 0.5 + 0.5 * np.tanh(depth * rng.uniform(0.4, 1.2))
    grain = 1 + rng.uniform(0.02, 0.14) * dirt * smooth_noise(depth.shape, between(1.5, leaf.width + 2, rng), rng)
    leaf.grey *= (1 - rng.uniform(0.3, 0.8) * dirt) * grain


def _inside_edge(leaf: Leaf, rng: Generator) -> np.ndarray:
    """The distance in px from a nearly straight or a torn edge."""
    steps = np.arange(leaf.side, dtype=np.float32)
    edge = rng.uniform(0.01, 0.4) * leaf.side + rng.normal(0, 0.02) * steps
    for size in (4, 40):
        edge += smooth_noise((1, leaf.side), size * leaf.width, rng)[0] * size * leaf.width * between(0.003, 0.1, rng)
    distance = np.rot90(steps - edge[:, None], rng.integers(4))
    return np.ascontiguousarray(distance, np.float32)


def lay_on_bed(leaf: Leaf, rng: Generator) -> None:
    """Beyond the edge lie the edges of other leaves, and then the bed. Writing may run right up to it."""
    inside = _inside_edge(leaf, rng)
    paper = float(np.quantile(leaf.grey[::8, ::8], 0.7))
    bed = pick([rng.uniform(0, 40), rng.uniform(0, 255), rng.uniform(230, 255)], rng)
    # Tones by the distance from the edge, in steps of half a stroke.
    tones = np.full(4 * leaf.side, bed, np.float32)
    stack = pick([0, 2, int(between(2, 20, rng)), int(between(10, 60, rng))], rng)
    tones[:stack] = paper * (1 - rng.uniform(0.1, 0.7) * rng.random(stack) ** 2)
    step = max(leaf.width * rng.uniform(0.3, 1), 1)
    places = -inside / step + rng.uniform(0, 2) * smooth_noise(inside.shape, 25 * leaf.width, rng)
    beyond = blurred(tones[places.clip(0, len(tones) - 1).astype(np.int32)], 0.8)
    beyond *= 1 + between(0.005, 0.08, rng) * smooth_noise(inside.shape, between(2, 20, rng), rng)
    on_leaf = (0.5 + inside / rng.uniform(1, 4)).clip(0, 1)
    leaf.grey *= 1 - rng.uniform(0, 0.4) * np.exp(-np.abs(inside) / (leaf.width * between(0.3, 6, rng)))
    leaf.grey = on_leaf * leaf.grey + (1 - on_leaf) * beyond
    leaf.truth = leaf.truth * (inside > 0)
    leaf.known = np.maximum(leaf.known, inside < 0)


def scanned(leaf: Leaf, rng: Generator) -> np.ndarray:
    """The 8-bit image that a lens, a sensor, its software and JPEG make of the leaf."""
    grey = leaf.grey.clip(0, 255)
    if rng.random() < 0.2:
        grey = blurred(grey, rng.uniform(0.3, max(0.5, 0.2 * leaf.width * min(1, 2 * leaf.contrast))))
    if rng.random() < 0.6:
        grey += (
            between(0.5, 4 + 6 * leaf.contrast, rng) * grey.mean() / 200 * rng.standard_normal(grey.shape, np.float32)
        )
    if rng.random() < 0.12:
        grey += rng.uniform(0.3, 1.5) * (grey - blurred(grey, rng.uniform(1, 2.5)))
    tones = np.arange(256) / 255
    if rng.random() < 0.6:
        veil = rng.uniform(0, 0.35) * rng.random()
        tones = (veil + (1 - veil) * tones ** between(0.7, 1.5, rng)) * rng.uniform(0.6, 1.2)
    image = cv2.LUT(np.uint8(grey.clip(0, 255) + 0.5), np.uint8(255 * tones.clip(0, 1) + 0.5))
    if rng.random() < 0.35:
        _, encoded = cv2.imencode(".jpg", image, [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(30, 92))])
        return cv2.imdecode(encoded, cv2.IMREAD_GRAYSCALE)
    return image
