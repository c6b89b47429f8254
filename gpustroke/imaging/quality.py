"""Measures of a result against its truth: those of the thesis's chapter 3, and those of the DIBCO contests.

A measure that is undefined for its input is NaN.
"""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import ndimage
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist
from sklearn.metrics.cluster import contingency_matrix, rand_score

from gpustroke.imaging.distance import distance_transform


def _pair(found: np.ndarray, truth: np.ndarray, dtype: type | None = bool) -> tuple[np.ndarray, np.ndarray]:
    found, truth = np.asarray(found, dtype), np.asarray(truth, dtype)
    if found.shape != truth.shape:
        raise ValueError(f"`found` has the shape {found.shape}, and `truth` has {truth.shape}")
    return found, truth


def _share(part: Any, whole: Any) -> float:
    return float(part / whole) if whole else math.nan


def f_measure(found: np.ndarray, truth: np.ndarray) -> float:
    """The harmonic mean of precision and recall.

    Parameters
    ----------
    found, truth : (H, W) bool arrays
        Ink is true.

    Returns
    -------
    float
        In per cent.
    """
    found, truth = _pair(found, truth)
    return _share(200 * np.count_nonzero(found & truth), np.count_nonzero(found) + np.count_nonzero(truth))


def psnr(found: np.ndarray, truth: np.ndarray) -> float:
    """The peak signal-to-noise ratio.

    Parameters
    ----------
    found, truth : (H, W) bool arrays
        Ink is true.

    Returns
    -------
    float
        In dB, and infinite for equal masks.
    """
    found, truth = _pair(found, truth)
    wrong = int(np.count_nonzero(found != truth))
    return 10 * math.log10(truth.size / wrong) if wrong else math.inf


def drd(found: np.ndarray, truth: np.ndarray) -> float:
    """Distance-reciprocal distortion (Lu, Kot and Shi, 2004).

    Parameters
    ----------
    found, truth : (H, W) bool arrays
        Ink is true.

    Returns
    -------
    float
        The distortion for each 8 x 8 block of the truth that has both ink and paper.
    """
    found, truth = _pair(found, truth)
    distances = np.hypot(*(np.indices((5, 5)) - 2))
    weights = np.divide(1, distances, out=np.zeros((5, 5)), where=distances > 0)
    ink_around = ndimage.correlate(truth.astype(np.float32), weights / weights.sum(), mode="nearest")
    rows, columns = truth.shape[0] // 8, truth.shape[1] // 8
    blocks = truth[: 8 * rows, : 8 * columns].reshape(rows, 8, columns, 8).sum(axis=(1, 3))
    return _share(np.abs(found - ink_around)[found != truth].sum(), np.count_nonzero(blocks % 64))


def rand_index(found: np.ndarray, truth: np.ndarray) -> float:
    """The share of pixel pairs on which two segmentations agree (equation 3.5).

    Parameters
    ----------
    found, truth : (H, W) arrays
        Masks or label images.

    Returns
    -------
    float
        From 0 to 1.
    """
    found, truth = _pair(found, truth, None)
    return float(rand_score(truth.ravel(), found.ravel())) if truth.size > 1 else math.nan


def global_consistency_error(found: np.ndarray, truth: np.ndarray) -> float:
    """Martin's global consistency error.

    The thesis's equation 3.7 takes the minimum for each pixel, which is Martin's local error. Its text describes the
    global one, with the minimum of the two sums.

    Parameters
    ----------
    found, truth : (H, W) arrays
        Masks or label images.

    Returns
    -------
    float
        From 0, where either is a refinement of the other, to 1.
    """
    found, truth = _pair(found, truth, None)
    table = contingency_matrix(found.ravel(), truth.ravel(), sparse=True).tocoo()
    common = table.data
    errors = [(common * (1 - common / np.bincount(side, common)[side])).sum() for side in (table.row, table.col)]
    return _share(min(errors), common.sum())


def boundary_displacement_error(found: np.ndarray, truth: np.ndarray) -> float:
    """The mean distance from a boundary pixel to the other mask's boundary.

    Parameters
    ----------
    found, truth : (H, W) bool arrays
        Ink is true.

    Returns
    -------
    float
        In px, averaged both ways.
    """
    one, other = (mask & ~ndimage.binary_erosion(mask, border_value=1) for mask in _pair(found, truth))
    if not one.any() or not other.any():
        return math.nan
    return float(
        np.mean([np.asarray(distance_transform(~to))[start].mean() for start, to in ((one, other), (other, one))])
    )


@dataclass(frozen=True)
class FormationCounts:
    """The counts of the thesis's Table 3.2, which it made by eye.

    `split` true formations are covered by several found ones, and `merged` ones share a found one.
    `misshaped` ones are found singly, but overlap their truth by less than 80% of the union. `false`
    found formations, and `missed` true ones, meet none.
    """

    true: int
    found: int
    misshaped: int
    merged: int
    split: int
    false: int
    missed: int


def formation_counts(found: np.ndarray, truth: np.ndarray) -> FormationCounts:
    """Compare the 8-connected components of two masks.

    Parameters
    ----------
    found, truth : (H, W) bool arrays
        Ink is true.

    Returns
    -------
    FormationCounts
    """
    (mine, found_count), (theirs, true_count) = (ndimage.label(mask, np.ones((3, 3))) for mask in _pair(found, truth))
    is_common = (mine > 0) & (theirs > 0)
    (first, second), common = np.unique([mine[is_common], theirs[is_common]], axis=1, return_counts=True)
    meets, is_met = np.bincount(first, minlength=found_count + 1), np.bincount(second, minlength=true_count + 1)
    unions = np.bincount(mine.ravel())[first] + np.bincount(theirs.ravel())[second] - common
    return FormationCounts(
        true=true_count,
        found=found_count,
        misshaped=int(((meets[first] == 1) & (is_met[second] == 1) & (common < 0.8 * unions)).sum()),
        merged=len(np.unique(second[meets[first] > 1])),
        split=int((is_met > 1).sum()),
        false=int((meets[1:] == 0).sum()),
        missed=int((is_met[1:] == 0).sum()),
    )


def match_points(found: np.ndarray, truth: np.ndarray, reach: float | np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Pair as many points as can be, one to one.

    Parameters
    ----------
    found, truth : (n, 2) arrays
        x and y in px.
    reach : float or array
        How far a point may lie from its true one, in px.

    Returns
    -------
    two int arrays
        The rows of the pairs in `found` and in `truth`.
    """
    distances = cdist(np.reshape(found, (-1, 2)), np.reshape(truth, (-1, 2))) / reach
    mine, theirs = linear_sum_assignment(np.where(distances <= 1, distances, distances.size + 1))
    is_near = distances[mine, theirs] <= 1
    return mine[is_near], theirs[is_near]


def faulty_ending_rate(true: int, missed: int, false: int, distorted: int = 0) -> float:
    """The thesis's equation 3.22.

    Parameters
    ----------
    true, missed, false, distorted : int
        The numbers of endings that exist, that were not found, that were invented, and that have a wrong shape.

    Returns
    -------
    float
        The faulty endings as a share of the true ones.
    """
    return _share(missed + false + distorted, true)
