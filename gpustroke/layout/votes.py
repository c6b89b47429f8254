"""What the ink itself says of its class: the votes of the cells under it, and whether it is ruled."""

import numpy as np

from gpustroke.backend.jit import jit
from gpustroke.imaging.components import Components
from gpustroke.layout.classes import CELL
from gpustroke.records import Columns

_SLENDER = 25  # a ruled line's length over its width
_ALONG_AXIS, _HAIRLINE = 0.96, 0.9  # of a stroke's length, and of the page's usual width
_STRAIGHT = 0.012  # of its length: how far it strays from its axis, beyond its own width


def sampled(formations: Components, step: np.ndarray) -> Components:
    """The runs in one row to each of the network's picture, and those that keep each formation's box as it is."""
    is_sampled = np.diff((np.arange(formations.shape[0]) * (CELL / step[1])).astype(int), prepend=-1) > 0
    kept = _sampled_runs(formations.runs, formations.labels, formations.boxes, is_sampled)
    return Components(formations.runs.take(kept, axis=0), formations.labels[kept], formations.count, formations.shape)


def formation_votes(formations: Components, shares: np.ndarray, step: np.ndarray) -> np.ndarray:
    """(formations, classes): the mean of the (classes, rows, columns) shares over each, in cells of `step` px."""
    votes = np.zeros((formations.count, len(shares)), np.float32)
    columns = (np.arange(formations.shape[1]) / step[0]).astype(np.int32)
    rows = (np.arange(formations.shape[0]) / step[1]).astype(np.int32)
    _add_votes(
        votes,
        formations.runs,
        formations.labels,
        np.ascontiguousarray(shares.transpose(1, 2, 0)),
        rows,
        columns,
        max(1, int(step[0])),
    )
    return votes / formations.areas[:, None]


def is_ruled(formations: Components, least_length: float) -> np.ndarray:
    """Whether each formation is one thin, straight line of at least so many px."""
    is_long = (formations.extents > least_length) & (formations.extents**2 > _SLENDER * formations.areas)
    if not is_long.any():
        return is_long
    lines = formations.only(is_long)
    ys, starts, stops = lines.runs.T.astype(float)
    lengths, xs = stops - starts, (starts + stops - 1) / 2

    def mean(values: np.ndarray) -> np.ndarray:
        return lines.total(lengths * values) / lines.areas

    x, y = mean(xs), mean(ys)
    xx, yy, xy = mean(xs**2 + lengths**2 / 12) - x**2, mean(ys**2) - y**2, mean(xs * ys) - x * y
    across = np.sqrt(((xx + yy) / 2 - np.hypot((xx - yy) / 2, xy)).clip(0))
    widths = lines.areas / lines.extents
    is_long[is_long] = across < widths / 3 + _STRAIGHT * lines.extents
    return is_long


def is_ruled_stroke(strokes: Columns, least_length: float) -> np.ndarray:
    """Whether each static stroke is ruling that letters touch: long, thinner than the pen, level or upright."""
    lines, lengths, widths = strokes["centreline"], strokes["length_px"], strokes["width_px"]
    is_ruling = lengths > least_length
    if is_ruling.any():
        ends = lines.points[lines.end_indices[is_ruling], :2]
        is_ruling[is_ruling] = np.abs(ends[:, 1] - ends[:, 0]).max(axis=1) > _ALONG_AXIS * lengths[is_ruling]
        is_ruling &= widths < _HAIRLINE * np.nanmedian(widths)
    return is_ruling


@jit
def _sampled_runs(runs: np.ndarray, labels: np.ndarray, boxes: np.ndarray, is_sampled: np.ndarray) -> np.ndarray:
    kept, count = np.empty(len(runs), np.intp), 0
    for run in range(len(runs)):
        y, label = runs[run, 0], labels[run]
        kept[count] = run
        is_at_side = (runs[run, 1] == boxes[label, 0]) | (runs[run, 2] > boxes[label, 2])
        count += is_sampled[y] | is_at_side | (y == boxes[label, 1]) | (y == boxes[label, 3])
    return kept[:count]


@jit
def _add_votes(
    votes: np.ndarray,
    runs: np.ndarray,
    labels: np.ndarray,
    shares: np.ndarray,
    rows: np.ndarray,
    columns: np.ndarray,
    piece: int,
) -> None:
    """A run votes in pieces that are at most a cell long."""
    for run in range(len(runs)):
        row, stop, label = rows[runs[run, 0]], runs[run, 2], labels[run]
        for start in range(runs[run, 1], stop, piece):
            length = min(piece, stop - start)
            column = columns[start + length // 2]
            for kind in range(votes.shape[1]):
                votes[label, kind] += np.float32(length) * shares[row, column, kind]
