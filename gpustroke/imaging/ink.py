"""Separates ink from paper. All arithmetic on pixels is in bytes, and so the same on every device."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from gpustroke.backend import filters
from gpustroke.backend.arrays import Array
from gpustroke.config.strokes import InkSettings
from gpustroke.imaging import paper as papers
from gpustroke.imaging.components import Components
from gpustroke.imaging.edges import edge_strength
from gpustroke.imaging.hues import redness
from gpustroke.imaging.page_area import lies_on_page
from gpustroke.imaging.strips import by_strips, strips
from gpustroke.imaging.survey import Survey, survey
from gpustroke.imaging.writing import Looks, is_writing
from gpustroke.records import Scan

_LEVELS = np.arange(256.0)
_PEAK_RADIUS = 0.3  # stroke widths
# The threshold is a share of the darkest pixel nearby, plus a share of the page's contrast.
_PEAK_SHARE, _PAGE_SHARE, _LEAST_SHARE = 0.34, 0.055, 0.26
_NOISE_FLOOR = 3
_PORE, _PINHOLE = 0.3, 0.1  # square widths
_GRAINY, _FLAKY = 0.5, 0.15  # pores, and pinholes, in a square width of ink
_GRAIN_BLUR, _WIDEST_GRAIN_BLUR, _GRAIN_ROUNDS = 0.25, 3, 3  # stroke widths, px, times

# Says of each mark whether it lies where the user wants it looked for.
Within = Callable[[Components], np.ndarray]


@dataclass(frozen=True, kw_only=True)
class Ink:
    """The mask and the smoothed 8-bit darkness, both on the page's device, and the page's usual stroke width."""

    mask: Array
    darkness: Array
    stroke_width: float

    @property
    def edges(self) -> Array:
        return edge_strength(self.darkness)

    @property
    def tones(self) -> Array:
        """Each pixel's darkness against the darkest nearby, from 0 to 255."""
        peaks = filters.dilate(self.darkness, _peak_radius(self.stroke_width))
        peaks |= 1  # never 0
        return filters.ratio(self.darkness, peaks)


def find_ink(grey: Array, settings: InkSettings, within: Within | None = None, scan: Scan | None = None) -> Ink:
    """Find the ink in an (H, W) 8-bit image. Its `scan` adds the colours."""
    if settings.method == "otsu":
        return given_ink(grey, grey <= _otsu_threshold(filters.histogram(grey)), within)
    ink, pores = _adaptive_ink(grey, settings, within, scan)
    # Chalk and charcoal catch only the paper's peaks. Blurred by the size of that grain, they are strokes.
    for _ in range(_GRAIN_ROUNDS):
        if pores < _GRAINY:
            break
        grey = _blurred(grey, int(np.clip(round(_GRAIN_BLUR * ink.stroke_width), 1, _WIDEST_GRAIN_BLUR)))
        ink, pores = _adaptive_ink(grey, settings, within, scan)
    return ink


def given_ink(grey: Array, mask: Array, within: Within | None = None) -> Ink:
    """For a mask that comes from elsewhere. Nothing is added to it, and nothing judged."""
    ink = Ink(mask=mask, darkness=_flatten(grey, measured := survey(grey)).darkness, stroke_width=measured.stroke_width)
    if within:
        marks, ink = Components.of(mask), replace(ink, mask=mask.copy())
        marks.paint(ink.mask, ~within(marks), False)
    return ink


@dataclass(frozen=True)
class _Flattened:
    """The image with its paper divided out, in which 255 is black. `reduced` is smaller by `factor`."""

    darkness: Array
    noise: float
    contrast: float
    reduced: Array
    factor: int


