"""What a search asks about: initials of the store, or those in an image from outside."""

import logging
from os import PathLike, fspath
from pathlib import Path
from typing import TypeAlias

import numpy as np

from gpustroke.collection.initials.index import Initials
from gpustroke.collection.known_scans import page_made_from
from gpustroke.config import load_settings
from gpustroke.errors import UsageError
from gpustroke.initials.finding import find_initials, map_text_page
from gpustroke.initials.picture import has_ink, standard_picture
from gpustroke.io.read.images import scan_from_array
from gpustroke.io.read.reading import read_named, split_frame
from gpustroke.learning.retrieval import Metric, cosine, nearest
from gpustroke.records import Columns, Scan

log = logging.getLogger("gpustroke")
Image: TypeAlias = str | PathLike[str] | np.ndarray


def read_image(image: Image) -> tuple[str, Scan]:
    """The name and the content of a file or an array."""
    if not isinstance(image, str | PathLike):
        return "array", scan_from_array(np.asarray(image))
    return read_named(fspath(image))


class Queries:
    """Either `rows` of the index, or `boxes` in a `grey` image from outside."""

    def __init__(self, initials: Initials, query: Image | None) -> None:
        self.initials, self.rows = initials, _stored_rows(initials, query)
        if self.rows is None:
            name, scan = read_image(query)  # type: ignore[arg-type]
            if isinstance(query, str | PathLike) and initials.store.find_record(name):
                name = fspath(query)  # so that the stored page of that name does not seem to match itself
            self.grey, self.boxes = scan.grey, _query_boxes(scan)
            self.pictures = [standard_picture(self.grey[y0 : y1 + 1, x0 : x1 + 1]) for x0, y0, x1, y1 in self.boxes]
            if not all(map(has_ink, self.pictures)):
                raise UsageError(f"The query {name} is blank.")
            self.names = {"query_page": np.full(len(self.boxes), name), "query_initial": np.arange(len(self.boxes))}
        else:
            self.names = initials.names(self.rows, "query_")
        self.count = len(self.names["query_page"])

    def nearest(
        self, vectors: np.ndarray, items: np.ndarray, top: int, metric: Metric = cosine
    ) -> tuple[np.ndarray, np.ndarray]:
        """(queries, top): the rows and distances of the nearest initials on other pages, and -1 once those run out."""
        if self.rows is None:
            return nearest(vectors, items, top, metric)
        pages, shape = self.initials.arrays["page"], (self.count, min(top, len(items) - 1))
        matches, distances = np.empty(shape, np.int64), np.empty(shape, np.float32)
        mates = np.bincount(pages)[pages[self.rows]] - 1
        # In groups, so that one crowded page does not lengthen the search for all.
        for count in np.unique(mates):
            some = np.flatnonzero(mates == count)
            found, far = nearest(vectors[some], items, top + int(count), metric, self.rows[some])
            found[pages[found] == pages[self.rows[some], None]] = -1
            kept = np.argsort(found < 0, axis=1, kind="stable")[:, :top]
            matches[some], distances[some] = (np.take_along_axis(each, kept, axis=1) for each in (found, far))
        return matches, distances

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
        if not Path(split_frame(fspath(query))[0]).exists():
            raise UsageError(f"The query {query} is neither a file nor a page of the store.")
        if not (page := page_made_from(fspath(query), initials.store, initials.arrays["pages"])):
            return None
        record = initials.store.record(page)
    elif path.is_file() and path.resolve() != Path(record.source).resolve():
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
    maps = map_text_page(scan)
    if maps is None:
        return whole
    boxes = find_initials(maps, load_settings().initials.min_lines)
    if not len(boxes):
        log.warning("The query looks like a page of text without an initial. All of it is taken for one.")
        return whole
    log.info("The query is a page, with initials at x0, y0, x1, y1 = %s", boxes.tolist())
    return boxes
