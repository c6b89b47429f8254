"""Gives each ink pixel to the nearest point of the centrelines of its own formation.

Each point first claims the ink above and below it, as far as its own stroke can reach. Each run is then shared out
among the points that reached it. Both ways lead through ink only, so no region reaches across paper into another
stroke. The few runs that none reaches, at tips and spurs, take after their neighbours.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from gpustroke.backend.arrays import Array, namespace
from gpustroke.backend.bodies import body
from gpustroke.backend.device_functions import device_function
from gpustroke.backend.intrinsics import add, compare_and_swap
from gpustroke.imaging.components import Components
from gpustroke.imaging.runs import run_at, run_reaching
from gpustroke.records import Curves

_REACH = 1.5  # radii: as far as the corners of a square end
_NEVER = np.iinfo(np.int32).max


@dataclass(frozen=True)
class Regions:
    """`owners` has, for each ink pixel in raster order, the point that it went to, or -1.

    `moments` has, for each point, the number of its pixels and the sums of their x and y.
    """

    owners: Array
    moments: Array


class _Runs(NamedTuple):
    spans: Array
    lookup: Array
    first_pixels: Array


def nearest_point_regions(lines: Curves, formations: Array, ink: Components) -> Regions:
    """A point of `lines` is x, y and the radius of the ink. `formations` has the component of each line."""
    xp = namespace(ink.runs)
    points = lines.points
    runs = _Runs(ink.runs, ink.index, ink.first_pixels)
    owners = xp.full(int(ink.first_pixels[-1]), -1, np.int32)
    _claim_columns(len(lines), points, lines.offsets, formations, runs, ink.labels, owners)

    moments = xp.zeros((len(points), 3))
    rounds = xp.full(len(ink.runs), _NEVER, np.int32)
    waiting = xp.arange(len(ink.runs))
    for turn in range(len(ink.runs)):
        _share_run(len(waiting), waiting, turn, points, runs, owners, rounds, moments)
        left = waiting[rounds[waiting] == _NEVER]
        if len(left) in (0, len(waiting)):
            break
        waiting = left
    return Regions(owners, moments)


def stroke_regions(ink: np.ndarray, lines: Curves, formations: np.ndarray) -> np.ndarray:
    """An image of the line nearest to each ink pixel, and -1 on paper. A point has x, y and the width."""
    # A line's ends lie on the border or on a knot, where they could claim a neighbour's ink.
    is_inner = np.ones(len(lines.points), bool)
    is_inner[lines.end_indices[lines.counts > 2]] = False
    lines = lines.with_points(lines.points * np.array([1, 1, 0.5], np.float32)).keep_points(is_inner)
    owners = nearest_point_regions(lines, formations.astype(np.int32), Components.of(ink)).owners
    image = np.full(ink.shape, -1, np.int32)
    image[ink] = np.append(lines.curve_of_point, np.int32(-1))[owners]
    return image


@device_function
def squared_distance(points: Array, point: int, x: float, y: float) -> float:
    across = points[np.uint32(point), 0] - np.float32(x)
    down = points[np.uint32(point), 1] - np.float32(y)
    return across * across + down * down


@device_function
def _claim(points: Array, point: int, x: int, y: int, runs: _Runs, run: int, owners: Array) -> int:
    """Take a pixel of this run unless a nearer point has it. Returns its owner."""
    pixel = np.uint64(runs.first_pixels[np.uint64(run)] + x - runs.spans[np.uint64(run), 1])
    mine = squared_distance(points, point, x, y)
    rival = owners[pixel]
    while True:
        if rival >= 0:
            theirs = squared_distance(points, rival, x, y)
            if theirs < mine or (theirs == mine and rival <= point):
                return rival
        found = compare_and_swap(owners, np.int64(pixel), rival, point)
        if found == rival:
            return point
        rival = found


@body
def _claim_columns(
    line: int, points: Array, offsets: Array, formations: Array, runs: _Runs, labels: Array, owners: Array
) -> None:
    for point in range(offsets[line], offsets[line + 1]):
        x, y = np.int64(math.floor(points[point, 0] + 0.5)), np.int64(math.floor(points[point, 1] + 0.5))
        run = run_at(runs.spans, runs.lookup, x, y)
        if run >= 0 and labels[run] == formations[line]:
            _claim(points, point, x, y, runs, run, owners)
            for step in (-1, 1):
                _claim_onward(points, point, x, y, step, runs, owners)


@device_function
def _claim_onward(points: Array, point: int, x: int, y: int, step: int, runs: _Runs, owners: Array) -> None:
    for _ in range(int(_REACH * points[point, 2]) + 1):
        y += step
        run = run_at(runs.spans, runs.lookup, x, y)
        if run < 0:
            return
        owner = _claim(points, point, x, y, runs, run, owners)
        # A nearer point that lies ahead stays nearer, and if it reaches as far it takes all that is left.
        is_ahead = step * (points[owner, 1] - points[point, 1]) >= 0
        if owner != point and is_ahead and points[owner, 2] >= points[point, 2]:
            return


@body
def _share_run(
    item: int, waiting: Array, turn: int, points: Array, runs: _Runs, owners: Array, rounds: Array, moments: Array
) -> None:
    run = waiting[item]
    y, start = runs.spans[run, 0], runs.spans[run, 1]
    own = owners[runs.first_pixels[run] : runs.first_pixels[run + 1]]
    if not turn:
        _fill_by_envelope(points, start, y, own, moments)
    else:
        _take_from_neighbours(points, runs, run, owners, rounds, turn, own)
        for place in range(len(own) if own[0] >= 0 else 0):
            _add_moments(moments, own[place], start + place, 1, y)
    if own[0] >= 0:
        rounds[run] = turn


@device_function
def _add_moments(moments: Array, point: int, start: int, count: int, y: int) -> None:
    own = moments[np.uint32(point)]
    add(own, 0, count)
    add(own, 1, count * (start + (count - 1) / 2))
    add(own, 2, count * y)


@device_function
def _fill_by_envelope(points: Array, start: int, y: int, own: Array, moments: Array) -> None:
    """Meijster's lower envelope of the points that claimed a pixel of the run. Its stack grows in the run itself."""
    claims = 0
    for place in range(len(own)):
        own[np.uint64(claims)] = point = own[place]
        claims += point >= 0
    if not claims:
        return
    top = first = 0  # `first` is where the point on top begins to be the nearest
    for claim in range(1, claims):
        point = own[claim]
        beginning = _first_nearer(points, own[np.uint64(top)], point, start, y)
        while beginning <= first and top >= 0:
            top -= 1
            first = _first_nearer(points, own[top - 1], own[top], start, y) if top > 0 else 0
            beginning = _first_nearer(points, own[top], point, start, y) if top >= 0 else 0
        if beginning < len(own):
            top += 1
            own[np.uint64(top)] = point
            first = beginning
    stop = len(own)
    while top >= 0:
        point = own[np.uint64(top)]
        first = _first_nearer(points, own[np.uint64(top - 1)], point, start, y) if top else 0
        _add_moments(moments, point, start + first, stop - first, y)
        while stop > first:
            stop -= 1
            own[np.uint64(stop)] = point
        top -= 1