def _flatten(grey: Array, measured: Survey) -> _Flattened:
    factor = papers.reduction_for(measured.stroke_width, grey.size)
    smoothed = by_strips(lambda rows: filters.smooth(grey[rows]), grey.shape, 1)
    smoothed.clip(1, 255, out=smoothed)
    reduced = by_strips(lambda rows: filters.shrink(smoothed[rows], factor), grey.shape, 0, factor)
    paper = papers.paper_under_ink(reduced, measured, factor)

    def lightness_of(rows: slice) -> Array:
        under = paper[rows.start // factor : -(-rows.stop // factor)]
        return filters.ratio(smoothed[rows], filters.enlarge(under, factor, smoothed[rows].shape))

    lightness = by_strips(lightness_of, grey.shape, factor)
    smoothed = None  # a large image's memory is needed again
    level, noise = papers.paper_lightness(lightness, paper, factor, measured.paper)
    contrast = 255 * measured.contrast / max(measured.paper, 1)
    return _Flattened(filters.look_up(lightness, level - _LEVELS), noise, contrast, reduced, factor)


def _adaptive_ink(grey: Array, settings: InkSettings, within: Within | None, scan: Scan | None) -> tuple[Ink, float]:
    """The ink, and how many pores a square width of it has."""
    measured = survey(grey)
    flat, width = _flatten(grey, measured), measured.stroke_width
    floor = max(_NOISE_FLOOR * flat.noise, _LEAST_SHARE * flat.contrast)
    thresholds, radius = np.maximum(_PEAK_SHARE * _LEVELS + _PAGE_SHARE * flat.contrast, floor), _peak_radius(width)

    tones = np.flatnonzero(filters.histogram(papers.sample(grey)))

    def threshold(rows: slice) -> Array:
        mask = flat.darkness[rows] > filters.look_up(filters.dilate(flat.darkness[rows], radius), thresholds)
        # Smoothing would widen the hairlines of a black-and-white scan.
        return mask & (grey[rows] < int(tones[1])) if len(tones) == 2 else mask

    ink = Ink(mask=by_strips(threshold, grey.shape, radius), darkness=flat.darkness, stroke_width=width)
    marks = Components.of(ink.mask)
    if within:
        on_page = within(marks)
    else:
        on_page = lies_on_page(marks, flat.reduced, flat.factor, width) if settings.find_page else marks.areas > 0
    hues = redness(marks, scan, width) if scan else np.zeros(marks.count)
    looks = Looks(marks.summarize(ink.darkness)[1], _steepest(marks, ink.darkness), hues, on_page)
    kept = is_writing(marks, looks, width, flat.noise, settings)
    marks.paint(ink.mask, ~kept, False)

    gaps = marks.only(kept).gaps()
    hole_sizes = np.where(gaps.touch_border, np.inf, gaps.areas / width**2)
    pores, pinholes = (
        np.count_nonzero(hole_sizes < size) * width**2 / max(marks.areas[kept].sum(), 1) for size in (_PORE, _PINHOLE)
    )
    # Where ink has flaked or skipped all over, a pore is no letter's eye.
    gaps.paint(ink.mask, hole_sizes < max(settings.min_hole, _PORE * (pinholes > _FLAKY)), True)
    return ink, pores


def _steepest(marks: Components, darkness: Array) -> np.ndarray:
    """The strongest edge in each mark, without an edge map of the whole image."""
    steepest = np.zeros(marks.count, np.int32)
    for top, bottom in strips(marks.shape):
        first, (start, stop) = max(0, top - 1), np.searchsorted(marks.runs[:, 0], [top, bottom])
        part = replace(
            marks, runs=marks.runs[start:stop] - np.array([first, 0, 0], np.int32), labels=marks.labels[start:stop]
        )
        steepest = np.maximum(steepest, part.summarize(edge_strength(darkness[first : bottom + 1]))[1])
    return steepest


def _peak_radius(width: float) -> int:
    return max(2, round(_PEAK_RADIUS * width))


def _blurred(grey: Array, radius: int) -> Array:
    return by_strips(
        lambda rows: filters.box_mean(filters.box_mean(grey[rows], radius), radius), grey.shape, 2 * radius
    )


def _otsu_threshold(counts: np.ndarray) -> int:
    """The highest grey value of the darker class, or -1 for an image of one value."""
    from skimage.filters import threshold_otsu  # slow to import

    return int(threshold_otsu(hist=counts)) if np.count_nonzero(counts) > 1 else -1
