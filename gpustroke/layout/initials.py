"""The boxes of a page's initials, fitted to their ink or paint at the page's own resolution."""

import cv2
import numpy as np

from gpustroke.layout.boxes import Boxes

_LEAST_CONFIDENCE = 0.52
_SIDE = 128  # px on which a box is fitted
_PLAY_IN, _PLAY_OUT = 0.2, 0.1  # of the box's size: how far each side may move
_MARGIN = 0.03  # of that size: the paper that is left around the ink
_OWN = 0.6  # of a mark: so much of it lies in the box if it is part of the initial
_OUTWARDS = np.array([-1, -1, 1, 1])


def initial_boxes(found: Boxes, grey: np.ndarray) -> Boxes:
    """The likely ones of the network's boxes, from the top down, with the corners as their outermost pixels."""
    found = found.only(found.confidences > _LEAST_CONFIDENCE)
    corners = np.reshape([_fitted(box, grey) for box in found.corners], (-1, 4))
    corners = np.rint(corners - [0, 0, 1, 1]).clip(0, np.tile(grey.shape[::-1], 2) - 1).astype(np.int32)
    return Boxes(corners, found.confidences).only(np.lexsort(corners.T[:2]))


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
