"""The segmentation of the thesis's section 2.2, with its sizes and thresholds taken from the page."""

import cv2
import numpy as np

from gpustroke.imaging.components import Components
from gpustroke.marks.found import Found, cut_out, painted, sides
from gpustroke.marks.leaf import Leaf

# The thesis gives its windows in pixels of photographs at about 570 dpi, where a letter is some 40 high.
_PAGE_WINDOW, _PRINT_WINDOW, _MEDIAN, _DILATION, _EROSION = (pixels / 40 for pixels in (225, 25, 5, 15, 12))
_MEAN_WINDOW = 3  # letters
_PRINT_CORE = 0.75  # of the print's darkness
_FOXED = 12  # more blue than green absorbed, of 255
_PAPER_SAMPLES = 128


def find_thesis_marks(leaf: Leaf) -> list[Found]:
    cores = (leaf.darkness > _PRINT_CORE * leaf.print_level).view(np.uint8)
    printed = cv2.dilate(cores, leaf.window(_PRINT_WINDOW, _PRINT_WINDOW)) & _text_box(cores, leaf)
    is_hidden = printed.view(bool) | (cv2.subtract(leaf.channels[2], leaf.channels[1]) > _FOXED)
    cleared = np.where(is_hidden, _like_paper(leaf, is_hidden), leaf.grey)
    side = leaf.pixels(_MEAN_WINDOW) | 1
    mask = (cleared < cv2.blur(cleared, (side, side)) * np.float32(1 - leaf.floor / 255)).view(np.uint8)
    mask = cv2.medianBlur(mask, max(3, leaf.pixels(_MEDIAN) | 1))
    mask = cv2.erode(cv2.dilate(mask, leaf.window(_DILATION, _DILATION)), leaf.window(_EROSION, _EROSION))
    blots = Components.of(mask.view(bool))
    return cut_out(blots, ~blots.touch_border & (sides(blots).max(axis=0, initial=0) > leaf.letter))


def _text_box(cores: np.ndarray, leaf: Leaf) -> np.ndarray:
    """The box around the largest mass of print."""
    blots = Components.of(cores.view(bool))
    inner = painted(blots, ~blots.touch_border)
    masses = Components.of(cv2.dilate(inner, leaf.window(_PAGE_WINDOW, _PAGE_WINDOW)).view(bool))
    box = np.zeros_like(cores)
    if masses.count and leaf.has_print:
        x0, y0, x1, y1 = masses.boxes[masses.areas.argmax()]
        box[y0 : y1 + 1, x0 : x1 + 1] = 1
    return box


def _like_paper(leaf: Leaf, is_hidden: np.ndarray) -> np.ndarray:
    """Values drawn at random from bare paper, in the local tone so that a shadow does not become a mark."""
    ratios = (leaf.grey[::7, ::7] / leaf.paper[::7, ::7].clip(1))[
        ~is_hidden[::7, ::7] & (leaf.darkness[::7, ::7] < leaf.floor)
    ]
    tile = np.random.default_rng(0).choice(ratios if len(ratios) else [1.0], (_PAPER_SAMPLES, _PAPER_SAMPLES))
    height, width = leaf.grey.shape
    grain = np.tile(tile.astype(np.float32), (height // len(tile) + 1, width // len(tile) + 1))[:height, :width]
    return cv2.multiply(leaf.paper, grain, dtype=cv2.CV_8U)
