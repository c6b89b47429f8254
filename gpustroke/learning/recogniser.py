"""A classifier that chooses its own features and parameters, knows how sure it is, and notices the unfamiliar."""

from dataclasses import dataclass
from itertools import product
from typing import Any, Self

import numpy as np
from scipy.special import softmax

from gpustroke.learning.calibration import fit_sharpness
from gpustroke.learning.f_scores import best_features, f_scores, halvings
from gpustroke.learning.group_folds import balancing_weights, deal_folds, even_sample
from gpustroke.learning.knn import ScaledKnn
from gpustroke.learning.novelty import Novelty
from gpustroke.learning.scaled import ScoringClassifier
from gpustroke.learning.svm import DagSvm

_COSTS, _NEIGHBOURS = (1.0, 10.0, 100.0, 1000.0), (3, 5, 7, 9, 11)
_GAMMAS = (0.5, 0.1, 2.0, 0.02)  # over the summed variance of the scaled features
_FOLDS, _SEARCH_SAMPLES = 5, 1500
_NOVELTY_REACH = 4  # spreads: novelty has to see the outliers that the classifier is better off without
_IDLE = 0.05  # of the summed F-scores


@dataclass(frozen=True)
class _Trial:
    """`point` is C and gamma, or the number of neighbours. `scores` and `losses` are of held-out samples."""

    features: int
    point: tuple[float, ...]
    scores: np.ndarray
    sharpness: float
    losses: np.ndarray


