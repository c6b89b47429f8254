"""The `--boxes` file: a box around each letter, and perhaps its label."""

from collections.abc import Iterable
from dataclasses import dataclass
from os import PathLike

import numpy as np

from gpustroke.errors import UsageError
from gpustroke.io.read.labels import match_rows, read_label_rows


@dataclass(frozen=True)
class PageBoxes:
    """(letters, 4) x0, y0, x1, y1 in the file's order, and their labels, which may be empty."""

    boxes: np.ndarray
    labels: np.ndarray


@dataclass(frozen=True)
class LetterBoxes:
    """`warnings` names the pages of the file that are not among those given."""

    by_page: dict[str, PageBoxes]
    warnings: list[str]

    def of_page(self, page: str) -> PageBoxes:
        return self.by_page.get(page, PageBoxes(np.empty((0, 4)), np.empty(0, str)))


def read_boxes(path: str | PathLike[str], pages: Iterable[str]) -> LetterBoxes:
    """Pages are matched as in a labels file. Labels keep their case, as `A` and `a` are two letters."""
    rows = read_label_rows(path, ("page", "x0", "y0", "x1", "y1"))
    if not rows:
        raise UsageError(f"{path} has no boxes below its header. Add a row for each letter.")
    for row in rows:
        if row.box is None or not row.page:
            raise UsageError(f"{path}, line {row.line}: a letter needs a page and x0, y0, x1, y1. Fill them in.")
    matched = match_rows(rows, pages)
    if not matched.by_page:
        raise UsageError(
            f"No row of {path} names one of the pages, such as {rows[0].page!r}. "
            "A page is named by its path below the input folder, with its extension."
        )
    by_page = {
        page: PageBoxes(np.array([row.box for row in own]), np.array([row.cells.get("label", "") for row in own]))
        for page, own in matched.by_page.items()
    }
    missing = dict.fromkeys(row.page for row in matched.unmatched)
    return LetterBoxes(by_page, [f"{path} has boxes for {page}, which matches no page." for page in missing])
