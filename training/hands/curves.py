"""Fits the curves that give the odds, on collections of hands that their embedding has not seen."""

import warnings
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import TypeAlias

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier

from gpustroke.hands.grouping import LINKS, cluster_pages, identify_pages, segment_pages
from gpustroke.hands.model import Curve
from gpustroke.hands.odds import Judge, evidence_inputs, judge_collection, note_usual
from gpustroke.hands.profiles import Profiles, Sketcher
from gpustroke.learning.retrieval import nearest, unit_rows
from training.hands.samples import Samples
from training.hands.stores import Drawn, draw_labels, share_at_home

# Inputs, whether the answer is yes, and weights.
Examples: TypeAlias = tuple[np.ndarray, np.ndarray, np.ndarray]
_PAIRS_A_STORE = 40  # of each kind: fellows, near strangers and far ones
# Strangers weigh so much more than fellows, since a search meets that many more of them.
_STRANGERS = 10
_OWN_PAGE = 0.1  # the weight of two views of one page
_UNITS = {"evidence": 10, "link": 2, "match": 8, "named": 4, "belongs": 5, "change": 3}
_PENALTY = 10.0


@dataclass(frozen=True)
class Trial:
    """A drawn collection. `hands` and `pages` are those of the `stored` profiles, and then of those `outside`."""

    stored: Profiles
    outside: Profiles
    hands: np.ndarray
    pages: np.ndarray

    @classmethod
    def of(cls, drawn: Drawn, samples: Samples, vectors: np.ndarray, figures: np.ndarray) -> "Trial":
        sketcher, both = Sketcher.learn(vectors[drawn.stored]), np.append(drawn.stored, drawn.outside)
        stored = sketcher.profiles(vectors[drawn.stored], figures[drawn.stored], were_seen=True)
        outside = sketcher.profiles(vectors[drawn.outside], figures[drawn.outside])
        note_usual(stored, stored)
        note_usual(outside, stored)
        return cls(stored, outside, np.unique(samples.hands[both], return_inverse=True)[1], samples.pages[both])

    @property
    def figures(self) -> np.ndarray:
        return np.vstack([self.stored.figures, self.outside.figures])

    @property
    def products(self) -> np.ndarray:
        """(all, stored, 2), and NaN for a page with itself."""
        products = np.vstack([each.all_products(self.stored) for each in (self.stored, self.outside)])
        products[np.diag_indices(len(self.stored))] = np.nan
        return products

    def judged(self, curves: dict[str, Curve]) -> tuple[Judge, np.ndarray]:
        """Also the near pages of each stored one."""
        vectors, own = unit_rows(self.stored.vectors(damped=True)), np.arange(len(self.stored))
        near = nearest(vectors, vectors, LINKS, own=own)[0]
        judge = judge_collection(self.stored, near, curves)
        judge.admit(self.outside, self.stored, nearest(unit_rows(self.outside.vectors(damped=True)), vectors, LINKS)[0])
        return judge, near


def fit_curves(trials: list[Trial], random: np.random.Generator) -> dict[str, Curve]:
    """Each curve is fitted on what the earlier ones give."""
    evidence = _fit("evidence", [_evidence_examples(trial, random) for trial in trials])
    curves = {"evidence": replace(evidence, bias=evidence.bias + np.float32(np.log(_STRANGERS)))}
    judged = [(trial, *trial.judged(curves)) for trial in trials]
    for questions in (_pair_questions, _group_questions):
        examples: dict[str, list[Examples]] = {}
        for trial, judge, near in judged:
            for question, found in questions(trial, judge, near, random):
                examples.setdefault(question, []).append(found)
        curves |= {question: _fit(question, found) for question, found in examples.items()}
    return curves


