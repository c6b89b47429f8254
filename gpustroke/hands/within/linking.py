"""Follows the hands of the pages' parts through a book.

Among many hands only the near ones are weighed, so that time and memory grow with the parts.
"""

import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.special import softmax

from gpustroke.backend.arrays import numbered_in_order
from gpustroke.hands.within.model import LineModel
from gpustroke.hands.within.samples import Sums
from gpustroke.learning.neighbours import near_neighbours
from gpustroke.learning.retrieval import unit_rows

_GOING_ON = 1.5  # log odds that a page begins in the hand in which the last one ended
_SWEEPS = 3
_FEW_HANDS, _NEAR_PARTS = 32, 16
_NEVER = -1e9


def link_parts(
    parts: Sums, pages: np.ndarray, turns: np.ndarray, model: LineModel, level: float
) -> tuple[np.ndarray, np.ndarray]:
    """The hand of each part, numbered as they first appear, and the chance that it is that one.

    `pages` numbers the page of each part, in rising order. `turns` is (pages, 2): the parts that begin and end each.
    """
    hands, chances = np.full(len(pages), -1), np.empty(len(pages))
    near, starts = _near(parts, _NEAR_PARTS), np.searchsorted(pages, np.arange(-1, len(turns) + 2))
    for sweep in range(_SWEEPS):
        totals = np.zeros_like(parts.columns, shape=(2 * len(pages), parts.columns.shape[1]))
        if sweep:
            hands = _merged(hands, parts, pages, model, level)
            np.add.at(totals, hands, parts.columns)
        sizes = np.bincount(hands[hands >= 0], minlength=len(totals))
        count = at_work = hands.max() + 1
        for page in range(len(turns)):
            own, around = np.arange(starts[page + 1], starts[page + 2]), slice(starts[page], starts[page + 3])
            if sweep:
                totals[hands[own]] -= parts.columns[own]
                sizes[hands[own]] -= 1
                at_work -= (sizes[hands[own]] == 0).sum()
            known = np.arange(count) if count <= _FEW_HANDS else np.union1d(hands[near[own]], hands[around])
            known = known[(known >= 0) & (sizes[known] > 0)]
            odds = model.odds_across(Sums(parts.columns[own, None]), Sums(totals[known])) - np.log1p(at_work / 2)
            for end, neighbour in enumerate((page - 1, page + 1)):
                if 0 <= neighbour < len(turns):
                    odds[turns[page, end] - own[0], known == hands[turns[neighbour, 1 - end]]] += _GOING_ON
            # No two parts of a page share a hand, and each may be a new one.
            odds = np.hstack([odds, np.where(np.eye(len(own)), level, _NEVER)])
            chosen = linear_sum_assignment(odds, maximize=True)[1]
            hands[own] = np.append(known, count + np.arange(len(own)))[chosen]
            chances[own] = _chances(odds, chosen)
            count = max(count, hands[own].max() + 1)
            totals[hands[own]] += parts.columns[own]
            at_work += (sizes[hands[own]] == 0).sum()
            sizes[hands[own]] += 1
    return numbered_in_order(hands), chances


def _near(sums: Sums, count: int) -> np.ndarray:
    """For each a row of the others whose style is nearest."""
    styles = sums.style.astype(np.float32, copy=False)
    styles = unit_rows(styles - styles.mean(axis=0))
    return near_neighbours(styles, styles, count, np.arange(len(styles)))[0]


def _chances(odds: np.ndarray, chosen: np.ndarray) -> np.ndarray:
    """Of each part's choice, among those that the page's other parts have left."""
    rows, left = np.arange(len(odds)), odds.copy()
    left[:, chosen] = _NEVER
    left[rows, chosen] = odds[rows, chosen]
    return softmax(left, axis=1)[rows, chosen]


def _merged(hands: np.ndarray, parts: Sums, pages: np.ndarray, model: LineModel, level: float) -> np.ndarray:
    """From the smallest up, a hand joins its likest, unless the two were told apart on one page."""
    hands = numbered_in_order(hands)
    totals = parts.by_group(hands)
    written: list[set[int]] = [set() for _ in totals.weight]
    for hand, page in zip(hands.tolist(), pages.tolist(), strict=True):
        written[hand].add(page)
    into, near, left = np.arange(len(written)), _near(totals, _FEW_HANDS), len(written)
    for hand in np.argsort(totals.weight, kind="stable").tolist():
        others = np.setdiff1d(_heirs(near[hand], into), hand)
        odds = model.odds_across(totals[hand], totals[others]) - np.log(left)
        for other in others[np.argsort(-odds)[: (odds > level).sum()]].tolist():
            if written[hand].isdisjoint(written[other]):
                totals.columns[other] += totals.columns[hand]
                written[other] |= written[hand]
                into[hand], left = other, left - 1
                break
    return numbered_in_order(_heirs(hands, into))


def _heirs(hands: np.ndarray, into: np.ndarray) -> np.ndarray:
    """The hands that these have become part of."""
    while (into[hands] != hands).any():
        hands = into[hands]
    return hands
