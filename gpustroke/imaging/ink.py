"""Separates ink from paper. All arithmetic on pixels is in bytes, and so the same on every device."""

from dataclasses import dataclass

import numpy as np

from gpustroke.backend import filters
from gpustroke.backend.arrays import Array
from gpustroke.config.strokes import InkSettings
from gpustroke.imaging import paper as papers
from gpustroke.imaging.components import Components
from gpustroke.imaging.edges import edge_strength
from gpustroke.imaging.page_area import PageArea, find_page_area
from gpustroke.imaging.survey import survey

_LEVELS = np.arange(256.0)
_PEAK_RADIUS = 0.3  # stroke widths
# The threshold is a share of the darkest pixel nearby, plus a share of the page's contrast.
_PEAK_SHARE, _PAGE_SHARE, _LEAST_SHARE = 0.36, 0.07, 0.22
_NOISE_FLOOR, _NOISE_PEAK = 3, 7
_LEAST_SHARPNESS = 0.7
_PLAINLY_INK = 0.75
_OFF_PAGE = 0.25


@dataclass(frozen=True)
class Ink:
    """The mask and the edge map, both on the page's device, and the page's usual stroke width."""

    mask: Array
    edges: Array
    stroke_width: float


def find_ink(grey: Array, settings: InkSettings) -> Ink:
    """Find the ink in an (H, W) 8-bit image."""
    measured, smoothed = survey(grey), filters.smooth(grey)
    width = measured.stroke_width
    if settings.method == "otsu":
        return Ink(grey <= otsu_threshold(filters.histogram(grey)), edge_strength(smoothed), width)

    factor = papers.reduction_for(width)
    reduced = filters.shrink(smoothed, factor)
    strokeless = papers.remove_strokes(reduced, width / factor)
    area = find_page_area(strokeless, factor, width) if settings.find_page else None
    paper = papers.paper_under_ink(reduced, strokeless, measured, factor)
    lightness = filters.ratio(smoothed, filters.enlarge(paper, factor, grey.shape))
    paper_level = papers.quantile(lightness, 0.65)
    noise = max(1.0, (papers.quantile(lightness, 0.9) - paper_level) / 0.8)
    darkness = filters.look_up(lightness, paper_level - _LEVELS)
    del smoothed, lightness

    contrast = 255 * measured.contrast / papers.quantile(paper, 0.5)
    floor = max(_NOISE_FLOOR * noise, _LEAST_SHARE * contrast)
    thresholds = np.maximum(_PEAK_SHARE * _LEVELS + _PAGE_SHARE * contrast, floor)
    mask = darkness > filters.look_up(filters.dilate(darkness, max(1, round(_PEAK_RADIUS * width))), thresholds)
    ink = Ink(mask, edge_strength(darkness), width)

    marks = Components.of(mask)
    marks.paint(mask, ~_is_writing(marks, ink, darkness, noise, area, settings), False)
    gaps = Components.of(~mask, diagonals=False)
    gaps.paint(mask, (gaps.areas < settings.min_hole * width**2) & ~gaps.touch_border, True)
    return ink


def _is_writing(
    marks: Components, ink: Ink, darkness: Array, noise: float, area: PageArea | None, settings: InkSettings
) -> np.ndarray:
    """Show-through and stains are paler than the page's usual ink, and their edges are softer."""
    darkest, steepest = marks.summarize(darkness)[1], marks.summarize(ink.edges)[1]
    kept = darkest > max(_NOISE_PEAK * noise, 255 * settings.min_contrast)
    kept &= marks.areas > settings.min_area * ink.stroke_width**2
    if area is not None:
        kept &= marks.total(area.share_outside(marks.runs)) <= _OFF_PAGE * marks.areas
    if not kept.any():
        return kept

    def against_usual(values: np.ndarray) -> np.ndarray:
        weights = np.minimum(marks.areas[kept], 50 * ink.stroke_width**2)
        return values / max(np.quantile(values[kept], 0.6, weights=weights, method="inverted_cdf"), 1e-3)

    steepness, sharpness = against_usual(steepest), against_usual(steepest / np.maximum(darkest, 1))
    return kept & (steepness > settings.faintest) & ((sharpness > _LEAST_SHARPNESS) | (steepness > _PLAINLY_INK))


def otsu_threshold(counts: np.ndarray) -> int:
    """The highest grey value of the darker class, or -1 for an image of one value."""
    below, mass = counts.cumsum().astype(float), (counts * _LEVELS).cumsum()
    sizes = below * (below[-1] - below)
    between = (mass[-1] * below - mass * below[-1]) ** 2 / np.maximum(sizes, 1)
    return int(between.argmax()) if sizes.any() else -1
