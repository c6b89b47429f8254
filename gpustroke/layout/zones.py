"""The table `zones`: the patches of the network's map, drawn tight around their ink."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import cv2
import numpy as np

from gpustroke.backend.jit import jit
from gpustroke.imaging.components import Components
from gpustroke.layout.classes import CELL, CLASSES, GROUND, INITIAL, LABEL, NOTE, ROLE_OF_CLASS, TEXT, class_of_zone
from gpustroke.layout.maps import Boxes, PageMaps, cells_of
from gpustroke.records import CORNERS, Columns, Curves, Zone

_LEAST_CELLS = 4
_SPECK, _ONE_LINE = 1.5, 6  # cells
_SURE_NOTE = 0.4
_REACH = np.ones((5, 5), np.uint8)  # cells: ink so near a patch of its class belongs to it
_WORD_GAP = np.ones((1, 3), np.uint8)  # cells
_SURE_TEXT, _COLUMN = 0.85, np.ones((9, 9), np.uint8)
_GAP = 15  # px of the network's picture: an outline bridges so much paper
_TOLERANCE = 1.0  # px of that picture


class Outlined(NamedTuple):
    """A zone's class, the network's confidence in it, and (n, 2) x, y in px of the page."""

    kind: int
    confidence: float
    outline: np.ndarray


def zones_table(zones: Sequence[Outlined]) -> Columns:
    """Numbered in the order given."""
    outlines = [zone.outline.astype(np.float32) for zone in zones]
    corners = np.reshape([[*outline.min(axis=0), *outline.max(axis=0)] for outline in outlines], (-1, 4))
    kinds = np.array([zone.kind for zone in zones], int)
    return {
        "zone": np.arange(len(zones), dtype=np.int32),
        "role": np.array(ROLE_OF_CLASS)[kinds],
        "kind": np.array(CLASSES)[kinds],
        **dict(zip(CORNERS, np.rint(corners).astype(np.int32).T, strict=True)),
        "confidence": np.array([zone.confidence for zone in zones], np.float32),
        "outline": Curves.from_counts(
            np.concatenate([np.empty((0, 2), np.float32), *outlines]), np.array([len(each) for each in outlines], int)
        ),
    }


def given_zones(zones: Sequence[Zone], shape: tuple[int, ...]) -> list[Outlined]:
    """A user's zones, cut to a page of this shape. Those that lie off it are left out."""
    cut = [Outlined(class_of_zone(zone.kind), 1.0, zone.polygon.clip(0, np.array(shape[::-1]) - 1)) for zone in zones]
    return [zone for zone in cut if len(zone.outline) and np.ptp(np.rint(zone.outline), axis=0).all()]


def fitted_zones(
    maps: PageMaps, classes: np.ndarray, initials: Boxes, formations: Components, kinds: np.ndarray
) -> list[Outlined]:
    """From the top down. `classes` are those of the cells and `kinds` those of the formations; -1 goes by the cells."""
    zones = [
        Outlined(INITIAL, sure, _corners(box)) for box, sure in zip(initials.corners, initials.confidences, strict=True)
    ]
    patches = [(kind, cells) for kind in range(len(CLASSES)) for cells in _patches(maps, classes, kind, initials)]
    owners = np.zeros((len(CLASSES), *classes.shape), np.uint16)
    for number, (kind, cells) in enumerate(patches, 1):
        owners[kind].ravel()[cells] = number
    near = np.stack([np.where(plane, plane, cv2.dilate(plane, _REACH)) for plane in owners])
    inked = np.zeros(maps.picture.shape[:2], np.uint16)
    boxes = np.tile([*formations.shape[::-1], -1, -1], (len(patches) + 1, 1))
    scale = maps.step / CELL
    columns, rows = (
        (np.arange(side) / step).astype(np.int32) for side, step in zip(formations.shape[::-1], scale, strict=True)
    )
    _gather_ink(inked, boxes, formations.runs, kinds[formations.labels], classes, near, rows, columns)
    for number, (kind, cells) in enumerate(patches, 1):
        if ((boxes[number, 2:] - boxes[number, :2]) / maps.step).max() > _SPECK:
            outline = _outline(inked, owners[kind], number, boxes[number], scale)
            zones.append(Outlined(kind, maps.shares[kind].ravel()[cells].mean(), outline))
    return sorted(zones, key=lambda zone: tuple(zone.outline.min(axis=0)[::-1]))


