"""The edits that name things: giving, renaming and removing labels and groups."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from gpustroke.errors import UsageError
from gpustroke.io.edits.in_force import in_force_on_page
from gpustroke.io.edits.places import amendment, anchors, centres, inside, label_row
from gpustroke.io.read.labels import LabelRow, Labels
from gpustroke.io.stored_labels import QUESTIONS, check_question
from gpustroke.records import Columns
from gpustroke.tables import declared_tables
from gpustroke.viewer.app.pages import StoredPage
from gpustroke.viewer.app.targets import Target, by_page, in_words
from gpustroke.viewer.app.workspace import Edit, Workspace


def give_label(
    space: Workspace, question: str, label: str, group: str, targets: Sequence[Target], keeps_group: bool = True
) -> Edit:
    """An empty `label` removes what is there. An empty `group` keeps the one that is there if it `keeps_group`."""
    saved, rows = space.labels.labels(question), []
    (given,) = space.labels.spelled(question, [label_row("", label, group)])
    for page, chosen in by_page(space, targets):
        there = saved.by_page.get(page.name, [])
        for target, box in _boxes(page, question, chosen):
            row = label_row(page.name, given.label, given.group, box)
            rows += _replacing(row, target, there, page, question)
            if given.label and not (given.group or keeps_group):
                rows.append(amendment(row, row.label))
    what = f"the {question} of {_selection_in_words(targets)}"
    if not given.label:
        return Edit({question: rows}, f"Removed {what}")
    if not space.store.edits.would_change({question: rows}):
        return _respelling(space, question, given, label, group)
    in_group = f", in the group “{given.group}”" * bool(given.group)
    return Edit({question: rows}, f"Named {what} “{given.label}”{in_group}")


def _replacing(row: LabelRow, target: Target, there: list[LabelRow], page: StoredPage, question: str) -> list[LabelRow]:
    """The rows that put this one in the place of those that are `there`."""
    if target.is_saved:
        old = [old for old in there if old.box == row.box]
        return [amendment(replace(row, group=row.group or each.group), row.label) for each in old]
    if not target.box:
        return [row]
    places = _labelled_places(page, question)
    rows: list[LabelRow] = [amendment(old, "") for old in there if _covers(row, old, places)]
    # An empty label is needed only where another still reaches in.
    left = Labels({page.name: in_force_on_page(there + rows)}, [])
    is_reached = places is None or left.at(page.name, *centres(places))[0][inside(places, target.box)].any()
    return [*rows, row] if row.label or is_reached else rows


def _covers(row: LabelRow, old: LabelRow, places: Columns | None) -> bool:
    """Whether a region leaves nothing of an earlier one. Two boxes that are drawn by hand are never the same."""
    if not (row.box and old.box) or (row.label and old.box == row.box):
        return False
    if row.box[0] <= old.box[0] and row.box[1] <= old.box[1] and old.box[2] <= row.box[2] and old.box[3] <= row.box[3]:
        return True
    if places is None:
        return False
    held = inside(places, old.box)
    return bool(held.any() and inside(places, row.box)[held].all())


def _labelled_places(page: StoredPage, question: str) -> Columns | None:
    """Of the page's items that such a label names."""
    tables = [table for table in declared_tables().values() if table.question == question and table.geometry]
    return next((page.places(table.name) for table in tables if table.name in page.record.rows), None)


def _boxes(page: StoredPage, question: str, targets: list[Target]) -> Iterator[tuple[Target, Any]]:
    """Each target with the box of its label, which is None for the whole page."""
    tables = {name: table for name, table in declared_tables().items() if table.question == question}
    for name in dict.fromkeys(target.table for target in targets):
        if name and name not in tables:
            raise UsageError(f"A {question} is named for pages, regions and {' and '.join(tables)}, not for {name}.")
        chosen = [target for target in targets if target.table == name]
        if name and tables[name].geometry:
            yield from zip(chosen, anchors(page.places(name), [target.row(page) for target in chosen]), strict=True)
        else:
            yield from ((target, target.box) for target in chosen)


def _selection_in_words(targets: Sequence[Target]) -> str:
    table = declared_tables().get(targets[0].table or "")
    return in_words(len(targets), table.noun if table and table.geometry else "region" if targets[0].box else "page")


def _respelling(space: Workspace, question: str, known: LabelRow, label: str, group: str) -> Edit:
    """Whoever types a name over itself with other capitals means that spelling, wherever the name stands."""
    rows = space.labels.renaming(question, "label", known.label, label)
    if rows and rows[0].label != known.label:
        return Edit({question: rows}, f"Renamed the {question} “{known.label}” to “{rows[0].label}” everywhere")
    return rename(space, question, "group", known.group, group)


def rename(space: Workspace, question: str, column: str, old: str, new: str) -> Edit:
    """A `label` or a `group`, wherever it stands. A name that is taken joins the two, and an empty one removes it."""
    if column not in ("label", "group"):
        raise UsageError("Only a label or a group can be renamed.")
    rows = space.labels.renaming(question, column, old, new)
    what, new = f"the {question if column == 'label' else 'group'} “{old}”", getattr(rows[0], column) if rows else ""
    return Edit({question: rows}, f"Renamed {what} to “{new}” everywhere" if new else f"Removed {what} everywhere")


def ungroup(space: Workspace, question: str, targets: Sequence[Target]) -> Edit:
    rows = [amendment(replace(row, group=""), row.label) for row in _saved_rows(space, question, targets) if row.group]
    return Edit({question: list(rows)}, f"Cleared the group of {_selection_in_words(targets)}")


def _saved_rows(space: Workspace, question: str, targets: Sequence[Target]) -> Iterator[LabelRow]:
    """The labels that were given to just these targets."""
    saved = space.labels.labels(question).by_page
    if labelled := [target for target in targets if target.page in saved]:
        for page, chosen in by_page(space, labelled):
            boxes = {label_row(page.name, "", box=box).box for _, box in _boxes(page, question, chosen)}
            yield from (row for row in saved[page.name] if row.box in boxes and row.label)


def of_selection(space: Workspace, question: str, targets: Sequence[Target]) -> dict[str, Any]:
    """For the form: how many of the targets have each label and each group, and the names that the store knows."""
    check_question(question)
    rows, known = list(_saved_rows(space, question, targets)), space.labels.labels(question).rows
    return {
        column: {
            "given": list(Counter(name for row in rows if (name := getattr(row, column))).items()),
            "known": sorted({getattr(row, column) for row in known} - {""}, key=str.casefold),
        }
        for column in ("label", "group")
    }


def overview(space: Workspace) -> dict[str, Any]:
    """For each question its names and its groups, each with the number of whole pages and of boxes that have it."""
    rows = {question: [row for row in space.labels.labels(question).rows if row.label] for question in QUESTIONS}
    return {
        "names": {question: _counted(rows[question], "label") for question in QUESTIONS},
        "groups": {question: _counted(rows[question], "group") for question in QUESTIONS},
    }


def _counted(rows: list[LabelRow], column: str) -> list[dict[str, Any]]:
    counts = Counter((getattr(row, column), row.box is None) for row in rows)
    names = sorted({name for name, _ in counts} - {""}, key=str.casefold)
    return [{column: name, "pages": counts[name, True], "boxes": counts[name, False]} for name in names]
