"""Angles of lines, in degrees. A line has no head, so 90 and -88 are 2 apart."""

import numpy as np


def turn_between(first: float, second: float) -> float:
    """The least turn that takes the first line to the second, anticlockwise: from -90 up to 90."""
    return (second - first + 90) % 180 - 90


def unrolled(angles: np.ndarray, period: float = 180) -> np.ndarray:
    """The same angles for a plain axis, with the circle cut where they leave the widest gap. So -88 may become 92."""
    known = np.sort(angles[np.isfinite(angles)] % period)
    if not len(known):
        return angles
    gaps = np.diff(known, append=known[0] + period)
    cut = known[gaps.argmax()] + gaps.max() / 2
    turned = (angles - cut) % period + cut
    # Most of them keep their own values.
    return turned - period * np.rint(np.nanmedian(turned - angles) / period)
