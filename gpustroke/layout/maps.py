"""One look of the zones network at a page, with its answers in the image's own directions."""

from dataclasses import dataclass, replace
from functools import cached_property

import cv2
import numpy as np

from gpustroke.backend.arrays import to_device, to_host
from gpustroke.backend.networks import run_network
from gpustroke.geometry.mark_boxes import overlaps, shared_areas
from gpustroke.layout.classes import BOXED, CELL, INITIAL, PAGE_AREA, PICTURE, SCRIPTS, TEXT
from gpustroke.pictures.overlay import with_hues
from gpustroke.records import Scan

_STRIDE = 32  # px: the network's sides are multiples of this
_LEAST_SIDE, _LONGEST_SIDE = 160, 2048  # px
# By how much a logit must lead. Most pages are upright, and the network was shown more print than it will meet.
_SURE_SIDEWAYS, _SURE_REVERSED, _SURE_PRINT = 4.0, 1.2, 1.0
_LEAST_TURNED_TEXT = 600  # cells: a few letters may look like others on their side
_WIDE = 19  # cells: paint so wide gets a look at half the size
_LEAST_PAINT, _LEAST_HALVED = 0.5, 256
_WIDER_WEIGHT, _WIDER_LEAD = 0.7, 0.1
_LEAST_CHANCE = 0.25  # of a cell that proposes a box
_MOST_PROPOSALS = 4000
_SAME_BOX, _INSIDE = 0.5, 0.6  # the intersection over the union, and over the smaller box


@dataclass(frozen=True)
class Boxes:
    """(n, 4) x0, y0, x1, y1 between pixels, and from 0 to 1 how sure the network is of each."""

    corners: np.ndarray
    confidences: np.ndarray

    def only(self, chosen: np.ndarray) -> "Boxes":
        return Boxes(self.corners[chosen], self.confidences[chosen])


@dataclass(frozen=True)
class PageMaps:
    """What the network says of each cell of a grid over the page.

    Attributes
    ----------
    shares : (classes, rows, columns) float32
        The chance of each of `CLASSES`.
    middles : (boxed classes, rows, columns) float32
        The chance that the cell is the middle of an instance of each of `BOXED`.
    reaches : (4, rows, columns) float32
        Cells from there to the left, top, right and bottom of that instance.
    picture : (h, w, 3) uint8
        The image as the network saw it, with `CELL` px to a cell.
    step : (2,) float
        Px of the page to a cell, along x and y.
    quarter_turns : int
        By how many quarters the page is turned anticlockwise: ``np.rot90(image, -quarter_turns)`` is upright.
    script : str
        One of `SCRIPTS`, for whatever main text there is.
    """

    shares: np.ndarray
    middles: np.ndarray
    reaches: np.ndarray
    picture: np.ndarray
    step: np.ndarray
    quarter_turns: int
    script: str

    @cached_property
    def classes(self) -> np.ndarray:
        """(rows, columns): the likeliest class."""
        return self.shares.argmax(axis=0).astype(np.uint8)

    def depths(self, points: np.ndarray) -> np.ndarray:
        """How many cells below the top of the upright page each of (n, 2) points x, y lies."""
        axis = 1 - self.quarter_turns % 2
        cells = points[:, axis] / self.step[axis]
        return cells if self.quarter_turns < 2 else self.shares.shape[2 - axis] - cells

    def boxes(self, boxed_class: int) -> Boxes:
        """The instances in px of the page, the surest first. Each is the mean of the boxes that agree with its best."""
        chances = self.middles[BOXED.index(boxed_class)].ravel()
        cells = np.flatnonzero(chances > _LEAST_CHANCE)
        cells = cells[np.argsort(-chances[cells], kind="stable")][:_MOST_PROPOSALS]
        places = np.column_stack(np.divmod(cells, self.middles.shape[2])[::-1]) + 0.5
        reaches = self.reaches.reshape(4, -1)[:, cells].T
        proposals, chances = np.hstack([places - reaches[:, :2], places + reaches[:, 2:]]), chances[cells]
        corners, confidences = [], []
        while len(proposals):
            agree = overlaps(proposals[:1], proposals, padding=0)[0] > _SAME_BOX
            corners.append(np.average(proposals[agree], axis=0, weights=chances[agree] ** 2))
            confidences.append(chances[0])
            areas = (proposals[:, 2:] - proposals[:, :2]).prod(axis=1)
            is_apart = shared_areas(proposals[:1], proposals)[0] < _INSIDE * np.minimum(areas, areas[0])
            proposals, chances = proposals[is_apart], chances[is_apart]
        return Boxes(np.reshape(corners, (-1, 4)) * np.tile(self.step, 2), np.array(confidences, np.float32))


def cells_of(box: np.ndarray, step: np.ndarray) -> tuple[slice, slice]:
    """Those whose middles lie in a box of the page."""
    x0, y0, x1, y1 = np.rint(box / np.tile(step, 2)).clip(0).astype(int)
    return np.s_[y0:y1, x0:x1]


