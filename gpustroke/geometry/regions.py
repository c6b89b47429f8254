"""Gives each ink pixel to the nearest point of the centrelines of its own formation."""

from dataclasses import dataclass

import numpy as np

from gpustroke.backend.arrays import Array
from gpustroke.backend.jit import jit
from gpustroke.imaging.components import Components
from gpustroke.records import Curves

_PAPER, _UNCLAIMED = 0, -1


@dataclass(frozen=True)
class Probes:
    """Groups of int32 (x, y) ink pixels whose owners are wanted, and the formation of each group."""

    pixels: Curves
    formations: np.ndarray


NO_PROBES = Probes(Curves(np.empty((0, 2), np.int32), np.zeros(1, np.int64)), np.empty(0, np.int32))


@dataclass(frozen=True)
class Regions:
    """`owners` has the point that each probed pixel went to, or -1.

    `moments` has, for each point, the number of its pixels and the sums of their x and y.
    """

    owners: np.ndarray
    moments: np.ndarray


def nearest_point_regions(lines: Curves, formations: np.ndarray, ink: Components, probes: Probes) -> Regions:
    """Grow the regions through the ink, so that none reaches across paper into another stroke.

    `formations` has the component of each line, and is in ascending order.
    """
    regions = Regions(np.full(len(probes.pixels.points), -1, np.int32), np.zeros((len(lines.points), 3)))
    seeds = (lines.points, lines.offsets[np.searchsorted(formations, np.arange(ink.count + 1))])
    sizes = (ink.boxes[:, 2:] - ink.boxes[:, :2] + 3).astype(np.int64)
    # One small canvas serves each formation in turn, which keeps the work in the cache.
    canvas = np.zeros(sizes.prod(axis=1).max(initial=0), np.int32)
    queue = np.empty((int(ink.areas.max(initial=0)) + 1, 2), np.int32)
    runs = (ink.runs, *_grouped(ink.labels, ink.count))
    wanted = (probes.pixels.points, probes.pixels.offsets, *_grouped(probes.formations.astype(np.int32), ink.count))
    _divide_all(canvas, queue, ink.boxes, runs, seeds, wanted, regions.owners, regions.moments)
    return regions


def stroke_regions(ink: np.ndarray, lines: Curves, formations: np.ndarray) -> np.ndarray:
    """An image of the line nearest to each ink pixel, and -1 on paper."""
    # A line's ends lie on the border or on a knot, where they could claim a neighbour's ink.
    is_inner = np.ones(len(lines.points), bool)
    is_inner[lines.end_indices[lines.counts > 2]] = False
    lines, components = lines.keep_points(is_inner), Components.of(ink)
    rows, columns = np.divmod(np.flatnonzero(ink), ink.shape[1])
    pixels = np.stack([columns, rows], axis=1, dtype=np.int32)
    probes = Probes(Curves.from_counts(pixels, components.runs[:, 2] - components.runs[:, 1]), components.labels)
    image = np.full(ink.shape, -1, np.int32)
    owners = nearest_point_regions(lines, formations, components, probes).owners
    image[rows, columns] = np.append(lines.curve_of_point, -1)[owners]
    return image


