"""Plots as wide as a journal's page, with labels that stay legible at that size."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.colors import to_rgba_array
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from gpustroke.io.names import natural_key
from gpustroke.pictures.lettering import shortened
from gpustroke.pictures.plots import COLOURS, STYLES, add_legend, new_figure, panel_grid
from gpustroke.pictures.ranges import note_left_out, plot_groups, usual_range

_WIDTH, _ROW_HEIGHT = 7.0, 1.9  # inches
_COLUMNS, _MOST_BINS, _MOST_NAMED, _LONGEST_NAME = 3, 40, 30, 28
_UNKNOWN, _OTHERS = "unknown", "others"
_BAR = np.array([(-0.5, -0.4), (0.5, -0.4), (0.5, 0.4), (-0.5, 0.4)])
Styles = Mapping[str, dict[str, Any]]


def group_styles(groups: pd.Series) -> Styles:
    """A colour and a sign for each of the largest groups. It is made once, for all the plots of those groups."""
    sizes = groups[groups != _UNKNOWN].value_counts()
    largest = sorted(sizes.index, key=lambda name: (-sizes[name], natural_key(name)))[: len(STYLES) - 1]
    return dict(zip(sorted(largest, key=natural_key), STYLES, strict=False))


def histograms(table: pd.DataFrame, titles: Mapping[str, str], counted: str) -> Figure:
    """A panel for each column that `titles` names. Each says how many values it does not show."""
    figure, panels = _grid(len(titles))
    for place, (axes, (column, title)) in enumerate(zip(panels, titles.items(), strict=True)):
        values, beyond = table[column].dropna().to_numpy(float), 0
        if len(values):
            bins = min(_MOST_BINS, max(8, round(len(values) ** 0.5)))
            counts, edges = np.histogram(values, bins, usual_range([values]))
            axes.stairs(counts, edges, fill=True, color=COLOURS[0])
            beyond = len(values) - counts.sum()
        note_left_out(axes, {"off the scale": beyond, "not measured": len(table) - len(values)})
        axes.yaxis.set_major_locator(MaxNLocator(4, integer=True))
        _label(axes, title, counted if place % _COLUMNS == 0 else "")
    return figure


def scatter_plots(table: pd.DataFrame, titles: Mapping[str, str], groups: pd.Series, styles: Styles) -> Figure:
    """A panel for each two successive columns of `titles`. The groups without a style share a grey one."""
    columns = list(titles)
    figure, panels = _grid(len(columns) // 2, 1.4)
    members = [(name, groups == name, style) for name, style in styles.items()]
    rest = ~groups.isin(list(styles))
    members.append((_UNKNOWN if (groups[rest] == _UNKNOWN).all() else _OTHERS, rest, STYLES[-1]))
    names, rows, shown = zip(*(member for member in members if member[1].any()), strict=True)
    for axes, across, up in zip(panels, columns[::2], columns[1::2], strict=True):
        handles = plot_groups(axes, [table.loc[own, [across, up]].to_numpy(float) for own in rows], shown)
        _label(axes, titles[across], titles[up])
    counted = [f"{shortened(name, _LONGEST_NAME)} ({own.sum():,})" for name, own in zip(names, rows, strict=True)]
    add_legend(figure, handles, counted, "outside upper center", 8)
    return figure


def along_pages(pages: pd.Series, groups: pd.Series, confidences: pd.Series, styles: Styles) -> Figure:
    """A row for each group, with a bar at each of its pages, which is paler where less sure."""
    names = sorted(groups.dropna().unique(), key=lambda name: (name == _UNKNOWN, natural_key(name)))
    rows = groups.map({name: row for row, name in enumerate(names)}).to_numpy(float)
    places = np.flatnonzero(~np.isnan(rows))
    figure = new_figure((_WIDTH, 2.1 + 0.22 * min(len(names), _MOST_NAMED)), layout="constrained")
    axes = figure.add_subplot()
    colours = to_rgba_array([styles.get(name, STYLES[-1])["color"] for name in groups.iloc[places]])
    colours[:, 3] = 0.3 + 0.7 * confidences.fillna(1).to_numpy(float)[places]
    # One collection, since `barh` would make an artist for each page.
    bars = np.column_stack([places, rows[places]])[:, None] + _BAR
    axes.add_collection(PolyCollection(list(bars), facecolors=colours, linewidths=0))
    for axis, texts in ((axes.xaxis, pages.tolist()), (axes.yaxis, names)):
        ticks = range(0, len(texts), -(-len(texts) // _MOST_NAMED))
        axis.set_ticks(ticks, [shortened(texts[tick], _LONGEST_NAME) for tick in ticks], parse_math=False)
    axes.set(xlim=(-0.5, len(pages) - 0.5), ylim=(len(names) - 0.5, -0.5))
    _label(axes, "", "")
    axes.tick_params("x", labelrotation=90, labelsize=6.5)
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
