"""The nearest initials in style, and other impressions of the same block."""

import logging
from collections.abc import Iterator
from functools import lru_cache
from os import PathLike, fspath
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from gpustroke.collection.initials.index import Initials
from gpustroke.collection.initials.measures import MOST_IN_A_MATRIX, Measure
from gpustroke.config import load_settings
from gpustroke.errors import ImageError, UsageError
from gpustroke.initials.finding import find_initials
from gpustroke.initials.page_layers import is_page_of_text
from gpustroke.initials.picture import has_ink, standard_picture
from gpustroke.initials.texture import texture_counts
from gpustroke.io.images import scan_from_array
from gpustroke.io.reading import read_source, source_frames
from gpustroke.io.store import StoreLike
from gpustroke.learning.retrieval import nearest
from gpustroke.records import Columns, Scan

log = logging.getLogger("gpustroke")
Image: TypeAlias = str | PathLike[str] | np.ndarray
_MOST_ROWS = 50_000_000
_SHORTLIST, _LONG_SHORTLIST, _ALIGNED = 96, 400, 12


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
    """The `top` matches of each initial of the store, or of those in `query`: an image, or a page of the store.

    By `style` the distance is that of `measure`. By `block` it is 1 less the correlation of the aligned impressions,
    and the column `same_block` tells which matches are verified.
    """
    if by not in ("style", "block") or top < 1:
        raise UsageError(f"Search by style or block, for at least one match; got {by!r} and {top}.")
    if by == "block" and measure != "texture":
        raise UsageError("A measure belongs to the search by style. Leave it out, or search by style.")
    initials = Initials(store)
    queries = _Queries(initials, query)
    top = min(top, len(initials) - (queries.rows is not None))
    if top * queries.count > _MOST_ROWS:
        raise UsageError(f"That would be more than {_MOST_ROWS:,} rows. Ask for fewer matches, or give a query.")
    found = (
        _by_block(queries, top)
        if by == "block"
        else _by_style(queries, top, Measure(initials, measure, workers, scheduler))
    )
    table = {name: np.repeat(column, top) for name, column in queries.names.items()}
    table |= initials.names(found.pop("match"), "match_") | {"rank": np.tile(np.arange(1, top + 1), queries.count)}
    return pd.DataFrame(table | found)


def read_image(image: Image) -> tuple[str, Scan]:
    """The name and the content of a file or an array."""
    if not isinstance(image, str | PathLike):
        return "array", scan_from_array(np.asarray(image))
    file, frame = _file_and_frame(image)
    try:
        frames = source_frames(file) or [0]
        if (frame is None and len(frames) > 1) or not 1 <= (number := 1 if frame is None else frame) <= len(frames):
            raise UsageError(f"Name one page of {file}, from {file}#1 to #{len(frames)}.")
        return Path(image).name, read_source(file, frames[number - 1])
    except ImageError as error:
        raise ImageError(f"{image}: {error}") from error


def _file_and_frame(image: str | PathLike[str]) -> tuple[str, int | None]:
    """`book.pdf#3` is a page of a file."""
    file, mark, frame = fspath(image).rpartition("#")
    return (file, int(frame)) if mark and frame.isdecimal() and not Path(image).exists() else (fspath(image), None)


class _Queries:
    """Either `rows` of the index, or `boxes` in a `grey` image from outside."""

    def __init__(self, initials: Initials, query: Image | None) -> None:
        self.initials, self.rows = initials, _stored_rows(initials, query)
        if self.rows is None:
            name, scan = read_image(query)  # type: ignore[arg-type]
            self.grey, self.boxes = scan.grey, _query_boxes(scan)
            self.pictures = [standard_picture(self.grey[y0 : y1 + 1, x0 : x1 + 1]) for x0, y0, x1, y1 in self.boxes]
            if not all(map(has_ink, self.pictures)):
                raise UsageError(f"The query {name} is blank.")
            self.names = {"query_page": np.full(len(self.boxes), name), "query_initial": np.arange(len(self.boxes))}
        else:
            self.names = initials.names(self.rows, "query_")
        self.count = len(self.names["query_page"])

    def table(self) -> Columns:
        """Of an outside image, described with the store's settings."""
        from gpustroke.initials.analysis import describe_initials

        stored = {key: value for key, value in self.initials.store.settings.items() if key.startswith("initials.")}
        return describe_initials(self.grey, self.boxes, load_settings(overrides=stored).initials)


