"""Projects the refined contours onto the centrelines, which gives sub-pixel widths and the tips."""

from dataclasses import dataclass

import numpy as np

from gpustroke.backend.jit import jit
from gpustroke.geometry import curves
from gpustroke.geometry.graph import Graph
from gpustroke.geometry.regions import slide_to_nearest
from gpustroke.records import Curves
from gpustroke.strokes.centrelines import clear_of_knots, spline_stiffness

_PROFILE_SMOOTHING = 0.25  # widths
_UNMEASURED_WEIGHT = 0.01
# A tip is the border point furthest ahead, less this much for lying off the axis. Above 1, a
# dovetail's tip is its notch and not one of its prongs.
_OFF_AXIS_COST = 1.2
_TIP_SEARCH = 3  # px behind the end's circle: the snake draws a sharp tip back


@dataclass(frozen=True)
class Profiles:
    """`widths` and `positions` (the way along the stroke) are for the points of the centrelines.

    `border_strokes` and `border_positions` place each contour point on a stroke, or on -1. `tips` is
    (strokes, 2): the contour point that ends each free end, else -1.
    """

    widths: np.ndarray
    positions: np.ndarray
    stroke_widths: np.ndarray
    border_strokes: np.ndarray
    border_positions: np.ndarray
    tips: np.ndarray


def measure_profiles(graph: Graph, contours: Curves, owners: np.ndarray) -> Profiles:
    """`owners` has, for each contour point, a centreline point near it, or -1."""
    lines, positions = graph.paths, curves.arc_positions(graph.paths)
    tangents, strokes_of = curves.tangents(lines), lines.curve_of_point
    border_strokes, border_positions, sides = _project(
        contours.points, owners, lines.points, tangents, positions, strokes_of, lines.offsets
    )
    is_measured = (sides[..., 0] > 0).all(axis=1) & clear_of_knots(graph)
    measured = (sides[..., 1] / np.maximum(sides[..., 0], 1)).sum(axis=1)
    raw = np.where(is_measured, measured, 2 * lines.points[:, 2]).astype(np.float32)
    weights, stiffness = (
        np.where(is_measured, 1, _UNMEASURED_WEIGHT),
        spline_stiffness(graph, _PROFILE_SMOOTHING),
    )
    widths = curves.smoothing_spline(lines.with_points(raw[:, None]), weights, stiffness)[:, 0]

    # A stroke that lies wholly within its knots has only the inscribed circles to go by.
    counted = lines.with_points(raw).keep_points(is_measured | (lines.total(is_measured) == 0)[strokes_of])
    stroke_widths = curves.quantiles(counted.points, counted.offsets[:-1], counted.offsets[1:], 0.5)

    inward = lines.points[graph.indices_inward(1.5 * graph.end_points[..., 2] + 2)]
    outward = curves.unit(graph.end_points - inward)
    outward[~outward.any(axis=(1, 2))] = [(-1, 0), (1, 0)]
    tips = _find_tips(contours.points, border_strokes, border_positions, graph.end_points, outward, graph.lengths)
    tips[graph.degrees > 1] = -1
    return Profiles(np.maximum(widths, 0), positions, stroke_widths, border_strokes, border_positions, tips)


@jit
def _project(
    border: np.ndarray,
    owners: np.ndarray,
    points: np.ndarray,
    tangents: np.ndarray,
    positions: np.ndarray,
    strokes_of: np.ndarray,
    offsets: np.ndarray,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Also returns, for each side of each centreline point, the count and the sum of the border's offsets."""
    strokes, ways = np.full(len(border), -1, np.int32), np.zeros(len(border), np.float32)
    sides = np.zeros((len(points), 2, 2), np.float32)
    for i in range(len(border)):
        if owners[i] < 0:
            continue
        k = slide_to_nearest(points, strokes_of, np.int64(owners[i]), border[i, 0], border[i, 1])
        dx, dy = border[i, 0] - points[k, 0], border[i, 1] - points[k, 1]
        along, across = dx * tangents[k, 0] + dy * tangents[k, 1], dy * tangents[k, 0] - dx * tangents[k, 1]
        strokes[i], ways[i] = strokes_of[k], positions[k] + along
        # Points ahead of an end belong to its cap, not to its sides.
        if -0.5 <= ways[i] <= positions[offsets[strokes[i] + 1] - 1] + 0.5:
            sides[k, int(across > 0), 0] += 1
            sides[k, int(across > 0), 1] += abs(across)
    return strokes, ways, sides


@jit
def _find_tips(
    border: np.ndarray,
    strokes: np.ndarray,
    ways: np.ndarray,
    ends: np.ndarray,
    outward: np.ndarray,
    lengths: np.ndarray,
) -> np.ndarray:
    tips, scores = np.full((len(ends), 2), -1, np.int64), np.full((len(ends), 2), -np.inf)
    for i in range(len(border)):
        stroke = strokes[i]
        for side in range(2 if stroke >= 0 else 0):
            if (lengths[stroke] - ways[i] if side else ways[i]) > ends[stroke, side, 2] + _TIP_SEARCH:
                continue
            dx, dy = border[i, 0] - ends[stroke, side, 0], border[i, 1] - ends[stroke, side, 1]
            ahead_x, ahead_y = outward[stroke, side, 0], outward[stroke, side, 1]
            score = dx * ahead_x + dy * ahead_y - _OFF_AXIS_COST * abs(dy * ahead_x - dx * ahead_y)
            if score > scores[stroke, side]:
                tips[stroke, side], scores[stroke, side] = i, score
    return tips
