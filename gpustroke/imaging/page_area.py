"""Finds what lies off the leaf: on the bed, on a facing page, on a ruler, a colour chart or a banner.

The edge of a leaf is a seam: a change of tone that is wider than any letter and runs along most of the image.
So are folds, frames and heavy lines of text, but only an edge has a bare band of another tone beyond it.
"""

from collections.abc import Iterator

import numpy as np

from gpustroke.backend import filters
from gpustroke.backend.arrays import Array, beside, namespace, to_host
from gpustroke.backend.jit import jit
from gpustroke.imaging.components import Components

_THUMBNAIL = 600
_LETTER_RADIUS = 2.2  # stroke widths: closes a line of dense text over
# In a smaller image a single stroke or letter could pass for a seam.
_MIN_STROKE_WIDTHS = 35
_FULL_STEP = 0.08  # of the tone: what counts fully as an edge
_LOG_TONES = (np.log(np.arange(256) + 8) / _FULL_STEP).astype(np.float32)
_COVERAGE, _TURN_COST = 0.6, 0.35
# Shares of the image. A seam in the deeper band counts only if it cuts off little of the ink.
_SIDE_BAND, _DEEP_BAND, _MOST_INK_CUT = 0.2, 0.38, 0.15
_BED_WIDTH = 6  # stroke widths
_BED_STEP = 0.12  # of the leaf's tone
_WORD_SPACING = 50  # stroke widths: a band with a mark this often is written on
_OFF_PAGE = 0.5  # of a mark


def lies_on_page(marks: Components, reduced: Array, reduction: int, stroke_width: float) -> Array:
    """For each mark. `reduced` is the grey image, made smaller by `reduction`."""
    further = 2 ** max(0, int(np.ceil(np.log2(max(reduced.shape) / _THUMBNAIL))))
    factor = reduction * further
    if min(marks.shape) < max(_MIN_STROKE_WIDTHS * stroke_width, 16 * factor):
        return namespace(reduced).ones(marks.count, np.bool_)
    closed = filters.close(reduced, round(_LETTER_RADIUS * stroke_width / reduction))
    paper = to_host(filters.shrink(closed, further))
    rows, starts, stops = marks.runs.T
    cells = (rows // factor).astype(np.int64) * paper.shape[1] + (starts + stops) // (2 * factor)
    # Counting runs, a ruler's ticks and a chart's patches weigh little against writing.
    ink = to_host(np.bincount(cells, minlength=paper.size).astype(np.int32)).reshape(paper.shape)
    x, y = to_host((marks.boxes[:, :2] + marks.boxes[:, 2:]) // (2 * factor)).T
    middles = np.bincount(y * paper.shape[1] + x, minlength=paper.size).reshape(paper.shape)
    inside = np.ones(paper.shape, bool)
    for turns in range(4):
        _cut_side(stroke_width / factor, *(np.rot90(image, turns) for image in (paper, ink, middles, inside)))
    return marks.total(marks.lengths * beside(cells, ~inside).take(cells)) <= _OFF_PAGE * marks.areas


def _cut_side(stroke_width: float, paper: np.ndarray, ink: np.ndarray, middles: np.ndarray, inside: np.ndarray) -> None:
    """Clear `inside` left of the innermost edge. `middles` counts the marks, and all sizes are the thumbnail's."""
    width = paper.shape[1]
    inside[:, : _banner_width(paper)] = False
    for seam in _seams(paper[:, : round(_DEEP_BAND * width)]):
        beyond = np.arange(width) <= seam[:, None]
        cuts_little = np.median(seam) < _SIDE_BAND * width or ink[beyond].sum() < _MOST_INK_CUT * ink.sum()
        if cuts_little and _has_bed_beyond(seam, paper, middles, stroke_width):
            inside &= ~beyond


def _has_bed_beyond(seam: np.ndarray, paper: np.ndarray, middles: np.ndarray, stroke_width: float) -> bool:
    rows, steps = np.arange(len(seam))[:, None], np.arange(1, round(_BED_WIDTH * stroke_width) + 2)
    outer, inner = (seam[:, None] - steps).clip(0), (seam[:, None] + 2 * steps).clip(max=paper.shape[1] - 1)
    tones = np.median(paper[rows, outer], axis=0) / max(float(np.median(paper[rows, inner])), 1)
    is_written = middles[rows, outer][seam[:, None] >= steps].sum() > len(seam) / (_WORD_SPACING * stroke_width)
    return bool((np.abs(tones - 1) > _BED_STEP).all() and not is_written)


def _banner_width(paper: np.ndarray) -> int:
    """A banner is added after scanning, so it has one exact tone, which the scan beside it has not."""
    tone = np.median(paper[:, 0])
    if (np.abs(paper[:, 0] - tone) < 1).mean() <= 0.9:
        return 0
    has_tone = np.abs(paper - tone) < 1
    width = int((has_tone.mean(axis=0) > 0.9).argmin())
    return width if width < _SIDE_BAND * paper.shape[1] and has_tone[:, width:].mean() < 0.2 else 0


def _seams(paper: np.ndarray) -> Iterator[np.ndarray]:
    """Each as its column in every row. Rises count against falls, so that mottled paper adds up to nothing."""
    tone = filters.translate(np.pad(paper, ((0, 0), (1, 1)), mode="edge"), _LOG_TONES)
    rises = (tone[:, 2:] - tone[:, :-2]).clip(-1, 1)
    for evidence in (rises, -rises):
        while True:
            seam, coverage = _best_seam(evidence)
            if coverage < _COVERAGE:
                break
            np.put_along_axis(evidence, np.add.outer(seam, [-1, 0, 1]).clip(0, paper.shape[1] - 1), 0, axis=1)
            yield seam


@jit
def _best_seam(evidence: np.ndarray) -> tuple[np.ndarray, float]:
    """The path from top to bottom with the most evidence, and its mean evidence less the cost of its turns."""
    height, width = evidence.shape
    scores, cost = np.zeros((height + 1, width + 2), np.float32), np.float32(_TURN_COST)
    scores[:, 0] = scores[:, -1] = -height
    for y in range(height):
        above, row = scores[y], scores[y + 1]
        for x in range(width):
            row[x + 1] = evidence[y, x] + max(above[x + 1], max(above[x], above[x + 2]) - cost)
    x = 1
    for other in range(1, width + 1):
        if scores[height, other] > scores[height, x]:
            x = other
    coverage, seam = scores[height, x] / height, np.empty(height, np.int32)
    for y in range(height - 1, -1, -1):
        seam[y], side = x - 1, x - 1 if scores[y, x - 1] > scores[y, x + 1] else x + 1
        if scores[y, side] - cost > scores[y, x]:
            x = side
    return seam, coverage
