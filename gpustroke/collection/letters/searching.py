"""Search by example."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from gpustroke.collection.letters.index import open_maps
from gpustroke.errors import UsageError
from gpustroke.io.read.labels import PageNames
from gpustroke.io.store.reader import Store, StoreLike, open_store
from gpustroke.letters.matching import Query
from gpustroke.records import CORNERS

if TYPE_CHECKING:
    import pandas as pd

MOST_MATCHES = 5000


def search(store: StoreLike, query: str, box: Sequence[float], top: int = 10) -> "pd.DataFrame":
    """Find the like of a letter, a ligature or a word on all pages, whatever their resolution.

    Parameters
    ----------
    store : Store, path or URL
        Analyzed with the analysis letters. It needs no transcription.
    query : str
        The page that has the example.
    box : sequence of four numbers
        x0, y0, x1, y1 around the example, in px of that page.
    top : int
        The number of matches, up to 5,000.

    Returns
    -------
    DataFrame
        page, x0, y0, x1, y1, rank and distance, the nearest first. The example's own place is left out.
    """
    import pandas as pd

    if not 1 <= top <= MOST_MATCHES:
        raise UsageError(f"`top` must be between 1 and {MOST_MATCHES:,}, not {top}.")
    opened = open_store(store)
    pages, maps = open_maps(opened)
    page = _query_page(opened, pages, query)
    example = Query(maps, pages.index(page), _within_page(opened, page, box))
    if not example.has_ink:
        raise UsageError(f"`box` holds no ink on {page}. Its corners count from the top left of the full image.")
    found = example.matches(top)
    return pd.DataFrame(
        {
            "page": np.array(pages)[found.pages],
            **dict(zip(CORNERS, np.rint(example.boxes(found)).astype(int).T, strict=True)),
            "rank": np.arange(1, len(found) + 1),
            "distance": found.distances.round(4),
        }
    )


def _query_page(store: Store, pages: list[str], query: str) -> str:
    if len(found := [query] if query in pages else PageNames(pages).match(query)) > 1:
        raise UsageError(f"`query` matches {len(found)} pages, such as {found[0]} and {found[1]}. Name one.")
    if not found:
        raise UsageError(f"{store.record(query).page} cannot be searched. Analyze it with `analyses='letters'`.")
    return found[0]


def _within_page(store: Store, page: str, box: Sequence[float]) -> np.ndarray:
    try:
        corners = np.array(box, float).reshape(2, 2)
    except (TypeError, ValueError):
        raise UsageError("`box` takes four numbers: x0, y0, x1, y1.") from None
    if not np.isfinite(corners).all() or (corners[0] >= corners[1]).any():
        raise UsageError("`box` takes x0, y0, x1, y1, with x0 less than x1 and y0 less than y1.")
    record = store.record(page)
    size = np.array([record.width, record.height])
    if (corners[0] >= size - 1).any() or (corners[1] <= 0).any():
        raise UsageError(f"`box` lies outside {page}, which is {record.width} x {record.height} px.")
    return corners.clip(0, size - 1).ravel()
