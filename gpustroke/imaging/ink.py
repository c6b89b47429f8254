"""Separates ink from paper. All arithmetic on pixels is in bytes, and so the same on every device."""

from dataclasses import dataclass

import numpy as np

from gpustroke.backend import filters
from gpustroke.backend.arrays import Array
from gpustroke.config.strokes import InkSettings
from gpustroke.imaging import paper as papers
from gpustroke.imaging.components import Components
from gpustroke.imaging.edges import edge_strength
from gpustroke.imaging.page_area import lies_on_page
from gpustroke.imaging.survey import survey
from gpustroke.imaging.writing import is_writing

_LEVELS = np.arange(256.0)
_PEAK_RADIUS = 0.3  # stroke widths
# The threshold is a share of the darkest pixel nearby, plus a share of the page's contrast.
_PEAK_SHARE, _PAGE_SHARE, _LEAST_SHARE = 0.34, 0.055, 0.26
_NOISE_FLOOR = 3
_PORE = 0.3  # square widths
_GRAINY = 0.5  # pores in a square width of ink
_GRAIN_BLUR, _GRAIN_ROUNDS = 0.25, 3


@dataclass(frozen=True)
class Ink:
    """Three images on the page's device, and the page's usual stroke width.

    `tones` is each pixel's darkness against the darkest nearby, from 0 to 255.
    """

    mask: Array
    edges: Array
    stroke_width: float
    tones: Array


def find_ink(grey: Array, settings: InkSettings) -> Ink:
    """Find the ink in an (H, W) 8-bit image."""
    if settings.method == "otsu":
        return given_ink(grey, grey <= otsu_threshold(filters.histogram(grey)))
    ink, pores = _adaptive_ink(grey, settings)
    # Chalk and charcoal catch only the paper's peaks. Blurred by the size of that grain, they are strokes.
    for _ in range(_GRAIN_ROUNDS):
        if pores < _GRAINY:
            break
        radius = max(1, round(_GRAIN_BLUR * min(ink.stroke_width, 12)))
        grey = filters.box_mean(filters.box_mean(grey, radius), radius)
        ink, pores = _adaptive_ink(grey, settings)
    return ink


def given_ink(grey: Array, mask: Array) -> Ink:
    """For a mask that comes from elsewhere, and is left as it is."""
    smoothed, width = filters.smooth(grey), survey(grey).stroke_width
    darkness = filters.dilate(smoothed, 2 * _peak_radius(width)) - smoothed
    return Ink(mask, edge_strength(smoothed), width, _tones(darkness, filters.dilate(darkness, _peak_radius(width))))


def _peak_radius(width: float) -> int:
    return max(2, round(_PEAK_RADIUS * width))


def _tones(darkness: Array, peaks: Array) -> Array:
    peaks |= 1  # never 0
    return filters.ratio(darkness, peaks)


def _adaptive_ink(grey: Array, settings: InkSettings) -> tuple[Ink, float]:
    """The ink, and how many pores a square width of it has."""
    measured, smoothed = survey(grey), filters.smooth(grey)
    width, factor = measured.stroke_width, papers.reduction_for(measured.stroke_width)
    reduced = filters.shrink(smoothed, factor)
    paper = papers.paper_under_ink(reduced, measured, factor)
    lightness = filters.ratio(smoothed, filters.enlarge(paper, factor, grey.shape))
    paper_level = papers.quantile(lightness, 0.65)
    noise = max(1.0, (papers.quantile(lightness, 0.9) - paper_level) / 0.8)
    darkness = filters.look_up(lightness, paper_level - _LEVELS)
    del smoothed, lightness

    contrast = 255 * measured.contrast / papers.quantile(paper, 0.5)
    floor = max(_NOISE_FLOOR * noise, _LEAST_SHARE * contrast)
    thresholds = np.maximum(_PEAK_SHARE * _LEVELS + _PAGE_SHARE * contrast, floor)
    peaks = filters.dilate(darkness, _peak_radius(width))
    mask = darkness > filters.look_up(peaks, thresholds)
    edges, marks = edge_strength(darkness), Components.of(mask)

    on_page = lies_on_page(marks, reduced, factor, width) if settings.find_page else np.ones(marks.count, bool)
    kept = is_writing(marks, on_page, darkness, edges, width, noise, settings)
    marks.paint(mask, ~kept, False)

    gaps = Components.of(~mask, diagonals=False)
    hole_sizes = np.where(gaps.touch_border, np.inf, gaps.areas / width**2)
    gaps.paint(mask, hole_sizes < settings.min_hole, True)
    pores = np.count_nonzero(hole_sizes < _PORE) * width**2 / max(marks.areas[kept].sum(), 1)
    return Ink(mask, edges, width, _tones(darkness, peaks)), pores


def otsu_threshold(counts: np.ndarray) -> int:
    """The highest grey value of the darker class, or -1 for an image of one value."""
    below, mass = counts.cumsum().astype(float), (counts * _LEVELS).cumsum()
    sizes = below * (below[-1] - below)
    between = (mass[-1] * below - mass * below[-1]) ** 2 / np.maximum(sizes, 1)
    return int(between.argmax()) if sizes.any() else -1
