"""The 28 static features of Miklas and Gau, for formations or for letters in boxes. See docs/letter-features.md."""

import numpy as np

from gpustroke.imaging.components import Components
from gpustroke.records import Columns, Tables
from gpustroke.strokes.letters.upright import UprightPage


def describe_letters(
    tables: Tables,
    ink: np.ndarray,
    boxes: np.ndarray,
    labels: np.ndarray,
    formations: Components | None = None,
    quarter_turns: int = 0,
) -> Columns:
    """Measure the static features of letters in boxes.

    Parameters
    ----------
    tables : dict
        A page's `tables`, with those of the stroke analysis.
    ink : (H, W) bool array
        The same page's `ink`.
    boxes : (letters, 4) array
        x0, y0, x1, y1 in px. A box holds the pixels whose centres lie in it or on its sides.
    labels : (letters,) array of str
    formations : Components, optional
        The components of `ink`, which saves finding them again.
    quarter_turns : int
        By how many quarters the page is turned anticlockwise in its image.

    Returns
    -------
    dict of (letters,) arrays
        The columns of the table `letters`.
    """
    return UprightPage.of(tables, ink, formations, quarter_turns).describe_letters(boxes, labels)
