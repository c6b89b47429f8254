"""Finds the marks that stand free of the print: lines, brackets, crosses and notes."""

import cv2
import numpy as np

from gpustroke.backend import filters
from gpustroke.imaging.components import Components
from gpustroke.marks.found import Found, cut_out, mean_over, painted, sides
from gpustroke.marks.layout import Layout
from gpustroke.marks.leaf import Leaf
from gpustroke.marks.looks import FAINT, LONG, SHARP, Looks

_HALF = 0.45  # of the darkest pixel nearby: where a stroke ends
_RULED = 0.004  # of its length: how far a rule or a fold strays from a straight line
_DEAD_STRAIGHT, _CURVED = 0.03, 0.15  # letters by which a blot strays
_LEAST_SURE = 0.35  # of a mark's area


def find_margin_marks(leaf: Leaf, layout: Layout, underlines: np.ndarray) -> list[Found]:
    """Blots that are surely drawn gather those near them that may be, as strong edges gather weak ones."""
    strokes = _strokes(leaf) & ~(underlines | layout.bed).view(bool)
    blots = Components.of(strokes)
    looks = Looks.of(blots, strokes, leaf, layout)
    is_sure, is_likely = _differs_from_print(blots, looks, layout)
    is_furniture = _is_furniture(blots, looks, leaf, layout)
    is_sure &= looks.is_stroke & looks.is_crisp & ~is_furniture
    # A short piece beside an edge may be the end of a mark, though it cannot be a mark itself.
    is_likely &= ~is_furniture | (looks.is_pale & (looks.height > looks.width) & (looks.extent < 3 * LONG))
    drawn = painted(blots, is_sure | (is_likely & looks.is_stroke & (looks.sharpness > SHARP)))
    marks = _gathered(drawn, leaf)
    whole = Looks.of(marks, drawn, leaf, layout)
    is_mark = whole.length > np.maximum(2, 25 * whole.thickness**2)  # a thick mark must be long, or it is a smear
    is_mark &= (whole.tone * leaf.print_level > 1.5 * leaf.floor) | whole.is_long
    return cut_out(marks, is_mark & (mean_over(marks, painted(blots, is_sure)) > _LEAST_SURE))


def _strokes(leaf: Leaf) -> np.ndarray:
    peaks = filters.dilate(leaf.darkness, max(2, leaf.pixels(0.2)))
    return leaf.darkness > filters.look_up(peaks, np.maximum(_HALF * np.arange(256), leaf.floor))


def _is_furniture(blots: Components, looks: Looks, leaf: Leaf, layout: Layout) -> np.ndarray:
    """What belongs to the book: pictures, rules, frames, folds, and the edges of its leaves."""
    rim = np.ones_like(layout.bed)
    rim[1:-1, 1:-1] = layout.bed[1:-1, 1:-1]
    is_edge = mean_over(blots, cv2.dilate(rim, leaf.window(0.7, 0.7))) > np.where(looks.stray > _CURVED, 0.75, 0.4)
    is_edge |= (mean_over(blots, filters.dilate(rim, 1)) > 0) & (looks.extent * leaf.letter > 0.2 * max(blots.shape))
    is_straight = (looks.stray < _RULED * looks.extent) | (looks.stray < _DEAD_STRAIGHT)
    is_very_long = looks.extent * leaf.letter > np.where(looks.is_black, 0.28, 0.5) * max(blots.shape)
    is_rule = is_straight & (is_very_long | ((looks.width > 4 * looks.height) & (looks.width > 1.7)))
    is_rule |= (looks.stray < _DEAD_STRAIGHT) & (looks.extent > 1.7) & (looks.stem < 0.5)
    is_frame = looks.is_black & (np.minimum(looks.width, looks.height) > 6)
    return is_edge | is_rule | is_frame | (mean_over(blots, layout.pictures) > np.where(looks.is_coloured, 0.9, 0.3))


def _differs_from_print(blots: Components, looks: Looks, layout: Layout) -> tuple[np.ndarray, np.ndarray]:
    """Surely, in tone, colour or build; and enough to be part of a mark beside it. Near the print it takes more.

    A blank lies within the type area. The fringe sticks out of it: a long verse, or a note close to the text.
    """
    is_in_block, is_in_area = (mean_over(blots, mask) > 0.5 for mask in (layout.block, layout.type_area))
    is_free, is_tall = ~is_in_area & ~is_in_block, looks.is_line & (looks.height > LONG)
    is_unlike_type = (looks.is_word & (not layout.letters_touch)) | (looks.is_sparse & _is_beside_text(blots, layout))
    in_text = (looks.is_coloured & (looks.stem < 0.9)) | (is_tall & ~looks.is_black)
    in_blank = in_text | (looks.is_pale & (looks.tone > FAINT) & (looks.height > 1.5))
    in_blank |= is_tall & (looks.stray > 0.05) & (looks.height > 1.5 * LONG) & (looks.length < 1.5 * looks.extent)
    in_fringe = in_blank | is_unlike_type | (looks.is_wiry & looks.is_large)
    in_fringe |= looks.is_coloured & (looks.is_large | (looks.width > LONG))
    in_margin = ~looks.is_black | looks.is_wiry | looks.is_line | is_unlike_type
    is_sure = np.select([is_free, ~is_in_area, ~is_in_block], [in_margin, in_fringe, in_blank], in_text)
    is_likely = np.where(is_free, in_margin | looks.is_tinted | (looks.stem < 0.85), looks.is_pale & ~is_in_block)
    return is_sure, is_likely | (looks.is_tinted & (looks.stem < 0.95))


def _is_beside_text(blots: Components, layout: Layout) -> np.ndarray:
    """Left or right of the text. Above or below it, a large letter would be a title or a page number."""
    columns = np.flatnonzero(layout.type_area.any(axis=0))
    return (blots.boxes[:, 2] < columns.min(initial=blots.shape[1])) | (blots.boxes[:, 0] > columns.max(initial=0))


def _gathered(drawn: np.ndarray, leaf: Leaf) -> Components:
    """Join the pieces of a broken line, and the letters of a note. Long lines side by side stay apart."""
    pieces = Components.of(drawn.view(bool))
    first_pixels = pieces.runs[:, [1, 0]]
    near = Components.of(cv2.dilate(drawn, leaf.window(0.1, 0.7)).view(bool))
    clumps = _regrouped(pieces, near.label_at(first_pixels))
    width, height = sides(clumps) / leaf.letter
    is_line = (height > LONG) & (height > 2 * width)
    notes = Components.of(cv2.dilate(painted(clumps, ~is_line), leaf.window(1.3, 0.5)).view(bool))
    labels, is_note = notes.count + clumps.labels, ~is_line[clumps.labels]
    labels[is_note] = notes.label_at(first_pixels[is_note])
    return _regrouped(pieces, labels)


def _regrouped(blots: Components, run_labels: np.ndarray) -> Components:
    used, labels = np.unique(run_labels, return_inverse=True)
    return Components(blots.runs, labels, len(used), blots.shape)
