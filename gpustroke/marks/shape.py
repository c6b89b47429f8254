"""The course of each mark's longest stroke. A path is a row of complex numbers at even steps."""

import numpy as np

from gpustroke.geometry import curves
from gpustroke.records import Columns, Curves

POINTS = 65
_BODY = slice(POINTS // 4, POINTS - POINTS // 4)
_TIP = 5  # steps over which an end's direction is taken
_TICK, _CURVE = np.radians(25), np.radians(8)
_WAVE = 0.002  # of the length: a smaller swing is the grain of the paper


def even_paths(lines: Curves) -> tuple[np.ndarray, np.ndarray]:
    """The paths, from the top or from the left, and the stroke's width at each point."""
    points = curves.resample(lines, np.full(len(lines), POINTS)).points.reshape(-1, POINTS, 3).astype(float)
    dx, dy = (points[:, -1] - points[:, 0])[:, :2].T
    is_backwards = np.where(np.abs(dy) > np.abs(dx), dy, dx) < 0
    points[is_backwards] = points[is_backwards, ::-1]
    return points[..., 0] + 1j * points[..., 1], points[..., 2]


def heading(vectors: np.ndarray) -> np.ndarray:
    return np.exp(1j * np.angle(vectors))


def lean(chords: np.ndarray, skew: float) -> np.ndarray:
    """Degrees from the nearer of the text's two axes, clockwise."""
    return (np.degrees(np.angle(chords) - skew) + 45) % 90 - 45


def chord_area(paths: np.ndarray) -> np.ndarray:
    """The thesis's curvature: the area between a path and its chord, over the chord's length."""
    chords = paths[:, -1] - paths[:, 0]
    local = (paths - paths[:, :1]) / heading(chords)[:, None]
    area = np.abs(np.trapezoid(np.abs(local.imag), local.real, axis=1))
    return area / np.where(np.abs(chords) > 1, np.abs(chords), np.nan)


def shape_features(paths: np.ndarray, widths: np.ndarray, text_side: np.ndarray, skew: float) -> Columns:
    """`text_side` is 1 where the text lies to the path's right as it is travelled, and -1 to its left."""
    chords = paths[:, -1] - paths[:, 0]
    lengths = np.maximum(np.abs(np.diff(paths)).sum(axis=1), 1e-6)
    local = (paths - paths[:, :1]) / (heading(chords) * lengths)[:, None]
    local = local.real + 1j * text_side[:, None] * local.imag
    head, tail = _end(local, widths), _end(-local[:, ::-1].conj(), widths[:, ::-1])
    turns = np.stack([head["tick"], tail["tick"]])
    return {
        "bend": chord_area(paths) / lengths,
        "bow": -local.imag.mean(axis=1),
        "lean": lean(chords, skew),
        "straightness": np.abs(chords) / lengths,
        **_waves(local.imag),
        "tick": np.abs(turns).mean(axis=0),
        "bracket": np.where(turns.prod(axis=0) > 0, np.abs(turns).min(axis=0), 0),
        **{f"head_{name}": values for name, values in head.items()},
        **{f"tail_{name}": values for name, values in tail.items()},
    }


def _waves(offsets: np.ndarray) -> Columns:
    """What is left of the sideways offsets between the ends once a plain arc is taken away."""
    inner = offsets[:, POINTS // 8 : POINTS - POINTS // 8]
    basis = np.linalg.qr(np.vander(np.linspace(-1, 1, inner.shape[1]), 3))[0]
    rest = inner - inner @ basis @ basis.T
    sides = np.sign(rest) * (np.abs(rest) > _WAVE)
    last_swing = np.maximum.accumulate(np.where(sides != 0, np.arange(rest.shape[1]), 0), axis=1)
    crossings = (np.abs(np.diff(np.take_along_axis(sides, last_swing, axis=1))) == 2).sum(axis=1)
    return {"waviness": rest.std(axis=1), "waves": crossings / 2}


def _end(local: np.ndarray, widths: np.ndarray) -> Columns:
    """How a path's first half swings away from the direction of its body; towards the text is positive."""
    body = local[:, _BODY.stop - 1] - local[:, _BODY.start]
    turns = -np.angle((local[:, _TIP:] - local[:, :-_TIP])[:, : POINTS // 2] / heading(body)[:, None])
    swings = turns * np.sign(turns[:, :1])
    tick, curve = (np.logical_and.accumulate(swings > least, axis=1) for least in (_TICK, _CURVE))
    body_width = np.maximum(np.median(widths[:, _BODY], axis=1), 1e-6)
    return {
        "tick": np.degrees(turns[:, 0]),
        "tick_length": (tick.sum(axis=1) + tick[:, 0] * _TIP / 2) / (POINTS - 1),
        "curve_length": (curve.sum(axis=1) + curve[:, 0] * _TIP / 2) / (POINTS - 1),
        "width": widths[:, 2 : _TIP + 2].mean(axis=1) / body_width,
    }
