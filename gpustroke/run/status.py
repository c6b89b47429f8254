"""How far a store has come, and which of its pages deserve a look."""

import time
from collections import Counter
from dataclasses import dataclass, field
from datetime import timedelta

from gpustroke.io.names import natural_key
from gpustroke.io.store.lease import RunState, read_run_state, unfinished
from gpustroke.io.store.page_record import PageRecord
from gpustroke.io.store.reader import StoreLike, open_store

_MOST_INK, _THINNEST_STROKE, _MOST_KNOTS = 0.45, 2.0, 4.0
_SUSPECTS_SHOWN = 10


@dataclass
class Status:
    """Pages by status, rows by table, and by page the cause of each failure and the reason for each suspicion.

    `rows` are those that the tables give: without the `rejected` ones, and with those that users have `drawn` in.
    `run` is the run that is going on, or one that was killed, and `unfinished` says so if the last one did not come to
    its end. `outdated` counts the pages of an earlier method.
    """

    pages: Counter[str] = field(default_factory=Counter)
    rows: Counter[str] = field(default_factory=Counter)
    failures: dict[str, str] = field(default_factory=dict)
    suspects: dict[str, str] = field(default_factory=dict)
    run: RunState | None = None
    outdated: int = 0
    rejected: Counter[str] = field(default_factory=Counter)
    drawn: Counter[str] = field(default_factory=Counter)
    unfinished: str | None = None

    @property
    def seconds_left(self) -> float | None:
        if not (self.run and self.run.is_alive and self.run.finished):
            return None
        pace = (self.run.renewed - self.run.started) / self.run.finished
        return max(0, pace * (self.run.pending - self.run.finished) - (time.time() - self.run.renewed))

    def __str__(self) -> str:
        counts = ", ".join(f"{self.pages[status]:,} {status}" for status in ("done", "blank", "failed"))
        lines = [
            f"{self.pages.total():,} pages: {counts}",
            _listed(self.rows),
            _listed(+self.rejected, "Rejected, and not counted: "),
            _listed(+self.drawn, "Drawn in, and counted: "),
        ]
        if self.run and self.run.is_alive:
            left = "" if self.seconds_left is None else f", about {timedelta(seconds=round(self.seconds_left))} left"
            lines.append(
                f"A run on {self.run.host} has done {self.run.finished:,} of {self.run.pending:,} pages{left}."
            )
        lines.append(self.unfinished or "")
        if self.outdated:
            lines.append(f"An earlier method analyzed {self.outdated:,} pages. `analyze --upgrade` redoes them.")
        if self.suspects:
            lines.append(f"{len(self.suspects):,} pages look suspect:")
            lines += [f"  {page}: {reason}" for page, reason in list(self.suspects.items())[:_SUSPECTS_SHOWN]]
            lines += ["  and more (`gpustroke status --suspect` lists all)"] * (len(self.suspects) > _SUSPECTS_SHOWN)
        return "\n".join(filter(None, lines))


def _listed(rows: Counter[str], lead: str = "") -> str:
    return lead + ", ".join(f"{count:,} {table}" for table, count in rows.items()) if rows else ""


def status(store: StoreLike) -> Status:
    """Tell how far a store has come.

    Parameters
    ----------
    store : Store, path or URL

    Returns
    -------
    Status
        With `pages`, `rows`, `rejected`, `drawn`, `failures`, `suspects`, `run` and `unfinished`.
    """
    store = open_store(store)
    result, corrections = Status(run=read_run_state(store), unfinished=unfinished(store)), store.corrections()
    for record in store.records():
        result.pages[record.status] += 1
        rows = record.rows if record.has_results else {}
        result.rows.update(corrections.rows(record.page, rows))
        for table, finds in corrections.edited(record.page, rows).items():
            result.rejected[table] += int(finds.rejected.sum())
            result.drawn[table] += len(finds.drawn)
        result.outdated += record.is_outdated
        if record.error:
            result.failures[record.page] = record.error
        elif reason := suspicion(record):
            result.suspects[record.page] = reason
    for name in ("failures", "suspects"):
        setattr(result, name, dict(sorted(getattr(result, name).items(), key=lambda item: natural_key(item[0]))))
    return result


def suspicion(record: PageRecord) -> str | None:
    """Why a page's results may be wrong, judged by its record alone."""
    rows = record.rows
    if (record.ink_share or 0) > _MOST_INK:
        return f"{record.ink_share:.0%} of it is ink, as in a picture or a negative"
    if (record.stroke_width_px or _THINNEST_STROKE) < _THINNEST_STROKE:
        return f"its strokes are {record.stroke_width_px} px wide, too thin for their shapes to show"
    if rows.get("knots", 0) > max(100, _MOST_KNOTS * rows.get("endings", 0)):
        return f"it has {rows['knots']:,} knots for {rows['endings']:,} endings, as grain or a halftone has"
    if record.status == "done" and rows.get("endings") == 0:
        return "it has ink, but no stroke endings"
    return record.note
