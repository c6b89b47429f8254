"""Which hand wrote each page: a named one, one of those found, or the one that goes on from the page before."""

import logging

import numpy as np
import pandas as pd
from scipy.special import expit, logit

from gpustroke.backend.arrays import to_device
from gpustroke.backend.devices import choose_device
from gpustroke.collection.hands.index import HandIndex, open_index
from gpustroke.errors import UsageError
from gpustroke.hands.grouping import cluster_pages, identify_pages, segment_pages
from gpustroke.io.names import Location
from gpustroke.io.read.labels import Labels, PageNames, read_labels
from gpustroke.io.store.reader import Store, StoreLike
from gpustroke.learning.retrieval import nearest

log = logging.getLogger("gpustroke")
UNKNOWN = "unknown"


def labelled_pages(index: HandIndex, labels_file: Location) -> tuple[dict[int, str], Labels]:
    """The hands by the page's number in the index, and the whole file. `unknown` is no label."""
    pages = index.pages.tolist()
    labels = read_labels(labels_file, [*pages, *index.left_out])
    hands = {number: row.label for number, page in enumerate(pages) if (row := labels.of_page(page)) and row.is_known}
    if not hands:
        raise UsageError(f"{labels_file} gives a label to no whole page that has enough writing.")
    return hands, labels


def identify(store: StoreLike, labels: Location, *, threshold: float = 0.5, device: str = "auto") -> pd.DataFrame:
    """Give each page one of the labelled hands, or "unknown".

    Parameters
    ----------
    store : Store, path or URL
    labels : path
        A labels file.
    threshold : float
        The chance, between 0 and 1, from which pages count as one hand.
    device : {"auto", "cpu", "cuda"}

    Returns
    -------
    DataFrame
        page, label, confidence (0 to 1), given, nearest_label, nearest_page and note.
    """
    level, index = _level(threshold), open_index(store, device)
    named, kind = labelled_pages(index, labels)[0], choose_device(device).kind
    known, given = np.array(list(named)), np.array(list(named.values()), object)
    if (method := index.choose_method(None)) == "strokes":
        profiles, hands = index.atlas.profiles, np.unique(given, return_inverse=True)[1]
        best, odds = identify_pages(profiles, profiles[known], hands, index.atlas.judge, kind)
    else:
        # The paper takes the nearest page, and has no measure of doubt.
        items, metric = index.ranking(method)
        best = nearest(to_device(items, kind), to_device(items[known], kind), 1, metric)[0][:, 0]
        odds = np.full(len(items), np.nan)
    best[known], odds[known] = np.arange(len(known)), np.inf
    table = _with_left_out(
        index.store,
        index.left_out,
        page=index.pages,
        label=np.where(odds < level, UNKNOWN, given[best]),
        confidence=expit(odds),
        given=np.isinf(odds),
        nearest_label=given[best],
        nearest_page=index.pages[known[best]],
    )
    return table.assign(label=table["label"].fillna(UNKNOWN), given=table["given"].eq(True))


def cluster(store: StoreLike, *, threshold: float = 0.5, device: str = "auto") -> pd.DataFrame:
    """Group the pages by hand, finding the number of hands too.

    Parameters
    ----------
    store : Store, path or URL
    threshold : float
        The chance, between 0 and 1, from which pages count as one hand.
    device : {"auto", "cpu", "cuda"}

    Returns
    -------
    DataFrame
        page, label, confidence (0 to 1) and note.
    """
    level, index = _level(threshold), open_index(store, device)
    found = cluster_pages(index.atlas.profiles, index.atlas.judge, level, choose_device(device).kind)
    columns = {"page": index.pages, "label": _names(found.groups), "confidence": expit(found.odds)}
    return _with_left_out(index.store, index.left_out, **columns)


def segment(
    store: StoreLike, pages: str | None = None, *, threshold: float = 0.5, device: str = "auto"
) -> pd.DataFrame:
    """Follow the hands through the pages in the store's order. A hand that returns keeps its label.

    Parameters
    ----------
    store : Store, path or URL
    pages : str, optional
        Only those in this folder, or matching this glob.
    threshold : float
        The chance, between 0 and 1, from which pages count as one hand.
    device : {"auto", "cpu", "cuda"}

    Returns
    -------
    DataFrame
        page, label, confidence, change, change_chance and note. Chances run from 0 to 1.
    """
    level, index = _level(threshold), open_index(store, device)
    names = [*index.pages.tolist(), *index.left_out]
    wanted = PageNames(names).choose(pages) if pages else set(names)
    numbers = [number for number, page in enumerate(index.pages.tolist()) if page in wanted]
    if not numbers:
        raise UsageError(f"No page with enough writing is in or matches {pages!r}. One of them is {index.pages[0]}.")
    found, changes = segment_pages(index.atlas.profiles[numbers], index.atlas.judge, level)
    table = _with_left_out(
        index.store,
        {page: reason for page, reason in index.left_out.items() if page in wanted},
        page=index.pages[numbers],
        label=_names(found.groups),
        confidence=expit(found.odds),
        change=np.diff(found.groups, prepend=0) != 0,
        change_chance=np.append(np.nan, expit(changes)),
    )
    return table.assign(change=table["change"].eq(True))


def _level(threshold: float) -> float:
    if not 0 < threshold < 1:
        raise UsageError(f"The threshold is a chance between 0 and 1, such as 0.5, not {threshold}.")
    return float(logit(threshold))


def _names(groups: np.ndarray) -> np.ndarray:
    return np.char.add("hand ", (groups + 1).astype(str))


def _with_left_out(store: Store, left_out: dict[str, str], **columns: np.ndarray) -> pd.DataFrame:
    pages = columns["page"].tolist()
    if left_out:
        wanted = {*pages, *left_out}
        pages = [page for page in store.pages() if page in wanted]
    table = pd.DataFrame(columns).set_index("page").reindex(pages)
    return table.assign(note=table.index.map(left_out.get).astype("string")).reset_index()
