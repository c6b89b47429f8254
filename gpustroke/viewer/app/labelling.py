"""From what a user has selected to saved labels and rejections."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from gpustroke.errors import UsageError
from gpustroke.io.edits.places import REJECTED, anchors, inside, item_rows, label_row, rows_taking_back
from gpustroke.io.stored_labels import QUESTIONS, check_question
from gpustroke.tables import declared_tables
from gpustroke.tables.declarations import Table
from gpustroke.viewer.app import items
from gpustroke.viewer.app.pages import StoredPage
from gpustroke.viewer.app.workspace import Workspace


@dataclass(frozen=True)
class Target:
    """A whole page, a `box` on it, or the item `number` of a `table`."""

    page: str
    box: tuple[float, ...] | None = None
    table: str | None = None
    number: int = 0
    tip: tuple[float, ...] | None = None

    @classmethod
    def parse(cls, given: Any) -> "Target":
        try:
            box = _numbers(given["box"], 4) if "box" in given and "table" not in given else None
            tip = _numbers([given["x"], given["y"]], 2) if "x" in given else None
            table, number = str(given["table"]) if "table" in given else None, int(given.get("number", 0))
            box = box and (min(box[::2]), min(box[1::2]), max(box[::2]), max(box[1::2]))
            return cls(str(given["page"]), box, table, number, tip)
        except (KeyError, TypeError, ValueError, AttributeError, OverflowError):
            raise UsageError("A selection names a page, and perhaps a box of four numbers or an item.") from None

    def row(self, page: StoredPage) -> int:
        return items.locate(page, self.table or "", self.number, self.tip)


def _numbers(values: Sequence[Any], count: int) -> tuple[float, ...]:
    numbers = np.array(values, float).reshape(count)
    if not np.isfinite(numbers).all():
        raise ValueError(values)
    return tuple(numbers.tolist())


def _by_page(space: Workspace, targets: Sequence[Target]) -> Iterator[tuple[StoredPage, list[Target]]]:
    if not targets:
        raise UsageError("Select something first.")
    pages = defaultdict(list)
    for target in targets:
        pages[target.page].append(target)
    return ((space.page(name), chosen) for name, chosen in pages.items())


def give_label(space: Workspace, question: str, label: str, group: str, targets: Sequence[Target]) -> str:
    """Returns the name of the change, by which it can be undone."""
    check_question(question)
    asking = [table.name for table in declared_tables().values() if table.question == question]
    rows = []
    for page, chosen in _by_page(space, targets):
        if any(t.table not in asking if t.table else t.box and question == "hand" for t in chosen):
            raise UsageError("A hand is named for whole pages, a tool also for endings, and a reader also for marks.")
        boxes: list[Any] = [target.box for target in chosen if target.table in (None, "hands")]
        if singles := [target for target in chosen if target.table not in (None, "hands")]:
            boxes += list(anchors(page.places(singles[0].table or ""), [target.row(page) for target in singles]))
        rows += [label_row(page.name, label, group, box) for box in boxes]
    return space.labels.add(question, rows)


def reject(space: Workspace, name: str, targets: Sequence[Target], is_wrong: bool) -> tuple[str, int]:
    """Reject the chosen finds, or restore them. Returns the name of the change, and their number."""
    if name not in (rejectable := _rejectable()):
        raise UsageError(f"Only {', '.join(rejectable)} can be rejected.")
    question = rejectable[name].rejection
    saved = space.store.edits.labels(question).by_page
    rows, count = [], 0
    for page, chosen in _by_page(space, targets):
        numbers = _numbers_meant(page, name, chosen)
        if is_wrong:
            rows += item_rows(page.name, page.places(name), numbers, REJECTED)
        else:
            is_rejected = items.verdicts(page, name)["rejected"]
            numbers = [number for number in numbers if is_rejected[number]]
            rows += rows_taking_back(saved.get(page.name, []), page.places(name), numbers)
        count += len(numbers)
    if not count:
        raise UsageError(f"The selection holds no {'' if is_wrong else 'rejected '}{name}.")
    return space.store.edits.add({question: rows}), count


def set_kind(space: Workspace, targets: Sequence[Target], kind: str) -> str:
    """Returns the name of the change."""
    table = _rejectable().get(next((target.table for target in targets if target.table), ""))
    if table is None or kind not in table.kinds:
        raise UsageError(f"The selection holds nothing whose kind can be {kind!r}.")
    rows = []
    for page, chosen in _by_page(space, targets):
        rows += item_rows(page.name, page.places(table.name), _numbers_meant(page, table.name, chosen), kind)
    return space.store.edits.add({table.correction: rows})


def _rejectable() -> dict[str, Table]:
    return {name: table for name, table in declared_tables().items() if table.is_rejectable}


def _numbers_meant(page: StoredPage, table: str, targets: Sequence[Target]) -> list[int]:
    numbers = {target.row(page) for target in targets if target.table == table}
    for box in (target.box for target in targets if target.box):
        numbers.update(np.flatnonzero(inside(page.places(table), box)).tolist())
    return sorted(numbers)


def overview(space: Workspace) -> dict[str, Any]:
    """For each question its names, each with the number of whole pages and of boxes that have it."""
    found: dict[str, Any] = {}
    for question in QUESTIONS:
        names: dict[str, dict[str, int]] = defaultdict(lambda: {"pages": 0, "boxes": 0})
        for row in (row for row in space.labels.labels(question).rows if row.label):
            names[row.label]["boxes" if row.box else "pages"] += 1
        found[question] = [{"label": name, **names[name]} for name in sorted(names, key=str.casefold)]
    rejected = {
        name: sum(bool(row.label) for row in space.store.edits.labels(table.rejection).rows)
        for name, table in _rejectable().items()
    }
    return {"names": found, "rejected": rejected}
