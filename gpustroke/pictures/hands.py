"""Pictures about hands: along a codex, two pages side by side, and the plots of the Zipf method."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

import cv2
import numpy as np
from matplotlib import colormaps
from matplotlib.collections import PolyCollection
from matplotlib.colors import LogNorm
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator

from gpustroke.pictures.lettering import shortened
from gpustroke.pictures.plots import new_figure
from gpustroke.records import Columns
from gpustroke.tables.declarations import BLUE

if TYPE_CHECKING:
    import pandas as pd

_MOST_NAMED, _LONGEST_NAME = 40, 36
_MOST_BARS = 20_000  # that a PDF holds as shapes
_BAR = np.array([(-0.5, -0.4), (0.5, -0.4), (0.5, 0.4), (-0.5, 0.4)])
_CHANGE, _QUIET = "#d53c00", "#8a8a8a"


def draw_examples(picture: np.ndarray, boxes: Mapping[str, Sequence[int]], scale: float = 1) -> None:
    """Frame and name the place where each trait shows.

    Parameters
    ----------
    picture : (H, W, 3) uint8 array
        An RGB picture of the page, which is drawn on in place.
    boxes : mapping
        For each trait x0, y0, x1, y1 in px of the page, as `hands.example_boxes` gives them.
    scale : float
        The size of the picture over that of the page.
    """
    for x0, y0, x1, y1 in set(map(tuple, boxes.values())):
        name = ", ".join(trait for trait, box in boxes.items() if tuple(box) == (x0, y0, x1, y1))
        corner, opposite = (round(x0 * scale), round(y0 * scale)), (round(x1 * scale), round(y1 * scale))
        size = (y1 - y0) * scale / 130
        line, origin = max(1, round(2 * size)), (max(corner[0], 0), max(corner[1] - round(8 * size), round(24 * size)))
        cv2.rectangle(picture, corner, opposite, BLUE, line)
        for colour, thickness in (((255, 255, 255), 4 * line), (BLUE, line)):
            cv2.putText(picture, name, origin, cv2.FONT_HERSHEY_SIMPLEX, size, colour, thickness, cv2.LINE_AA)


def codex_figure(table: "pd.DataFrame") -> Figure:
    """Plot who wrote each page of a codex, and how likely a change is before it.

    Parameters
    ----------
    table : DataFrame
        The result of `hands.segment`. If that is by line, each page is a column in the colours of its lines' hands.

    Returns
    -------
    matplotlib.figure.Figure
    """
    if "line" in table:
        return _lines_figure(table)
    figure = new_figure(figsize=(12, 7), layout="constrained")
    hands, changes = figure.subplots(2, sharex=True, height_ratios=(3, 2))
    (codes, labels), places = table["label"].factorize(), np.arange(len(table))
    is_written, starts = codes >= 0, np.flatnonzero(table["change"])
    colours = colormaps["tab10"](codes[is_written] % 10)
    colours[:, 3] = 0.3 + 0.7 * table["confidence"].fillna(1).to_numpy()[is_written]
    # One collection, since `barh` would make an artist for each page.
    bars = np.column_stack([places, codes])[is_written, None] + _BAR
    hands.add_collection(PolyCollection(list(bars), facecolors=colours, linewidths=0))
    step = len(labels) // 15 + 1
    hands.set_yticks(range(0, len(labels), step), labels[::step])
    hands.set(title="Hands along the codex (paler where less sure)", ylim=(max(len(labels), 1) - 0.5, -0.5))
    chances = table["change_chance"].fillna(0).to_numpy()
    changes.vlines(places - 0.5, 0, chances, np.where(table["change"], _CHANGE, _QUIET).tolist(), linewidth=2)
    changes.set(ylabel="chance of a change", ylim=(0, 1.03), xlim=(-0.5, len(table) - 0.5))
    if not is_written.all():
        changes.plot(
            places[~is_written],
            np.full((~is_written).sum(), 0.04),
            "kx",
            label="print, too little writing, or not analyzed",
        )
        figure.legend(loc="outside upper right", frameon=False)
    named = places if len(table) <= _MOST_NAMED else np.append(0, starts)
    # Names that would stand on each other give way to the first of them.
    named = named[np.unique(named * 2 * _MOST_NAMED // len(table) // 2, return_index=True)[1]]
    changes.set_xticks(named, [_short(name) for name in table["page"].iloc[named]], rotation=90, fontsize=8)
    return figure


def _lines_figure(table: "pd.DataFrame") -> Figure:
    figure = new_figure(figsize=(12, 7), layout="constrained")
    axis = figure.subplots()
    (codes, labels), (columns, pages) = table["label"].factorize(), table["page"].factorize()
    colours = colormaps["tab10"](codes % 10)
    colours[:, 3] = 0.3 + 0.7 * table["confidence"].to_numpy()
    bars = np.column_stack([columns, table["line"]])[:, None] + _BAR * (0.9, 1)
    axis.add_collection(PolyCollection(list(bars), facecolors=colours, linewidths=0, rasterized=len(bars) > _MOST_BARS))
    axis.set(title="Hands line by line (paler where less sure)", ylabel="line")
    axis.set(xlim=(-0.5, len(pages) - 0.5), ylim=(table["line"].max() + 0.5, -0.5))
    axis.yaxis.set_major_locator(MaxNLocator(integer=True))
    named = np.arange(0, len(pages), len(pages) // _MOST_NAMED + 1)
    axis.set_xticks(named, [_short(name) for name in pages[named]], rotation=90, fontsize=8)
    keys = [Patch(color=colormaps["tab10"](code), label=label) for code, label in enumerate(labels[:10])]
    figure.legend(
        handles=keys, title="colours repeat" if len(labels) > 10 else None, loc="outside right upper", frameon=False
    )
    return figure


def evidence_figure(
    pages: Sequence[str], same_hand: float, table: "pd.DataFrame", crops: Mapping[str, Sequence[np.ndarray | None]]
) -> Figure:
    """A row for each trait: a typical crop of each page, with the script at one size, and the finding in words."""
    figure = new_figure(figsize=(11, 1.35 * len(table) + 0.8), layout="constrained")
    grid = figure.subplots(len(table), 3, width_ratios=(1, 1, 1.15), squeeze=False)
    figure.suptitle(f"Chance of one hand: {same_hand:.0%}", fontsize=14)
    for axes, row in zip(grid, table.itertuples(), strict=True):
        for axis, crop in zip(axes, [*crops[row.trait], None], strict=True):
            axis.set_axis_off()
            if crop is not None:
                axis.imshow(crop, cmap="gray")
        axes[2].text(0.02, 0.8, row.trait, weight="bold", color=_CHANGE if row.differs else "black", va="top")
        axes[2].text(0.02, 0.6, row.words.replace(" (", "\n(", 1), va="top")
    for axis, letter, page in zip(grid[0], "AB", pages, strict=False):
        axis.set_title(f"{letter}: {_short(page)}", fontsize=10)
    return figure


def texture_figure(textures: Mapping[str, Columns]) -> Figure:
    """From each page's `textures` table: its co-occurrence matrix, and all Zipf curves, as means over the offsets."""
    figure = new_figure(figsize=(max(8, 3 * len(textures)), 8), layout="constrained")
    grid = figure.add_gridspec(2, len(textures), height_ratios=(2, 3))
    curves = figure.add_subplot(grid[1, :])
    for place, (page, table) in enumerate(textures.items()):
        axis, counts = figure.add_subplot(grid[0, place]), table["matrix"].mean(axis=0)
        square = counts.reshape(round(len(counts) ** 0.5), -1)
        axis.imshow(square + 1, norm=LogNorm(), cmap="magma", extent=(0, 256, 256, 0))
        axis.set(xlabel="grey of the second pixel", ylabel="grey of the first")
        axis.set_title(_short(page), fontsize=8)
        label = f"area {table['zipf_area'].mean():.2f}, slope {table['zipf_slope'].mean():.2f}: {_short(page)}"
        curves.plot(*table["zipf_curve"].mean(axis=0).reshape(-1, 2).T, label=label)
    curves.set(xlabel="log10 of the rank", ylabel="log10 of the frequency", title="Zipf curves")
    curves.legend(fontsize=8)
    return figure


def _short(name: str) -> str:
    """Matplotlib would read what stands between dollar signs as mathematics."""
    return shortened(name, _LONGEST_NAME).replace("$", r"\$")
