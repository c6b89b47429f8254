"""The marginal notes of a manuscript."""

from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np

from gpustroke.backend import filters
from gpustroke.imaging.components import Components
from gpustroke.layout.classes import BOXED, NOTE, TEXT
from gpustroke.layout.maps import PageMaps
from gpustroke.marks.found import Found, cut_out, enlarged, painted, strokes_within
from gpustroke.marks.leaf import Leaf, is_beyond_text, upright
from gpustroke.records import Zone

# These ask less than a zone does, since a mark can be rejected but not added.
_LEAST_SHARE, _LEAST_MIDDLE = 0.3, 0.2
_LEAST_CELLS = 4
_MOST_CUT = 0.5
_LEAST_WIDTH, _ONE_LINE = 1.2, 3  # letters
_GAPS = (2.5, 1.8)  # letters across and down, within a note
_LEAST_TONE, _LEAST_PEAK = 0.33, 0.45  # of the darkness of the text and of the note: show-through is fainter


def find_notes(leaf: Leaf, maps: PageMaps, zones: Sequence[Zone] | None, others: list[Found]) -> list[Found]:
    """The writing in a user's zones, or where the zones network sees a note, less the `others` that are marks."""
    if zones is None:
        notes = [note for area in _likely_areas(leaf, maps) for note in _parted(area, leaf) if _is_note(note, leaf)]
    else:
        notes = [_filled(zone.polygon, leaf) for zone in zones if zone.kind == "MarginTextZone"]
    taken = np.zeros_like(leaf.darkness)
    for mark in others:
        taken[mark.window] |= mark.mask
    written = (strokes_within(_without(note, taken, leaf), leaf) for note in notes)
    return [replace(note, is_note=True) for note in written if note]


def _without(area: Found, taken: np.ndarray, leaf: Leaf) -> Found:
    return replace(area, mask=area.mask & (filters.dilate(taken[area.window], leaf.pixels(0.2)) == 0))


def _parted(area: Found, leaf: Leaf) -> list[Found]:
    """The writing that stands together in an area, without show-through and the ends of the text's lines."""
    if not (strokes := strokes_within(area, leaf)):
        return []
    blots = Components.of(strokes.mask)
    peaks = blots.summarize(leaf.darkness[strokes.window])[1]
    is_dark = peaks > max(_LEAST_TONE * leaf.print_level, _LEAST_PEAK * peaks.max())
    writing = painted(blots, is_dark & ~_is_in_lines(blots, strokes, area, leaf))
    groups = Components.of(cv2.dilate(writing, leaf.window(*_GAPS)).view(bool))
    parts = (
        np.nonzero(part.mask & writing[part.window]) + np.array([[part.y], [part.x]])
        for part in cut_out(groups, groups.areas > 0)
    )
    return [Found.from_pixels(x + strokes.x, y + strokes.y) for y, x in parts]


def _is_in_lines(blots: Components, strokes: Found, area: Found, leaf: Leaf) -> np.ndarray:
    """Whether each blot reaches into the text or is cut by the area's rim, as the ends of the text's lines are.

    Where that holds for most of the writing, the area is too small for its note instead.
    """
    rim = np.pad(area.mask, 1).view(np.uint8)
    rim = (rim - filters.erode(rim, 1))[1 + strokes.y - area.y :, 1 + strokes.x - area.x :]
    is_cut = blots.summarize(np.ascontiguousarray(rim))[0] > 0
    for side in (blots.boxes[:, [0, 1]], blots.boxes[:, [2, 3]]):
        is_cut |= leaf.look_up(leaf.classes, *(side + np.array([strokes.x, strokes.y])).T) == TEXT
    return is_cut if blots.areas[is_cut].sum() < _MOST_CUT * blots.areas.sum() else np.zeros_like(is_cut)


def _likely_areas(leaf: Leaf, maps: PageMaps) -> list[Found]:
    patches = Components.of(upright(maps.shares[NOTE], leaf.quarter_turns) > _LEAST_SHARE)
    is_middle = upright(maps.middles[BOXED.index(NOTE)], leaf.quarter_turns) > _LEAST_MIDDLE
    is_likely = (patches.areas >= _LEAST_CELLS) & (patches.summarize(is_middle.view(np.uint8))[0] > 0)
    return [enlarged(patch, patches.shape, leaf) for patch in cut_out(patches, is_likely)]


def _is_note(note: Found, leaf: Leaf) -> bool:
    """Not a single letter, nor one line above or below the text: a title, number or catchword."""
    height, width = np.array(note.mask.shape) / leaf.letter
    is_label = height < _ONE_LINE and leaf.look_up(is_beyond_text(leaf.classes), *note.pixels).mean() > 0.5
    return bool(width > _LEAST_WIDTH and not is_label)


def _filled(polygon: np.ndarray, leaf: Leaf) -> Found:
    last = np.array(leaf.darkness.shape[::-1]) - 1
    points = np.rint(leaf.to_page.inverse.points(polygon).clip(0, last)).astype(np.int32)
    x, y, width, height = cv2.boundingRect(points)
    mask = np.zeros((height, width), np.uint8)
    cv2.fillPoly(mask, [points], 1, offset=(-x, -y))
    return Found(x, y, mask.view(bool))
