"""The nearest initials in style, and other impressions of the same block."""

import os
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache

import numpy as np
import pandas as pd

from gpustroke.collection.initials.index import Initials
from gpustroke.collection.initials.measures import MOST_IN_A_MATRIX, Measure
from gpustroke.collection.initials.queries import Image, Queries
from gpustroke.errors import UsageError
from gpustroke.initials.texture import texture_counts
from gpustroke.io.store.reader import StoreLike
from gpustroke.records import Columns

_MOST_ROWS = 50_000_000
_SHORTLIST, _LONG_SHORTLIST, _ALIGNED = 96, 400, 12
_TURNED_SHARE = 1 / 12  # of the shortlist's length, added for each other way up: few blocks were set so
_MOST_THREADS = 8  # transforms and fits leave the GIL free, but not the steps between them


def search(
    store: StoreLike,
    top: int = 10,
    query: Image | None = None,
    by: str = "style",
    *,
    measure: str = "texture",
    workers: int | None = None,
    scheduler: str | None = None,
) -> pd.DataFrame:
    """Find the nearest initials. A page of the store never matches itself.

    Parameters
    ----------
    store : Store, path or URL
    top : int
        The number of matches for each initial.
    query : str, path or array, optional
        A page of the store, an image file, or an (H, W) or (H, W, 3) image. Else every initial is a query.
    by : {"style", "block"}
    measure : str
        "texture", "fourier", or a graph measure such as "regions-bipartite".
    workers, scheduler : int and str, optional
        The number of cores, or the address of a Dask cluster, for the graph measures.

    Returns
    -------
    DataFrame
        The pair, its rank and its distance. By block, that is 1 less the correlation of the aligned impressions, and
        `same_block` tells which matches are verified.
    """
    if by not in ("style", "block") or top < 1:
        raise UsageError(f"Search by style or block, for at least one match; got {by!r} and {top}.")
    if workers is not None and workers < 1:
        raise UsageError(f"The number of workers must be at least 1, not {workers}.")
    if by == "block" and measure != "texture":
        raise UsageError("A measure belongs to the search by style. Leave it out, or search by style.")
    initials = Initials(store)
    queries = Queries(initials, query)
    top = min(top, len(initials) - (queries.rows is not None))
    if top * queries.count > _MOST_ROWS:
        raise UsageError(f"That would be more than {_MOST_ROWS:,} rows. Ask for fewer matches, or give a query.")
    if by == "block":
        found = _by_block(queries, top, workers)
    else:
        found = _by_style(queries, top, Measure(initials, measure, workers, scheduler))
    matches = found.pop("match")
    asked, places = np.nonzero(matches >= 0)
    table = {name: column[asked] for name, column in queries.names.items()}
    table |= initials.names(matches[asked, places], "match_") | {"rank": places + 1}
    return pd.DataFrame(table | {name: column[asked, places] for name, column in found.items()})


def _by_style(queries: Queries, top: int, measure: Measure) -> Columns:
    """Columns of (queries, top), with a `match` of -1 where there is none."""
    if measure.is_on_graphs:
        matrix, columns = _graph_matrix(queries, measure), np.arange(len(queries.initials))
        matches, distances = queries.nearest(matrix, columns, top, lambda rows, some: rows[:, some])
    else:
        matches, distances = queries.nearest(_vectors(queries, measure), measure.vectors, top, measure.metric)
    return {"match": matches, "distance": distances}


def _vectors(queries: Queries, measure: Measure) -> np.ndarray:
    if queries.rows is not None:
        return measure.vectors[queries.rows]
    if measure.name == "texture":
        return queries.initials.style_of(np.array([texture_counts(picture) for picture in queries.pictures]))
    return queries.table()["fourier"]


def _graph_matrix(queries: Queries, measure: Measure) -> np.ndarray:
    from gpustroke.collection.initials.graph_distances import graph_set
    from gpustroke.geometry.edit_distance import distance_block

    everything, (kind, method) = np.arange(len(queries.initials)), measure.name.split("-")
    if queries.count * len(everything) > MOST_IN_A_MATRIX**2:
        raise UsageError(f"Graphs are compared among at most {MOST_IN_A_MATRIX:,} initials. Give a query.")
    if queries.rows is not None:
        return measure.distances(queries.rows, None if queries.count == len(everything) else everything)
    own = graph_set(queries.table(), kind, np.arange(queries.count))
    parts = np.array_split(everything, -(-len(everything) // 1024))
    return np.hstack([distance_block(own, graph_set(queries.initials.graphs, kind, part), method) for part in parts])


def _by_block(queries: Queries, top: int, workers: int | None) -> Columns:
    """Columns as `_by_style` gives them."""
    from tqdm import tqdm

    from gpustroke.initials.blocks import Impression, turned_layouts

    initials, layouts = queries.initials, queries.initials.arrays["layout"]
    stored = lru_cache(512)(lambda row: Impression(initials.picture(row)))
    if queries.rows is None:
        own = initials.layout_of(np.array([Impression(picture).layout for picture in queries.pictures]))
    else:
        own = layouts[queries.rows]
    # The more initials there are, the more come near by chance.
    length = max(2 * top, int(np.clip(2 * np.sqrt(len(initials)), _SHORTLIST, _LONG_SHORTLIST)))
    lengths = [length, *[round(_TURNED_SHARE * length)] * 3]
    by_turn = [queries.nearest(turned_layouts(own, turns), layouts, lengths[turns])[0] for turns in range(4)]
    shortlists, quarters = np.hstack(by_turn), np.repeat(np.arange(4), [part.shape[1] for part in by_turn])
    results = np.full((queries.count, top, 4), -1.0)

    def verify(number: int) -> None:
        is_listed = shortlists[number] >= 0
        if not len(shortlist := shortlists[number][is_listed]):
            return
        picture = queries.pictures[number] if queries.rows is None else initials.picture(queries.rows[number])
        impression = Impression(picture)
        scores, poses = impression.poses(initials.arrays["sketch"][shortlist].view(np.int8), quarters[is_listed])
        order = np.argsort(-scores, kind="stable")
        in_best_turn = np.sort(np.unique(shortlist[order], return_index=True)[1])
        best = order[in_best_turn][: max(top, _ALIGNED)]
        aligned = [(shortlist[place], impression.align(stored(shortlist[place]), poses[place])) for place in best]
        for rank, (row, found) in enumerate(sorted(aligned, key=lambda pair: -pair[1].correlation)[:top]):
            results[number, rank] = row, found.correlation, found.turn, found.same_block

    with ThreadPoolExecutor(min(workers or os.cpu_count() or 1, _MOST_THREADS)) as pool:
        done = pool.map(verify, range(queries.count))
        list(tqdm(done, total=queries.count, unit="initial", delay=3, disable=None, leave=False))
    rows, correlations, turns, verdicts = np.moveaxis(results, 2, 0)
    found = {"match": rows.astype(int), "distance": 1 - correlations, "same_block": verdicts > 0}
    return found | {"turn_deg": np.where(verdicts > 0, turns, np.nan)}
