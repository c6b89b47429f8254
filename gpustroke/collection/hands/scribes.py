"""Which hand wrote each page: a named one, one of those found, or the one that goes on from the page before."""

import numpy as np
import pandas as pd
from scipy.special import logit

from gpustroke.backend.arrays import to_device
from gpustroke.backend.devices import choose_device
from gpustroke.collection.hands.index import PRINT, HandIndex, open_index
from gpustroke.errors import UsageError
from gpustroke.hands.certainty import chance
from gpustroke.hands.grouping import LINKS, cluster_pages, identify_pages, segment_pages
from gpustroke.hands.profiles import PRINTED
from gpustroke.io.names import Location
from gpustroke.io.read.labels import Labels, PageNames, read_labels
from gpustroke.io.store.reader import StoreLike
from gpustroke.learning.neighbours import near_neighbours
from gpustroke.learning.retrieval import nearest

UNKNOWN = "unknown"


def labelled_pages(index: HandIndex, labels_file: Location) -> tuple[dict[int, str], Labels]:
    """The hands by the page's number in the index, and the whole file. `unknown` is no label."""
    pages = index.pages.tolist()
    labels = read_labels(labels_file, [*pages, *index.left_out])
    hands = {number: row.label for number, page in enumerate(pages) if (row := labels.of_page(page)) and row.is_known}
    if not hands:
        raise UsageError(f"{labels_file} gives a label to no whole page that has enough writing.")
    return hands, labels


def identify_whole_pages(store: StoreLike, labels: Location, threshold: float, device: str) -> pd.DataFrame:
    index = open_index(store, device)
    named, kind = labelled_pages(index, labels)[0], choose_device(device).kind
    known, given = np.array(list(named)), np.array(list(named.values()), object)
    is_print = np.zeros(len(index.pages), bool)
    if (method := index.choose_method(None)) == "strokes":
        atlas, hands = index.atlas, np.unique(given, return_inverse=True)[1]
        near = near_neighbours(atlas.vectors, atlas.vectors[known], LINKS, device=kind)[0]
        best, signs = identify_pages(atlas.profiles, known, hands, near, atlas.judge)
        # A hand that the user has named is one, however much it looks like print.
        printed = atlas.profiles.figures[:, PRINTED]
        written = 1 - np.maximum(printed - printed[known[best]], 0)
        confidence, is_print = chance(atlas.judge.odds("named", *signs), written), written < 0.5
    else:
        # The paper takes the nearest page, and has no measure of doubt.
        items, metric = index.ranking(method)
        best = nearest(to_device(items, kind), to_device(items[known], kind), 1, metric)[0][:, 0]
        confidence = np.full(len(items), np.nan)
    best[known], confidence[known], is_print[known] = np.arange(len(known)), 1, False
    numbers = np.flatnonzero(~is_print)
    best, confidence = best[numbers], confidence[numbers]
    table = _with_left_out(
        index,
        numbers,
        label=np.where(confidence < threshold, UNKNOWN, given[best]),
        confidence=confidence,
        given=confidence == 1,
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
        page, label, confidence (0.01 to 0.99) and note.
    """
    level, index = log_odds(threshold), open_index(store, device)
    atlas, numbers = index.atlas, np.flatnonzero(~index.atlas.profiles.is_print)
    if not len(numbers):
        return _with_left_out(index, numbers, label=_names(numbers), confidence=np.empty(0))
    found = cluster_pages(atlas.profiles[numbers], _near_within(index, numbers), atlas.judge, level)
    confidence = chance(atlas.judge.odds("belongs", *found.signs))
    return _with_left_out(index, numbers, label=_names(found.groups), confidence=confidence)


def segment_whole_pages(store: StoreLike, pages: str | None, threshold: float, device: str) -> pd.DataFrame:
    level, index = log_odds(threshold), open_index(store, device)
    wanted = np.isin(names := _all_names(index), list(PageNames(names.tolist()).choose(pages))) if pages else None
    numbers = np.arange(len(index.pages)) if wanted is None else np.flatnonzero(wanted[: len(index.pages)])
    if not len(numbers):
        raise UsageError(f"No page with enough writing is in or matches {pages!r}. One of them is {index.pages[0]}.")
    numbers = numbers[~index.atlas.profiles.is_print[numbers]]
    if not len(numbers):
        columns = {"label": _names(numbers), **dict.fromkeys(("confidence", "change", "change_chance"), np.empty(0))}
        return _with_left_out(index, numbers, wanted, **columns).assign(change=False)
    profiles, judge = index.atlas.profiles[numbers], index.atlas.judge
    if pages:
        # A codex has fewer hands than the store round it.
        vectors, judge = index.atlas.vectors[numbers], judge.among(profiles)
        near = near_neighbours(vectors, vectors, LINKS, np.arange(len(numbers)))[0]
    else:
        near = _near_within(index, numbers)
    found, changes = segment_pages(profiles, near, judge, level)
    table = _with_left_out(
        index,
        numbers,
        wanted,
        label=_names(found.groups),
        confidence=chance(judge.odds("belongs", *found.signs)),
        change=np.diff(found.groups, prepend=0) != 0,
        change_chance=np.append(np.nan, chance(judge.odds("change", *changes))),
    )
    return table.assign(change=table["change"].eq(True))


def log_odds(threshold: float) -> float:
    if not 0 < threshold < 1:
        raise UsageError(f"The threshold is a chance between 0 and 1, such as 0.5, not {threshold}.")
    return float(logit(threshold))


def _names(groups: np.ndarray) -> np.ndarray:
    return np.char.add("hand ", (groups + 1).astype(str))


def _near_within(index: HandIndex, numbers: np.ndarray) -> np.ndarray:
    """The near pages of each of these, counted within them, and -1 for any other."""
    places = np.full(len(index.pages), -1, np.int32)
    places[numbers] = np.arange(len(numbers))
    return places[index.atlas.near[numbers]]


def _all_names(index: HandIndex) -> np.ndarray:
    return np.append(index.pages, index.arrays["left_out"])


def _with_left_out(
    index: HandIndex, numbers: np.ndarray, wanted: np.ndarray | None = None, **columns: np.ndarray
) -> pd.DataFrame:
    """The `columns` of the pages with these numbers, and a note for each other one that is `wanted` of `_all_names`."""
    notes = np.append(np.full(len(index.pages), PRINT, object), index.arrays["reasons"])
    notes[numbers] = None
    rows = np.argsort(index.arrays["places"])
    rows = rows if wanted is None else rows[wanted[rows]]
    table = pd.DataFrame(columns, numbers).reindex(rows).reset_index(drop=True)
    table.insert(0, "page", _all_names(index)[rows])
    return table.assign(note=pd.array(notes[rows], "string"))
