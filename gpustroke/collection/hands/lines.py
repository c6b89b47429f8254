"""The lines of a store's pages, shared out among hands."""

import logging
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from gpustroke.collection.hands.index import PRINT, open_index
from gpustroke.errors import UsageError
from gpustroke.hands.certainty import LEAST_CHANCE, MOST_CHANCE
from gpustroke.hands.within.linking import link_parts
from gpustroke.hands.within.model import line_model
from gpustroke.hands.within.parting import part_page
from gpustroke.hands.within.samples import Samples, Sums
from gpustroke.io.names import some_names
from gpustroke.io.read.labels import PageNames
from gpustroke.io.store.indexes import Arrays, load_index
from gpustroke.io.store.reader import Store
from gpustroke.records import CORNERS, box_corners

log = logging.getLogger("gpustroke")
FORMAT_VERSION = 2
_NAMES_SHOWN = 3


@dataclass(frozen=True)
class PartedPages:
    """Pages in the store's order, the parts that one hand wrote of each, and their lines.

    Attributes
    ----------
    pages, printed, unlined : (n,) str
        The pages that have written lines, those whose main text is print, and the others.
    part_pages, part_sums, part_hands, part_chances : (parts, ...)
        For each part its page's number, its `Sums`, its hand, and the chance of that hand.
    line_parts, line_boxes, line_chances : (lines, ...)
        For each line its part, its x0, y0, x1, y1, and the chance of that part.
    """

    pages: np.ndarray
    printed: np.ndarray
    unlined: np.ndarray
    part_pages: np.ndarray
    part_sums: np.ndarray
    part_hands: np.ndarray
    part_chances: np.ndarray
    line_parts: np.ndarray
    line_boxes: np.ndarray
    line_chances: np.ndarray

    @cached_property
    def line_pages(self) -> np.ndarray:
        return self.part_pages[self.line_parts]

    def lines_of(self, page: str) -> slice:
        found = np.flatnonzero(self.pages == page)
        return slice(*np.searchsorted(self.line_pages, [found[0], found[0] + 1])) if len(found) else slice(0)

    def table(self, lines: slice = slice(None)) -> pd.DataFrame:
        """Of whole pages: each line's place, its hand as found without labels, and the chance of that."""
        pages, parts = self.line_pages[lines], self.line_parts[lines]
        names = pd.Index([f"hand {number + 1}" for number in range(self.part_hands.max() + 1)])
        return pd.DataFrame(
            {
                "page": pd.Index(self.pages).take(pages),
                "line": np.arange(len(pages)) - np.searchsorted(pages, pages),
                **dict(zip(CORNERS, self.line_boxes[lines].T, strict=True)),
                "label": names.take(self.part_hands[parts]),
                "confidence": stated(self.line_chances[lines] * self.part_chances[parts]),
            }
        )

    def report_left_out(self) -> None:
        for reason, pages in ((PRINT, self.printed), ("no lines of writing", self.unlined)):
            if len(pages):
                log.warning("Left out, %s: %s", reason, some_names(pages.tolist(), _NAMES_SHOWN))


def stated(chances: np.ndarray) -> np.ndarray:
    return chances.astype(float).clip(LEAST_CHANCE, MOST_CHANCE)


def segment_lines(store: Store, pages: str | None, level: float) -> pd.DataFrame:
    parted = parted_pages(store, pages, level)
    parted.report_left_out()
    hands = parted.part_hands[parted.line_parts]
    return parted.table().assign(change=np.diff(hands, prepend=hands[0]) != 0)


def parted_pages(store: Store, pages: str | None = None, level: float = 0) -> PartedPages:
    """Of the pages in a folder or matching a glob. The usual answer, for all pages, is kept in the store."""
    if pages or level:
        return PartedPages(**_build(store, pages, level))
    version = FORMAT_VERSION << 32 | line_model().checksum
    return PartedPages(**load_index(store, "lines", version, lambda: _build(store, None, level)))


def analyzed_pages(store: Store) -> dict[str, int | None]:
    """Each page's count of lines, in the store's order. None for a page that was not analyzed for them."""
    entries, has_hands = [], False
    for record in store.comparable_records():
        entries.append((record.order, record.page, record.rows.get("lines")))
        has_hands |= "hands" in record.rows
    counts = {page: count for _, page, count in sorted(entries)}
    if any(count is not None for count in counts.values()):
        return counts
    if has_hands:
        raise UsageError(
            "An earlier version analyzed this store, and kept nothing about single lines. "
            "Run the same analysis again with `analyses='hands'` and `upgrade=True`."
        )
    raise UsageError("No page of the store was analyzed for hands. Analyze them with `analyses='hands'`.")


def printed_pages(store: Store) -> set[str]:
    try:
        index = open_index(store, "cpu")
    except UsageError:  # No page has enough writing to be judged as a whole.
        return set()
    return set(index.pages[index.atlas.profiles.is_print].tolist())


def _build(store: Store, pattern: str | None, level: float) -> Arrays:
    counts = analyzed_pages(store)
    wanted = PageNames(counts).choose(pattern) if pattern else counts.keys()
    printed = printed_pages(store) & set(wanted)
    pages = [page for page, count in counts.items() if count and page in wanted and page not in printed]
    if not pages:
        where = f"in or matching {pattern!r}" if pattern else "of the store"
        raise UsageError(f"No page {where} has lines of handwriting. `gpustroke export STORE pages` lists the pages.")
    sums, parts, boxes, chances, turns, first = [], [], [], [], [], 0
    for page in pages:
        lines = store.columns(page, "lines")
        found = part_page(Samples.of_table(lines), line_model(), level)
        sums.append(found.sums.columns.astype(np.float32))
        parts.append((first + found.numbers).astype(np.int32))
        turns.append(parts[-1][[0, -1]])
        boxes.append(box_corners(lines))
        chances.append(found.chances.astype(np.float32))
        first += len(sums[-1])
    part_pages, part_sums = (
        np.repeat(np.arange(len(pages), dtype=np.int32), [len(each) for each in sums]),
        np.vstack(sums),
    )
    hands, sure = link_parts(Sums(part_sums), part_pages, np.array(turns), line_model(), level)
    unlined = [page for page, count in counts.items() if not count and page in wanted and page not in printed]
    return vars(
        PartedPages(
            np.array(pages, str),
            np.array([page for page in counts if page in printed], str),
            np.array(unlined, str),
            part_pages,
            part_sums,
            hands,
            sure,
            np.concatenate(parts),
            np.vstack(boxes),
            np.concatenate(chances),
        )
    )
