"""Joint distributions of directions and widths, counted apart for each part of the page."""

import math
from collections.abc import Sequence

import numpy as np

from gpustroke.backend.arrays import Array, namespace
from gpustroke.hands.stored import PARTS
from gpustroke.hands.writing import Writing

HINGE_LEGS = (1, 2, 4, 8)  # steps, or tenths of the script's size
DIRECTIONS, WIDTHS, _SHAPES = 16, 12, 4
_BINS_AN_OCTAVE = 4


def direction_bins(vectors: Array, bins: int) -> Array:
    """From 0 to `bins` round the circle, with fractions."""
    xp = namespace(vectors)
    return xp.arctan2(vectors.imag, vectors.real) * np.float32(bins / (2 * math.pi)) + np.float32(bins)


def joint_histogram(parts: Array, values: Sequence[Array], bins: tuple[int, int]) -> Array:
    """(PARTS, bins): each pair of values is shared between its four nearest bins, which wrap round."""
    xp = namespace(parts)
    lows = [value.astype(np.int32) for value in values]
    first, second = (value - low.astype(np.float32) for value, low in zip(values, lows, strict=True))
    cells, shape = (parts * bins[0] + lows[0] % bins[0]) * bins[1] + lows[1] % bins[1], (PARTS, *bins)
    total = xp.zeros(shape)
    for down, rows in enumerate((1 - first, first)) if len(parts) else ():
        for right, columns in enumerate((1 - second, second)):
            total += xp.roll(xp.bincount(cells, rows * columns, total.size).reshape(shape), (down, right), (1, 2))
    return total.reshape(PARTS, -1)


def hinges(writing: Writing) -> Array:
    """(PARTS, bins): the directions of two legs that meet on the contour (Bulacu and Schomaker, 2007)."""
    outline, kept, counts = writing.outline, writing.kept, []
    for leg in HINGE_LEGS:
        legs = direction_bins(outline.places.take(outline.ahead(leg)) - outline.places, DIRECTIONS)
        pairs = legs.take(kept), legs.take(outline.ahead(-leg).take(kept))
        counts.append(joint_histogram(writing.border.parts, pairs, (DIRECTIONS, DIRECTIONS)))
    return namespace(kept).concatenate(counts, axis=1)


def quill(writing: Writing) -> Array:
    """(PARTS, bins): a stroke's width against its direction (Brink and others, 2012).

    Widths count from the page's mean, so that a heavier pen or a darker scan leaves them as they are.
    """
    xp, path = namespace(writing.kept), writing.path
    octaves = xp.log2(path.values["width"])
    widths = (octaves - octaves.sum() / max(len(octaves), 1)) * _BINS_AN_OCTAVE + WIDTHS // 2
    pairs = direction_bins(path.values["direction"] ** 2, DIRECTIONS), widths.clip(0, WIDTHS - 1)
    return joint_histogram(path.parts, pairs, (DIRECTIONS, WIDTHS))


def ending_shapes(writing: Writing) -> Array:
    """(PARTS, bins): how long an ending tapers, against how much of its box it fills; then the knots."""
    xp, values = namespace(writing.kept), writing.endings.values
    tapers, fullness = 1.5 * xp.log2(values["length_px"] / values["width_px"]), 8 * (values["rectangularity"] - 0.5)
    pairs = [xp.nan_to_num(value).clip(0, _SHAPES - 1) for value in (tapers, fullness)]
    knots = (writing.knots.parts == xp.arange(PARTS)[:, None]).sum(axis=1, keepdims=True)
    return xp.concatenate([joint_histogram(writing.endings.parts, pairs, (_SHAPES, _SHAPES)), knots], axis=1)
