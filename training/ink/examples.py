"""Turns damaged leaves into examples, by the very steps that a page takes on its way to the network."""

from dataclasses import replace

import cv2
import numpy as np
from numpy.random import Generator

from gpustroke.backend import filters
from gpustroke.imaging.ink_network import View, reduce
from gpustroke.imaging.paper import flatten
from gpustroke.imaging.survey import Survey, survey
from training.ink import damage, leaves
from training.ink.leaves import Leaf, between, pick
from training.ink.sources import Sources

SIDE = 256  # px at the network's scale
# `truth` is the per cent of a pixel that is ink, and `weights` how much an error there counts.
EXAMPLE = np.dtype(
    [
        ("planes", np.float16, (2, SIDE, SIDE)),
        ("traits", np.float32, (4, 1, 1)),
        ("truth", np.uint8, (SIDE, SIDE)),
        ("weights", np.uint8, (SIDE, SIDE)),
    ]
)
KINDS = {
    "labelled": 0.42,
    "manuscript": 0.22,
    "faded": 0.09,
    "written": 0.06,
    "heading": 0.03,
    "lines": 0.1,
    "tools": 0.04,
    "blank": 0.04,
}
_RIDGE_WEIGHT = 3  # a gap in a stroke is worse than a border that is a pixel off
_THINNEST = 0.35  # of a pixel: a hairline that covers this much counts as filling it


def make_example(sources: Sources, kind: str, rng: Generator) -> tuple:
    """One record of `EXAMPLE`."""
    seen_width = between(2.8, 7, rng)
    width = between(2.2, 11, rng) if rng.random() < 0.4 else rng.uniform(3.5, 8)
    leaf = _leaf(kind, sources, width, round(1.1 * SIDE * max(1, width / seen_width)), rng)
    is_untouched = kind in ("labelled", "manuscript") and rng.random() < 0.3
    if kind in ("manuscript", "faded") and rng.random() < 0.5:
        damage.run_dry(leaf, rng)
    if not is_untouched:
        _wear(leaf, kind, sources, rng)
    grey = np.uint8(leaf.grey + 0.5) if is_untouched else damage.scanned(leaf, rng)

    measured = _as_on_its_page(survey(grey), leaf, kind, rng)
    factor = max(measured.stroke_width / seen_width, 1)
    view = View.of(grey, flatten(grey, measured).darkness, measured, factor)
    planes = view.planes(np.s_[:, :])[:, : len(view.grey), : len(view.grey)]

    truth, known = (reduce(np.uint8(100.5 * image), factor) for image in (leaf.truth * leaf.known, leaf.known))
    truth = np.uint8((100.0 * truth / known.clip(1)).clip(0, 100))
    truth = 100.0 * truth / np.maximum(filters.dilate(truth, 1), 100 * _THINNEST)
    weights = (known > 60) * np.where((truth > 50) & _is_ridge(planes[0]), _RIDGE_WEIGHT, 1)
    return [_fitted(plane) for plane in planes], view.traits[:, None, None], _fitted(truth), _fitted(weights)


def _is_ridge(darkness: np.ndarray) -> np.ndarray:
    """Weighing the borders too would widen every stroke."""
    return darkness >= 0.85 * cv2.dilate(darkness, cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3)))


def _as_on_its_page(measured: Survey, leaf: Leaf, kind: str, rng: Generator) -> Survey:
    """A leaf is a small part of a page, so a stain or a margin misleads its survey more often."""
    is_margin = leaf.truth.mean() < 0.01 and kind not in ("heading", "lines", "tools")
    if is_margin and rng.random() < (0.25 if kind == "blank" else 0.7):
        contrast = measured.paper * rng.uniform(0.3, 0.8)
        measured = replace(
            measured,
            stroke_width=leaf.width,
            contrast=contrast,
            deepest=contrast * rng.uniform(1.1, 1.6),
            steepest=contrast * rng.uniform(1.6, 3.8) / leaf.width,
        )
    elif measured.stroke_width > (2.6 if kind == "blank" else 1.9) * leaf.width:
        measured = replace(measured, stroke_width=leaf.width * between(0.9, 1.7, rng))
    elif kind == "tools" and rng.random() < 0.5:
        measured = replace(measured, stroke_width=leaf.width)
    # Elsewhere on the page the ink may be firmer.
    firmer = between(1, 1.6, rng) if kind in ("manuscript", "faded") else pick([1, between(1, 1.3, rng)], rng)
    return replace(
        measured,
        contrast=measured.contrast * between(0.85, 1.25, rng),
        deepest=measured.deepest * firmer,
        steepest=measured.steepest * firmer,
    )


