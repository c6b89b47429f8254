"""Decodes an image as it is meant to be seen: upright, on white, in 8 bits."""

import math
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import IO

import numpy as np
from PIL import ExifTags, Image, ImageOps, UnidentifiedImageError

from gpustroke.errors import ImageError, UsageError
from gpustroke.records import Scan

MAX_PIXELS = 150_000_000
SIMULATED_KEY = "gpustroke-simulated"  # a PNG text entry
_PREVIEW_SIDE = 1024
_LEAST_DPI = 100  # below this, a file's resolution is a placeholder such as 72
_IS_REDUCED_OR_MASK = 0b101  # in a TIFF frame's NewSubfileType
_WHITE_IS_ZERO = 0

# Pillow's guard is meant for web servers; MAX_PIXELS takes its place.
Image.MAX_IMAGE_PIXELS = None


@contextmanager
def _opened(file: IO[bytes]) -> Iterator[Image.Image]:
    """From a file object, because Pillow misreads a rotated, uncompressed TIFF that it maps by its path."""
    try:
        with warnings.catch_warnings(action="ignore"):
            yield Image.open(file)
    except UnidentifiedImageError:
        raise ImageError("not an image in a known format, or its header is damaged") from None
    except (OSError, SyntaxError, ValueError, EOFError, TypeError) as error:
        raise ImageError(f"the image is damaged: {error}") from error


def page_frames(file: IO[bytes]) -> list[int]:
    """The frames of a TIFF that are pages, and not pyramid levels or masks."""
    with _opened(file) as image:
        return _page_frames(image)


def _page_frames(image: Image.Image) -> list[int]:
    if image.format != "TIFF":
        return [0]
    frames = []
    for frame in range(getattr(image, "n_frames", 1)):
        image.seek(frame)
        if not image.getexif().get(ExifTags.Base.NewSubfileType, 0) & _IS_REDUCED_OR_MASK:
            frames.append(frame)
    return frames or [0]


def read_scan(file: IO[bytes], frame: int = 0, keep_colour: bool = False) -> Scan:
    with _opened(file) as image:
        image.seek(frame)
        if image.width * image.height > MAX_PIXELS:
            raise ImageError(f"{image.width} x {image.height} px is over the limit of {MAX_PIXELS:,} pixels")
        dpi = float(image.info.get("dpi", (0,))[0])
        is_inverted = image.getexif().get(ExifTags.Base.PhotometricInterpretation) == _WHITE_IS_ZERO
        image.load()
        ImageOps.exif_transpose(image, in_place=True)
        if image.mode.startswith(("I", "F")):
            levels = _to_bytes(np.asarray(image))
            image = Image.fromarray(255 - levels if is_inverted else levels)
        scan = _scan(image, round(dpi, 2) if dpi >= _LEAST_DPI - 0.01 else None, keep_colour)
        return replace(scan, is_simulated=SIMULATED_KEY in image.info)


def scan_from_array(array: np.ndarray, keep_colour: bool = False) -> Scan:
    """Grey, RGB or RGBA, with dark ink on light paper. In a boolean array, true is ink."""
    if array.ndim == 3 and array.shape[2] == 1:
        array = array[..., 0]
    if not array.size or not (array.ndim == 2 or (array.ndim == 3 and array.shape[2] in (3, 4))):
        raise UsageError(f"An image has the shape (H, W), (H, W, 3) or (H, W, 4), not {array.shape}.")
    return _scan(Image.fromarray(_to_bytes(~array if array.dtype == bool else array)), None, keep_colour)


def _to_bytes(levels: np.ndarray) -> np.ndarray:
    """White is 1, or the top of the fewest bits that hold the data: cameras put 12 bits into 16."""
    if levels.dtype == np.uint8:
        return levels
    highest = float(levels.max())
    if not math.isfinite(highest):
        raise ImageError("the image holds values that are not finite")
    is_unit = highest < 2 and levels.dtype.kind in "bf"
    white = 1 if is_unit else 2 ** max(8, int(highest).bit_length()) - 1
    return np.rint(levels * np.float32(255 / white)).clip(0, 255).astype(np.uint8)


def _scan(image: Image.Image, dpi: float | None, keep_colour: bool) -> Scan:
    if image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    if image.mode == "LAB":
        image = image.getchannel("L")
    if image.mode not in ("L", "RGB"):
        image = image.convert("L" if image.mode == "1" else "RGB")
    factor = math.ceil(max(image.size) / _PREVIEW_SIDE)
    return Scan(
        grey=np.asarray(image.convert("L")),
        preview=np.asarray(image.reduce(factor).convert("RGB")),
        preview_factor=factor,
        dpi=dpi,
        dpi_source="file" if dpi else None,
        colour=np.asarray(image.convert("RGB")) if keep_colour else None,
    )
