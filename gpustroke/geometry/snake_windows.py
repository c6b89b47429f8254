"""Groups contours, so that the CPU computes their field in windows that fit the cache and pass bare paper over."""

from collections.abc import Iterator

import numpy as np

from gpustroke.backend.jit import jit
from gpustroke.records import Curves, joined_ranges

LONGEST_WHOLE, _PIECE = 20_000, 256  # points
_BAND_ROWS = 384
_GUTTER = 96  # px: passing over less would not pay for another window


def windows(contours: Curves, margin: int) -> Iterator[tuple[np.ndarray, tuple[slice, slice]]]:
    """The numbers of each group's contours, and the rows and columns within `margin` of them."""
    boxes = _boxes(contours.points, contours.offsets)
    for column in _columns(boxes, np.arange(len(boxes))):
        for band in _bands(boxes, column):
            for group in _columns(boxes, band):
                left, top = np.maximum(boxes[group, :2].min(axis=0) - margin, 0).tolist()
                right, bottom = (boxes[group, 2:].max(axis=0) + margin).tolist()
                yield group, np.s_[top:bottom, left:right]


def _columns(boxes: np.ndarray, members: np.ndarray) -> list[np.ndarray]:
    members = members[np.argsort(boxes[members, 0], kind="stable")]
    reached = np.maximum.accumulate(boxes[members, 2])
    return np.split(members, np.flatnonzero(boxes[members[1:], 0] > reached[:-1] + _GUTTER) + 1)


def _bands(boxes: np.ndarray, members: np.ndarray) -> Iterator[np.ndarray]:
    """A band that holds a tall contour takes in all that start beside it, so no row is in more than three."""
    members = members[np.argsort(boxes[members, 1], kind="stable")]
    tops, bottoms = boxes[members, 1], boxes[members, 3]
    first = 0
    while first < len(members):
        stop = int(np.searchsorted(tops, tops[first] + _BAND_ROWS))
        stop = max(stop, int(np.searchsorted(tops, bottoms[first:stop].max() - _BAND_ROWS)))
        yield members[first:stop]
        first = stop


@jit
def _boxes(points: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    boxes = np.empty((len(offsets) - 1, 4), np.int64)
    for contour in range(len(boxes)):
        own = points[offsets[contour] : offsets[contour + 1]]
        left = right = own[0, 0]
        top = bottom = own[0, 1]
        for i in range(len(own)):
            left, right = min(left, own[i, 0]), max(right, own[i, 0])
            top, bottom = min(top, own[i, 1]), max(bottom, own[i, 1])
        boxes[contour, 0], boxes[contour, 1], boxes[contour, 2], boxes[contour, 3] = left, top, right, bottom
    return boxes


def cut_long_contours(contours: Curves, overlap: int) -> tuple[Curves, np.ndarray, np.ndarray]:
    """Cut very long contours, each of which would need the field of the whole image at once.

    A step reaches two points, so with this overlap a piece's own points move as on the whole contour. Also returns
    where each point comes from, and whether it is the piece's own.
    """
    is_long = contours.counts > LONGEST_WHOLE
    numbers = np.where(is_long, -(-contours.counts // _PIECE), 1)
    owners = np.repeat(np.arange(len(contours)), numbers)
    starts = joined_ranges(0, numbers) * _PIECE
    totals, margins = contours.counts[owners], overlap * is_long[owners]
    counts = np.where(is_long[owners], np.minimum(totals - starts, _PIECE), totals)
    shape = Curves.from_counts(np.empty(0), counts + 2 * margins)
    piece = shape.curve_of_point
    places = np.arange(len(piece)) - (shape.offsets[:-1] + margins)[piece]
    sources = contours.offsets[owners][piece] + (starts[piece] + places) % totals[piece]
    return shape.with_points(contours.points[sources]), sources, (places >= 0) & (places < counts[piece])
