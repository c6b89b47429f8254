"""Which marks lie in the zones that a user has drawn."""

from collections.abc import Iterable

import cv2
import numpy as np

from gpustroke.imaging.components import Components
from gpustroke.records import Zone

_LONGEST_SIDE = 2000


def lies_in_zones(marks: Components, zones: Iterable[Zone], kind: str) -> np.ndarray:
    """Whether at least half of each mark does. A mark is never cut, which would give it false endings."""
    factor = -(-max(marks.shape) // _LONGEST_SIDE)
    inside = np.zeros(np.array(marks.shape) // factor + 1, np.uint8)
    for zone in zones:
        if zone.kind == kind:
            cv2.fillPoly(inside, [np.floor(zone.polygon / factor).astype(np.int32)], 1)
    rows, starts, stops = marks.runs.T
    return 2 * marks.total((stops - starts) * inside[rows // factor, (starts + stops) // (2 * factor)]) >= marks.areas
