"""The shapes of a page's letters, as far as they are learned. Each is a row of slices, and each slice a Gaussian."""

import numpy as np

from gpustroke.letters.frames import FEATURES
from gpustroke.letters.trellis import FRAMES_A_SLICE

_AXES = 16
_FRAMES_A_SAMPLE = 2  # neighbouring frames overlap
_TEMPER = 0.5  # for the same reason
_LIKELY_WIDTH_WEIGHT = 2  # letters
_FEW_FRAMES = 8


class Shapes:
    """`sums` has a row for the gap and one for each slice: the sum of the features of its frames, and their number."""

    def __init__(self, likely_widths: np.ndarray, counts: np.ndarray) -> None:
        """For each shape, its width in frames before anything is learned, and its number of letters."""
        self._likely_widths, self._counts = likely_widths, counts
        self.slices = _slices_for(likely_widths)
        self.sums = np.zeros((1 + self.slices.sum(), FEATURES + 1), np.float32)
        self._axes, self._spreads = np.zeros((FEATURES, _AXES), np.float32), np.zeros(_AXES, np.float32)

    @property
    def first_rows(self) -> np.ndarray:
        return 1 + np.cumsum(self.slices) - self.slices

    def reslice(self) -> np.ndarray:
        """Fit each shape's number of slices to the width that it has shown. Returns the shares of old rows in new."""
        frames = np.add.reduceat(self.sums[:, -1], self.first_rows)
        widths = (frames + _LIKELY_WIDTH_WEIGHT * self._likely_widths) / (self._counts + _LIKELY_WIDTH_WEIGHT)
        old = _edges(self.slices)
        self.slices = _slices_for(widths)
        new = _edges(self.slices)
        overlaps = (np.minimum(new[1:, None], old[1:]) - np.maximum(new[:-1, None], old[:-1])).clip(0)
        shares = (overlaps / np.diff(old)).astype(np.float32)
        self.sums = shares @ self.sums
        return shares

    def find_axes(self) -> None:
        """Fisher's discriminants, along which the frames of one slice have a variance of 1."""
        totals, counts = self.sums[:, :-1], self.sums[:, -1]
        shares, axes = np.linalg.eigh((totals.T / (counts + _FEW_FRAMES)) @ totals / max(counts.sum(), 1))
        shares = shares[-_AXES:].clip(1e-3, 0.95)
        self._axes = axes[:, -_AXES:] / np.sqrt(1 - shares)
        self._spreads = shares / (1 - shares)

    def likelihoods(self, features: np.ndarray, sums: np.ndarray) -> np.ndarray:
        """(frames, rows of `sums`), with 1 for each frame's best. A slice that few frames have taught is vague."""
        doubts = self._spreads / (1 + sums[:, -1:].clip(0) / _FRAMES_A_SAMPLE * self._spreads)
        means = sums[:, :-1] @ self._axes * doubts / _FRAMES_A_SAMPLE
        precisions = 1 / (1 + doubts)
        constants = (np.log(precisions) - means**2 * precisions).sum(axis=1, keepdims=True)
        weights = np.hstack([2 * means * precisions, -precisions, constants]) * (_TEMPER / 2)
        places = features[:, :-1] @ self._axes
        logs = weights @ np.hstack([places, places**2, features[:, -1:]]).T
        logs -= logs.max(axis=0)
        return np.exp(np.maximum(logs, -30, out=logs), out=logs).T


def _slices_for(widths: np.ndarray) -> np.ndarray:
    return np.maximum(np.rint(widths / FRAMES_A_SLICE), 2).astype(np.int64)


def _edges(slices: np.ndarray) -> np.ndarray:
    """Where the rows begin and end, if the gap and each shape are 1 long."""
    return np.cumsum([0, 1, *np.repeat(1 / slices, slices)])
