"""Cuts the ink and the stroke graph of a page at letter boxes, which may overlap."""

import numpy as np

from gpustroke.backend.jit import jit
from gpustroke.geometry.graph import Graph
from gpustroke.imaging.components import Components
from gpustroke.imaging.runs import label_runs, row_offsets, run_reaching
from gpustroke.records import Columns, Curves, joined_ranges
from gpustroke.strokes.letters.glyphs import SPECK, Glyphs, GlyphStrokes

_INTRUDER = 0.25  # of the largest piece in the box
_STUB = 1.25  # pen widths: a cut stroke that is shorter is the neighbour's, or the join
_JOINED = 2.0  # pen widths by which the ink goes on beside the box
_STRIDE = 1 << 32  # more than any row is long


def boxed_glyphs(page: Glyphs, boxes: np.ndarray) -> tuple[Glyphs, Columns]:
    """The glyph in each box, and its numbers of strokes, knots and holes."""
    count, limits = len(boxes), np.array(page.ink.shape[::-1])
    frames = np.hstack([np.ceil(boxes[:, :2]).clip(0, limits), np.floor(boxes[:, 2:]).clip(-1, limits - 1)])
    frames = frames.astype(np.int64)
    runs, owners, sources = _clip_runs(page.ink.runs, page.ink.index, frames)
    pieces, contacts = _pieces(runs, owners, frames)
    firsts = np.unique(pieces, return_index=True)[1]
    # By Euler: a piece without holes has one contact fewer than it has runs.
    closes_hole = contacts - 1
    closes_hole[firsts] += 1
    piece_boxes, formations = owners[firsts], page.ink.labels[sources[firsts]]
    areas = np.bincount(pieces, runs[:, 2] - runs[:, 1]).astype(float)
    is_own = _own_pieces(page, areas, piece_boxes, formations, count)

    kept = is_own[pieces]
    ink, sources = Components(runs[kept], owners[kept], count, page.ink.shape), sources[kept]
    piece_boxes, formations, areas = piece_boxes[is_own], formations[is_own], areas[is_own]
    pens = np.maximum(np.bincount(piece_boxes, areas * page.pens[formations], count) / np.maximum(ink.areas, 1), 1)
    overhangs = (page.boxes[formations] - frames[piece_boxes])[:, ::2] * [-1, 1]
    joins = np.zeros((count, 2), bool)
    np.logical_or.at(joins, piece_boxes, overhangs > _JOINED * pens[piece_boxes, None])
    is_cut = ink.runs[:, 1:] != page.ink.runs[sources, 1:]
    spaces = np.where(is_cut & joins[ink.labels], np.int32(0), page.spaces[sources])

    pairs = np.unique(np.stack([piece_boxes, formations], axis=1), axis=0)
    strokes = _clip_graph(page.strokes, pairs, boxes, pens)
    tight = np.where(ink.areas[:, None] > 0, ink.boxes, 0).astype(np.int64)
    is_in_pieces = np.bincount(piece_boxes, minlength=count) > 1
    knots, ends = np.unique(strokes.knots, return_index=True)
    return Glyphs(
        ink, spaces, tight, ink.areas.astype(float), pens, strokes, is_in_pieces, joins[:, 0] | joins[:, 1]
    ), {
        "strokes": np.bincount(strokes.glyphs, minlength=count),
        "knots": np.bincount(strokes.glyphs[ends[knots >= 0] // 2], minlength=count),
        "holes": ink.total(closes_hole[kept]).astype(int),
    }


def _own_pieces(page: Glyphs, areas: np.ndarray, boxes: np.ndarray, formations: np.ndarray, count: int) -> np.ndarray:
    """All but dirt, and small pieces of formations that lie mostly outside."""
    largest, main = np.zeros(count), np.zeros(count, int)
    order = np.argsort(areas, kind="stable")
    largest[boxes[order]], main[boxes[order]] = areas[order], formations[order]
    intrudes = (2 * areas < page.areas[formations]) & (areas < _INTRUDER * largest[boxes])
    return (areas == largest[boxes]) | (~intrudes & (areas >= SPECK * page.pens[main[boxes]] ** 2))


def _clip_graph(strokes: GlyphStrokes, pairs: np.ndarray, frames: np.ndarray, pens: np.ndarray) -> GlyphStrokes:
    """The strokes of each (box, formation) pair within the box. Where a stub goes, its knot may go too."""
    lines = strokes.lines
    ranges = np.searchsorted(strokes.glyphs, pairs[:, 1:] + [0, 1])
    bounds = np.hstack(
        [extreme.reduceat(lines.points[:, :2], lines.offsets[:-1]) for extreme in (np.minimum, np.maximum)]
    )
    # A tip lies on the ink's border, half a pixel beyond its last pixel.
    wide = frames[pairs[:, 0]] + [-1, -1, 1, 1]
    found, sources, starts, stops = _inner_parts(lines.points, lines.offsets, bounds, ranges, wide).T
    boxes = pairs[found, 0]
    parts = Curves.from_counts(lines.points[joined_ranges(starts, stops - starts)], stops - starts)

    # Each knot, and the start of each ring without one, is a node once in every box; other ends are on their own.
    is_cut = np.stack([starts, stops - 1], axis=1) != lines.end_indices[sources]
    tips, stride = lines.points[lines.end_indices[sources], :2], 3 * len(lines)
    is_ring = (tips[:, :1] == tips[:, 1:]).all(axis=2) & ~strokes.is_dot[sources, None]
    knots = strokes.knots[sources]
    shared = boxes[:, None] * stride + np.where(knots >= 0, knots, 2 * len(lines) + sources[:, None])
    nodes = np.where(~is_cut & ((knots >= 0) | is_ring), shared, -1 - np.arange(knots.size).reshape(-1, 2))
    graph = Graph(
        parts, np.unique(nodes, return_inverse=True)[1].reshape(-1, 2).astype(np.int32), np.arange(len(parts))
    )
    graph = _without_stubs(graph, is_cut.any(axis=1) & (graph.lengths < _STUB * pens[boxes]), pens[boxes])

    order = np.argsort(boxes[graph.formations], kind="stable")
    return GlyphStrokes(
        graph.paths.take(order),
        boxes[graph.formations[order]],
        np.where(graph.degrees > 2, graph.ends, -1).astype(np.int64)[order],
        strokes.is_dot[sources[graph.formations[order]]],
    )


def _without_stubs(graph: Graph, is_stub: np.ndarray, pens: np.ndarray) -> Graph:
    """Where a knot goes with its stub, so does the kink that it drew into the two strokes that are left."""
    left = np.bincount(graph.ends[~is_stub].ravel(), minlength=len(graph.node_degrees))[graph.ends]
    is_kinked = (graph.degrees > 2) & (left == 2)
    kinks = is_kinked * np.minimum(pens, graph.lengths / np.where(is_kinked.all(axis=1), 4, 2))[:, None]
    return graph.clipped(graph.indices_inward(kinks)).without(is_stub)


@jit
def _clip_runs(runs: np.ndarray, index: np.ndarray, frames: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The runs within each frame, their frame, and the run of the page that each was cut from."""
    found = [(0, 0, 0, 0, 0)]  # Numba makes no array of an empty list
    for box in range(len(frames)):
        x0, y0, x1, y1 = frames[box]
        for y in range(y0, y1 + 1 if x0 <= x1 else y0):
            run = run_reaching(runs, index, x0, y)
            while run < index[y, -1] and runs[run, 1] <= x1:
                found.append((y, max(runs[run, 1], x0), min(runs[run, 2], x1 + 1), box, run))
                run += 1
    table = np.array(found)[1:].astype(np.int32)
    return table[:, :3].copy(), table[:, 3].copy(), table[:, 4].copy()


def _pieces(runs: np.ndarray, owners: np.ndarray, frames: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The piece of each run, and how many runs above it touches. The frames are stacked, a blank row apart."""
    bottoms = np.cumsum((frames[:, 3] - frames[:, 1] + 2).clip(1))
    stacked = runs.copy()
    stacked[:, 0] += (bottoms - frames[:, 3])[owners]
    pieces = label_runs(stacked, row_offsets(stacked, stacked[:, 0].max(initial=0) + 1), diagonals=True)[0]
    starts, stops = (stacked[:, :1].astype(np.int64) * _STRIDE + stacked[:, 1:]).T
    return pieces, np.searchsorted(starts, stops - _STRIDE, "right") - np.searchsorted(stops, starts - _STRIDE)


@jit
def _inner_parts(
    points: np.ndarray, offsets: np.ndarray, bounds: np.ndarray, ranges: np.ndarray, frames: np.ndarray
) -> np.ndarray:
    """Frame, stroke, start and stop of each stretch of two or more points in a frame."""
    found = [(0, 0, 0, 0)]
    for pair in range(len(frames)):
        x0, y0, x1, y1 = frames[pair]
        for stroke in range(ranges[pair, 0], ranges[pair, 1]):
            if bounds[stroke, 1] > y1 or bounds[stroke, 3] < y0 or bounds[stroke, 0] > x1 or bounds[stroke, 2] < x0:
                continue
            start, last = offsets[stroke], offsets[stroke + 1]
            for i in range(start, last + 1):
                if i == last or not (x0 <= points[i, 0] <= x1 and y0 <= points[i, 1] <= y1):
                    if i - start > 1:
                        found.append((pair, stroke, start, i))
                    start = i + 1
    return np.array(found)[1:]
