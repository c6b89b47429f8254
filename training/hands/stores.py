"""Draws collections from the samples: of any size, of one hand or many, of pages or fragments."""

from dataclasses import dataclass

import numpy as np

from training.hands.samples import FRAGMENTS, WHOLE, Samples

# How often each family makes a collection of its own. The others are mixed.
_FAMILIES = {
    "latin": 0.45,
    "icdar2013": 0.15,
    "arabic-modern": 0.07,
    "arabic-manuscripts": 0.07,
    "small": 0.08,
    "simulated": 0.05,
}
_ONE_HAND, _RECUT = 0.06, 0.2  # of the collections
_QUERIES = 12  # by hands of the collection, and as many by strangers


@dataclass(frozen=True)
class Drawn:
    """Numbers of samples: those in the collection, hand after hand, and those that are asked about from outside."""

    stored: np.ndarray
    outside: np.ndarray


def draw_store(samples: Samples, size: int, random: np.random.Generator, recut: bool = True) -> Drawn:
    """Of up to `size` entries. With `recut`, some hold several views of a page, which stand for a longer codex."""
    pool = _pool(samples, size, random)
    shares = {"disguised": random.choice([0, 0.5], p=[0.7, 0.3]), "cut": random.choice([0, 0.3, 1], p=[0.7, 0.2, 0.1])}
    lone, is_one_hand = random.choice([0, 0.15, 0.5]), recut and random.random() < _ONE_HAND
    is_recut = is_one_hand or (recut and random.random() < _RECUT)
    hands, stored = random.permutation(np.unique(samples.hands[pool])), []
    for hand in hands[: 1 if is_one_hand else max(len(hands) - 2, 1)]:
        own = pool[samples.hands[pool] == hand]
        own = own[samples.families[own] == samples.families[own[0]]]
        pages = random.permutation(np.unique(samples.pages[own]))
        count = 1 if random.random() < lone else max(len(pages) - random.integers(2), 1)
        for page in pages[:count]:
            views = own[samples.pages[own] == page]
            stored += list(random.permutation(views)) if is_recut else [_view(samples, views, shares, random)]
        if len(stored) >= size:
            break
    stored = np.array(stored[:size])
    rest = pool[~np.isin(samples.pages[pool], samples.pages[stored])]
    is_member = np.isin(samples.hands[rest], samples.hands[stored])
    return Drawn(stored, np.concatenate([_queries(samples, rest[kind], random) for kind in (is_member, ~is_member)]))


def _pool(samples: Samples, size: int, random: np.random.Generator) -> np.ndarray:
    """One family, unless that has too few pages."""
    family = random.choice([*_FAMILIES, ""], p=[*_FAMILIES.values(), 1 - sum(_FAMILIES.values())])
    pool = np.flatnonzero(samples.families == family)
    if len(np.unique(samples.pages[pool])) < max(size * 0.7, 4):
        return np.flatnonzero(np.isin(samples.families, list(_FAMILIES)))
    return pool


def _view(samples: Samples, views: np.ndarray, shares: dict[str, float], random: np.random.Generator) -> int:
    whole = "disguised" if random.random() < shares["disguised"] else "page"
    names = samples.views[views]
    wanted = views[~np.isin(names, WHOLE) if random.random() < shares["cut"] else names == whole]
    return random.choice(wanted) if len(wanted) else views[0]


def _queries(samples: Samples, offered: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """Whole pages about as often as fragments."""
    if not len(offered):
        return offered
    weights = np.where(np.isin(samples.views[offered], WHOLE), 3, np.isin(samples.views[offered], FRAGMENTS) + 0.5)
    return random.choice(offered, min(_QUERIES, len(offered)), replace=False, p=weights / weights.sum())


def draw_labels(hands: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """The places of the pages that a user labels: one or more of each of some hands."""
    names = random.permutation(np.unique(hands))
    names = names[: max(round(len(names) * random.uniform(0.3, 1)), 1)]
    runs = [random.permutation(np.flatnonzero(hands == name)) for name in names]
    return np.sort(np.concatenate([run[: random.integers(1, len(run) // 2 + 2)] for run in runs]))


def share_at_home(hands: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """For each page: the share of the rest of its group that is by its hand; if alone, whether its hand is too."""
    is_fellow, is_grouped = (values[:, None] == values for values in (hands, groups))
    others = is_grouped.sum(axis=1) - 1
    shares = ((is_fellow & is_grouped).sum(axis=1) - 1) / np.maximum(others, 1)
    return np.where(others, shares, is_fellow.sum(axis=1) == 1)
