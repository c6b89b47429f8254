"""What was fitted on many hands: the axes along which styles differ, and the odds that two samples are by one hand."""

import zlib
from dataclasses import dataclass
from functools import cache

import numpy as np

from gpustroke.backend.networks import WEIGHTS
from gpustroke.hands.within.samples import Sums

_NEAREST = 0.1
_COLOURS = 3  # of the measures of ink; its sharpness follows the focus of each scan
_ONE_HAND_A_PAGE = 1.5  # log odds: the fitting had as many joined pages as others, and books have fewer
INK_SPREADS = np.array([0.25, 0.12, 0.04, 0.15])  # between two pages of one hand


@dataclass(frozen=True)
class LineModel:
    """`spreads` are the variances between hands along the `axes`, in those between the lines of one.

    `on_one_page` and `across_pages` weigh the `signs`.
    """

    mean: np.ndarray
    axes: np.ndarray
    spreads: np.ndarray
    on_one_page: np.ndarray
    across_pages: np.ndarray

    @property
    def checksum(self) -> int:
        return zlib.crc32(self.on_one_page.tobytes() + self.across_pages.tobytes())

    def styles(self, features: np.ndarray) -> np.ndarray:
        return (features - self.mean) @ self.axes

    def odds_on_page(self, first: Sums, second: Sums) -> np.ndarray:
        """The log odds of one hand for the two most unlike parts of a page."""
        return signs(first, second) @ self.on_one_page + _ONE_HAND_A_PAGE

    def odds_across(self, first: Sums, second: Sums) -> np.ndarray:
        """The log odds of one hand for writing on different pages, were one hand and two as likely beforehand."""
        return signs(first, second) @ self.across_pages


def signs(first: Sums, second: Sums) -> np.ndarray:
    """(..., 6), as logarithms: how far apart the styles are; how uneven and how scant the writing is, and on how few
    pages; how far apart the inks are; and 1.
    """
    apart = ((first.style - second.style) ** 2).sum(axis=-1)
    by_chance = first.unevenness / first.weight + second.unevenness / second.weight
    inks = (((first.ink - second.ink) / INK_SPREADS)[..., :_COLOURS] ** 2).sum(axis=-1)
    found = np.broadcast_arrays(
        np.maximum(apart, _NEAREST + by_chance / 2),  # what is nearer is the same writing twice
        first.unevenness + second.unevenness,
        1 + 1 / first.weight + 1 / second.weight,
        first.page_share + second.page_share + 1,
        np.maximum(inks / _COLOURS, 1),  # one ink is no sign of one hand, least of all in a grey scan
        np.e,
    )
    return np.log(np.stack(found, axis=-1))


@cache
def line_model() -> LineModel:
    with np.load(WEIGHTS / "lines.npz") as arrays:
        return LineModel(**{name: arrays[name].astype(np.float32) for name in arrays.files})
