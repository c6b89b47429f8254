"""The questions that can be asked of whole pages, of lines and of boxes alike."""

import logging
from collections.abc import Sequence
from os import fspath

import numpy as np
import pandas as pd

from gpustroke.collection.hands.index import Query
from gpustroke.collection.hands.lines import segment_lines
from gpustroke.collection.hands.regions import identify_lines, identify_regions, search_box, with_boxes
from gpustroke.collection.hands.scribes import identify_whole_pages, log_odds, segment_whole_pages
from gpustroke.collection.hands.searching import search_pages
from gpustroke.errors import UsageError
from gpustroke.io.names import Location
from gpustroke.io.read.labels import read_label_rows
from gpustroke.io.store.reader import StoreLike, open_store

log = logging.getLogger("gpustroke")


def search(
    store: StoreLike,
    top: int = 10,
    query: Query | None = None,
    *,
    box: Sequence[float] | None = None,
    method: str | None = None,
    device: str = "auto",
) -> pd.DataFrame:
    """Find the pages whose hands are nearest to that of every page, of one, or of a box on one.

    Parameters
    ----------
    store : Store, path or URL
    top : int
        The number of matches for each query.
    query : str, path or array, optional
        A page of the store, an image file, or an (H, W) or (H, W, 3) image.
    box : sequence of four numbers, optional
        x0, y0, x1, y1 in px on the page `query`. The matches are then the parts of pages that one hand wrote.
    method : {"strokes", "zipf", "zipf-slope", "haralick", "colour"}, optional
        Else the store's own.
    device : {"auto", "cpu", "cuda"}

    Returns
    -------
    DataFrame
        query_page, match_page, rank, distance, same_hand (the chance of one scribe, from 0.01 to 0.99) and note, which
        is "print", or "not in this collection" where no near match has a chance of a half. With a `box`, also the
        x0, y0, x1, y1 of each match.
    """
    if top < 1:
        raise UsageError(f"Ask for at least one match, not {top}.")
    if box is None:
        return search_pages(store, top, query, method, device)
    if query is None or isinstance(query, np.ndarray) or method not in (None, "strokes"):
        raise UsageError("A `box` needs a page of the store as the `query`, and no `method` but strokes.")
    try:
        corners = np.asarray_chkfinite(box, float).reshape(2, 2)
    except (TypeError, ValueError):
        raise UsageError(f"A `box` is four numbers x0,y0,x1,y1, not {box}.") from None
    return search_box(open_store(store), fspath(query), np.sort(corners, axis=0).ravel().tolist(), top)


def identify(
    store: StoreLike,
    labels: Location,
    *,
    regions: Location | None = None,
    per: str = "page",
    threshold: float = 0.5,
    device: str = "auto",
) -> pd.DataFrame:
    """Give each page, line or region one of the labelled hands, or "unknown".

    Parameters
    ----------
    store : Store, path or URL
    labels : path
        A labels file, whose rows may have boxes.
    regions : path, optional
        A table with the columns page, x0, y0, x1 and y1. These boxes are then named instead of the pages.
    per : {"page", "line"}
    threshold : float
        The chance, between 0 and 1, from which a hand is named.
    device : {"auto", "cpu", "cuda"}

    Returns
    -------
    DataFrame
        page, label, nearest_label, confidence (0.01 to 0.99, and 1 where it is given) and given. Lines and regions
        also have x0, y0, x1 and y1; pages have nearest_page; pages and regions have a note.
    """
    log_odds(threshold)
    opened = open_store(store)
    if _is_per_line(per):
        if regions is not None:
            raise UsageError("Ask for `regions` or for `per='line'`, not both.")
        return identify_lines(opened, labels, threshold)
    if regions is not None:
        return identify_regions(opened, labels, regions, threshold)
    known = [row for row in read_label_rows(labels, quiet=True) if row.is_known]
    if not any(row.box for row in known):
        return identify_whole_pages(opened, labels, threshold, device)
    if all(row.box for row in known):
        return with_boxes(None, opened, labels, threshold)
    table = identify_whole_pages(opened, labels, threshold, device)
    if opened.is_outdated():
        log.warning("The labels with a box are not used until the store is analyzed again with `upgrade=True`.")
        return table
    return with_boxes(table, opened, labels, threshold)


def segment(
    store: StoreLike, pages: str | None = None, *, per: str = "page", threshold: float = 0.5, device: str = "auto"
) -> pd.DataFrame:
    """Follow the hands through the pages, or their lines, in the store's order. A hand that returns keeps its label.

    Parameters
    ----------
    store : Store, path or URL
    pages : str, optional
        Only those in this folder, or matching this glob.
    per : {"page", "line"}
        The lines are those of the main text.
    threshold : float
        The chance, between 0 and 1, from which pages or lines count as one hand.
    device : {"auto", "cpu", "cuda"}

    Returns
    -------
    DataFrame
        page, label, confidence (0.01 to 0.99) and change. Pages also have change_chance and a note, and lines have
        line, x0, y0, x1 and y1.
    """
    if _is_per_line(per):
        return segment_lines(open_store(store), pages, log_odds(threshold))
    return segment_whole_pages(store, pages, threshold, device)


def _is_per_line(per: str) -> bool:
    if per not in ("page", "line"):
        raise UsageError(f"`per` is page or line, not {per!r}.")
    return per == "line"
