"""Histograms and scatter plots of marks by group, and a mark beside its nearest reference marks."""

from collections.abc import Mapping, Sequence
from itertools import combinations, cycle, islice

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from gpustroke.pictures.plots import STYLES, add_legend, new_figure, panel_grid
from gpustroke.pictures.ranges import note_left_out, plot_groups, usual_range

_STYLES = [STYLES[1], STYLES[0], *STYLES[2:]]  # the reference is red
_COLOURS = [style["color"] for style in _STYLES]
_COLUMNS, _BINS = 4, 24
Box = tuple[np.ndarray, np.ndarray]


def histograms(groups: Mapping[str, np.ndarray], features: Sequence[str]) -> Figure:
    """`groups` are (marks, features) arrays by name, the reference first."""
    figure, panels = _grid(len(features))
    for column, (feature, axes) in enumerate(zip(features, panels, strict=True)):
        samples = [values[~np.isnan(values[:, column]), column] for values in groups.values()]
        bins, shown = np.histogram_bin_edges(np.concatenate(samples), _BINS, usual_range(samples)), 0
        for sample, colour in zip(samples, cycle(_COLOURS)):
            counts = np.histogram(sample, bins)[0]
            axes.stairs(counts, bins, fill=True, facecolor=f"{colour}40", edgecolor=colour, linewidth=1.2)
            shown += counts.sum()
        measured, marks = sum(map(len, samples)), sum(map(len, groups.values()))
        note_left_out(axes, {"off the scale": measured - shown, "not measured": marks - measured})
        axes.set(xlabel=feature, ylabel="marks" if column % _COLUMNS == 0 else "")
    add_legend(figure, panels[0].patches, _names(groups), "upper center")
    return figure


def scatter_plots(
    groups: Mapping[str, np.ndarray], features: Sequence[str], boxes: Mapping[tuple[int, int], Sequence[Box]]
) -> Figure:
    """A plot for each pair of features. `boxes` has the reference's inner and outer box for each pair."""
    pairs = list(combinations(range(len(features)), 2))
    figure, panels = _grid(len(pairs))
    styles = list(islice(cycle(_STYLES), len(groups)))
    for (across, up), axes in zip(pairs, panels, strict=True):
        handles = plot_groups(axes, [values[:, [across, up]] for values in groups.values()], styles)
        # The box around all of the reference would bring the far values back.
        axes.set(xlim=axes.get_xlim(), ylim=axes.get_ylim())
        for (low, high), dashes in zip(boxes[across, up], ("-", "--"), strict=False):
            axes.add_patch(Rectangle((low[0], low[1]), *(high - low), fill=False, color=_COLOURS[0], linestyle=dashes))
        axes.set(xlabel=features[across], ylabel=features[up])
    names = ["90% of the reference", "all of the reference"][: len(panels[0].patches)]
    add_legend(figure, [*handles, *panels[0].patches], _names(groups) + names, "upper center")
    return figure


def crop_row(crops: Sequence[np.ndarray], titles: Sequence[str], figure: Figure | None = None) -> Figure:
    """An earlier `figure` is drawn over, since making axes takes longer than drawing in them."""
    if figure is None:
        figure = new_figure((2.6 * len(crops), 4))
        figure.subplots_adjust(0.01, 0.01, 0.99, 0.9, 0.05)
        figure.subplots(1, len(crops))
    for axes, crop, title in zip(figure.axes, crops, titles, strict=True):
        for image in axes.images:
            image.remove()
        axes.imshow(crop, interpolation="bilinear")
        axes.set_axis_off()
        axes.set_title(title, fontsize=8, y=1, parse_math=False)
    return figure


def _grid(count: int) -> tuple[Figure, list[Axes]]:
    """With fixed margins: a fitted layout takes several times as long as the drawing."""
    figure, panels = panel_grid(count, _COLUMNS, max(3.4 * min(count, _COLUMNS), 7), 2.8, 0.8)
    width, height = figure.get_size_inches()
    figure.subplots_adjust(0.9 / width, 0.6 / height, 1 - 0.2 / width, 1 - 0.9 / height, 0.35, 0.38)
    return figure, panels


def _names(groups: Mapping[str, np.ndarray]) -> list[str]:
    return [f"{'' if n else 'reference: '}{name} ({len(values)})" for n, (name, values) in enumerate(groups.items())]
