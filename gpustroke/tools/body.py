"""What lies behind each ending: the texture in the stroke, its border, and how width and darkness run along it.

Lengths are in stroke widths, and darkness is in units of the stroke's own contrast with its paper.
"""

import math

import numpy as np

from gpustroke.backend.arrays import Array, beside, namespace, plane, to_host
from gpustroke.backend.bodies import body, scratch
from gpustroke.backend.device_functions import device_function
from gpustroke.backend.intrinsics import thread
from gpustroke.records import Columns
from gpustroke.tools.strips import CELLS_A_WIDTH, LANES, place_stations, sample_strip, to_darkness

TEXTURE = tuple(
    f"texture_{name}" for name in ("along", "across", "coarse", "spread", "streaks", "direction", "skewness", "rim")
)
BORDER = tuple(f"border_{name}" for name in ("fine", "coarse", "softness", "unevenness", "halo"))
PROFILE = tuple(
    f"profile_{name}"
    for name in (
        *("width_1", "width_2", "width_3", "width_4", "width_peak", "width_slope", "width_spread"),
        *("dark_tip", "dark_slope", "dark_spread"),
    )
)
BODY_FEATURES = (*TEXTURE, *BORDER, *PROFILE)
_BORDER_AT, _PROFILE_AT, _COUNT = len(TEXTURE), len(TEXTURE) + len(BORDER), len(BODY_FEATURES)
_CAP = CELLS_A_WIDTH // 2  # stations, which belong to the tip and not to the body
_LAG = 3  # stations between the cells that the coarse measures compare
_LEAST_STATIONS = _CAP + 2 * _LAG + 2
_MIDDLE = LANES // 2
_FLOOR = 0.01  # the least difference that counts, so that a flat stroke has no direction or skew


def body_features(grey: Array, strokes: Columns, endings: Columns, body_length: float) -> Columns:
    """The `BODY_FEATURES` of each ending, from at most `body_length` widths of its stroke, on the device of `grey`.

    They are NaN for a stroke that is less than two widths long.
    """
    lines, count = strokes["centreline"], len(endings["stroke"])
    values = namespace(grey).full((count, _COUNT), np.nan, np.float32)
    if min(grey.shape) > 1:
        tips = np.column_stack([endings["x"], endings["y"], endings["width_px"]]).astype(np.float32)
        places = (beside(grey, array) for array in (lines.points, lines.end_indices[endings["stroke"]], tips))
        most = round(body_length * CELLS_A_WIDTH) + _CAP
        rooms = (scratch(grey, count, (most, *shape), np.float32) for shape in ((5,), (LANES,), (2, 3)))
        _measure(count, plane(grey, np.uint8, "grey"), *places, *rooms, values)
    return dict(zip(BODY_FEATURES, np.ascontiguousarray(to_host(values).T), strict=True))


@body
def _measure(
    ending: int,
    grey: Array,
    points: Array,
    bounds: Array,
    tips: Array,
    all_stations: Array,
    all_strips: Array,
    all_borders: Array,
    values: Array,
) -> None:
    stations, strip, borders = all_stations[thread()], all_strips[thread()], all_borders[thread()]
    line = points[bounds[ending, 0] : bounds[ending, 1] + 1]
    x, y, width = tips[ending, 0], tips[ending, 1], tips[ending, 2]
    is_first = abs(line[0, 0] - x) + abs(line[0, 1] - y) <= abs(line[-1, 0] - x) + abs(line[-1, 1] - y)
    count = place_stations(line[:: 1 if is_first else -1], width, stations)
    if count < _LEAST_STATIONS:
        return
    sample_strip(grey, stations, width, strip[:count])
    if to_darkness(strip[:count]):
        _find_borders(strip[:count], borders)
        _texture(strip[_CAP:count], borders[_CAP:count], values[ending])
        _border(borders[_CAP:count], values[ending, _BORDER_AT:])
        _width_profile(borders[:count], values[ending, _PROFILE_AT:])
        _darkness_profile(strip[:count], values[ending, _COUNT - 3 :])


@device_function
def _find_borders(strip: Array, borders: Array) -> None:
    """For each station and side: the border's distance from the axis in cells, its steepness, the darkness beyond."""
    for k in range(len(strip)):
        for side in range(2):
            first, way = (_MIDDLE, 1) if side else (_MIDDLE - 1, -1)
            # From the axis outwards, over pale cells as long as ink follows directly.
            last = -1
            for step in range(_MIDDLE - 1):
                if strip[k, first + way * step] >= 0.5:
                    last = step
                elif step > last + 1:
                    break
            inner, outer = strip[k, first + way * last], strip[k, first + way * (last + 1)]
            share = min(max((inner - 0.5) / max(inner - outer, _FLOOR), 0.0), 1.0)
            place = last + share
            borders[k, side, 0] = place + 0.5
            borders[k, side, 1] = _at(strip, k, first + way * (place - 1)) - _at(strip, k, first + way * (place + 1))
            borders[k, side, 2] = _at(strip, k, first + way * (place + 1.5))


