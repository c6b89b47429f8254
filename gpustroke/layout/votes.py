"""The votes of the cells under the ink for its class."""

import numpy as np

from gpustroke.backend.jit import jit
from gpustroke.imaging.components import Components
from gpustroke.layout.classes import CELL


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
