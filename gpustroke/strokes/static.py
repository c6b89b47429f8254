"""Static strokes: the edges of the clean graph, drawn out to their tips."""

from dataclasses import dataclass

import numpy as np

from gpustroke.backend.arrays import Array, namespace
from gpustroke.backend.bodies import body
from gpustroke.backend.device_functions import device_function
from gpustroke.geometry import curves
from gpustroke.geometry.graph import Graph
from gpustroke.records import Curves
from gpustroke.strokes.profiles import Profiles

KINDS = np.array(["closed", "half-open", "open", "dot"])
_LONGEST_DOT = 1.6  # of its greatest width


@dataclass(frozen=True)
class StaticStrokes:
    """`lines` have x, y and the width, which is 0 at a tip. `kinds` index `KINDS`. `has_ending` is (strokes, 2)."""

    lines: Curves
    lengths: Array
    widths: Array
    kinds: Array
    has_ending: Array


def static_strokes(graph: Graph, contours: Curves, profiles: Profiles) -> StaticStrokes:
    xp = namespace(graph.ends)
    paths, tips = graph.paths, profiles.tips
    inner = np.empty_like(tips)
    counts = xp.empty(len(graph), np.int64)
    greatest_widths = xp.empty(len(graph), np.float32)
    places = (profiles.positions, profiles.border_positions)
    _find_inner_points(len(graph), paths.points, paths.offsets, tips, *places, inner, counts, greatest_widths)
    lines = curves.empty_curves(counts, 3)
    _draw(len(graph), paths.points, profiles.widths, inner, contours.points, tips, lines.points, lines.offsets)

    lengths = curves.lengths(lines)
    free_ends = (graph.degrees[:, 0] == 1).astype(np.int32) + (graph.degrees[:, 1] == 1)
    is_dot = (free_ends == 2) & (lengths < _LONGEST_DOT * greatest_widths + 1)
    widths = np.where(is_dot, greatest_widths, profiles.stroke_widths)
    return StaticStrokes(lines, lengths, widths, free_ends + is_dot, (tips >= 0) & ~is_dot[:, None])


@body
def _find_inner_points(
    stroke: int,
    points: Array,
    offsets: Array,
    tips: Array,
    positions: Array,
    border_positions: Array,
    inner: Array,
    counts: Array,
    greatest_widths: Array,
) -> None:
    """The snake can draw a sharp tip back past the end of the skeleton. An end without a tip always stays."""
    start, stop = offsets[stroke], offsets[stroke + 1]
    radius = points[start, 2]
    for i in range(start, stop):
        radius = max(radius, points[i, 2])
    greatest_widths[stroke] = 2 * radius
    first_tip, last_tip = tips[stroke, 0], tips[stroke, 1]
    while first_tip >= 0 and start < stop - (last_tip < 0) and positions[start] <= border_positions[first_tip]:
        start += 1
    while last_tip >= 0 and start + (first_tip < 0) < stop and positions[stop - 1] >= border_positions[last_tip]:
        stop -= 1
    inner[stroke, 0], inner[stroke, 1] = start, stop
    counts[stroke] = stop - start + (first_tip >= 0) + (last_tip >= 0)


@device_function
def _set(line: Array, k: int, points: Array, i: int, width: float) -> None:
    line[k, 0], line[k, 1], line[k, 2] = points[i, 0], points[i, 1], width


@body
def _draw(
    stroke: int, points: Array, widths: Array, inner: Array, border: Array, tips: Array, out: Array, offsets: Array
) -> None:
    line = out[offsets[stroke] : offsets[stroke + 1]]
    for i in range(inner[stroke, 0], inner[stroke, 1]):
        _set(line, i - inner[stroke, 0] + (tips[stroke, 0] >= 0), points, i, widths[i])
    for side in range(2):
        if tips[stroke, side] >= 0:
            _set(line, side * (len(line) - 1), border, tips[stroke, side], np.float32(0))
