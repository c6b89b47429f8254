"""A first look at a page along a few scan lines: how wide and how dark its strokes are.

Every later size follows from this, so it must assume no size itself.
"""

from dataclasses import dataclass

import numpy as np

from gpustroke.backend.arrays import Array, beside, namespace, to_host
from gpustroke.backend.bodies import body
from gpustroke.backend.device_functions import device_function
from gpustroke.imaging.runs import find_runs
from gpustroke.records import joined_ranges

_LINES = 96
_UNIT = 16  # the sum of the smoothing weights
_DEPTHS = 128 * 0.75 ** np.arange(13)
# Scan lines meet strokes at a slant, so their median chord is longer than the width.
_WIDTH_PER_CHORD = 0.85
# Every line crosses the leaf's edges, and a leaf on a white bed is itself a valley. Those count little.
_RIM, _RIM_WEIGHT = 0.08, 0.02
_FIRMEST = 0.97  # a quantile: one line of writing among twenty of show-through


@dataclass(frozen=True)
class Survey:
    """`stroke_width` is in px, and the rest in grey levels. `paper` is the tone beside the strokes.

    `contrast` is the usual stroke's, which on a nearly empty page is show-through. `deepest` and `steepest` are the
    contrast and the rise per px of the firmest strokes.
    """

    stroke_width: float
    contrast: float
    paper: float
    noise: float
    deepest: float
    steepest: float


def survey(grey: Array) -> Survey:
    """Find the depth at which valleys hold the most contrast, and measure the valleys that deep."""
    lines = [_scan_lines(grey), _scan_lines(grey.T)]
    noise = _noise(lines)
    best, valleys = 0.0, None
    for depth in _DEPTHS[5 * noise <= _DEPTHS]:
        found = np.concatenate([_valleys(part, depth) for part in lines])
        count = found[:, -1].sum()
        score = count * depth**1.5
        if score > best:
            best, valleys = score, found
        elif score < 0.75 * best and count > 10 * _LINES:
            break
    if valleys is None:
        return Survey(3.0, 0.0, _quantile(_counts(lines[0]), 0.5), noise, 0.0, 0.0)
    *measures, weights = valleys.T
    usual, firmest = np.quantile(measures, [0.5, _FIRMEST], axis=1, weights=weights, method="inverted_cdf")
    chord, contrast, paper, _ = usual.tolist()
    _, deepest, _, steepest = firmest.tolist()
    return Survey(_WIDTH_PER_CHORD * chord, contrast, paper, noise, deepest, steepest)


def _noise(lines: list[Array]) -> float:
    """The lower third of the steps is paper even in dense text. 0.61 is that quantile for unit noise."""
    rows, columns = (_counts(np.abs(part[::3, 5:] - part[::3, :-5])) for part in lines)
    return _quantile(rows + columns, 1 / 3) / 0.61


def _counts(levels: Array) -> np.ndarray:
    return to_host(np.bincount(levels.ravel(), minlength=256 * _UNIT))


def _quantile(counts: np.ndarray, share: float) -> float:
    """In grey levels."""
    return int(np.searchsorted(counts.cumsum(), share * counts.sum())) / _UNIT


def stroke_width_of(mask: Array) -> float:
    """The stroke width of ink that has been found, or 0 if no scan line crosses any."""
    chords, areas = [], []
    for image in (mask, mask.T):
        rows = _scan_rows(len(image))
        runs = find_runs(image[beside(mask, rows)])[0]
        chords.append(to_host(runs[:, 2] - runs[:, 1]))
        areas.append(chords[-1] * len(image) / len(rows))
    lengths = np.concatenate(chords)
    # Specks are many, but make up little of the ink.
    return float(np.quantile(lengths, 0.2, weights=np.concatenate(areas), method="inverted_cdf")) if len(lengths) else 0


def _scan_rows(height: int) -> np.ndarray:
    """Placed symmetrically, so that a turned or mirrored page gives the same ones."""
    upper = (np.arange(_LINES // 2) + 0.5) * height // _LINES
    return np.unique(np.concatenate([upper, height - 1 - upper])).astype(np.int64)


def _scan_lines(grey: Array) -> Array:
    """Smoothed rows, in `_UNIT`s to a grey level."""
    rows = np.add.outer([-1, 0, 1], _scan_rows(len(grey))).clip(0, len(grey) - 1)
    # Reading a column takes a cache line for each pixel, so all columns are read in one go.
    bands = grey.take(beside(grey, rows), axis=0) if grey.flags.c_contiguous else _columns(grey.T, rows)
    lines = np.pad(bands[0] + 2 * bands[1].astype(np.int16) + bands[2], ((0, 0), (1, 1)), mode="edge")
    return (lines[:, :-2] + 2 * lines[:, 1:-1] + lines[:, 2:]).astype(np.int16, order="C")


def _columns(image: Array, columns: np.ndarray) -> Array:
    return image.take(beside(image, columns), axis=1).transpose(1, 2, 0)


def _valleys(lines: Array, depth: float) -> np.ndarray:
    """For each valley that falls and rises by `depth`: its chord at half depth, depth, rim, slope and weight."""
    xp = namespace(lines)
    most = lines.shape[1] // 2 + 1
    found, counts = xp.empty((len(lines), most, 5), np.float32), xp.empty(len(lines), np.int64)
    _find_valleys(len(lines), lines, depth * _UNIT, found, counts)
    filled = joined_ranges(most * np.arange(len(lines)), to_host(counts))
    return to_host(found.reshape(-1, 5).take(beside(found, filled), axis=0))


@body
def _find_valleys(row: int, lines: Array, depth: float, found: Array, counts: Array) -> None:
    line = lines[row]
    count = 0
    left, bottom, top, is_falling = -1, 0, 0, False
    for x in range(len(line) + 1):
        if is_falling and x < len(line):
            if line[x] < line[bottom]:
                bottom = x
            elif line[x] >= line[bottom] + depth:
                is_falling, top = False, x
        elif x < len(line) and line[x] > line[top]:
            top = x
        elif not is_falling and (x == len(line) or line[x] <= line[top] - depth):
            if left >= 0:
                _measure_valley(line, bottom, min(line[left], line[top]), found[row, count])
                count += 1
            left, bottom, is_falling = top, x, True
    counts[row] = count


@device_function
def _measure_valley(line: Array, bottom: int, rim: int, out: Array) -> None:
    half = (rim + line[bottom]) / 2
    before, fall = _climb(line, bottom, -1, half)
    after, rise = _climb(line, bottom, 1, half)
    is_central = _RIM < bottom / len(line) < 1 - _RIM and before + after < len(line) / 2
    out[0] = before + after
    out[1] = (rim - line[bottom]) / _UNIT
    out[2] = rim / _UNIT
    out[3] = min(fall, rise) / _UNIT
    out[4] = 1 if is_central else _RIM_WEIGHT


@device_function
def _climb(line: Array, bottom: int, step: int, level: float) -> tuple[float, int]:
    """How far from the bottom the line reaches the level, and its slope there."""
    x = bottom
    while line[x + step] < level:
        x += step
    slope = line[x + step] - line[x]
    return abs(x - bottom) + (level - line[x]) / slope, slope
