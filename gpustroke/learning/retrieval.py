"""Exact nearest neighbours in blocks, and the scores of a ranking. No step holds all pairs."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeAlias

import numpy as np

from gpustroke.backend.arrays import Array, namespace, to_host

# From (m, d) queries and (n, d) items to (m, n) distances.
Metric: TypeAlias = Callable[[Array, Array], Array]
_PAIRS_A_BLOCK = 2**24


def cosine(queries: Array, items: Array) -> Array:
    """For vectors of length 1: from 0 (equal) to 2 (opposite)."""
    products = queries @ items.T
    return namespace(products).subtract(1, products, out=products).clip(0, 2, out=products)


def manhattan(queries: Array, items: Array) -> Array:
    distances = namespace(queries).zeros((len(queries), len(items)), queries.dtype)
    for axis in range(queries.shape[1]):
        distances += abs(queries[:, axis, None] - items[None, :, axis])
    return distances


def unit_rows(vectors: Array) -> Array:
    """Each vector along the last axis at length 1. A vector of zeros stays so."""
    xp = namespace(vectors)
    return vectors / xp.maximum(xp.sqrt((vectors * vectors).sum(axis=-1, keepdims=True)), 1e-12)


def distance_blocks(queries: Array, items: Array, metric: Metric = cosine) -> Iterator[tuple[slice, Array]]:
    """Some rows of the queries at a time, with their distances to all items."""
    step = max(1, _PAIRS_A_BLOCK // max(len(items), 1))
    for first in range(0, len(queries), step):
        rows = slice(first, min(first + step, len(queries)))
        yield rows, metric(queries[rows], items)


def nearest(
    queries: Array, items: Array, top: int, metric: Metric = cosine, own: np.ndarray | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """The numbers and distances of each query's nearest items, nearest first, as (queries, top) on the host.

    `own` is each query's own number among the items, which it never matches. `top` is cut to the items that there are.
    """
    xp, top = namespace(items), max(0, min(top, len(items) - (own is not None)))
    numbers, distances = np.empty((len(queries), top), np.int64), np.empty((len(queries), top), np.float32)
    for rows, block in distance_blocks(queries, items, metric) if top else ():
        if own is not None:
            block[xp.arange(len(block)), xp.asarray(own[rows])] = np.inf
        numbers[rows], distances[rows] = _smallest(block, top)
    return numbers, distances


def _smallest(block: Array, top: int) -> tuple[np.ndarray, np.ndarray]:
    """Equal distances come in the order of the items.

    The minima of a few parts of a row bound its `top` smallest values, which leaves little to sort.
    """
    xp, (count, length) = namespace(block), block.shape
    parts = min(length, max(8 * top, 256))
    minima = block[:, : length // parts * parts].reshape(count, -1, parts).min(axis=1)
    bounds = xp.sort(minima, axis=1)[:, top - 1 : top]
    places = xp.flatnonzero(block <= bounds)
    values, (rows, columns) = to_host(block.ravel()[places]), np.divmod(to_host(places), length)
    picked = np.lexsort((values, rows))[np.searchsorted(rows, np.arange(count))[:, None] + np.arange(top)]
    return columns[picked], values[picked]


def rank_matches(blocks: Iterable[tuple[slice, Array]], labels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Leave one out: for each item, the rank of the first other item with its label, and its average precision.

    `blocks` are the `distance_blocks` of the items to themselves; an infinite distance takes a pair out. Both results
    are NaN for an item with nothing to find. In a tie the wrong items come first, so a blind descriptor scores nothing.
    """
    codes = np.unique(labels, return_inverse=True)[1]
    first_ranks, precisions = np.full(len(codes), np.nan), np.full(len(codes), np.nan)
    for rows, block in blocks:
        for query, distances in enumerate(to_host(block), rows.start):
            is_right = codes == codes[query]
            wrong, is_right[query] = distances[~is_right], False
            right = np.sort(distances[is_right & np.isfinite(distances)])
            if len(right):
                found = np.arange(1, len(right) + 1)
                ranks = found + np.searchsorted(np.sort(wrong[wrong <= right[-1]]), right, "right")
                first_ranks[query], precisions[query] = ranks[0], np.mean(found / ranks)
    return first_ranks, precisions


def retrieval_scores(
    first_ranks: np.ndarray, precisions: np.ndarray, tops: Iterable[int] = (1, 5, 10)
) -> dict[str, float | None]:
    """`queries`, then `top1` and so on and `map` as shares from 0 to 1, or None without queries."""
    asked = ~np.isnan(first_ranks)
    measures = {f"top{top}": first_ranks[asked] <= top for top in tops} | {"map": precisions[asked]}
    return {"queries": int(asked.sum())} | {k: float(v.mean()) if len(v) else None for k, v in measures.items()}
