"""Draws small patches of main text, with their turn and their script.

A view of a page teaches these two once. In the same time, dozens of patches teach them dozens of times.
"""

from typing import NamedTuple

import cv2
import numpy as np

from gpustroke.layout.classes import TEXT
from training.zones.sources import PRINT, Source, box_of
from training.zones.tones import retoned
from training.zones.views import Shelves, placing, random_scale, seen, shelved

_SIDE = 96  # px
_SHARES = {
    "pages": 0.27,
    "prints": 0.21,
    "more prints": 0.16,
    "sharp": 0.05,
    "blocks": 0.07,
    "modern": 0.05,
    "arabic": 0.06,
    "fragments": 0.07,
    "simulated": 0.06,
}
_LEAST_SPREAD = 8  # grey levels in a patch with writing
_TRIES = 4


class Patch(NamedTuple):
    image: np.ndarray
    turns: int
    script: int


class Patches:
    """Patch `number` depends on the seed and the number alone."""

    def __init__(self, sources: list[Source], seed: int) -> None:
        shelves = shelved([source for source in sources if any(kind == TEXT for kind, _ in source.zones)])
        shelves["prints"] = [page for page in shelves["pages"] if page.script == PRINT]
        shelves["pages"] = [page for page in shelves["pages"] if page.script != PRINT]
        self._shelves = Shelves(shelves, _SHARES)
        self._seed = seed

    def __getitem__(self, number: int) -> Patch:
        rng = np.random.default_rng([self._seed, number, 1])
        source, turns = self._shelves.draw(rng), int(rng.integers(4))
        boxes = np.array([box_of(polygon) for kind, polygon in source.zones if kind == TEXT])
        bounds = (boxes[:, 2:] - boxes[:, :2]).prod(axis=1).cumsum()
        for _ in range(_TRIES):
            box = boxes[np.searchsorted(bounds, rng.uniform(0, bounds[-1]))]
            middle = box[:2] + (box[2:] - box[:2]) * rng.uniform(0.08, 0.92, 2)
            patch = seen(
                source, source.image, placing(middle, _SIDE, random_scale(source, rng), turns, rng), _SIDE, rng
            )
            if cv2.meanStdDev(patch[24:-24, 24:-24])[1][1] > _LEAST_SPREAD:
                break
        return Patch(retoned(patch, rng), turns, source.script)
