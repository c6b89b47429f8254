"""Style as texture: histograms of small patterns of ink, compared in a metric that is learned without labels.

The four quarters of an initial show different things in the same manner. Whatever varies between them is therefore
subject and not style, and the metric divides it out.
"""

from typing import NamedTuple

import cv2
import numpy as np

from gpustroke.initials.picture import blurred, gradients
from gpustroke.learning.retrieval import nearest, unit_rows

# Radius in pixels, and the least difference in ink that counts.
_TERNARY = ((1, 0.015), (1, 0.06), (1, 0.2), (2, 0.06), (4, 0.06))
_BINS = (100,) * len(_TERNARY) + (60, 60, 64, 64, 25)
TEXTURE_LENGTH = 4 * sum(_BINS)
_AROUND = ((0, 1), (1, 1), (1, 0), (1, -1), (0, -1), (-1, -1), (-1, 0), (-1, 1))
# A ring of bits with at most two changes counts as its number of ones, and any other as 9.
_UNIFORM = np.array([c.bit_count() if (c ^ (c * 257 >> 1 & 255)).bit_count() <= 2 else 9 for c in range(256)], np.uint8)
_POWER, _RIDGE, _AXES, _NEIGHBOURS = 0.35, 0.3, 192, 3
_ROWS_A_STEP = 2048


def texture_counts(picture: np.ndarray) -> np.ndarray:
    """The histograms of each quarter of a standard picture, end to end."""
    ink, (height, width) = picture / np.float32(255), picture.shape
    tone, codes = _steps(ink, 6), []
    for radius, least in _TERNARY:
        around = _differences(blurred(ink, 0.35 * radius) if radius > 1 else ink, radius, round(radius * 0.707))
        codes.append(_ring(around > least) * 10 + _ring(around < -least))
    codes += [_ring(_differences(ink, 1, 1) > 0.03) * 6 + tone, _ring(_differences(ink, 2, 2) < -0.06) * 6 + tone]
    for square in (np.ones((3, 3), np.uint8), np.ones((7, 7), np.uint8)):
        codes.append(_steps(cv2.dilate(ink, square), 8) * 8 + _steps(cv2.erode(ink, square), 8))
    codes.append(_grain(ink))
    places = np.array(codes, np.uint16) + np.cumsum((0, *_BINS[:-1]), dtype=np.uint16)[:, None, None]
    quarters = [part for half in np.split(places, [height // 2], 1) for part in np.split(half, [width // 2], 2)]
    return np.concatenate([np.bincount(part.ravel(), minlength=sum(_BINS)) for part in quarters]).astype(np.uint16)


def _steps(shares: np.ndarray, count: int) -> np.ndarray:
    return np.minimum(shares * count, count - 1).astype(np.uint8)


def _differences(ink: np.ndarray, straight: int, slanting: int) -> np.ndarray:
    padded, (height, width) = cv2.copyMakeBorder(ink, *[straight] * 4, cv2.BORDER_REPLICATE), ink.shape
    corners = [straight + np.multiply(way, slanting if all(way) else straight) for way in _AROUND]
    return np.array([padded[y : y + height, x : x + width] for y, x in corners]) - ink


def _ring(bits: np.ndarray) -> np.ndarray:
    code = (bits.view(np.uint8) * (1 << np.arange(8, dtype=np.uint8))[:, None, None]).sum(axis=0, dtype=np.uint8)
    return cv2.LUT(code, _UNIFORM)


def _grain(ink: np.ndarray) -> np.ndarray:
    """How parallel the lines are, and how steep. Mirror images are alike."""
    x, y = gradients(blurred(ink, 0.7))
    xx, yy, xy = blurred(x * x, 1.5), blurred(y * y, 1.5), 2 * blurred(x * y, 1.5)
    size, angle = cv2.cartToPolar(xx - yy, np.abs(xy))
    return _steps(size / (xx + yy + 0.02), 5) * 5 + _steps(angle / np.pi, 5)


class StyleMetric(NamedTuple):
    """Learned from a sample of a collection, whose own vectors are the `anchors`."""

    centre: np.ndarray
    axes: np.ndarray
    anchors: np.ndarray

    @classmethod
    def learn(cls, counts: np.ndarray) -> "StyleMetric":
        quarters, wholes = _rooted(counts.reshape(len(counts), 4, -1)), _wholes(counts)
        within = (quarters - quarters.mean(axis=1, keepdims=True)).reshape(-1, wholes.shape[1])
        variances, directions = np.linalg.eigh((within.T @ within).astype(float) / len(within))
        whitening = directions / np.sqrt(variances.clip(0) + _RIDGE * variances.mean() + 1e-12)
        # The plain mean of two initials would make them opposites, however alike they are.
        centre = wholes.sum(axis=0) / (len(counts) + 1)
        white = unit_rows((wholes - centre) @ whitening)
        axes = (whitening @ np.linalg.eigh(white.T @ white)[1][:, -_AXES:]).astype(np.float32)
        return cls(centre, axes, unit_rows((wholes - centre) @ axes))

    def vectors(self, counts: np.ndarray) -> np.ndarray:
        """Of length 1. Each is drawn towards its nearest anchors, which evens out what is peculiar to one picture."""
        parts = []
        for first in range(0, len(counts), _ROWS_A_STEP):
            plain = unit_rows((_wholes(counts[first : first + _ROWS_A_STEP]) - self.centre) @ self.axes)
            numbers, distances = nearest(plain, self.anchors, _NEIGHBOURS + 1)
            # An anchor is not its own neighbour, and whatever is no anchor has one neighbour too many.
            is_used = distances > 1e-4
            weights = (1 - distances).clip(0) * (is_used & (is_used.cumsum(axis=1) <= _NEIGHBOURS))
            parts.append(unit_rows(plain + np.einsum("ij,ijk->ik", weights, self.anchors[numbers])))
        return np.concatenate(parts)


def _wholes(counts: np.ndarray) -> np.ndarray:
    return _rooted(counts.reshape(len(counts), 4, -1).sum(axis=1))


def _rooted(counts: np.ndarray) -> np.ndarray:
    shares = counts.astype(np.float32)
    return (shares * (len(_BINS) / shares.sum(axis=-1, keepdims=True))) ** np.float32(_POWER)
