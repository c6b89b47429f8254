"""The paper without what is written on it: the one estimate that the ink, the marks and the initials start from."""

from collections.abc import Callable
from typing import TypeAlias

import cv2
import numpy as np

from gpustroke.backend import filters
from gpustroke.backend.arrays import Array, namespace

Smoothing: TypeAlias = Callable[[Array], Array]


def plain_paper(reduced: Array, radius: int, darkest: float = 1, smooth: Smoothing | None = None) -> Array:
    """An 8-bit image without anything dark that is narrower than twice `radius`, and nowhere below `darkest`."""
    closed = filters.close(reduced, radius)
    return namespace(closed).maximum(smooth(closed) if smooth else closed, np.uint8(darkest))


def divide_by_paper(
    image: np.ndarray, reduced: np.ndarray, radius: int, smooth: Smoothing
) -> tuple[np.ndarray, np.ndarray]:
    """A grey or RGB image in which paper is 255, and that paper, which is estimated on its `reduced` copy."""
    paper = cv2.resize(plain_paper(reduced, radius, smooth=smooth), image.shape[1::-1])
    return filters.ratio(image, paper), paper
