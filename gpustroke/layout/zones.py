"""The table `zones`: the patches of the network's map, drawn tight around their ink."""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from gpustroke.backend.jit import jit
from gpustroke.imaging.components import Components
from gpustroke.layout.boxes import box_outline, cells_of
from gpustroke.layout.classes import (
    CELL,
    CLASSES,
    GROUND,
    INITIAL,
    LABEL,
    NOTE,
    PICTURE,
    ROLE_OF_CLASS,
    STAMP,
    TEXT,
    class_of_zone,
)
from gpustroke.layout.maps import PageMaps
from gpustroke.layout.text_blocks import MainText
from gpustroke.records import CORNERS, Columns, Curves, Zone

_LEAST_CELLS = 4
_SPECK, _ONE_LINE = 1.5, 6  # cells
_SURE_NOTE = 0.4
_LEAST_CONFIDENCES = {NOTE: 0.4, INITIAL: 0.5, PICTURE: 0.5, STAMP: 0.5}
_REACH = np.ones((5, 5), np.uint8)  # cells: ink so near a patch of its class belongs to it
_WORD_GAP = np.ones((1, 3), np.uint8)  # cells
_GAP = 15  # px of the network's picture: an outline bridges so much paper
_TEXT_GAP = 2.5  # heights of a letter, where that is more
_TOLERANCE = 1.0  # px of that picture


class Outlined(NamedTuple):
    """A zone's class, the network's confidence in it, and (n, 2) x, y in px of the page."""

    kind: int
    confidence: float
    outline: np.ndarray


def zones_table(zones: Sequence[Outlined]) -> Columns:
    """Numbered in the order given."""
    outlines = [zone.outline.astype(np.float32) for zone in zones]
    curves = Curves.from_counts(
        np.concatenate([np.empty((0, 2), np.float32), *outlines]), np.array([len(each) for each in outlines], int)
    )
    corners = np.hstack([extreme.reduceat(curves.points, curves.offsets[:-1]) for extreme in (np.minimum, np.maximum)])
    kinds = np.array([zone.kind for zone in zones], int)
    return {
        "zone": np.arange(len(zones), dtype=np.int32),
        "role": np.array(ROLE_OF_CLASS)[kinds],
        "kind": np.array(CLASSES)[kinds],
        **dict(zip(CORNERS, np.rint(corners).astype(np.int32).T, strict=True)),
        "confidence": np.array([zone.confidence for zone in zones], np.float32),
        "outline": curves,
    }


def given_zones(zones: Sequence[Zone], shape: tuple[int, ...]) -> list[Outlined]:
    """A user's zones, cut to a page of this shape. Those that lie off it are left out."""
    cut = [Outlined(class_of_zone(zone.kind), 1.0, zone.polygon.clip(0, np.array(shape[::-1]) - 1)) for zone in zones]
    return [zone for zone in cut if len(zone.outline) and np.ptp(np.rint(zone.outline), axis=0).all()]


def fitted_zones(maps: PageMaps, classes: np.ndarray, formations: Components, kinds: np.ndarray) -> list[Outlined]:
    """From the top down. `classes` are those of the cells and `kinds` those of the formations; -1 goes by the cells."""
    initials = maps.initials
    zones = [
        Outlined(INITIAL, sure, box_outline(box))
        for box, sure in zip(initials.corners, initials.confidences, strict=True)
    ]
    text = MainText.of(formations.only(kinds == TEXT), maps)
    owners, patches = _numbered_patches(maps, classes, text)
    near = np.stack([cv2.copyTo(plane, np.uint8(plane > 0), cv2.dilate(plane, _REACH)) for plane in owners])
    inked = np.zeros(maps.picture.shape[:2], np.uint16)
    boxes = np.full((len(patches) + 1, 4), [*formations.shape[::-1], -1, -1])
    scale = maps.step / CELL
    columns, rows = (
        (np.arange(side) / step).astype(np.int32) for side, step in zip(formations.shape[::-1], scale, strict=True)
    )
    _gather_ink(inked, boxes, formations.runs, kinds[formations.labels], classes, near, rows, columns)
    has_ink = ((boxes[:, 2:] - boxes[:, :2]) > _SPECK * maps.step).any(axis=1)
    gaps = {TEXT: max(_GAP, int(_TEXT_GAP * CELL * text.letter) | 1)}
    zones += [
        Outlined(kind, confidence, _outline(inked, owners[kind], number, boxes[number], scale, gaps.get(kind, _GAP)))
        for number, (kind, confidence) in enumerate(patches, 1)
        if has_ink[number]
    ]
    return sorted(zones, key=lambda zone: zone.outline.min(axis=0).tolist()[::-1])


