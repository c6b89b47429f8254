"""Which way the transcribed lines of a page run."""

import unicodedata
from collections.abc import Sequence

import cv2
import numpy as np

from gpustroke.records import TranscribedLine

_OBLONG = 1.5  # of an outline's sides
_LEAST_STEEP_TEXT = 3  # characters: the outline of one or two is often taller than wide
_MOST = 2 / 3  # of the lines' length


def course_of(line: TranscribedLine, shape: tuple[int, ...]) -> np.ndarray:
    """Points x + iy along the line, so that its letters stand upright on the left hand. None if it has no place."""
    limits = np.array(shape[::-1])
    outline, baseline = (points.clip(-limits, 2 * limits) @ [1, 1j] for points in (line.outline, line.baseline))
    if len(baseline) < 2 or baseline[0] == baseline[-1]:
        return _middle_of(outline, may_be_steep=len(line.text.strip()) >= _LEAST_STEEP_TEXT)
    direction = baseline[-1] - baseline[0]
    if direction.real > abs(direction.imag):
        return baseline
    if len(outline) < 3:
        return baseline[::-1] if -direction.real > abs(direction.imag) else baseline
    # The line stands on its side or its head, or its baseline was drawn from the right. Most ink is above a baseline.
    depths = ((outline - baseline[0]) / direction).imag
    own = ((baseline - baseline[0]) / direction).imag
    return baseline[::-1] if depths.max() + depths.min() > own.max() + own.min() else baseline


def length_of(course: np.ndarray) -> float:
    return float(np.abs(np.diff(course)).sum())


def quarter_turns_of(lines: Sequence[TranscribedLine], shape: tuple[int, ...]) -> int | None:
    """By how many quarters the page is turned anticlockwise, or None if its lines with text do not say."""
    lengths, total = np.zeros(4), 0.0
    for line in lines:
        if line.text.strip() and len(course := course_of(line, shape)):
            turns = round(-np.angle(course[-1] - course[0]) / (np.pi / 2)) % 4
            total += (length := length_of(course))
            if not turns or (len(line.baseline) > 1 and not _may_run_otherwise(line.text)):
                lengths[turns] += length
    return int(lengths.argmax()) if lengths.max() > _MOST * total else None


def _may_run_otherwise(text: str) -> bool:
    """On an upright page, Chinese may run downwards, and a baseline of Hebrew or Arabic to the left."""
    return any(
        unicodedata.east_asian_width(each) == "W" or unicodedata.bidirectional(each) in ("R", "AL") for each in text
    )


def _middle_of(outline: np.ndarray, may_be_steep: bool) -> np.ndarray:
    """The axis of an outline that came without a baseline: the more level one, unless the other is far longer."""
    if len(outline) < 3:
        return outline[:0]
    centre, sides, degrees = cv2.minAreaRect(np.column_stack([outline.real, outline.imag]).astype(np.float32))
    halves = np.exp(1j * np.radians(degrees)) * np.array([sides[0], 1j * sides[1]]) / 2
    level, steep = halves if abs(np.cos(np.radians(degrees))) > np.sqrt(0.5) else halves[::-1]
    is_steep = may_be_steep and abs(steep) > _OBLONG * abs(level)
    half = steep * np.sign(steep.imag) if is_steep else level * np.sign(level.real)
    return complex(*centre) + np.array([-half, half])
