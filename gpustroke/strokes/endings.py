"""Cuts each free end off its stroke, where the width profile reaches the body's width."""

from dataclasses import dataclass

import numpy as np

from gpustroke.backend.jit import jit
from gpustroke.config.strokes import EndingSettings
from gpustroke.geometry import curves
from gpustroke.geometry.graph import Graph
from gpustroke.records import Curves
from gpustroke.strokes.profiles import Profiles

# Above the median, because on a short stroke the taper itself is much of what is measured.
_BODY_QUANTILE = 0.7
_BODY_LENGTH = 10  # widths


@dataclass(frozen=True)
class Endings:
    """Each outline runs from one side of the cut over the tip to the other side."""

    strokes: np.ndarray
    tips: np.ndarray
    widths: np.ndarray
    lengths: np.ndarray
    outlines: Curves


def cut_endings(
    graph: Graph, contours: Curves, profiles: Profiles, wanted: np.ndarray, settings: EndingSettings
) -> Endings:
    """`wanted` is (strokes, 2), and names free ends that have a tip."""
    strokes, sides = np.nonzero(wanted)
    tips, lengths, inward = profiles.tips[wanted], graph.lengths[strokes], 1 - 2 * sides

    # An ending may take half of an open stroke, or a half-open one up to its knot.
    far_is_free, far_radii = graph.degrees[:, ::-1] == 1, graph.end_points[:, ::-1, 2]
    room = np.where(far_is_free, graph.lengths[:, None] / 2, np.maximum(graph.lengths[:, None] - far_radii, 0))
    body = np.minimum(room, _BODY_LENGTH * profiles.stroke_widths[:, None])
    firsts, lasts = graph.paths.end_indices[wanted], graph.indices_inward(body)[wanted]
    starts, stops = np.minimum(firsts, lasts), np.maximum(firsts, lasts) + 1
    widths = np.maximum(curves.quantiles(profiles.widths, starts, stops, _BODY_QUANTILE), 0.5)

    # Depths count inwards from the end of the centreline, so a tip's is negative.
    origins = sides * lengths
    tip_depths = (profiles.border_positions[tips] - origins) * inward
    reached = _first_reaching(profiles.widths, profiles.positions, firsts, lasts, (1 - settings.tolerance) * widths)
    depths = np.maximum((reached - origins) * inward, tip_depths + settings.min_length * widths)
    depths = np.minimum(np.minimum(depths, tip_depths + settings.max_length * widths), room[wanted])
    depths = np.maximum(depths, tip_depths + 0.5)

    bounds = contours.end_indices[np.searchsorted(contours.offsets, tips, "right") - 1]
    cuts = origins + depths * inward
    spans = _walk_to_cuts(profiles.border_strokes, profiles.border_positions, tips, bounds, cuts, inward)
    counts = np.ceil(spans).astype(np.int64).sum(axis=1) + 1
    outlines = Curves.from_counts(_copy_arcs(contours.points, tips, bounds, spans, counts.sum()), counts)
    return Endings(strokes, contours.points[tips], widths, depths - tip_depths, outlines)


@jit
def _first_reaching(
    widths: np.ndarray, positions: np.ndarray, firsts: np.ndarray, lasts: np.ndarray, levels: np.ndarray
) -> np.ndarray:
    reached = np.empty(len(firsts))
    for ending in range(len(firsts)):
        i, step = firsts[ending], 1 if lasts[ending] > firsts[ending] else -1
        while i != lasts[ending] and widths[i] < levels[ending]:
            i += step
        reached[ending] = positions[i]
        if i != firsts[ending] and widths[i] >= levels[ending]:
            excess = (widths[i] - levels[ending]) / (widths[i] - widths[i - step])
            reached[ending] += excess * (positions[i - step] - positions[i])
    return reached


@jit
def _around(index: int, first: int, last: int) -> int:
    return index + last + 1 - first if index < first else index - (last + 1 - first) if index > last else index


@jit
def _walk_to_cuts(
    strokes: np.ndarray,
    positions: np.ndarray,
    tips: np.ndarray,
    bounds: np.ndarray,
    cuts: np.ndarray,
    inward: np.ndarray,
) -> np.ndarray:
    """How many contour steps lead from each tip back, and on, to the cut or to another stroke."""
    spans = np.empty((len(tips), 2))
    for ending in range(len(tips)):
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
    return spans


@jit
def _copy_arcs(points: np.ndarray, tips: np.ndarray, bounds: np.ndarray, spans: np.ndarray, total: int) -> np.ndarray:
    arcs, count = np.empty((total, 2), np.float32), 0
    for ending in range(len(tips)):
        back, on, start = int(np.ceil(spans[ending, 0])), int(np.ceil(spans[ending, 1])), count
        for step in range(-back, on + 1):
            i = _around(tips[ending] + step, bounds[ending, 0], bounds[ending, 1])
            arcs[count, 0], arcs[count, 1] = points[i, 0], points[i, 1]
            count += 1
        for axis in range(2):
            arcs[start, axis] += (back - spans[ending, 0]) * (arcs[start + 1, axis] - arcs[start, axis])
            arcs[count - 1, axis] += (on - spans[ending, 1]) * (arcs[count - 2, axis] - arcs[count - 1, axis])
    return arcs
