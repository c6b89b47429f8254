"""One look of the zones network at a page, with its answers in the image's own directions."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import cv2
import numpy as np

from gpustroke.backend.arrays import to_device, to_host
from gpustroke.backend.networks import run_network
from gpustroke.layout.boxes import Boxes, cells_of, likely_boxes
from gpustroke.layout.classes import BOXED, CELL, INITIAL, PAGE_AREA, PICTURE, SCRIPTS, TEXT
from gpustroke.layout.initials import initial_boxes
from gpustroke.layout.lines import line_pitch
from gpustroke.pictures.overlay import with_hues
from gpustroke.records import Scan

_STRIDE = 32  # px: the network's sides are multiples of this
_LEAST_SIDE, _LONGEST_SIDE = 160, 2048  # px
# By how much a logit must lead. Most pages are upright.
_SURE_SIDEWAYS, _SURE_REVERSED = 4.0, 1.2
_LEAST_TURNED_TEXT = 600  # cells: a few letters may look like others on their side
_WIDE = 19  # cells: paint so wide gets a look at half the size
_LEAST_PAINT, _LEAST_HALVED = 0.5, 256
_TEXT_OF_PAGE = 4  # times the paint: among so much text, paint is what it seems
_WIDER_WEIGHT, _SURE_CELL = 0.7, 0.85
_BARE = 0.03  # the spread of bare paper's tones, over their mean
_LEAST_TEXT = 0.02  # of the page
_BESIDE, _TEXT_BESIDE = np.array([1, 7]), 0.4  # cells from the box, and the share of them that is text
_SURE_BY_HAND, _TALL = 0.68, 3  # the confidence of a scribe's initial, unless it is so many lines high
_LAST_GAP = 0.25  # lines: an initial ends on a baseline, without the gap below it
_LINES_BELOW = 5  # heights of the initial, over which lines are counted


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
    glosses : (1, rows, columns) float32
        The chance that its ink is written between the lines of the main text.
    picture : (h, w, 3) uint8
        The image as the network saw it, with `CELL` px to a cell.
    step : (2,) float
        Px of the page to a cell, along x and y.
    quarter_turns : int
        By how many quarters the page is turned anticlockwise: ``np.rot90(image, -quarter_turns)`` is upright.
    script : str
        One of `SCRIPTS`, for whatever main text there is.
    initials : Boxes
        Their outermost pixels on the page, from the top down.
    """

    shares: np.ndarray
    middles: np.ndarray
    reaches: np.ndarray
    glosses: np.ndarray
    picture: np.ndarray
    step: np.ndarray
    quarter_turns: int
    script: str
    initials: Boxes = field(default_factory=Boxes)

    @cached_property
    def classes(self) -> np.ndarray:
        """(rows, columns): the likeliest class."""
        return self.shares.argmax(axis=0).astype(np.uint8)

    @property
    def has_text(self) -> bool:
        return bool(np.mean(self.classes == TEXT) >= _LEAST_TEXT)

    def depths(self, points: np.ndarray) -> np.ndarray:
        """How many cells below the top of the upright page each of (n, 2) points x, y lies."""
        axis = 1 - self.quarter_turns % 2
        cells = points[:, axis] / self.step[axis]
        return cells if self.quarter_turns < 2 else self.shares.shape[2 - axis] - cells

    def boxes(self, boxed_class: int) -> Boxes:
        """The instances of one of `BOXED`, as the network draws them."""
        return likely_boxes(self.middles[BOXED.index(boxed_class)], self.reaches, self.step)

    def heights_in_lines(self, corners: np.ndarray) -> np.ndarray:
        """Of (n, 4) boxes, in the lines of main text beside and below each. Infinite where there are no such lines."""
        is_text = np.rot90(self.classes == TEXT, -self.quarter_turns)
        grey = np.ascontiguousarray(np.rot90(cv2.cvtColor(self.picture, cv2.COLOR_RGB2GRAY), -self.quarter_turns))
        heights = np.full(len(corners), np.inf)
        for number, box in enumerate(corners):
            top, bottom = np.sort(self.depths(box.reshape(2, 2)))
            # Headings above an initial are often larger than its text.
            first, last = int(top), int(top + max(_LINES_BELOW * (bottom - top), len(is_text) / 4))
            pitch = line_pitch(grey[CELL * first : CELL * last], is_text[first:last])
            if pitch is not None:
                heights[number] = CELL * (bottom - top) / pitch + _LAST_GAP
        return heights


