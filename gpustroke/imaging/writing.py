"""Tells the marks that are writing or drawing from show-through, stains, grain and dust."""

from dataclasses import dataclass

import numpy as np

from gpustroke.backend import filters
from gpustroke.config.strokes import InkSettings
from gpustroke.imaging.components import Components

_NOISE_PEAK = 7  # standard deviations of the paper
_STRONG_CONTRAST = 0.3
_DUST, _LINE_SHARE = 0.004, 0.04  # of the image's longer side
_NOTE_LENGTH, _WORD_LENGTH, _LINE_LENGTH, _NEAR = 2.5, 5, 12, 4  # stroke widths
_LEAST_LINE_AREA, _FEW = 0.3, 0.05  # of all marks' area
_USUAL_QUANTILE = 0.6
_MOST_WEIGHT = 50  # square widths: a blot counts no more than a word
# These are against the page's usual ink.
_PLAIN_SCORE, _AMID_SHOW_THROUGH = 0.7, 1.35
_NOTE_SHARPNESS, _LINE_SHARPNESS, _RUBRIC_SHARPNESS = 1.0, 0.85, 0.7
_RUN_DARKNESS, _RUBRIC_DARKNESS, _OTHER_HUE = 0.5, 0.28, 0.15


@dataclass(frozen=True)
class Looks:
    """For each mark: its darkest pixel, its steepest edge, its redness, and whether it lies on the page."""

    darkest: np.ndarray
    steepest: np.ndarray
    hues: np.ndarray
    on_page: np.ndarray


def is_writing(marks: Components, looks: Looks, width: float, noise: float, settings: InkSettings) -> np.ndarray:
    """Show-through and stains have softer edges than the page's usual ink, also for their darkness."""
    least_darkness = max(255 * settings.min_contrast, min(_NOISE_PEAK * noise, 255 * _STRONG_CONTRAST))
    kept = looks.on_page & (marks.areas > settings.min_area * width**2) & (looks.darkest > least_darkness)
    usual = _beyond_doubt(marks, kept, looks.darkest, width)
    if not usual.any():
        return usual

    def against_usual(values: np.ndarray) -> np.ndarray:
        weights = np.minimum(marks.areas[usual], _MOST_WEIGHT * width**2)
        return values / max(np.quantile(values[usual], _USUAL_QUANTILE, weights=weights, method="inverted_cdf"), 1e-3)

    darkness, sharpness = against_usual(looks.darkest), against_usual(looks.steepest / np.maximum(looks.darkest, 1))
    scores, lengths = against_usual(looks.steepest) * sharpness, marks.extents / width
    is_word, is_plain = lengths > _WORD_LENGTH, scores > _PLAIN_SCORE
    in_text = _lies_near(marks, kept & is_word & is_plain, _NEAR * width)
    # A small mark far from any word is dirt, unless it is nearly as sharp as the writing.
    is_ink = (scores > settings.faintest) & (is_word | is_plain | in_text)
    # A note in paler ink is as sharp as the text, which show-through never is.
    is_ink |= ~in_text & (lengths > _NOTE_LENGTH) & (sharpness > _NOTE_SHARPNESS) & (scores > settings.faintest / 2)
    # Silverpoint beside dark ink is told by its length, and a rubric by its colour.
    is_rubric = (np.abs(looks.hues - np.median(looks.hues[usual])) > _OTHER_HUE) & (darkness > _RUBRIC_DARKNESS)
    is_rubric &= (sharpness > _RUBRIC_SHARPNESS) & (in_text | (lengths > _NOTE_LENGTH))
    is_other_ink = is_rubric | (_is_line(marks, width) & (sharpness > _LINE_SHARPNESS))
    # Show-through covers a page, and then all that is soft is suspect. A few soft marks are letters that ran.
    if marks.areas[kept & in_text & ~is_ink & ~is_other_ink].sum() > _FEW * marks.areas[kept].sum():
        is_ink &= scores > _AMID_SHOW_THROUGH * settings.faintest
    else:
        is_ink |= in_text & (darkness > _RUN_DARKNESS)
    return kept & (is_ink | is_other_ink)


def _lies_near(marks: Components, others: np.ndarray, reach: float) -> np.ndarray:
    """Whether one of the others is in the same or a neighbouring square of that side."""
    side = max(1, round(reach))
    rows, columns = marks.runs[:, 0] // side, (marks.runs[:, 1] + marks.runs[:, 2]) // (2 * side)
    is_other, squares = others[marks.labels], np.zeros(np.array(marks.shape) // side + 1, np.uint8)
    squares[rows[is_other], columns[is_other]] = 1
    return marks.total(filters.dilate(squares, 1)[rows, columns]) > 0


def _is_line(marks: Components, width: float) -> np.ndarray:
    own_widths = np.minimum(marks.areas / marks.extents, width)
    return marks.extents > np.maximum(_LINE_LENGTH * own_widths, _LINE_SHARE * max(marks.shape))


def _beyond_doubt(marks: Components, kept: np.ndarray, darkest: np.ndarray, width: float) -> np.ndarray:
    """Marks that bare paper or parchment does not make: dark ones, or faint ones that are long lines.

    Without any, the page is blank.
    """
    is_dark = kept & (darkest > 255 * _STRONG_CONTRAST) & (marks.extents > _DUST * max(marks.shape))
    is_dark_or_line = is_dark | (kept & _is_line(marks, width))
    return (
        is_dark_or_line if marks.areas[is_dark_or_line].sum() > _LEAST_LINE_AREA * marks.areas[kept].sum() else is_dark
    )
