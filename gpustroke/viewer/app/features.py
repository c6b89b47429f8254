"""Two measurements of many items, for a scatter plot."""

from typing import Any

import numpy as np

from gpustroke.errors import UsageError
from gpustroke.records import Columns, flat_columns
from gpustroke.viewer.app import items, predictions
from gpustroke.viewer.app.catalogue import named
from gpustroke.viewer.app.pages import StoredPage
from gpustroke.viewer.app.workspace import Workspace
from gpustroke.viewer.sampling import spread

MOST_POINTS = 10_000
# A page has thousands of endings or strokes, and only a few marks or initials.
_MOST_PAGES = {"marks": 1000, "initials": 1000, "hands": 1000}
_USUAL_PAGES = 60
_NUMBERS = {"formation", "stroke", "ending", "knot", "mark", "initial", "start_knot", "end_knot", "group"}
_FIRST_AXES = {
    "endings": ("width_px", "rectangularity"),
    "strokes": ("length_px", "width_px"),
    "formations": ("area_px", "strokes"),
    "marks": ("length_px", "width_px"),
    "initials": ("ink_share", "texture_share"),
    "hands": ("slant", "script_size_px"),
}


def scatter(space: Workspace, table: str, axes: tuple[str, str], colour: str, text: str) -> dict[str, Any]:
    """A seeded sample, from the pages whose names hold `text`. Rejected and unmeasured items are left out."""
    if table not in _FIRST_AXES:
        raise UsageError(f"The tables that can be plotted are {', '.join(_FIRST_AXES)}.")
    entries = [entry for entry in named(space.catalogue.entries(), text) if entry.rows.get(table)]
    if not entries:
        raise UsageError(f"No page {'of that name ' * bool(text)}has {table}.")
    chosen = spread(entries, _MOST_PAGES.get(table, _USUAL_PAGES))
    names = _measurements(space.page(chosen[0].page).table(table))
    x, y = (
        next(name for name in (wanted, usual, other) if name in names)
        for wanted, usual, other in zip(axes, _FIRST_AXES[table], names, strict=False)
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
    return [name for name in names if name not in _NUMBERS]


def _points(
    space: Workspace, page: StoredPage, table: str, axes: tuple[str, str], colour: str, sample: np.ndarray
) -> Columns:
    columns, count = page.table(table), page.record.rows[table]
    said = items.verdicts(page, table, columns, space.labels)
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
