"""Draws square views of the sources, with what the network should say of each cell."""

from typing import NamedTuple

import cv2
import numpy as np

from gpustroke.layout.classes import BOXED, CELL, GROUND, INITIAL, LABEL, PICTURE, TEXT
from training.zones.pasting import Collage
from training.zones.sources import GLOSS, UNKNOWN, Source, box_of, encoded, rectangle
from training.zones.stock import Stock
from training.zones.tones import retoned
from training.zones.views import Shelves, placing, random_scale, seen, shelved

_SHARES = {
    "pages": 0.63,
    "glossed": 0.025,
    "more prints": 0.035,
    "sharp": 0.06,
    "blocks": 0.04,
    "modern": 0.03,
    "arabic": 0.035,
    "fragments": 0.04,
    "simulated": 0.03,
    "drawings": 0.045,
    "pictures": 0.015,
    "initials": 0.015,
}
_TURNS = (0.88, 0.04, 0.04, 0.04)  # a turned page is looked at again upright, so most skill is needed there
_MIRRORED, _TINY, _SEEKING = 0.15, 0.03, 0.6
_MIDDLE = 0.27  # of a box's sides: how far from its centre a cell stands for it
_UNMARKED_WEIGHT = 0.3  # of a missing initial, in a book where none was marked


class Sample(NamedTuple):
    """`boxes` holds the weight of each boxed class's middles and then the four reaches, for each cell.

    `trust` is the weight of a place where no initial, no note and no gloss is marked.
    """

    image: np.ndarray
    classes: np.ndarray
    boxes: np.ndarray
    trust: np.ndarray
    glosses: np.ndarray
    script: int


class Samples:
    """Sample `number` depends on the seed and the number alone."""

    def __init__(self, sources: list[Source], side: int, seed: int) -> None:
        shelves = shelved(sources)
        shelves["pictures"] = [picture for page in shelves["pages"] for picture in _pictures(page)]
        self._stock = Stock(shelves, np.random.default_rng(seed))
        self._shelves = Shelves(shelves, _SHARES)
        self._side = side
        self._seed = seed

    def __getitem__(self, number: int) -> Sample:
        rng = np.random.default_rng([self._seed, number])
        source = self._shelves.draw(rng)
        image, zones = source.image, source.zones
        if source.shelf == "pages":
            collage = Collage(source, rng)
            collage.fill(self._stock)
            image, zones = collage.image, collage.zones
        scale = random_scale(source, rng)
        turns = int(rng.choice(4, p=_TURNS))
        matrix = placing(
            self._middle(image, zones, scale, rng), self._side, scale, turns, rng, rng.random() < _MIRRORED
        )
        view = seen(source, image, matrix, self._side, rng)
        zones = [(kind, polygon @ matrix[:, :2].T + matrix[:, 2]) for kind, polygon in zones]
        cells = self._side // CELL
        classes = _class_map([zone for zone in zones if zone[0] != GLOSS], cells, source.rest)
        boxes = _box_maps(zones, cells)
        if rng.random() < _TINY:
            _keep_scrap(view, classes, boxes, rng)
        glosses = _class_map([(1, polygon) for kind, polygon in zones if kind == GLOSS], self._side, 0, 1)
        glosses = cv2.resize(glosses.astype(np.float32), (cells, cells), interpolation=cv2.INTER_AREA)
        trust = np.array([1 if source.has_all_initials else _UNMARKED_WEIGHT, 1, source.has_all_glosses], np.float32)
        return Sample(retoned(view, rng), classes, boxes, trust, glosses, source.script)

    def _middle(
        self, image: np.ndarray, zones: list[tuple[int, np.ndarray]], scale: float, rng: np.random.Generator
    ) -> np.ndarray:
        """The place in the source that the view looks at. Plain text is soon learnt, so it seeks out other zones."""
        size, reach = np.array(image.shape[1::-1]), self._side / scale / 2
        slack = np.abs(size / 2 - reach) + 16 / scale
        rare = [polygon for kind, polygon in zones if kind not in (TEXT, LABEL, GLOSS, UNKNOWN)]
        if rare and rng.random() < _SEEKING:
            sought = rare[rng.integers(len(rare))].mean(axis=0) + 0.7 * reach * rng.uniform(-1, 1, 2)
            return sought.clip(size / 2 - slack, size / 2 + slack)
        return size / 2 + slack * rng.uniform(-1, 1, 2)


