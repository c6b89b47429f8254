"""Scores of the decisions about hands, on collections that are drawn from the samples."""

import numpy as np
from sklearn.metrics import adjusted_rand_score

from gpustroke.hands.atlas import build_atlas
from gpustroke.hands.grouping import LINKS, cluster_pages, identify_pages, segment_pages
from gpustroke.learning.retrieval import cosine, distance_blocks, nearest, rank_matches, retrieval_scores


def atlas_of(rows):
    return build_atlas(len(rows), list(rows).__getitem__)


def ranking(vectors, hands, metric=cosine):
    """Top-1 and mAP in percent."""
    scores = retrieval_scores(*rank_matches(distance_blocks(vectors, vectors, metric), hands))
    return 100 * np.array([scores["top1"], scores["map"]])


def collections(rows, hands, size, count, shuffled=False):
    """`count` stores of `size` hands, as (atlas, hands). `shuffled` takes 2 to 4 of a hand's pages, in any order."""
    random = np.random.default_rng(size)
    for _ in range(count):
        runs = [np.flatnonzero(hands == hand) for hand in random.choice(np.unique(hands), size, replace=False)]
        order = np.concatenate([random.permutation(run)[: random.integers(2, 5)] if shuffled else run for run in runs])
        yield atlas_of([rows[number] for number in order]), hands[order]


def changes(stores):
    """Changes found at the very page, true changes, and false ones."""
    totals = np.zeros(3, int)
    for atlas, hands in stores:
        found, true = (
            np.diff(segment_pages(atlas.profiles, atlas.near, atlas.judge, 0)[0].groups) != 0,
            hands[1:] != hands[:-1],
        )
        totals += [np.sum(found & true), true.sum(), np.sum(found & ~true)]
    return totals


def agreement(stores):
    """The mean adjusted Rand index of `cluster`."""
    return np.mean(
        [adjusted_rand_score(hands, cluster_pages(a.profiles, a.near, a.judge, 0).groups) for a, hands in stores]
    )


def identification(stores):
    """Half the pages of every other hand are labelled. In percent: the rest right, wrong; strangers unknown."""
    right, wrong, refused = [], [], []
    for atlas, hands in stores:
        random, names = np.random.default_rng(0), np.unique(hands)[::2]
        runs = [random.permutation(np.flatnonzero(hands == name)) for name in names]
        known = np.concatenate([run[: max(len(run) // 2, 1)] for run in runs])
        near = nearest(atlas.vectors, atlas.vectors[known], LINKS)[0]
        best, signs = identify_pages(atlas.profiles, known, np.searchsorted(names, hands[known]), near, atlas.judge)
        odds = atlas.judge.odds("named", *signs)
        asked, is_right = np.setdiff1d(np.concatenate(runs), known), hands[known[best]] == hands
        right += list((is_right & (odds >= 0))[asked])
        wrong += list((~is_right & (odds >= 0))[asked])
        refused += list(odds[~np.isin(hands, names)] < 0)
    return [100 * np.mean(each) if each else np.nan for each in (right, wrong, refused)]
