"""Labels files: which page, or which box on a page, has which label."""

import logging
import math
import re
import unicodedata
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from fnmatch import translate
from functools import cached_property
from operator import itemgetter
from os import PathLike

import numpy as np

from gpustroke.errors import UsageError
from gpustroke.io.read.spreadsheets import read_rows
from gpustroke.records import CORNERS

log = logging.getLogger("gpustroke")
# #N/A, #REF!, #NAME? and the like, also as a CSV has them in other languages or from LibreOffice.
_FORMULA_ERROR = re.compile(r"#([^\W\d]/[^\W\d]|NV|N\.A\.|[^\s\da-z]{3,}0?[!?])|Err:\d{3}")
# As other programs head a box.
_OTHER_BOXES = ("x y w h", "x y width height", "left top right bottom", "left top width height", "xmin ymin xmax ymax")


@dataclass(frozen=True)
class LabelRow:
    """An empty label takes back what earlier rows gave. `cells` has every column of the row."""

    line: int
    page: str
    label: str
    group: str
    box: tuple[float, ...] | None
    cells: Mapping[str, str]

    @property
    def is_known(self) -> bool:
        """Whether it names a class, which neither an empty label nor `unknown` does."""
        return spelling(self.label) not in ("", "unknown")


@dataclass(frozen=True)
class Labels:
    """For each page the rows that match it, in the file's order, and the rows that match no page."""

    by_page: Mapping[str, list[LabelRow]]
    unmatched: list[LabelRow]

    @property
    def rows(self) -> list[LabelRow]:
        return [row for rows in self.by_page.values() for row in rows]

    def of_page(self, page: str) -> LabelRow | None:
        """The last row without a box."""
        row = next((row for row in reversed(self.by_page.get(page, [])) if row.box is None), None)
        return row if row and row.label else None

    def group_of(self, page: str) -> str:
        """The last group that a row without a box gives, else the page."""
        return next((row.group for row in reversed(self.by_page.get(page, [])) if row.group and not row.box), page)

    def cell_of(self, page: str, column: str) -> str:
        """The last value that a row without a box gives in this column, or an empty text."""
        cells = (row.cells.get(column, "") for row in reversed(self.by_page.get(page, [])) if not row.box)
        return next(filter(None, cells), "")

    def at(self, page: str, x: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The label and the group of each point. The label is "" where there is none; the group is else the page."""
        labels, groups = np.full(len(x), "", object), np.full(len(x), page, object)
        for row in self.by_page.get(page, []):
            x0, y0, x1, y1 = row.box or (-np.inf, -np.inf, np.inf, np.inf)
            inside = (x >= x0) & (x <= x1) & (y >= y0) & (y <= y1)
            labels[inside] = row.label
            if row.group:
                groups[inside] = row.group
        return labels, groups

    def warnings(self) -> list[str]:
        return [f"Line {row.line} of the labels matches no page: {row.page}" for row in self.unmatched]


def read_label_rows(
    path: str | PathLike[str], required: Iterable[str] = ("page", "label"), quiet: bool = False
) -> list[LabelRow]:
    """Labels, and groups, that differ only in case or a closing full stop are one, spelled as it first stands.

    A formula's error counts as an empty cell and, unless it is `quiet`, is warned of.
    """
    spellings: dict[tuple[str, str], str] = {}
    errors: dict[tuple[str, str], list[str]] = defaultdict(list)
    rows = []
    for line, cells in read_rows(path, list(required)):
        for column, text in cells.items():
            if column not in ("page", *CORNERS) and _FORMULA_ERROR.fullmatch(text):
                cells[column] = ""
                errors[column, text].append(str(line))
        label, group = (
            spellings.setdefault((column, spelling(cells.get(column, ""))), cells.get(column, ""))
            for column in ("label", "group")
        )
        rows.append(LabelRow(line, cells["page"], label, group, _box(f"{path}, line {line}", cells), cells))
    if rows:
        _refuse_other_boxes(path, rows[0].cells)
    for (column, text), lines in () if quiet else errors.items():
        log.warning(
            "%s, line%s %s: %s is no %s, and counts as empty.",
            path,
            "s" * (len(lines) > 1),
            ", ".join(lines),
            text,
            column or "value",
        )
    return rows


def read_labels(path: str | PathLike[str], pages: Iterable[str], quiet: bool = False) -> Labels:
    """Unless it is `quiet`, it warns of each row that matches no page."""
    labels = match_rows(read_label_rows(path, quiet=quiet), pages)
    if not labels.by_page:
        first = f", such as {labels.unmatched[0].page!r}" if labels.unmatched else ""
        raise UsageError(
            f"No row of {path} names a page of the store{first}. `gpustroke export STORE pages` lists them."
        )
    for warning in () if quiet else labels.warnings():
        log.warning(warning)
    return labels


def match_rows(rows: Iterable[LabelRow], pages: Iterable[str]) -> Labels:
    names, by_page, unmatched = PageNames(pages), defaultdict(list), []
    for row in rows:
        try:
            found = names.match(row.page)
        except UsageError as error:
            raise UsageError(f"Line {row.line}: {error}") from None
        for page in found:
            by_page[page].append(row)
        if not found:
            unmatched.append(row)
    return Labels(dict(by_page), unmatched)


class PageNames:
    """Finds pages as a user names them. A glob is tried only on the names that begin as it does."""

    def __init__(self, pages: Iterable[str]) -> None:
        self._spellings: dict[str, list[str]] = defaultdict(list)
        for page in pages:
            self._spellings[_folded(page)].append(page)

    def match(self, pattern: str) -> list[str]:
        """The page of exactly this name; or else without regard to case and slashes; or else as a glob."""
        wanted = _folded(pattern).removeprefix("./")
        found = self._spellings.get(wanted, [])
        if pattern in found:
            return [pattern]
        if len(found) > 1:
            raise UsageError(f"{pattern!r} could be {' or '.join(found)}. Spell it exactly.")
        if found or not (wildcard := re.search(r"[*?[]", wanted)):
            return list(found)
        # A folder's own brackets, as in `Hours [fragment]/*`, are no part of the glob.
        in_folder = self._beginning(wanted[:-1]) if wanted.endswith("/*") else []
        names = in_folder or filter(re.compile(translate(wanted)).match, self._beginning(wanted[: wildcard.start()]))
        return [page for name in names for page in self._spellings[name]]

    def choose(self, pattern: str) -> set[str]:
        """The pages in the folder of that name, or else those that it matches."""
        inside = self._beginning(_folded(pattern).removeprefix("./").rstrip("/") + "/")
        return {page for name in inside for page in self._spellings[name]} or set(self.match(pattern))

    def choose_all(self, patterns: Iterable[str], noun: str = "page") -> set[str]:
        """Each pattern must choose something."""
        chosen = {pattern: self.choose(pattern) for pattern in patterns}
        if unmatched := [pattern for pattern, pages in chosen.items() if not pages]:
            raise UsageError(f"No {noun} matches {unmatched[0]!r}. `gpustroke export STORE pages` lists them.")
        return set().union(*chosen.values())

    @cached_property
    def _sorted(self) -> list[tuple[str, int]]:
        return sorted((name, place) for place, name in enumerate(self._spellings))

    def _beginning(self, prefix: str) -> list[str]:
        """The folded names that begin so, in the order of the pages."""
        if not prefix:
            return list(self._spellings)
        first, stop = (
            bisect(self._sorted, prefix, key=lambda entry: entry[0][: len(prefix)])
            for bisect in (bisect_left, bisect_right)
        )
        return [name for name, _ in sorted(self._sorted[first:stop], key=itemgetter(1))]


def spelling(label: str) -> str:
    """The same for labels that count as one."""
    return _folded(label).removesuffix(".")


def _folded(name: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", name).replace("\\", "/").casefold().split())


def _box(place: str, cells: Mapping[str, str]) -> tuple[float, ...] | None:
    # A space before three digits can only part the thousands.
    texts = [re.sub(r"(?<=\d) (?=\d{3}\b)", "", _folded(cells.get(corner, ""))) for corner in CORNERS]
    if not any(texts):
        return None
    _refuse_ambiguous(place, texts)
    try:
        x0, y0, x1, y1 = (float(text.replace(",", ".")) for text in texts)
    except ValueError:
        x0 = y0 = x1 = y1 = math.nan
    if not math.isfinite(x0 + y0 + x1 + y1):
        raise UsageError(f"{place}: a box needs four numbers x0, y0, x1, y1, not {texts}.")
    return min(x0, x1), min(y0, y1), max(x0, x1), max(y0, y1)


def _refuse_other_boxes(path: str | PathLike[str], columns: Iterable[str]) -> None:
    """Each row would else label its whole page."""
    headings = {re.sub("[ _]", "", column) for column in columns}
    for box in map(str.split, _OTHER_BOXES):
        if headings.issuperset(box) and headings.isdisjoint(CORNERS):
            raise UsageError(
                f"{path} has no columns x0, y0, x1 and y1, but {', '.join(box)}. "
                "Give the corners of each box under those four names, or take the columns out to mean whole pages."
            )


def _refuse_ambiguous(place: str, texts: list[str]) -> None:
    """1,200 and 1.200 may be a thousand or one, unless another corner shows the mark to be a decimal one."""
    for mark in ",.":
        marked = [(corner, text) for corner, text in zip(CORNERS, texts, strict=True) if mark in text]
        if marked and all(re.fullmatch(r"[1-9]\d?[,.]\d{3}", text) for _, text in marked):
            corner, text = marked[0]
            raise UsageError(
                f"{place}: {corner} is {text!r}, which could hold a thousands separator or a decimal mark. "
                "Write whole pixels, without separators."
            )
