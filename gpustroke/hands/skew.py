"""The angle of a page's lines of main text."""

import numpy as np

from gpustroke.hands.outline import as_complex
from gpustroke.records import Tables

_SKEWS = np.arange(-20, 20.1, 0.5)  # degrees
_MOST_POINTS = 8000


def line_angle(tables: Tables, quarter_turns: int) -> float:
    """In degrees, anticlockwise from level: the angle near that of the turn along which the ink lines up best.

    The median slope of the text lines that the letterforms use was up to 3 degrees off in a slanted hand.
    """
    strokes, centrelines = tables["strokes"], tables["strokes"]["centreline"]
    main = np.flatnonzero(np.repeat(strokes["role"] == "main", centrelines.counts))
    if not len(main):
        return 90.0 * quarter_turns
    points = centrelines.points[main[:: len(main) // _MOST_POINTS + 1]]
    places = as_complex(points) * 1j**quarter_turns / max(1, np.median(points[:, 2]))
    # The lines of two columns, or of facing pages, need not agree.
    halves = places.real > np.median(places.real)
    scores = [_bunching((places * np.exp(1j * np.radians(skew))).imag, halves) for skew in _SKEWS]
    return 90 * quarter_turns + float(_SKEWS[np.argmax(scores)])


def _bunching(heights: np.ndarray, halves: np.ndarray) -> float:
    """The sum of squares of each half's profile, in which a point is shared between its two nearest rows."""
    shares, rows = np.modf(heights - heights.min())
    cells = 2 * rows.astype(int) + halves
    size = cells.max() + 3
    profile = np.bincount(cells, 1 - shares, size) + np.bincount(cells + 2, shares, size)
    return float(profile @ profile)
