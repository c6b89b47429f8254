"""Finds the shapes in the structure layer: the 3 x 3 patterns on the first of three lines through its Zipf plot."""

from dataclasses import dataclass

import cv2
import numpy as np

_BREAKS = 48


@dataclass(frozen=True)
class ZipfFit:
    """Line i holds from `starts[i]`, a rank counted from 0. `slopes` are of log frequency over log rank."""

    starts: np.ndarray
    slopes: np.ndarray


def three_means(image: np.ndarray) -> np.ndarray:
    """Each pixel's class, 0 to 2, in the best of all splits of the 8-bit histogram."""
    counts = np.bincount(image.ravel(), minlength=256)
    weights, sums = np.cumsum(counts, dtype=float), np.cumsum(counts * np.arange(256.0))
    low, high = sums**2 / weights.clip(1), (sums[-1] - sums) ** 2 / (weights[-1] - weights).clip(1)
    between = (sums - sums[:, None]) ** 2 / (weights - weights[:, None]).clip(1)
    splits = np.unravel_index(np.triu(low[:, None] + between + high).argmax(), between.shape)
    return cv2.LUT(image, np.searchsorted(splits, np.arange(256)).astype(np.uint8))


def patterns(classes: np.ndarray) -> np.ndarray:
    """Each pixel's 3 x 3 neighbourhood as a number in base 3."""
    across, down = np.float32([1, 3, 9]), np.float32([1, 27, 729])  # type: ignore[arg-type]
    return cv2.sepFilter2D(classes, cv2.CV_32F, across, down, borderType=cv2.BORDER_REPLICATE).astype(np.int32)


def fit_three_lines(frequencies: np.ndarray) -> ZipfFit:
    """Least squares on falling frequencies, with every stretch of the logarithmic rank axis weighted alike."""
    if len(frequencies) < 9:
        return ZipfFit(np.array([0, 1, 1]) * len(frequencies), np.full(3, np.nan))
    ranks = np.arange(1, len(frequencies) + 1)
    x, y = np.log(ranks), np.log(frequencies)
    sums = np.cumsum(np.pad(np.array([np.ones_like(x), x, y, x * x, x * y, y * y]) / ranks, ((0, 0), (1, 0))), axis=1)
    breaks = np.unique(np.rint([0, *np.geomspace(3, len(ranks), _BREAKS)]).astype(int))
    weight, sx, sy, xx, xy, yy = sums[:, None, breaks] - sums[:, breaks, None]
    with np.errstate(divide="ignore", invalid="ignore"):
        slopes = (xy - sx * sy / weight) / (xx - sx * sx / weight)
        errors = yy - sy * sy / weight - slopes * (xy - sx * sy / weight)
    errors[breaks - breaks[:, None] < 3] = np.inf
    first, second = np.unravel_index((errors[0][:, None] + errors + errors[:, -1]).argmin(), errors.shape)
    return ZipfFit(breaks[[0, first, second]], slopes[[0, first, second], [first, second, -1]])


def frequent_shapes(structure: np.ndarray) -> tuple[np.ndarray, ZipfFit]:
    """The class, from 1 to 3, of each pixel whose pattern is on the first line, and 0 elsewhere."""
    classes = three_means(np.rint(structure).clip(0, 255).astype(np.uint8))
    codes = patterns(classes)
    counts = np.bincount(codes.ravel())
    met = np.flatnonzero(counts)
    by_rank = met[np.argsort(-counts[met], kind="stable")]
    fit, is_frequent = fit_three_lines(counts[by_rank]), np.zeros(len(counts), bool)
    is_frequent[by_rank[: fit.starts[1]]] = True
    return (classes + 1) * is_frequent[codes], fit
