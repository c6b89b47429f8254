"""From what a user has selected to saved labels and rejections."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from gpustroke.errors import UsageError
from gpustroke.io.edits.corrections import centres
from gpustroke.io.read.labels import LabelRow
from gpustroke.io.stored_labels import QUESTIONS, REJECTED, REJECTIONS, label_row
from gpustroke.viewer.app import items
from gpustroke.viewer.app.pages import StoredPage
from gpustroke.viewer.app.workspace import Workspace

_LEAST_REACH = 0.02  # px, twice the rounding of a saved box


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


def anchors(page: StoredPage, table: str, numbers: Sequence[int]) -> np.ndarray:
    """For each item a box that holds its tip or centre and no other's, with room for it to move a little."""
    from scipy.spatial import KDTree

    columns = page.table(table)
    points = np.column_stack(centres(columns)).astype(float)
    room = (
        columns["width_px"]
        if table == "endings"
        else np.maximum(*(columns[f"{a}1"] - columns[f"{a}0"] for a in "xy")) / 4
    )
    apart = KDTree(points).query(points[numbers], [2], p=np.inf)[0][:, 0]
    half = np.maximum(np.fmin(room[numbers], 0.49 * apart), _LEAST_REACH)[:, None]
    return np.hstack([points[numbers] - half, points[numbers] + half])


def give_label(space: Workspace, question: str, label: str, group: str, targets: Sequence[Target]) -> str:
    """Returns the name of the change, by which it can be undone."""
    if question not in QUESTIONS:
        raise UsageError(f"A label names the {' or '.join(QUESTIONS)}, not {question!r}.")
    rows = []
    for page, chosen in _by_page(space, targets):
        if any(items.QUESTION_OF.get(t.table) != question if t.table else t.box and question == "hand" for t in chosen):
            raise UsageError("A hand is named for whole pages, a tool also for endings, and a reader also for marks.")
        boxes: list[Any] = [target.box for target in chosen if target.table in (None, "hands")]
        if singles := [target for target in chosen if target.table not in (None, "hands")]:
            boxes += list(anchors(page, singles[0].table or "", [target.row(page) for target in singles]))
        rows += [label_row(page.name, label, group, box) for box in boxes]
    return space.labels.add(question, rows)


def reject(space: Workspace, table: str, targets: Sequence[Target], is_wrong: bool) -> tuple[str | None, int]:
    """Reject the chosen finds, or restore them. Returns the change, if it can be undone, and their number."""
    if table not in (*REJECTIONS, "marks"):
        raise UsageError("Endings, marks and initials can be rejected.")
    chosen = [(page, _numbers_meant(page, table, each)) for page, each in _by_page(space, targets)]
    if not is_wrong:
        chosen = [(page, _rejected(space, page, table, numbers)) for page, numbers in chosen]
    if not (count := sum(len(numbers) for _, numbers in chosen)):
        raise UsageError(f"The selection holds no {'' if is_wrong else 'rejected '}{table}.")
    if table == "marks":
        correct_marks(space, chosen, REJECTED if is_wrong else None)
        return None, count
    rows = [row for page, numbers in chosen if numbers for row in _rejections(space, page, table, numbers, is_wrong)]
    return space.labels.add(REJECTIONS[table], rows), count


def _numbers_meant(page: StoredPage, table: str, targets: Sequence[Target]) -> list[int]:
    numbers = {target.row(page) for target in targets if target.table == table}
    for box in (target.box for target in targets if target.box):
        numbers.update(np.flatnonzero(items.inside(page.table(table), box)).tolist())
    return sorted(numbers)


def _rejected(space: Workspace, page: StoredPage, table: str, numbers: list[int]) -> list[int]:
    is_rejected = items.verdicts(page, table, page.table(table), space.labels)["rejected"]
    return [number for number in numbers if is_rejected[number]]


def _rejections(space: Workspace, page: StoredPage, table: str, numbers: list[int], is_wrong: bool) -> list[LabelRow]:
    if is_wrong:
        return [label_row(page.name, REJECTED, box=box) for box in anchors(page, table, numbers)]
    # The saved boxes themselves, which a new analysis would not give again.
    chosen = dict(zip("xy", (axis[numbers] for axis in centres(page.table(table))), strict=True))
    saved = space.labels.labels(REJECTIONS[table]).by_page.get(page.name, [])
    return [label_row(page.name, "", box=row.box) for row in saved if row.box and items.inside(chosen, row.box).any()]


def set_kind(space: Workspace, targets: Sequence[Target], kind: str) -> None:
    correct_marks(space, [(page, _numbers_meant(page, "marks", each)) for page, each in _by_page(space, targets)], kind)


def correct_marks(space: Workspace, chosen: Sequence[tuple[StoredPage, list[int]]], kind: str | None) -> None:
    from gpustroke.collection import marks

    for page, numbers in chosen:
        for number in numbers:
            marks.correct(space.store, page.name, number, kind)


def overview(space: Workspace) -> dict[str, Any]:
    """For each question its names, each with the number of whole pages and of boxes that have it."""
    found: dict[str, Any] = {}
    for question in QUESTIONS:
        names: dict[str, dict[str, int]] = defaultdict(lambda: {"pages": 0, "boxes": 0})
        for rows in space.labels.labels(question).by_page.values():
            for row in (row for row in rows if row.label):
                names[row.label]["boxes" if row.box else "pages"] += 1
        found[question] = [{"label": name, **names[name]} for name in sorted(names, key=str.casefold)]
    rejected = {
        table: sum(bool(row.label) for rows in space.labels.labels(question).by_page.values() for row in rows)
        for table, question in REJECTIONS.items()
    }
    return {"names": found, "rejected": rejected}
