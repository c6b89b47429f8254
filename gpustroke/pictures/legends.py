"""A legend below a picture, so that the picture's coordinates still hold."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Literal, NamedTuple

import numpy as np
from PIL import Image, ImageDraw

from gpustroke.pictures.lettering import draw_text, text_width
from gpustroke.tables.declarations import Colour

_LEAST_WIDTH = 560  # px


class Key(NamedTuple):
    name: str
    colour: Colour
    sign: Literal["patch", "line", "dot", "frame"] = "patch"


def with_legend(picture: np.ndarray, keys: Sequence[Key], notes: Sequence[str]) -> np.ndarray:
    """RGB. A narrow picture gets white to its right."""
    width = max(picture.shape[1], _LEAST_WIDTH)
    size = max(14, width // 60)
    strips = [_keys(width, size, tuple(keys))] if keys else []
    strips += [_line(width, size, line) for note in notes for line in _wrapped(note, size, width - 2 * size)]
    tops = np.cumsum([len(picture) + size // 2, *map(len, strips)])
    sheet = np.full((tops[-1] + size // 2, width, 3), 255, np.uint8)
    sheet[: len(picture), : picture.shape[1]] = picture
    for top, strip in zip(tops, strips, strict=False):
        sheet[top : top + len(strip)] = strip
    return sheet


@lru_cache(2)
def _keys(width: int, size: int, keys: tuple[Key, ...]) -> np.ndarray:
    """Kept for the next page, since setting the text takes longer than drawing a small page."""
    step = int(max(text_width(key.name, size) for key in keys)) + 3 * size
    columns, height = max(1, (width - size) // step), size * 3 // 2
    sheet = Image.new("RGB", (width, -(-len(keys) // columns) * height), "white")
    pen = ImageDraw.Draw(sheet)
    for number, key in enumerate(keys):
        x, y = size + number % columns * step, number // columns * height
        _draw_sign(pen, key, x, y + size // 5, size * 9 // 10)
        draw_text(pen, (x + size * 3 // 2, y), key.name, size)
    return np.asarray(sheet)


def _draw_sign(pen: ImageDraw.ImageDraw, key: Key, x: int, y: int, side: int) -> None:
    line = max(2, side // 7)
    if key.sign == "line":
        pen.line((x, y + side // 2, x + side, y + side // 2), key.colour, line)
    elif key.sign == "dot":
        pen.ellipse((x + line, y + line, x + side - line, y + side - line), key.colour)
    else:
        pen.rectangle((x, y, x + side, y + side), key.colour if key.sign == "patch" else None, key.colour, line)


@lru_cache(8)
def _line(width: int, size: int, text: str) -> np.ndarray:
    sheet = Image.new("RGB", (width, size * 3 // 2), "white")
    draw_text(ImageDraw.Draw(sheet), (size, 0), text, size)
    return np.asarray(sheet)


def _wrapped(text: str, size: int, width: int) -> Iterator[str]:
    """Broken at spaces where it has any."""
    while text:
        stop = len(text)
        while stop > 1 and (needed := text_width(text[:stop], size)) > width:
            stop = max(1, min(stop - 1, int(stop * width / needed)))
        if stop < len(text) and " " in text[1 : stop + 1]:
            stop = text.rindex(" ", 1, stop + 1)
        yield text[:stop]
        text = text[stop:].lstrip()
