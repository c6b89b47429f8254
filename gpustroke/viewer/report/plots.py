"""Plots as wide as a journal's page, with labels that stay legible at that size."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

_WIDTH, _ROW_HEIGHT = 7.0, 1.9  # inches
_COLUMNS, _MOST_BINS, _TAIL = 3, 40, 0.005
# From Okabe and Ito's palette, which colour-blind readers can tell apart.
_COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#555555")
_MARKERS = "ox^sDv"
TAILS_NOTE = "The outermost 0.5% at each end are left out."


def histograms(table: pd.DataFrame, titles: Mapping[str, str], counted: str) -> Figure:
    """A panel for each column that `titles` names."""
    figure, panels = _grid(len(titles))
    for place, (axes, (column, title)) in enumerate(zip(panels, titles.items(), strict=True)):
        values = table[column].dropna().to_numpy(float)
        if len(values):
            limits = np.quantile(values, _TAIL, method="lower"), np.quantile(values, 1 - _TAIL, method="higher")
            counts, edges = np.histogram(values, min(_MOST_BINS, max(8, round(len(values) ** 0.5))), limits)
            axes.stairs(counts, edges, fill=True, color=_COLOURS[0])
        else:
            axes.text(0.5, 0.5, "not measurable", ha="center", fontsize=8, transform=axes.transAxes)
        axes.yaxis.set_major_locator(MaxNLocator(4, integer=True))
        _label(axes, title, counted if place % _COLUMNS == 0 else "")
    return figure


def scatter_plots(table: pd.DataFrame, titles: Mapping[str, str], groups: pd.Series) -> Figure:
    """A panel for each two successive columns of `titles`. The largest groups have a colour and a sign each."""
    columns, sizes = list(titles), groups.value_counts()
    figure, panels = _grid(len(columns) // 2, 1.4)
    named = sizes.index[: len(_COLOURS) - 1]
    members = {f"{name} ({sizes[name]:,})": groups == name for name in sorted(named)}
    members |= {"others": ~groups.isin(named)} if len(sizes) > len(named) else {}
    for axes, across, up in zip(panels, columns[::2], columns[1::2], strict=True):
        for number, rows in enumerate(members.values()):
            style = {"color": _COLOURS[number], "markersize": 4, "fillstyle": "none"}
            axes.plot(table.loc[rows, across], table.loc[rows, up], _MARKERS[number % len(_MARKERS)], **style)  # type: ignore[arg-type]
        _label(axes, titles[across], titles[up])
    # Named afterwards, since a legend drops a name that starts with an underscore.
    legend = figure.legend(panels[0].lines, ["-"] * len(members), loc="outside upper center", ncols=4, frameon=False)
    for text, name in zip(legend.get_texts(), members, strict=True):
        text.set(text=name if len(name) < 28 else f"…{name[-27:]}", parse_math=False, fontsize=8)
    return figure


def _grid(count: int, stretch: float = 1) -> tuple[Figure, list[Axes]]:
    columns, rows = min(count, _COLUMNS), -(-count // _COLUMNS)
    figure = Figure((_WIDTH, _ROW_HEIGHT * rows * stretch + 0.2), layout="constrained")
    return figure, [figure.add_subplot(rows, columns, place + 1) for place in range(count)]


def _label(axes: Axes, across: str, up: str) -> None:
    axes.set_xlabel(across, fontsize=9)
    axes.set_ylabel(up, fontsize=9)
    axes.tick_params(labelsize=8)
    axes.spines[["top", "right"]].set_visible(False)