def map_page(scan: Scan, device: str = "cpu", quarter_turns: int | None = None) -> PageMaps:
    """The page is looked at upright, where the network knows best. Its turn is found, unless it is given."""
    picture = _network_picture(scan)
    if quarter_turns is None:
        maps, quarter_turns = _look_for_turn(picture, device)
    else:
        maps = _look(np.rot90(picture, -quarter_turns), device)[0]
    maps = _turned(_with_wider_look(maps, device), quarter_turns)
    maps = replace(maps, picture=picture, step=np.divide(scan.grey.shape, maps.shares.shape[1:])[::-1])
    initials = initial_boxes(maps.boxes(INITIAL), scan.grey)
    initials = initials.only(np.array([_begins_lines(box, maps) for box in initials.corners], bool))
    return replace(maps, initials=without_lesser_capitals(initials, maps) if maps.script == "handwriting" else initials)


def without_lesser_capitals(initials: Boxes, maps: PageMaps) -> Boxes:
    """A scribe has many, which the network half takes for initials. But they are low, and an initial need not be."""
    is_kept = initials.confidences > _SURE_BY_HAND
    if not is_kept.all():
        heights = maps.heights_in_lines(initials.corners[~is_kept])
        is_kept[~is_kept] = np.isfinite(heights) & (heights >= _TALL)
    return initials.only(is_kept)


def _begins_lines(box: np.ndarray, maps: PageMaps) -> bool:
    """Whether text lies close beside it, as it does not beside a square woodcut. A cutting has no text at all."""
    if not maps.has_text:
        return True
    is_text = maps.classes == TEXT
    along = maps.quarter_turns % 2
    for side, direction in ((along, -1), (along + 2, 1)):
        strip = box.astype(float)
        strip[[along, along + 2]] = np.sort(box[side] + direction * maps.step[along] * _BESIDE)
        cells, tones = is_text[cells_of(strip, maps.step)], maps.picture[..., 1][cells_of(strip, maps.step / CELL)]
        if cells.size and tones.size and cells.mean() > _TEXT_BESIDE and tones.std() > _BARE * tones.mean():
            return True
    return False


def _look_for_turn(picture: np.ndarray, device: str) -> tuple[PageMaps, int]:
    """The maps of the upright page, and by how many quarters it is turned."""
    maps, turns = _look(picture, device)
    quarter_turns, likeliest = 0, int(turns.argmax())
    if likeliest and maps.shares[TEXT].sum() > _LEAST_TURNED_TEXT:
        again, turns_again = _look(np.rot90(picture, -likeliest), device)
        # The network leans towards some turn in each script, which cancels over the two looks.
        quarter_turns = _sure_turns((turns + np.roll(turns_again, likeliest)) / 2)
        if quarter_turns:
            maps = again if quarter_turns == likeliest else _look(np.rot90(picture, -quarter_turns), device)[0]
    return maps, quarter_turns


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
    *cells, turns, printed = map(to_host, run_network("zones", to_device(np.ascontiguousarray(padded), device)))
    shares, middles, reaches, glosses = (
        part[:, top : top + size[0] // CELL, left : left + size[1] // CELL] for part in cells
    )
    script = SCRIPTS[int(printed.sum() > 0)]
    return PageMaps(shares, middles, reaches / CELL, glosses, picture, np.full(2, CELL), 0, script), turns


def _with_wider_look(maps: PageMaps, device: str) -> PageMaps:
    """Very large writing passes for a picture. At half the size it is plain."""
    paint = cv2.blur(maps.shares[PICTURE] + maps.shares[INITIAL], (_WIDE, _WIDE))
    is_page = maps.shares[TEXT].sum() > _TEXT_OF_PAGE * paint.sum()
    if is_page or paint.max() < _LEAST_PAINT or min(maps.picture.shape[:2]) < _LEAST_HALVED:
        return maps
    size = np.array(paint.shape[::-1])
    wider = _look(_resized(maps.picture, *_sides(size * CELL / 2)), device)[0]
    shares = np.stack([cv2.resize(plane, size.tolist()) for plane in wider.shares])
    # That look is blurred, and would spread a true picture over the lines and initials beside it.
    is_spread = (shares[PICTURE] > maps.shares[PICTURE]) & (maps.shares[[TEXT, INITIAL]].max(axis=0) > _SURE_CELL)
    weights = np.minimum(2 * paint, _WIDER_WEIGHT) * ~is_spread
    return replace(maps, shares=maps.shares + weights * (shares - maps.shares))


def _turned(maps: PageMaps, quarter_turns: int) -> PageMaps:
    # An anticlockwise turn takes the top of a box to its left.
    reaches = np.roll(maps.reaches, -quarter_turns, axis=0)
    parts = {"shares": maps.shares, "middles": maps.middles, "reaches": reaches, "glosses": maps.glosses}
    turned: dict = {name: np.ascontiguousarray(np.rot90(part, quarter_turns, (1, 2))) for name, part in parts.items()}
    return replace(maps, quarter_turns=quarter_turns, **turned)
