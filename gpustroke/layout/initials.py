"""The boxes of a page's initials, fitted to their ink or paint at the page's own resolution."""

import cv2
import numpy as np

from gpustroke.layout.classes import CELL, INITIAL, TEXT
from gpustroke.layout.lines import line_pitch
from gpustroke.layout.maps import Boxes, PageMaps, cells_of

_SURE = 0.68  # the least confidence of an initial
_SIDE = 128  # px on which a box is fitted
_PLAY_IN, _PLAY_OUT = 0.2, 0.1  # of the box's size: how far each side may move
_MARGIN = 0.03  # of that size: the paper that is left around the ink
_OWN = 0.6  # of a mark: so much of it lies in the box if it is part of the initial
_LAST_GAP = 0.25  # lines: an initial ends on a baseline, without the gap below it
_LINES_BELOW = 5  # heights of the initial, over which lines are counted
_LEAST_TEXT = 0.02  # of the page
_BESIDE, _TEXT_BESIDE = np.array([1, 7]), 0.4  # cells from the box, and the share of them that is text
_OUTWARDS = np.array([-1, -1, 1, 1])


def initial_boxes(maps: PageMaps, grey: np.ndarray) -> Boxes:
    """With the corners as their outermost pixels, in the order of reading from the top."""
    found = maps.boxes(INITIAL)
    found = found.only(found.confidences > _SURE)
    found = found.only(np.array([_begins_lines(box, maps) for box in found.corners], bool))
    corners = np.reshape([_fitted(box, grey) for box in found.corners], (-1, 4))
    corners = np.rint(corners - [0, 0, 1, 1]).clip(0, np.tile(grey.shape[::-1], 2) - 1).astype(np.int32)
    return Boxes(corners, found.confidences).only(np.lexsort(corners.T[:2]))


def heights_in_lines(corners: np.ndarray, maps: PageMaps) -> np.ndarray:
    """Of each box, in the lines of main text beside and below it. Infinite where there are no such lines."""
    is_text = np.rot90(maps.classes == TEXT, -maps.quarter_turns)
    grey = np.ascontiguousarray(np.rot90(cv2.cvtColor(maps.picture, cv2.COLOR_RGB2GRAY), -maps.quarter_turns))
    heights = np.full(len(corners), np.inf)
    for number, box in enumerate(corners):
        top, bottom = np.sort(maps.depths(box.reshape(2, 2)))
        # Headings above an initial are often larger than its text.
        first, last = int(top), int(top + max(_LINES_BELOW * (bottom - top), len(is_text) / 4))
        pitch = line_pitch(grey[CELL * first : CELL * last], is_text[first:last])
        if pitch is not None:
            heights[number] = CELL * (bottom - top) / pitch + _LAST_GAP
    return heights


def _begins_lines(box: np.ndarray, maps: PageMaps) -> bool:
    """Whether text lies close beside it, as it does not beside a square woodcut. A cutting has no text at all."""
    is_text = maps.classes == TEXT
    if is_text.mean() < _LEAST_TEXT:
        return True
    along = maps.quarter_turns % 2
    beside = []
    for side, direction in ((along, -1), (along + 2, 1)):
        strip = box.copy()
        strip[[along, along + 2]] = np.sort(box[side] + direction * maps.step[along] * _BESIDE)
        beside.append(is_text[cells_of(strip, maps.step)])
    return any(cells.size and cells.mean() > _TEXT_BESIDE for cells in beside)


def _fitted(box: np.ndarray, grey: np.ndarray) -> np.ndarray:
    """Each side moves to the edge of the marks that lie mostly in the box, unless that is far away."""
    size = np.sqrt((box[2:] - box[:2]).prod())
    x0, y0, x1, y1 = np.rint(box + 2 * _PLAY_OUT * size * _OUTWARDS).clip(0, np.tile(grey.shape[::-1], 2)).astype(int)
    step = max(1, int(size / _SIDE))
    crop = np.ascontiguousarray(grey[y0:y1:step, x0:x1:step])
    if min(crop.shape) < 4:
        return box
    corner = np.array([x0, y0, x0, y0])
    left, top, right, bottom = np.rint((box - corner) / step).clip(0).astype(int)
    dark = cv2.threshold(crop, 0, 1, cv2.THRESH_BINARY_INV | cv2.THRESH_OTSU)[1]
    count, labels, marks, _ = cv2.connectedComponentsWithStats(dark)
    inside = np.bincount(labels[top:bottom, left:right].ravel(), minlength=count)
    # Letters of the text that reach into the box are small beside the initial.
    is_own = (inside > _OWN * marks[:, 4]) & (inside > 0.03 * inside[1:].sum())
    own = marks[1:][is_own[1:]]
    if not len(own):
        return box
    edges = np.concatenate([own[:, :2].min(axis=0), (own[:, :2] + own[:, 2:4]).max(axis=0)]) * step + corner
    edges = edges + _MARGIN * size * _OUTWARDS
    moves = (edges - box) * _OUTWARDS / size
    return np.where((moves > -_PLAY_IN) & (moves < _PLAY_OUT), edges, box)
