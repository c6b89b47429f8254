"""How likely it is that two pages, or two groups of pages, are by one hand.

A page is a profile: its vector, then its sketch. A group is the mean of its pages' profiles, and the likeness and
the gap between two means equal those of their pages, averaged over all pairs.
"""

from dataclasses import dataclass

import numpy as np

# The gap is in the features' own units, and so means the same in any collection.
_GAP_OFFSET = 0.02
_ONE_HAND, _MANY_HANDS = 0.03, 0.07  # the median gap of such collections
_GAP_WEIGHT, _LIKENESS_WEIGHT, _CROWD_WEIGHT, _BIAS = 2.3, 1.75, 1.2, 5.5
_VARIETY_BIAS, _SEARCH_WEIGHT = 0.3, 0.6
_FELLOW_GAP, _FELLOW_LIKENESS = 0.06, 0.3  # the latter as a share of a usual best match
_LEAST_SPREAD, _CHANCE_LIKENESS = 0.02, 0.3
_PAIRS_A_BATCH = 4096


@dataclass(frozen=True)
class Judge:
    """What is usual between two pages of the collection. `axes` is the length of a profile's vector.

    `variety` is 0 where most pages are by one hand, so that likeness means nothing, and 1 where they are not.
    `crowd` is the logarithm of the number of hands that there seem to be.
    """

    axes: int
    usual: float
    spread: float
    variety: float
    crowd: float

    @classmethod
    def of(cls, vectors: np.ndarray, sketches: np.ndarray) -> "Judge":
        """From a sample of the collection, small enough to hold all its pairs."""
        if len(vectors) < 3:
            return cls(vectors.shape[1], 0, 1, 0, 0)
        pairs, lengths = np.triu_indices(len(vectors), 1), sketches[:, -1]
        products = vectors @ vectors.T
        likeness, best = products[pairs], float(np.median(np.sort(products)[:, -2]))
        gaps = (lengths[:, None] + lengths - 2 * sketches[:, :-1] @ sketches[:, :-1].T)[pairs]
        usual = float(np.median(likeness))
        variety = np.interp(np.median(gaps), [_ONE_HAND, _MANY_HANDS], [0, 1])
        are_fellows = (gaps < _FELLOW_GAP) & (likeness - usual > _FELLOW_LIKENESS * (best - usual))
        hands = max(1 / (are_fellows.mean() + 1 / len(vectors)), 1)
        # The lower half has no pairs of one hand to widen it. But a few distinct hands give it too few
        # values to show how alike two of them may be by chance.
        lower = np.sqrt(2 * np.mean(np.minimum(likeness - usual, 0) ** 2)) + _LEAST_SPREAD
        spread = max(lower, _CHANCE_LIKENESS * (best - usual) ** 2 / np.sqrt(hands))
        return cls(vectors.shape[1], usual, spread, variety, np.log(hands))

    @property
    def search_cost(self) -> float:
        """In log odds: a search among many hands meets more chance likenesses than a look at the next page does."""
        return _SEARCH_WEIGHT * self.variety * self.crowd

    def odds(self, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        """The log odds of one hand, for profiles that stand in pairs."""
        likeness, shared = (
            np.einsum("...i,...i", first[..., part], second[..., part])
            for part in (slice(self.axes), slice(self.axes, -1))
        )
        gaps = np.maximum(first[..., -1] + second[..., -1] - 2 * shared, 0)
        standing = ((likeness - self.usual) / self.spread).clip(-3, 10)
        relative = _LIKENESS_WEIGHT * standing - _CROWD_WEIGHT * self.crowd - _VARIETY_BIAS
        return self.variety * relative - _GAP_WEIGHT * np.log(gaps + _GAP_OFFSET) - _BIAS

    def odds_between(
        self, profiles: np.ndarray, firsts: np.ndarray, others: np.ndarray, seconds: np.ndarray
    ) -> np.ndarray:
        """The same for `profiles[firsts]` and `others[seconds]`, without copying them all at once."""
        batches = (slice(start, start + _PAIRS_A_BATCH) for start in range(0, len(firsts) + 1, _PAIRS_A_BATCH))
        return np.concatenate([self.odds(profiles[firsts[batch]], others[seconds[batch]]) for batch in batches])