def sure_zones(zones: list[Outlined]) -> list[Outlined]:
    """Without the doubtful patches, which lie on stains, flourishes and the edges of other zones."""
    return [zone for zone in zones if zone.confidence >= _LEAST_CONFIDENCES.get(zone.kind, 0)]


def with_labels(zones: list[Outlined], maps: PageMaps) -> list[Outlined]:
    """One line above or below all the main text is a title, a number or a catchword, however like a note it looks."""
    spans = np.reshape([np.sort(maps.depths(zone.outline))[[0, -1]] for zone in zones], (-1, 2))
    text = spans[[zone.kind == TEXT for zone in zones]]
    if not len(text):
        return zones
    tops, bottoms = spans.T
    is_label = ((bottoms < text.min()) | (tops > text.max())) & (bottoms - tops < _ONE_LINE)
    return [
        zone._replace(kind=LABEL) if is_beyond and zone.kind == NOTE else zone
        for zone, is_beyond in zip(zones, is_label, strict=True)
    ]


def _numbered_patches(
    maps: PageMaps, classes: np.ndarray, text: MainText
) -> tuple[np.ndarray, list[tuple[int, float]]]:
    """(classes, rows, columns): the patch of each cell, counted from 1; and the class and the confidence of each."""
    owners = np.zeros((len(CLASSES), *classes.shape), np.uint16)
    patches: list[tuple[int, float]] = []
    for kind in range(GROUND + 1, len(CLASSES)):
        cells = np.flatnonzero(classes == kind)
        if len(cells) >= _LEAST_CELLS:
            labels = _patch_labels(maps, classes == kind, kind, cells, text)
            sizes = np.bincount(labels)
            is_kept = (sizes >= _LEAST_CELLS) & (np.arange(len(sizes)) > 0)
            owners[kind].ravel()[cells] = ((len(patches) + np.cumsum(is_kept)) * is_kept)[labels]
            confidences = np.bincount(labels, maps.shares[kind].ravel()[cells])[is_kept] / sizes[is_kept]
            patches += [(kind, confidence) for confidence in confidences]
    return owners, patches


def _patch_labels(maps: PageMaps, is_kind: np.ndarray, kind: int, cells: np.ndarray, text: MainText) -> np.ndarray:
    """For the flat `cells` of one class. Columns and notes that touch are parted, and boxed initials have 0."""
    joined = text.joined(is_kind) if kind == TEXT else cv2.dilate(is_kind.view(np.uint8), _WORD_GAP)
    labels = cv2.connectedComponents(joined, connectivity=4)[1].ravel()[cells]
    if kind == INITIAL:
        is_boxed = _numbered(maps.initials.corners, maps).ravel()[cells] > 0
        return labels * (np.bincount(labels, is_boxed) == 0)[labels]
    if kind == NOTE:
        notes = maps.boxes(NOTE)
        return _regrouped(labels, cells, is_kind * _numbered(notes.corners[notes.confidences > _SURE_NOTE], maps))
    return _regrouped(labels, cells, text.columns()) if kind == TEXT else labels


