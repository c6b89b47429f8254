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
_RIM, _RIM_LINE_LENGTH, _RIM_LINE_SLENDERNESS, _LIKE_WIDTH = 0.06, 0.1, 20, 0.4
_FADED_CONTRAST, _FADED_NOISE, _FADED_LETTERS = 0.08, 11, 5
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
    usual = _beyond_doubt(marks, kept, looks.darkest, width, noise)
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
    # The shadow of a leaf's edge can be as thin as a stroke, but it is seldom just like one.
    is_like_ink = is_plain & (np.abs(np.log(marks.areas / marks.extents / width)) < _LIKE_WIDTH)
    return kept & (is_ink | is_other_ink) & ~(settings.find_page & _is_rim_line(marks) & ~is_like_ink)


def _is_rim_line(marks: Components) -> np.ndarray:
    low, high, size = marks.boxes[:, :2], marks.boxes[:, 2:], np.array(marks.shape[::-1])
    extents, at_rim = high - low + 1, (high < _RIM * size) | (low > (1 - _RIM) * size)
    is_line = (extents > _RIM_LINE_LENGTH * size) & (extents > _RIM_LINE_SLENDERNESS * extents[:, ::-1])
    return (at_rim & is_line[:, ::-1]).any(axis=1)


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


def _beyond_doubt(marks: Components, kept: np.ndarray, darkest: np.ndarray, width: float, noise: float) -> np.ndarray:
    """Marks that bare paper or parchment does not make. Without any, the page is blank.

    They are dark ones; also long lines and letters well above the noise, if those are much of what is there.
    """
    is_dark = kept & (darkest > 255 * _STRONG_CONTRAST) & (marks.extents > _DUST * max(marks.shape))
    is_letter = (
        kept & (darkest > max(255 * _FADED_CONTRAST, _FADED_NOISE * noise)) & (marks.extents > _NOTE_LENGTH * width)
    )
    is_likely = is_dark | (kept & _is_line(marks, width)) | (is_letter & (is_letter.sum() >= _FADED_LETTERS))
    return is_likely if marks.areas[is_likely].sum() > _LEAST_LINE_AREA * marks.areas[kept].sum() else is_dark
