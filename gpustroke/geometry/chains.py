"""Joins paths end to end wherever exactly two meet. An end is numbered 2 * path + side."""

import numpy as np

from gpustroke.backend.arrays import Array, namespace
from gpustroke.backend.bodies import body
from gpustroke.backend.device_functions import device_function
from gpustroke.backend.intrinsics import add, lower_to
from gpustroke.geometry.curves import empty_curves
from gpustroke.records import Curves

# One int64 for each node counts its ends in the upper bits, and sums their numbers in the lower.
_ONE_END = 1 << 40


def joined(paths: Curves, nodes: Array, kept: Array, node_count: int) -> tuple[Curves, Array, Array]:
    """The chains of the `kept` paths, their nodes, and the first path of each. `nodes` is int32 (paths, 2)."""
    xp = namespace(nodes)
    nodes = nodes.ravel()
    meetings = xp.zeros(node_count, np.int64)
    _meet(len(paths), nodes, kept, meetings)
    counts = xp.zeros(len(nodes), np.int32)
    is_left = kept.copy()
    _count_chains(len(paths), nodes, meetings, paths.offsets, kept, is_left, counts)
    rings = np.flatnonzero(is_left)
    _count_ring(len(rings), rings, nodes, meetings, paths.offsets, counts)

    firsts = np.flatnonzero(counts != 0)
    chains = empty_curves(counts[firsts], 3)
    ends = xp.empty((len(firsts), 2), np.int32)
    _copy_chain(len(firsts), firsts, nodes, meetings, paths.points, paths.offsets, chains.points, chains.offsets, ends)
    return chains, named_by_first_end(ends, node_count), firsts >> 1


def named_by_first_end(nodes: Array, node_count: int) -> Array:
    """The same (paths, 2) nodes, each under the number of the first end that meets it."""
    names = namespace(nodes).full(node_count, nodes.size, np.int32)
    _offer_name(nodes.size, nodes.ravel(), names)
    return names.take(nodes)


@device_function
def _onward(nodes: Array, meetings: Array, end: int) -> int:
    """The other end at this end's node, or -1 unless exactly two meet there."""
    meeting = meetings[np.uint32(nodes[np.uint32(end)])]
    return meeting - 2 * _ONE_END - end if meeting >> 40 == 2 else -1


@device_function
def _steps(offsets: Array, end: int) -> int:
    path = np.uint32(end >> 1)
    return offsets[path + np.uint32(1)] - offsets[path] - 1


@body
def _meet(path: int, nodes: Array, kept: Array, meetings: Array) -> None:
    if kept[path]:
        for end in (2 * path, 2 * path + 1):
            add(meetings, np.uint32(nodes[end]), _ONE_END + end)


@body
def _count_chains(
    path: int, nodes: Array, meetings: Array, offsets: Array, kept: Array, is_left: Array, counts: Array
) -> None:
    """A chain is walked from both its ends, and belongs to the lesser."""
    for first in (2 * path, 2 * path + 1):
        if not kept[path] or _onward(nodes, meetings, first) >= 0:
            continue
        end = last = first
        count = 1
        while end >= 0:
            is_left[end >> 1] = False
            count += _steps(offsets, end)
            last = end ^ 1
            end = _onward(nodes, meetings, last)
        if first < last:
            counts[first] = count


@body
def _count_ring(item: int, rings: Array, nodes: Array, meetings: Array, offsets: Array, counts: Array) -> None:
    """A ring belongs to its least path. Looking back first spares most of the others a long walk."""
    end = first = 2 * rings[item]
    count = 1
    while end >= first and _onward(nodes, meetings, first) >= first:
        count += _steps(offsets, end)
        end = _onward(nodes, meetings, end ^ 1)
        if end == first:
            counts[first] = count
            return


@body
def _copy_chain(
    chain: int,
    firsts: Array,
    nodes: Array,
    meetings: Array,
    points: Array,
    offsets: Array,
    out: Array,
    out_offsets: Array,
    ends: Array,
) -> None:
    end = firsts[chain]
    target = out_offsets[chain]
    ends[chain, 0] = nodes[end]
    while target < out_offsets[chain + 1]:
        side = end & 1
        start = offsets[(end >> 1) + side] - side
        # Each path but the first begins on the point that the one before it ended on.
        for k in range(int(target > out_offsets[chain]), _steps(offsets, end) + 1):
            source = np.uint64(start + (1 - 2 * side) * k)
            for axis in range(3):
                out[np.uint64(target), axis] = points[source, axis]
            target += 1
        ends[chain, 1] = nodes[end ^ 1]
        end = _onward(nodes, meetings, end ^ 1)


@body
def _offer_name(end: int, nodes: Array, names: Array) -> None:
    lower_to(names, nodes[end], end)
