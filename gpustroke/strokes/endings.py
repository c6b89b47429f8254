"""Cuts each free end off its stroke, where the width profile reaches the body's width."""

import math
from dataclasses import dataclass

import numpy as np

from gpustroke.backend.arrays import Array, namespace
from gpustroke.backend.bodies import body
from gpustroke.backend.device_functions import device_function
from gpustroke.config.strokes import EndingSettings
from gpustroke.geometry import curves
from gpustroke.geometry.graph import Graph
from gpustroke.geometry.quantiles import quantiles
from gpustroke.records import Curves
from gpustroke.strokes.profiles import Profiles

# Above the median, because on a short stroke the taper itself is much of what is measured.
_BODY_QUANTILE = 0.7
_BODY_LENGTH = 10  # widths


@dataclass(frozen=True)
class Endings:
    """Each outline runs from one side of the cut over the tip to the other side."""

    strokes: Array
    tips: Array
    widths: Array
    lengths: Array
    outlines: Curves


def cut_endings(graph: Graph, contours: Curves, profiles: Profiles, wanted: Array, settings: EndingSettings) -> Endings:
    """`wanted` is (strokes, 2), and names free ends that have a tip."""
    ends = np.flatnonzero(wanted)
    strokes, sides = ends >> 1, ends & 1
    tips, lengths, inward = profiles.tips.take(ends), graph.lengths[strokes], 1 - 2 * sides

    # An ending may take half of an open stroke, or a half-open one up to its knot.
    far_is_free, far_radii = graph.degrees[:, ::-1] == 1, graph.end_points[:, ::-1, 2]
    room = np.where(far_is_free, graph.lengths[:, None] / 2, np.maximum(graph.lengths[:, None] - far_radii, 0))
    bodies = np.minimum(room, _BODY_LENGTH * profiles.stroke_widths[:, None])
    firsts, lasts = graph.paths.end_indices.take(ends), graph.indices_inward(bodies).take(ends)
    starts, stops = np.minimum(firsts, lasts), np.maximum(firsts, lasts) + 1
    widths = np.maximum(quantiles(profiles.widths, starts, stops, _BODY_QUANTILE), 0.5)

    # Depths count inwards from the end of the centreline, so a tip's is negative.
    origins = sides * lengths
    tip_depths = (profiles.border_positions[tips] - origins) * inward
    reached = np.empty_like(widths)
    levels = (1 - settings.tolerance) * widths
    _reach_level(len(ends), profiles.widths, profiles.positions, firsts, lasts, levels, reached)
    depths = np.maximum((reached - origins) * inward, tip_depths + settings.min_length * widths)
    depths = np.minimum(np.minimum(depths, tip_depths + settings.max_length * widths), room.take(ends))
    depths = np.maximum(depths, tip_depths + 0.5)
    outlines = _outlines(contours, profiles, tips, origins + depths * inward, inward)
    return Endings(strokes, contours.points.take(tips, axis=0), widths, depths - tip_depths, outlines)


def _outlines(contours: Curves, profiles: Profiles, tips: Array, cuts: Array, inward: Array) -> Curves:
    """`cuts` are positions along the strokes, and `inward` is the way, 1 or -1, from the tip to the cut."""
    bounds = contours.end_indices.take(np.searchsorted(contours.offsets, tips, "right") - 1, axis=0)
    spans = namespace(tips).empty((len(tips), 2))
    _walk_to_cut(len(tips), profiles.border_strokes, profiles.border_positions, tips, bounds, cuts, inward, spans)
    steps = np.ceil(spans).astype(np.int64)
    outlines = curves.empty_curves(steps[:, 0] + steps[:, 1] + 1, 2)
    _copy_arc(len(tips), contours.points, tips, bounds, spans, outlines.points, outlines.offsets)
    return outlines


@body
def _reach_level(
    ending: int, widths: Array, positions: Array, firsts: Array, lasts: Array, levels: Array, reached: Array
) -> None:
    i, step = firsts[ending], 1 if lasts[ending] > firsts[ending] else -1
    while i != lasts[ending] and widths[i] < levels[ending]:
        i += step
    reached[ending] = positions[i]
    if i != firsts[ending] and widths[i] >= levels[ending]:
        excess = (widths[i] - levels[ending]) / (widths[i] - widths[i - step])
        reached[ending] += excess * (positions[i - step] - positions[i])


@device_function
def _around(index: int, first: int, last: int) -> int:
    return index + last + 1 - first if index < first else index - (last + 1 - first) if index > last else index


@body
def _walk_to_cut(
    ending: int, strokes: Array, positions: Array, tips: Array, bounds: Array, cuts: Array, inward: Array, spans: Array
) -> None:
    """How many contour steps lead from the tip back, and on, to the cut or to another stroke."""
    tip, first, last = tips[ending], bounds[ending, 0], bounds[ending, 1]
    for way in range(2):
        steps, short = 0.0, (cuts[ending] - positions[tip]) * inward[ending]
        for taken in range(1, (last - first + 1) * 3 // 4 + 1):
            i = _around(tip + (2 * way - 1) * taken, first, last)
            left = (cuts[ending] - positions[i]) * inward[ending]
            if strokes[i] != strokes[tip]:
                break
            if left <= 0:
                steps += short / (short - left)
                break
            steps, short = taken, left
        spans[ending, way] = max(steps, 1.0)


@body
def _copy_arc(
    ending: int, points: Array, tips: Array, bounds: Array, spans: Array, arcs: Array, offsets: Array
) -> None:
    arc = arcs[offsets[ending] : offsets[ending + 1]]
    back = np.int64(math.ceil(spans[ending, 0]))
    last = len(arc) - 1
    for k in range(len(arc)):
        i = _around(tips[ending] + k - back, bounds[ending, 0], bounds[ending, 1])
        arc[k, 0], arc[k, 1] = points[i, 0], points[i, 1]
    for axis in range(2):
        arc[0, axis] += (back - spans[ending, 0]) * (arc[1, axis] - arc[0, axis])
        arc[last, axis] += (last - back - spans[ending, 1]) * (arc[last - 1, axis] - arc[last, axis])
