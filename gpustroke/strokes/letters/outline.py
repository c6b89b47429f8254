"""What the ink of each glyph shows without its skeleton: its place, gaps, reservoirs and symmetry."""

import numpy as np

from gpustroke.backend.jit import jit
from gpustroke.strokes.letters.glyphs import NO_NEIGHBOUR, Glyphs

_GRID = 7  # odd, so that a stem on the axis does not lie between two cells
_SHALLOWEST = 0.75  # pen widths
_OPEN = np.int32(2**30)


def ink_moments(glyphs: Glyphs, slopes: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The y of the upper edge, the centroid and the lower edge, each carried along its slope to the glyph's middle."""
    middles = (glyphs.boxes[:, 0] + glyphs.boxes[:, 2]) / 2
    tops, sums, bottoms = _heights(glyphs.ink.runs, glyphs.ink.labels, middles, slopes).T
    return tops - 0.5, sums / np.maximum(glyphs.areas, 1), bottoms + 0.5


def gaps_and_reservoirs(glyphs: Glyphs) -> tuple[np.ndarray, np.ndarray]:
    """The least paper between each glyph and other ink to its left and its right; its number of reservoirs."""
    rows, columns = (np.concatenate([[0], np.cumsum(sizes)]) for sizes in (glyphs.heights, glyphs.widths))
    runs, labels = glyphs.ink.runs, glyphs.ink.labels
    sides, spaces = _side_profiles(runs, labels, glyphs.spaces, rows[:-1] - glyphs.boxes[:, 1], rows[-1])
    ends = _end_profiles(runs, labels, columns[:-1] - glyphs.boxes[:, 0], columns[-1])
    depths = np.maximum(_SHALLOWEST * glyphs.pens, 2)
    reservoirs = _count_pools(sides, rows, depths) + _count_pools(ends, columns, depths)
    return np.minimum.reduceat(spaces, rows[:-1], axis=1).T, reservoirs


def mirror_overlaps(glyphs: Glyphs) -> tuple[np.ndarray, np.ndarray]:
    """The share of the ink that stays in its cell of a coarse grid, when turned upside down and when mirrored."""
    grids = _grids(glyphs.ink.runs, glyphs.ink.labels, glyphs.boxes)
    areas = np.maximum(grids.sum(axis=(1, 2)), 1e-9)
    upside_down, mirrored = (np.minimum(grids, np.flip(grids, axis)).sum(axis=(1, 2)) / areas for axis in (1, 2))
    return upside_down, mirrored


@jit
def _heights(runs: np.ndarray, labels: np.ndarray, middles: np.ndarray, slopes: np.ndarray) -> np.ndarray:
    result = np.zeros((len(middles), 3))
    result[:, 0], result[:, 2] = _OPEN, -_OPEN
    for run in range(len(runs)):
        glyph, start, stop = np.uint32(labels[run]), runs[run, 1], runs[run, 2]
        y = runs[run, 0] - slopes[glyph] * ((start + stop - 1) * 0.5 - middles[glyph])
        spread = abs(slopes[glyph]) * (stop - 1 - start) * 0.5
        result[glyph, 0], result[glyph, 2] = min(result[glyph, 0], y - spread), max(result[glyph, 2], y + spread)
        result[glyph, 1] += y * (stop - start)
    return result


@jit
def _side_profiles(
    runs: np.ndarray, labels: np.ndarray, spaces: np.ndarray, bases: np.ndarray, size: int
) -> tuple[np.ndarray, np.ndarray]:
    """For each row of each glyph, how deep its ink lies seen from the left and the right, and the paper beyond."""
    depths, outside = np.full((2, size), _OPEN, np.int32), np.full((2, size), NO_NEIGHBOUR, np.int32)
    for run in range(len(runs)):
        row = np.uint64(bases[np.uint32(labels[run])] + runs[run, 0])
        depths[1, row], outside[1, row] = -runs[run, 2], spaces[run, 1]
    for run in range(len(runs) - 1, -1, -1):
        row = np.uint64(bases[np.uint32(labels[run])] + runs[run, 0])
        depths[0, row], outside[0, row] = runs[run, 1], spaces[run, 0]
    return depths, outside


@jit
def _end_profiles(runs: np.ndarray, labels: np.ndarray, bases: np.ndarray, size: int) -> np.ndarray:
    """For each column of each glyph, how deep its ink lies seen from above and from below."""
    depths = np.full((2, size), _OPEN, np.int32)
    above, below = depths[0], depths[1]
    for run in range(len(runs)):
        base, y = bases[np.uint32(labels[run])], runs[run, 0]
        for column in range(np.uint64(base + runs[run, 1]), np.uint64(base + runs[run, 2])):
            above[column], below[column] = min(above[column], y), -y
    return depths


@jit
def _count_pools(profiles: np.ndarray, offsets: np.ndarray, least: np.ndarray) -> np.ndarray:
    """Water stands up to the lower of the highest walls on its two sides, and runs out where there is no ink."""
    pools, walls = np.zeros(len(least), np.int64), np.empty(profiles.shape[1], np.int32)
    for profile in profiles:
        for glyph in range(len(least)):
            wall = _OPEN
            for i in range(offsets[glyph + 1] - 1, offsets[glyph] - 1, -1):
                walls[i] = wall = _OPEN if profile[i] == _OPEN else min(wall, profile[i])
            wall, is_counted = _OPEN, False
            for i in range(offsets[glyph], offsets[glyph + 1]):
                wall = _OPEN if profile[i] == _OPEN else min(wall, profile[i])
                water = profile[i] - max(wall, walls[i])
                if water >= least[glyph] and not is_counted:
                    pools[glyph], is_counted = pools[glyph] + 1, True
                # A wall that ends just under the surface parts two pools all the same, as in an E.
                is_counted &= 2 * water >= least[glyph]
    return pools


@jit
def _grids(runs: np.ndarray, labels: np.ndarray, boxes: np.ndarray) -> np.ndarray:
    """The exact area of ink in each cell, in cells. Rows are summed up from their steps at the end."""
    steps = np.zeros((len(boxes), _GRID + 1, _GRID + 2), np.float32)
    scales = _GRID / (boxes[:, 2:] - boxes[:, :2] + 1)
    for run in range(len(runs)):
        glyph = np.uint32(labels[run])
        left, right = (
            (runs[run, 1] - boxes[glyph, 0]) * scales[glyph, 0],
            (runs[run, 2] - boxes[glyph, 0]) * scales[glyph, 0],
        )
        top = (runs[run, 0] - boxes[glyph, 1]) * scales[glyph, 1]
        bottom, first, last, row = top + scales[glyph, 1], np.uint32(left), np.uint32(right), int(top)
        while row < bottom:
            share = min(bottom, row + 1) - max(top, row)
            steps[glyph, row, first] += share * (first + 1 - left)
            steps[glyph, row, first + 1] += share * (left - first)
            steps[glyph, row, last] -= share * (last + 1 - right)
            steps[glyph, row, last + 1] -= share * (right - last)
            row += 1
    for column in range(1, _GRID):
        steps[:, :, column] += steps[:, :, column - 1]
    return steps[:, :_GRID, :_GRID]
