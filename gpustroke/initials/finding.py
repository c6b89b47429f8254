"""Chooses the initials to describe among those of a page's layout."""

import numpy as np

from gpustroke.layout.classes import INITIAL, TEXT
from gpustroke.layout.maps import PageMaps, map_page
from gpustroke.records import Scan

_LEAST_TEXT = 0.1  # of a page
_LEAST_PAGE = 600  # px


def find_initials(maps: PageMaps, least_lines: float) -> np.ndarray:
    """(n, 4) boxes x0, y0, x1, y1 of the outermost pixels, from top to bottom."""
    corners = maps.initials.corners
    return corners[maps.heights_in_lines(corners) >= least_lines]


def map_text_page(scan: Scan) -> PageMaps | None:
    """The maps of a page of text, or None for a cutting: an image that is small, or shows more initial than text."""
    if max(scan.grey.shape) < _LEAST_PAGE:
        return None
    maps = map_page(scan)
    text, initials = (np.mean(maps.classes == kind) for kind in (TEXT, INITIAL))
    return maps if text > max(_LEAST_TEXT, initials) else None
