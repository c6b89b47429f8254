"""How likely it is that two pages, or two groups of pages, are by one hand.

The *evidence* of a pair is the logarithm of how much more often such a pair is seen within one hand than between two.
The odds follow from that, from the number of hands that the collection seems to hold, and from the pages' rivals.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import expit, logit

from gpustroke.hands import profiles as figure
from gpustroke.hands.certainty import chance
from gpustroke.hands.model import Curve
from gpustroke.hands.profiles import Profiles, batches

NO_EVIDENCE = -10.0
_REFERENCE_PAGES, _CROWD_PAGES = 256, 768
_ENOUGH_PAGES, _ENOUGH_WRITING, _MOST_HANDS = 32, 2500, 100
# The fitting has as many strangers as members among its outside images. A false identification costs more than a
# missed one, so the prior has four strangers to a member for a fragment, and two for a page.
_FRAGMENT_TO_PAGE, _MORE_STRANGERS = np.log([600, 1000]), np.log([4, 2])
_PAIRS_A_BATCH, _PAGES_A_BATCH = 2**15, 4096
_ROUNDS = 20


@dataclass(frozen=True)
class Judge:
    """For a collection of `pages`. `crowd` is the logarithm of the number of hands that there seem to be."""

    curves: Mapping[str, Curve]
    pages: int
    crowd: float = 0.0

    def among(self, profiles: Profiles) -> "Judge":
        """With the crowd of these pages, by expectation maximization of the share of pairs that are by one hand."""
        sample = profiles[seeded_sample(len(profiles), _CROWD_PAGES)]
        pairs = np.triu_indices(len(sample), 1)
        evidence = self.weigh(sample.all_products(sample)[pairs], sample.figures[pairs[0]], sample.figures[pairs[1]])
        share = 0.1
        for _ in range(_ROUNDS):
            share = (float(expit(evidence + np.float32(logit(share))).sum()) + 0.5) / (len(evidence) + 1)
        return replace(self, crowd=-float(np.log(min(share + 1 / max(len(profiles), 1), 1))))

    def evidence(self, profiles: Profiles, firsts: np.ndarray, others: Profiles, seconds: np.ndarray) -> np.ndarray:
        """For `profiles[firsts]` and `others[seconds]`, in pairs."""
        found = np.empty(len(firsts), np.float32)
        for batch in batches(len(firsts), _PAIRS_A_BATCH):
            products = profiles.products(firsts[batch], others, seconds[batch])
            found[batch] = self.weigh(products, profiles.figures[firsts[batch]], others.figures[seconds[batch]])
        return found

    def weigh(self, products: np.ndarray, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        """The evidence of pairs with these products and figures."""
        return self.curves["evidence"](evidence_inputs(products, first, second, self.pages))

    def inputs(self, *signs: np.ndarray) -> np.ndarray:
        """What the curve of a question takes: its own signs, then the collection's."""
        return np.column_stack(np.broadcast_arrays(*signs, self.crowd, np.log(self.pages))).astype(np.float32)

    def odds(self, question: str, *signs: np.ndarray) -> np.ndarray:
        return self.curves[question](self.inputs(*signs))

    def discounted(self, evidence: np.ndarray) -> np.ndarray:
        """No collection of the fitting had more hands. Past them Bayes' rule holds: twice the hands, half the odds."""
        return evidence - np.float32(max(self.crowd - np.log(_MOST_HANDS), 0))

    def least_evidence(self, level: float) -> float:
        """From which the log odds of any two pages reach this level."""
        evidence = np.linspace(NO_EVIDENCE, -2 * NO_EVIDENCE, 601)
        odds = np.maximum.accumulate(self.odds("link", self.discounted(evidence)))
        return float(np.interp(level, odds, evidence, -np.inf, np.inf))

    def match_signs(self, products: np.ndarray, first: np.ndarray, second: np.ndarray) -> tuple[np.ndarray, ...]:
        """The evidence and the likeness, and how far they fall short of each page's best; then what sets the prior."""
        evidence, likeness = self.weigh(products, first, second), _likeness(products, first, second)
        # The page with less writing comes first, as its likeness to all others is lower.
        is_less = (first[:, figure.AMOUNT] < second[:, figure.AMOUNT])[:, None]
        less, more = np.where(is_less, first, second), np.where(is_less, second, first)
        shortfalls = [
            np.maximum(figures[:, best] - value, 0)
            for figures in (less, more)
            for best, value in ((figure.CLOSEST, evidence), (figure.BEST_LIKENESS, likeness))
        ]
        amounts = less[:, figure.AMOUNT], more[:, figure.AMOUNT] - less[:, figure.AMOUNT]
        prior = np.maximum(first[:, figure.OUTSIDE], second[:, figure.OUTSIDE]), first[:, figure.COMPANY]
        size = np.minimum(first[:, figure.SIZE], second[:, figure.SIZE])
        return self.discounted(evidence), likeness, *shortfalls, *amounts, size, *prior

    def chances(self, profiles: Profiles, firsts: np.ndarray, others: Profiles, seconds: np.ndarray) -> np.ndarray:
        """That one scribe wrote both pages of each pair."""
        found = np.empty(len(firsts))
        for batch in batches(len(firsts), _PAIRS_A_BATCH):
            products = profiles.products(firsts[batch], others, seconds[batch])
            found[batch] = self.chances_of(products, profiles.figures[firsts[batch]], others.figures[seconds[batch]])
        return found

    def chances_of(self, products: np.ndarray, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        odds = self.odds("match", *self.match_signs(products, first, second))
        shifts = [
            figures[:, figure.OUTSIDE] * np.interp(figures[:, figure.AMOUNT], _FRAGMENT_TO_PAGE, _MORE_STRANGERS)
            for figures in (first, second)
        ]
        odds -= np.maximum(*shifts)
        return chance(odds, (1 - first[:, figure.PRINTED]) * (1 - second[:, figure.PRINTED]))

    def admit(self, outside: Profiles, collection: Profiles, near: np.ndarray) -> None:
        """Complete the profiles of outside pages, given a row of near pages of the collection for each."""
        note_usual(outside, collection)
        self.note_closest(outside, collection, near)
        outside.figures[:, [figure.OUTSIDE, figure.COMPANY]] = 1, collection.figures[0, figure.COMPANY]

    def note_closest(self, profiles: Profiles, collection: Profiles, near: np.ndarray) -> None:
        for batch in batches(len(near), _PAGES_A_BATCH):
            asking = np.repeat(np.arange(batch.start, batch.stop), near.shape[1])
            offered, shape = near[batch].ravel(), near[batch].shape
            pairs = (
                profiles.products(asking, collection, offered),
                profiles.figures[asking],
                collection.figures[offered],
            )
            profiles.figures[batch, figure.CLOSEST] = self.weigh(*pairs).reshape(shape).max(1, initial=NO_EVIDENCE)
            profiles.figures[batch, figure.BEST_LIKENESS] = _likeness(*pairs).reshape(shape).max(1, initial=0)


def _likeness(products: np.ndarray, first: np.ndarray, second: np.ndarray) -> np.ndarray:
    return products[:, 0] + first[:, figure.ALONG_MEAN] + second[:, figure.ALONG_MEAN]


def evidence_inputs(products: np.ndarray, first: np.ndarray, second: np.ndarray, pages: int) -> np.ndarray:
    """The order of the two does not matter.

    In a script that the embedding does not know, all hands are alike, and only what sets a pair off from the
    collection counts. But the pages of one codex are all alike too. The gap between two vectors, beside what their
    texts alone would put between them, tells these cases apart.
    """
    sums = first + second
    likeness, usual = _likeness(products, first, second), sums[:, figure.USUAL] / 2
    standing = (likeness - usual) / np.maximum(1 - usual, 0.05)
    damped = products[:, 1] / np.exp(sums[:, figure.DAMPED_LENGTH]) - sums[:, figure.UNSEEN] + 1 / max(pages, 2)
    lengths = np.exp(first[:, figure.LENGTH]), np.exp(second[:, figure.LENGTH])
    gap = np.log(np.maximum(lengths[0] ** 2 + lengths[1] ** 2 - 2 * lengths[0] * lengths[1] * likeness, 1e-6))
    noise = np.logaddexp(first[:, figure.NOISE], second[:, figure.NOISE])
    amounts = np.sort([first[:, figure.AMOUNT], second[:, figure.AMOUNT]], axis=0).clip(max=np.log(_ENOUGH_WRITING))
    support = np.full(len(likeness), np.log(min(pages, _ENOUGH_PAGES)))
    size = np.minimum(first[:, figure.SIZE], second[:, figure.SIZE])
    inputs = likeness, standing, damped, usual, gap, gap - noise, *amounts, size, support
    return np.stack(inputs, axis=1, dtype=np.float32)


def seeded_sample(count: int, most: int) -> np.ndarray:
    return np.random.default_rng(0).permutation(count)[:most]


def note_usual(profiles: Profiles, collection: Profiles) -> None:
    sample = seeded_sample(len(collection), _REFERENCE_PAGES)
    for batch in batches(len(profiles), _PAGES_A_BATCH):
        likeness = np.sort(profiles[batch].likeness(collection[sample]), axis=1)
        # A page of the sample is most like itself.
        others = len(sample) - (profiles is collection) * np.isin(np.arange(batch.start, batch.stop), sample)
        profiles.figures[batch, figure.USUAL] = likeness[np.arange(len(others)), (others - 1) // 2] * (others > 0)


def judge_collection(profiles: Profiles, near: np.ndarray, curves: Mapping[str, Curve]) -> Judge:
    """Completes the profiles, given each page's near pages."""
    note_usual(profiles, profiles)
    judge = Judge(curves, len(profiles)).among(profiles[~profiles.is_print])
    judge.note_closest(profiles, profiles, near)
    in_company = expit(profiles.figures[:, figure.CLOSEST] - judge.crowd).sum()
    profiles.figures[:, figure.COMPANY] = (in_company + 0.5) / (len(profiles) + 1)
    return judge
