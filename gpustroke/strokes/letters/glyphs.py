"""A glyph is what gets described: a formation, or the contents of a letter's box."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from gpustroke.backend.arrays import Array, all_beside, namespace, to_host
from gpustroke.backend.bodies import body
from gpustroke.imaging.components import Components
from gpustroke.imaging.runs import run_at
from gpustroke.records import CORNERS, Curves, Tables

SPECK = 0.3  # of a square as wide as the pen: less ink is dirt
NO_NEIGHBOUR = 2**30
_ACCENT_AREA, _ACCENT_GAP = 1 / 3, 2.5  # of its letter's area; of its letter's pen widths


@dataclass(frozen=True)
class GlyphStrokes:
    """Static strokes in the order of their `glyphs`. `knots` is (strokes, 2), with -1 at an end that has none."""

    lines: Curves
    glyphs: np.ndarray
    knots: np.ndarray
    is_dot: np.ndarray


@dataclass(frozen=True)
class Glyphs:
    """`ink` has each glyph's runs in raster order, and `spaces` the paper before and after each run.

    `boxes` are tight, and `pens` are mean stroke widths. `is_joined` is None where the ink's extent is all
    that can tell a ligature. `ink` and `spaces` are on either device, and the rest on the host.
    """

    ink: Components
    spaces: Array
    boxes: np.ndarray
    areas: np.ndarray
    pens: np.ndarray
    strokes: GlyphStrokes
    is_in_pieces: np.ndarray
    is_joined: np.ndarray | None = None

    def __len__(self) -> int:
        return len(self.boxes)

    def on_host(self) -> "Glyphs":
        return replace(self, ink=self.ink.on_host(), spaces=to_host(self.spaces))

    @cached_property
    def widths(self) -> np.ndarray:
        return self.boxes[:, 2] - self.boxes[:, 0] + 1

    @cached_property
    def heights(self) -> np.ndarray:
        return self.boxes[:, 3] - self.boxes[:, 1] + 1


def formation_glyphs(tables: Tables, ink: Components) -> Glyphs:
    formations, strokes = tables["formations"], tables["strokes"]
    boxes = np.stack([formations[corner] for corner in CORNERS], axis=1).astype(np.int64)
    owners, areas = strokes["formation"].astype(np.int64), formations["area_px"].astype(float)
    lengths = strokes["length_px"] + 1e-3
    totals = np.bincount(owners, lengths * np.nan_to_num(strokes["width_px"]), ink.count)
    pens = np.maximum(totals / np.maximum(np.bincount(owners, lengths, ink.count), 1e-3), 1)
    knots = np.stack([strokes["start_knot"], strokes["end_knot"]], axis=1).astype(np.int64)
    return Glyphs(
        ink,
        _spaces(ink.runs),
        boxes,
        areas,
        pens,
        GlyphStrokes(strokes["centreline"], owners, knots, strokes["kind"] == "dot"),
        _with_accents(ink, boxes, areas, pens),
    )


def _spaces(runs: Array) -> Array:
    spaces = namespace(runs).full((len(runs), 2), NO_NEIGHBOUR, np.int32)
    _measure_space(len(runs) - 1, runs, spaces)
    return spaces


def _with_accents(ink: Components, boxes: np.ndarray, areas: np.ndarray, pens: np.ndarray) -> np.ndarray:
    """Marks each small formation that stands just above or below a large one, and the nearest such."""
    is_marked = namespace(ink.runs).zeros(len(boxes), np.bool_)
    _mark_accent(len(boxes), ink.runs, ink.index, ink.labels, *all_beside(ink.runs, boxes, areas, pens), is_marked)
    return to_host(is_marked)


@body
def _measure_space(run: int, runs: Array, spaces: Array) -> None:
    if runs[run, 0] == runs[run + 1, 0]:
        spaces[run, 1] = spaces[run + 1, 0] = runs[run + 1, 1] - runs[run, 2]


@body
def _mark_accent(
    small: int, runs: Array, index: Array, labels: Array, boxes: Array, areas: Array, pens: Array, is_marked: Array
) -> None:
    x = (boxes[small, 0] + boxes[small, 2]) // 2
    # The letter's pen is not known yet, but the accent's own pen and its area bound it.
    reach = int(_ACCENT_GAP * min(math.sqrt(areas[small] / SPECK), 2 * pens[small])) + 1
    for step in range(2 * reach):
        gap = step // 2
        run = run_at(runs, index, x, boxes[small, 1] - 1 - gap if step & 1 else boxes[small, 3] + 1 + gap)
        if run >= 0:
            large = labels[run]
            is_accent = SPECK * pens[large] ** 2 <= areas[small] <= _ACCENT_AREA * areas[large]
            if is_accent and gap <= _ACCENT_GAP * pens[large]:
                is_marked[small] = is_marked[large] = True
            return
