"""Two impressions, one laid on the other."""

import logging
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

from gpustroke.collection.initials.queries import Image, read_image
from gpustroke.errors import UsageError
from gpustroke.initials.blocks import Alignment
from gpustroke.initials.finding import map_text_page
from gpustroke.initials.picture import has_ink, standard_picture
from gpustroke.initials.wear import Overlay, lay_over
from gpustroke.io.export.plot_files import save_figure
from gpustroke.io.folder import replacing
from gpustroke.pictures.initials import comparison_figure, difference_picture

if TYPE_CHECKING:
    from matplotlib.figure import Figure

log = logging.getLogger("gpustroke")
_FORMATS = (".png", ".jpg", ".jpeg", ".tif", ".tiff", ".pdf", ".svg")


@dataclass(frozen=True)
class Comparison:
    """`alignment` leads from the pixels of the first image to those of the second."""

    names: tuple[str, str]
    overlay: Overlay

    @property
    def alignment(self) -> Alignment:
        return self.overlay.alignment

    @property
    def differences(self) -> pd.DataFrame:
        """The patches of ink that only one impression has, placed in the first. Two blocks have no such list."""
        return pd.DataFrame(self.overlay.differences()).head(None if self.alignment.same_block else 0)

    def summary(self) -> str:
        found, overlay = self.alignment, self.overlay
        if not found.same_block:
            return f"Not the same block: the best alignment has a correlation of only {found.correlation:.2f}."
        return (
            f"The same block: correlation {found.correlation:.2f}, turned by {found.turn:z.1f}°, "
            f"scaled by {found.scale:.3f}. Ink in the first only covers {overlay.only_first.mean():.1%} of the "
            f"picture, and ink in the second only {overlay.only_second.mean():.1%}."
        )

    def figure(self) -> "Figure":
        overlay, inks = self.overlay, (self.overlay.first, self.overlay.second)
        marked = (
            difference_picture(inks, overlay.only_first, overlay.only_second) if self.alignment.same_block else None
        )
        return comparison_figure(inks, marked, self.names, self.summary())


def compare(first: Image, second: Image, output: str | PathLike[str] | None = None) -> Comparison:
    """Align two impressions, and find where they differ.

    Parameters
    ----------
    first, second : path or array
        A file, or an (H, W) or (H, W, 3) image, of one initial each.
    output : path, optional
        A file for the picture.

    Returns
    -------
    Comparison
        With `alignment`, `differences` (in px of the first), `summary()` and `figure()`.
    """
    (name, scan), (other_name, other) = read_image(first), read_image(second)
    for label, grey in ((name, scan.grey), (other_name, other.grey)):
        if not has_ink(standard_picture(grey)):
            raise UsageError(f"The image {label} is blank.")
    comparison = Comparison((name, other_name), lay_over(scan.grey, other.grey))
    for label, image in ((name, scan), (other_name, other)):
        if not comparison.alignment.same_block and map_text_page(image):
            log.warning("%s looks like a page of text. Cut its initial out, and compare that.", label)
    if output is not None:
        path, sources = Path(output), [image for image in (first, second) if isinstance(image, str | PathLike)]
        if path.suffix.lower() not in _FORMATS:
            raise UsageError(f"The picture is written as {', '.join(_FORMATS)}, not to {path}.")
        if path.exists() and any(Path(source).exists() and path.samefile(source) for source in sources):
            raise UsageError(f"{path} is one of the two images. Name another file for the picture.")
        with replacing(path) as partial:
            save_figure(comparison.figure(), partial, path.suffix[1:].lower(), "figure")
    return comparison
