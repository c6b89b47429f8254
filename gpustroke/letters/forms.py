"""Sums up many pictures of one letter: its variant forms, a sharp mean of each, and how two hands differ in it."""

from dataclasses import dataclass

import cv2
import numpy as np
from scipy import fft

from gpustroke.letters.tones import edge_cells

SIDE = 80  # px of a picture
OWN, ALL = 0, 1
_SMALL, _CELL = 40, 4  # px: the side at which pictures are compared, and of a cell there
_MOST_SHIFT = 6  # px of a small picture
_AXES = 8
MOST_FORMS = 3
_LEAST_INSTANCES, _LEAST_SHARE = 5, 0.05  # of a form
# Cutting one bell curve in two gives halves that lie 2.65 of their own standard deviations apart.
_APART = 3.5
_DISTINCT = 0.21  # that, times the cosine distance of the two means: a steady hand parts even trifles cleanly
_CONTAINED = 0.985
_AVERAGED = 24


@dataclass(frozen=True)
class Form:
    """`members` are the numbers of its pictures, the most typical first, and `distances` are theirs from its mean."""

    members: np.ndarray
    distances: np.ndarray
    mean: np.ndarray


def registered(pictures: np.ndarray) -> np.ndarray:
    """Each moved to fit the mean of all, since a box's middle depends on the longest hairline.

    A picture is (`SIDE`, `SIDE`, 2): the tones of the letter's own ink, and those of all ink.
    """
    spectra = fft.rfft2(_small(pictures).astype(np.float32))
    offsets = np.arange(-_MOST_SHIFT, _MOST_SHIFT + 1)
    down, across = fft.fftfreq(_SMALL)[:, None], fft.rfftfreq(_SMALL)
    x = y = np.zeros(len(pictures), int)
    for _ in range(2):
        turns = np.exp(2j * np.pi * y[:, None, None] * down) * np.exp(2j * np.pi * x[:, None, None] * across)
        mean = (spectra * turns).mean(axis=0).astype(np.complex64)
        fits = fft.irfft2(spectra * mean.conj())[:, offsets[:, None], offsets].reshape(len(pictures), -1)
        y, x = (offsets[place] for place in np.divmod(fits.argmax(axis=1), len(offsets)))
    shifts = np.column_stack([x, y]) * (SIDE // _SMALL)
    matrices = [np.column_stack([np.eye(2), -shift]) for shift in shifts - np.rint(shifts.mean(axis=0))]
    return np.array([cv2.warpAffine(each, to, (SIDE, SIDE)) for each, to in zip(pictures, matrices, strict=True)])


def describe(pictures: np.ndarray) -> np.ndarray:
    """A vector of length 1 for each: the directions of its edges, which the ink's tone does not change."""
    cells = edge_cells(np.hstack(list(_small(pictures))), (np.arange(_SMALL) // _CELL), _CELL)
    cells = np.sqrt(cv2.GaussianBlur(cells, (3, 3), 0.7))
    vectors = cells.reshape(len(cells), len(pictures), -1).transpose(1, 0, 2).reshape(len(pictures), -1)
    return vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-6)


def find_forms(pictures: np.ndarray, vectors: np.ndarray) -> list[Form]:
    """Of `registered` pictures and their vectors. The commonest form comes first."""
    least = max(_LEAST_INSTANCES, _LEAST_SHARE * len(vectors))
    waiting, settled = [np.arange(len(vectors))], list[np.ndarray]()
    while waiting:
        members = waiting.pop(0)
        has_room = len(waiting) + len(settled) + 2 <= MOST_FORMS
        if has_room and (is_other := _split(pictures[members], vectors[members], least)) is not None:
            waiting += sorted([members[~is_other], members[is_other]], key=len, reverse=True)
        else:
            settled.append(members)
    return [_form(pictures, vectors, members) for members in sorted(settled, key=len, reverse=True)]


def difference(first: np.ndarray, second: np.ndarray) -> float:
    """The distance between the means of two sets of vectors, over the usual distance of a vector from its own mean.

    What the chance of a small sample adds to it is taken off, so two halves of one hand give about 0.
    """
    spreads = [vectors.var(axis=0, ddof=1).sum() for vectors in (first, second)]
    apart = np.square(first.mean(axis=0) - second.mean(axis=0)).sum()
    apart -= spreads[0] / len(first) + spreads[1] / len(second)
    return float(np.sqrt(max(apart, 0) / max(np.mean(spreads), 1e-6)))


def _small(pictures: np.ndarray) -> np.ndarray:
    column = cv2.resize(
        pictures[..., OWN].reshape(-1, SIDE), (_SMALL, len(pictures) * _SMALL), interpolation=cv2.INTER_AREA
    )
    return column.reshape(-1, _SMALL, _SMALL)


def _split(pictures: np.ndarray, vectors: np.ndarray, least: float) -> np.ndarray | None:
    """Which vectors are of a second form, if a gap parts them from the rest."""
    if len(vectors) < 2 * least:
        return None
    centred = vectors - vectors.mean(axis=0)
    variances, axes = np.linalg.eigh(centred @ centred.T)
    points = axes[:, -_AXES:] * np.sqrt(variances[-_AXES:].clip(0))
    best, chosen = _DISTINCT, None
    for along in points.T[-3:]:
        is_other = _two_means(points, along)
        if (fewer := min(is_other.sum(), (~is_other).sum())) < least:
            continue
        apart = _separation(centred, is_other)
        one, other = vectors[is_other].mean(axis=0), vectors[~is_other].mean(axis=0)
        unlike = 1 - one @ other / max(np.linalg.norm(one) * np.linalg.norm(other), 1e-9)
        # The mean of a few instances differs from any other by chance.
        distinct = apart * unlike * fewer / (fewer + _LEAST_INSTANCES)
        if apart > _APART and distinct > best and not _is_only_cut_otherwise(pictures, is_other):
            best, chosen = distinct, is_other
    return chosen


def _is_only_cut_otherwise(pictures: np.ndarray, is_other: np.ndarray) -> bool:
    """Whether each kind has the other's ink too, though some of it went to a neighbour."""
    means = [np.median(pictures[side][:_AVERAGED], axis=0).astype(np.float32) for side in (is_other, ~is_other)]
    for one, other in (means, means[::-1]):
        ink = cv2.dilate((other[..., ALL] > other[..., OWN].max() * 0.35).astype(np.float32), np.ones((3, 3)))
        own = (one[..., OWN] > one[..., OWN].max() * 0.5).astype(np.float32)
        if cv2.matchTemplate(np.pad(ink, SIDE // 6), own, cv2.TM_CCORR).max() < _CONTAINED * own.sum():
            return False
    return True


def _two_means(points: np.ndarray, along: np.ndarray) -> np.ndarray:
    """Lloyd's algorithm, from Otsu's cut of the values along one axis."""
    ordered, below = np.sort(along), np.arange(1, len(along))
    is_other = along > ordered[np.argmax(ordered.cumsum()[:-1] ** 2 / (below * below[::-1]))]
    for _ in range(5):
        if is_other.all() or not is_other.any():
            break
        first, second = points[~is_other].mean(axis=0), points[is_other].mean(axis=0)
        is_other = (points - (first + second) / 2) @ (second - first) > 0
    return is_other


def _separation(vectors: np.ndarray, is_other: np.ndarray) -> float:
    """Along the line between the two means, in standard deviations. No vector counts towards the line for itself."""
    means = np.array([vectors[~is_other].mean(axis=0), vectors[is_other].mean(axis=0)])
    sides = is_other.astype(int)
    sizes = np.bincount(sides)[sides, None]
    own = (means[sides] * sizes - vectors) / (sizes - 1)
    lines = own - means[1 - sides]
    places = np.einsum("ij,ij->i", vectors - (own + means[1 - sides]) / 2, lines)
    groups = places[~is_other], places[is_other]
    # Medians, so that a few wrong boxes between the forms do not hide them.
    middles = [np.median(group) for group in groups]
    spread = np.mean([np.abs(group - middle).mean() for group, middle in zip(groups, middles, strict=True)]) * 1.25
    return float(sum(middles) / max(spread, 1e-9))


def _form(pictures: np.ndarray, vectors: np.ndarray, members: np.ndarray) -> Form:
    distances = np.linalg.norm(vectors[members] - vectors[members].mean(axis=0), axis=1)
    order = np.argsort(distances, kind="stable")
    typical = members[order[: min(max(3 * len(order) // 4, 3), _AVERAGED)]]
    return Form(members[order], distances[order], _sharp_mean(np.ascontiguousarray(pictures[typical, ..., OWN])))


def _sharp_mean(pictures: np.ndarray) -> np.ndarray:
    """Each is first bent smoothly onto the plain mean, in which the hairlines would be lost."""
    plain = pictures.mean(axis=0).astype(np.uint8)
    grid = np.indices((SIDE, SIDE), np.float32)[::-1].transpose(1, 2, 0)
    finder = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_ULTRAFAST)
    finder.setFinestScale(1)
    finder.setPatchSize(12)
    flows = np.array([cv2.GaussianBlur(finder.calc(plain, picture, None), (0, 0), 4) for picture in pictures])
    flows -= flows.mean(axis=0)
    bent = [cv2.remap(each, grid + flow, None, cv2.INTER_CUBIC) for each, flow in zip(pictures, flows, strict=True)]
    return ((np.median(bent, axis=0) + np.mean(bent, axis=0)) / 2).astype(np.uint8)