@device_function
def _first_nearer(points: Array, left: int, right: int, start: int, y: int) -> int:
    """From which pixel of a run that begins at (start, y) the point `right` is the nearer."""
    one, other = points[np.uint32(left)], points[np.uint32(right)]
    # In float64, and from the middle between the two, since a run may be thousands of pixels long.
    x, span = np.float64(one[0]), np.float64(other[0]) - one[0]
    place = x - start + (span + (np.float64(other[1]) - one[1]) * (np.float64(other[1]) + one[1] - 2 * y) / span) / 2
    return int(min(max(place + 1, 0.0), 1e9))


@device_function
def _take_from_neighbours(
    points: Array, runs: _Runs, run: int, owners: Array, rounds: Array, turn: int, own: Array
) -> None:
    """Each pixel takes the nearest owner of the closest pixels in the touching runs that were shared out before."""
    spans = runs.spans
    y, start, stop = spans[run, 0], spans[run, 1], spans[run, 2]
    for row in (y - 1, y + 1):
        if not 0 <= row < len(runs.lookup):
            continue
        other = _next_shared(spans, run_reaching(spans, runs.lookup, max(start - 1, 0), row), row, stop, rounds, turn)
        first = start
        while other >= 0:
            following = _next_shared(spans, other + 1, row, stop, rounds, turn)
            for x in range(first, spans[following, 1] if following >= 0 else stop):
                column = min(max(x, spans[other, 1]), spans[other, 2] - 1)
                point = owners[runs.first_pixels[other] + column - spans[other, 1]]
                rival = own[x - start]
                if rival < 0 or squared_distance(points, point, x, y) < squared_distance(points, rival, x, y):
                    own[x - start] = point
            first, other = spans[other, 2], following


@device_function
def _next_shared(spans: Array, run: int, row: int, stop: int, rounds: Array, turn: int) -> int:
    """From this run on, the first of the row that begins by `stop` and was shared out before this turn, or -1."""
    while run < len(spans) and spans[run, 0] == row and spans[run, 1] <= stop:
        if rounds[run] < turn:
            return run
        run += 1
    return -1
