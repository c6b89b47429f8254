"""Finds the leaf, or the two leaves, within a scan.

The edge of a leaf and the gutter are seams: changes of tone that are wider than any stroke and run
along most of the image. Beyond the innermost seam of each side lie the bed, the facing page, rulers,
colour charts and banners.
"""

from dataclasses import dataclass

import numpy as np

from gpustroke.backend import filters
from gpustroke.backend.arrays import Array, to_host
from gpustroke.backend.jit import jit

_THUMBNAIL = 600
_SIDE_BAND, _GUTTER_BAND = 0.2, (0.4, 0.6)
_FULL_STEP = 0.08  # of the tone: what counts fully as an edge
_COVERAGE = 0.6
_TURN_COST = 0.35
# In a smaller image a single stroke or letter could pass for a seam.
_MIN_STROKE_WIDTHS = 35


@dataclass(frozen=True)
class PageArea:
    """A thumbnail that is true on the leaves, and how many pixels each of its own stands for."""

    inside: np.ndarray
    factor: int

    def share_outside(self, runs: np.ndarray) -> np.ndarray:
        """For each run, how many of its pixels lie off the leaves, judged by its middle."""
        rows, starts, stops = runs.T
        return ~self.inside[rows // self.factor, (starts + stops) // (2 * self.factor)] * (stops - starts)


def find_page_area(paper: Array, paper_factor: int, stroke_width: float) -> PageArea:
    """`paper` is the image with its strokes removed, reduced by `paper_factor`."""
    further = 2 ** max(0, int(np.ceil(np.log2(max(paper.shape) / _THUMBNAIL))))
    thumbnail, factor = to_host(filters.shrink(paper, further)), paper_factor * further
    inside = np.ones(thumbnail.shape, bool)
    if min(thumbnail.shape) * factor >= _MIN_STROKE_WIDTHS * stroke_width and min(thumbnail.shape) >= 16:
        tone = np.log(thumbnail + np.float32(8))
        margin = round(stroke_width / factor) + 1
        for view, target in ((tone, inside), (tone.T, inside.T)):
            for evidence in _edge_evidence(view):
                _cut_side(evidence, target, margin)
                _cut_side(evidence[:, ::-1], target[:, ::-1], margin)
        for evidence in _edge_evidence(tone):
            _cut_gutter(evidence, inside, margin)
    return PageArea(inside, factor)


def _edge_evidence(tone: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For rises and for falls. Each counts against the other, so that mottled paper adds up to nothing."""
    padded = np.pad(tone, ((0, 0), (1, 1)), mode="edge")
    rises = ((padded[:, 2:] - padded[:, :-2]) / _FULL_STEP).clip(-1, 1)
    return rises, -rises


def _cut_side(evidence: np.ndarray, inside: np.ndarray, margin: int) -> None:
    band = np.array(evidence[:, : round(_SIDE_BAND * evidence.shape[1])], order="C")
    columns = np.arange(band.shape[1])
    while True:
        seam, coverage = _best_seam(band)
        if coverage < _COVERAGE:
            return
        band[columns <= seam[:, None] + 1] = 0
        inside[:, : len(columns)] &= columns > seam[:, None] + margin


def _cut_gutter(evidence: np.ndarray, inside: np.ndarray, margin: int) -> None:
    first, last = (round(share * evidence.shape[1]) for share in _GUTTER_BAND)
    band = np.array(evidence[:, first:last], order="C")
    while True:
        seam, coverage = _best_seam(band)
        if coverage < _COVERAGE:
            return
        away = np.abs(np.arange(last - first) - seam[:, None])
        band[away <= 1] = 0
        inside[:, first:last] &= away > margin


@jit
def _best_seam(evidence: np.ndarray) -> tuple[np.ndarray, float]:
    """The path from top to bottom with the most evidence, and its mean evidence less the cost of its turns."""
    height, width = evidence.shape
    scores, came_from = np.zeros((height + 1, width)), np.zeros((height, width), np.int32)
    for y in range(height):
        for x in range(width):
            best, origin = scores[y, x], x
            for other in (x - 1, x + 1):
                if 0 <= other < width and scores[y, other] - _TURN_COST > best:
                    best, origin = scores[y, other] - _TURN_COST, other
            scores[y + 1, x], came_from[y, x] = best + evidence[y, x], origin
    x = 0
    for other in range(width):
        if scores[height, other] > scores[height, x]:
            x = other
    coverage, seam = scores[height, x] / height, np.empty(height, np.int32)
    for y in range(height - 1, -1, -1):
        seam[y], x = x, came_from[y, x]
    return seam, coverage