def with_headings(zones: list[Outlined], maps: PageMaps) -> list[Outlined]:
    """A single line above all the main text is a running title or a number, however much it looks like a note."""
    depths = [maps.depths(zone.outline) for zone in zones]
    top = min((depth.min() for zone, depth in zip(zones, depths, strict=True) if zone.kind == TEXT), default=-np.inf)
    is_heading = [depth.max() < top and np.ptp(depth) < _ONE_LINE for depth in depths]
    return [
        zone._replace(kind=LABEL) if above and zone.kind == NOTE else zone
        for zone, above in zip(zones, is_heading, strict=True)
    ]


def _corners(box: np.ndarray) -> np.ndarray:
    return box[[0, 1, 2, 1, 2, 3, 0, 3]].reshape(4, 2)


def _patches(maps: PageMaps, classes: np.ndarray, kind: int, initials: Boxes) -> Iterator[np.ndarray]:
    """The flat indices of each patch of one class. Columns and notes that touch are parted."""
    is_kind = classes == kind
    if kind == GROUND or not is_kind.any():
        return
    joined = is_kind if kind == TEXT else cv2.dilate(is_kind.view(np.uint8), _WORD_GAP)
    count, labels = cv2.connectedComponents(joined.view(np.uint8), connectivity=4)
    labels *= is_kind
    if kind == INITIAL:
        for box in initials.corners:
            labels[np.isin(labels, labels[cells_of(box, maps.step)])] = 0
    if kind == NOTE:
        notes = maps.boxes(NOTE)
        _regroup(labels, count, _numbered(notes.corners[notes.confidences > _SURE_NOTE], maps))
    if kind == TEXT:
        _regroup(labels, count, _columns(maps))
    cells = np.flatnonzero(labels)
    cells = cells[np.argsort(labels.ravel()[cells], kind="stable")]
    for patch in np.split(cells, np.flatnonzero(np.diff(labels.ravel()[cells])) + 1):
        if len(patch) >= _LEAST_CELLS:
            yield patch


def _numbered(boxes: np.ndarray, maps: PageMaps) -> np.ndarray:
    """For each cell, the first box that holds it, counted from 1."""
    numbers = np.zeros(maps.shares.shape[1:], np.int32)
    for number, box in reversed(list(enumerate(boxes, 1))):
        numbers[cells_of(box, maps.step)] = number
    return numbers


def _columns(maps: PageMaps) -> np.ndarray:
    """Numbers the large pieces of sure text from 1. The narrow gap between two columns is less sure."""
    is_sure = cv2.morphologyEx((maps.shares[TEXT] > _SURE_TEXT).view(np.uint8), cv2.MORPH_OPEN, _COLUMN)
    return cv2.connectedComponents(is_sure, connectivity=4)[1]


def _regroup(labels: np.ndarray, count: int, cores: np.ndarray) -> None:
    """A patch of which a quarter lies in numbered cores is shared out among the nearest of them."""
    numbers = np.where((labels > 0) & (cores > 0), cores + count, 0)
    has_cores = 4 * np.bincount(labels[numbers > 0], minlength=count) > np.bincount(labels.ravel())
    if has_cores.any():
        nearest = cv2.distanceTransformWithLabels(
            (numbers == 0).view(np.uint8), cv2.DIST_L1, 3, labelType=cv2.DIST_LABEL_PIXEL
        )[1]
        np.copyto(labels, numbers[numbers > 0][nearest - 1], where=has_cores[labels])


def _outline(inked: np.ndarray, owners: np.ndarray, number: int, box: np.ndarray, scale: np.ndarray) -> np.ndarray:
    """Around a zone's ink and the inside of its patch, which holds the gaps between paragraphs and any pale paint."""
    left, top, right, bottom = (box / np.tile(scale, 2)).astype(int) // CELL + [0, 0, 1, 1]
    patch = np.pad(owners[top:bottom, left:right] == number, 1).view(np.uint8)
    inside = cv2.erode(patch, _REACH)[1:-1, 1:-1]
    area = (inked[CELL * top : CELL * bottom, CELL * left : CELL * right] == number).view(np.uint8)
    area |= cv2.resize(inside, area.shape[::-1], interpolation=cv2.INTER_NEAREST)
    area = cv2.morphologyEx(np.pad(area, _GAP), cv2.MORPH_CLOSE, np.ones((_GAP, _GAP), np.uint8))
    parts = cv2.findContours(area, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]
    largest = max(parts, key=cv2.contourArea)
    is_whole = cv2.contourArea(largest) > 0.98 * sum(map(cv2.contourArea, parts))
    outline = cv2.approxPolyDP(largest if is_whole else cv2.convexHull(np.concatenate(parts)), _TOLERANCE, True)[:, 0]
    if len(outline) < 4:
        return _corners(box)
    outline = (outline - _GAP + CELL * np.array([left, top]) + 0.5) * scale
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
