"""The standard picture of an initial, from which everything is measured: no colour, one size, one contrast."""

import cv2
import numpy as np

from gpustroke.records import Columns

SIDE = 160
_LONGEST, _SHORTEST = 4 * SIDE, 16
_LEAST_CONTRAST = 24


def standard_picture(grey: np.ndarray, side: int = SIDE) -> np.ndarray:
    """Ink from 0 to 255 on about `side` x `side` pixels, in the proportions of the 8-bit crop."""
    size = np.rint(np.array(grey.shape[::-1]) * side / np.sqrt(grey.size)).clip(_SHORTEST, _LONGEST * side // SIDE)
    small = resized(grey, int(size[0]), int(size[1]))
    shares = np.bincount(small.ravel()).cumsum() / small.size
    ink, paper, lightest = np.searchsorted(shares, [0.01, 0.95, 0.998])
    if lightest - paper > 2 * max(paper - ink, _LEAST_CONTRAST):  # a thin white letter on black
        paper = lightest
    levels = (paper - np.arange(256)) * 255 / max(paper - ink, _LEAST_CONTRAST)
    return cv2.LUT(small, np.rint(levels).clip(0, 255).astype(np.uint8))


def resized(image: np.ndarray, width: int, height: int) -> np.ndarray:
    is_smaller = width * height < image.shape[0] * image.shape[1]
    return cv2.resize(image, (width, height), interpolation=cv2.INTER_AREA if is_smaller else cv2.INTER_CUBIC)


def blurred(image: np.ndarray, sigma: float) -> np.ndarray:
    return cv2.GaussianBlur(image.astype(np.float32, copy=False), (0, 0), sigma)


def gradients(image: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    return cv2.Sobel(image, cv2.CV_32F, 1, 0), cv2.Sobel(image, cv2.CV_32F, 0, 1)


def has_ink(picture: np.ndarray) -> bool:
    """Bare paper never reaches the least contrast, and so stays pale."""
    return bool(picture.max() == 255)


def stored_picture(table: Columns, row: int) -> np.ndarray:
    """The standard picture in a row of the table `initials`."""
    height, width = table["picture_shape"][row]
    return table["picture"][row].ravel().view(np.uint8)[: height * width].reshape(height, width)
