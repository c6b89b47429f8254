"""Groups pages by hand: freely, along a codex, or under the hands that the user has named.

`level` is the log odds above which two things count as one hand, and `near` has a row of near pages for each page,
with -1 for none. The functions return *signs*, which a curve of the `Judge` turns into odds.
"""

from dataclasses import dataclass
from itertools import product
from typing import TypeAlias

import numpy as np

from gpustroke.backend.arrays import numbered_in_order
from gpustroke.hands.odds import NO_EVIDENCE, Judge
from gpustroke.hands.profiles import AMOUNT, CLOSEST, Profiles, batches
from gpustroke.learning.retrieval import nearest, unit_rows

Signs: TypeAlias = tuple[np.ndarray, ...]
LINKS = 10
_MOST_RELINKED = 10_000  # groups, whose fresh links take all pairs
_MUCH_LARGER = 4
_NEXT_PAGE = 1.0  # the log odds that a page is by the hand of the one before, unseen
_STRAY_PAGE = 2
_REACH = 3  # pages on either side of a change that speak for it
_PAGES_A_BATCH = 4096


@dataclass(frozen=True)
class Grouping:
    """For each page its group, and the signs that it `belongs` there."""

    groups: np.ndarray
    signs: Signs


def cluster_pages(profiles: Profiles, near: np.ndarray, judge: Judge, level: float) -> Grouping:
    """Average linkage along the links between near pages."""
    groups = _cluster(profiles, np.ones(len(profiles)), _links(near), judge, judge.least_evidence(level))
    return Grouping(groups, _signs_at_home(profiles, groups, near, judge, is_codex=False))


def segment_pages(profiles: Profiles, near: np.ndarray, judge: Judge, level: float) -> tuple[Grouping, Signs]:
    """The hands of pages in their order, and for each page but the first the signs of a `change` before it."""
    chain = np.column_stack([np.arange(len(profiles) - 1), np.arange(1, len(profiles))])
    least = judge.least_evidence(level)
    least_beside = min(level - _NEXT_PAGE, least)
    runs = _merge(profiles, np.ones(len(profiles)), chain, judge, least_beside)
    means, sizes = profiles.means(runs), np.bincount(runs)
    hands = _cluster(means, sizes, _links(near, runs), judge, least)
    # One odd page within a run, such as a title or a table, is seldom the work of another scribe.
    strays = 1 + np.flatnonzero((sizes[1:-1] == 1) & (sizes[:-2] > 1) & (hands[:-2] == hands[2:]))
    strays = strays[judge.evidence(means, strays, means, strays - 1) > least_beside - _STRAY_PAGE]
    hands[strays] = hands[strays - 1]
    del means
    groups = numbered_in_order(hands[runs])
    is_change = np.diff(groups) != 0
    across = _evidence_across(profiles, np.append(0, np.cumsum(is_change)), judge)
    beside = judge.evidence(profiles, chain[:, 0], profiles, chain[:, 1])
    return Grouping(groups, _signs_at_home(profiles, groups, near, judge, is_codex=True)), (across, beside, is_change)


def identify_pages(
    profiles: Profiles, known: np.ndarray, hands: np.ndarray, near: np.ndarray, judge: Judge
) -> tuple[np.ndarray, Signs]:
    """For each page the likeliest of the `known` pages, and the signs that it is by that `named` hand.

    `hands` and `near` count within the known pages.
    """
    means, count = profiles[known].means(hands), len(profiles)
    best, found = np.empty(count, int), np.empty((3, count), np.float32)
    for batch in batches(count, _PAGES_A_BATCH):
        offered, rows = near[batch], np.arange(batch.stop - batch.start)
        asking = np.repeat(rows + batch.start, near.shape[1])
        to_page = judge.evidence(profiles, asking, profiles, known[offered.ravel()]).reshape(offered.shape)
        to_hand = judge.evidence(profiles, asking, means, hands[offered.ravel()]).reshape(offered.shape)
        both = (to_page + to_hand) / 2
        chosen = rows, both.argmax(axis=1)
        best[batch] = offered[chosen]
        rival = np.where(hands[offered] == hands[offered[chosen]][:, None], NO_EVIDENCE, both).max(axis=1)
        found[:, batch] = to_page[chosen], to_hand[chosen], both[chosen] - rival
    shortfall = np.maximum(profiles.figures[:, CLOSEST] - found[0], 0)
    labelled = np.full(count, np.log(hands.max() + 1))
    return best, (*judge.discounted(found[:2]), found[2], shortfall, profiles.figures[:, AMOUNT], labelled)


def _links(near: np.ndarray, groups: np.ndarray | None = None) -> np.ndarray:
    """(links, 2) between pages, or between their groups."""
    links = np.column_stack([np.repeat(np.arange(len(near), dtype=np.int32), near.shape[1]), near.ravel()])
    links = links[links[:, 1] >= 0]
    return links if groups is None else groups.astype(np.int32)[links]


