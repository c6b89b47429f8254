"""Finds more of a pen's writing near a note, where it stands too close to the print for the network."""

import cv2
import numpy as np

from gpustroke.imaging.components import Components
from gpustroke.layout.classes import INITIAL, NOTE, PICTURE
from gpustroke.marks.found import Found, painted, sides
from gpustroke.marks.leaf import Leaf, redness, stretched

_REACH = (20, 4)  # letters across and down
_INK = 0.6  # of the print's darkness: a pen reaches it, and a pencil hardly
_RIM = 0.275  # of the same
_OTHER_HUE = 0.15  # by which an ink must differ from the print to be told by its colour
_ALIKE = 0.3  # of that difference: where the pen was full, brown ink is nearly black
_FINE = 0.72  # of the print's stroke width
_LEAST_SIDE, _LEAST_AREA = 1.0, 0.04  # letters, and square letters
_FEWEST_LETTERS = 10


def add_same_pen(free: np.ndarray, notes: list[Found], leaf: Leaf) -> bool:
    """Make the chances certain for writing that has a note's colour, or is as fine, where the print is not.

    Returns whether there was any.
    """
    inked = [note for note in notes if _is_in_ink(note, leaf)]
    if not inked:
        return False
    is_bare = stretched(np.isin(leaf.classes, (INITIAL, PICTURE), invert=True).view(np.uint8), *leaf.grey.shape[::-1])
    dark = (leaf.darkness > _RIM * leaf.print_level) & is_bare.view(bool)
    in_note = dark & stretched((leaf.classes == NOTE).view(np.uint8), *leaf.grey.shape[::-1]).view(bool)
    blots = Components.of(dark)
    is_tall = sides(blots)[1] > 0.8 * leaf.letter
    if is_tall.sum() < _FEWEST_LETTERS:
        return False
    widths = _stroke_widths(blots, dark)
    fine = _FINE * np.median(widths[is_tall])
    is_large = (sides(blots).min(axis=0) > _LEAST_SIDE * leaf.letter) & ~blots.touch_border
    is_fine = painted(blots, is_large & (widths < fine))
    print_hue = np.median(redness(*(blots.summarize(channel)[0][is_tall] for channel in leaf.channels)))
    found = np.zeros_like(leaf.darkness)
    for note in inked:
        near = _around(note, leaf)
        if is_fine[note.window][note.mask].mean() > 0.5:
            found[near] |= is_fine[near]
        difference = redness(*(channel[note.window][note.mask].mean() for channel in leaf.channels)) - print_hue
        if abs(difference) > _OTHER_HUE:
            others = Components.of(in_note[near])
            hues = redness(*(others.summarize(channel[near])[0] for channel in leaf.channels))
            is_alike = (hues - print_hue) / difference > _ALIKE
            found[near] |= painted(others, is_alike & (others.areas > _LEAST_AREA * leaf.letter**2))
    y, x = np.nonzero(found)
    free[y * len(free) // len(found), x * free.shape[1] // found.shape[1]] = 255
    return len(x) > 0


def _is_in_ink(note: Found, leaf: Leaf) -> bool:
    is_line = len(note.mask) > 3 * note.mask.shape[1]
    return not is_line and np.quantile(leaf.darkness[note.window][note.mask], 0.9) > _INK * leaf.print_level


def _around(note: Found, leaf: Leaf) -> tuple[slice, slice]:
    (rows, columns), (across, down) = note.window, map(leaf.pixels, _REACH)
    return np.s_[max(rows.start - down, 0) : rows.stop + down, max(columns.start - across, 0) : columns.stop + across]


def _stroke_widths(blots: Components, mask: np.ndarray) -> np.ndarray:
    """Twice the area over the perimeter, which is counted as the pixels that touch paper."""
    inner = cv2.erode(mask.view(np.uint8), cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3)))
    return 2 * blots.areas / np.maximum(blots.areas - blots.summarize(inner)[0], 1)
