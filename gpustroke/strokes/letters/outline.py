"""What the ink of each glyph shows without its skeleton: its place, gaps, reservoirs and symmetry."""

import numpy as np

from gpustroke.backend.arrays import Array, all_beside, beside, namespace, offsets_of, to_host
from gpustroke.backend.bodies import body
from gpustroke.backend.intrinsics import add, lower_to, raise_to
from gpustroke.strokes.letters.glyphs import NO_NEIGHBOUR, Glyphs

_GRID = 7  # odd, so that a stem on the axis does not lie between two cells
_SHALLOWEST = 0.75  # pen widths
_OPEN = 2**30


def ink_moments(glyphs: Glyphs, slopes: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The y of the upper edge, the centroid and the lower edge, each carried along its slope to the glyph's middle."""
    runs = glyphs.ink.runs
    middles = (glyphs.boxes[:, 0] + glyphs.boxes[:, 2]) / 2
    heights = beside(runs, np.tile([_OPEN, 0.0, -_OPEN], (len(glyphs), 1)))
    _add_height(len(runs), runs, glyphs.ink.labels, *all_beside(runs, middles, slopes), heights)
    tops, sums, bottoms = to_host(heights).T
    return tops - 0.5, sums / np.maximum(glyphs.areas, 1), bottoms + 0.5


def gaps_and_reservoirs(glyphs: Glyphs) -> tuple[np.ndarray, np.ndarray]:
    """The least paper between each glyph and other ink to its left and its right; its number of reservoirs."""
    runs, labels = glyphs.ink.runs, glyphs.ink.labels
    xp = namespace(runs)
    rows, columns = offsets_of(glyphs.heights), offsets_of(glyphs.widths)
    sides = xp.full((2, rows[-1]), _OPEN << 32 | NO_NEIGHBOUR, np.int64)
    ends = xp.full((2, columns[-1]), _OPEN, np.int32)
    bases = np.column_stack([columns[:-1], rows[:-1]]) - glyphs.boxes[:, :2]
    _add_to_profiles(len(runs), runs, labels, glyphs.spaces, beside(runs, bases), sides, ends)
    gaps = xp.empty((len(glyphs), 2), np.int64)
    _find_gaps(len(glyphs), sides, beside(runs, rows), gaps)
    depths = beside(runs, np.maximum(_SHALLOWEST * glyphs.pens, 2))
    reservoirs = xp.zeros(len(glyphs), np.int64)
    for profiles, offsets in (((sides >> 32).astype(np.int32), rows), (ends, columns)):
        _count_pools(len(glyphs), profiles, beside(runs, offsets), depths, np.empty_like(profiles[0]), reservoirs)
    return to_host(gaps), to_host(reservoirs)


def mirror_overlaps(glyphs: Glyphs) -> tuple[np.ndarray, np.ndarray]:
    """The share of the ink that stays in its cell of a coarse grid, when turned upside down and when mirrored."""
    runs = glyphs.ink.runs
    xp = namespace(runs)
    steps = xp.zeros((len(glyphs), _GRID + 1, _GRID + 2))
    scales = _GRID / (glyphs.boxes[:, 2:] - glyphs.boxes[:, :2] + 1)
    _add_to_grid(len(runs), runs, glyphs.ink.labels, *all_beside(runs, glyphs.boxes, scales), steps)
    overlaps = xp.empty((2, len(glyphs)))
    _mirror_grid(len(glyphs), steps, overlaps)
    upside_down, mirrored = to_host(overlaps)
    return upside_down, mirrored


@body
def _add_height(run: int, runs: Array, labels: Array, middles: Array, slopes: Array, heights: Array) -> None:
    glyph, start, stop = labels[run], runs[run, 1], runs[run, 2]
    y = runs[run, 0] - slopes[glyph] * ((start + stop - 1) * 0.5 - middles[glyph])
    spread = abs(slopes[glyph]) * (stop - 1 - start) * 0.5
    lower_to(heights, (glyph, 0), y - spread)
    add(heights, (glyph, 1), y * (stop - start))
    raise_to(heights, (glyph, 2), y + spread)


@body
def _add_to_profiles(
    run: int, runs: Array, labels: Array, spaces: Array, bases: Array, sides: Array, ends: Array
) -> None:
    """How deep a glyph's ink lies in each row, seen from the left and the right, and in each column.

    A row has that in its upper half, and in the lower the paper beyond.
    """
    y, start, stop = runs[run, 0], runs[run, 1], runs[run, 2]
    left, row = bases[labels[run], 0], bases[labels[run], 1] + y
    lower_to(sides, (0, row), np.int64(start) << 32 | spaces[run, 0])
    lower_to(sides, (1, row), -np.int64(stop) << 32 | spaces[run, 1])
    from_above, from_below = ends[0, left + start :], ends[1, left + start :]
    for column in range(stop - start):
        lower_to(from_above, column, y)
        lower_to(from_below, column, np.int32(-y))


@body
def _find_gaps(glyph: int, sides: Array, rows: Array, gaps: Array) -> None:
    for side in range(2):
        least = NO_NEIGHBOUR
        for row in range(rows[glyph], rows[glyph + 1]):
            least = min(least, sides[side, row] & 0xFFFFFFFF)
        gaps[glyph, side] = least


@body
def _count_pools(glyph: int, profiles: Array, offsets: Array, least: Array, room: Array, pools: Array) -> None:
    """Water stands up to the lower of the highest walls on its two sides, and runs out where there is no ink."""
    walls = room[offsets[glyph] : offsets[glyph + 1]]
    for side in range(2):
        profile = profiles[side, offsets[glyph] : offsets[glyph + 1]]
        wall = _OPEN
        for i in range(len(profile) - 1, -1, -1):
            walls[i] = wall = _OPEN if profile[i] == _OPEN else min(wall, profile[i])
        wall, is_counted = _OPEN, False
        for i in range(len(profile)):
            wall = _OPEN if profile[i] == _OPEN else min(wall, profile[i])
            water = profile[i] - max(wall, walls[i])
            if water >= least[glyph] and not is_counted:
                pools[glyph] += 1
                is_counted = True
            # A wall that ends just under the surface parts two pools all the same, as in an E.
            is_counted &= 2 * water >= least[glyph]


@body
def _add_to_grid(run: int, runs: Array, labels: Array, boxes: Array, scales: Array, steps: Array) -> None:
    """The exact area of ink in each cell, in cells, as its steps from one cell of a row to the next."""
    glyph = np.uint32(labels[run])
    left = (runs[run, 1] - boxes[glyph, 0]) * scales[glyph, 0]
    right = (runs[run, 2] - boxes[glyph, 0]) * scales[glyph, 0]
    top = (runs[run, 0] - boxes[glyph, 1]) * scales[glyph, 1]
    bottom = top + scales[glyph, 1]
    first, last, row = int(left), int(right), int(top)
    while row < bottom:
        share, cells = min(bottom, row + 1) - max(top, row), steps[glyph, row]
        add(cells, first, share * (first + 1 - left))
        add(cells, first + 1, share * (left - first))
        add(cells, last, share * (right - last - 1))
        add(cells, last + 1, share * (last - right))
        row += 1


@body
def _mirror_grid(glyph: int, steps: Array, overlaps: Array) -> None:
    grid = steps[glyph]
    for row in range(_GRID):
        for column in range(1, _GRID):
            grid[row, column] += grid[row, column - 1]
    area = upside_down = mirrored = 0.0
    for row in range(_GRID):
        for column in range(_GRID):
            area += grid[row, column]
            upside_down += min(grid[row, column], grid[_GRID - 1 - row, column])
            mirrored += min(grid[row, column], grid[row, _GRID - 1 - column])
    overlaps[0, glyph], overlaps[1, glyph] = upside_down / max(area, 1e-9), mirrored / max(area, 1e-9)
