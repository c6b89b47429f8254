"""The boxes that the zones network draws around initials and notes."""

from dataclasses import dataclass, field

import numpy as np

from gpustroke.backend.jit import jit

_LEAST_CHANCE = 0.25  # of a cell that proposes a box
_MOST_PROPOSALS = 4000
_SAME_BOX, _INSIDE = 0.5, 0.6  # the intersection over the union, and over the smaller box


@dataclass(frozen=True)
class Boxes:
    """(n, 4) x0, y0, x1, y1, and from 0 to 1 how sure the network is of each."""

    corners: np.ndarray = field(default_factory=lambda: np.empty((0, 4), np.int32))
    confidences: np.ndarray = field(default_factory=lambda: np.empty(0, np.float32))

    def only(self, chosen: np.ndarray) -> "Boxes":
        return Boxes(self.corners[chosen], self.confidences[chosen])


def likely_boxes(middles: np.ndarray, reaches: np.ndarray, step: np.ndarray) -> Boxes:
    """In px of the page, the surest first, from the maps of one class."""
    chances = middles.ravel()
    cells = np.flatnonzero(chances > _LEAST_CHANCE)
    cells = cells[np.argsort(-chances[cells], kind="stable")][:_MOST_PROPOSALS]
    rows, columns = np.divmod(cells, middles.shape[1])
    left, top, right, bottom = reaches[:, rows, columns]
    proposals = np.column_stack([columns - left, rows - top, columns + right, rows + bottom]) + 0.5
    is_best = _merge_proposals(proposals, chances[cells])
    return Boxes(proposals[is_best] * [*step, *step], chances[cells][is_best])


def box_outline(box: np.ndarray) -> np.ndarray:
    """(4, 2) x, y of its corners."""
    return box[[0, 1, 2, 1, 2, 3, 0, 3]].reshape(4, 2)


def cells_of(box: np.ndarray, step: np.ndarray) -> tuple[slice, slice]:
    """Those whose middles lie in a box of the page."""
    (x0, y0), (x1, y1) = np.maximum(np.rint(box.reshape(2, 2) / step), 0).astype(int).tolist()
    return np.s_[y0:y1, x0:x1]


@jit
def _merge_proposals(boxes: np.ndarray, chances: np.ndarray) -> np.ndarray:
    """Whether each is the surest of its instance. Those become the mean of the boxes that agree with them."""
    is_left = np.ones(len(boxes), np.bool_)
    for best in range(len(boxes)):
        if not is_left[best]:
            continue
        x0, y0, x1, y1 = boxes[best]
        area, total = (x1 - x0) * (y1 - y0), chances[best] ** 2
        for other in range(best + 1, len(boxes)):
            left, top, right, bottom = boxes[other]
            shared = max(min(x1, right) - max(x0, left), 0) * max(min(y1, bottom) - max(y0, top), 0)
            other_area = (right - left) * (bottom - top)
            if is_left[other] and shared > _SAME_BOX * (area + other_area - shared):
                total += chances[other] ** 2
                for side in range(4):
                    boxes[best, side] += chances[other] ** 2 / total * (boxes[other, side] - boxes[best, side])
            is_left[other] &= shared < _INSIDE * min(area, other_area)
    return is_left