def _cluster(profiles: Profiles, sizes: np.ndarray, links: np.ndarray, judge: Judge, least: float) -> np.ndarray:
    """Merge, until fresh links between the groups change nothing."""
    groups = _merge(profiles, sizes, links, judge, least)
    while (count := groups.max() + 1) <= _MOST_RELINKED:
        means = profiles.means(groups, sizes)
        vectors = unit_rows(means.vectors(damped=True))
        links = _links(nearest(vectors, vectors, LINKS, own=np.arange(count))[0])
        groups = _merge(means, np.bincount(groups, sizes), links, judge, least)[groups]
        if groups.max() + 1 == count:
            break
    return groups


def _merge(profiles: Profiles, sizes: np.ndarray, links: np.ndarray, judge: Judge, least: float) -> np.ndarray:
    """The group of each profile, where the `least` evidence joins two.

    In each round, groups that are each other's best join, and small groups join a much larger one that stays.
    """
    groups: np.ndarray = np.arange(len(profiles))
    means, weights = profiles, sizes
    while True:
        own, links = np.arange(len(means)), _distinct(links, len(means))
        best, evidence = _best_links(links, judge.evidence(means, links[:, 0], means, links[:, 1]), len(own))
        is_smaller = (weights < weights[best]) | ((weights == weights[best]) & (own > best))
        moves = (evidence > least) & is_smaller & ((best[best] == own) | (weights[best] >= _MUCH_LARGER * weights))
        moves &= ~moves[best]
        if not moves.any():
            return groups
        merged = numbered_in_order(np.where(moves, best, own)).astype(np.int32)
        groups, links = merged[groups], merged[links]
        del means
        # From the pages again, lest the rounding to bytes add up.
        means, weights = profiles.means(groups, sizes), np.bincount(groups, sizes)


def _distinct(links: np.ndarray, count: int) -> np.ndarray:
    firsts, seconds = links.T
    codes = np.sort((np.minimum(firsts, seconds) * np.int64(count) + np.maximum(firsts, seconds))[firsts != seconds])
    codes = codes[np.diff(codes, prepend=-1) > 0]
    return np.stack([codes // count, codes % count], axis=1, dtype=np.int32)


def _best_links(links: np.ndarray, evidence: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """In a tie the lowest number wins, so that ties cannot lead round in a circle."""
    best, most = np.full(count, count, np.int32), np.full(count, -np.inf, np.float32)
    for ends in links.T:
        np.maximum.at(most, ends, evidence)
    for ends, others in (links.T, links.T[::-1]):
        is_best = evidence == most[ends]
        np.minimum.at(best, ends[is_best], others[is_best])
    return np.where(best < count, best, np.arange(count)), most


def _signs_at_home(profiles: Profiles, groups: np.ndarray, near: np.ndarray, judge: Judge, is_codex: bool) -> Signs:
    """The evidence with the rest of the group, that with the best page outside it, and the group's size."""
    means, sizes = profiles.means(groups), np.bincount(groups)[groups]
    home, away = np.empty((2, len(groups)), np.float32)
    for batch in batches(len(groups), _PAGES_A_BATCH):
        pages, size = np.arange(batch.start, batch.stop), sizes[batch]
        rest, figures = np.maximum(size - 1, 1), profiles.figures[batch]
        to_mean, to_itself = profiles.products(pages, means, groups[batch]), profiles.products(pages, profiles, pages)
        products = (size[:, None] * to_mean - to_itself) / rest[:, None]
        others = (size[:, None] * means.figures[groups[batch]] - figures) / rest[:, None]
        home[batch] = np.where(size > 1, judge.weigh(products, figures, others), NO_EVIDENCE)
        rows, columns = np.nonzero((near[batch] >= 0) & (groups[near[batch]] != groups[batch, None]))
        rivals = np.full(near[batch].shape, NO_EVIDENCE)
        rivals[rows, columns] = judge.evidence(profiles, pages[rows], profiles, near[batch][rows, columns])
        away[batch] = rivals.max(axis=1, initial=NO_EVIDENCE)
    return home, judge.discounted(away), sizes == 1, np.log(sizes), np.full(len(groups), is_codex)


def _evidence_across(profiles: Profiles, runs: np.ndarray, judge: Judge) -> np.ndarray:
    """At each turn of the page: the mean between the last pages before it in their run, and the first after it."""
    turns = np.arange(len(runs) - 1)
    sums, counts = np.zeros((2, len(turns)))
    for back, ahead in product(range(_REACH), repeat=2):
        before, after = turns - back, turns + 1 + ahead
        inside = np.flatnonzero((before >= 0) & (after < len(runs)))
        inside = inside[(runs[before[inside]] == runs[inside]) & (runs[after[inside]] == runs[inside + 1])]
        sums[inside] += judge.evidence(profiles, before[inside], profiles, after[inside])
        counts[inside] += 1
    return sums / counts
