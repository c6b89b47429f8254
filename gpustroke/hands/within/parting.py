"""Shares out the lines of one page among the hands that wrote it."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np
from scipy.special import expit

from gpustroke.hands.within.model import LineModel
from gpustroke.hands.within.samples import Samples, Sums

_FEWEST_LINES, _LEAST_WEIGHT = 2, 0.6  # of a stretch that may be by another hand
_HEADING_SHARE, _HEADING_WEIGHT = 0.15, 2.0  # a stretch under both is more often a title or a blot than a scribe
_TWO_CHANGES = 0.85  # of its score is left to a part that is set into the page, against one that begins or ends it
_WORTH_A_LOOK = 3  # log odds: a part that has several hands in it may seem to be like the rest
_CHANGE = 0.02  # the chance that the hand changes from a line to the next
_TELLING = 12  # the independent axes that a style amounts to


@dataclass(frozen=True)
class Parts:
    """For each line its part, numbered as they first appear, and the chance that it belongs there."""

    numbers: np.ndarray
    chances: np.ndarray
    sums: Sums


def part_page(lines: Samples, model: LineModel, level: float) -> Parts:
    """Two parts are one hand if the log odds for that exceed `level`."""
    groups = _merged(_divided(np.arange(len(lines)), lines, model, level), lines, model, level)
    chances = np.ones((len(lines), 1))
    if len(groups) > 1:
        chances = _follow(lines, Sums.stack([lines[group].summed() for group in groups]))
    used, firsts, numbers = np.unique(chances.argmax(axis=1), return_index=True, return_inverse=True)
    numbers, sure = np.argsort(np.argsort(firsts))[numbers], chances.max(axis=1)
    for number in range(len(used)):
        own = np.flatnonzero(numbers == number)
        if (stretch := oddest_stretch(lines[own])) is not None:
            sure[own[stretch]] *= expit(_odds_of(stretch, lines[own], model))
    return Parts(numbers, sure, Sums.stack([lines[numbers == number].summed() for number in range(len(used))]))


def oddest_stretch(lines: Samples, least_weight: float = _LEAST_WEIGHT) -> np.ndarray | None:
    """Marks the run of lines that differs most from all the others, or those others if they are fewer.

    This is circular binary segmentation. None where there is too little writing for two hands.
    """
    centred = (lines.styles - lines.weights @ lines.styles / lines.weights.sum()) * lines.weights[:, None]
    sums, weights = (np.cumsum(np.insert(each, 0, 0, axis=0), axis=0) for each in (centred, lines.weights))
    products, places = sums @ sums.T, np.arange(len(sums))
    inside, counts = weights - weights[:, None], places - places[:, None]
    is_allowed = (np.minimum(inside, weights[-1] - inside) > least_weight) & (counts >= _FEWEST_LINES)
    is_allowed[1:_FEWEST_LINES] = False
    is_allowed[:, len(sums) - _FEWEST_LINES :] = False
    if not is_allowed.any():
        return None
    lengths = np.diag(products)[:, None] + np.diag(products) - 2 * products
    scores = np.divide(lengths, inside * (weights[-1] - inside), np.full_like(inside, -1), where=is_allowed)
    scores[1:] *= _TWO_CHANGES
    start, stop = np.unravel_index(scores.argmax(), scores.shape)
    is_inside = (places[:-1] >= start) & (places[:-1] < stop)
    return is_inside if 2 * inside[start, stop] < weights[-1] else ~is_inside


def _odds_of(stretch: np.ndarray, lines: Samples, model: LineModel) -> float:
    return float(model.odds_on_page(lines[stretch].summed(), lines[~stretch].summed()))


def _divided(members: np.ndarray, lines: Samples, model: LineModel, level: float) -> list[np.ndarray]:
    heading = np.clip(_HEADING_SHARE * lines.weights.sum(), _LEAST_WEIGHT, _HEADING_WEIGHT)
    stretch = oddest_stretch(lines[members], heading)
    if stretch is None or _odds_of(stretch, lines[members], model) > level + _WORTH_A_LOOK:
        return [members]
    return [group for side in (stretch, ~stretch) for group in _divided(members[side], lines, model, level)]


def _merged(groups: list[np.ndarray], lines: Samples, model: LineModel, level: float) -> list[np.ndarray]:
    """The likeliest pair first."""
    while len(groups) > 1:
        sums, pairs = (
            Sums.stack([lines[group].summed() for group in groups]),
            np.array([*combinations(range(len(groups)), 2)]),
        )
        odds = model.odds_on_page(sums[pairs[:, 0]], sums[pairs[:, 1]])
        if odds.max() <= level:
            break
        first, second = pairs[odds.argmax()]
        groups[first] = np.union1d(groups[first], groups.pop(second))
    return groups


def _follow(lines: Samples, hands: Sums) -> np.ndarray:
    """(lines, hands): the chance of each, by the forward and backward passes of a hidden Markov model."""
    count = len(hands.weight)
    distances = ((lines.styles[:, None] - hands.style) ** 2).sum(axis=2)
    # Student's t: a line that is far from every hand says little.
    expected = np.average(hands.unevenness, weights=hands.weight) / lines.weights[:, None]
    fits = (1 + distances / expected) ** -_TELLING
    fits /= fits.sum(axis=1, keepdims=True)
    steps = np.where(np.eye(count, dtype=bool), 1 - _CHANGE, _CHANGE / (count - 1))
    before, after = np.ones_like(fits), np.ones_like(fits)
    for line in range(1, len(lines)):
        before[line] = _shares(before[line - 1] * fits[line - 1]) @ steps
        after[-line - 1] = _shares(after[-line] * fits[-line]) @ steps
    return _shares(before * fits * after)


def _shares(values: np.ndarray) -> np.ndarray:
    return values / values.sum(axis=-1, keepdims=True)
