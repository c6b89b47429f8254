"""How far a store has come."""

from collections import Counter
from dataclasses import dataclass, field

from gpustroke.io.names import natural_key
from gpustroke.io.store import StoreLike, open_store


@dataclass
class Status:
    """Pages by status, rows by table, and the cause of each failure by page."""

    pages: Counter[str] = field(default_factory=Counter)
    rows: Counter[str] = field(default_factory=Counter)
    failures: dict[str, str] = field(default_factory=dict)

    def __str__(self) -> str:
        counts = ", ".join(f"{self.pages[status]:,} {status}" for status in ("done", "blank", "failed"))
        rows = ", ".join(f"{count:,} {table}" for table, count in self.rows.items())
        return f"{self.pages.total():,} pages: {counts}" + (f"\n{rows}" if rows else "")


def status(store: StoreLike) -> Status:
    result = Status()
    for record in open_store(store).records():
        result.pages[record.status] += 1
        result.rows.update(record.rows)
        if record.error:
            result.failures[record.page] = record.error
    result.failures = dict(sorted(result.failures.items(), key=lambda item: natural_key(item[0])))
    return result
