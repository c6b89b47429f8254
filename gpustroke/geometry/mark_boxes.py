"""How far boxes x0, y0, x1, y1 overlap, and when those of two thin marks are the same."""

import numpy as np

_PADDING = 8  # px: without it a line's box has hardly any area
SAME = 0.5


def shared_areas(boxes: np.ndarray, others: np.ndarray) -> np.ndarray:
    """(boxes, others): the area that they have in common."""
    sides = np.minimum(boxes[:, None, 2:], others[:, 2:]) - np.maximum(boxes[:, None, :2], others[:, :2])
    return sides.clip(0).prod(axis=2)


def overlaps(boxes: np.ndarray, others: np.ndarray, padding: int = _PADDING) -> np.ndarray:
    """(boxes, others): the intersection over the union, once both are padded."""
    boxes, others = (side + np.array([-1, -1, 1, 1]) * padding for side in (boxes, others))
    own, other = ((side[:, 2:] - side[:, :2]).prod(axis=1) for side in (boxes, others))
    common = shared_areas(boxes, others)
    return common / (own[:, None] + other - common)
