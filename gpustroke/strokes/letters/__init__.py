"""The 28 static features of Miklas and Gau, for formations or for letters in boxes. See docs/letters.md."""

import numpy as np

from gpustroke.imaging.components import Components
from gpustroke.records import CORNERS, Columns, Tables
from gpustroke.strokes.letters.boxed import boxed_glyphs
from gpustroke.strokes.letters.features import glyph_features
from gpustroke.strokes.letters.glyphs import formation_glyphs
from gpustroke.strokes.letters.text_lines import find_text_lines


def describe_formations(tables: Tables, ink: np.ndarray, formations: Components | None = None) -> Columns:
    """One row for each formation, without the `strokes`, `knots` and `holes` that its table has already.

    Passing `formations`, the components of the ink, saves finding them again.
    """
    glyphs = formation_glyphs(tables, formations or Components.of(ink))
    return glyph_features(glyphs, find_text_lines(glyphs))


def describe_letters(
    tables: Tables, ink: np.ndarray, boxes: np.ndarray, labels: np.ndarray, formations: Components | None = None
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

    Returns
    -------
    dict of (letters,) arrays
        The columns of the table `letters`.
    """
    boxes = np.asarray(boxes, float).reshape(-1, 4)
    page = formation_glyphs(tables, formations or Components.of(ink))
    letters, counts = boxed_glyphs(page, boxes)
    return {
        "letter": np.arange(len(boxes)),
        "label": np.asarray(labels, str),
        **dict(zip(CORNERS, boxes.T, strict=True)),
        **counts,
        **glyph_features(letters, find_text_lines(page)),
    }
