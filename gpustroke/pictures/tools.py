"""The tool map of a page, and the confusion matrix of an evaluation."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

import numpy as np
from matplotlib import colormaps

from gpustroke.pictures.overlay import Colour, draw_dots

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

# Paul Tol's muted scheme, which colour-blind readers can tell apart, and one orange.
_PALETTE = bytes.fromhex("332288 CC6677 117733 DDCC77 88CCEE 882255 44AA99 EE7733 AA4499 999933")
_UNKNOWN: Colour = (110, 110, 110)
_OPACITY = 0.85


def tool_colours(classes: Sequence[str]) -> dict[str, Colour]:
    """A colour for each class, and grey for `unknown`."""
    colours = np.reshape(list(_PALETTE), (-1, 3)).tolist()
    if len(classes) > len(colours):
        colours = colormaps["turbo"](np.linspace(0, 1, len(classes)), bytes=True).tolist()
    return {name: (c[0], c[1], c[2]) for name, c in zip(classes, colours, strict=False)} | {"unknown": _UNKNOWN}


def draw_tools(
    picture: np.ndarray,
    regions: np.ndarray,
    strokes: "pd.DataFrame",
    endings: "pd.DataFrame",
    colours: Mapping[str, Colour],
    dot: int,
) -> None:
    """Tint each stroke, and put a dot on each ending, in the colour of its `label`.

    `regions` has the stroke of each pixel, or -1. `strokes` has a row for each, with its `strength` up to 1.
    """
    pixels, inked = picture.reshape(-1, 3), np.flatnonzero(regions >= 0)
    owners = regions.ravel()[inked]
    tints = np.array([colours[label] for label in strokes["label"].tolist()], np.float32).reshape(-1, 3)
    # Mixed with white, since more of the ink showing through would pass for the grey of `unknown`.
    tints = 255 - (255 - tints) * strokes["strength"].to_numpy(np.float32)[:, None]
    for channel, tint in zip(pixels.T, tints.T * _OPACITY, strict=True):
        channel[inked] = channel[inked] * (1 - _OPACITY) + tint[owners]
    x, y, labels = (endings[name].to_numpy() for name in ("x", "y", "label"))
    draw_dots(picture, x, y, (255, 255, 255), dot + max(2, dot // 3))
    for label in sorted(set(labels)):
        draw_dots(picture, x[labels == label], y[labels == label], colours[label], dot)


def confusion_figure(confusion: "pd.DataFrame", caption: Sequence[str]) -> "Figure":
    """Counts, shaded by their share of the true class. `confusion` has a row for each true class."""
    from gpustroke.pictures.plots import new_figure  # slow to import, and a map does not need it

    counts = confusion.to_numpy()
    shares, side = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1), max(6.5, 2.5 + 0.5 * len(counts))
    figure = new_figure(figsize=(side + 1, side), layout="constrained")
    axes = figure.subplots()
    image = axes.imshow(100 * shares, cmap="Blues", vmin=0, vmax=100)
    figure.colorbar(image, label="% of the true class", shrink=0.7)
    for row, column in zip(*np.nonzero(counts), strict=True):
        colour = "white" if shares[row, column] > 0.55 else "black"
        axes.text(column, row, str(counts[row, column]), ha="center", va="center", color=colour)
    axes.set_xticks(range(counts.shape[1]), list(confusion.columns), parse_math=False, rotation=40, ha="right")
    axes.set_yticks(range(len(counts)), list(confusion.index), parse_math=False)
    axes.set(xlabel="Answer", ylabel="True class")
    figure.suptitle("\n".join(caption), fontsize=10, parse_math=False)
    return figure
