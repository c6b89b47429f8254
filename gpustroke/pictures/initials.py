"""Pictures of initials: contact sheets, and two impressions side by side."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import cv2
import numpy as np
from PIL import Image, ImageDraw

from gpustroke.pictures.lettering import draw_text, shortened, text_width
from gpustroke.tables.declarations import BLUE, RED

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

ONLY_FIRST, ONLY_SECOND = RED, BLUE
_CELL, _CAPTION, _COLUMNS, _CAPTION_LETTERS = 160, 30, 8, 26


def contact_sheet(pictures: Sequence[np.ndarray], captions: Sequence[str], title: str) -> np.ndarray:
    """An RGB sheet of RGB pictures in rows, each above the end of its caption."""
    step, columns = _CELL + 12, max(3, min(_COLUMNS, len(pictures)))
    sheet = Image.new("RGB", (columns * step + 12, 40 + -(-len(pictures) // columns) * (step + _CAPTION)), "white")
    pen = ImageDraw.Draw(sheet)
    draw_text(pen, (12, 10), title, 16)
    for number, (picture, caption) in enumerate(zip(pictures, captions, strict=True)):
        x, y = 12 + number % columns * step, 40 + number // columns * (step + _CAPTION)
        small = Image.fromarray(picture)
        small.thumbnail((_CELL, _CELL))
        sheet.paste(small, (x, y + _CELL - small.height))
        # Chinese letters are nearly twice as wide.
        letters = min(_CAPTION_LETTERS, int(len(caption) * _CELL / max(1, text_width(caption, 10)))) or 1
        end = shortened(caption, 2 * letters)
        draw_text(pen, (x, y + _CELL + 3), end[:letters], 10)
        draw_text(pen, (x, y + _CELL + 17), end[letters:], 10)
    return np.asarray(sheet)


def difference_picture(inks: Sequence[np.ndarray], only_first: np.ndarray, only_second: np.ndarray) -> np.ndarray:
    """RGB: the ink of both in pale grey, and that of only one in colour."""
    picture = cv2.cvtColor(np.rint(255 - 0.18 * (inks[0] + inks[1])).astype(np.uint8), cv2.COLOR_GRAY2RGB)
    picture[only_first], picture[only_second] = ONLY_FIRST, ONLY_SECOND
    return picture


def comparison_figure(
    inks: Sequence[np.ndarray], differences: np.ndarray | None, names: Sequence[str], title: str
) -> "Figure":
    """Both impressions, aligned, and their `difference_picture` if there is one."""
    from matplotlib.patches import Patch

    from gpustroke.pictures.plots import new_figure

    panels, (height, width) = 2 if differences is None else 3, inks[0].shape
    figure = new_figure(
        figsize=(4.5 * panels, 4.5 * np.clip(height / width, 0.5, 2) + 1), dpi=120, layout="constrained"
    )
    figure.suptitle(title, parse_math=False)
    axes = figure.subplots(1, panels)
    for axis, ink, name, order in zip(axes, inks, names, ("First", "Second"), strict=False):
        _show(axis, 255 - ink, f"{order}: {name[-44:]}")
    if differences is not None:
        _show(axes[2], differences, "Differences")
        colours = {"ink in the first only": ONLY_FIRST, "ink in the second only": ONLY_SECOND}
        keys = [Patch(color=tuple(np.divide(colour, 255)), label=label) for label, colour in colours.items()]
        figure.legend(handles=keys, loc="outside lower right", ncols=2, frameon=False)
    return figure


def _show(axis: "Axes", picture: np.ndarray, title: str) -> None:
    axis.imshow(picture, cmap="gray", vmin=0, vmax=255)
    axis.set_title(title, parse_math=False, fontsize=10)
    axis.set_axis_off()
