"""The pen: how wide its nib is, at what angle it is held to the line of writing, and how sure both are.

A broad nib draws its thinnest strokes along its edge, and its widest across it. A stroke's width is taken as the
darkness summed across it, which a blur spreads out but does not change.
"""

from dataclasses import dataclass, field

import numpy as np
from scipy.ndimage import map_coordinates

from gpustroke.geometry.turning import Turn
from gpustroke.hands.outline import as_complex
from gpustroke.records import Columns

LEAST_SHADING = 1.3  # below this the pen has no edge whose angle could show
_MOST_POINTS, _FEWEST_POINTS = 4000, 50
_REACH, _LONGEST_STROKE = 0.12, 6  # script sizes
_STRAIGHT = 0.9  # of a stretch's length is its chord
_LANES = 12  # on each side of a stroke
_DIRECTIONS, _EVENING = 12, 0.7  # how far rare directions are made to count like common ones
_ACROSS = 0.85  # the sine of the angle to the nib's edge, from which a stroke shows its width
# Hairlines merge with their neighbours as the script gets smaller in the image. At a size of so many px, half of
# the logarithm of the shading is lost.
_HALF_SEEN = 6.5
_PALED = 3.3  # px: at this size, the blur would have halved the peak darkness by which a width is found
_BLOCKS = 16
# What more writing would not mend: the angle of the lines and the shapes of the letters, and the scan's blur.
_LEAST_ANGLE_ERROR, _LEAST_WIDTH_ERROR, _WIDTH_SHARE = 1.5, 0.3, 0.04  # degrees, px, and of the width


@dataclass(frozen=True)
class Pen:
    """Widths are in px, angles in degrees anticlockwise from the line, and errors are standard errors.

    `agreement` says for each of the `places` how plainly the pen shows there.
    """

    nib_width: float = np.nan
    nib_width_error: float = np.nan
    angle: float = np.nan
    angle_error: float = np.nan
    shading: float = np.nan
    places: np.ndarray = field(default_factory=lambda: np.empty(0, complex))
    agreement: np.ndarray = field(default_factory=lambda: np.empty(0))


def measure_pen(grey: np.ndarray, strokes: Columns, turn: Turn, size: float) -> Pen:
    """From the main text's strokes in the image. `turn` makes its lines level, and `size` is that of its script."""
    places, directions, borders = _stations(strokes, size)
    if len(places) < _FEWEST_POINTS:
        return Pen()
    sums, peaks = _cross_sections(grey, places, directions, borders, size)
    doubled = -2 * np.angle(directions * turn.rotation)
    waves = np.column_stack([np.ones(len(places)), np.cos(doubled), np.sin(doubled)])
    logs = np.log(np.maximum(sums, 0.05 * abs(np.median(sums)) + 1e-6))
    # Successive points lie near each other, so the blocks differ as the parts of the page do.
    blocks = np.arange(len(places)) * _BLOCKS // len(places)
    wave, others = _fit_wave(waves, logs, doubled, blocks)
    seen, angle = float(np.exp(2 * abs(wave))), float(np.degrees(np.angle(-wave)) / 2)
    angle_error = np.hypot(_jackknife(np.degrees(np.angle(others * wave.conjugate())) / 2), _LEAST_ANGLE_ERROR)
    shading = seen ** (1 + (_HALF_SEEN / size) ** 2)
    # An even line has one width in every direction.
    sines = np.sin(doubled / 2 - np.radians(angle)) ** 2
    is_across = sines >= min(_ACROSS**2, np.quantile(sines, 0.8)) * (shading >= LEAST_SHADING)
    widths = (sums / np.sqrt(sines + (1 - sines) / seen**2) / np.maximum(peaks, 0.01))[is_across]
    widths /= 1 + (_PALED / size) ** 2
    width = float(np.median(widths))
    width_errors = (
        _jackknife(np.array([np.median(widths[blocks[is_across] != block]) for block in range(_BLOCKS)])),
        _LEAST_WIDTH_ERROR,
        _WIDTH_SHARE * width,
    )
    if shading < LEAST_SHADING:
        angle = angle_error = np.nan
    agreement = (waves[:, 1:] @ [wave.real, wave.imag]) * (logs - logs.mean())
    levelled = places * turn.rotation + turn.shift
    return Pen(width, float(np.linalg.norm(width_errors)), angle, angle_error, shading, levelled, agreement)


