"""Static strokes: the edges of the clean graph, drawn out to their tips."""

from dataclasses import dataclass

import numpy as np

from gpustroke.geometry import curves
from gpustroke.geometry.graph import Graph
from gpustroke.records import Curves
from gpustroke.strokes.profiles import Profiles

KINDS = np.array(["closed", "half-open", "open", "dot"])
_LONGEST_DOT = 1.6  # of its greatest width


@dataclass(frozen=True)
class StaticStrokes:
    """`lines` have x, y and the width, which is 0 at a tip. `has_ending` is (strokes, 2)."""

    lines: Curves
    lengths: np.ndarray
    widths: np.ndarray
    kinds: np.ndarray
    has_ending: np.ndarray

    @property
    def is_dot(self) -> np.ndarray:
        return self.kinds == "dot"


def static_strokes(graph: Graph, contours: Curves, profiles: Profiles) -> StaticStrokes:
    has_tip, paths = profiles.tips >= 0, graph.paths
    tips = np.pad(contours.points[profiles.tips[has_tip]], ((0, 0), (0, 1)))
    # The snake can draw a sharp tip back past the end of the skeleton.
    limits = np.where(has_tip, profiles.border_positions[profiles.tips], [-np.inf, np.inf])[paths.curve_of_point]
    is_inside = (profiles.positions > limits[:, 0]) & (profiles.positions < limits[:, 1])
    is_inside[paths.end_indices[~has_tip]] = True
    inner = paths.with_points(np.column_stack([paths.points[:, :2], profiles.widths])).keep_points(is_inside)
    points = np.insert(inner.points, (inner.end_indices + np.array([0, 1]))[has_tip], tips, axis=0)
    lines = Curves.from_counts(points, inner.counts + has_tip.sum(axis=1))

    lengths, free_ends = curves.lengths(lines), (graph.degrees == 1).sum(axis=1)
    greatest_widths = 2 * np.maximum.reduceat(paths.points[:, 2], paths.offsets[:-1])
    is_dot = (free_ends == 2) & (lengths < _LONGEST_DOT * greatest_widths + 1)
    widths = np.where(is_dot, greatest_widths, profiles.stroke_widths)
    return StaticStrokes(lines, lengths, widths, KINDS[free_ends + is_dot], has_tip & ~is_dot[:, None])
