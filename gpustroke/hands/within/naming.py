"""Gives samples of writing the names of hands that the user has shown examples of."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial.distance import cdist
from scipy.special import expit, logsumexp, softmax

from gpustroke.hands.within.model import INK_SPREADS, LineModel
from gpustroke.hands.within.samples import Sums

_KNOWN = 0.75  # log odds that a hand is among the named ones, for each e-fold of examples a hand
_PRIOR_EXAMPLES = 6  # for so many examples counts what is known beforehand of how one ink varies
_TAILS = 20  # degrees of freedom: a rubric is far from every ink
_FARTHEST, _FINEST = 2, 0.2  # standard deviations of the examples, which are at least so many `INK_SPREADS`
_UNCORRELATED = 0.3  # how far the covariance is shrunk
_ROWS_A_BATCH = 20_000


@dataclass(frozen=True)
class Specimens:
    """Boxes, or parts of pages. `page_inks` are those of the main text beside a gloss, and else their own."""

    sums: Sums
    page_inks: np.ndarray

    @classmethod
    def join(cls, each: "list[Specimens]") -> "Specimens":
        return cls(Sums(np.vstack([one.sums.columns for one in each])), np.vstack([one.page_inks for one in each]))

    @property
    def inks(self) -> np.ndarray:
        """The ink as it is, and against the main text, which has faded and was lit as the gloss was."""
        return np.hstack([self.sums.ink, self.sums.ink - self.page_inks]) / np.tile(INK_SPREADS, 2)


def name_specimens(asked: Specimens, known: Specimens, hands: np.ndarray, model: LineModel) -> np.ndarray:
    """(asked, hands): the chance of each hand, or else of a stranger. `hands` numbers those of the `known`."""
    totals = known.sums.by_group(hands)
    count = len(totals.weight)
    batches = np.array_split(np.arange(len(asked.page_inks)), len(asked.page_inks) * count // _ROWS_A_BATCH + 1)
    odds = np.vstack([model.odds_across(Sums(asked.sums.columns[rows, None]), totals) for rows in batches])
    # The more examples have turned up no further hand, the less likely is one.
    beforehand = _KNOWN * np.log(len(hands) / count)
    is_known = expit(logsumexp(odds, axis=1, keepdims=True) - np.log(count) + beforehand)
    return is_known * softmax(odds + _ink_fits(asked.inks, known.inks, hands), axis=1)


def _ink_fits(asked: np.ndarray, known: np.ndarray, hands: np.ndarray) -> np.ndarray:
    """Log likelihoods under linear discriminants. They count as far as the examples show how each hand's ink varies."""
    # A blot or a stain must not pull a hand's mean away.
    limits = known.mean(axis=0) + np.multiply.outer([-_FARTHEST, _FARTHEST], np.hypot(known.std(axis=0), _FINEST))
    asked, known = asked.clip(*limits), known.clip(*limits)
    members = hands == np.arange(hands.max() + 1)[:, None]
    means = members @ known / members.sum(axis=1, keepdims=True)
    residuals, freedom = known - means[hands], len(known) - len(means)
    covariance = (residuals.T @ residuals + _PRIOR_EXAMPLES * np.eye(known.shape[1])) / (freedom + _PRIOR_EXAMPLES)
    covariance += _UNCORRELATED * (np.diag(np.diag(covariance)) - covariance)
    whitening = np.linalg.inv(np.linalg.cholesky(covariance)).T
    distances = cdist(asked @ whitening, means @ whitening, "sqeuclidean")
    trust = freedom / (freedom + 2 * _PRIOR_EXAMPLES)
    return -trust * (_TAILS + known.shape[1]) / 2 * np.log1p(distances / _TAILS)