def _stations(strokes: Columns, size: float) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Places on the straighter stretches, away from their ends: with the direction, and the width between borders."""
    lines, reach = strokes["centreline"], _REACH * size
    places, owners = as_complex(lines.points), lines.curve_of_point
    ways = np.append(0, np.cumsum(abs(np.diff(places)), dtype=float))
    starts, stops = ways[lines.end_indices].T
    is_written = (strokes["role"] == "main") & (strokes["length_px"] < _LONGEST_STROKE * size)
    chosen = np.flatnonzero(is_written[owners] & (ways > starts[owners] + reach) & (ways < stops[owners] - reach))
    chosen = chosen[:: len(chosen) // _MOST_POINTS + 1]
    ends = starts[owners[chosen]], stops[owners[chosen]]
    around = (ways[chosen] + reach * np.array([-2, -1, 1, 2])[:, None]).clip(*ends)
    first, before, after, last = np.interp(around, ways, places)
    is_straight = abs(last - first) > _STRAIGHT * (around[3] - around[0])
    chosen = chosen[is_straight]
    return places[chosen], np.exp(1j * np.angle(after - before))[is_straight], lines.points[chosen, 2]


def _cross_sections(
    grey: np.ndarray, places: np.ndarray, directions: np.ndarray, borders: np.ndarray, size: float
) -> tuple[np.ndarray, np.ndarray]:
    """The darkness summed across the stroke at each place, as far as the lightest spot on each side; and its peak."""
    around = np.linspace(-size, size, 6)
    paper = np.quantile(_grey_at(grey, places[:, None] + (around + 1j * around[:, None]).ravel()), 0.8, axis=1)
    steps = (borders / 2 + _REACH * size + 1) / _LANES
    lanes, rows, sums = np.arange(_LANES + 1) * steps[:, None], np.arange(len(places)), np.zeros(len(places))
    peaks = np.zeros(len(places))
    for side in (1j, -1j):
        darkness = (
            1 - _grey_at(grey, places[:, None] + side * directions[:, None] * lanes) / np.maximum(paper, 1)[:, None]
        )
        lightest = np.where(lanes >= borders[:, None] / 2, darkness, np.inf).argmin(axis=1)
        sums += (darkness.cumsum(axis=1)[rows, lightest] - (darkness[:, 0] + darkness[rows, lightest]) / 2) * steps
        peaks = np.maximum(peaks, darkness[:, :3].max(axis=1))
    return sums, peaks


def _grey_at(grey: np.ndarray, places: np.ndarray) -> np.ndarray:
    return map_coordinates(grey, [places.imag, places.real], np.float32, order=1, mode="nearest")


def _fit_wave(
    waves: np.ndarray, logs: np.ndarray, doubled: np.ndarray, blocks: np.ndarray
) -> tuple[complex, np.ndarray]:
    """The wave's amplitude and phase as one number, and the same without each block. Blots and knots count little."""
    sectors = (doubled / (2 * np.pi) % 1 * _DIRECTIONS).astype(int)
    weights = evened = np.bincount(sectors)[sectors] ** -_EVENING
    ridge = 1e-3 * evened.sum() * np.diag([0, 1, 1])
    for _ in range(3):
        misses = logs - waves @ np.linalg.solve(waves.T @ (waves * weights[:, None]) + ridge, (weights * logs) @ waves)
        weights = evened / (1 + (misses / (3 * np.median(abs(misses)) + 1e-6)) ** 2)
    kept = (blocks != np.arange(-1, _BLOCKS)[:, None]) * weights
    squares = (kept @ (waves[:, :, None] * waves[:, None]).reshape(-1, 9)).reshape(-1, 3, 3)
    fits = np.linalg.solve(squares + ridge, (kept @ (waves * logs[:, None]))[..., None])[..., 0] @ [0, 1, 1j]
    return complex(fits[0]), fits[1:]


def _jackknife(estimates: np.ndarray) -> float:
    return float(np.sqrt((len(estimates) - 1) * estimates.var()))
