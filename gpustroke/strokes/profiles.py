"""Projects the refined contours onto the centrelines, which gives sub-pixel widths and the tips."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from gpustroke.backend.arrays import Array, namespace
from gpustroke.backend.bodies import body
from gpustroke.backend.device_functions import device_function
from gpustroke.backend.intrinsics import add, raise_to
from gpustroke.geometry import curves
from gpustroke.geometry.curves import distance
from gpustroke.geometry.graph import Graph, steps_inward
from gpustroke.geometry.quantiles import quantile_of
from gpustroke.geometry.regions import squared_distance
from gpustroke.records import Curves
from gpustroke.strokes.centrelines import clear_of_knots, spline_stiffness

_PROFILE_SMOOTHING = 0.25  # widths
_UNMEASURED_WEIGHT = 0.01
# A tip is the border point furthest ahead, less this much for lying off the axis. Above 1, a
# dovetail's tip is its notch and not one of its prongs.
_OFF_AXIS_COST = 1.2
_TIP_SEARCH = 3  # px behind the end's circle: the snake draws a sharp tip back
# A bid to be the tip has its score in the upper half, and its point's number plus one in the lower.
_NO_BID = -(1 << 63)
_SCORE_UNITS = 1 << 14  # to a px


@dataclass(frozen=True)
class Profiles:
    """`widths` and `positions` (the way along the stroke) are for the points of the centrelines.

    `border_strokes` and `border_positions` place each contour point on a stroke, or on -1. `tips` is
    (strokes, 2): the contour point that ends each free end, else -1.
    """

    widths: Array
    positions: Array
    stroke_widths: Array
    border_strokes: Array
    border_positions: Array
    tips: Array


class _Axes(NamedTuple):
    """The centrelines, as a border point needs them.

    `tip_reaches` has how far from each end a tip may lie, and `outward` the end's direction.
    """

    points: Array
    offsets: Array
    positions: Array
    tangents: Array
    strokes: Array
    tip_reaches: Array
    outward: Array


def measure_profiles(graph: Graph, contours: Curves, owners: Array) -> Profiles:
    """`owners` has, for each contour point, a centreline point near it, or -1."""
    xp = namespace(owners)
    lines = graph.paths
    axes = _axes(graph)
    border_strokes = np.empty_like(owners)
    border_positions = xp.zeros(len(owners), np.float32)
    sides = xp.zeros((len(lines.points), 2, 2))
    bids = xp.full((len(graph), 2), _NO_BID, np.int64)
    _project(len(owners), contours.points, owners, axes, border_strokes, border_positions, sides, bids)

    raw, room = xp.empty((2, len(lines.points)), np.float32)
    weights = xp.empty(len(raw))
    medians = xp.empty(len(graph))
    _measure_widths(len(graph), lines.points, lines.offsets, clear_of_knots(graph), sides, room, raw, weights, medians)
    stiffness = spline_stiffness(graph, _PROFILE_SMOOTHING)
    widths = curves.smoothing_spline(lines.with_points(raw[:, None]), weights, stiffness).ravel()
    tips = (bids & 0xFFFFFFFF) - 1
    return Profiles(np.maximum(widths, 0), axes.positions, medians, border_strokes, border_positions, tips)


def _axes(graph: Graph) -> _Axes:
    lines = graph.paths
    xp, count = namespace(lines.points), len(lines.points)
    axes = _Axes(
        lines.points,
        lines.offsets,
        curves.arc_positions(lines),
        curves.tangents(lines),
        xp.empty(count, np.int32),
        np.where(graph.degrees == 1, graph.end_points[..., 2] + _TIP_SEARCH, np.float32(-np.inf)),
        xp.empty((len(graph), 2, 2), np.float32),
    )
    _orient(len(graph), axes.points, axes)
    return axes


@body
def _orient(stroke: int, points: Array, axes: _Axes) -> None:
    first, stop = axes.offsets[stroke], axes.offsets[stroke + 1]
    for i in range(first, stop):
        axes.strokes[i] = stroke
    for side in range(2):
        end = stop - 1 if side else first
        steps = steps_inward(stop - first, axes.positions[stop - 1], 1.5 * points[end, 2] + 2)
        inner = end - steps if side else end + steps
        span = distance(points, end, inner)
        axes.outward[stroke, side, 0] = (points[end, 0] - points[inner, 0]) / span if span else 2 * side - 1
        axes.outward[stroke, side, 1] = (points[end, 1] - points[inner, 1]) / span if span else 0


@device_function
def _slide_to_nearest(points: Array, first: int, last: int, point: int, x: float, y: float) -> int:
    """Walk along a line for as long as that leads nearer to (x, y)."""
    best = squared_distance(points, point, x, y)
    for step, end in ((1, last), (-1, first)):
        while point != end:
            other = squared_distance(points, point + step, x, y)
            if other >= best:
                break
            point, best = point + step, other
    return point


@body
def _project(
    i: int, border: Array, owners: Array, axes: _Axes, strokes: Array, ways: Array, sides: Array, bids: Array
) -> None:
    """`sides` has, for each side of each centreline point, the count and the sum of the border's offsets."""
    if owners[i] < 0:
        strokes[i] = -1
        return
    points, x, y = axes.points, border[i, 0], border[i, 1]
    stroke = np.uint32(axes.strokes[np.uint32(owners[i])])
    first, last = axes.offsets[stroke], axes.offsets[stroke + np.uint32(1)] - 1
    k = np.uint32(_slide_to_nearest(points, first, last, np.int64(owners[i]), x, y))
    dx, dy = x - points[k, 0], y - points[k, 1]
    way = axes.positions[k] + dx * axes.tangents[k, 0] + dy * axes.tangents[k, 1]
    across = dy * axes.tangents[k, 0] - dx * axes.tangents[k, 1]
    strokes[i], ways[i] = stroke, way
    way_back = axes.positions[np.uint32(last)] - way
    # Points ahead of an end belong to its cap, not to its sides.
    if min(way, way_back) >= -0.5:
        add(sides, (k, np.uint32(across > 0), np.uint32(0)), 1)
        add(sides, (k, np.uint32(across > 0), np.uint32(1)), abs(across))
    for side in range(2):
        if (way_back if side else way) <= axes.tip_reaches[stroke, side]:
            end = last if side else first
            dx, dy = x - points[end, 0], y - points[end, 1]
            ahead_x, ahead_y = axes.outward[stroke, side, 0], axes.outward[stroke, side, 1]
            score = dx * ahead_x + dy * ahead_y - _OFF_AXIS_COST * abs(dy * ahead_x - dx * ahead_y)
            raise_to(bids, (np.int64(stroke), side), int(score * _SCORE_UNITS) << 32 | i + 1)


@body
def _measure_widths(
    stroke: int,
    points: Array,
    offsets: Array,
    clear: Array,
    sides: Array,
    room: Array,
    widths: Array,
    weights: Array,
    medians: Array,
) -> None:
    first, stop = offsets[stroke], offsets[stroke + 1]
    filled = first
    for i in range(first, stop):
        widths[i], weights[i] = 2 * points[i, 2], _UNMEASURED_WEIGHT
        if sides[i, 0, 0] and sides[i, 1, 0] and clear[stroke, 0] <= i <= clear[stroke, 1]:
            widths[i], weights[i] = sides[i, 0, 1] / sides[i, 0, 0] + sides[i, 1, 1] / sides[i, 1, 0], 1
            room[filled] = widths[i]
            filled += 1
    # A stroke that lies wholly within its knots has only the inscribed circles to go by.
    if filled == first:
        for i in range(first, stop):
            room[i] = widths[i]
        filled = stop
    medians[stroke] = quantile_of(room[first:filled], 0.5)
