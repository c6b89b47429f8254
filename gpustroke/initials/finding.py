"""Finds the initials on a page.

Text leaves paper between its lines, and an initial does not. Among such solid areas an initial is about square,
stands out from what lies around it, and has lines of text to its right. Lengths are in line pitches.
"""

from collections.abc import Iterator

import cv2
import numpy as np

from gpustroke.geometry.mark_boxes import shared_areas
from gpustroke.imaging.components import Components
from gpustroke.initials.page_layers import PITCH, page_layers

_LEVELS = (0.06, 0.09, 0.13, 0.18, 0.25, 0.34)
_LEAST_WIDTH, _MOST_HEIGHT = 1.5, 16
_WIDEST, _TALLEST = 1.75, 2.6  # width to height, and height to width
_LEAST_LEAD = 0.075  # in solidity, over the text to the right, for a side of three lines
_LEAST_TEXT = 0.011  # strokes of writing for each pixel of a row
_MARGIN, _PAINT_MARGIN = 0.12, 0.25  # pen flourishes fade out beyond the paint that is found
_PAINT_WEIGHT = 1.5  # paint does not run into the text, so its outline is the better one
_OUTWARDS = np.array([-1, -1, 1, 1])


def find_initials(grey: np.ndarray, preview: np.ndarray, least_lines: float) -> np.ndarray:
    """(n, 4) boxes x0, y0, x1, y1 of the outermost pixels, from top to bottom."""
    layers = page_layers(grey, preview)
    if layers is None:
        return np.empty((0, 4), np.int32)
    marks, found = _Layer(layers.ink | layers.paint, (0.3, 0.2)), []
    painted = [(_Layer(layers.paint, (0.65, 0.2)), _PAINT_MARGIN)] if layers.paint.any() else []
    for layer, margin in [(marks, _MARGIN), *painted]:
        boxes = np.array([*layer.candidates()], int).reshape(-1, 4)
        boxes = boxes[_has_shape(boxes, least_lines)]
        found.append(np.column_stack([boxes + margin * PITCH * _OUTWARDS, _scores(boxes, layer, marks)]))
    boxes = _best_apart(np.concatenate(found)) * np.tile(layers.step, 2)
    boxes = np.rint(boxes - [0, 0, 1, 1]).clip(0, np.tile(grey.shape[::-1], 2) - 1)
    return boxes[np.lexsort(boxes.T[:2])].astype(np.int32)