@device_function
def _at(strip: Array, station: int, place: float) -> float:
    place = min(max(place, 0.0), LANES - 1.001)
    lane = int(place)
    return strip[station, lane] + (place - lane) * (strip[station, lane + 1] - strip[station, lane])


@device_function
def _texture(strip: Array, borders: Array, out: Array) -> None:
    """From the middle half of the stroke, which the blur of its borders does not reach."""
    along = across = coarse = spread = lasting = cubes = rim = 0.0
    count = len(strip) - _LAG
    for k in range(count):
        mean = later = 0.0
        for lane in range(_MIDDLE - 2, _MIDDLE + 2):
            mean, later = mean + strip[k, lane] / 4, later + strip[k + _LAG, lane] / 4
        for lane in range(_MIDDLE - 2, _MIDDLE + 2):
            here = strip[k, lane]
            along += abs(strip[k + 1, lane] - here)
            coarse += abs(strip[k + _LAG, lane] - here)
            spread += (here - mean) ** 2
            lasting += (here - mean) * (strip[k + _LAG, lane] - later)
            cubes += (here - mean) ** 3
        for lane in range(_MIDDLE - 2, _MIDDLE + 1):
            across += abs(strip[k, lane + 1] - strip[k, lane])
        left, right = _MIDDLE + 0.75 - borders[k, 0, 0], _MIDDLE - 1.75 + borders[k, 1, 0]
        rim += (_at(strip, k, left) + _at(strip, k, right)) / 2 - mean
    cells = 4 * count
    variance = spread / cells + _FLOOR**2
    out[0], out[1], out[2], out[3] = along / cells, across / (3 * count), coarse / cells, math.sqrt(spread / cells)
    out[4], out[5] = lasting / cells / variance, (out[1] - out[0]) / (out[1] + out[0] + _FLOOR)
    out[6], out[7] = cubes / cells / variance**1.5, rim / count


@device_function
def _border(borders: Array, out: Array) -> None:
    """Roughness is how far the border lies off the chord between its neighbours."""
    fine = coarse = steepness = changes = halo = 0.0
    for k in range(_LAG, len(borders) - _LAG):
        for side in range(2):
            here = borders[k, side, 0]
            fine += abs(here - (borders[k - 1, side, 0] + borders[k + 1, side, 0]) / 2)
            coarse += abs(here - (borders[k - _LAG, side, 0] + borders[k + _LAG, side, 0]) / 2)
            steepness += borders[k, side, 1]
            changes += abs(borders[k, side, 1] - borders[k + _LAG, side, 1])
            halo += borders[k, side, 2]
    count = 2 * (len(borders) - 2 * _LAG)
    out[0], out[1] = fine / count / CELLS_A_WIDTH, coarse / count / CELLS_A_WIDTH
    out[2], out[3], out[4] = 1 - steepness / count, changes / count, halo / count


@device_function
def _width_profile(borders: Array, out: Array) -> None:
    """The width at 1/4, 1/2, 1 and 11/8 widths from the tip, its greatest value, and its trend in the body."""
    for place, k in enumerate((2, 4, 8, _LEAST_STATIONS - 1)):
        out[place] = (borders[k - 1, 0, 0] + borders[k - 1, 1, 0] + borders[k, 0, 0] + borders[k, 1, 0]) / LANES
    peak = total = moment = squares = 0.0
    count = len(borders) - _CAP
    for k in range(count):
        width = (borders[_CAP + k, 0, 0] + borders[_CAP + k, 1, 0]) / CELLS_A_WIDTH
        peak, total, moment, squares = max(peak, width), total + width, moment + k * width, squares + width * width
    out[4] = peak
    out[5], out[6] = _trend(count, total, moment, squares)


@device_function
def _darkness_profile(strip: Array, out: Array) -> None:
    tip = total = moment = squares = 0.0
    count = len(strip) - _CAP
    for k in range(2, 2 + _CAP):
        tip += (strip[k, _MIDDLE - 1] + strip[k, _MIDDLE]) / (2 * _CAP)
    for k in range(count):
        darkness = (strip[_CAP + k, _MIDDLE - 1] + strip[_CAP + k, _MIDDLE]) / 2
        total, moment, squares = total + darkness, moment + k * darkness, squares + darkness * darkness
    out[0] = tip
    out[1], out[2] = _trend(count, total, moment, squares)


@device_function
def _trend(count: int, total: float, moment: float, squares: float) -> tuple[float, float]:
    """The rise of the fitted line from the first value to the last, and the values' standard deviation."""
    mean = total / count
    slope = (moment / count - mean * (count - 1) / 2) * 12 / (count * count - 1)
    return slope * (count - 1), math.sqrt(max(squares / count - mean * mean, 0.0))
