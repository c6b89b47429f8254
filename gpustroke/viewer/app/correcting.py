"""The edits that correct an analysis: rejecting, restoring, giving the true kind, and drawing in what it missed."""

from collections.abc import Iterator, Sequence

import numpy as np

from gpustroke.errors import UsageError
from gpustroke.geometry.mark_boxes import SAME, overlaps
from gpustroke.io.edits.finds import Finds
from gpustroke.io.edits.log import joined
from gpustroke.io.edits.places import inside, label_row
from gpustroke.records import box_corners
from gpustroke.tables import declared_tables
from gpustroke.tables.declarations import Table
from gpustroke.viewer.app.pages import StoredPage
from gpustroke.viewer.app.targets import Target, by_page, in_words
from gpustroke.viewer.app.workspace import Edit, Workspace

_LEAST_SIDE = 3  # px


def reject(space: Workspace, name: str, targets: Sequence[Target], is_wrong: bool) -> Edit:
    """Reject the chosen finds and what they are made of, or restore them."""
    table, entries, count, drawn, parts = _rejectable(name), [], 0, 0, 0

    def judge(finds: Finds, numbers: list[int]) -> list[int]:
        """Returns those whose verdict changes."""
        numbers = [number for number in numbers if finds.rejected[number] != is_wrong]
        entries.append(finds.rejecting(numbers) if is_wrong else finds.restoring(numbers))
        return numbers

    for page, finds, meant in _meant(space, table, targets):
        numbers = judge(finds, meant)
        count += len(numbers)
        drawn += sum(number >= finds.found for number in numbers)
        if table.made_of and numbers:
            own = np.flatnonzero(np.isin(page.table(table.made_of)[table.noun], numbers))
            parts += len(judge(space.store.corrections().finds(page.name, table.made_of), own.tolist()))
    verb = "Restored" if not is_wrong else "Removed" if drawn == count else "Rejected"
    with_parts = f", with {in_words(parts, _rejectable(table.made_of).noun)}" if table.made_of and parts else ""
    return Edit(joined(entries), f"{verb} {in_words(count, table.noun)}{with_parts}")


def set_kind(space: Workspace, targets: Sequence[Target], kind: str) -> Edit:
    table, entries, count = _rejectable(next((target.table for target in targets if target.table), "")), [], 0
    if kind not in table.kinds:
        raise UsageError(f"The selection holds nothing whose kind can be {kind!r}.")
    for _, finds, numbers in _meant(space, table, targets):
        numbers = [number for number in numbers if finds.kinds[number] != kind]
        entries.append(finds.giving_kind(numbers, kind))
        count += len(numbers)
    return Edit(joined(entries), f"Gave {in_words(count, table.noun)} the kind “{kind}”")


def draw(space: Workspace, name: str, targets: Sequence[Target], kind: str) -> Edit:
    """Add the item that a region holds. `kind` counts only where the table has kinds."""
    table = _rejectable(name)
    if not table.measure or len(targets) != 1 or not (region := targets[0].box):
        raise UsageError("To draw in a mark or an initial, select one region around it.")
    if table.kinds and kind not in table.kinds:
        raise UsageError(f"Choose its kind: {', '.join(table.kinds)}.")
    page = space.page(targets[0].page, targets[0].version)
    box = np.rint(region).clip(0, np.tile(page.size, 2) - 1)
    if (box[2:] - box[:2]).min() < _LEAST_SIDE:
        raise UsageError("That region is too small, or lies beside the page.")
    standing = box_corners(page.table(name))[~space.store.corrections().finds(page.name, name).rejected]
    if overlaps(box[None], standing).max(initial=0) > SAME:
        raise UsageError(f"The page has that {table.noun} already. If its box is wrong, reject it and draw it again.")
    row = label_row(page.name, kind if table.kinds else table.noun, box=box)
    return Edit({table.drawing: [row]}, f"Drew in {in_words(1, table.noun)}")


def _rejectable(name: str) -> Table:
    if name not in (tables := {key: table for key, table in declared_tables().items() if table.is_rejectable}):
        raise UsageError(f"Only {', '.join(tables)} can be corrected.")
    return tables[name]


def _meant(space: Workspace, table: Table, targets: Sequence[Target]) -> Iterator[tuple[StoredPage, Finds, list[int]]]:
    """For each page, the numbers of the chosen items and of those in the chosen regions."""
    corrections = space.store.corrections()
    for page, chosen in by_page(space, targets):
        places, numbers = page.places(table.name), {target.row(page) for target in chosen if target.table == table.name}
        for box in (target.box for target in chosen if target.box):
            numbers.update(np.flatnonzero(inside(places, box)).tolist())
        yield page, corrections.finds(page.name, table.name), sorted(numbers)
