"""Tells the marks that are writing or drawing from show-through, stains, grain and dust."""

import numpy as np

from gpustroke.backend import filters
from gpustroke.backend.arrays import Array
from gpustroke.config.strokes import InkSettings
from gpustroke.imaging.components import Components

_NOISE_PEAK = 7  # standard deviations of the paper
_STRONG_CONTRAST = 0.3
_DUST = 0.004  # of the image's longer side
_LINE_LENGTH, _LINE_SHARE = 12, 0.04  # stroke widths; of the image's longer side
_LEAST_LINE_AREA = 0.3
_USUAL_QUANTILE = 0.6
_WORD_LENGTH, _NOTE_LENGTH, _NEAR = 5, 2.5, 4  # stroke widths
_PLAIN_SCORE, _NOTE_SHARPNESS, _RUN_DARKNESS, _FEW = 0.7, 1.0, 0.5, 0.05
_AMID_SHOW_THROUGH = 1.35
_OTHER_HUE, _RUBRIC_SHARPNESS, _RUBRIC_DARKNESS = 0.15, 0.7, 0.28
_MOST_WEIGHT = 50  # square widths: a blot counts no more than a word


def is_writing(
    marks: Components,
    on_page: np.ndarray,
    hues: np.ndarray,
    darkness: Array,
    edges: Array,
    width: float,
    noise: float,
    settings: InkSettings,
) -> np.ndarray:
    """Show-through and stains have softer edges than the page's usual ink, also for their darkness."""
    darkest, steepest = marks.summarize(darkness)[1], marks.summarize(edges)[1]
    kept = on_page & (marks.areas > settings.min_area * width**2)
    kept &= darkest > 255 * settings.min_contrast
    kept &= darkest > min(_NOISE_PEAK * noise, 255 * _STRONG_CONTRAST)
    usual = _beyond_doubt(marks, kept, darkest, width)
    if not usual.any():
        return usual

    def against_usual(values: np.ndarray) -> np.ndarray:
        weights = np.minimum(marks.areas[usual], _MOST_WEIGHT * width**2)
        return values / max(np.quantile(values[usual], _USUAL_QUANTILE, weights=weights, method="inverted_cdf"), 1e-3)

    sharpness = against_usual(steepest / np.maximum(darkest, 1))
    scores = against_usual(steepest) * sharpness
    is_word, is_plain = marks.extents > _WORD_LENGTH * width, scores > _PLAIN_SCORE
    is_in_text = _lies_near(marks, kept & is_word & is_plain, _NEAR * width)
    # A small mark far from any word is dirt, unless it is nearly as sharp as the writing.
    is_ink = (scores > settings.faintest) & (is_word | is_plain | is_in_text)
    # A note in paler ink is as sharp as the text, which show-through never is.
    is_ink |= (
        ~is_in_text
        & (marks.extents > _NOTE_LENGTH * width)
        & (sharpness > _NOTE_SHARPNESS)
        & (scores > settings.faintest / 2)
    )
    # So is a rubric, or nearly, and it has a colour of its own.
    is_rubric = (np.abs(hues - np.median(hues[usual])) > _OTHER_HUE) & (sharpness > _RUBRIC_SHARPNESS)
    is_rubric &= (
        kept & (against_usual(darkest) > _RUBRIC_DARKNESS) & (is_in_text | (marks.extents > _NOTE_LENGTH * width))
    )
    is_ink |= is_rubric
    # Show-through covers a page, and then all that is soft is suspect. A few soft marks are letters that ran.
    if marks.areas[kept & ~is_ink & is_in_text].sum() > _FEW * marks.areas[kept].sum():
        return is_rubric | (kept & is_ink & (scores > _AMID_SHOW_THROUGH * settings.faintest))
    return kept & (is_ink | (is_in_text & (against_usual(darkest) > _RUN_DARKNESS)))


def _lies_near(marks: Components, others: np.ndarray, reach: float) -> np.ndarray:
    """Whether one of the others is in the same or a neighbouring square of that side."""
    side = max(1, round(reach))
    rows, columns = marks.runs[:, 0] // side, (marks.runs[:, 1] + marks.runs[:, 2]) // (2 * side)
    is_other, squares = others[marks.labels], np.zeros(np.array(marks.shape) // side + 1, np.uint8)
    squares[rows[is_other], columns[is_other]] = 1
    return marks.total(filters.dilate(squares, 1)[rows, columns]) > 0


def _beyond_doubt(marks: Components, kept: np.ndarray, darkest: np.ndarray, width: float) -> np.ndarray:
    """Marks that bare paper or parchment does not make: dark ones, or faint ones that are long lines.

    Without any, the page is blank.
    """
    extents, side = marks.extents, max(marks.shape)
    is_dark = kept & (darkest > 255 * _STRONG_CONTRAST) & (extents > _DUST * side)
    is_line = kept & (extents > max(_LINE_LENGTH * width, _LINE_SHARE * side))
    if marks.areas[is_dark | is_line].sum() > _LEAST_LINE_AREA * marks.areas[kept].sum():
        return is_dark | is_line
    return is_dark
