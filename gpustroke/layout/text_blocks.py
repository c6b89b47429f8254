"""Gathers the main text into blocks and columns, by sizes that follow those of its letters."""

from dataclasses import dataclass

import cv2
import numpy as np

from gpustroke.imaging.components import Components
from gpustroke.layout.classes import TEXT
from gpustroke.layout.maps import PageMaps

# In heights of a letter, along the lines and across them.
_GAP = 1, 2  # the widest between the patches of two words or lines
_RIVER = 0.6, 8  # the largest run of word gaps, one below the other
_COLUMN, _PIECE = (6, 10), (10, 2)  # the smallest column, and the smallest piece that a picture leaves of one
_SURE_TEXT = 0.85


@dataclass(frozen=True)
class MainText:
    """`letter` is the usual height of its letters or words in cells, and `has_ink` marks the cells that they lie in."""

    maps: PageMaps
    letter: float
    has_ink: np.ndarray

    @classmethod
    def of(cls, formations: Components, maps: PageMaps) -> "MainText":
        has_ink = np.zeros(maps.shares.shape[1:], bool)
        if not formations.count:
            return cls(maps, 0, has_ink)
        ys, starts, stops = formations.runs.T
        rows = (ys / maps.step[1]).astype(int)
        for xs in (starts, stops - 1):
            has_ink[rows, (xs / maps.step[0]).astype(int)] = True
        axis = 1 - maps.quarter_turns % 2
        heights = formations.boxes[:, axis + 2] - formations.boxes[:, axis] + 1
        usual = np.quantile(heights, 0.5, weights=heights, method="inverted_cdf")
        return cls(maps, float(usual / maps.step[axis]), has_ink)

    def joined(self, is_text: np.ndarray) -> np.ndarray:
        """These cells, grown until words and lines touch. In large writing the map shows each word apart."""
        return cv2.dilate(is_text.view(np.uint8), self._window(*_GAP))

    def columns(self) -> np.ndarray:
        """Numbers their cores from 1. A gap between two is bare or less sure, and runs past many lines."""
        is_sure = (self.has_ink & (self.maps.shares[TEXT] > _SURE_TEXT)).view(np.uint8)
        is_sure = cv2.morphologyEx(is_sure, cv2.MORPH_CLOSE, self._window(*_RIVER), borderValue=0)
        cores = cv2.morphologyEx(is_sure, cv2.MORPH_OPEN, self._window(*_COLUMN), borderValue=0)
        # A few lines alone have no columns, however their word gaps fall.
        if cores.any():
            cores |= cv2.morphologyEx(is_sure, cv2.MORPH_OPEN, self._window(*_PIECE), borderValue=0)
        return cv2.connectedComponents(cores, connectivity=4)[1]

    def _window(self, along: float, across: float) -> np.ndarray:
        """A centred rectangle of so many letter heights along the lines and across them."""
        sides = int(across * self.letter) | 1, int(along * self.letter) | 1
        return np.ones(sides[::-1] if self.maps.quarter_turns % 2 else sides, np.uint8)
