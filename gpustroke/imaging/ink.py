"""Separates ink from paper, on the image's device."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from gpustroke.backend import filters
from gpustroke.backend.arrays import Array, beside, namespace
from gpustroke.config.strokes import InkSettings
from gpustroke.imaging.components import Components
from gpustroke.imaging.edges import edge_strength
from gpustroke.imaging.ink_network import Answer, ask_network
from gpustroke.imaging.page_area import lies_on_page
from gpustroke.imaging.paper import Flattened, flatten, sample
from gpustroke.imaging.strips import by_strips
from gpustroke.imaging.survey import Survey, stroke_width_of, survey

_PEAK_RADIUS = 0.3  # stroke widths
_SPECK = 3.5  # px: a narrower median says nothing of the strokes
_PINHOLE, _PORE = 0.1, 0.3  # square widths
_FLAKY, _CRAMPED, _GRAINY = 0.15, 0.3, 1.5  # pinholes in a square width of ink
_NARROWEST_CHALK = 12  # px
_GRAIN, _COARSEST_GRAIN = 0.15, 3  # stroke widths; px
_MISJUDGED = 2  # the factor by which the survey's stroke width may be off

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


def find_ink(grey: Array, settings: InkSettings, within: Within | None = None, has_text: bool = False) -> Ink:
    """Find the ink in an (H, W) 8-bit image. Where it `has_text`, a small hole is a letter's eye and no pore."""
    if settings.method == "otsu":
        return given_ink(grey, grey <= _otsu_threshold(filters.histogram(grey)), within)
    look = _Look.at(grey, survey(grey))
    # The survey can take the grain of chalk, a stain or a row of close minims for a stroke. The ink knows better.
    expected, found = look.measured.stroke_width, stroke_width_of(look.answer.mask)
    pinholes = _pinholes(look.marks, max(expected, found))
    # In text they are what a coarse view leaves of the gaps between strokes.
    is_cramped = has_text and pinholes > _CRAMPED and found < expected
    if pinholes > _GRAINY:
        del look  # a large image's memory is needed again
        grey = _blurred(grey, min(round(_GRAIN * max(expected, found)), _COARSEST_GRAIN))
        look = _Look.at(grey, survey(grey))
    elif found > _SPECK and (is_cramped or not 1 / _MISJUDGED < found / expected < _MISJUDGED):
        measured = replace(look.measured, stroke_width=found)
        del look
        look = _Look.at(grey, measured)
    return _tidied(look, settings, within, has_text)


def given_ink(grey: Array, mask: Array, within: Within | None = None) -> Ink:
    """For a mask that comes from elsewhere. Nothing is added to it, and nothing judged."""
    ink = Ink(mask=mask, darkness=flatten(grey, measured := survey(grey)).darkness, stroke_width=measured.stroke_width)
    if within:
        marks, ink = Components.of(mask), replace(ink, mask=mask.copy())
        marks.paint(ink.mask, ~_are_within(marks, within), False)
    return ink


@dataclass(frozen=True)
class _Look:
    """What the network finds at one scale."""

    measured: Survey
    flat: Flattened
    answer: Answer
    marks: Components

    @classmethod
    def at(cls, grey: Array, measured: Survey) -> "_Look":
        flat = flatten(grey, measured)
        tones = np.flatnonzero(filters.histogram(sample(grey))).tolist()
        # A black-and-white scan has had its ink found already.
        if len(tones) == 2 and not ((grey > tones[0]) & (grey < tones[1])).any():
            answer = Answer(grey < tones[1], is_sure=namespace(grey).ones((1, 1), np.bool_))
        else:
            answer = ask_network(grey, flat.darkness, measured)
        return cls(measured, flat, answer, Components.of(answer.mask))


def _tidied(look: _Look, settings: InkSettings, within: Within | None, has_text: bool) -> Ink:
    """Without specks, doubtful marks and what lies off the leaf, and with its pinholes filled."""
    marks, width = look.marks, look.measured.stroke_width
    ink = Ink(mask=look.answer.mask, darkness=look.flat.darkness, stroke_width=width)
    kept = look.answer.is_sure_of(marks) & _is_large_and_dark(marks, ink, settings)
    if within:
        kept &= _are_within(marks, within)
    elif settings.find_page:
        kept[kept] = lies_on_page(marks.only(kept), look.flat.reduced, look.flat.factor, width)
    marks.paint(ink.mask, ~kept, False)

    marks = marks.only(kept)
    is_porous = not has_text and _pinholes(marks, width) > _FLAKY
    smallest_hole = max(settings.min_hole, _PORE * is_porous)
    gaps = marks.gaps()
    gaps.paint(ink.mask, ~gaps.touch_border & (gaps.areas < smallest_hole * width**2), True)
    return ink


def _are_within(marks: Components, within: Within) -> Array:
    return beside(marks.runs, within(marks.on_host()))


def _pinholes(marks: Components, width: float) -> float:
    """How many a square width of ink has. In narrow strokes they cannot be told from the eyes of letters."""
    if width < _NARROWEST_CHALK or not marks.count:
        return 0
    return float((marks.gaps().areas < _PINHOLE * width**2).sum() * width**2 / marks.areas.sum())


def _blurred(grey: Array, radius: int) -> Array:
    return by_strips(
        lambda rows: filters.box_mean(filters.box_mean(grey[rows], radius), radius), grey.shape, 2 * radius
    )


def _is_large_and_dark(marks: Components, ink: Ink, settings: InkSettings) -> Array:
    darkest = marks.summarize(ink.darkness)[1]
    usual = float((darkest * marks.areas).sum() / marks.areas.sum()) if marks.count else 0
    least = max(255 * settings.min_contrast, settings.faintest**3 * usual)
    return (marks.areas > settings.min_area * ink.stroke_width**2) & (darkest > least)


def _peak_radius(width: float) -> int:
    return max(2, round(_PEAK_RADIUS * width))


def _otsu_threshold(counts: np.ndarray) -> int:
    """The highest grey value of the darker class, or -1 for an image of one value."""
    from skimage.filters import threshold_otsu  # slow to import

    return int(threshold_otsu(hist=counts)) if np.count_nonzero(counts) > 1 else -1
