"""Fits the axes on the hands of the examples, and the odds on hands that the axes have not seen."""

import zlib
from dataclasses import replace

import numpy as np
from scipy.linalg import solve_triangular
from sklearn.linear_model import LogisticRegression

from gpustroke.hands.within.model import LineModel, signs
from gpustroke.hands.within.parting import oddest_stretch
from gpustroke.hands.within.samples import Samples, Sums
from training.lines.examples import Examples

AXES, FOLDS = 96, 4
_LEAST_WRITING = 40
_RIDGE = 0.6  # of the mean variance within a hand
_PAGE_SHARE = 0.5  # of what differs between one hand's pages counts as noise
_WORN_SHARE = 0.4
_OWN_SET = 0.8  # of what parts the sets is left out: nobody needs to be told Arabic from Latin
_SET_WEIGHTS = {"blocks": 3.0, "medieval": 6.0, "icdar2013": 0.6, "arabic-modern": 0.5, "arabic-manuscripts": 1.5}
_PAIRS_A_PAGE = 6


def fit_model(examples: Examples) -> LineModel:
    random = np.random.default_rng(0)
    folds = np.array([zlib.crc32(hand.encode()[::-1]) % FOLDS for hand in examples.hands])
    on_page, across = [], []
    for fold in range(FOLDS):
        pages = page_samples(examples.only(folds == fold), fit_axes(examples.only(folds != fold)))
        on_page += _splits(pages, random)
        across += _meetings(pages, random)
    return replace(fit_axes(examples), on_one_page=_weigh(on_page), across_pages=_weigh(across))


def fit_axes(examples: Examples) -> LineModel:
    """Linear discriminant analysis. Each axis is then scaled by the share of its variance that lies between hands."""
    examples = examples.only(examples.writing > _LEAST_WRITING)
    weights, features = (np.minimum(examples.writing, 300) / 150).astype(np.float32), examples.features
    page_means, pages = _means(features, examples.pages, weights)
    hand_means, hands = _means(features, examples.hands, weights)
    usual = (1 - _PAGE_SHARE) * page_means[pages] + _PAGE_SHARE * hand_means[hands]
    within = np.zeros((features.shape[1],) * 2)
    for rows, share in ((features, 1 - _WORN_SHARE), (examples.worn, _WORN_SHARE)):
        residuals = (rows - usual) * np.sqrt(weights)[:, None]
        within += share * (residuals.T @ residuals) / len(rows)
    root = np.linalg.cholesky(within + _RIDGE * np.trace(within) / len(within) * np.eye(len(within)))
    mean, sets = hand_means.mean(axis=0), examples.sets[np.unique(hands, return_index=True)[1]]
    set_means, sets = _means(hand_means, sets, np.ones(len(sets), np.float32))
    between = hand_means - _OWN_SET * set_means[sets] - (1 - _OWN_SET) * mean
    directions, lengths, _ = np.linalg.svd(solve_triangular(root, between.T, lower=True), full_matrices=False)
    spreads = lengths[:AXES] ** 2 / len(between)
    shares = spreads / (spreads + 1)
    axes = solve_triangular(root.T, directions[:, :AXES]) * np.sqrt(shares / shares.sum())
    return LineModel(mean, axes.astype(np.float32), spreads, np.empty(0), np.empty(0))


def page_samples(examples: Examples, model: LineModel) -> dict[str, Samples]:
    styles = model.styles(examples.features)
    rows = {str(page): examples.pages == page for page in np.unique(examples.pages)}
    return {page: Samples.of_lines(styles[own], examples.ink[own], examples.writing[own]) for page, own in rows.items()}


def _means(rows: np.ndarray, names: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    groups = np.unique(names, return_inverse=True)[1]
    members = (groups == np.arange(groups.max() + 1)[:, None]) * weights
    return members @ rows / members.sum(axis=1, keepdims=True), groups


def _strangers(pages: dict[str, Samples], page: str, random: np.random.Generator) -> list[Samples]:
    """Pages by other hands of its set. Scribes of one book are alike, so the most alike are drawn most often.

    A third are given this hand's ink, as where two scribes dip into one pot.
    """
    own, (name, hand, _) = pages[page].summed(), page.split("/")
    others = [other for other in pages if other.split("/")[0] == name and other.split("/")[1] != hand]
    others.sort(key=lambda other: float(np.linalg.norm(pages[other].summed().style - own.style)))
    drawn = []
    for place in range(_PAIRS_A_PAGE if others else 0):
        lines = pages[other := others[int(len(others) * random.random() ** 2)]]
        if place % 3 == 0:
            # The mean of a hand's few pages lies nearer to each than a further page would.
            ink = _usual_ink(pages, page) + np.sqrt(2) * (lines.summed().ink - _usual_ink(pages, other))
            lines = replace(lines, ink=lines.ink - lines.summed().ink + ink)
        drawn.append(lines)
    return drawn


def _usual_ink(pages: dict[str, Samples], page: str) -> np.ndarray:
    """Of that page's hand."""
    hand = page.rpartition("/")[0] + "/"
    return np.mean([lines.summed().ink for other, lines in pages.items() if other.startswith(hand)], axis=0)


def _stretch(lines: Samples, random: np.random.Generator, fewest: int) -> Samples:
    count = random.integers(min(fewest, len(lines)), len(lines) + 1)
    start = random.integers(len(lines) - count + 1)
    return lines[start : start + count]


def _splits(pages: dict[str, Samples], random: np.random.Generator) -> list[tuple[str, bool, np.ndarray]]:
    """The signs at the oddest stretch of pages by one hand, and of pages joined from two."""
    found = []
    for page, own in pages.items():
        for other in _strangers(pages, page, random):
            sides = _stretch(own, random, 3), _stretch(other, random, 3)
            joined = Samples(*(np.concatenate([vars(side)[name] for side in sides]) for name in vars(own)))
            for is_one, lines in ((True, _stretch(own, random, 10)), (False, joined)):
                if (odd := oddest_stretch(lines)) is not None:
                    found.append((page, is_one, signs(lines[odd].summed(), lines[~odd].summed())))
    return found


def _meetings(pages: dict[str, Samples], random: np.random.Generator) -> list[tuple[str, bool, np.ndarray]]:
    """The signs between some lines of a page and other pages, by its hand or by another."""
    found = []
    for page, own in pages.items():
        fellows = [pages[other] for other in pages if other != page and other.startswith(page.rpartition("/")[0] + "/")]
        for other in _strangers(pages, page, random) if fellows else ():
            chosen = random.permutation(len(fellows))[: random.integers(len(fellows)) + 1]
            known = Sums(sum(fellows[place].summed().columns for place in chosen))
            found += [(page, lines is own, signs(_stretch(lines, random, 1).summed(), known)) for lines in (own, other)]
    return found


def _weigh(pairs: list[tuple[str, bool, np.ndarray]]) -> np.ndarray:
    pages, is_one, rows = map(np.array, zip(*pairs, strict=True))
    weights = np.array([_SET_WEIGHTS[page.partition("/")[0]] for page in pages])
    weights /= np.bincount(is_one, weights)[is_one.astype(int)] / weights.sum()
    return LogisticRegression(C=10, fit_intercept=False, max_iter=1000).fit(rows, is_one, weights).coef_[0]
