"""Splits marks into the strokes of the hand: chains of the stroke graph that run straight through its knots."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.spatial import KDTree

from gpustroke.backend.jit import jit
from gpustroke.geometry import curves
from gpustroke.geometry.graph import Graph
from gpustroke.geometry.quantiles import quantiles
from gpustroke.records import Curves

_SHARPEST_TURN, _LEAP_TURN = 60, 25  # degrees
_LEAP, _LEAP_AT_KNOTS = 5, 20  # stroke widths
_LOOK_AHEAD = 10  # stroke widths from a knot, over which a branch's direction is taken
_LEAST_SHARE = 0.18  # of the mark's longest stroke: less is a whisker
_CAP, _HEADING = 1.3, 3.0  # stroke widths from a tip
_LEAST_LENGTH = 2.5  # stroke widths


@dataclass(frozen=True)
class Gestures:
    """`lines` have x, y and the width. They are in the order of their `marks`, each mark's longest first."""

    lines: Curves
    marks: np.ndarray

    @cached_property
    def lengths(self) -> np.ndarray:
        return curves.lengths(self.lines)

    @cached_property
    def firsts(self) -> np.ndarray:
        """For each mark, its longest stroke."""
        return np.flatnonzero(np.diff(self.marks, prepend=-1))

    @cached_property
    def widths(self) -> np.ndarray:
        return quantiles(self.lines.points[:, 2], self.lines.offsets[:-1], self.lines.offsets[1:], 0.5)

    @cached_property
    def chords(self) -> np.ndarray:
        return np.diff(self.lines.points[self.lines.end_indices, :2], axis=1)[:, 0]

    def take(self, order: np.ndarray) -> "Gestures":
        return Gestures(self.lines.take(order), self.marks[order])


def join_gestures(centrelines: Curves, widths: np.ndarray, marks: np.ndarray) -> Gestures:
    """From the static strokes of the stroke graph, with the width and the mark of each."""
    count = len(centrelines)
    loose = Graph(centrelines, np.arange(2 * count).reshape(count, 2), marks)
    places, end_widths = loose.end_points[..., :2].reshape(-1, 2), widths.repeat(2)
    inward = centrelines.points[loose.indices_inward(_LOOK_AHEAD * end_widths.reshape(-1, 2)), :2].reshape(-1, 2)
    _, knots, degrees = np.unique(places @ [1, 1j], return_inverse=True, return_counts=True)
    pairs = _continuations(places, places - inward, end_widths, marks.repeat(2), degrees[knots] > 1)
    nodes = _paired(pairs, 2 * count)
    # Strokes that cross at a slant share a stretch, which is left over once each has leapt across it.
    leapers = np.flatnonzero(knots != knots[nodes])
    is_unpaired = np.bincount(nodes, minlength=2 * count)[nodes] == 1
    is_shared = (is_unpaired & np.isin(knots, knots[[leapers, nodes[leapers]]])).reshape(count, 2).all(axis=1)
    chains = Graph(centrelines, nodes.reshape(count, 2), marks).without(is_shared)
    return _with_straight_caps(_without_whiskers(Gestures(chains.paths, chains.formations)))


def _continuations(
    places: np.ndarray, outward: np.ndarray, widths: np.ndarray, marks: np.ndarray, at_knot: np.ndarray
) -> np.ndarray:
    """Pairs of ends that meet in a knot, or point at each other across a gap, the straightest first."""
    pairs = KDTree(places).query_pairs(_LEAP_AT_KNOTS * widths.max(initial=0), output_type="ndarray")
    one, other = pairs[(marks[pairs[:, 0]] == marks[pairs[:, 1]]) & (pairs[:, 0] // 2 != pairs[:, 1] // 2)].T
    gaps, turns = places[other] - places[one], curves.angle_between(outward[one], -outward[other])
    aims = np.maximum(curves.angle_between(outward[one], gaps), curves.angle_between(outward[other], -gaps))
    reach = np.where(at_knot[one] & at_knot[other], _LEAP_AT_KNOTS, _LEAP) * np.minimum(widths[one], widths[other])
    is_leap = (curves.norm(gaps) < reach) & (np.maximum(aims, turns) < _LEAP_TURN)
    fits = np.flatnonzero(np.where(gaps.any(axis=1), is_leap, turns < _SHARPEST_TURN))
    return np.column_stack([one, other])[fits[np.argsort(turns[fits], kind="stable")]]


@jit
def _paired(pairs: np.ndarray, ends: int) -> np.ndarray:
    """A node for each end, which it shares with its first free partner."""
    nodes, is_taken = np.arange(ends), np.zeros(ends, np.bool_)
    for one, other in pairs:
        if not (is_taken[one] or is_taken[other]):
            nodes[other], is_taken[one], is_taken[other] = one, True, True
    return nodes


def _with_straight_caps(gestures: Gestures) -> Gestures:
    """A skeleton curls within a stroke's cap, which would pass for a tick. Go straight on to the tip instead."""
    lines, owner = gestures.lines, gestures.lines.curve_of_point
    positions, is_long = curves.arc_positions(lines), gestures.lengths > 3 * _HEADING * gestures.widths
    from_end = np.minimum(positions, gestures.lengths[owner] - positions) / np.maximum(gestures.widths, 0.5)[owner]
    points, way = lines.points.copy(), positions + (np.cumsum(gestures.lengths + 1) - gestures.lengths - 1)[owner]
    tips = lines.end_indices[is_long]
    inward = gestures.widths[is_long, None] * [1, -1]
    places = points[:, :2] @ [1, 1j]
    if len(tips):
        near, far = (np.interp(way[tips] + depth * inward, way, places) for depth in (_CAP, _HEADING))
        outward = np.exp(1j * np.angle(near - far))
        ahead = near + outward * ((places[tips] - near) / outward).real
        points[tips, 0], points[tips, 1] = ahead.real, ahead.imag
    is_kept = (from_end >= _CAP) | ~is_long[owner]
    is_kept[tips] = True
    return Gestures(lines.with_points(points).keep_points(is_kept), gestures.marks)


def _without_whiskers(gestures: Gestures) -> Gestures:
    gestures = gestures.take(np.lexsort((-gestures.lengths, gestures.marks)))
    longest = gestures.firsts[np.cumsum(np.diff(gestures.marks, prepend=-1) > 0) - 1]
    least = np.maximum(_LEAST_SHARE * gestures.lengths, _LEAST_LENGTH * gestures.widths)[longest]
    return gestures.take(np.flatnonzero((gestures.lengths > least) | (longest == np.arange(len(longest)))))
