"""A printed page at a working scale, with its paper divided out.

Every size in this package is a multiple of the height of the page's letters, and every tone a share of
the paper's, so that nothing is chosen for a book or a camera.
"""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from gpustroke.backend import filters
from gpustroke.imaging.components import Components
from gpustroke.imaging.edges import edge_strength
from gpustroke.imaging.paper import quantiles
from gpustroke.imaging.plain_paper import divide_by_paper

_LETTER_PX, _LEAST_LETTER_PX = 18, 11
_MOST_PIXELS = 6e6
_FEWEST_LETTERS = 40
_LETTERS_A_PAGE = 90  # along its longer side: stands in where there is no print
_PAPER_RADIUS = 0.6  # letters
_FOXING_WEIGHT = 1.2
_NOISE_FLOOR = 3.5
_LEAST_PRINT, _USUAL_PRINT = 60, 170


@dataclass(frozen=True)
class Leaf:
    """Images reduced by `factor`. `letter` is the letters' height in their pixels.

    `channels` (red, green, blue) and `darkness` run from 0 on paper to 255 on black. `darkness` leaves foxing out.
    """

    factor: int
    letter: float
    has_print: bool
    grey: np.ndarray
    paper: np.ndarray
    channels: tuple[np.ndarray, ...]
    darkness: np.ndarray
    floor: float

    def pixels(self, letters: float) -> int:
        return max(1, round(letters * self.letter))

    def on_page(self, places: np.ndarray) -> np.ndarray:
        """From coordinates on the leaf to those of the full-size image."""
        return (places + 0.5) * self.factor - 0.5

    def window(self, width: float, height: float) -> np.ndarray:
        """A centred rectangle for OpenCV's morphology, measured in letters."""
        return np.ones((self.pixels(height) | 1, self.pixels(width) | 1), np.uint8)

    @cached_property
    def edges(self) -> np.ndarray:
        return edge_strength(self.darkness)

    @cached_property
    def print_level(self) -> float:
        """The darkness of the cores of the letters."""
        sample = self.darkness[::3, ::3]
        dark = sample[sample > _LEAST_PRINT]
        return float(np.quantile(dark, 0.8)) if self.has_print and len(dark) else _USUAL_PRINT


def letter_height(ink: np.ndarray) -> float | None:
    """The median height of the blots of ink, specks aside, or None if they are too few to be print."""
    blots = Components.of(ink)
    heights = blots.boxes[:, 3] - blots.boxes[:, 1] + 1
    plausible = (heights >= max(5, max(ink.shape) / 500)) & (heights < max(ink.shape) / 12)
    if plausible.sum() < _FEWEST_LETTERS:
        return None
    heights = heights[plausible]
    return float(np.quantile(heights, 0.4, weights=heights, method="inverted_cdf"))


def prepare_leaf(grey: np.ndarray, colour: np.ndarray | None, ink: np.ndarray, min_contrast: float) -> Leaf:
    measured = letter_height(ink)
    letter = measured or max(max(grey.shape) / _LETTERS_A_PAGE, _LEAST_LETTER_PX)
    for_speed = min(np.ceil(np.sqrt(grey.size / _MOST_PIXELS)), letter // _LEAST_LETTER_PX)
    factor = int(max(1, min(max(letter // _LETTER_PX, for_speed), *grey.shape)))
    grey, letter = _reduced(grey, factor), letter / factor
    image = filters.smooth(cv2.cvtColor(grey, cv2.COLOR_GRAY2RGB) if colour is None else _reduced(colour, factor))
    half = cv2.resize(image, [-(-side // 2) for side in image.shape[1::-1]], interpolation=cv2.INTER_AREA)
    # All that is wider than a letter counts as paper: stains, shadows and the scanner's bed.
    lightness, paper = divide_by_paper(image, half, max(2, round(_PAPER_RADIUS * letter / 2)), filters.smooth)
    absorbed = cv2.bitwise_not(lightness)
    # A closing follows the peaks of the paper's grain, so that bare paper comes out a little dark.
    absorbed = cv2.subtract(absorbed, (*(quantiles(absorbed[..., channel], 0.4)[0] for channel in range(3)), 0))
    channels = tuple(cv2.split(absorbed))
    darkness = _without_foxing(cv2.cvtColor(absorbed, cv2.COLOR_RGB2GRAY), *channels[1:])
    noise = quantiles(darkness, 0.6)[0] / 0.6
    floor = max(_NOISE_FLOOR * min(noise, 8), 255 * min_contrast)
    paper = cv2.cvtColor(paper, cv2.COLOR_RGB2GRAY)
    return Leaf(factor, letter, measured is not None, grey, paper, channels, darkness, floor)


def _reduced(image: np.ndarray, factor: int) -> np.ndarray:
    if factor == 1:
        return np.ascontiguousarray(image)
    height, width = (side // factor for side in image.shape[:2])
    return cv2.resize(image[: height * factor, : width * factor], (width, height), interpolation=cv2.INTER_AREA)


def stretched(mask: np.ndarray, width: int, height: int) -> np.ndarray:
    """Enlarged without blending. Copying whole rows is several times as fast as OpenCV's way down."""
    rows = cv2.resize(np.arange(len(mask), dtype=np.int32)[None], (height, 1), interpolation=cv2.INTER_NEAREST)[0]
    return cv2.resize(mask, (width, len(mask)), interpolation=cv2.INTER_NEAREST)[rows]


def _without_foxing(darkness: np.ndarray, green: np.ndarray, blue: np.ndarray) -> np.ndarray:
    """Foxing takes far more blue than green. Graphite, print, and red or blue ink do not; brown ink is darker."""
    yellowness = cv2.blur(cv2.subtract(blue, green), (3, 3))
    return cv2.addWeighted(darkness, 1, yellowness, -_FOXING_WEIGHT, 0)
