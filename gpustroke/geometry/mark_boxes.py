"""Pairs the boxes of thin marks with each other."""

import numpy as np
from scipy.optimize import linear_sum_assignment

CORNERS = ["x0", "y0", "x1", "y1"]
_PADDING = 8  # px: without it a line's box has hardly any area
SAME = 0.5


def overlaps(boxes: np.ndarray, others: np.ndarray) -> np.ndarray:
    """(boxes, others): the intersection over the union, once both are padded."""
    grown = np.array([-1, -1, 1, 1]) * _PADDING
    a, b = boxes[:, None] + grown, others[None] + grown
    common = (np.minimum(a[..., 2:], b[..., 2:]) - np.maximum(a[..., :2], b[..., :2])).clip(0).prod(axis=2)
    return common / ((a[..., 2:] - a[..., :2]).prod(axis=2) + (b[..., 2:] - b[..., :2]).prod(axis=2) - common)


def same_marks(boxes: np.ndarray, others: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The indices of the pairs, one to one, that overlap by more than half."""
    shares = overlaps(boxes, others)
    rows, columns = linear_sum_assignment(shares * (shares > SAME), maximize=True)
    is_same = shares[rows, columns] > SAME
    return rows[is_same], columns[is_same]
