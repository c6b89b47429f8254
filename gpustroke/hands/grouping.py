"""Groups pages by hand: freely, along a codex, or under the hands that the user has named.

Each function takes profiles (see `odds`), and the log odds above which two things count as one hand.
"""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from gpustroke.backend.arrays import numbered_in_order, to_device
from gpustroke.hands.odds import Judge
from gpustroke.learning.retrieval import nearest, unit_rows

_LINKS = 10
_MUCH_LARGER = 4
_STRAY_PAGE = 2


@dataclass(frozen=True)
class Grouping:
    """For each page its group, and the log odds that it belongs there."""

    groups: np.ndarray
    odds: np.ndarray


def group_means(profiles: np.ndarray, groups: np.ndarray, sizes: np.ndarray | None = None) -> np.ndarray:
    """`sizes` are the pages that each profile stands for."""
    sizes = np.ones(len(groups)) if sizes is None else sizes
    shares = (sizes / np.bincount(groups, sizes)[groups]).astype(np.float32)
    return csr_array((shares, (groups, np.arange(len(groups))))) @ profiles


def cluster_pages(profiles: np.ndarray, judge: Judge, level: float, device: str = "cpu") -> Grouping:
    """Average linkage along the links between near pages. A page alone has the odds that it has no fellow."""
    level += judge.search_cost
    groups, rivals = _cluster(profiles, np.ones(len(profiles)), judge, level, device)
    odds = _odds_at_home(profiles, groups, judge)
    return Grouping(groups, np.where(np.isnan(odds), judge.search_cost - rivals[groups], odds - judge.search_cost))


def segment_pages(profiles: np.ndarray, judge: Judge, level: float) -> tuple[Grouping, np.ndarray]:
    """The hands of pages in their order, and for each page but the first the log odds of a change before it."""
    chain = np.column_stack([np.arange(len(profiles) - 1), np.arange(1, len(profiles))])
    runs = _merge(profiles, np.ones(len(profiles)), chain, judge, level)[0]
    means, sizes = group_means(profiles, runs), np.bincount(runs)
    hands = _cluster(means, sizes, judge, level + judge.search_cost, "cpu")[0]
    # One odd page within a run, such as a title or a table, is seldom the work of another scribe.
    strays = 1 + np.flatnonzero((sizes[1:-1] == 1) & (sizes[:-2] > 1) & (hands[:-2] == hands[2:]))
    strays = strays[
        judge.odds(means[strays], group_means(means, hands, sizes)[hands[strays - 1]]) > level - _STRAY_PAGE
    ]
    hands[strays] = hands[strays - 1]
    groups = numbered_in_order(hands[runs])
    changes = -_odds_across(profiles, np.cumsum(np.diff(groups, prepend=0) != 0), judge)
    odds = _odds_at_home(profiles, groups, judge)
    around = np.minimum(np.append(np.inf, changes), np.append(changes, np.inf))
    return Grouping(groups, np.where(np.isnan(odds), around, odds)), changes


def identify_pages(
    profiles: np.ndarray, known: np.ndarray, hands: np.ndarray, judge: Judge, device: str = "cpu"
) -> tuple[np.ndarray, np.ndarray]:
    """For each page the likeliest of the `known` pages, and the log odds that it is by that page's hand."""
    asked, answers = (to_device(np.ascontiguousarray(each[:, : judge.axes]), device) for each in (profiles, known))
    near, pages = nearest(asked, answers, _LINKS)[0], np.arange(len(profiles))
    asking, means = np.repeat(pages, near.shape[1]), group_means(known, hands)
    to_page = judge.odds_between(profiles, asking, known, near.ravel())
    odds = (to_page + judge.odds_between(profiles, asking, means, hands[near.ravel()])).reshape(near.shape) / 2
    best = odds.argmax(axis=1)
    return near[pages, best], odds[pages, best] - judge.search_cost


def _cluster(
    profiles: np.ndarray, sizes: np.ndarray, judge: Judge, level: float, device: str
) -> tuple[np.ndarray, np.ndarray]:
    """Link and merge, until fresh links between the groups change nothing."""
    groups = np.arange(len(profiles))
    while True:
        vectors, own = to_device(unit_rows(profiles[:, : judge.axes]), device), np.arange(len(profiles))
        near = nearest(vectors, vectors, _LINKS, own=own)[0]
        links = np.column_stack([np.repeat(own, near.shape[1]), near.ravel()])
        merged, rivals = _merge(profiles, sizes, links, judge, level)
        if len(rivals) == len(profiles):
            return groups, rivals
        groups, profiles, sizes = merged[groups], group_means(profiles, merged, sizes), np.bincount(merged, sizes)


def _merge(
    profiles: np.ndarray, sizes: np.ndarray, links: np.ndarray, judge: Judge, level: float
) -> tuple[np.ndarray, np.ndarray]:
    """The group of each profile, and each group's best odds with another.

    In each round, groups that are each other's best join, and small groups join a much larger one that stays.
    """
    groups = np.arange(len(profiles))
    while True:
        own = np.arange(len(profiles))
        codes = np.unique((links.min(axis=1) * len(own) + links.max(axis=1))[links[:, 0] != links[:, 1]])
        links = np.column_stack(np.divmod(codes, len(own)))
        best, odds = _best_links(links, judge.odds_between(profiles, links[:, 0], profiles, links[:, 1]), len(own))
        is_smaller = (sizes < sizes[best]) | ((sizes == sizes[best]) & (own > best))
        moves = (odds > level) & is_smaller & ((best[best] == own) | (sizes[best] >= _MUCH_LARGER * sizes))
        moves &= ~moves[best]
        if not moves.any():
            return groups, odds
        merged = numbered_in_order(np.where(moves, best, own))
        groups, links = merged[groups], merged[links]
        profiles, sizes = group_means(profiles, merged, sizes), np.bincount(merged, sizes)


def _best_links(links: np.ndarray, odds: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """Links are ranked once, so that ties cannot lead round in a circle."""
    order = np.argsort(-odds, kind="stable")
    linked, firsts = np.unique(links[order].ravel(), return_index=True)
    best, best_odds = np.arange(count), np.full(count, -np.inf)
    best[linked], best_odds[linked] = links[order].ravel()[firsts ^ 1], odds[order][firsts // 2]
    return best, best_odds


def _odds_at_home(profiles: np.ndarray, groups: np.ndarray, judge: Judge) -> np.ndarray:
    """Between each page and the rest of its group; NaN for a page alone."""
    sizes = np.bincount(groups)[groups].astype(np.float32)
    rest = (group_means(profiles, groups)[groups] * sizes[:, None] - profiles) / np.maximum(sizes - 1, 1)[:, None]
    return np.where(sizes > 1, judge.odds(profiles, rest), np.nan)


def _odds_across(profiles: np.ndarray, runs: np.ndarray, judge: Judge) -> np.ndarray:
    """At each turn of the page: between the pages before it in their run, and those after it in theirs."""
    sums, turns = np.cumsum(np.pad(profiles, ((1, 0), (0, 0))), axis=0, dtype=float), np.arange(1, len(runs))
    starts, stops = np.searchsorted(runs, runs[:-1]), np.searchsorted(runs, runs[1:], "right")
    before, after = ((sums[b] - sums[a]) / (b - a)[:, None] for a, b in ((starts, turns), (turns, stops)))
    return judge.odds(before, after)
