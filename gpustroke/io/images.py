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

MAX_PIXELS = 4_000_000_000
SIMULATED_KEY = "gpustroke-simulated"  # a PNG text entry
_PREVIEW_SIDE = 1024
_PIXELS_A_STEP = 1 << 18
_LEAST_DPI = 100  # below this, a file's resolution is a placeholder such as 72
_IS_REDUCED_OR_MASK = 0b101  # in a TIFF frame's NewSubfileType
_WHITE_IS_ZERO = 0
_JPEG2000_START, _JPEG2000_DEPTH = b"\xff\x4f\xff\x51", 42  # the SOC and SIZ markers, and from there to Ssiz

# Pillow's guard is meant for web servers; MAX_PIXELS takes its place.
Image.MAX_IMAGE_PIXELS = None


@contextmanager
def _opened(file: IO[bytes]) -> Iterator[Image.Image]:
    """From a file object, because Pillow misreads a rotated, uncompressed TIFF that it maps by its path."""
    try:
        with warnings.catch_warnings(action="ignore"):
            yield Image.open(file)
    except UnidentifiedImageError:
        raise ImageError("not an image in a known format, or damaged; a multispectral stack needs --band") from None
    except (OSError, SyntaxError, ValueError, EOFError, TypeError, RuntimeError) as error:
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


def check_size(width: int, height: int) -> None:
    if width * height > MAX_PIXELS:
        raise ImageError(f"{width:,} x {height:,} px is over the limit of {MAX_PIXELS / 1e9:g} gigapixels")


def read_scan(file: IO[bytes], frame: int = 0, keep_colour: bool = False, band: int | None = None) -> Scan:
    """With a `band`, counted from 1, the frames or the channels of the file are one multispectral stack."""
    if band and (stack := _band_of_tiff(file, band)):
        return scan_of(*stack, keep_colour)
    with _opened(file) as image:
        image.seek(frame)
        check_size(*image.size)
        dpi = float(image.info.get("dpi", (0,))[0])
        is_inverted = image.getexif().get(ExifTags.Base.PhotometricInterpretation) == _WHITE_IS_ZERO
        if image.format == "JPEG2000" and image.mode in ("RGB", "RGBA") and (deep := _deep_jpeg2000(file)):
            return scan_of(deep, dpi, keep_colour, band)
        image.load()
        ImageOps.exif_transpose(image, in_place=True)
        is_simulated = SIMULATED_KEY in image.info
        if image.mode.startswith(("I", "F")):
            levels = _to_bytes(np.asarray(image))
            image = Image.fromarray(255 - levels if is_inverted else levels)
        return replace(scan_of(image, dpi, keep_colour, band), is_simulated=is_simulated)


def _deep_jpeg2000(file: IO[bytes]) -> Image.Image | None:
    """Pillow turns the brightest values of colour with more than 8 bits into black."""
    file.seek(0)
    content = file.read()
    bits = (content[content.index(_JPEG2000_START) + _JPEG2000_DEPTH] & 0x7F) + 1
    if bits <= 8:
        return None
    import imagecodecs

    return Image.fromarray(_to_bytes(imagecodecs.jpeg2k_decode(content), 2**bits - 1))


def _band_of_tiff(file: IO[bytes], band: int) -> tuple[Image.Image, float] | None:
    """Pillow reads no more than four samples a pixel. None for a file that is no TIFF."""
    import tifffile

    try:
        tiff = tifffile.TiffFile(file, name="stack")
    except tifffile.TiffFileError:
        file.seek(0)
        return None
    with tiff:
        frames = [page.aspage() for page in tiff.pages if not page.aspage().subfiletype & _IS_REDUCED_OR_MASK]
        bands = [(page, sample) for page in frames for sample in range(page.samplesperpixel)]
        _check_band(band, len(bands))
        page, sample = bands[band - 1]
        check_size(page.imagewidth, page.imagelength)
        levels = page.asarray()
        levels = _to_bytes(levels.take(sample, page.axes.index("S")) if "S" in page.axes else levels)
        image = Image.fromarray(255 - levels if page.photometric == _WHITE_IS_ZERO else levels)
        image.getexif()[ExifTags.Base.Orientation] = int(page.tags.valueof("Orientation", 1))
        ImageOps.exif_transpose(image, in_place=True)
        return image, page.get_resolution(unit="inch")[0] if page.resolutionunit > 1 else 0


def _check_band(band: int, count: int) -> None:
    if band > count:
        raise ImageError(f"there is no band {band}; the file has {count}")


def scan_from_array(array: np.ndarray, keep_colour: bool = False) -> Scan:
    """Grey, RGB or RGBA, with dark ink on light paper. In a boolean array, true is ink."""
    if array.ndim == 3 and array.shape[2] == 1:
        array = array[..., 0]
    if not array.size or not (array.ndim == 2 or (array.ndim == 3 and array.shape[2] in (3, 4))):
        raise UsageError(f"An image has the shape (H, W), (H, W, 3) or (H, W, 4), not {array.shape}.")
    return scan_of(Image.fromarray(_to_bytes(~array if array.dtype == bool else array)), 0, keep_colour)


def _to_bytes(levels: np.ndarray, white: int | None = None) -> np.ndarray:
    """White is 1, or the top of the fewest bits that hold the data: cameras put 12 bits into 16."""
    if levels.dtype == np.uint8:
        return levels
    highest = float(levels.max())
    if not math.isfinite(highest):
        raise ImageError("the image holds values that are not finite")
    is_unit = highest < 2 and levels.dtype.kind in "bf"
    white = white or (1 if is_unit else 2 ** max(8, int(highest).bit_length()) - 1)
    return np.rint(levels * np.float32(255 / white)).clip(0, 255).astype(np.uint8)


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
        _check_band(band, len(image.getbands()))
        return image.getchannel(band - 1)
    return image
