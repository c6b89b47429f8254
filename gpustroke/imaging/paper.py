"""Estimates the paper under the ink, so that stains and uneven light can be divided out."""

import numpy as np

from gpustroke.backend import filters
from gpustroke.backend.arrays import Array, namespace
from gpustroke.imaging.components import Components
from gpustroke.imaging.edges import edge_strength
from gpustroke.imaging.strips import STRIP_PIXELS
from gpustroke.imaging.survey import Survey

# Radii in stroke widths.
_STROKE_RADIUS, _BLUR_RADIUS, _SOLID_RADIUS = 1.0, 0.5, 12
_LENS_BLUR = 1.5  # px: what a thin stroke's shadow adds to its radius
_SOLID_CONTRAST = 0.33
_STEEP_ENOUGH = 0.8 * np.minimum(np.arange(256), 200)  # the edge strength, for each depth
_STEEP_RIM = 0.8
_SOLID_EVENNESS = 0.21
_DARKEST_PAPER = 0.2


def reduction_for(stroke_width: float, pixels: int) -> int:
    """The paper is estimated on an image reduced by this, where strokes are still two pixels wide."""
    for_memory = np.ceil(np.log2(pixels / STRIP_PIXELS) / 2)
    return 2 ** int(np.clip(max(np.log2(stroke_width / 1.7), for_memory), 0, 7))


def close(image: Array, radius: int) -> Array:
    return filters.erode(filters.dilate(image, radius), radius)


def paper_under_ink(reduced: Array, survey: Survey, factor: int) -> Array:
    """Close the strokes over, and the solid ink too, and smooth what is left."""
    xp, width = namespace(reduced), survey.stroke_width / factor
    strokeless = close(reduced, round(_STROKE_RADIUS * width + _LENS_BLUR / factor))
    further = 2 ** int(np.log2(max(1, width)))
    wide = close(filters.shrink(strokeless, further), round(_SOLID_RADIUS * width / further))
    wide = xp.maximum(filters.enlarge(wide, further, reduced.shape), strokeless)
    solid = filters.dilate(_solid_ink(reduced, strokeless, wide, survey).view(np.uint8), max(1, round(width)))
    paper = filters.box_mean(xp.maximum(strokeless, wide * solid), round(_BLUR_RADIUS * width))
    # Dividing by a black scanner bed would blow its noise up into ink.
    return xp.maximum(paper, np.uint8(max(1, _DARKEST_PAPER * quantiles(paper, 0.75)[0])))


def _solid_ink(reduced: Array, strokeless: Array, wide: Array, survey: Survey) -> Array:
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
        areas.paint(solid, ~is_solid | (writing > _SOLID_EVENNESS * mean_depth), False)
    return solid


def quantiles(image: Array, *shares: float) -> list[int]:
    """Of an 8-bit image, from an even sample of some 100,000 pixels."""
    step = max(1, int(np.sqrt(image.size / 100_000)))
    counts = filters.histogram(image[::step, ::step]).cumsum()
    return np.searchsorted(counts, np.array(shares) * counts[-1]).tolist()
