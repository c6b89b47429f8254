"""What the marks network sees on a leaf."""

import cv2
import numpy as np

from gpustroke.backend import filters
from gpustroke.backend.networks import run_network
from gpustroke.imaging.components import Components
from gpustroke.layout.classes import NOTE
from gpustroke.marks.leaf import Leaf, stretched

LETTER_PX = 8  # the height of the letters as the network sees them
_STRIDE = 16  # px: its sides are multiples of this
_PAPER_RADIUS = 3  # px of the halved picture
_MOST_PIXELS = 1.5e6
_CONTEXT = 2 * LETTER_PX  # around a note


def mark_chances(leaf: Leaf) -> np.ndarray:
    """(2, rows, columns) uint8: how surely each place of the leaf is a free mark, and an underline."""
    return _look(leaf.colour, leaf.letter)


def look_closer(free: np.ndarray, leaf: Leaf) -> None:
    """Raise the chances of free marks by a look at twice the size wherever the layout sees a note.

    Notes are often written much smaller than the print, and only their ink tells them from printed side notes.
    """
    is_note = stretched((leaf.classes == NOTE).view(np.uint8), free.shape[1], len(free))
    scale = np.tile(np.divide(leaf.grey.shape, free.shape)[::-1], 2)
    near = filters.dilate(is_note, _CONTEXT)
    for box in Components.of(near.view(bool)).boxes + np.array([0, 0, 1, 1]):
        x0, y0, x1, y1 = np.rint(box * scale).astype(int)
        if x1 > x0 and y1 > y0:
            closer = filters.dilate(_look(leaf.colour[y0:y1, x0:x1], leaf.letter / 2)[0], 1)
            window = np.s_[box[1] : box[3], box[0] : box[2]]
            closer = cv2.resize(closer, free[window].shape[::-1])
            free[window] = np.maximum(free[window], closer * is_note[window])


def _look(image: np.ndarray, letter: float) -> np.ndarray:
    size = np.array(image.shape[1::-1])
    scale = min(LETTER_PX / letter, np.sqrt(_MOST_PIXELS / size.prod()))
    width, height = (np.maximum(np.rint(size * scale / _STRIDE), 1) * _STRIDE).astype(int).tolist()
    picture = resized(image, width, height)
    return run_network("marks", network_input(picture, usual_paper(picture)))[0]


def resized(image: np.ndarray, width: int, height: int) -> np.ndarray:
    """By halves first, since averaging over areas of any other size is several times as slow."""
    while image.shape[1] > 1.7 * width and len(image) > 1:
        image = cv2.resize(image, (image.shape[1] // 2, len(image) // 2), interpolation=cv2.INTER_LINEAR)
    return cv2.resize(image, (width, height), interpolation=cv2.INTER_LINEAR)


def usual_paper(picture: np.ndarray) -> float:
    return max(float(np.quantile(picture[::8, ::8, 1], 0.8)), 1)


def network_input(picture: np.ndarray, paper_tone: float) -> np.ndarray:
    """(h, w, 4) uint8: red, green and blue over the local paper's, and that paper, with `paper_tone` as 200."""
    size = picture.shape[1::-1]
    half = cv2.resize(picture, (size[0] // 2, size[1] // 2), interpolation=cv2.INTER_AREA)
    side = 2 * _PAPER_RADIUS + 1
    paper = cv2.resize(filters.smooth(cv2.morphologyEx(half, cv2.MORPH_CLOSE, np.ones((side, side), np.uint8))), size)
    tone = cv2.convertScaleAbs(cv2.extractChannel(paper, 1), alpha=200 / paper_tone)
    return cv2.merge([*cv2.split(cv2.divide(picture, paper, scale=240)), tone])