class Recogniser(ScoringClassifier):
    """A `DagSvm` or a `ScaledKnn` behind F-score selection, with calibrated probabilities and a novelty score.

    Parameters
    ----------
    classifier : {"svm", "knn"}
    features : int, optional
        How many features to keep. It is searched where it is None.
    C, gamma, neighbours : optional
        As in `DagSvm` and `ScaledKnn`. Each is searched where it is None.
    balanced : bool
        Whether all classes weigh the same, however many samples they have.
    abstain : float, optional
        The share of familiar samples whose novelty may pass 1. None weighs that against how many samples of an unseen
        class would be caught.
    seed : int
        For the folds and the sample of the search.
    device : {"auto", "cpu", "cuda"}
    """

    def __init__(
        self,
        classifier: str = "svm",
        features: int | None = None,
        C: float | None = None,
        gamma: float | None = None,
        neighbours: int | None = None,
        balanced: bool = True,
        abstain: float | None = None,
        seed: int = 0,
        device: str = "auto",
    ) -> None:
        self.classifier, self.features, self.C, self.gamma, self.neighbours = classifier, features, C, gamma, neighbours
        self.balanced, self.abstain, self.seed, self.device = balanced, abstain, seed, device

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        """Search, fit and calibrate.

        Parameters
        ----------
        X : (samples, features) array
        y : (samples,) array
            The class of each sample.
        groups : (samples,) array, optional
            The search, the calibration and the limit of novelty come from folds that keep these whole.

        Returns
        -------
        self
        """
        X, codes = self._training_set(X, y)
        low, self.median_, high = np.quantile(X, [0.1, 0.5, 0.9], axis=0)
        self.spread_ = np.where(high > low, (high - low) / 2, np.maximum(np.ptp(X, axis=0), 1e-12))
        samples, rows = self._squashed(X), even_sample(codes, _SEARCH_SAMPLES, self.seed)
        splits = self._splits(codes[rows], rows if groups is None else np.asarray(groups)[rows])
        best = self._search(samples[rows], codes[rows], splits)

        self.f_scores_, self.sharpness_ = f_scores(samples, codes), best.sharpness
        self.selected_ = best_features(self.f_scores_, best.features)
        self.machine_ = self._fit_machine(samples[:, self.selected_], codes, best.point, self.device)
        samples = self._squashed(X, _NOVELTY_REACH)
        self.novelty_ = Novelty().fit(samples, codes, len(self.classes_))
        self._calibrate_novelty(samples[rows], codes[rows], splits, best.scores)
        return self

    def class_scores(self, X: Any) -> np.ndarray:
        """The logarithms of the probabilities, but for a constant in each row.

        Parameters
        ----------
        X : (samples, features) array

        Returns
        -------
        (samples, classes) array
            In the order of `classes_`.
        """
        samples = self._squashed(self._test_set(X))
        return self.sharpness_ * self.machine_.class_scores(samples[:, self.selected_])

    def predict_proba(self, X: Any) -> np.ndarray:
        """The probabilities. With `balanced`, they suppose that every class is as likely as the others beforehand.

        Parameters
        ----------
        X : (samples, features) array

        Returns
        -------
        (samples, classes) array
            In the order of `classes_`.
        """
        return softmax(self.class_scores(X), axis=1)

    def novelty(self, X: Any, labels: Any) -> np.ndarray:
        """How unlike a class each sample is.

        Parameters
        ----------
        X : (samples, features) array
        labels : (samples,) array
            The class to compare each with, usually from `predict`.

        Returns
        -------
        (samples,) array
            About 0 for a typical sample, and above 1 for an unfamiliar one.
        """
        samples = self._squashed(self._test_set(X), _NOVELTY_REACH)
        return self.novelty_.score(samples, np.searchsorted(self.classes_, labels))

    def _squashed(self, X: np.ndarray, reach: float = 1) -> np.ndarray:
        """Pulls outliers in, since one of them would otherwise take up most of the range from -1 to 1."""
        return np.arcsinh((X - self.median_) / (reach * self.spread_))

    def _splits(self, codes: np.ndarray, groups: np.ndarray) -> list[tuple[np.ndarray, np.ndarray]]:
        """Masks to train and to test on. A class that lies wholly in one fold has to be trained on too."""
        folds = deal_folds(codes, groups, _FOLDS, self.seed)
        tests = [folds == fold for fold in np.unique(folds)]
        return [(~test | ~np.isin(codes, codes[~test]), test) for test in tests]

    def _search(self, samples: np.ndarray, codes: np.ndarray, splits: list[tuple[np.ndarray, np.ndarray]]) -> _Trial:
        """First the number of features, then the parameters, by the calibrated loss on held-out samples."""
        rankings = [f_scores(samples[train], codes[train]) for train, _ in splits]
        weights = balancing_weights(codes) if self.balanced else np.full(len(codes), 1 / len(codes))

        def attempt(count: int, point: tuple[float, ...]) -> _Trial:
            scores = np.empty((len(codes), len(self.classes_)))
            for (train, test), ranking in zip(splits, rankings, strict=True):
                kept = samples[:, best_features(ranking, count)]
                scores[test] = self._fit_machine(kept[train], codes[train], point, "cpu").class_scores(kept[test])
            return _Trial(count, point, scores, *fit_sharpness(scores, codes, weights))

        def loss(trial: _Trial) -> float:
            return float(trial.losses @ weights)

        probes, others = self._grid()
        counts = halvings(samples.shape[1]) if self.features is None else [min(self.features, samples.shape[1])]
        best = min((attempt(counts[0], point) for point in probes), key=loss)
        for count in counts[1:]:
            halved = min((attempt(count, point) for point in probes), key=loss)
            # Features that say next to nothing go unless that hurts; any others go only if that clearly helps.
            is_idle = np.sort(np.mean(rankings, axis=0))[:-count].sum() < _IDLE * np.mean(rankings, axis=0).sum()
            if _gain(halved.losses, best.losses, weights) <= (-0.5 if is_idle else 1):
                break
            best = halved
        return min([best, *(attempt(best.features, point) for point in others)], key=loss)

    def _grid(self) -> tuple[list[tuple[float, ...]], list[tuple[float, ...]]]:
        """The points with which each number of features is tried, and the rest."""
        if self.classifier == "knn":
            counts = _NEIGHBOURS if self.neighbours is None else (self.neighbours,)
            return [(count,) for count in counts], []
        costs, gammas = _COSTS if self.C is None else (self.C,), _GAMMAS if self.gamma is None else (self.gamma,)
        probes = dict.fromkeys([(costs[0], gammas[0]), (costs[len(costs) // 2], gammas[len(gammas) > 1])])
        return list(probes), [point for point in product(costs, gammas) if point not in probes]

    def _fit_machine(
        self, samples: np.ndarray, codes: np.ndarray, point: tuple[float, ...], device: str
    ) -> DagSvm | ScaledKnn:
        weight = "balanced" if self.balanced else None
        if self.classifier == "knn":
            return ScaledKnn(int(point[0]), weight).fit(samples, codes)
        variance = (4 * samples.var(axis=0) / np.maximum(np.ptp(samples, axis=0), 1e-12) ** 2).sum()
        gamma = point[1] / max(variance, 1e-3) if self.gamma is None else self.gamma
        return DagSvm(point[0], float(gamma), weight, device).fit(samples, codes)

    def _calibrate_novelty(
        self, samples: np.ndarray, codes: np.ndarray, splits: list[tuple[np.ndarray, np.ndarray]], scores: np.ndarray
    ) -> None:
        """Held-out samples show what is familiar. Each class in turn stands in for an unseen one."""
        count, own, foreign = len(self.classes_), np.empty((len(codes), 2)), np.empty((len(codes), 2))
        for train, test in splits:
            own[test] = Novelty().fit(samples[train], codes[train], count).log_distances(samples[test], codes[test])
        rivals = np.where(codes[:, None] == np.arange(count), -np.inf, scores).argmax(axis=1)
        for code in range(count):
            rows, closed_up = codes == code, np.arange(count) - (np.arange(count) > code)
            if count > 2:
                without = Novelty().fit(samples[~rows], closed_up[codes[~rows]], count - 1)
                foreign[rows] = without.log_distances(samples[rows], closed_up[rivals[rows]])
            else:
                foreign[rows] = self.novelty_.log_distances(samples[rows], rivals[rows])
        novelty = self.novelty_.calibrate(own, codes)
        novelty.set_limit(novelty.standardized(own, codes), novelty.standardized(foreign, rivals), self.abstain)


def _gain(losses: np.ndarray, others: np.ndarray, weights: np.ndarray) -> float:
    """By how many standard errors `losses` are lower than `others`."""
    gains = others - losses
    mean = gains @ weights
    return float(mean / (np.sqrt(((weights * (gains - mean)) ** 2).sum()) + 1e-12))
