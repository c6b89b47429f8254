"""Plots as wide as a journal's page, with labels that stay legible at that size."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from gpustroke.pictures.lettering import shortened
from gpustroke.pictures.plots import COLOURS, STYLES, add_legend, panel_grid

_WIDTH, _ROW_HEIGHT = 7.0, 1.9  # inches
_COLUMNS, _MOST_BINS, _TAIL = 3, 40, 0.005
TAILS_NOTE = "The outermost 0.5% at each end are left out."


def histograms(table: pd.DataFrame, titles: Mapping[str, str], counted: str) -> Figure:
    """A panel for each column that `titles` names."""
    figure, panels = _grid(len(titles))
    for place, (axes, (column, title)) in enumerate(zip(panels, titles.items(), strict=True)):
        values = table[column].dropna().to_numpy(float)
        if len(values):
            limits = np.quantile(values, _TAIL, method="lower"), np.quantile(values, 1 - _TAIL, method="higher")
            counts, edges = np.histogram(values, min(_MOST_BINS, max(8, round(len(values) ** 0.5))), limits)
            axes.stairs(counts, edges, fill=True, color=COLOURS[0])
        else:
            axes.text(0.5, 0.5, "not measurable", ha="center", fontsize=8, transform=axes.transAxes)
        axes.yaxis.set_major_locator(MaxNLocator(4, integer=True))
        _label(axes, title, counted if place % _COLUMNS == 0 else "")
    return figure


def scatter_plots(table: pd.DataFrame, titles: Mapping[str, str], groups: pd.Series) -> Figure:
    """A panel for each two successive columns of `titles`. The largest groups have a colour and a sign each."""
    columns, sizes = list(titles), groups.value_counts()
    figure, panels = _grid(len(columns) // 2, 1.4)
    named = sizes.index[: len(COLOURS) - 1]
    members = {f"{name} ({sizes[name]:,})": groups == name for name in sorted(named)}
    members |= {"others": ~groups.isin(named)} if len(sizes) > len(named) else {}
    for axes, across, up in zip(panels, columns[::2], columns[1::2], strict=True):
        for rows, style in zip(members.values(), STYLES, strict=False):
            axes.plot(table.loc[rows, across], table.loc[rows, up], **style)
        _label(axes, titles[across], titles[up])
    add_legend(figure, panels[0].lines, [shortened(name, 28) for name in members], "outside upper center", 8)
    return figure


def _grid(count: int, stretch: float = 1) -> tuple[Figure, list[Axes]]:
    figure, panels = panel_grid(count, _COLUMNS, _WIDTH, _ROW_HEIGHT * stretch, 0.2)
    figure.set_layout_engine("constrained")
    return figure, panels


def _label(axes: Axes, across: str, up: str) -> None:
    axes.set_xlabel(across, fontsize=9)
    axes.set_ylabel(up, fontsize=9)
    axes.tick_params(labelsize=8)
    axes.spines[["top", "right"]].set_visible(False)
