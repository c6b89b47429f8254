"""Estimates the paper under the ink, so that stains and uneven light can be divided out."""

from dataclasses import dataclass

import numpy as np

from gpustroke.backend import filters
from gpustroke.backend.arrays import Array, beside, namespace
from gpustroke.imaging.components import Components
from gpustroke.imaging.edges import edge_strength
from gpustroke.imaging.plain_paper import plain_paper
from gpustroke.imaging.strips import STRIP_PIXELS, by_strips
from gpustroke.imaging.survey import Survey

# Radii in stroke widths.
_STROKE_RADIUS, _BLUR_RADIUS, _SOLID_RADIUS = 1.0, 0.5, 12
_LENS_BLUR = 1.5  # px: what a thin stroke's shadow adds to its radius
_SAMPLE_PIXELS = 100_000
_LEAST_TONE, _MOST_RISE = 0.8, 1.1
_SOLID_CONTRAST = 0.33
_STEEP_ENOUGH = 0.8 * np.minimum(np.arange(256), 200)  # the edge strength, for each depth
_STEEP_RIM = 0.8
_SOLID_EVENNESS = 0.21
_DARKEST_PAPER, _PAPER_TONES = 0.2, (0.6, 1.4)  # of the tone beside the strokes


@dataclass(frozen=True)
class Flattened:
    """`darkness` is the image with its paper divided out, in which 255 is black. `reduced` is smaller by `factor`."""

    darkness: Array
    reduced: Array
    factor: int


def flatten(grey: Array, measured: Survey) -> Flattened:
    factor = _reduction_for(measured.stroke_width, grey.size)
    smoothed = by_strips(lambda rows: filters.smooth(grey[rows]), grey.shape, 1)
    np.maximum(smoothed, np.ones_like(smoothed[0]), out=smoothed)  # NumPy is six times as slow with a plain 1
    reduced = by_strips(lambda rows: filters.shrink(smoothed[rows], factor), grey.shape, 0, factor)
    paper = _paper_under_ink(reduced, measured, factor)

    def lightness_of(rows: slice) -> Array:
        under = paper[rows.start // factor : -(-rows.stop // factor)]
        return filters.ratio(smoothed[rows], filters.enlarge(under, factor, smoothed[rows].shape))

    lightness = by_strips(lightness_of, grey.shape, factor)
    smoothed = None  # a large image's memory is needed again
    level = _paper_lightness(lightness, paper, factor, measured.paper)
    return Flattened(filters.look_up(lightness, level - np.arange(256.0)), reduced, factor)


def _reduction_for(stroke_width: float, pixels: int) -> int:
    """The paper is estimated on an image reduced by this, where strokes are still two pixels wide."""
    for_memory = np.ceil(np.log2(pixels / STRIP_PIXELS) / 2)
    return 2 ** int(np.clip(max(np.log2(stroke_width / 1.7), for_memory), 0, 7))


def _paper_under_ink(reduced: Array, survey: Survey, factor: int) -> Array:
    """Close the strokes over, and the solid ink too, and smooth what is left."""
    xp, width = namespace(reduced), survey.stroke_width / factor
    strokeless = filters.close(reduced, round(_STROKE_RADIUS * width + _LENS_BLUR / factor))
    further = 2 ** int(np.clip(np.log2(width), 0, 7))
    # A solid too large for this closing still lies below the paper's usual tone.
    darkest = _LEAST_TONE * survey.paper
    wide = plain_paper(filters.shrink(strokeless, further), round(_SOLID_RADIUS * width / further), darkest)
    wide = xp.maximum(filters.enlarge(wide, further, reduced.shape), strokeless)
    solid = filters.dilate(_solid_ink(reduced, strokeless, wide, survey, width).view(np.uint8), max(1, round(width)))
    rough = xp.maximum(strokeless, wide * solid)
    # At the leaf's edge a blurred paper would be brighter than the bed, and draw a line there.
    limit = filters.look_up(filters.erode(rough, 1), _MOST_RISE * np.arange(256))
    paper = xp.minimum(filters.box_mean(rough, round(_BLUR_RADIUS * width)), limit)
    # Dividing by a black scanner bed would blow its noise up into ink. Against a ground of 1 nothing is dark.
    return xp.where(paper > max(1, int(_DARKEST_PAPER * survey.paper)), paper, np.uint8(1))


def _solid_ink(reduced: Array, strokeless: Array, wide: Array, survey: Survey, width: float) -> Array:
    """Areas too wide to be strokes that are dark, sharply bounded, and not written on: stains are not."""
    depth = wide - strokeless
    solid = depth > max(_SOLID_CONTRAST * survey.contrast, 8 * survey.noise, 8)
    areas = Components.of(solid)
    if areas.count:
        rim = solid.view(np.uint8) - filters.erode(solid.view(np.uint8), 1)
        is_steep = filters.dilate(edge_strength(strokeless), 1) > filters.look_up(
            filters.dilate(depth, 2), _STEEP_ENOUGH
        )
        is_solid = areas.summarize(is_steep * rim)[0] > _STEEP_RIM * areas.summarize(rim)[0]
        mean_depth, writing = (areas.summarize(image)[0] / areas.areas for image in (depth, strokeless - reduced))
        is_bed = areas.touch_border & (areas.extents > 2 * _SOLID_RADIUS * width)
        areas.paint(solid, ~is_solid | is_bed | (writing > _SOLID_EVENNESS * mean_depth), False)
    return solid


def _paper_lightness(lightness: Array, reduced_paper: Array, factor: int, tone: float) -> int:
    """The level of bare paper, where the ground is like that beside the strokes: not on the bed."""
    rows, columns = (np.arange(0, side, _sample_step(lightness)) // factor for side in lightness.shape)
    ground = reduced_paper.take(beside(lightness, rows), axis=0).take(beside(lightness, columns), axis=1)
    values = sample(lightness)
    is_paper = (ground >= _PAPER_TONES[0] * tone) & (ground <= _PAPER_TONES[1] * tone)
    return quantiles(values[is_paper][None] if is_paper.any() else values, 0.65)[0]


def quantiles(image: Array, *shares: float) -> list[int]:
    """Of an 8-bit image, from an even sample."""
    counts = filters.histogram(sample(image)).cumsum()
    return np.searchsorted(counts, np.array(shares) * counts[-1]).tolist()


def sample(image: Array) -> Array:
    step = _sample_step(image)
    return image[::step, ::step]


def _sample_step(image: Array) -> int:
    return max(1, int(np.sqrt(image.size / _SAMPLE_PIXELS)))
