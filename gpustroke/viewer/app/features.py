"""Two measurements of many items, for a scatter plot."""

from typing import Any

import numpy as np

from gpustroke.errors import UsageError
from gpustroke.geometry.angles import unrolled
from gpustroke.records import Columns, flat_columns, joined_rows, take_rows
from gpustroke.tables import declared_tables
from gpustroke.tables.declarations import GREY, Colour, Table
from gpustroke.viewer.app import items, predictions, training
from gpustroke.viewer.app.catalogue import Entry
from gpustroke.viewer.app.filtering import named
from gpustroke.viewer.app.pages import StoredPage
from gpustroke.viewer.app.workspace import Workspace
from gpustroke.viewer.sampling import spread

MOST_POINTS = 10_000
_MOST_PAGES, _MOST_DENSE_PAGES = 1000, 60
_REFERENCES = {"start_knot", "end_knot", "group"}
_STROKE_KINDS = ["open", "half-open", "closed", "dot"]


def scatter(
    space: Workspace, name: str, axes: tuple[str, str], colour: str, text: str, is_log: bool = False
) -> dict[str, Any]:
    """A seeded sample, from the pages whose names hold `text`.

    `total` items stand on those pages, and `sampled` of them were looked at. Those that cannot be drawn are counted
    by their cause. `outdated_pages` have an earlier method's measures, and count nowhere.
    """
    plotted = {key: table for key, table in declared_tables().items() if table.axes}
    if name not in plotted:
        raise UsageError(f"The tables that can be plotted are {', '.join(plotted)}.")
    table, matching = plotted[name], [entry for entry in named(space.catalogue.entries(), text) if entry.rows.get(name)]
    if not matching:
        raise UsageError(f"No page {'of that name ' * bool(text)}has {name}.")
    latest = max(entry.method for entry in matching)
    entries = [entry for entry in matching if entry.method == latest]
    chosen = spread(entries, _MOST_DENSE_PAGES if table.is_dense else _MOST_PAGES)
    names = _measurements(space.page(chosen[0].page).table(name))
    x, y = (
        next(each for each in (wanted, usual, other) if each in names)
        for wanted, usual, other in zip(axes, table.axes or (), names, strict=False)
    )
    sample = _sample(space, chosen, name, (x, y), colour)
    for axis, column in (("across", x), ("up", y)):
        if column in table.periods:
            sample[axis] = unrolled(sample[axis], table.periods[column])
    values = np.stack([sample["across"], sample["up"]])
    is_measured = np.isfinite(values).all(axis=0)
    is_drawn = is_measured & ((values > 0).all(axis=0) | (not is_log))
    points = take_rows(sample, np.flatnonzero(is_drawn))
    groups, points["group"] = np.unique(points["group"].astype(str), return_inverse=True)
    return {
        "columns": names,
        "axes": [x, y],
        "pages": [entry.page for entry in chosen],
        "groups": groups,
        "colours": _colours(space, table, colour, groups.tolist()),
        "total": sum(entry.rows[name] for entry in entries),
        "total_pages": len(entries),
        "outdated_pages": len(matching) - len(entries),
        "sampled": len(is_drawn),
        "unmeasured": (~is_measured).sum(),
        "not_positive": (is_measured & ~is_drawn).sum(),
        "is_stale": colour == "prediction" and training.is_stale(space, "tool"),
        "points": points,
    }


def _measurements(columns: Columns) -> list[str]:
    names = [name for name, column in flat_columns(columns).items() if column.dtype.kind in "fiu"]
    numbers = _REFERENCES | {table.noun for table in declared_tables().values()}
    return [name for name in names if name not in numbers]


def _sample(space: Workspace, entries: list[Entry], table: str, axes: tuple[str, str], colour: str) -> Columns:
    """Of the items that are not rejected. `page` is the place among the `entries`."""
    share, rng, parts = MOST_POINTS / sum(entry.rows[table] for entry in entries), np.random.default_rng(0), []
    for place, page in enumerate(space.page(entry.page) for entry in entries):
        columns, count = page.table(table) | items.verdicts(page, table), page.count(table)
        across, up = (columns.get(name, np.full(count, np.nan)).astype(float) for name in axes)
        points = {"page": np.full(count, place), "number": np.arange(count), "across": across, "up": up}
        points |= {"group": _groups(space, page, table, colour, columns), **items.positions(page, table)}
        is_kept = (rng.random(count) < share) & ~columns.get("rejected", np.False_)
        parts.append(take_rows(points, np.flatnonzero(is_kept)))
    return joined_rows(parts)


def _groups(space: Workspace, page: StoredPage, table: str, colour: str, columns: Columns) -> np.ndarray:
    if colour == "prediction" and table == "endings":
        return predictions.predict_tools(space, page)["label"]
    if colour in ("label", "kind") and colour in columns:
        return columns[colour]
    return np.full(page.count(table), _group_of_page(page.name, colour), object)


def _group_of_page(page: str, colour: str) -> str:
    return {"page": page, "folder": page.rpartition("/")[0] or page.partition("#")[0]}.get(colour, "")


def _colours(space: Workspace, table: Table, colour: str, groups: list[str]) -> list[Colour | int]:
    """RGB, or a place in the browser's palette. That is the group's place in the whole store, whatever the plot."""
    if colour in ("page", "folder"):
        known = [_group_of_page(entry.page, colour) for entry in space.catalogue.entries()]
    elif colour == "kind":
        known = list(table.kinds) or _STROKE_KINDS
    else:
        known = sorted({row.label for row in space.labels.labels(table.question).rows}) if table.question else []
    # A tool has the colour that it has on the pages.
    learned = training.saved(space, "tool") if table.question == "tool" and colour in ("label", "prediction") else None
    fixed = {"": GREY, "unknown": GREY, **(learned["colours"] if learned else table.kinds if colour == "kind" else {})}
    others = dict.fromkeys(name for name in (*known, *groups) if name not in fixed)
    places = {name: place for place, name in enumerate(others, len(fixed) - 2)}
    return [fixed[name] if name in fixed else places[name] for name in groups]
