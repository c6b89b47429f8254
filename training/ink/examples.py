"""Turns damaged leaves into examples, by the very steps that a page takes on its way to the network."""

from dataclasses import replace

import cv2
import numpy as np
from numpy.random import Generator

from gpustroke.imaging.ink_network import ODDS_PER_CONTRAST, View
from gpustroke.imaging.paper import flatten
from gpustroke.imaging.survey import Survey, survey
from training.ink import damage, leaves
from training.ink.leaves import Leaf, between, pick
from training.ink.sources import Sources

SIDE = 288  # px at the network's scale
DETAIL_UNIT = 1 / 8  # log odds
UNKNOWN = -1
# `detail` and `truth` are twice as fine as the planes. `detail` is what the finer pixels add to the log odds.
EXAMPLE = np.dtype(
    [
        ("planes", np.float16, (2, SIDE, SIDE)),
        ("detail", np.int8, (2 * SIDE, 2 * SIDE)),
        ("truth", np.int8, (2 * SIDE, 2 * SIDE)),
        ("contrast", np.float32),
    ]
)
_KINDS = {"labelled": 0.46, "manuscript": 0.13, "written": 0.14, "lines": 0.14, "tools": 0.06, "blank": 0.07}


def make_example(sources: Sources, rng: Generator) -> tuple:
    """One record of `EXAMPLE`. Its truth is in per cent."""
    kind = rng.choice(list(_KINDS), p=list(_KINDS.values()))
    seen_width = between(2.7, 6.5, rng)
    width = between(2.2, 11, rng) if rng.random() < 0.4 else rng.uniform(3.5, 8)
    side = round(1.1 * SIDE * max(1, width / seen_width))
    leaf = _leaf(kind, sources, width, side, rng)
    _wear(leaf, kind, sources, rng)
    grey = damage.scanned(leaf, rng)

    measured = _as_on_its_page(survey(grey), leaf, kind, rng)
    factor = max(measured.stroke_width / seen_width, 1)
    view = View.of(grey, flatten(grey, measured).darkness, measured, factor)

    size = 2 * len(view.grey), 2 * len(view.grey)
    fine = cv2.resize(np.float32(grey), size)
    detail = (cv2.resize(np.float32(view.grey), size) - fine) * (ODDS_PER_CONTRAST / view.contrast / DETAIL_UNIT)
    truth = np.where(cv2.resize(leaf.known, size) > 0.99, 100 * cv2.resize(np.float32(leaf.truth), size) + 0.5, UNKNOWN)
    planes = [_fitted(plane[: len(view.grey), : len(view.grey)], SIDE) for plane in view.planes(np.s_[:, :])]
    return planes, _fitted(np.rint(detail).clip(-127, 127), 2 * SIDE), _fitted(truth, 2 * SIDE), view.log_contrast


def _as_on_its_page(measured: Survey, leaf: Leaf, kind: str, rng: Generator) -> Survey:
    """A leaf is a small part of a page, so a stain or a margin misleads its survey more often."""
    is_margin = leaf.truth.mean() < 0.01 and kind not in ("lines", "tools")
    if is_margin and rng.random() < (0.25 if kind == "blank" else 0.8):
        measured = replace(measured, stroke_width=leaf.width, contrast=measured.paper * rng.uniform(0.3, 0.8))
    elif measured.stroke_width > (2.6 if kind == "blank" else 1.7) * leaf.width:
        measured = replace(measured, stroke_width=leaf.width * between(0.9, 1.7, rng))
    elif kind == "tools" and rng.random() < 0.5:
        measured = replace(measured, stroke_width=leaf.width)
    return replace(measured, contrast=measured.contrast * between(0.8, 1.25, rng))


def _fitted(image: np.ndarray, side: int) -> np.ndarray:
    return np.pad(image[:side, :side], (0, max(0, side - len(image))), mode="symmetric")


def _leaf(kind: str, sources: Sources, width: float, side: int, rng: Generator) -> Leaf:
    match kind:
        case "labelled":
            # Large sets count for more, but not in proportion: their pages are much alike.
            sets = list(sources.labelled.values())
            weights = np.array([min(len(pages), 16) for pages in sets]) ** 0.7
            source = pick(sets[rng.choice(len(sets), p=weights / weights.sum())], rng)
            if rng.random() < 0.5:
                side = round(max(1.1 * SIDE, side * source.stroke_width / width))
                width = source.stroke_width
            return leaves.real_leaf(source, width, side, rng)
        case "manuscript":
            return leaves.real_leaf(pick(sources.manuscripts, rng), width, side, rng)
        case "written":
            return leaves.written_leaf(sources, width, side, rng)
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
    age = pick([0, 0.7, 1.3] if is_real else [0.2, 0.7, 1.4], rng)

    def suffers(chance: float) -> bool:
        return rng.random() < age * chance

    if is_real or kind == "written":
        if suffers(0.45):
            damage.show_through(leaf, sources, rng)
        if suffers(0.25 if kind == "labelled" else 0.55):
            damage.rule(leaf, rng)
        if suffers(0.4 if kind == "labelled" else 0.6):
            damage.fade(leaf, rng)
        if leaf.contrast > 0.35 and rng.random() < 0.1:
            damage.flourish(leaf, rng)
        if rng.random() < (0.03 if kind == "labelled" else 0.25):
            damage.paint(leaf, rng)
    if kind != "blank" and leaf.contrast > 0.3 and suffers(0.06 if kind == "labelled" else 0.22):
        damage.annotate(leaf, sources, rng)
    if suffers(0.25) and leaf.contrast > 0.2:
        damage.stain(leaf, rng)
    if suffers(0.2):
        damage.speckle(leaf, rng)
    if suffers(0.45 if is_real else 0.9):
        damage.roughen(leaf, rng)
    if suffers(0.3):
        damage.shade(leaf, rng)
    for _ in range(2):
        if suffers(0.25 if kind == "blank" else 0.07):
            damage.lay_on_bed(leaf, rng)
