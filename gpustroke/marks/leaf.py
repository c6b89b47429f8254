"""An upright page at a working scale, with its paper divided out.

Every size in this package is a multiple of the height of the page's letters, and every tone a share of
the paper's, so that nothing is chosen for a book or a camera.
"""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from gpustroke.backend import filters
from gpustroke.geometry.turning import Turn
from gpustroke.imaging.components import Components
from gpustroke.imaging.paper import quantiles
from gpustroke.imaging.plain_paper import divide_by_paper
from gpustroke.layout.classes import LABEL, NOTE, TEXT
from gpustroke.layout.page_layout import Layout
from gpustroke.records import Scan

_LETTER_PX, _LEAST_LETTER_PX = 18, 11
_MOST_PIXELS = 6e6
_FEWEST_LETTERS = 40
_LETTERS_A_PAGE = 90  # along its longer side: stands in where there is no print
_PAPER_RADIUS = 0.6  # letters
_FOXING_WEIGHT = 1.2
_LEAST_LINE = 0.12  # of the leaf's width
_NOISE_FLOOR = 3.5
_LEAST_PRINT, _USUAL_PRINT = 60, 170
_CLOCKWISE = (cv2.ROTATE_90_CLOCKWISE, cv2.ROTATE_180, cv2.ROTATE_90_COUNTERCLOCKWISE)


@dataclass(frozen=True)
class Leaf:
    """Images reduced by `factor` and stood upright, from `quarter_turns`. `letter` is the letters' height in their
    pixels, and `classes` the layout's coarse map of the same leaf.

    `channels` (red, green, blue) and `darkness` run from 0 on paper to 255 on black. `darkness` leaves foxing out.
    """

    factor: int
    quarter_turns: int
    letter: float
    has_print: bool
    classes: np.ndarray
    grey: np.ndarray
    colour: np.ndarray
    paper: np.ndarray
    channels: tuple[np.ndarray, ...]
    darkness: np.ndarray
    floor: float

    def pixels(self, letters: float) -> int:
        return max(1, round(letters * self.letter))

    @cached_property
    def to_page(self) -> Turn:
        """From coordinates on the leaf to those of the full-size image."""
        back = Turn.levelling(-90 * self.quarter_turns, self.grey.shape)
        return Turn(back.rotation * self.factor, (back.shift + 0.5 + 0.5j) * self.factor - 0.5 - 0.5j)

    def look_up(self, cells: np.ndarray, x: np.ndarray, y: np.ndarray) -> np.ndarray:
        """What a coarser map of the leaf holds at these pixels."""
        return cells[y * len(cells) // len(self.grey), x * cells.shape[1] // self.grey.shape[1]]

    def window(self, width: float, height: float) -> np.ndarray:
        """A centred rectangle for OpenCV's morphology, measured in letters."""
        return np.ones((self.pixels(height) | 1, self.pixels(width) | 1), np.uint8)

    @cached_property
    def print_level(self) -> float:
        """The darkness of the cores of the letters."""
        sample = self.darkness[::3, ::3]
        dark = sample[sample > _LEAST_PRINT]
        return float(np.quantile(dark, 0.8)) if self.has_print and len(dark) else _USUAL_PRINT


def letter_height(heights: np.ndarray, shape: tuple[int, ...]) -> float | None:
    """The usual one of the heights of a page's blots, specks aside, or None if they are too few to be text."""
    heights = heights[(heights >= max(5, max(shape) / 500)) & (heights < max(shape) / 12)]
    if len(heights) < _FEWEST_LETTERS:
        return None
    return float(np.quantile(heights, 0.4, weights=heights, method="inverted_cdf"))


def prepare_leaf(scan: Scan, ink: Components, layout: Layout, min_contrast: float) -> Leaf:
    shape, turns = scan.grey.shape, layout.quarter_turns
    heights = (ink.boxes[:, 2:] - ink.boxes[:, :2] + 1)[:, 1 - turns % 2]
    measured = letter_height(heights[layout.formation_classes == TEXT], shape) or letter_height(heights, shape)
    letter = measured or max(max(shape) / _LETTERS_A_PAGE, _LEAST_LETTER_PX)
    for_speed = min(np.ceil(np.sqrt(scan.grey.size / _MOST_PIXELS)), letter // _LEAST_LETTER_PX)
    factor = int(max(1, min(max(letter // _LETTER_PX, for_speed), *shape)))
    letter /= factor
    grey = upright(_reduced(scan.grey, factor), turns)
    if scan.colour is None:
        colour = cv2.cvtColor(grey, cv2.COLOR_GRAY2RGB)
    else:
        colour = upright(_reduced(scan.colour, factor), turns)
    image = filters.smooth(colour)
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
    return Leaf(
        factor,
        turns,
        letter,
        measured is not None,
        _with_labels(upright(layout.classes, turns)),
        grey,
        colour,
        paper,
        channels,
        darkness,
        floor,
    )


def redness(red: np.ndarray, green: np.ndarray, blue: np.ndarray) -> np.ndarray:
    """From what is absorbed of each: how much more blue than red, as a share of the green."""
    return np.subtract(blue, red, dtype=np.float32) / np.maximum(green, 1)


def _reduced(image: np.ndarray, factor: int) -> np.ndarray:
    if factor == 1:
        return np.ascontiguousarray(image)
    height, width = (side // factor for side in image.shape[:2])
    return cv2.resize(image[: height * factor, : width * factor], (width, height), interpolation=cv2.INTER_AREA)


def _with_labels(classes: np.ndarray) -> np.ndarray:
    """What the map calls a note above or below the text is as often a page number or a signature."""
    rows = np.flatnonzero((classes == TEXT).mean(axis=1) > _LEAST_LINE)
    is_beyond = np.full((len(classes), 1), len(rows) > 0)
    is_beyond[rows.min(initial=len(classes)) : rows.max(initial=0) + 1] = False
    return np.where(is_beyond & (classes == NOTE), LABEL, classes)


def upright(image: np.ndarray, quarter_turns: int) -> np.ndarray:
    return cv2.rotate(image, _CLOCKWISE[quarter_turns - 1]) if quarter_turns else image


def stretched(mask: np.ndarray, width: int, height: int) -> np.ndarray:
    """Enlarged without blending. Copying whole rows is several times as fast as OpenCV's way down."""
    rows = cv2.resize(np.arange(len(mask), dtype=np.int32)[None], (height, 1), interpolation=cv2.INTER_NEAREST)[0]
    return cv2.resize(mask, (width, len(mask)), interpolation=cv2.INTER_NEAREST)[rows]


def _without_foxing(darkness: np.ndarray, green: np.ndarray, blue: np.ndarray) -> np.ndarray:
    """Foxing takes far more blue than green. Graphite, print, and red or blue ink do not; brown ink is darker."""
    yellowness = cv2.blur(cv2.subtract(blue, green), (3, 3))
    return cv2.addWeighted(darkness, 1, yellowness, -_FOXING_WEIGHT, 0)
