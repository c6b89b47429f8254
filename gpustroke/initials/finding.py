"""Chooses the initials to describe among those of a page's layout."""

import cv2
import numpy as np

from gpustroke.layout.classes import CELL, INITIAL, TEXT
from gpustroke.layout.lines import line_pitch
from gpustroke.layout.maps import PageMaps, map_page
from gpustroke.records import Scan

_LEAST_TEXT = 0.1  # of a page
_LEAST_PAGE = 600  # px
_LAST_GAP = 0.25  # lines: an initial ends on a baseline, without the gap below it
_LINES_BELOW = 5  # heights of the initial, over which lines are counted


def find_initials(maps: PageMaps, least_lines: float) -> np.ndarray:
    """(n, 4) boxes x0, y0, x1, y1 of the outermost pixels, from top to bottom."""
    corners = maps.initials.corners
    return corners[_heights_in_lines(corners, maps) >= least_lines]


def map_text_page(scan: Scan) -> PageMaps | None:
    """The maps of a page of text, or None for a cutting: an image that is small, or shows more initial than text."""
    if max(scan.grey.shape) < _LEAST_PAGE:
        return None
    maps = map_page(scan)
    text, initials = (np.mean(maps.classes == kind) for kind in (TEXT, INITIAL))
    return maps if text > max(_LEAST_TEXT, initials) else None


def _heights_in_lines(corners: np.ndarray, maps: PageMaps) -> np.ndarray:
    """Of each box, in the lines of main text beside and below it. Infinite where there are no such lines."""
    is_text = np.rot90(maps.classes == TEXT, -maps.quarter_turns)
    grey = np.ascontiguousarray(np.rot90(cv2.cvtColor(maps.picture, cv2.COLOR_RGB2GRAY), -maps.quarter_turns))
    heights = np.full(len(corners), np.inf)
    for number, box in enumerate(corners):
        top, bottom = np.sort(maps.depths(box.reshape(2, 2)))
        # Headings above an initial are often larger than its text.
        first, last = int(top), int(top + max(_LINES_BELOW * (bottom - top), len(is_text) / 4))
        pitch = line_pitch(grey[CELL * first : CELL * last], is_text[first:last])
        if pitch is not None:
            heights[number] = CELL * (bottom - top) / pitch + _LAST_GAP
    return heights
