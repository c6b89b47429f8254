"""What the chances know of each page, or of each group of pages, in little memory."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from gpustroke.hands.space import principal_axes, random_axes

# The columns of `figures`. The embedding gives the first five, `Sketcher` the next three, and `odds` the rest.
FIGURES = (
    LENGTH,  # the logarithm of the vector's length before it was made 1
    NOISE,  # the logarithm of the part of its square that is due to the text
    AMOUNT,  # the logarithm of the amount of writing
    SIZE,  # the logarithm of the script size in px, up to where it is sharp enough
    PRINTED,  # the chance that the page is print
    ALONG_MEAN,  # what the collection's mean adds to each likeness of the page
    DAMPED_LENGTH,  # the logarithm of its length once the collection's strong axes are damped
    UNSEEN,  # by how much a page that the mean does not hold seems more like the others
    USUAL,  # its median likeness to the collection
    CLOSEST,  # its best evidence with any other page
    BEST_LIKENESS,  # its best likeness to any other page
    OUTSIDE,  # 1 for an image that a user brings, which is a stranger more often than a stored page is
    COMPANY,  # the share of the collection's pages whose hand is on another page too
) = range(13)
_LEVELS = 127
_OWN_AXES, _RANDOM_AXES = 256, 512
_PAIRS_A_BATCH, _VALUES_A_BATCH = 256, 2**23


@dataclass(frozen=True)
class Profiles:
    """`sketches` hold in bytes how each page differs from the collection's mean, and `weights` damp their axes.

    A group is the mean of its pages, so the products of two groups are those of their pages, averaged over all pairs.
    `rows` says which of the sketches are meant, so that choosing most of a large collection copies none.
    """

    sketches: np.ndarray
    weights: np.ndarray
    figures: np.ndarray
    rows: np.ndarray

    @classmethod
    def of(cls, sketches: np.ndarray, weights: np.ndarray, figures: np.ndarray) -> "Profiles":
        return cls(sketches, weights, figures, np.arange(len(figures)))

    def __len__(self) -> int:
        return len(self.figures)

    def __getitem__(self, chosen: np.ndarray | slice | list[int]) -> "Profiles":
        return Profiles(self.sketches, self.weights, self.figures[chosen], self.rows[chosen])

    @property
    def is_print(self) -> np.ndarray:
        return self.figures[:, PRINTED] > 0.5

    def vectors(self, damped: bool = False) -> np.ndarray:
        return self.sketches[self.rows] * (np.sqrt(self.weights) / _LEVELS if damped else np.float32(1 / _LEVELS))

    def likeness(self, others: "Profiles") -> np.ndarray:
        """Of all pairs: the cosine in the embedding."""
        return self.vectors() @ others.vectors().T + self.figures[:, [ALONG_MEAN]] + others.figures[:, ALONG_MEAN]

    def all_products(self, others: "Profiles") -> np.ndarray:
        """(pages, others, 2): the products of the sketches, plain and damped."""
        return np.stack([self.vectors(damped) @ others.vectors(damped).T for damped in (False, True)], axis=2)

    def products(self, firsts: np.ndarray, others: "Profiles", seconds: np.ndarray) -> np.ndarray:
        """(pairs, 2): the same for `self[firsts]` and `others[seconds]`, without copying them all at once."""
        found = np.empty((len(firsts), 2), np.float32)
        weights = np.column_stack([np.ones_like(self.weights), self.weights]) / _LEVELS**2
        for batch in batches(len(firsts), _PAIRS_A_BATCH):
            first, second = self.sketches[self.rows[firsts[batch]]], others.sketches[others.rows[seconds[batch]]]
            found[batch] = np.multiply(first, second, dtype=np.int16).astype(np.float32) @ weights
        return found

    def means(self, groups: np.ndarray, sizes: np.ndarray | None = None) -> "Profiles":
        """`sizes` are the pages that each profile stands for."""
        sizes = np.ones(len(groups)) if sizes is None else sizes
        shares = (sizes / np.bincount(groups, sizes)[groups]).astype(np.float32)
        averaging = csr_array((shares, (groups, np.arange(len(groups)))))
        sketches = np.empty((averaging.shape[0], self.sketches.shape[1]), np.int8)
        for columns in batches(sketches.shape[1], _VALUES_A_BATCH // len(groups) + 1):
            sketches[:, columns] = np.rint(averaging @ self.sketches[self.rows, columns].astype(np.float32))
        return Profiles.of(sketches, self.weights, averaging @ self.figures)


@dataclass(frozen=True)
class Sketcher:
    """Makes the embedding's long vectors short, for one collection.

    Products with its pages are exact along its main axes, which are all that a small one has. Random axes estimate the
    rest. `sample` holds the number of pages that it learned from, and the energy at which an axis weighs a half.
    """

    centre: np.ndarray
    sketch_axes: np.ndarray
    weights: np.ndarray
    sample: np.ndarray

    @classmethod
    def learn(cls, vectors: np.ndarray) -> "Sketcher":
        centre = vectors.mean(axis=0)
        variances, axes = principal_axes(vectors - centre, _OWN_AXES)
        energies, axes = variances * len(vectors), axes.T
        floor = (energies**2).sum() / (energies.sum() + 1e-6) + 0.1
        weights = floor / (energies + floor)
        if len(vectors) > _OWN_AXES:
            rest = random_axes(len(axes), _RANDOM_AXES)
            axes, weights = np.hstack([axes, rest - axes @ (axes.T @ rest)]), np.append(weights, np.ones(_RANDOM_AXES))
        return cls(centre, np.ascontiguousarray(axes), weights.astype(np.float32), np.array([len(vectors), floor]))

    def profiles(self, vectors: np.ndarray, figures: np.ndarray, were_seen: bool = False) -> Profiles:
        """Pages that it has not learned from get the figures that they would have if it had."""
        centred, figures, (count, floor) = vectors - self.centre, figures.copy(), self.sample
        sketches = centred @ self.sketch_axes
        squares = np.maximum((centred**2).sum(axis=1) - sketches**2 @ (1 - self.weights), 1e-3)
        figures[:, ALONG_MEAN] = (vectors - self.centre / 2) @ self.centre
        # The Sherman-Morrison formula, for the axis that the page itself would have added.
        figures[:, DAMPED_LENGTH] = np.log(squares if were_seen else squares * (1 + squares / floor)) / 2
        figures[:, UNSEEN] = 0 if were_seen else 1 / (count + 1)
        return Profiles.of(np.rint(sketches * _LEVELS).clip(-_LEVELS, _LEVELS).astype(np.int8), self.weights, figures)


def batches(count: int, size: int) -> list[slice]:
    return [slice(start, min(start + size, count)) for start in range(0, count, size)]
