"""Tells the same picture in other bytes, as after saving it again or retouching it, from another picture."""

from collections.abc import Iterator, Sequence

import cv2
import numpy as np

_SIDE = 256  # px, at which the words of a line show
_LENGTH = 2048
# Of 719 real pages, two of one size reach 0.8 at most. Saved as a JPEG of quality 60, a page keeps over 0.99.
_SAME = 0.97
_SIGNS = np.random.default_rng(0).choice(np.array([-1, 1], np.float32), _SIDE * _SIDE)


def sketch(preview: np.ndarray) -> np.ndarray:
    """A short unit vector of an RGB picture's fine detail. The product of two is close to the detail's correlation."""
    grey = cv2.cvtColor(np.ascontiguousarray(preview), cv2.COLOR_RGB2GRAY).astype(np.float32)
    size = [min(side, _SIDE) for side in grey.shape[::-1]]
    small = cv2.resize(grey, size, interpolation=cv2.INTER_AREA)
    # Without the grain, which compression changes, and the margins and shadows, which all pages of a book share.
    detail = np.zeros((_SIDE, _SIDE), np.float32)
    detail[: size[1], : size[0]] = cv2.GaussianBlur(small, (0, 0), 0.7) - cv2.GaussianBlur(small, (0, 0), 2)
    # Folding with random signs keeps products. The last entry makes two plain pictures alike.
    vector = np.append((detail.ravel() * _SIGNS).reshape(-1, _LENGTH).sum(axis=0), np.float32(1))
    return vector / np.linalg.norm(vector)


def same_pictures(first: Sequence[np.ndarray], second: Sequence[np.ndarray]) -> Iterator[tuple[int, int]]:
    """Pairs of places in two lists of sketches, the most alike first. None is in two pairs."""
    others, pairs = np.array(second).reshape(-1, _LENGTH + 1), []
    for row, vector in enumerate(first):
        likeness = others @ vector
        pairs += [(-likeness[column], row, int(column)) for column in np.flatnonzero(likeness >= _SAME)]
    rows, columns = set(), set()
    for _, row, column in sorted(pairs):
        if row not in rows and column not in columns:
            rows.add(row)
            columns.add(column)
            yield row, column
