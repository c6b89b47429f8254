"""What the alignment sees of the strips: a frame for every two columns."""

from dataclasses import dataclass

import cv2
import numpy as np

from gpustroke.letters.strips import BAND, FRAME, HEADLINE, ROWS, Strips
from gpustroke.letters.tones import edge_cells

FEATURES = 32
_BASELINE = HEADLINE + BAND
# Two rows of cells for the ascenders, four for the band, and two for the descenders.
_CELL_ROWS = np.interp(
    np.arange(ROWS),
    [HEADLINE - 14, HEADLINE - 5, HEADLINE + 1, _BASELINE - 2, _BASELINE + 4, _BASELINE + 12],
    [0, 1, 2, 5, 6, 7],
)
_SMOOTHING = np.array([0.25, 0.5, 0.25])
_CHANGE_REACH, _CHANGE_WEIGHT = 2, 0.7
_MOST_SAMPLED = 3000


@dataclass(frozen=True)
class Frames:
    """`features` are white: their mean is 0 and their covariance 1. A last column of ones counts the frames in sums.

    `blanks` is the chance that a frame has no ink, and `partings` are greater where two letters may meet.
    """

    features: np.ndarray
    blanks: np.ndarray
    partings: np.ndarray

    @classmethod
    def of(cls, strips: Strips) -> "Frames":
        band = strips.tones[HEADLINE + 1 : _BASELINE]
        darkest = band.max(axis=0).reshape(-1, FRAME).mean(axis=1, dtype=np.float32) / 255
        filled = band.mean(axis=0)
        between = np.minimum(filled, np.roll(filled, 1))[::FRAME]
        partings = np.exp((between.mean() - between) / max(filled.std(), 1))
        return cls(_features(strips.tones), 1 / (1 + np.exp(12 * (darkest - 0.33))), partings)

    def __getitem__(self, part: slice) -> "Frames":
        return Frames(self.features[part], self.blanks[part], self.partings[part])

    def __len__(self) -> int:
        return len(self.blanks)


def _features(tones: np.ndarray) -> np.ndarray:
    cells = edge_cells(tones, _CELL_ROWS, FRAME).transpose(1, 0, 2)
    edges = np.sqrt(cv2.sepFilter2D(cells.reshape(len(cells), -1), -1, np.ones(1), _SMOOTHING))
    edges -= edges.mean(axis=0)
    changes = np.roll(edges, _CHANGE_REACH, axis=0) - np.roll(edges, -_CHANGE_REACH, axis=0)
    both = np.hstack([edges, _CHANGE_WEIGHT * changes])
    sample = both[:: len(both) // _MOST_SAMPLED + 1]
    variances, axes = np.linalg.eigh(sample.T @ sample / len(sample))
    features = np.ones((len(both), FEATURES + 1), np.float32)
    features[:, :-1] = both @ (axes[:, -FEATURES:] / np.sqrt(variances[-FEATURES:].clip(0) + 1e-6))
    return features
