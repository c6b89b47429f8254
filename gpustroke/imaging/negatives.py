"""Recognises a negative, as microfilm often is, and turns it into its positive."""

from dataclasses import replace

import numpy as np

from gpustroke.records import Scan

_TILES, _LEAST_TILE = 6, 96  # along each side; px
_SAMPLES = 48  # along each side of a tile
_TAIL = 0.005
_LEAST_SPREAD = 24  # grey levels: less is grain
_LEAST_SKEW = 0.2  # pages lie beyond 0.27 on either side of 0
_LIGHTEST_GROUND = 160


def is_negative(grey: np.ndarray) -> bool:
    """Whether an (H, W) 8-bit image has light writing on a dark ground.

    The ground takes more room than the writing, so in each tile the tones trail off from their median towards the ink.
    A tile counts by how often its tone changes, which leaves the edge of a bed or of a label little say.
    """
    tiles = [int(np.clip(side // _LEAST_TILE, 1, _TILES)) for side in grey.shape]
    rows, columns = (
        np.linspace(0, side - 1, count * _SAMPLES).astype(int) for side, count in zip(grey.shape, tiles, strict=True)
    )
    samples = grey.take(rows, axis=0).take(columns, axis=1).astype(np.float32)
    samples = samples.reshape(tiles[0], _SAMPLES, tiles[1], _SAMPLES).swapaxes(1, 2).reshape(-1, _SAMPLES, _SAMPLES)
    ranks = np.rint(np.array([_TAIL, 0.5, 1 - _TAIL]) * (_SAMPLES**2 - 1)).astype(int)
    darkest, ground, lightest = np.sort(samples.reshape(len(samples), -1))[:, ranks].T
    spread = lightest - darkest
    # An edge changes the tone in one direction only, and writing in both.
    changes = np.minimum(*(np.square(np.diff(samples, axis=axis)).mean(axis=(1, 2)) for axis in (1, 2)))
    weights = changes * (spread > _LEAST_SPREAD)
    if not weights.any():
        return False
    skews = (lightest + darkest - 2 * ground) / np.maximum(spread, 1)
    return bool(
        np.average(skews, weights=weights) > _LEAST_SKEW and np.average(ground, weights=weights) < _LIGHTEST_GROUND
    )


def inverted(scan: Scan) -> Scan:
    colour = None if scan.colour is None else ~scan.colour
    return replace(scan, grey=~scan.grey, preview=~scan.preview, colour=colour)
