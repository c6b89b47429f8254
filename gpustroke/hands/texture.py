"""The method of Abd Al-Aziz and Gheith: grey-level co-occurrence, Haralick's measures and the Zipf curve."""

from collections.abc import Sequence

import numpy as np

from gpustroke.backend.arrays import Array, namespace, on_gpu, plane, to_host
from gpustroke.backend.jit import jit
from gpustroke.errors import UsageError
from gpustroke.hands.stored import HARALICK
from gpustroke.records import Columns

_CURVE_POINTS, _PICTURE_LEVELS = 128, 64


def four_directions(dx: int, dy: int) -> list[tuple[int, int]]:
    """The offset at 0, 45, 90 and 135 degrees, anticlockwise. A diagonal one goes as far along both axes."""
    return [(dx, dy), (dx + dy, dy - dx), (dy, -dx), (dy - dx, -dx - dy)]


def cooccurrence(grey: Array, offsets: Sequence[tuple[int, int]]) -> np.ndarray:
    """Count the pairs of grey values that lie an offset apart.

    Parameters
    ----------
    grey : (H, W) uint8 NumPy or CuPy array
    offsets : sequence of (dx, dy)
        In px, with y downwards.

    Returns
    -------
    (offsets, 256, 256) int64 NumPy array
        How often the value i at x, y has the value j at x + dx, y + dy.
    """
    if grey.dtype != np.uint8:
        raise UsageError(f"Co-occurrences are counted in an 8-bit grey image, not in one of {grey.dtype}.")
    grey, counts = plane(grey, np.uint8, "grey"), np.zeros((len(offsets), 256 * 256), np.int64)
    for matrix, (dx, dy) in zip(counts, offsets, strict=True):
        height, width, left, top = len(grey) - abs(dy), grey.shape[1] - abs(dx), max(-dx, 0), max(-dy, 0)
        if height > 0 and width > 0 and on_gpu(grey):
            here, there = (grey[y : y + height, x : x + width] for x, y in ((left, top), (left + dx, top + dy)))
            matrix += to_host(namespace(grey).bincount((here.astype(np.int32) * 256 + there).ravel(), None, 256**2))
        elif height > 0 and width > 0:
            _count_pairs(grey[top : top + height], grey[top + dy :], left, left + dx, width, matrix)
    return counts.reshape(-1, 256, 256)


@jit
def _count_pairs(here: np.ndarray, there: np.ndarray, left: int, shifted: int, width: int, counts: np.ndarray) -> None:
    # Paper repeats one pair; with four tallies, each count need not wait for the one before it.
    codes, tallies = np.empty(width, np.uint16), np.zeros((256 * 256, 4), np.uint32)
    for y in range(len(here)):
        first, second = here[y, left:], there[y, shifted:]
        for x in range(width):
            codes[x] = np.uint16(first[x]) << 8 | second[x]
        for x in range(width):
            tallies[codes[x], x & 3] += 1
    for code in range(len(counts)):
        counts[code] = tallies[code, 0] + tallies[code, 1] + tallies[code, 2] + tallies[code, 3]


def haralick(counts: np.ndarray) -> np.ndarray:
    """Haralick's measures of a co-occurrence matrix, which is first made symmetric.

    Parameters
    ----------
    counts : (256, 256) array
        One matrix of `cooccurrence`.

    Returns
    -------
    (14,) array
        In the order of `HARALICK`. Entropies are in bits, and what is undefined is NaN.
    """
    if not counts.any():
        return np.full(len(HARALICK), np.nan)
    joint = (counts + counts.T) / (2 * counts.sum())
    single, (i, j) = joint.sum(axis=1), np.nonzero(joint)
    shares = joint[i, j]
    sums, differences = np.bincount(i + j, shares), np.bincount(abs(i - j), shares)
    (mean, variance), entropy, apart = _moments(single), _entropy(shares), 2 * _entropy(single)
    is_flat = np.count_nonzero(single) == 1
    return np.array(
        [
            shares @ shares,
            shares @ (i - j) ** 2,
            np.nan if is_flat else shares @ ((i - mean) * (j - mean)) / variance,
            variance,
            shares @ (1 / (1 + (i - j) ** 2)),
            *_moments(sums),
            _entropy(sums),
            entropy,
            _moments(differences)[1],
            _entropy(differences),
            np.nan if is_flat else (entropy - apart) / (apart / 2),
            np.sqrt(1 - 4 ** min(entropy - apart, 0)),
            np.nan if is_flat else _maximal_correlation(joint, single),
        ]
    )


def _moments(shares: np.ndarray) -> tuple[float, float]:
    values = np.arange(len(shares))
    return shares @ values, shares @ (values - shares @ values) ** 2


def _entropy(shares: np.ndarray) -> float:
    return -shares[shares > 0] @ np.log2(shares[shares > 0])


def _maximal_correlation(joint: np.ndarray, single: np.ndarray) -> float:
    """Haralick's Q is similar to the square of this symmetric matrix."""
    used = np.flatnonzero(single)
    scaled = joint[np.ix_(used, used)] / np.sqrt(np.outer(single[used], single[used]))
    return np.sort(abs(np.linalg.eigvalsh(scaled)))[-2]


def zipf_curve(counts: np.ndarray) -> tuple[np.ndarray, float, float]:
    """The curve of log10 frequency against log10 rank.

    Parameters
    ----------
    counts : (256, 256) array
        One matrix of `cooccurrence`.

    Returns
    -------
    curve : (128, 2) array
        The log10 of the rank, evenly spaced, and that of the frequency.
    area, slope : float
        The area under the curve and the slope of its fitted line. All three are NaN for an empty matrix.
    """
    frequencies = np.log10(np.sort(counts[counts > 0])[::-1])
    if not len(frequencies):
        return np.full((_CURVE_POINTS, 2), np.nan), np.nan, np.nan
    ranks = np.log10(np.arange(1, len(frequencies) + 1))
    even = np.linspace(0, ranks[-1], _CURVE_POINTS)
    heights = np.interp(even, ranks, frequencies)
    slope = np.polyfit(even, heights, 1)[0] if len(ranks) > 1 else np.nan
    return np.column_stack([even, heights]), float(np.trapezoid(frequencies, ranks)), slope


def describe_texture(grey: Array, offsets: Sequence[tuple[int, int]]) -> Columns:
    """A row for each offset. `matrix` is reduced to 64 x 64, for pictures."""
    matrices = cooccurrence(grey, offsets)
    curves, areas, slopes = map(np.array, zip(*map(zipf_curve, matrices), strict=True))
    reduced = matrices.reshape(len(offsets), _PICTURE_LEVELS, -1, _PICTURE_LEVELS, 256 // _PICTURE_LEVELS)
    return {
        **dict(zip(("dx", "dy"), np.array(offsets).T, strict=True)),
        "zipf_area": areas,
        "zipf_slope": slopes,
        **dict(zip(HARALICK, np.array([haralick(matrix) for matrix in matrices]).T, strict=True)),
        "zipf_curve": curves.reshape(len(offsets), -1).astype(np.float32),
        "matrix": reduced.sum(axis=(2, 4)).reshape(len(offsets), -1).astype(np.float32),
    }
