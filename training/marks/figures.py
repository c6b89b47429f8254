"""What a reader may draw or write, as the share of each pixel that it covers at the network's scale."""

from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np

from gpustroke.marks.chances import LETTER_PX
from gpustroke.synthetic.marks import Reader, covered, figure, margin_line, trembling
from training.marks.pages import read_rgb

_STEPS = np.linspace(0, 1, 120)
_ROOM = 4000  # px: more than any figure needs
_WORDS_A_PAGE = 14


def drawn_figure(rng: np.random.Generator) -> np.ndarray:
    length = np.exp(rng.uniform(np.log(4), np.log(22)))
    kind = rng.choice(["line", "multi-stroke", "symbol", "writing", "sign"], p=[0.6, 0.1, 0.12, 0.05, 0.13])
    if kind == "line":
        bow, tick, tremor = rng.uniform(0, [0.14, 1.5, 0.02]) * (rng.random(3) < [0.35, 0.25, 0.2])
        strokes = [margin_line(rng, Reader(bow, tick, tremor + 0.002, rng.normal(0, 1.5)), length, rng.choice([-1, 1]))]
        if rng.random() < 0.12:
            strokes.append(margin_line(rng, Reader(bow, 0, 0.004, 0), length, 1) + rng.uniform(0.7, 1.5))
    else:
        strokes = _sign(rng) if kind == "sign" else figure(rng, kind, length)
        size = 1 if kind == "multi-stroke" else np.exp(rng.uniform(-0.6, 0.45))
        turn = rng.uniform(0, np.pi) if kind == "symbol" and rng.random() < 0.3 else rng.normal(0, 0.08)
        strokes = [stroke * size * np.exp(1j * turn) for stroke in strokes]
    return _cover(strokes, rng)


def drawn_underline(rng: np.random.Generator) -> np.ndarray:
    length = np.exp(rng.uniform(np.log(3), np.log(40)))
    sway = rng.uniform(0.02, 0.1) * trembling(rng) * min(1, length / 12) + rng.normal(0, 0.008) * length * _STEPS
    return _cover([length * _STEPS + 1j * sway], rng)


def _sign(rng: np.random.Generator) -> list[np.ndarray]:
    """A tick, a ring, a square bracket, a slash or a scrawl."""
    height = rng.uniform(4, 12)
    corners = [
        np.array([0, 0.8 + 0.8j, 2.2 - 2j]),
        (1.2 + 0.05 * trembling(rng)) * np.exp(1j * rng.uniform(4, 7) * _STEPS),
        np.array([1.4, 0, 1j * height, 1.4 + 1j * height]) * rng.choice([-1, 1]),
        np.array([0, -1.5 + 3j]),
        0.7 * trembling(rng) + 1j * trembling(rng),
    ][rng.integers(5)]
    return [np.interp(_STEPS, np.linspace(0, 1, len(corners)), corners) + 0.03 * trembling(rng)]


def _cover(strokes: list[np.ndarray], rng: np.random.Generator) -> np.ndarray:
    width = LETTER_PX * np.exp(rng.uniform(np.log(0.1), np.log(0.42)))
    return covered([LETTER_PX * stroke + _ROOM * (0.5 + 0.5j) for stroke in strokes], width, (_ROOM, _ROOM))[1]


def written_notes(data: Path, rng: np.random.Generator) -> Iterator[np.ndarray]:
    """A few words or lines at a time, from real handwriting."""
    paths = sorted(data.glob("hands/icdar2013/*/1.tif")) + sorted(data.glob("ink*/masks/*/*-H*"))
    for path in paths:
        ink = read_rgb(path)[..., 0] < 128
        _, labels, boxes, _ = cv2.connectedComponentsWithStats(ink.view(np.uint8))
        boxes = boxes[:, :4]
        is_letter = (boxes[:, 3] > 10) & (boxes[:, 3] < len(ink) / 3)
        letter = np.quantile(boxes[is_letter, 3], 0.4)
        for x, y, _, _ in rng.choice(boxes[is_letter], _WORDS_A_PAGE):
            across, down = letter * rng.uniform(2, 9), letter * rng.choice([2.5, 2.5, 2.5, 6, 10])
            low, high = np.array([x, y - letter]), np.array([x + across, y + down])
            chosen = ((boxes[:, :2] >= low) & (boxes[:, :2] + boxes[:, 2:] <= high)).all(axis=1)
            chosen[0] = False
            words = chosen[labels[max(int(low[1]), 0) : int(high[1]), x : int(high[0])]].astype(np.float32)
            if words.sum() > 0.3 * letter**2:
                scale = LETTER_PX * np.exp(rng.uniform(-0.7, 0.5)) / letter
                if rng.random() < 0.3 and (finer := cv2.erode(words, None)).sum() > 0.3 * words.sum():
                    words = finer
                cover = cv2.resize(words, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
                left, top, width, height = cv2.boundingRect((cover > 0).view(np.uint8))
                yield np.pad(cover[top : top + height, left : left + width] / cover.max(), 2)
