"""Measures the writing in boxes on a store's pages, and gathers the examples that labels give of each hand."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import compress

import numpy as np

from gpustroke.collection.hands.lines import printed_pages
from gpustroke.errors import UsageError
from gpustroke.hands.within.boxes import MANY, MOSTLY, WrittenPage, part_inside
from gpustroke.hands.within.model import line_model
from gpustroke.hands.within.naming import Specimens, name_specimens
from gpustroke.hands.within.samples import Samples, Sums
from gpustroke.hands.within.table import describe_strips, stored_courses
from gpustroke.io.names import some_names
from gpustroke.io.read.labels import LabelRow, Labels
from gpustroke.io.store.reader import Store, has_image
from gpustroke.records import Scan

log = logging.getLogger("gpustroke")
Box = Sequence[float]
_LEAST_WRITING = 3  # letter heights of outline: less than one letter
_NAMES_SHOWN = 3


class LinedPage:
    """A page that has the table `lines`. Its pixels are read only for a box that its lines do not answer for."""

    def __init__(self, store: Store, name: str) -> None:
        self.store, self.name = store, name
        table = store.columns(name, "lines")
        self.lines, self.courses = Samples.of_table(table), stored_courses(table)

    def lines_in(self, box: Box | None, share: float = MOSTLY) -> np.ndarray:
        """Marks those of which this share lies in the box. No box is the whole page."""
        return np.array(
            [box is None or part_inside(course, np.array(box))[1] >= share for course in self.courses], bool
        )

    def owners(self, rows: Sequence[LabelRow]) -> np.ndarray:
        """For each line the last of the rows that holds it, or -1."""
        owners = np.full(len(self.lines), -1)
        for number, row in enumerate(rows):
            owners[self.lines_in(row.box)] = number
        return owners

    def specimen(self, box: Box | None, is_free: np.ndarray | bool = True) -> Specimens | None:
        """None where there is no writing. Of many lines, only those that are free count."""
        is_inside = self.lines_in(box)
        if box is None or is_inside.sum() >= MANY:
            samples, is_main = self.lines[is_inside & is_free], True
        else:
            strips, is_main = self._pixels.strips_in(np.array(box, float))
            table = describe_strips(strips)
            samples = Samples.of_table(table)[table["writing"] >= _LEAST_WRITING]
        if not len(samples):
            return None
        sums = Sums.stack([samples.summed()])
        return Specimens(sums, sums.ink if is_main or not len(self.lines) else np.median(self.lines.ink, axis=0)[None])

    @cached_property
    def _pixels(self) -> WrittenPage:
        record = self.store.record(self.name)
        if not has_image(record, "grey"):
            raise UsageError(
                f"The store holds no grey image of {self.name}, which a box of fewer than {MANY} lines needs. "
                "Analyze the pages into a new store, with the setting store.keep_image=true."
            )
        grey, preview, ink = (self.store.read_image(self.name, kind) for kind in ("grey", "preview", "ink"))
        return WrittenPage.of(
            Scan(grey, preview, record.preview_factor), ink, self.courses, record.stroke_width_px or 1
        )


@dataclass(frozen=True)
class NamedHands:
    """`hands` gives each example's place among the `names`, and `rows` the page and the row that it comes from.

    `printed` are the pages whose main text has no hand.
    """

    names: np.ndarray
    hands: np.ndarray
    examples: Specimens
    rows: list[tuple[str, LabelRow]]
    printed: set[str]

    @classmethod
    def of(cls, store: Store, labels: Labels, line_counts: dict[str, int | None]) -> "NamedHands | None":
        """None where no label holds writing."""
        examples, rows, empty = [], [], []
        for name, given in labels.by_page.items():
            if line_counts.get(name) is None or not any(row.is_known for row in given):
                continue
            page = LinedPage(store, name)
            owners = page.owners(given)
            for number, row in enumerate(given):
                if not row.is_known or any(covers(later.box, row.box) for later in given[number + 1 :]):
                    continue
                if example := page.specimen(row.box, owners == number):
                    examples.append(example)
                    rows.append((name, row))
                elif row.box:
                    empty.append(f"line {row.line} ({name})")
        if empty:
            log.warning("These boxes of the labels hold no writing: %s", some_names(empty, _NAMES_SHOWN))
        if not examples:
            return None
        names, hands = np.unique(np.array([row.label for _, row in rows], object), return_inverse=True)
        joined, printed = Specimens.join(examples), printed_pages(store)
        # A hand that the user has named is one, however much it looks like print.
        is_vouched = any(page in printed for page, _ in compress(rows, joined.is_main_text))
        return cls(names, hands, joined, rows, set() if is_vouched else printed)

    def is_print(self, page: str, specimen: Specimens) -> bool:
        """A note in the margin of a printed page is not."""
        return page in self.printed and bool(specimen.is_main_text.all())

    def likeliest(self, asked: Specimens) -> tuple[np.ndarray, np.ndarray]:
        """The place among the `names` of each one's likeliest hand, and the chance of that hand."""
        return name_specimens(asked, self.examples, self.hands, line_model())


def covers(outer: Box | None, inner: Box | None) -> bool:
    if outer is None or inner is None:
        return outer is None
    return outer[0] <= inner[0] and outer[1] <= inner[1] and outer[2] >= inner[2] and outer[3] >= inner[3]