def _fitted(image: np.ndarray) -> np.ndarray:
    return np.pad(image[:SIDE, :SIDE], (0, max(0, SIDE - len(image))), mode="symmetric")


def _leaf(kind: str, sources: Sources, width: float, side: int, rng: Generator) -> Leaf:
    match kind:
        case "labelled":
            # Large sets count for more, but not in proportion: their pages are much alike.
            sets = list(sources.labelled.values())
            weights = np.array([min(len(pages), 16) for pages in sets]) ** 0.7
            source = pick(sets[rng.choice(len(sets), p=weights / weights.sum())], rng)
            if rng.random() < 0.7:
                side = round(max(1.1 * SIDE, side * source.stroke_width / width))
                width = source.stroke_width
            return leaves.real_leaf(source, width, side, rng)
        case "manuscript":
            return leaves.real_leaf(pick(sources.manuscripts, rng), width, side, rng)
        case "faded":
            leaf = _leaf(pick(["manuscript", "manuscript", "written"], rng), sources, width, side, rng)
            damage.fade(leaf, rng.random() < 0.75, rng)
            return leaf
        case "written":
            return leaves.written_leaf(sources, width, side, rng)
        case "heading":
            # The other side has more writing than this one, and so misleads the survey.
            leaf = leaves.written_leaf(sources, width, side, rng, is_heading=True)
            damage.show_through(leaf, sources, rng.uniform(1, 1.15), between(0.22, 0.5, rng), rng)
            return leaf
        case "lines":
            return leaves.line_drawing(width * between(0.6, 1.5, rng), side, rng)
        case "tools":
            return pick([leaves.tool_drawing, leaves.tool_drawing, leaves.rough_chalk], rng)(
                int(rng.integers(400, 700)), rng
            )
    leaf = leaves.bare_leaf(width, side, rng)
    leaf.contrast = rng.uniform(0.1, 0.5)
    if rng.random() < 0.65:
        damage.blank_verso(leaf, sources, rng)
    return leaf


def _wear(leaf: Leaf, kind: str, sources: Sources, rng: Generator) -> None:
    is_real = kind in ("labelled", "manuscript")
    # Real pages have damage of their own, and some are best left with just that.
    age = pick([0.3, 0.7, 1.3] if is_real else [0.2, 0.7, 1.4], rng)

    def suffers(chance: float) -> bool:
        return rng.random() < age * chance

    if is_real or kind == "written":
        is_faded = suffers(0.4 if kind == "labelled" else 0.55)
        # Dark show-through among pale words is more than a reader could tell apart.
        is_uneven = is_faded or kind == "manuscript"
        if suffers(0.3 if is_uneven else 0.7):
            damage.show_through(leaf, sources, 0.55 if is_uneven else 1, between(0.1, 0.5, rng), rng)
        if suffers(0.3 if kind == "labelled" else 0.8):
            damage.rule(leaf, rng)
        if is_faded:
            damage.fade(leaf, rng.random() < 0.55, rng)
        if leaf.contrast > 0.35 and rng.random() < 0.2:
            damage.flourish(leaf, rng)
        if rng.random() < (0.03 if kind == "labelled" else 0.17):
            damage.paint(leaf, rng)
    if kind not in ("blank", "heading") and leaf.contrast > 0.3 and suffers(0.06 if kind == "labelled" else 0.22):
        damage.annotate(leaf, sources, rng)
    if suffers(0.25) and leaf.contrast > 0.2:
        damage.stain(leaf, rng)
    if suffers(0.2):
        damage.speckle(leaf, rng)
    if suffers(0.45 if is_real else 0.9):
        damage.roughen(leaf, rng)
    if suffers(0.3):
        damage.shade(leaf, rng)
    if leaf.contrast > 0.25 and suffers(0.15):
        damage.soil(leaf, rng)
    for _ in range(2):
        if suffers(0.25 if kind == "blank" else 0.07):
            damage.lay_on_bed(leaf, rng)
