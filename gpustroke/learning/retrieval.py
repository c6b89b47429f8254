"""Exact nearest neighbours in blocks, and the scores of a ranking. No step holds all pairs."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeAlias

import numpy as np

from gpustroke.backend.arrays import Array, namespace, on_gpu, to_host

# From (m, d) queries and (n, d) items to (m, n) distances.
Metric: TypeAlias = Callable[[Array, Array], Array]
_Entries: TypeAlias = tuple[np.ndarray, np.ndarray, np.ndarray]  # rows, columns and distances
_PAIRS_A_BLOCK, _TILE_SIDE = 2**24, 1024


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
    top = max(0, min(top, len(items) - (own is not None)))
    numbers, distances = np.empty((len(queries), top), np.int64), np.empty((len(queries), top), np.float32)
    # A GPU wants large tiles, and a CPU those that fit its cache.
    side = _TILE_SIDE * (8 if on_gpu(items) else 1)
    step = max(1, min(side // 2, _PAIRS_A_BLOCK // max(8 * top, 1)))
    for first in range(0, len(queries) if top else 0, step):
        rows = slice(first, first + step)
        width = max(side**2 // len(queries[rows]), top + 1)
        tiles = _tiles(queries[rows], items, width, metric, None if own is None else own[rows])
        numbers[rows], distances[rows] = _smallest(tiles, top)
    return numbers, distances


def _tiles(
    queries: Array, items: Array, width: int, metric: Metric, own: np.ndarray | None
) -> Iterator[tuple[int, Array]]:
    xp = namespace(items)
    for first in range(0, len(items), width):
        tile = metric(queries, items[first : first + width])
        if own is not None and len(inside := np.flatnonzero((own >= first) & (own < first + width))):
            tile[xp.asarray(inside), xp.asarray(own[inside] - first)] = np.inf
        yield first, tile


def _smallest(tiles: Iterator[tuple[int, Array]], top: int) -> tuple[np.ndarray, np.ndarray]:
    """Only what beats a row's `top` best so far is kept for sorting. Equal distances come in the order of the items."""
    first, tile = next(tiles)
    xp, (count, length) = namespace(tile), tile.shape
    parts = min(length, max(8 * top, 256))
    minima = tile[:, : length // parts * parts].reshape(count, -1, parts).min(axis=1)
    found = [_entries(tile, tile <= xp.sort(minima, axis=1)[:, top - 1 : top], first)]
    for number, (first, tile) in enumerate(tiles, 1):
        if number.bit_count() == 1:
            found = [_best(found, count, top)]
            bounds = xp.asarray(found[0][2][top - 1 :: top, None])
        found.append(_entries(tile, tile < bounds, first))
    _, columns, values = _best(found, count, top)
    return columns.reshape(count, top), values.reshape(count, top)


def _entries(tile: Array, chosen: Array, first: int) -> _Entries:
    places = namespace(tile).flatnonzero(chosen)
    rows, columns = np.divmod(to_host(places), tile.shape[1])
    return rows.astype(np.uint16), columns + first, to_host(tile.ravel()[places])


def _best(found: list[_Entries], count: int, top: int) -> _Entries:
    rows, columns, values = map(np.concatenate, zip(*found, strict=True))
    order = np.lexsort((values, rows))
    picked = order[np.searchsorted(rows[order], np.arange(count))[:, None] + np.arange(top)].ravel()
    return rows[picked], columns[picked], values[picked]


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
