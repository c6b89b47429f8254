"""Two measurements of many items, for a scatter plot."""

from typing import Any

import numpy as np

from gpustroke.errors import UsageError
from gpustroke.records import Columns, flat_columns
from gpustroke.tables import declared_tables
from gpustroke.viewer.app import items, predictions
from gpustroke.viewer.app.catalogue import named
from gpustroke.viewer.app.pages import StoredPage
from gpustroke.viewer.app.workspace import Workspace
from gpustroke.viewer.sampling import spread

MOST_POINTS = 10_000
_MOST_PAGES, _MOST_DENSE_PAGES = 1000, 60
_REFERENCES = {"start_knot", "end_knot", "group"}


def scatter(space: Workspace, table: str, axes: tuple[str, str], colour: str, text: str) -> dict[str, Any]:
    """A seeded sample, from the pages whose names hold `text`. Rejected and unmeasured items are left out."""
    first_axes = {name: each.axes for name, each in declared_tables().items() if each.axes}
    if table not in first_axes:
        raise UsageError(f"The tables that can be plotted are {', '.join(first_axes)}.")
    entries = [entry for entry in named(space.catalogue.entries(), text) if entry.rows.get(table)]
    if not entries:
        raise UsageError(f"No page {'of that name ' * bool(text)}has {table}.")
    latest = max(entry.method for entry in entries)
    entries = [entry for entry in entries if entry.method == latest]
    chosen = spread(entries, _MOST_DENSE_PAGES if declared_tables()[table].is_dense else _MOST_PAGES)
    names = _measurements(space.page(chosen[0].page).table(table))
    x, y = (
        next(name for name in (wanted, usual, other) if name in names)
        for wanted, usual, other in zip(axes, first_axes[table], names, strict=False)
    )
    share, rng = min(1, MOST_POINTS / sum(entry.rows[table] for entry in chosen)), np.random.default_rng(0)
    parts = [
        _points(space, space.page(entry.page), table, (x, y), colour, rng.random(entry.rows[table]) < share)
        for entry in chosen
    ]
    points = {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
    groups, points["group"] = np.unique(points["group"].astype(str), return_inverse=True)
    points["page"] = np.repeat(np.arange(len(parts)), [len(part["number"]) for part in parts])
    return {
        "columns": names,
        "axes": [x, y],
        "pages": [entry.page for entry in chosen],
        "groups": groups,
        "total": sum(entry.rows[table] for entry in entries),
        "total_pages": len(entries),
        "points": points,
    }


def _measurements(columns: Columns) -> list[str]:
    names = [name for name, column in flat_columns(columns).items() if column.dtype.kind in "fiu"]
    numbers = _REFERENCES | {table.noun for table in declared_tables().values()}
    return [name for name in names if name not in numbers]


def _points(
    space: Workspace, page: StoredPage, table: str, axes: tuple[str, str], colour: str, sample: np.ndarray
) -> Columns:
    columns, count = page.table(table), page.record.rows[table]
    said = items.verdicts(page, table)
    across, up = (columns.get(name, np.full(count, np.nan)).astype(float) for name in axes)
    kept = np.resize(sample, count) & np.isfinite(across + up) & ~said.get("rejected", np.False_)
    if colour == "prediction" and table == "endings":
        groups = predictions.predict_tools(space, page)["label"]
    else:
        names = {"page": page.name, "folder": page.name.rpartition("/")[0] or page.name.partition("#")[0]}
        groups = np.full(count, names.get(colour, ""), object)
        if colour in ("label", "kind"):
            groups = (columns | said).get(colour, groups)
    tips = {"x": columns["x"], "y": columns["y"]} if table == "endings" else {}
    points = {"number": np.arange(count), "across": across, "up": up, "group": groups, **tips}
    return {name: column[kept] for name, column in points.items()}