def map_page(scan: Scan, device: str = "cpu") -> PageMaps:
    """A page that is found to be turned is looked at again upright, where the network knows best."""
    picture = _network_picture(scan)
    maps, turns = _look(picture, device)
    quarter_turns, likeliest = 0, int(turns.argmax())
    if likeliest and maps.shares[TEXT].sum() > _LEAST_TURNED_TEXT:
        again, turns_again = _look(np.rot90(picture, -likeliest), device)
        # The network leans towards some turn in each script, which cancels over the two looks.
        quarter_turns = _sure_turns((turns + np.roll(turns_again, likeliest)) / 2)
        if quarter_turns:
            maps = again if quarter_turns == likeliest else _look(np.rot90(picture, -quarter_turns), device)[0]
    maps = _turned(_with_wider_look(maps, device), quarter_turns)
    return replace(maps, picture=picture, step=np.divide(scan.grey.shape, maps.shares.shape[1:])[::-1])


def _sure_turns(logits: np.ndarray) -> int:
    """0 unless another number of turns leads by far."""
    likeliest = int(logits.argmax())
    return likeliest if logits[likeliest] - logits[0] > (_SURE_SIDEWAYS if likeliest % 2 else _SURE_REVERSED) else 0


def _network_picture(scan: Scan) -> np.ndarray:
    """RGB of about `PAGE_AREA` px. A smaller image keeps its size."""
    size = np.array(scan.grey.shape[::-1])
    width, height = _sides(size * min(1, np.sqrt(PAGE_AREA / size.prod()), _LONGEST_SIDE / size.max()))
    picture = _resized(scan.preview, width, height)
    if scan.preview_factor > 1 and scan.preview.shape[1] < 0.9 * width:
        return with_hues(_resized(scan.grey, width, height), picture)
    return picture


def _sides(wanted: np.ndarray) -> list[int]:
    """Stretching a page a little to the network's stride costs less than padding it."""
    grain = np.where(wanted < _LEAST_SIDE, CELL, _STRIDE)
    return (np.maximum(np.rint(wanted / grain), 1) * grain).astype(int).tolist()


def _resized(image: np.ndarray, width: int, height: int) -> np.ndarray:
    """Averaging over areas is several times as slow, and needed only where pixels would be skipped."""
    is_far_larger = image.shape[1] > 1.6 * width
    return cv2.resize(image, (width, height), interpolation=cv2.INTER_AREA if is_far_larger else cv2.INTER_LINEAR)


def _look(picture: np.ndarray, device: str) -> tuple[PageMaps, np.ndarray]:
    """The maps, and the logit of each number of quarter turns. A small picture is laid on its own colour."""
    size = np.array(picture.shape[:2])
    padded = picture
    top, left = before = np.where(size < _LEAST_SIDE, (_LEAST_SIDE + _STRIDE - size) // (2 * CELL), 0)
    if before.any():
        colour = np.median(picture[::3, ::3], axis=(0, 1))
        padded = np.full((*np.where(before, _LEAST_SIDE + _STRIDE, size), 3), colour, np.uint8)
        padded[CELL * top :, CELL * left :][: size[0], : size[1]] = picture
    *cells, turns, scripts = map(to_host, run_network("zones", to_device(np.ascontiguousarray(padded), device)))
    shares, middles, reaches = (part[:, top : top + size[0] // CELL, left : left + size[1] // CELL] for part in cells)
    script = SCRIPTS[int(scripts[1] - scripts[0] > _SURE_PRINT)]
    return PageMaps(shares, middles, reaches / CELL, picture, np.full(2, CELL), 0, script), turns


def _with_wider_look(maps: PageMaps, device: str) -> PageMaps:
    """Very large writing passes for a picture, and so does a very large initial. At half the size they are plain."""
    paint = cv2.blur(maps.shares[PICTURE] + maps.shares[INITIAL], (_WIDE, _WIDE))
    if paint.max() < _LEAST_PAINT or min(maps.picture.shape[:2]) < _LEAST_HALVED:
        return maps
    size = np.array(paint.shape[::-1])
    halved = _sides(size * CELL / 2)
    wider = _look(_resized(maps.picture, *halved), device)[0]
    shares, middles, reaches = (
        np.stack([cv2.resize(plane, size.tolist()) for plane in part])
        for part in (wider.shares, wider.middles, wider.reaches)
    )
    reaches *= np.tile(size * CELL / halved, 2)[:, None, None]
    weights = np.minimum(2 * paint, _WIDER_WEIGHT)
    is_better = (reaches.sum(axis=0) > 2 * _WIDE) & (middles[0] > maps.middles[0] - _WIDER_LEAD)
    return replace(
        maps,
        shares=maps.shares + weights * (shares - maps.shares),
        middles=np.where(is_better, np.maximum(middles, maps.middles), maps.middles),
        reaches=np.where(is_better & (middles[0] > _LEAST_CHANCE), reaches, maps.reaches),
    )


def _turned(maps: PageMaps, quarter_turns: int) -> PageMaps:
    # An anticlockwise turn takes the top of a box to its left.
    reaches = np.roll(maps.reaches, -quarter_turns, axis=0)
    shares, middles, reaches = (
        np.rot90(part, quarter_turns, (1, 2)).copy() for part in (maps.shares, maps.middles, reaches)
    )
    return replace(maps, shares=shares, middles=middles, reaches=reaches, quarter_turns=quarter_turns)
