"""Simulated woodcut initials in four styles, further impressions of a block, and pages that begin with one."""

import string
from collections.abc import Callable, Iterator

import cv2
import numpy as np
from PIL import Image, ImageDraw

from gpustroke.pictures.lettering import typeface
from gpustroke.synthetic.canvas import Sheet, scan, smooth_noise

_SIDE, _MARGIN = 280, 20
_LETTERS = "ABCDEGHLMNOPQRSTV"


def initial_sheets(rng: np.random.Generator, count: int) -> Iterator[Sheet]:
    """Simulate woodblocks that are each printed twice: fresh, and later and worn.

    Parameters
    ----------
    rng : numpy.random.Generator
    count : int
        The number of blocks in each of the `STYLES`.

    Returns
    -------
    iterator of Sheet
        Each is labelled with its style, and grouped by its block.
    """
    for style in STYLES:
        for number in range(count):
            block = cut_block(rng, style)
            for impression, ink in (("fresh", block), ("worn", reprint(block, rng))):
                truth = {"labels": [{"label": style, "group": f"{style}/{number}"}]}
                yield Sheet(f"{style}/{number}-{impression}.png", scan(ink, rng), ink >= 0.5, truth)


def cut_block(rng: np.random.Generator, style: str) -> np.ndarray:
    """The ink of a new block, from 0 to 1, with a margin of paper."""
    block = np.zeros((_SIDE, _SIDE), np.uint8)
    STYLES[style](block, rng)
    letter: np.ndarray = np.zeros_like(block)
    _write(letter, str(rng.choice(list(_LETTERS))), (0, 0), 150)
    left, top, width, height = cv2.boundingRect(letter)
    letter = np.pad(cv2.resize(letter[top : top + height, left : left + width], (170, 180)), ((50, 50), (55, 55)))
    letter = _by_hand(letter, rng) > 127
    is_white = style != "hatched"
    block[cv2.dilate(letter.view(np.uint8), np.ones((9, 9), np.uint8)) > 0] = 255 * is_white
    block[letter] = 255 * (not is_white)
    cv2.rectangle(block, (0, 0), (_SIDE - 1, _SIDE - 1), 255, 8)
    return np.pad(block, _MARGIN) / np.float32(255)


