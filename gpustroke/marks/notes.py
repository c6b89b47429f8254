"""The marginal notes of a manuscript."""

from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np

from gpustroke.backend import filters
from gpustroke.layout.boxes import box_outline
from gpustroke.layout.classes import NOTE
from gpustroke.layout.maps import PageMaps
from gpustroke.marks.found import Found, strokes_within
from gpustroke.marks.leaf import Leaf, upright
from gpustroke.records import Zone

_SURE = 0.45  # the least confidence of a note's box
_SURE_BEYOND_TEXT = 0.7  # where the map has no note: above or below the text most are titles and numbers
_LEAST_TONE, _LEAST_PEAK = 0.25, 0.36  # of the darkness of the text and of the darkest note: show-through is fainter
_LEAST_SHARE = 0.15  # of a cell in that box: with less it holds the ends of the text's lines


def find_notes(leaf: Leaf, maps: PageMaps, zones: Sequence[Zone] | None, others: list[Found]) -> list[Found]:
    """The writing in a user's zones, or in the zones network's boxes, less the `others` that are marks."""
    if zones is None:
        areas = _likely_areas(leaf, maps)
    else:
        areas = [_filled(zone.polygon, leaf) for zone in zones if zone.kind == "MarginTextZone"]
    taken = np.zeros_like(leaf.darkness)
    for mark in others:
        taken[mark.window] |= mark.mask
    notes = []
    for area in areas:
        is_free = filters.dilate(taken[area.window], leaf.pixels(0.2)) == 0
        if note := strokes_within(replace(area, mask=area.mask & is_free), leaf):
            taken[note.window] |= note.mask
            notes.append(replace(note, is_note=True))
    return notes


def _likely_areas(leaf: Leaf, maps: PageMaps) -> list[Found]:
    boxes, is_note = maps.boxes(NOTE), upright(maps.shares[NOTE], leaf.quarter_turns) > _LEAST_SHARE
    areas = []
    boxes = boxes.only(boxes.confidences > _SURE)
    for box, confidence in zip(boxes.corners, boxes.confidences, strict=True):
        area = _filled(box_outline(box), leaf)
        rows, columns = np.ogrid[area.window]
        if confidence > _SURE_BEYOND_TEXT or NOTE in leaf.look_up(leaf.classes, columns, rows):
            areas.append(replace(area, mask=leaf.look_up(is_note, columns, rows)))
    peaks = [leaf.darkness[area.window].max(where=area.mask, initial=0) for area in areas]
    least = max(_LEAST_TONE * leaf.print_level, _LEAST_PEAK * max(peaks, default=0))
    return [area for area, peak in zip(areas, peaks, strict=True) if peak > least]


def _filled(polygon: np.ndarray, leaf: Leaf) -> Found:
    last = np.array(leaf.darkness.shape[::-1]) - 1
    points = np.rint(leaf.to_page.inverse.points(polygon).clip(0, last)).astype(np.int32)
    x, y, width, height = cv2.boundingRect(points)
    mask = np.zeros((height, width), np.uint8)
    cv2.fillPoly(mask, [points], 1, offset=(-x, -y))
    return Found(x, y, mask.view(bool))
