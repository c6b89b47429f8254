"""Decodes an image as it is meant to be seen: upright, on white, in 8 bits."""

import math
import struct
import threading
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import wraps
from typing import IO, ParamSpec, TypeVar

import numpy as np
from PIL import Image, ImageOps, TiffImagePlugin, UnidentifiedImageError

from gpustroke.errors import ImageError, UsageError
from gpustroke.io.read.levels import check_band, check_size, to_bytes
from gpustroke.records import Scan

SIMULATED_KEY = "gpustroke-simulated"  # a PNG text entry
_PREVIEW_SIDE = 1024
_PIXELS_A_STEP, _LARGE = 1 << 18, 100_000_000
_LEAST_DPI = 100  # below this, a file's resolution is a placeholder such as 72
_JPEG2000_START, _JPEG2000_DEPTH = b"\xff\x4f\xff\x51", 42  # the SOC and SIZ markers, and from there to Ssiz

_GUARD_LIFTED = threading.Lock()
Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


def _past_size_guard(read: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """Pillow's guard is meant for web servers, and `check_size` takes its place.

    It belongs to the whole process, so it is lifted only for an image that it has refused, and only while that is read.
    """

    @wraps(read)
    def guarded(*arguments: Arguments.args, **options: Arguments.kwargs) -> Result:
        with suppress(Image.DecompressionBombError):
            return read(*arguments, **options)
        with _GUARD_LIFTED:
            limit, Image.MAX_IMAGE_PIXELS = Image.MAX_IMAGE_PIXELS, None
            try:
                return read(*arguments, **options)
            finally:
                Image.MAX_IMAGE_PIXELS = limit

    return guarded


@contextmanager
def _decoding() -> Iterator[None]:
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    except UnidentifiedImageError:
        raise ImageError("not an image in a known format, or its header is damaged") from None
    except (OSError, SyntaxError, ValueError, EOFError, TypeError, RuntimeError, LookupError, struct.error) as error:
        raise ImageError(f"the image is damaged: {error}") from error


def _is_tiff(file: IO[bytes]) -> bool:
    file.seek(0)
    start = file.read(4)
    file.seek(0)
    return start in TiffImagePlugin.PREFIXES


def page_frames(file: IO[bytes]) -> list[int]:
    if not _is_tiff(file):
        return [0]
    from gpustroke.io.read import tiffs

    with _decoding():
        return tiffs.page_frames(file)


@_past_size_guard
def count_pixels(file: IO[bytes], frame: int) -> int:
    with _decoding():
        image = Image.open(file)
        image.seek(frame)
        return image.width * image.height


@_past_size_guard
def read_scan(file: IO[bytes], frame: int = 0, keep_colour: bool = False, band: int | None = None) -> Scan:
    """With a `band`, counted from 1, the frames or the channels of the file are one multispectral stack."""
    with _decoding():
        if _is_tiff(file):
            from gpustroke.io.read.tiffs import read_tiff

            if special := read_tiff(file, frame, band):
                return scan_of(*special, keep_colour)
        # From a file object, because Pillow misreads a rotated, uncompressed TIFF that it maps by its path.
        image: Image.Image = Image.open(file)
        image.seek(frame)
        check_size(*image.size)
        dpi, is_simulated = float(image.info.get("dpi", (0,))[0]), SIMULATED_KEY in image.info
        if image.format == "JPEG2000" and image.mode in ("RGB", "RGBA") and (deep := _deep_jpeg2000(file)):
            return scan_of(deep, dpi, keep_colour, band)
        if image.width * image.height > _LARGE:
            # The C library keeps Pillow's usual 16 MB blocks when they are freed; blocks of this size go back.
            Image.core.set_block_size(64 << 20)
        image.load()
        ImageOps.exif_transpose(image, in_place=True)
        if image.mode.startswith(("I", "F")):
            image = Image.fromarray(to_bytes(np.asarray(image)))
        return replace(scan_of(image, dpi, keep_colour, band), is_simulated=is_simulated)


def _deep_jpeg2000(file: IO[bytes]) -> Image.Image | None:
    """Pillow turns the brightest values of colour with more than 8 bits into black."""
    file.seek(0)
    content = file.read()
    bits = (content[content.index(_JPEG2000_START) + _JPEG2000_DEPTH] & 0x7F) + 1
    if bits <= 8:
        return None
    import imagecodecs

    return Image.fromarray(to_bytes(imagecodecs.jpeg2k_decode(content), 2**bits - 1))


def scan_from_array(array: np.ndarray, keep_colour: bool = False) -> Scan:
    """Grey, RGB or RGBA, with dark ink on light paper. In a boolean array, true is ink."""
    if array.ndim == 3 and array.shape[2] == 1:
        array = array[..., 0]
    if not array.size or not (array.ndim == 2 or (array.ndim == 3 and array.shape[2] in (3, 4))):
        raise UsageError(f"An image has the shape (H, W), (H, W, 3) or (H, W, 4), not {array.shape}.")
    if array.dtype.kind in "iu" and array.max() == 1:
        raise UsageError("This array holds only 0 and 1. Give a mask as booleans, or an image as floats or up to 255.")
    return scan_of(Image.fromarray(to_bytes(~array if array.dtype == bool else array)), 0, keep_colour)


def scan_of(image: Image.Image, dpi: float, keep_colour: bool, band: int | None = None) -> Scan:
    """Converts a few rows at a time, which needs no second copy of a large image and stays in the cache."""
    (width, height), factor = image.size, math.ceil(max(image.size) / _PREVIEW_SIDE)
    rows = factor * max(1, _PIXELS_A_STEP // (width * factor))
    grey, previews = np.empty((height, width), np.uint8), []
    colour = np.empty((height, width, 3), np.uint8) if keep_colour else None
    for top in range(0, height, rows):
        part = _plain(image.crop((0, top, width, min(top + rows, height))), band)
        grey[top : top + rows] = np.asarray(part.convert("L"))
        previews.append(np.asarray(part.reduce(factor).convert("RGB")))
        if colour is not None:
            colour[top : top + rows] = np.asarray(part.convert("RGB"))
    known_dpi = round(dpi, 2) if _LEAST_DPI <= round(dpi, 1) < math.inf else None
    return Scan(grey, np.concatenate(previews), factor, known_dpi, "file" if known_dpi else None, colour)


def _plain(image: Image.Image, band: int | None) -> Image.Image:
    """As grey or RGB, on white."""
    if image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    if image.mode == "LAB":
        image = image.getchannel("L")
    if image.mode not in ("L", "RGB"):
        image = image.convert("L" if image.mode == "1" else "RGB")
    if band:
        check_band(band, len(image.getbands()))
        return image.getchannel(band - 1)
    return image