class _Layer:
    """A mask and its solidity: the least share of ink that a short row has, over the height of a line and a gap.

    Its boxes end behind their last pixel.
    """

    def __init__(self, mask: np.ndarray, reach: tuple[float, float]) -> None:
        self._reach = np.tile(reach, 2)
        rows = cv2.blur(mask * np.uint8(255), (round(1.5 * PITCH) | 1, 2))
        self.solidity = cv2.morphologyEx(rows, cv2.MORPH_OPEN, np.ones((round(1.25 * PITCH) | 1, 1), np.uint8))
        _, self.labels, stats, _ = cv2.connectedComponentsWithStats(mask)
        self.areas = stats[:, 4]
        self.boxes = np.hstack([stats[:, :2], stats[:, :2] + stats[:, 2:4]])
        is_writing = (stats[:, 3] > 0.2 * PITCH) & (stats[:, 3] < 3 * PITCH) & (stats[:, 4] > 0.5 * PITCH)
        strokes = np.zeros_like(mask)
        starts = mask[:, 1:] > mask[:, :-1]
        strokes[:, 1:][starts] = is_writing[self.labels[:, 1:][starts]]
        solidity = cv2.integral(self.solidity, sdepth=cv2.CV_64F) / 255
        self._sums = {"ink": cv2.integral(mask), "strokes": cv2.integral(strokes), "solidity": solidity}

    def mean(self, name: str, *sides: np.ndarray) -> np.ndarray:
        """Of the ink, the strokes of writing or the solidity in boxes, which may reach beyond the page."""
        x0, y0, x1, y1 = (np.rint(side).astype(int) for side in sides)
        sums, area = self._sums[name], np.maximum((x1 - x0) * (y1 - y0), 1)
        (y0, y1), (x0, x1) = np.clip([y0, y1], 0, len(sums) - 1), np.clip([x0, x1], 0, sums.shape[1] - 1)
        return (sums[y1, x1] - sums[y0, x1] - sums[y1, x0] + sums[y0, x0]) / area

    def candidates(self) -> Iterator[np.ndarray]:
        """The solid areas at several levels, each fitted to its ink, and the tall marks as they are."""
        yield from self.boxes[1:][self.boxes[1:, 3] - self.boxes[1:, 1] > PITCH]
        small = self.solidity[::2, ::2]
        small = cv2.morphologyEx(small, cv2.MORPH_CLOSE, np.ones((5, 5), np.uint8))
        # The wider opening parts a large initial from the bar or the border that grows out of it.
        shapes = [np.ones((PITCH // 2 | 1, round(width * PITCH / 2) | 1), np.uint8) for width in (1.4, 4.5)]
        opened = [cv2.morphologyEx(small, cv2.MORPH_OPEN, shape) for shape in shapes]
        for cores in (solid > 255 * level for solid in opened for level in _LEVELS if solid.max() > 255 * level):
            boxes = 2 * (Components.of(cores).boxes + np.array([0, 0, 1, 1]))
            for box in boxes[(boxes[:, 2:] - boxes[:, :2]).max(axis=1) < _WIDEST * _MOST_HEIGHT * PITCH]:
                yield from self._fitted(box)

    def _fitted(self, box: np.ndarray) -> Iterator[np.ndarray]:
        """Solidity is smeared sideways, over the first letters of the text too."""
        x0, y0, x1, y1 = box
        inside = np.bincount(self.labels[y0:y1, x0 + PITCH // 3 : x1 - PITCH // 3].ravel(), minlength=len(self.areas))
        inside[0] = 0
        is_large = self.boxes[:, 3] - self.boxes[:, 1] > 1.3 * PITCH
        large = is_large & (inside > 0.1 * np.minimum(self.areas, inside.sum()))
        parts = large if inside[large].sum() > 0.75 * inside.sum() else large | (inside > 0.7 * self.areas)
        if parts.any():
            whole = np.concatenate([self.boxes[parts, :2].min(axis=0), self.boxes[parts, 2:].max(axis=0)])
            # What reaches much further is a flourish, or text or a page edge that the initial touches.
            yield np.where(np.abs(whole - box) <= np.maximum(1.2 * PITCH, self._reach * (y1 - y0)), whole, box)


def _has_shape(boxes: np.ndarray, least_lines: float) -> np.ndarray:
    width, height = (boxes[:, 2:] - boxes[:, :2]).T / PITCH
    has_size = (width >= _LEAST_WIDTH) & (height >= least_lines) & (height <= _MOST_HEIGHT)
    return has_size & (width <= _WIDEST * height) & (height <= _TALLEST * width)


def _scores(boxes: np.ndarray, layer: _Layer, marks: _Layer) -> np.ndarray:
    """How far each box stands out, weighted by its size; 0 for what is no initial."""
    x0, y0, x1, y1 = boxes.T
    own = layer.mean("solidity", x0, y0, x1, y1)
    left = layer.mean("solidity", x0 - 2 * PITCH, y0, x0 - 0.75 * PITCH, y1)
    right = layer.mean("solidity", x1 + 0.75 * PITCH, y0, x1 + 3 * PITCH, y1)
    above = layer.mean("solidity", x0, y0 - PITCH, x1, y0 - 0.2 * PITCH)
    below = layer.mean("solidity", x0, y1 + 0.2 * PITCH, x1, y1 + PITCH)
    text = marks.mean("strokes", x1 + 0.2 * PITCH, y0, x1 + 4 * PITCH, y1)
    more_text = marks.mean("strokes", x1 + 2 * PITCH, y0, x1 + 8 * PITCH, y1 + 2 * PITCH)
    side = np.sqrt((x1 - x0) * (y1 - y0)) / PITCH
    gaps = np.outer([0, 0.3, 0.6], np.maximum(1, side / 3)) * PITCH
    before = np.min([layer.mean("ink", x0 - gap - 0.4 * PITCH, y0, x0 - gap, y1) for gap in gaps], axis=0)
    is_initial = ((own - right) * np.sqrt(side / 3) > _LEAST_LEAD) & (right < 0.5 * own) & (text > _LEAST_TEXT)
    is_initial &= more_text > 0.7 * _LEAST_TEXT
    is_initial &= (np.maximum(above, below) < 0.6 * own) & (before < 0.4 * own)
    return is_initial * (own - (left + right + above + below) / 4) * side * (1 if layer is marks else _PAINT_WEIGHT)


def _best_apart(scored: np.ndarray) -> np.ndarray:
    """Of boxes that share much of the smaller one, the best. A far weaker one beside it is its tail."""
    waiting, kept = scored[np.argsort(-scored[:, 4])][: (scored[:, 4] > 0).sum()], []
    while len(waiting):
        boxes, scores = waiting[:, :4], waiting[:, 4]
        kept.append(boxes[0])
        areas = (boxes[:, 2:] - boxes[:, :2]).prod(axis=1)
        is_same = shared_areas(boxes[:1], boxes)[0] >= 0.3 * np.minimum(areas, areas[0])
        is_tail = (shared_areas(boxes[:1] + PITCH * _OUTWARDS, boxes)[0] > 0) & (scores < 0.5 * scores[0])
        waiting = waiting[~(is_same | is_tail)]
    return np.reshape(kept, (-1, 4))
