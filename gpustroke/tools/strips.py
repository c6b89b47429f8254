"""Straightens the stretch of stroke behind a tip into a strip of cells, sized by the stroke's own width."""

import math

import numpy as np

from gpustroke.backend.arrays import Array
from gpustroke.backend.device_functions import device_function

CELLS_A_WIDTH = 8
LANES = 2 * CELLS_A_WIDTH
_SAMPLE_STEP, _MOST_SAMPLES = 2.0, 6  # px; along each side of a cell
_JUST_UNDER = 1 - 2**-22  # so that even as a float32 the last place has a pixel after it


@device_function
def place_stations(line: Array, width: float, stations: Array) -> int:
    """Fill `stations` with x, y, the local width and the direction, a cell apart from the start of `line`.

    Returns their number. They stop half a width short of the far end, which is another tip or a knot.
    """
    cell, count, way = width / CELLS_A_WIDTH, 0, 0.0
    for i in range(len(line) - 1):
        step = math.sqrt((line[i + 1, 0] - line[i, 0]) ** 2 + (line[i + 1, 1] - line[i, 1]) ** 2)
        while count < len(stations) and (count + 0.5) * cell < way + step:
            share = ((count + 0.5) * cell - way) / step
            for axis in range(3):
                stations[count, axis] = line[i, axis] + share * (line[i + 1, axis] - line[i, axis])
            count += 1
        way += step
        if count == len(stations):
            break
    for k in range(count):
        before, after = max(k - 3, 0), min(k + 3, count - 1)
        dx, dy = stations[after, 0] - stations[before, 0], stations[after, 1] - stations[before, 1]
        scale = 1 / max(math.sqrt(dx * dx + dy * dy), 1e-6)
        stations[k, 3], stations[k, 4] = dx * scale, dy * scale
    return max(count - CELLS_A_WIDTH // 2, 0)


@device_function
def sample_strip(grey: Array, stations: Array, width: float, strip: Array) -> None:
    """Each cell gets the mean grey of its area, so that a finer scan gives the same strip."""
    cell = width / CELLS_A_WIDTH
    samples = int(min(math.ceil(cell / _SAMPLE_STEP), _MOST_SAMPLES))
    right, bottom = np.float32((grey.shape[1] - 1) * _JUST_UNDER), np.float32((grey.shape[0] - 1) * _JUST_UNDER)
    weight = np.float32(1 / samples**2)
    zero, one = np.float32(0), np.uint32(1)
    strip[:] = 0
    for k in range(len(strip)):
        dx, dy = np.float32(stations[k, 3] * cell), np.float32(stations[k, 4] * cell)
        for sample in range(samples * samples):
            along, across = (sample // samples + 0.5) / samples - 0.5, (sample % samples + 0.5) / samples - LANES / 2
            x0 = np.float32(stations[k, 0] + along * dx - across * dy)
            y0 = np.float32(stations[k, 1] + along * dy + across * dx)
            for lane in range(LANES):
                x = min(max(x0 - np.float32(lane) * dy, zero), right)
                y = min(max(y0 + np.float32(lane) * dx, zero), bottom)
                column, row = np.uint32(np.int32(x)), np.uint32(np.int32(y))
                u, v = x - np.float32(column), y - np.float32(row)
                a, b = np.float32(grey[row, column]), np.float32(grey[row, column + one])
                c, d = np.float32(grey[row + one, column]), np.float32(grey[row + one, column + one])
                upper = a + u * (b - a)
                strip[k, lane] += (upper + v * (c + u * (d - c) - upper)) * weight


@device_function
def to_darkness(strip: Array) -> bool:
    """Rescale so that the paper is 0 and the stroke's axis is 1, which takes exposure out. False if it is no darker."""
    outer = ink = 0.0
    for k in range(len(strip)):
        outer += max(strip[k, 0], strip[k, LANES - 1]) / len(strip)
        ink += (strip[k, LANES // 2 - 1] + strip[k, LANES // 2]) / (2 * len(strip))
    # The lighter half of the outer lanes, since neighbouring strokes may lie in the other.
    paper, count = 0.0, 0
    for k in range(len(strip)):
        lighter = max(strip[k, 0], strip[k, LANES - 1])
        if lighter >= outer - 1e-3:
            paper, count = paper + lighter, count + 1
    paper /= count
    if paper - ink < 1:
        return False
    level, scale = np.float32(paper), np.float32(1 / (paper - ink))
    for k in range(len(strip)):
        for lane in range(LANES):
            strip[k, lane] = (level - strip[k, lane]) * scale
    return True
