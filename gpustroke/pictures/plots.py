"""What plots of groups share: their styles, a grid of panels, and a legend."""

from collections.abc import Sequence
from typing import Any

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure

# From Okabe and Ito's palette, which colour-blind readers can tell apart.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#555555")
STYLES: list[dict[str, Any]] = [
    {"color": colour, "marker": marker, "markersize": 4, "fillstyle": "none", "linestyle": "none"}
    for colour, marker in zip(COLOURS, "ox^sDvo", strict=True)
]


def panel_grid(count: int, columns: int, width: float, row_height: float, spare: float) -> tuple[Figure, list[Axes]]:
    """Sizes are in inches. `spare` is the height beside that of the rows."""
    rows = -(-count // columns)
    figure = Figure((width, row_height * rows + spare))
    return figure, [figure.add_subplot(rows, min(count, columns), place + 1) for place in range(count)]


def add_legend(
    figure: Figure, handles: Sequence[Artist], names: Sequence[str], place: Any, size: float | None = None
) -> None:
    # Named afterwards, since a legend drops a name that starts with an underscore.
    legend = figure.legend(handles, ["-"] * len(names), loc=place, ncols=4, frameon=False, fontsize=size)
    for text, name in zip(legend.get_texts(), names, strict=True):
        text.set(text=name, parse_math=False)
