"""Finds the marks that stand free of the print: lines, brackets, crosses and notes."""

import cv2
import numpy as np

from gpustroke.imaging.components import Components
from gpustroke.marks.chances import LETTER_PX
from gpustroke.marks.found import Found, cut_out, enlarged, painted, sides, strokes_within
from gpustroke.marks.leaf import Leaf

_LIKELY, _SURE = 50, 170  # of 255
_LEAST_SURE = 10  # px of the network's picture
_LONG = 3 * LETTER_PX  # no letter is so tall
# Px of the network's picture, down and across: the gaps within a line, and between the words of a note.
_LINE_GAP, _NOTE_GAP = (7, 1), (5, 11)


def find_margin_marks(leaf: Leaf, chances: np.ndarray) -> list[Found]:
    """`chances` are the network's, from 0 to 255. Sure pixels gather the likely ones, as strong edges do weak ones."""
    groups = _gathered(chances > _LIKELY)
    is_mark = groups.summarize((chances > _SURE).view(np.uint8))[0] >= _LEAST_SURE
    marks = (strokes_within(enlarged(group, chances.shape, leaf), leaf) for group in cut_out(groups, is_mark))
    return [mark for mark in marks if mark]


def _gathered(is_likely: np.ndarray) -> Components:
    """Join the pieces of a broken line, and the letters of a note. Long lines side by side stay apart."""
    pieces = Components.of(is_likely)
    first_pixels = pieces.runs[:, [1, 0]]
    clumps = _regrouped(pieces, _widened(is_likely.view(np.uint8), _LINE_GAP).label_at(first_pixels))
    width, height = sides(clumps)
    is_line = (height > _LONG) & (height > 2 * width)
    notes = _widened(painted(clumps, ~is_line), _NOTE_GAP)
    labels = notes.count + clumps.labels
    is_note = ~is_line[clumps.labels]
    labels[is_note] = notes.label_at(first_pixels[is_note])
    return _regrouped(pieces, labels)


def _widened(mask: np.ndarray, window: tuple[int, int]) -> Components:
    return Components.of(cv2.dilate(mask, np.ones(window, np.uint8)).view(bool))


def _regrouped(blots: Components, run_labels: np.ndarray) -> Components:
    used, labels = np.unique(run_labels, return_inverse=True)
    return Components(blots.runs, labels, len(used), blots.shape)
