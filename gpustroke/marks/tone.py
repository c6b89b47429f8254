"""What the pixels of each mark say: the thesis's raw values, and the darkness across and along the stroke."""

from functools import cache

import numpy as np
from scipy import ndimage

from gpustroke.backend.jit import jit
from gpustroke.geometry.quantiles import quantiles
from gpustroke.marks.atlas import Atlas
from gpustroke.marks.leaf import Leaf
from gpustroke.marks.shape import heading
from gpustroke.records import Columns

_ACROSS = np.linspace(-1.5, 1.5, 25)  # stroke widths
_UNDER_PRINT = 1.7  # times the mark's median darkness
_MOST_ROUNDS = 50


def thesis_features(atlas: Atlas, leaf: Leaf, is_underline: np.ndarray) -> Columns:
    """Sections 2.4.1 to 2.4.3 and 2.4.5. The letters that cross an underline are left out of its tones."""
    marks, x, y = atlas.pixels
    bounds = np.searchsorted(marks, np.arange(len(atlas) + 1))
    darkness = leaf.darkness[y, x]
    usual = quantiles(darkness, bounds[:-1], bounds[1:], 0.5)
    is_own = ~is_underline[marks] | (darkness <= _UNDER_PRINT * usual[marks])
    own, grey = marks[is_own], leaf.grey[y, x][is_own].astype(float)
    firsts = np.searchsorted(own, np.arange(len(atlas)))
    darkest, lightest = np.minimum.reduceat(grey, firsts)[own], np.maximum.reduceat(grey, firsts)[own]
    levels = (grey - darkest) / np.maximum(lightest - darkest, 1)
    x, y = x - _means(marks, x)[marks], y - _means(marks, y)[marks]
    return {
        "intensity": _means(own, grey),
        "thinning_rounds": _thinning_rounds(atlas) * leaf.factor,
        "blurriness": _means(own, (levels >= 0.2) & (levels <= 0.8)),
        "angle": np.abs(np.arctan2(2 * _means(marks, x * y), _means(marks, y * y - x * x))) / 2,
    }


def _means(marks: np.ndarray, values: np.ndarray) -> np.ndarray:
    return np.bincount(marks, values) / np.bincount(marks)


@cache
def _thinning_tables() -> np.ndarray:
    """For the two Golay elements in their four turns: whether a pixel with these neighbours is removed."""
    codes, tables = np.arange(256), []
    for turn in range(8):
        # Bits run clockwise from the upper left. One side must be paper, and the opposite one ink.
        paper, ink = (0b00000111, 0b01110000) if turn % 2 == 0 else (0b00001110, 0b10100000)
        paper, ink = (((bits << turn // 2 * 2) | (bits >> 8 - turn // 2 * 2)) & 255 for bits in (paper, ink))
        tables.append((codes & paper == 0) & (codes & ink == ink))
    return np.array(tables)


def _thinning_rounds(atlas: Atlas) -> np.ndarray:
    """The thesis's stroke width: how many rounds of thinning change a mark."""
    mask, rounds = atlas.mask.astype(np.uint8), np.zeros(len(atlas), int)
    places = np.flatnonzero(atlas.mask)
    removed_in = _thin(mask.ravel(), places, mask.shape[1], _thinning_tables())
    np.maximum.at(rounds, atlas.tiles.ravel()[places], removed_in)
    return rounds


@jit
def _thin(mask: np.ndarray, places: np.ndarray, width: int, tables: np.ndarray) -> np.ndarray:
    """The round that removes the pixel at each of the `places` of a flat mask with a blank border, or 0."""
    around = (-width - 1, -width, 1 - width, 1, width + 1, width, width - 1, -1)
    codes, removed_in = np.zeros(len(mask), np.uint8), np.zeros(len(places), np.int64)
    for place in places:
        for bit in range(8):
            codes[place] |= mask[place + around[bit]] << bit
    left, doomed = np.arange(len(places)), np.empty(len(places), np.int64)
    for number in range(1, _MOST_ROUNDS):
        before = len(left)
        for table in tables:
            kept = gone = 0
            for pixel in left:
                is_removed = table[codes[places[pixel]]]
                left[kept], doomed[gone] = pixel, pixel
                kept, gone = kept + 1 - is_removed, gone + is_removed
            left = left[:kept]
            for pixel in doomed[:gone]:
                removed_in[pixel] = number
                for bit in range(8):
                    codes[places[pixel] - around[bit]] &= ~(1 << bit)
        if len(left) == before:
            break
    return removed_in


def profile_features(paths: np.ndarray, widths: np.ndarray, leaf: Leaf) -> Columns:
    """From cuts across the stroke. Medians over them pass by the letters and strokes that cross it."""
    normals = -1j * heading(np.gradient(paths, axis=1))
    places = paths[:, 4:-4, None] + (normals[:, 4:-4] * widths[:, None])[..., None] * _ACROSS
    cuts = ndimage.map_coordinates(leaf.darkness, [places.imag, places.real], float, order=1, mode="nearest") / 255
    profile, along = np.median(cuts, axis=1), cuts[..., np.abs(_ACROSS) < 0.3].mean(axis=2)
    darkness = np.median(along, axis=1)
    level = np.where(darkness > 0, darkness, np.nan)
    is_inside = np.abs(_ACROSS) <= 0.5
    third, step = along.shape[1] // 3, _ACROSS[1] - _ACROSS[0]
    flanks = (profile / level[:, None] - 0.2).clip(0, 0.6) / 0.6
    return {
        "darkness": darkness,
        "softness": 3 * (flanks * (1 - flanks)).sum(axis=1) * step,
        "side_balance": (profile * np.sign(_ACROSS))[:, is_inside].mean(axis=1) * 2 / level,
        "grain": np.median(np.abs(np.diff(along)), axis=1) / level,
        "fade": (np.median(along[:, :third], axis=1) - np.median(along[:, -third:], axis=1)) / level,
        "profile": profile.astype(np.float32),
    }
