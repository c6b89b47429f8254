"""Thumbnails, tiles and crops, encoded for the browser."""

from collections.abc import Sequence
from functools import lru_cache

import cv2
import numpy as np

from gpustroke.errors import UsageError
from gpustroke.pictures.overlay import draw_curves, encoded, reduced, with_hues
from gpustroke.records import Curves
from gpustroke.tables.declarations import RED
from gpustroke.viewer.app import sources
from gpustroke.viewer.app.pages import TILE, StoredPage

_THUMBNAIL = 320
_INK = (255, 193, 7)
# By default a JPEG has one colour for four pixels.
_FULL_COLOUR = (cv2.IMWRITE_JPEG_SAMPLING_FACTOR, cv2.IMWRITE_JPEG_SAMPLING_FACTOR_444)


def jpeg(picture: np.ndarray) -> bytes:
    return encoded(picture, ".jpg")


@lru_cache(1024)
def thumbnail(page: StoredPage) -> bytes:
    return jpeg(reduced(page.preview(), _THUMBNAIL))


def image_tile(page: StoredPage, level: int, column: int, row: int, in_colour: bool) -> bytes:
    page.check_tile(level, column, row)
    x, y = column * TILE, row * TILE
    if not in_colour:
        return jpeg(_coloured(page, page.tile("grey", level, column, row), level, x, y))
    if (source := sources.pixels(page)) is None:
        raise UsageError(f"The source of {page.name} can no longer be read. Load the page again.")
    return encoded(_from_source(source, level, x, y, x + TILE, y + TILE), ".jpg", _FULL_COLOUR)


def ink_tile(page: StoredPage, level: int, column: int, row: int) -> bytes:
    """A PNG that is clear where there is paper."""
    ink = page.tile("ink", level, column, row)
    return cv2.imencode(".png", cv2.merge([*(np.full_like(ink, value) for value in _INK[::-1]), ink]))[1].tobytes()


def _from_preview(page: StoredPage, level: int, x: int, y: int, size: Sequence[int]) -> np.ndarray:
    step = 2**level / page.record.preview_factor
    matrix = np.array([[step, 0, (x + 0.5) * step - 0.5], [0, step, (y + 0.5) * step - 0.5]])
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return cv2.warpAffine(page.preview(), matrix, size, flags=flags, borderMode=cv2.BORDER_REPLICATE)


def _coloured(page: StoredPage, grey: np.ndarray, level: int, x: int, y: int) -> np.ndarray:
    """The store's sharp grey, with the hues of its reduced preview."""
    return with_hues(grey, _from_preview(page, level, x, y, grey.shape[::-1]))


def _from_source(source: np.ndarray, level: int, x0: int, y0: int, x1: int, y1: int) -> np.ndarray:
    part = source[y0 << level : y1 << level, x0 << level : x1 << level]
    return cv2.resize(part, [-(-side >> level) for side in part.shape[1::-1]], interpolation=cv2.INTER_AREA)


def gains_from_source(page: StoredPage, box: Sequence[float], side: int) -> bool:
    """Whether a crop is finer than the preview, and the source can give it."""
    is_finer = max(box[2] - box[0], box[3] - box[1]) < side * page.record.preview_factor
    return is_finer and sources.adds_detail(page) and sources.pixels(page) is not None


def window(
    page: StoredPage, box: Sequence[float], side: int, in_colour: bool = False
) -> tuple[np.ndarray, np.ndarray, float]:
    """The box, cut to the page, in RGB with a longer side of `side`; the place of its corner; and the scale.

    `in_colour` takes it from the source where that can be read, which takes longer.
    """
    last = np.array(page.size) - 1
    start, end = np.clip(np.floor(box[:2]), 0, last).astype(int), np.clip(np.ceil(box[2:]), 0, last).astype(int)
    level = max(0, int(np.log2((end - start + 1).max() / side)))
    (x0, y0), (x1, y1) = (start >> level).tolist(), ((end >> level) + 1).tolist()
    if in_colour and gains_from_source(page, box, side) and (source := sources.pixels(page)) is not None:
        picture = _from_source(source, level, x0, y0, x1, y1)
    elif page.has_image("grey"):
        picture = _coloured(page, page.window("grey", level, x0, y0, x1, y1), level, x0, y0)
    else:
        picture = _from_preview(page, level, x0, y0, (x1 - x0, y1 - y0))
    scale = side / max(picture.shape[:2])
    size = [max(1, round(length * scale)) for length in picture.shape[1::-1]]
    picture = cv2.resize(picture, size, interpolation=cv2.INTER_CUBIC if scale > 1 else cv2.INTER_AREA)
    return picture, np.array([x0, y0]) * 2**level - 0.5, scale / 2**level


def crop(
    page: StoredPage, box: Sequence[float], lines: Curves | None, side: int, in_colour: bool = False, turns: int = 0
) -> bytes:
    """With the lines that show which item is meant, and turned anticlockwise by quarters."""
    picture, corner, scale = window(page, box, side, in_colour)
    if lines is not None:
        moved = lines.with_points((lines.points[:, :2] - corner) * scale - 0.5)
        draw_curves(picture, moved, (255, 255, 255), 3)
        draw_curves(picture, moved, RED, 2)
    return encoded(np.rot90(picture, turns), ".jpg", _FULL_COLOUR if in_colour else ())
