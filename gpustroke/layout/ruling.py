"""Tells ruling from the writing on it."""

import cv2
import numpy as np

from gpustroke.imaging.components import Components
from gpustroke.records import Columns

_SLENDER = 25  # a ruled line's length over its width
_ALONG_AXIS, _HAIRLINE = 0.96, 0.9  # of a stroke's length, and of the page's usual width
_STRAIGHT = 0.012  # of its length: how far it strays from its axis, beyond its own width
_DASH = 0.55  # pens: a piece of broken ruling is thinner
_SLOPE, _WAVER = 0.1, 1.5  # it rises no more than by that share, and so many px
_CELL = np.array([6, 0.4])  # pens along and across a line: pieces up to two cells apart are joined
_BROKEN_LINE = 1.5  # times the length of a whole one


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
    """Whether each static stroke is ruling: a long piece that letters touch, or one of many short ones in a row."""
    lines, lengths, widths = strokes["centreline"], strokes["length_px"], strokes["width_px"]
    if not len(lengths) or least_length == np.inf:
        return np.zeros(len(lengths), bool)
    ends = lines.points[lines.end_indices, :2]
    is_ruling = (lengths > least_length) & (widths < _HAIRLINE * np.nanmedian(widths))
    is_ruling &= np.abs(ends[:, 1] - ends[:, 0]).max(axis=1) > _ALONG_AXIS * lengths
    pen = max(strokes["area_px"].sum() / max(lengths.sum(), 1), 1)
    thin = np.flatnonzero(widths < _DASH * pen)
    for axes in ([0, 1], [1, 0]):
        is_ruling[thin] |= _row_lengths(ends[thin][..., axes], lengths[thin], pen) > _BROKEN_LINE * least_length
    return is_ruling


def _row_lengths(ends: np.ndarray, lengths: np.ndarray, pen: float) -> np.ndarray:
    """For each stroke that runs straight along x, the summed length of the row of such strokes that it is part of."""
    along, across = np.abs(ends[:, 1] - ends[:, 0]).T
    is_level = (across < _SLOPE * along + _WAVER) & (along + 2 * _WAVER > _ALONG_AXIS * lengths)
    sums = np.zeros(len(ends))
    if is_level.any():
        cells = (ends[is_level].clip(0) / (_CELL * pen)).astype(np.int32)
        grid = cv2.polylines(np.zeros(cells.max(axis=(0, 1))[::-1] + 1, np.uint8), cells, False, 1)
        rows = cv2.connectedComponents(cv2.dilate(grid, np.ones((1, 2), np.uint8)))[1][cells[:, 0, 1], cells[:, 0, 0]]
        sums[is_level] = np.bincount(rows, along[is_level])[rows]
    return sums
