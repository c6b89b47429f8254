"""How well the labelled hands find each other, beside what the look of the images alone would score."""

import logging
from collections.abc import Iterator
from typing import Any

import numpy as np

from gpustroke.backend.arrays import Array, to_device, to_host
from gpustroke.backend.devices import choose_device
from gpustroke.collection.hands.index import TOO_LITTLE, open_index
from gpustroke.collection.hands.scribes import labelled_pages
from gpustroke.errors import UsageError
from gpustroke.io.names import Location, natural_key
from gpustroke.io.read.labels import Labels
from gpustroke.io.store.reader import StoreLike
from gpustroke.learning.retrieval import Metric, distance_blocks, rank_matches, retrieval_scores

log = logging.getLogger("gpustroke")


def evaluate(
    store: StoreLike,
    labels: Location,
    by: str | None = None,
    *,
    method: str | None = None,
    device: str = "auto",
) -> dict[str, Any]:
    """Let each labelled page search the other labelled pages, less those of its own group.

    Parameters
    ----------
    store : Store, path or URL
    labels : path
        A labels file.
    by : str, optional
        A column of the labels, for each of whose values the scores are given too.
    method : {"strokes", "zipf", "zipf-slope", "haralick", "colour"}, optional
        Else the store's own.
    device : {"auto", "cpu", "cuda"}

    Returns
    -------
    dict
        `queries`, and `top1`, `top5`, `top10` and `map` as shares; the same under `baseline` for colour and size alone;
        and both under `by`.
    """
    index = open_index(store, device)
    method, kind = index.choose_method(method), choose_device(device).kind
    named, file = labelled_pages(index, labels)
    if any(row.box for row in file.rows):
        log.warning("Whole pages are evaluated, so the labels with a box are not used.")
    pages, hands = index.pages[list(named)].tolist(), np.array(list(named.values()))
    values = _cells(file, pages, by) if by else np.array([], str)
    groups = np.unique([file.group_of(page) for page in pages], return_inverse=True)[1]

    def rank(name: str) -> np.ndarray:
        items, metric = index.ranking(name)
        return np.stack(rank_matches(_across_groups(to_device(items[list(named)], kind), metric, groups), hands))

    found, baseline = rank(method), rank("colour")

    def scores(asked: np.ndarray | slice) -> dict[str, Any]:
        return retrieval_scores(*found[:, asked]) | {"baseline": retrieval_scores(*baseline[:, asked])}

    if np.isnan(found).all():
        raise UsageError("No label has two pages with enough writing, outside one group, that could find each other.")
    index.report_left_out()
    return {
        "method": method,
        "pages": len(named),
        "hands": len(set(hands)),
        "too_little_writing": [page for page, reason in index.left_out.items() if reason == TOO_LITTLE],
        **scores(slice(None)),
        "by": {value: scores(values == value) for value in sorted(set(values.tolist()), key=natural_key)},
    }


def _cells(labels: Labels, pages: list[str], column: str) -> np.ndarray:
    """Values that differ only in letter case are one."""
    name = column.strip().casefold()
    spellings: dict[str, str] = {}
    if name not in (columns := labels.by_page[pages[0]][0].cells):
        raise UsageError(f"The labels have no column {column!r}; they have {', '.join(columns)}.")
    cells = (labels.cell_of(page, name) for page in pages)
    return np.array([spellings.setdefault(cell.casefold(), cell) for cell in cells])


def _across_groups(items: Array, metric: Metric, groups: np.ndarray) -> Iterator[tuple[slice, np.ndarray]]:
    for rows, block in distance_blocks(items, items, metric):
        yield rows, np.where(groups[rows, None] == groups, np.inf, to_host(block))
