"""Writes a Matplotlib figure in the format of the file's extension."""

from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

from gpustroke.errors import UsageError
from gpustroke.io.folder import replacing

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_DPI = 200


def plot_format(path: str | PathLike[str]) -> str:
    if (suffix := Path(path).suffix.lower()) not in (".png", ".pdf", ".svg"):
        raise UsageError(f"A plot is written to a .png, .pdf or .svg file, not to {path}.")
    return suffix[1:]


def write_plot(figure: "Figure", path: str | PathLike[str]) -> None:
    with replacing(Path(path)) as partial:
        save_figure(figure, partial, plot_format(path))


def save_figure(figure: "Figure", target: Path | BinaryIO, format: str, dpi: float | str = _DPI) -> None:
    import matplotlib  # slow to import

    # Publishers refuse Type 3 fonts, which are Matplotlib's default.
    with matplotlib.rc_context({"pdf.fonttype": 42}):
        figure.savefig(target, format=format, dpi=dpi)
