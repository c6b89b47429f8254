"""From what a page stored to one long vector: its histograms, and its patches pooled as VLAD."""

from dataclasses import dataclass
from types import ModuleType

import numpy as np

from gpustroke.backend.arrays import Array, namespace
from gpustroke.hands.stored import HISTOGRAMS, PATCH_LENGTH, unpack
from gpustroke.learning.retrieval import unit_rows
from gpustroke.records import Columns

WEIGHTS = {"hinges": 1.0, "quill": 0.33, "ending_shapes": 0.2, "patches": 0.7}
_WORDS, _AXES, _ROUNDS = 64, 56, 6
_PATCHES_LEARNED = 30_000
_RARE = 0.25  # of an even share; the mean of a word that a page hardly uses is noise


@dataclass(frozen=True)
class Codebook:
    """The whitening of patches, and the means of their k-means clusters."""

    patch_mean: Array
    patch_axes: Array
    words: Array

    def whiten(self, patches: Array) -> Array:
        return unit_rows((patches.astype(np.float32) - self.patch_mean) @ self.patch_axes)

    def pool(self, patches: Array) -> Array:
        """(1 + parts, words x axes): how the patches of the page, and of each part, differ from their words."""
        xp, points = namespace(patches), self.whiten(patches)
        sums, counts = _gather(points, self.words)
        residuals, counts = _with_whole(sums - counts * self.words), _with_whole(counts)
        totals = counts.sum(axis=1, keepdims=True)
        return (residuals / xp.sqrt(totals * (counts + _RARE * totals / _WORDS))).reshape(len(counts), -1)


def learn_codebook(rows: list[Columns], xp: ModuleType) -> Codebook:
    """Spherical k-means on a seeded sample, to which every page gives as much."""
    random, pages = np.random.default_rng(0), [unpack(row, "patches").reshape(-1, PATCH_LENGTH) for row in rows]
    patches = np.concatenate([page[random.integers(len(page), size=_PATCHES_LEARNED // len(rows))] for page in pages])
    variances, axes = np.linalg.eigh(np.cov(patches.T))
    axes = axes[:, -_AXES:] / np.sqrt(variances[-_AXES:] + 1)
    book = Codebook(xp.asarray(patches.mean(axis=0), np.float32), xp.asarray(axes, np.float32), None)
    points = book.whiten(xp.asarray(patches))
    words = points[xp.asarray(random.choice(len(points), _WORDS, replace=False))]
    for _ in range(_ROUNDS):
        sums, counts = _gather(points, words)
        words = sums / xp.maximum(counts, 1)
    return Codebook(book.patch_mean, book.patch_axes, words)


def page_features(row: Columns, codebook: Codebook) -> Array:
    """(1 + parts, features), on the codebook's device: the whole page, then each of its parts."""
    xp = namespace(codebook.words)
    blocks = {name: _with_whole(xp.asarray(unpack(row, name))) for name in HISTOGRAMS}
    blocks = {name: xp.sqrt(b / xp.maximum(b.sum(axis=1, keepdims=True), 1e-6)) for name, b in blocks.items()}
    blocks["patches"] = codebook.pool(xp.asarray(unpack(row, "patches")))
    return xp.concatenate([block * WEIGHTS[name] for name, block in blocks.items()], axis=1)


def _gather(points: Array, words: Array) -> tuple[Array, Array]:
    """The sum and the count of the points that are nearest to each word."""
    xp = namespace(points)
    members = xp.eye(len(words), dtype=np.float32)[(points @ unit_rows(words).T).argmax(axis=-1)].swapaxes(-1, -2)
    return members @ points, members.sum(axis=-1, keepdims=True)


def _with_whole(parts: Array) -> Array:
    return namespace(parts).concatenate([parts.sum(axis=0, keepdims=True), parts])
