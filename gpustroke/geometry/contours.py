"""The borders of a mask, as closed curves.

A border passes through the ends of runs, which are numbered 2 * run + side. Which end comes next shows in two rows
alone, so all rows can be linked at once.
"""

from dataclasses import dataclass

import numpy as np

from gpustroke.backend.arrays import Array, namespace, offsets_of
from gpustroke.backend.bodies import body
from gpustroke.backend.device_functions import device_function
from gpustroke.imaging.components import Components
from gpustroke.imaging.disjoint_sets import are_roots, singletons, unite
from gpustroke.records import Curves

_BEYOND = 1 << 40


@dataclass(frozen=True)
class Contours:
    """A point between each ink pixel and each paper pixel beside it.

    A component's outer border comes before its holes, and runs anticlockwise on the screen. `pixels`
    holds each point's ink pixel, as `Components.first_pixels` numbers them.
    """

    curves: Curves
    components: Array
    pixels: Array


def trace_contours(ink: Components) -> Contours:
    """Follow every border of these 8-connected components. Borders come in the order of their top rows."""
    xp = namespace(ink.runs)
    parents = singletons(ink.runs, 2 * len(ink.runs))
    links = xp.empty((len(parents), 2), np.int32)
    _link_ends(len(ink.rows), ink.runs, ink.rows, links, parents)
    firsts = np.flatnonzero(are_roots(parents))
    counts = np.empty_like(firsts)
    _count_points(len(firsts), firsts, ink.runs, links, counts)
    offsets = offsets_of(counts)
    points = xp.empty((int(offsets[-1]), 2), np.float32)
    pixels = xp.empty(len(points), np.uint32)
    _list_points(len(firsts), firsts, ink.runs, ink.first_pixels, links, offsets, points, pixels)
    return Contours(Curves(points, offsets), ink.labels[firsts >> 1], pixels)


@device_function
def _column(runs: Array, end: int) -> int:
    return runs[end >> 1, 1 + (end & 1)]


@body
def _link_ends(line: int, runs: Array, rows: Array, links: Array, parents: Array) -> None:
    """Along the line above a row, the ends of both its rows pair up from left to right.

    A border goes down a run's left end and up its right. The end by which it reaches the line gets a link: the end by
    which it leaves, and the run along which it goes there.
    """
    upper = 2 * rows[max(line - 1, 0)]
    lower = upper_stop = 2 * rows[line]
    lower_stop = 2 * rows[min(line + 1, len(rows) - 1)]
    waiting = 0
    for turn in range(lower_stop - upper):
        # In one column left ends come first, which joins pixels that touch at a corner.
        upper_place = 2 * _column(runs, upper) + (upper & 1) if upper < upper_stop else _BEYOND
        lower_place = 2 * _column(runs, lower) + (lower & 1) if lower < lower_stop else _BEYOND
        is_upper = upper_place <= lower_place
        end = upper if is_upper else lower
        if turn & 1:
            arrives = (end & 1) != is_upper
            arriving = end if arrives else waiting
            links[arriving, 0] = end + waiting - arriving
            links[arriving, 1] = (upper if upper & 1 else lower) >> 1
            unite(parents, waiting, end)
        waiting = end
        upper += is_upper
        lower += not is_upper


@body
def _count_points(contour: int, firsts: Array, runs: Array, links: Array, counts: Array) -> None:
    end = firsts[contour]
    count = 0
    while not count or end != firsts[contour]:
        count += 1 + abs(_column(runs, links[end, 0]) - _column(runs, end))
        end = links[end, 0]
    counts[contour] = count


@body
def _list_points(
    contour: int,
    firsts: Array,
    runs: Array,
    first_pixels: Array,
    links: Array,
    offsets: Array,
    points: Array,
    pixels: Array,
) -> None:
    end = firsts[contour]
    point = offsets[contour]
    while point < offsets[contour + 1]:
        side = end & 1
        x, y = _column(runs, end), runs[end >> 1, 0]
        points[point, 0], points[point, 1] = x - 0.5, y
        pixels[point] = first_pixels[(end >> 1) + side] - side
        point += 1
        end, along = links[end, 0], links[end, 1]
        way = _column(runs, end) - x
        for step in range(abs(way)):
            column = x + step if way > 0 else x - 1 - step
            points[point, 0], points[point, 1] = column, y + 0.5 - side
            pixels[point] = first_pixels[along] + column - runs[along, 1]
            point += 1
