"""Gives samples of writing the names of hands that the user has shown examples of."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.spatial.distance import cdist
from scipy.special import expit, logsumexp, softmax

from gpustroke.hands.profiles import batches
from gpustroke.hands.within.model import INK_SPREADS, LineModel
from gpustroke.hands.within.samples import Sums

_KNOWN = 0.75  # log odds that a hand is among the named ones, for each e-fold of examples a hand
_PRIOR_EXAMPLES = 6  # for so many examples counts what is known beforehand of how one ink varies
_TAILS = 20  # degrees of freedom: a rubric is far from every ink
_FARTHEST, _FINEST = 2, 0.2  # standard deviations of the examples, which are at least so many `INK_SPREADS`
_UNCORRELATED = 0.3  # how far the covariance is shrunk
_PAIRS_A_BATCH = 20_000


@dataclass(frozen=True)
class Specimens:
    """Boxes, or parts of pages. `page_inks` are those of the main text beside a gloss, and else their own."""

    sums: Sums
    page_inks: np.ndarray

    @classmethod
    def join(cls, each: "list[Specimens]") -> "Specimens":
        return cls(Sums(np.vstack([one.sums.columns for one in each])), np.vstack([one.page_inks for one in each]))

    def __getitem__(self, chosen: slice) -> "Specimens":
        return Specimens(self.sums[chosen], self.page_inks[chosen])

    @property
    def is_main_text(self) -> np.ndarray:
        return (self.page_inks == self.sums.ink).all(axis=1)

    @property
    def inks(self) -> np.ndarray:
        """The ink as it is, and against the main text, which has faded and was lit as the gloss was."""
        return np.hstack([self.sums.ink, self.sums.ink - self.page_inks]) / np.tile(INK_SPREADS, 2)


def name_specimens(
    asked: Specimens, known: Specimens, hands: np.ndarray, model: LineModel
) -> tuple[np.ndarray, np.ndarray]:
    """The likeliest hand of each, and its chance against the others and a stranger. `hands` numbers the `known`."""
    totals, ink_fits = known.sums.by_group(hands), _ink_discriminants(known.inks, hands)
    count = len(totals.weight)
    # The more examples have turned up no further hand, the less likely is one.
    beforehand = _KNOWN * np.log(len(hands) / count)
    likeliest, chances = np.empty(len(asked.page_inks), int), np.empty(len(asked.page_inks))
    for rows in batches(len(chances), _PAIRS_A_BATCH // count + 1):
        odds = model.odds_across(Sums(asked.sums.columns[rows, None]), totals)
        is_known = expit(logsumexp(odds, axis=1) - np.log(count) + beforehand)
        shares = softmax(odds + ink_fits(asked[rows].inks), axis=1)
        likeliest[rows], chances[rows] = shares.argmax(axis=1), is_known * shares.max(axis=1)
    return likeliest, chances


def _ink_discriminants(known: np.ndarray, hands: np.ndarray) -> Callable[[np.ndarray], np.ndarray]:
    """From inks to each hand's log likelihood, which counts as far as the examples show how a hand's ink varies."""
    # A blot or a stain must not pull a hand's mean away.
    limits = known.mean(axis=0) + np.multiply.outer([-_FARTHEST, _FARTHEST], np.hypot(known.std(axis=0), _FINEST))
    known = known.clip(*limits)
    means = np.column_stack([np.bincount(hands, measure) for measure in known.T]) / np.bincount(hands)[:, None]
    residuals, freedom = known - means[hands], len(known) - len(means)
    covariance = (residuals.T @ residuals + _PRIOR_EXAMPLES * np.eye(known.shape[1])) / (freedom + _PRIOR_EXAMPLES)
    covariance += _UNCORRELATED * (np.diag(np.diag(covariance)) - covariance)
    whitening = np.linalg.inv(np.linalg.cholesky(covariance)).T
    centres, trust = means @ whitening, freedom / (freedom + 2 * _PRIOR_EXAMPLES)

    def fits(inks: np.ndarray) -> np.ndarray:
        distances = cdist(inks.clip(*limits) @ whitening, centres, "sqeuclidean")
        return -trust * (_TAILS + known.shape[1]) / 2 * np.log1p(distances / _TAILS)

    return fits