def _pictures(page: Source) -> list[Source]:
    """Each large picture on its own, and its darker lines alone as a drawing."""
    found = []
    for kind, polygon in page.zones:
        x0, y0, x1, y1 = box_of(polygon).clip(0).astype(int)
        if (
            kind == PICTURE
            and min(x1 - x0, y1 - y0) > 110
            and cv2.contourArea(np.float32(polygon)) > 0.8 * (x1 - x0) * (y1 - y0)
        ):
            picture = cv2.resize(page.image[y0:y1, x0:x1], None, fx=2, fy=2, interpolation=cv2.INTER_CUBIC)
            grey = cv2.GaussianBlur(picture[..., 1], (0, 0), 1.5)
            lines = cv2.divide(grey, cv2.GaussianBlur(grey, (0, 0), 3), scale=265)
            whole = [(PICTURE, rectangle(0, 0, *grey.shape[::-1]))]
            found += [Source("pictures", page.book, encoded(image), whole) for image in (picture, lines)]
    return found


def _class_map(zones: list[tuple[int, np.ndarray]], cells: int, rest: int, cell: int = CELL) -> np.ndarray:
    """Where zones overlap, the smaller one holds."""
    classes = np.full((cells, cells), rest, np.uint8)
    for kind, polygon in sorted(zones, key=lambda zone: -cv2.contourArea(np.float32(zone[1]))):
        cv2.fillPoly(classes, [np.rint(16 * (polygon / cell - 0.5)).astype(np.int32)], kind, shift=4)
    return classes


def _box_maps(zones: list[tuple[int, np.ndarray]], cells: int) -> np.ndarray:
    maps = np.zeros((len(BOXED) + 4, cells, cells), np.float16)
    places = (np.arange(cells) + 0.5) * CELL
    for kind, polygon in zones:
        if kind not in BOXED:
            continue
        whole = box_of(polygon)
        box = whole.clip(0, cells * CELL)
        sides, centre = box[2:] - box[:2], (box[:2] + box[2:]) / 2
        if sides.prod() <= 0.3 * (whole[2:] - whole[:2]).prod():
            continue
        reach = np.maximum(_MIDDLE * sides, 0.7 * CELL)
        (left, top), (right, bottom) = np.searchsorted(places, [centre - reach, centre + reach])
        if right > left and bottom > top:
            window = maps[:, top:bottom, left:right]
            # A large box counts for more than a small one, but far less than its area.
            window[BOXED.index(kind)] = min(1.0, (16 / window[0].size) ** 0.75)
            xs, ys = places[left:right], places[top:bottom, None]
            for channel, distance in enumerate((xs - box[0], ys - box[1], box[2] - xs, box[3] - ys), len(BOXED)):
                window[channel] = np.maximum(distance, 0.5)
    return maps


def _keep_scrap(view: np.ndarray, classes: np.ndarray, boxes: np.ndarray, rng: np.random.Generator) -> None:
    """Leave only a small crop of main text, on its own median colour, as a tiny image reaches the network."""
    height, width = rng.integers(8, 64, 2)
    top, left = rng.integers(len(classes) - 64, size=2)
    is_outside = np.ones(classes.shape, bool)
    is_outside[top : top + height, left : left + width] = False
    if np.isin(classes[~is_outside], (TEXT, INITIAL)).mean() > 0.8:
        window = np.s_[CELL * top : CELL * (top + height), CELL * left : CELL * (left + width)]
        scrap = view[window].copy()
        view[:] = np.median(scrap[::3, ::3], axis=(0, 1)).astype(np.uint8)
        view[window] = scrap
        classes[is_outside] = GROUND
        boxes[:, is_outside] = 0
