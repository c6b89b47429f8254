"""Near neighbours of unit vectors: exact where all pairs are affordable, and else from USearch's HNSW graph."""

import numpy as np

from gpustroke.backend.arrays import to_device
from gpustroke.learning.retrieval import nearest

# On one core, a vector takes as long to enter the graph, or to search it, as to be compared with so many others.
_PAIRS_A_VECTOR = 40_000
_SPARE = 10  # candidates more than asked for, since the graph holds the vectors in bytes
_VALUES_A_BATCH = 2**22


def near_neighbours(
    queries: np.ndarray, items: np.ndarray, top: int, own: np.ndarray | None = None, device: str = "cpu"
) -> tuple[np.ndarray, np.ndarray]:
    """As `nearest` with the cosine, but in a time that does not grow with the square. A GPU compares all pairs."""
    if device != "cpu" or len(queries) * len(items) <= _PAIRS_A_VECTOR * (len(queries) + len(items)):
        placed = to_device(items, device)
        return nearest(placed if queries is items else to_device(queries, device), placed, top, own=own)
    from usearch.index import Index

    graph = Index(ndim=items.shape[1], metric="cos", dtype="i8", expansion_add=64, expansion_search=48)
    # Several threads would make another graph each time.
    graph.add(np.arange(len(items)), items, threads=1)
    top = min(top, len(items) - (own is not None))
    numbers, distances = np.empty((len(queries), top), np.int64), np.empty((len(queries), top), np.float32)
    step = _VALUES_A_BATCH // ((top + _SPARE) * items.shape[1]) + 1
    for first in range(0, len(queries), step):
        rows = np.arange(first, min(first + step, len(queries)))
        found = graph.search(queries[rows], top + _SPARE, threads=1)
        offered = found.keys.reshape(len(rows), -1).astype(np.int64)
        is_void = np.arange(offered.shape[1]) >= np.reshape(getattr(found, "counts", offered.shape[1]), (-1, 1))
        offered[is_void] = 0
        if own is not None:
            is_void |= offered == own[rows, None]
        exact = np.where(is_void, np.inf, (1 - np.vecdot(items[offered], queries[rows, None])).clip(0, 2))
        # Many copies of one page can close a part of the graph off.
        is_short = (~is_void).sum(axis=1) < top
        order, whole, short = np.lexsort((offered, exact))[~is_short, :top], rows[~is_short], rows[is_short]
        if len(whole):
            numbers[whole], distances[whole] = (np.take_along_axis(a[~is_short], order, 1) for a in (offered, exact))
        numbers[short], distances[short] = nearest(queries[short], items, top, own=None if own is None else own[short])
    return numbers, distances
