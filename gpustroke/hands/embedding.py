"""Describes a hand in terms that are the same in every store. docs/models/hands.md says how they were fitted."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import expit

from gpustroke.hands.pooling import Codebook, page_features
from gpustroke.hands.profiles import AMOUNT, FIGURES, LENGTH, NOISE, PRINTED, SIZE
from gpustroke.learning.retrieval import unit_rows
from gpustroke.records import Columns

_SHARP_SIZE = 16  # px


@dataclass(frozen=True)
class Damping:
    """Takes the share `cuts` out of each of some directions, which `axes` hold as rows of bytes."""

    axes: np.ndarray
    cuts: np.ndarray

    @cached_property
    def _directions(self) -> np.ndarray:
        return unit_rows(self.axes.astype(np.float32))

    def __call__(self, rows: np.ndarray) -> np.ndarray:
        return rows - (rows @ self._directions.T * self.cuts) @ self._directions


@dataclass(frozen=True)
class Embedding:
    """`scales` weigh the features. `text` damps what varies within a hand, and `script` what many share.

    `printed` weighs the features, and then 1, for the log odds of print. `upright` weighs `turns.directions`.
    """

    codebook: Codebook
    scales: np.ndarray
    mean: np.ndarray
    text: Damping
    script: Damping
    printed: np.ndarray
    upright: np.ndarray

    def describe(self, rows: Sequence[Columns]) -> tuple[np.ndarray, np.ndarray]:
        """A unit vector for each `hands` row, and those of its figures that need no collection (see `profiles`)."""
        features = np.stack([page_features(row, self.codebook) for row in rows])
        return self.of_features(features, rows)

    def of_features(self, features: np.ndarray, rows: Sequence[Columns]) -> tuple[np.ndarray, np.ndarray]:
        """The same, given the rows' features as (pages, 1 + parts, features)."""
        centred = features * self.scales - self.mean
        damped = self.script(self.text(centred.reshape(-1, len(self.mean)))).reshape(centred.shape)
        whole, parts = damped[:, 0], damped[:, 1:]
        figures = np.zeros((len(features), len(FIGURES)), np.float32)
        figures[:, LENGTH] = np.log(np.linalg.norm(whole, axis=1))
        figures[:, NOISE] = np.log(parts.var(axis=1, ddof=1).sum(axis=1) / parts.shape[1] + 1e-6)
        figures[:, AMOUNT] = np.log([row["writing"][0] for row in rows])
        figures[:, SIZE] = np.log([min(row["script_size_px"][0], _SHARP_SIZE) for row in rows])
        figures[:, PRINTED] = expit(features[:, 0] @ self.printed[:-1] + self.printed[-1])
        return unit_rows(whole), figures
