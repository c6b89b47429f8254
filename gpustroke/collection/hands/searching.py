"""The nearest pages."""

import numpy as np
import pandas as pd
from scipy.special import expit

from gpustroke.backend.arrays import to_device
from gpustroke.backend.devices import choose_device
from gpustroke.collection.hands.index import HandIndex, Query, open_index
from gpustroke.errors import UsageError
from gpustroke.io.store.reader import StoreLike
from gpustroke.learning.retrieval import nearest

MOST_ROWS = 20_000_000


def search(
    store: StoreLike, top: int = 10, query: Query | None = None, *, method: str | None = None, device: str = "auto"
) -> pd.DataFrame:
    """Find the pages whose hands are nearest to that of every page, or of one.

    Parameters
    ----------
    store : Store, path or URL
    top : int
        The number of matches for each query.
    query : str, path or array, optional
        A page of the store, an image file, or an (H, W) or (H, W, 3) image.
    method : {"strokes", "zipf", "zipf-slope", "haralick", "colour"}, optional
        Else the store's own.
    device : {"auto", "cpu", "cuda"}

    Returns
    -------
    DataFrame
        query_page, match_page, rank, distance and same_hand, the estimated chance of one scribe.
    """
    if top < 1:
        raise UsageError(f"Ask for at least one match, not {top}.")
    index = open_index(store, device)
    method = index.choose_method(method)
    (items, metric), profiles = index.ranking(method), index.atlas.profiles
    if query is None:
        if len(items) * min(top, len(items)) > MOST_ROWS:
            raise UsageError(f"That would be over {MOST_ROWS:,} rows. Ask for fewer matches, or name a query.")
        index.report_left_out()
        placed = to_device(np.ascontiguousarray(items), choose_device(device).kind)
        return _matches(index, index.pages, profiles, *nearest(placed, placed, top, metric, np.arange(len(items))))
    # One query takes less time than starting a GPU would.
    found = index.find(query)
    if isinstance(found, int):
        own = np.array([found])
        return _matches(index, index.pages[own], profiles[own], *nearest(items[own], items, top, metric, own))
    profile = index.atlas.place(found.tables["hands"])[None]
    vector = profile[:, : items.shape[1]] if method == "strokes" else index.measures(method, found)
    return _matches(index, np.array([found.name]), profile, *nearest(vector, items, top, metric))


def _matches(
    index: HandIndex, names: np.ndarray, profiles: np.ndarray, numbers: np.ndarray, distances: np.ndarray
) -> pd.DataFrame:
    asking, ranks = (axis.ravel() for axis in np.indices(numbers.shape))
    judge, (matched, which) = index.atlas.judge, np.unique(numbers.ravel(), return_inverse=True)
    odds = judge.odds_between(profiles, asking, index.atlas.profiles, numbers.ravel())
    return pd.DataFrame(
        {
            "query_page": pd.Index(names).take(asking),
            "match_page": pd.Index(index.pages[matched]).take(which),
            "rank": ranks + 1,
            "distance": distances.ravel(),
            "same_hand": expit(odds - judge.search_cost),
        }
    )