@jit
def _grouped(labels: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """The items in the order of their labels, and where each label begins."""
    starts, order = np.zeros(count + 2, np.int64), np.empty(len(labels), np.int64)
    for label in labels:
        starts[label + 2] += 1
    for label in range(count):
        starts[label + 2] += starts[label + 1]
    for item in range(len(labels)):
        order[starts[labels[item] + 1]] = item
        starts[labels[item] + 1] += 1
    return order, starts


@jit
def squared_distance(points: np.ndarray, index: Array, x: Array, y: Array) -> float:
    return (points[index, 0] - x) ** 2 + (points[index, 1] - y) ** 2


@jit
def slide_to_nearest(points: np.ndarray, lines: np.ndarray, index: int, x: float, y: float) -> int:
    """Walk along the line of point `index` for as long as that leads nearer to (x, y)."""
    best = squared_distance(points, index, x, y)
    for step in (1, -1):
        while 0 <= index + step < len(lines) and lines[index + step] == lines[index]:
            other = squared_distance(points, index + step, x, y)
            if other >= best:
                break
            index, best = index + step, other
    return index


@jit
def _divide_all(
    canvas: Array, queue: Array, boxes: Array, runs: Array, seeds: Array, probes: Array, owners: Array, moments: Array
) -> None:
    """The canvas holds 1 + the owner, in the formation's box with a rim of paper."""
    (spans, run_order, run_starts), (points, seed_starts), (pixels, offsets, probe_order, probe_starts) = (
        runs,
        seeds,
        probes,
    )
    for formation in range(len(boxes)):
        left, top, stride = (
            boxes[formation, 0] - 1,
            boxes[formation, 1] - 1,
            boxes[formation, 2] - boxes[formation, 0] + 3,
        )
        origin, own_runs = (
            -(np.int64(top) * stride + left),
            run_order[run_starts[formation] : run_starts[formation + 1]],
        )
        for run in own_runs:
            for x in range(spans[run, 1], spans[run, 2]):
                canvas[np.uint64(origin + spans[run, 0] * stride + x)] = _UNCLAIMED
        tail = 0
        for index in range(seed_starts[formation], seed_starts[formation + 1]):
            x = min(max(int(points[index, 0] + 0.5), left), boxes[formation, 2] + 1)
            y = min(max(int(points[index, 1] + 0.5), top), boxes[formation, 3] + 1)
            if canvas[origin + y * stride + x] == _UNCLAIMED:
                canvas[origin + y * stride + x], queue[tail, 0], queue[tail, 1] = index + 1, x, y
                tail += 1
        _grow(canvas, origin, stride, queue, tail, points, moments)
        for group in probe_order[probe_starts[formation] : probe_starts[formation + 1]]:
            for i in range(offsets[group], offsets[group + 1]):
                owners[i] = max(canvas[np.uint64(origin + pixels[i, 1] * stride + pixels[i, 0])], 0) - 1
        for run in own_runs:
            for x in range(spans[run, 1], spans[run, 2]):
                canvas[np.uint64(origin + spans[run, 0] * stride + x)] = _PAPER


@jit
def _grow(canvas: Array, origin: int, stride: int, queue: Array, tail: int, points: Array, moments: Array) -> None:
    """Breadth first. A pixel takes the nearest of its own and its four neighbours' owners, and hands that on.

    It is written without branches, since none of them could be predicted.
    """
    head = 0
    while head < tail:
        x, y = queue[np.uint64(head), 0], queue[np.uint64(head), 1]
        head += 1
        place, here_x, here_y = origin + y * stride + x, np.float32(x), np.float32(y)
        first = canvas[np.uint64(place)]
        owner, best = first, _squared_to_owner(points, first, here_x, here_y)
        for step in (-stride, -1, 1, stride):
            other = canvas[np.uint64(place + step)]
            other = other if other > _PAPER else first
            squared = _squared_to_owner(points, other, here_x, here_y)
            owner, best = other if squared < best else owner, min(squared, best)
        canvas[np.uint64(place)] = owner
        for down in (-1, 0, 1):
            for right in (-1, 0, 1):
                neighbour = np.uint64(place + down * stride + right)
                is_free = canvas[neighbour] == _UNCLAIMED
                canvas[neighbour] += is_free * (owner - _UNCLAIMED)
                queue[np.uint64(tail), 0], queue[np.uint64(tail), 1] = x + right, y + down
                tail += is_free
        row = np.uint32(owner - 1)
        moments[row, 0] += 1
        moments[row, 1] += x
        moments[row, 2] += y


@jit
def _squared_to_owner(points: Array, owner: int, x: Array, y: Array) -> float:
    return squared_distance(points, np.uint32(owner - 1), x, y)
