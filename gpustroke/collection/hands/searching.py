"""The nearest pages."""

import numpy as np
import pandas as pd

from gpustroke.backend.arrays import to_device
from gpustroke.backend.devices import choose_device
from gpustroke.collection.hands.index import PRINT, HandIndex, Query, open_index
from gpustroke.errors import UsageError
from gpustroke.hands.grouping import LINKS
from gpustroke.hands.profiles import Profiles
from gpustroke.io.store.reader import StoreLike
from gpustroke.learning.neighbours import near_neighbours
from gpustroke.learning.retrieval import nearest

MOST_ROWS = 20_000_000
NOT_HERE = "not in this collection"


def search_pages(store: StoreLike, top: int, query: Query | None, method: str | None, device: str) -> pd.DataFrame:
    index = open_index(store, device)
    method = index.choose_method(method)
    (items, metric), profiles = index.ranking(method), index.atlas.profiles
    # The note looks past a short list.
    wanted = max(top, LINKS)
    if query is None:
        if len(items) * min(top, len(items)) > MOST_ROWS:
            raise UsageError(f"That would be over {MOST_ROWS:,} rows. Ask for fewer matches, or name a query.")
        index.report_left_out()
        own, kind = np.arange(len(items)), choose_device(device).kind
        if method == "strokes":
            return _matches(index, index.pages, profiles, top, *near_neighbours(items, items, wanted, own, kind))
        placed = to_device(np.ascontiguousarray(items), kind)
        return _matches(index, index.pages, profiles, top, *nearest(placed, placed, wanted, metric, own))
    # One query takes less time than starting a GPU would.
    found = index.find(query)
    if isinstance(found, int):
        own = np.array([found])
        return _matches(index, index.pages[own], profiles[own], top, *nearest(items[own], items, wanted, metric, own))
    vector, profile = index.atlas.place(found.tables["hands"])
    vector = vector if method == "strokes" else index.measures(method, found)
    return _matches(index, np.array([found.name]), profile, top, *nearest(vector, items, wanted, metric))


def _matches(
    index: HandIndex, names: np.ndarray, profiles: Profiles, top: int, numbers: np.ndarray, distances: np.ndarray
) -> pd.DataFrame:
    stored, asking = index.atlas.profiles, np.repeat(np.arange(len(names)), numbers.shape[1])
    chances = index.atlas.judge.chances(profiles, asking, stored, numbers.ravel()).reshape(numbers.shape)
    is_stranger, numbers = chances.max(axis=1, initial=0) < 0.5, numbers[:, :top]
    asking, matched = np.repeat(np.arange(len(names)), numbers.shape[1]), numbers.ravel()
    is_print = profiles.is_print[asking] | (stored.is_print[matched] & ~is_stranger[asking])
    matches = index.pages[matched] if len(names) == 1 else pd.Index(index.pages).take(matched)
    columns = {
        "query_page": pd.Index(names).take(asking),
        "match_page": matches,
        "rank": np.tile(np.arange(numbers.shape[1]) + 1, len(names)),
        "distance": distances[:, :top].ravel(),
        "same_hand": chances[:, :top].ravel(),
        "note": pd.array([None, NOT_HERE, PRINT], "string").take(np.where(is_print, 2, is_stranger[asking])),
    }
    return pd.DataFrame(columns, copy=False)
