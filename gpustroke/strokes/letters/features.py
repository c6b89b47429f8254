"""Turns measurements into the features, in the order of the thesis's appendix."""

import numpy as np

from gpustroke.records import Columns
from gpustroke.strokes.letters.courses import Courses, acute_pairs, stroke_courses
from gpustroke.strokes.letters.glyphs import Glyphs
from gpustroke.strokes.letters.outline import gaps_and_reservoirs, ink_moments, mirror_overlaps
from gpustroke.strokes.letters.text_lines import TextLines

_CLOSE = 1.0  # pen widths
_LIGATURE, _SHORT, _LONG, _BEYOND = 2.0, 0.7, 1.4, 0.3  # heights of the line's band
_OCTANT = np.radians(22.5)
_SYMMETRIC = 0.8
_OFF_CENTRE = 0.05  # of the glyph's height
_LEANING = np.tan(np.radians(8))


def glyph_features(glyphs: Glyphs, lines: TextLines) -> Columns:
    """Counts are integers. Yes and no are 1 and 0, and NaN without ink or without the text line that they need."""
    x, y = (glyphs.boxes[:, :2] + glyphs.boxes[:, 2:]).T / 2
    headlines, baselines, slopes = lines.at(x, y, glyphs.heights)
    band, slopes = baselines - headlines, np.nan_to_num(slopes)
    tops, centroids, bottoms = ink_moments(glyphs, slopes)
    balance = (centroids - tops) / (bottoms - tops) - 0.5
    gaps, reservoirs = gaps_and_reservoirs(glyphs)
    is_close = gaps <= _CLOSE * glyphs.pens[:, None]
    upside_down, mirrored = mirror_overlaps(glyphs)
    courses, owners = stroke_courses(glyphs, slopes), glyphs.strokes.glyphs
    steepness, lean = np.arctan2(np.abs(courses.chords.imag), np.abs(courses.chords.real)), _lean(glyphs, courses)

    def answer(is_so: np.ndarray) -> np.ndarray:
        return np.where(glyphs.areas > 0, is_so, np.nan).astype(np.float32)

    def on_line(is_so: np.ndarray) -> np.ndarray:
        return answer(np.where(np.isnan(band), np.nan, is_so))

    def count(is_so: np.ndarray, among: np.ndarray = owners) -> np.ndarray:
        return np.bincount(among[is_so], minlength=len(glyphs))

    return {
        "discontinuous": answer(glyphs.is_in_pieces),
        "disjunctive": on_line(~is_close.any(axis=1)),
        "close_ranked": on_line(is_close.all(axis=1)),
        "ligature": on_line(glyphs.widths > _LIGATURE * band) if glyphs.is_joined is None else answer(glyphs.is_joined),
        "straight": count(courses.is_straight),
        "bent": count(courses.is_bent),
        "short": on_line(bottoms - tops < _SHORT * band),
        "long": on_line(bottoms - tops > _LONG * band),
        "descendent": on_line(bottoms > baselines + _BEYOND * band),
        "high": on_line(tops < headlines - _BEYOND * band),
        "low": on_line(tops > headlines + _BEYOND * band),
        "vertical": count(courses.is_straight & (steepness > 3 * _OCTANT)),
        "horizontal": count(courses.is_straight & (steepness < _OCTANT)),
        "acute_angled": acute_pairs(glyphs) + count(courses.has_sharp_bend),
        "convex": count(courses.bulges.real > np.sin(_OCTANT)),
        "concave": count(courses.bulges.real < -np.sin(_OCTANT)),
        "reservoirs": reservoirs,
        "horizontal_symmetry": answer(upside_down >= _SYMMETRIC),
        "vertical_symmetry": answer(mirrored >= _SYMMETRIC),
        "parallel": count(courses.is_parallel, owners[courses.is_straight]),
        "up_concentrated": answer(balance < -_OFF_CENTRE),
        "down_concentrated": answer(balance > _OFF_CENTRE),
        "centered": answer(np.abs(balance) <= _OFF_CENTRE),
        "left_leaning": answer(lean < -_LEANING),
        "right_leaning": answer(lean > _LEANING),
    }


def _lean(glyphs: Glyphs, courses: Courses) -> np.ndarray:
    """The tangent of the mean slant of the upright parts; 0 where they make up less than half the glyph's height."""
    sideways, upward = (np.bincount(glyphs.strokes.glyphs, way, len(glyphs)) for way in courses.slants.T)
    return np.where(2 * upward > glyphs.heights, sideways / np.maximum(upward, 1e-9), 0)