def _some(is_offered: np.ndarray, random: np.random.Generator) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The rows and columns of some of the pairs, and how many each stands for."""
    offered = np.flatnonzero(is_offered)
    chosen = random.choice(offered, min(len(offered), _PAIRS_A_STORE), replace=False)
    return *np.unravel_index(chosen, is_offered.shape), np.full(len(chosen), len(offered) / max(len(chosen), 1))


def _pairs(trial: Trial, random: np.random.Generator) -> tuple[np.ndarray, ...]:
    """Rows, columns, products, whether they are fellows, and weights. Near strangers are few, and matter the most."""
    products, count = trial.products, len(trial.stored)
    likeness = products[..., 1]
    is_fellow, is_pair = trial.hands[:, None] == trial.hands[:count], ~np.isnan(likeness)
    strangers = np.sort(likeness[~is_fellow])[::-1]
    is_near = likeness > (strangers[min(2 * _PAIRS_A_STORE, len(strangers) - 1)] if len(strangers) else 0)
    is_far = likeness <= (strangers[len(strangers) // 10] if len(strangers) else 0)
    kinds = is_fellow & is_pair, ~is_fellow & is_near, ~is_fellow & ~is_near & ~is_far, ~is_fellow & ~is_near & is_far
    rows, columns, weights = map(np.concatenate, zip(*(_some(kind, random) for kind in kinds), strict=True))
    weights *= np.where(trial.pages[rows] == trial.pages[columns], _OWN_PAGE, 1)
    return rows, columns, products[rows, columns], is_fellow[rows, columns], weights


def _evidence_examples(trial: Trial, random: np.random.Generator) -> Examples:
    rows, columns, products, truths, weights = _pairs(trial, random)
    weights = weights / np.bincount(truths, weights)[truths.astype(int)] * np.where(truths, 1, _STRANGERS)
    return evidence_inputs(products, trial.figures[rows], trial.figures[columns], len(trial.stored)), truths, weights


def _pair_questions(
    trial: Trial, judge: Judge, near: np.ndarray, random: np.random.Generator
) -> Iterator[tuple[str, Examples]]:
    rows, columns, products, truths, weights = _pairs(trial, random)
    first, second, is_stored = trial.figures[rows], trial.figures[columns], rows < len(trial.stored)
    evidence, weights = judge.weigh(products, first, second), weights / len(trial.hands)
    yield "match", (judge.inputs(*judge.match_signs(products, first, second)), truths, weights)
    yield "link", (judge.inputs(judge.discounted(evidence)), truths, weights * is_stored)


def _group_questions(
    trial: Trial, judge: Judge, near: np.ndarray, random: np.random.Generator
) -> Iterator[tuple[str, Examples]]:
    profiles, hands = trial.stored, trial.hands[: len(trial.stored)]
    level, weights = random.choice([-1, 0, 0, 0, 1.5]), np.full(len(hands), len(hands) ** -0.5)
    along, changes = segment_pages(profiles, near, judge, level)
    yield "change", (judge.inputs(*changes), np.diff(hands) != 0, weights[1:])
    for found in (along, cluster_pages(profiles, near, judge, level)):
        truths = random.random(len(hands)) < share_at_home(hands, found.groups)
        yield "belongs", (judge.inputs(*found.signs), truths, weights)
    known = draw_labels(hands, random)
    vectors = unit_rows(profiles.vectors(damped=True))
    offered = nearest(vectors, vectors[known], LINKS)[0]
    best, signs = identify_pages(profiles, known, np.unique(hands[known], return_inverse=True)[1], offered, judge)
    is_asked = ~np.isin(trial.pages[: len(hands)], trial.pages[known])
    yield "named", (judge.inputs(*signs), hands[known[best]] == hands, weights * is_asked)


def _fit(question: str, examples: list[Examples]) -> Curve:
    inputs, truths, weights = map(np.concatenate, zip(*examples, strict=True))
    inputs, truths, weights = inputs[weights > 0], truths[weights > 0], weights[weights > 0]
    lows, highs = np.quantile(inputs, [0.001, 0.999], axis=0)
    inputs = inputs.clip(lows, highs)
    mean, spread = inputs.mean(axis=0), inputs.std(axis=0) + 1e-6
    network = MLPClassifier([_UNITS[question]], "tanh", solver="lbfgs", alpha=_PENALTY, max_iter=250, random_state=0)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        network.fit(np.float32((inputs - mean) / spread), truths, np.float32(weights / weights.mean()))
    (hidden, output), (hidden_bias, bias) = network.coefs_, network.intercepts_
    hidden = hidden / spread[:, None]
    return Curve(*map(np.float32, (lows, highs, hidden, hidden_bias - mean @ hidden, output[:, 0], bias)))