def _by_hand(drawing: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """No cutter makes the same line twice."""
    y, x = (places + 3 * smooth_noise(drawing.shape, 90, rng) for places in np.indices(drawing.shape, np.float32))
    return cv2.remap(drawing, x, y, cv2.INTER_LINEAR)


def _scrolls(block: np.ndarray, rng: np.random.Generator, count: int, ink: int, width: int) -> None:
    turns = np.linspace(0, 1, 60)
    for x, y, radius, start in rng.uniform([0, 0, 18, 0], [_SIDE, _SIDE, 48, 7], (count, 4)):
        spiral = complex(x, y) + radius * (0.15 + turns) * np.exp(1j * (start + rng.choice([-9, 9]) * turns))
        points = np.stack([spiral.real, spiral.imag], axis=1).astype(np.int32)
        cv2.polylines(block, [points], False, ink, width, cv2.LINE_AA)
        for leaf in points[::25]:
            cv2.ellipse(block, leaf.tolist(), (10, 5), rng.uniform(0, 180), 0, 360, ink, -1 if width > 2 else 2)


def _dotted(block: np.ndarray, rng: np.random.Generator) -> None:
    block[:] = 255
    for place in np.mgrid[6:_SIDE:13, 6:_SIDE:13].reshape(2, -1).T:
        cv2.circle(block, (place + rng.integers(-3, 4, 2)).tolist(), 3, 0, -1)
    block[:] = _by_hand(block, rng)
    _scrolls(block, rng, 4, 0, 4)


def _hatched(block: np.ndarray, rng: np.random.Generator) -> None:
    block[(np.arange(_SIDE) + rng.integers(7)) % 7 < 3] = 255
    block[:] = _by_hand(block, rng)
    _scrolls(block, rng, 9, 0, 7)


def _vines(block: np.ndarray, rng: np.random.Generator) -> None:
    block[:] = 255
    _scrolls(block, rng, 18, 0, 5)


STYLES: dict[str, Callable[[np.ndarray, np.random.Generator], None]] = {
    "dotted": _dotted,
    "hatched": _hatched,
    "outline": lambda block, rng: _scrolls(block, rng, 20, 255, 2),
    "vines": _vines,
}


def reprint(ink: np.ndarray, rng: np.random.Generator, wear: float = 1.0) -> np.ndarray:
    """Print a block again: inked more or less, worn, cracked, turned by up to 5 degrees, rescaled and cropped anew."""
    side = float(np.sqrt(ink.size))
    spread = cv2.GaussianBlur(ink.astype(np.float32), (0, 0), max(0.6, side / 250))
    pressure = rng.uniform(-0.18, 0.18) + 0.06 * smooth_noise(ink.shape, side / 3, rng)
    printed = ((spread - 0.45 + pressure) * 3 + 0.5).clip(0, 1)
    printed *= (4 * (2.2 - 0.7 * wear - smooth_noise(ink.shape, side / 30, rng))).clip(0, 1) if wear else 1
    size = np.array(ink.shape[::-1])
    for _ in range(round(2 * wear)):
        ends = rng.uniform(0, 1, (2, 2))
        crack = (np.linspace(ends[0], ends[1], 9) + rng.normal(0, 0.01, (9, 2))) * size
        cv2.polylines(printed, [crack.astype(np.int32)], False, 0, max(1, round(side / 100)))
    scale = float(np.exp(rng.uniform(-0.35, 0.35)))
    frame = np.rint(size * scale * rng.uniform(0.97, 1.2, 2))
    turn = cv2.getRotationMatrix2D((size / 2).tolist(), rng.uniform(-5, 5), scale)
    turn[:, 2] += (frame - size) / 2 + rng.uniform(-0.03, 0.03, 2) * frame
    return cv2.warpAffine(printed, turn, frame.astype(int).tolist())


def initial_page(name: str, rng: np.random.Generator, style: str) -> Sheet:
    """Simulate a printed page with a headpiece, a heading and two paragraphs that each begin with an initial.

    Parameters
    ----------
    name : str
        The path of the sheet within its folder.
    rng : numpy.random.Generator
    style : {"dotted", "hatched", "outline", "vines"}

    Returns
    -------
    Sheet
        1000 x 1500 px, with the boxes in the table `initials` of its truth.
    """
    ink, boxes, pitch = np.zeros((1500, 1000), np.uint8), [], 40
    band = np.zeros((_SIDE, _SIDE), np.uint8)
    STYLES[style](band, rng)
    ink[80:200, 140:860] = np.tile(cv2.resize(band, (120, 120), interpolation=cv2.INTER_AREA), 6)
    _write(ink, "LIBER PRIMVS", (270, 240), 60)
    for top in (360, 900):
        side = pitch * int(rng.integers(4, 7)) - 8
        block = 255 * cut_block(rng, style)[_MARGIN:-_MARGIN, _MARGIN:-_MARGIN]
        ink[top : top + side, 120 : 120 + side] = cv2.resize(block, (side, side), interpolation=cv2.INTER_AREA)
        boxes.append({"x0": 120, "y0": top, "x1": 119 + side, "y1": top + side - 1})
        for y in range(top, top + 12 * pitch, pitch):
            words = ("".join(rng.choice(list(string.ascii_lowercase), size)) for size in rng.integers(2, 9, 16))
            _write(ink[:, :880], " ".join(words), (135 + side if y < top + side else 120, y), 32)
    return Sheet(name, scan(ink / np.float32(255), rng), ink > 127, {"initials": boxes})


def _write(ink: np.ndarray, text: str, corner: tuple[int, int], size: int) -> None:
    canvas = Image.fromarray(ink)
    ImageDraw.Draw(canvas).text(corner, text, 255, typeface(size, "DejaVuSerif"), stroke_width=size // 50)
    ink[:] = np.asarray(canvas)
