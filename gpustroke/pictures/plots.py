"""What plots share: fonts for any name, the styles of groups, a grid of panels, and a legend."""

from collections.abc import Sequence
from functools import cache
from typing import Any

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backend_bases import RendererBase
from matplotlib.figure import Figure
from matplotlib.font_manager import fontManager, get_font
from matplotlib.patheffects import Normal
from matplotlib.text import Text

from gpustroke.pictures.lettering import font_runs, usual_font

# From Okabe and Ito's palette, which colour-blind readers can tell apart.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#555555")
STYLES: list[dict[str, Any]] = [
    {"color": colour, "marker": marker, "markersize": 4, "fillstyle": "none", "linestyle": "none"}
    for colour, marker in zip(COLOURS, "ox^sDvo", strict=True)
]


class _LetteredFigure(Figure):
    """Chooses the fonts when it is drawn, which may be in a user's notebook, and leaves Matplotlib's settings alone."""

    def draw(self, renderer: RendererBase) -> None:
        for text in self.findobj(Text):
            if not text.get_text().isascii():
                fonts = [usual_font(), *(font for _, font in font_runs(text.get_text()))]
                text.set_fontfamily(list(dict.fromkeys([*text.get_fontfamily(), *map(_family, fonts)])))
                if len(set(fonts)) > 1:  # The further fonts have no bold, and Matplotlib would warn of that.
                    text.set_fontweight("normal")
                # Matplotlib embeds any font in a PDF as TrueType. The letters of other kinds go in as outlines.
                if not text.get_path_effects() and not all(font.lower().endswith(".ttf") for font in fonts):
                    text.set_path_effects([Normal()])
        super().draw(renderer)


@cache
def _family(font: str) -> str:
    fontManager.addfont(font)
    return get_font(font).family_name


def new_figure(figsize: tuple[float, float], **options: Any) -> Figure:
    """As Matplotlib's `Figure`, but names in Chinese and other scripts do not become boxes."""
    return _LetteredFigure(figsize, **options)


def panel_grid(count: int, columns: int, width: float, row_height: float, spare: float) -> tuple[Figure, list[Axes]]:
    """Sizes are in inches. `spare` is the height beside that of the rows."""
    rows = -(-count // columns)
    figure = new_figure((width, row_height * rows + spare))
    return figure, [figure.add_subplot(rows, min(count, columns), place + 1) for place in range(count)]


def add_legend(
    figure: Figure, handles: Sequence[Artist], names: Sequence[str], place: Any, size: float | None = None
) -> None:
    # Named afterwards, since a legend drops a name that starts with an underscore.
    legend = figure.legend(handles, ["-"] * len(names), loc=place, ncols=4, frameon=False, fontsize=size)
    for text, name in zip(legend.get_texts(), names, strict=True):
        text.set(text=name, parse_math=False)