def _numbered(boxes: np.ndarray, maps: PageMaps) -> np.ndarray:
    """For each cell, the first box that holds it, counted from 1."""
    numbers = np.zeros(maps.shares.shape[1:], np.int32)
    for number, box in reversed(list(enumerate(boxes, 1))):
        numbers[cells_of(box, maps.step)] = number
    return numbers


def _regrouped(labels: np.ndarray, cells: np.ndarray, cores: np.ndarray) -> np.ndarray:
    """A patch of which a quarter lies in numbered cores is shared out among the nearest of them."""
    has_cores = 4 * np.bincount(labels, cores.ravel()[cells] > 0) > np.bincount(labels)
    if not has_cores.any():
        return labels
    is_bare = (cores == 0).view(np.uint8)
    nearest = cv2.distanceTransformWithLabels(is_bare, cv2.DIST_L1, 3, labelType=cv2.DIST_LABEL_PIXEL)[1]
    return np.where(has_cores[labels], len(has_cores) + cores[cores > 0][nearest.ravel()[cells] - 1], labels)


def _outline(
    inked: np.ndarray, owners: np.ndarray, number: int, box: np.ndarray, scale: np.ndarray, gap: int
) -> np.ndarray:
    """Around a zone's ink and the inside of its patch, which holds the gaps between paragraphs and any pale paint."""
    (left, top), (right, bottom) = ((box.reshape(2, 2) / scale).astype(int) // CELL + [[0], [1]]).tolist()
    inside = cv2.erode((owners[top:bottom, left:right] == number).view(np.uint8), _REACH, borderValue=0)
    area = (inked[CELL * top : CELL * bottom, CELL * left : CELL * right] == number).view(np.uint8)
    area |= cv2.resize(inside, None, fx=CELL, fy=1, interpolation=cv2.INTER_NEAREST).repeat(CELL, axis=0)
    area = cv2.copyMakeBorder(area, gap, gap, gap, gap, cv2.BORDER_CONSTANT)
    area = cv2.morphologyEx(area, cv2.MORPH_CLOSE, np.ones((gap, gap), np.uint8))
    corner = CELL * left - gap, CELL * top - gap
    parts = cv2.findContours(area, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE, offset=corner)[0]
    if not parts:  # The ink of another zone lies over all of it.
        return box_outline(box)
    areas = [cv2.contourArea(part) for part in parts]
    is_whole = max(areas) > 0.98 * sum(areas)
    whole = parts[areas.index(max(areas))] if is_whole else cv2.convexHull(np.concatenate(parts))
    outline = (cv2.approxPolyDP(whole, _TOLERANCE, True)[:, 0] + 0.5) * scale
    if len(outline) < 4:
        return box_outline(box)
    # Its outermost points are known to the pixel.
    outline = np.where(outline < box[:2] + 2 * scale, box[:2], outline)
    return np.where(outline > box[2:] - 2 * scale, box[2:], outline)


@jit
def _gather_ink(
    inked: np.ndarray,
    boxes: np.ndarray,
    runs: np.ndarray,
    kinds: np.ndarray,
    classes: np.ndarray,
    owners: np.ndarray,
    rows: np.ndarray,
    columns: np.ndarray,
) -> None:
    """Marks the number of each run's zone on the network's picture, and widens that zone's box to hold it."""
    for run in range(len(runs)):
        y, first, last = runs[run, 0], runs[run, 1], runs[run, 2] - 1
        row, left, right = rows[y], columns[first], columns[last]
        kind = kinds[run] if kinds[run] >= 0 else classes[row // CELL, (left + right) // (2 * CELL)]
        zone = owners[kind, row // CELL, left // CELL]
        if zone and zone == owners[kind, row // CELL, right // CELL]:
            for column in range(left, right + 1):
                inked[row, column] = zone
            boxes[zone, 0] = min(boxes[zone, 0], first)
            boxes[zone, 1] = min(boxes[zone, 1], y)
            boxes[zone, 2] = max(boxes[zone, 2], last)
            boxes[zone, 3] = y