def _stored_rows(initials: Initials, query: Image | None) -> np.ndarray | None:
    """None for an outside image. A page comes before a file of the same name, which `./` in front selects."""
    if query is None:
        return np.arange(len(initials))
    if not isinstance(query, str | PathLike):
        return None
    path, record = Path(query), initials.store.find_record(fspath(query))
    if record is None:
        if not Path(_file_and_frame(query)[0]).exists():
            raise UsageError(f"The query {query} is neither a file nor a page of the store.")
        return None
    if path.is_file() and path.resolve() != Path(record.source).resolve():
        log.warning("The query is the store's page %s. For the file of that name, write ./%s", query, query)
    if not len(rows := initials.rows_of(record.page)):
        raise UsageError(
            f"The page {record.page} has no initial, or only rejected ones. "
            "Cut one out and give that image as the query."
        )
    return rows


def _query_boxes(scan: Scan) -> np.ndarray:
    """The initials on a page of text. Any other image is one initial."""
    whole = np.array([[0, 0, scan.grey.shape[1] - 1, len(scan.grey) - 1]])
    if not is_page_of_text(scan.grey, scan.preview):
        return whole
    boxes = find_initials(scan.grey, scan.preview, load_settings().initials.min_lines)
    if not len(boxes):
        log.warning("The query looks like a page of text without an initial. All of it is taken for one.")
        return whole
    log.info("The query is a page, with initials at x0, y0, x1, y1 = %s", boxes.tolist())
    return boxes


def _by_style(queries: _Queries, top: int, measure: Measure) -> Columns:
    initials, rows = queries.initials, queries.rows
    if measure.is_on_graphs:
        matrix = _graph_matrix(queries, measure)
        found = nearest(matrix, np.arange(len(initials)), top, lambda distances, _: distances, rows)
    elif rows is not None:
        found = nearest(measure.vectors[rows], measure.vectors, top, measure.metric, rows)
    elif measure.name == "texture":
        vectors = initials.style_of(np.array([texture_counts(picture) for picture in queries.pictures]))
        found = nearest(vectors, measure.vectors, top)
    else:
        found = nearest(queries.table()["fourier"], measure.vectors, top, measure.metric)
    return {"match": found[0].ravel(), "distance": found[1].ravel()}


def _graph_matrix(queries: _Queries, measure: Measure) -> np.ndarray:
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


def _by_block(queries: _Queries, top: int) -> Columns:
    rows = np.array(list(_block_matches(queries, top))).reshape(-1, 4)
    is_same = rows[:, 3] > 0
    found: dict[str, Any] = {"match": rows[:, 0].astype(int), "distance": 1 - rows[:, 1], "same_block": is_same}
    return found | {"turn_deg": np.where(is_same, rows[:, 2], np.nan)}


def _block_matches(queries: _Queries, top: int) -> Iterator[tuple[float, ...]]:
    """For each query its `top` matches, best first: the row, the correlation, the turn and the verdict."""
    from tqdm import tqdm

    from gpustroke.initials.blocks import Impression

    initials, layouts = queries.initials, queries.initials.arrays["layout"]
    stored = lru_cache(512)(lambda row: Impression(initials.picture(row)))
    if queries.rows is None:
        pictures = iter(queries.pictures)
        own = initials.layout_of(np.array([Impression(picture).layout for picture in queries.pictures]))
    else:
        pictures, own = map(initials.picture, queries.rows), layouts[queries.rows]
    # The more initials there are, the more come near by chance.
    length = max(2 * top, int(np.clip(2 * np.sqrt(len(initials)), _SHORTLIST, _LONG_SHORTLIST)))
    shortlists = nearest(own, layouts, length, own=queries.rows)[0]
    for shortlist in tqdm(shortlists, unit="initial", delay=3, disable=None, leave=False) if top else ():
        impression = Impression(next(pictures))
        scores, poses = impression.poses(initials.arrays["sketch"][shortlist].view(np.int8))
        best = np.argsort(-scores, kind="stable")[: max(top, _ALIGNED)]
        aligned = [(shortlist[place], impression.align(stored(shortlist[place]), poses[place])) for place in best]
        for row, found in sorted(aligned, key=lambda pair: -pair[1].correlation)[:top]:
            yield row, found.correlation, found.turn, found.same_block
