"""The store that a report is about, and the bounded sample of it that the figures are drawn from."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from operator import attrgetter
from typing import TypeVar

import pandas as pd

from gpustroke.errors import StoreError, UsageError
from gpustroke.io.read.labels import PageNames
from gpustroke.io.store.page_record import PageRecord
from gpustroke.io.store.reader import Store
from gpustroke.records import Curves, flat_columns
from gpustroke.tables import declared_tables
from gpustroke.viewer.app import images
from gpustroke.viewer.app.pages import StoredPage
from gpustroke.viewer.report.content import counted
from gpustroke.viewer.sampling import spread

SAMPLED_PAGES = 200
Picture = TypeVar("Picture")


class Subject:
    """`records` are in the store's order. `counts` has each page's rows by table as corrected, and `totals` their sums.

    `damaged` gathers the pages whose images could not be read.
    """

    def __init__(self, store: Store) -> None:
        self.store, self.corrections = store, store.corrections()
        self.records = {record.page: record for record in sorted(store.comparable_records(), key=attrgetter("order"))}
        if not self.records:
            raise UsageError("The store has no pages yet. `gpustroke analyze` adds them.")
        self.counts = {page: self.corrections.rows(page, record.rows) for page, record in self.records.items()}
        self.totals, self.rejected, self.drawn, self.rekinded = (Counter[str]() for _ in range(4))
        for page, counts in self.counts.items():
            self.totals.update(counts)
            for table, finds in self.corrections.edited(page, counts).items():
                self.rejected += Counter({table: int(finds.rejected.sum())})
                self.drawn += Counter({table: len(finds.drawn)})
                if (declared := declared_tables()[table]).kinds:
                    found = store.columns(page, table, [declared.kind_column])[declared.kind_column]
                    is_changed = (finds.kinds[: len(found)] != found) & ~finds.rejected[: len(found)]
                    self.rekinded += Counter({table: int(is_changed.sum())})
        self.damaged: set[str] = set()

    def having(self, table: str) -> list[PageRecord]:
        """The pages that were analyzed for it, whether or not anything was found."""
        return [self.records[page] for page, counts in self.counts.items() if table in counts]

    def sampled(self, table: str) -> list[str]:
        return spread(self.with_rows(table), SAMPLED_PAGES)

    def with_rows(self, table: str) -> list[str]:
        return [page for page, counts in self.counts.items() if counts.get(table)]

    def sample(self, table: str, columns: Sequence[str] | None = None) -> pd.DataFrame:
        return self.rows(table, self.sampled(table), columns)

    def rows(self, table: str, pages: Iterable[str], columns: Sequence[str] | None = None) -> pd.DataFrame:
        """As corrected."""
        frames = []
        for page in pages:
            found = flat_columns(self.corrections.columns(page, table, columns))
            frames.append(pd.DataFrame({"page": page, **found}))
        return pd.concat(frames, ignore_index=True) if frames else pd.DataFrame()

    def scope(self, table: str) -> str:
        """The pages of `sample`, in words."""
        if (count := len(self.with_rows(table))) > SAMPLED_PAGES:
            return f"{counted(SAMPLED_PAGES, 'page')} taken at even steps from {count:,}"
        return counted(count, "page")

    def share(self, table: str, count: int) -> str:
        """So many rows of `sample`, in words that call them a sample only if they are one."""
        rows = counted(count, table[:-1])
        return f"a sample of {rows}, on {self.scope(table)}" if len(self.with_rows(table)) > SAMPLED_PAGES else rows

    def simulation_note(self, pages: Iterable[str]) -> str:
        are_simulated = [self.records[page].simulated for page in pages]
        if not any(are_simulated):
            return ""
        return "Simulated data." if all(are_simulated) else "Partly simulated data."

    def named(self, page: str) -> str:
        """For the caption of a crop."""
        return page + " (simulated)" * self.records[page].simulated

    def pictured(self, patterns: Iterable[str], most: int) -> list[PageRecord]:
        """The pages that the names, globs or folders match, or else some from all through the collection."""
        analyzed = [page for page, record in self.records.items() if record.analyses]
        if chosen := PageNames(analyzed).choose_all(patterns, "analyzed page"):
            return [self.records[page] for page in analyzed if page in chosen]
        return [self.records[page] for page in spread([p for p in analyzed if self.records[p].status == "done"], most)]

    def crop(self, page: str, box: Sequence[float], side: int, lines: Curves | None = None) -> bytes | None:
        """A JPEG whose longer side is `side`."""
        return self.unless_damaged(
            page, lambda: images.crop(StoredPage.of(self.store, self.records[page]), box, lines, side)
        )

    def unless_damaged(self, page: str, draw: Callable[[], Picture]) -> Picture | None:
        """A damaged image costs the report that page's pictures, and no more."""
        try:
            return draw()
        except StoreError:
            self.damaged.add(page)
            return None
