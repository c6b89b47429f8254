"""A first look at a page along a few scan lines: how wide and how dark its strokes are.

Every later size follows from this, so it must assume no size itself.
"""

from dataclasses import dataclass

import numpy as np

from gpustroke.backend.arrays import Array, namespace, to_host
from gpustroke.backend.jit import jit

_LINES = 96
_DEPTHS = 128 * 0.75 ** np.arange(13)
# Scan lines meet strokes at a slant, so their median chord is longer than the width.
_WIDTH_PER_CHORD = 0.85
# Every line crosses the leaf's edges, and a leaf on a white bed is itself a valley. Those count little.
_RIM, _RIM_WEIGHT = 0.08, 0.02


@dataclass(frozen=True)
class Survey:
    """The last three are in grey levels. `paper` is the tone beside the strokes."""

    stroke_width: float
    contrast: float
    paper: float
    noise: float


def survey(grey: Array) -> Survey:
    """Find the depth at which valleys hold the most contrast, and measure the valleys that deep."""
    lines = [_scan_lines(grey), _scan_lines(grey.T)]
    steps = np.concatenate([np.abs(part[:, 5:] - part[:, :-5]).ravel() for part in lines] + [np.zeros(1)])
    # The lower third of the steps is paper even in dense text. 0.61 is that quantile for unit noise.
    noise = float(np.quantile(steps[::3], 1 / 3)) / 0.61
    best, found = 0.0, Survey(3.0, 0.0, float(np.median(lines[0])), noise)
    for depth in _DEPTHS[5 * noise <= _DEPTHS]:
        *measures, weights = np.concatenate([_valleys(part, depth) for part in lines]).T
        score = weights.sum() * depth**1.5
        if score > best:
            chord, contrast, paper = np.quantile(measures, 0.5, axis=1, weights=weights, method="inverted_cdf")
            best, found = score, Survey(_WIDTH_PER_CHORD * float(chord), float(contrast), float(paper), noise)
        elif score < 0.75 * best and weights.sum() > 10 * _LINES:
            break
    return found


def stroke_width_of(mask: Array) -> float:
    """The same measure for ink that has been found, or 0 if no scan line crosses any."""
    chords = []
    for image in (mask, mask.T):
        lines = to_host(image[namespace(mask).asarray(_scan_rows(len(image)))])
        borders = np.flatnonzero(np.diff(lines, prepend=False, append=False))
        chords.append(borders[1::2] - borders[::2])
    return _WIDTH_PER_CHORD * float(np.median(np.concatenate(chords))) if any(map(len, chords)) else 0


def _scan_rows(height: int) -> np.ndarray:
    """Placed symmetrically, so that a turned or mirrored page gives the same ones."""
    upper = (np.arange(_LINES // 2) + 0.5) * height // _LINES
    return np.unique(np.concatenate([upper, height - 1 - upper])).astype(np.int64)


def _scan_lines(grey: Array) -> np.ndarray:
    """Smoothed rows."""
    xp, height = namespace(grey), len(grey)
    rows = _scan_rows(height)
    bands = to_host(grey[xp.asarray(np.add.outer([-1, 0, 1], rows).clip(0, height - 1))]).astype(np.float32)
    lines = np.pad(bands[0] + 2 * bands[1] + bands[2], ((0, 0), (1, 1)), mode="edge")
    return np.ascontiguousarray((lines[:, :-2] + 2 * lines[:, 1:-1] + lines[:, 2:]) / 16)


@jit
def _valleys(lines: np.ndarray, depth: float) -> np.ndarray:
    """For each valley that falls and rises again by `depth`: its chord at half depth, depth, rim and weight."""
    found = np.empty((lines.size // 2 + 1, 4), np.float32)
    count = 0
    for line in lines:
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
                    rim = min(line[left], line[top])
                    half = (rim + line[bottom]) / 2
                    found[count, 0] = _climb(line, bottom, -1, half) + _climb(line, bottom, 1, half)
                    found[count, 1] = rim - line[bottom]
                    is_central = _RIM < bottom / len(line) < 1 - _RIM and found[count, 0] < len(line) / 2
                    found[count, 2], found[count, 3] = rim, 1 if is_central else _RIM_WEIGHT
                    count += 1
                left, bottom, is_falling = top, x, True
    return found[:count]


@jit
def _climb(line: np.ndarray, bottom: int, step: int, level: float) -> float:
    x = bottom
    while line[x + step] < level:
        x += step
    return abs(x - bottom) + (level - line[x]) / (line[x + step] - line[x])
