"""Decodes an image file as it is meant to be seen: upright, and in 8 bits."""

import io
import struct
import threading
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import wraps
from typing import IO, Any, ParamSpec, TypeVar

import cv2
import numpy as np
from PIL import ExifTags, Image, ImageOps, UnidentifiedImageError
from PIL.JpegImagePlugin import JpegImageFile

from gpustroke.errors import ImageError, UsageError
from gpustroke.io.read import containers
from gpustroke.io.read.formats import format_of
from gpustroke.io.read.levels import check_size, to_eight_bits
from gpustroke.io.read.resolutions import resolution_of
from gpustroke.io.read.scans import Picture, scan_of, upright
from gpustroke.io.read.tones import gamma_curve, profile_curve
from gpustroke.records import Scan

SIMULATED_KEY = "gpustroke-simulated"  # a PNG text entry
# What the decoders raise for a damaged file.
DAMAGE = (
    *(OSError, SyntaxError, ValueError, EOFError, TypeError, RuntimeError),
    *(LookupError, AttributeError, ArithmeticError, struct.error),
)
_LARGE = 100_000_000
_JPEG_END = b"\xff\xd9"
_PNG_DEPTH = 24  # its place in the file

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
def decoding() -> Iterator[None]:
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    except UnidentifiedImageError:
        raise ImageError("not an image in a format that is read, or its header is damaged") from None
    except DAMAGE as error:
        raise ImageError(f"the image is damaged: {error}") from error


@_past_size_guard
def count_pixels(file: IO[bytes], frame: int) -> int:
    with decoding():
        image = Image.open(file)
        image.seek(frame)
        return image.width * image.height


def read_scan(file: IO[bytes], frame: int = 0, keep_colour: bool = False, band: int | None = None) -> Scan:
    """With a `band`, counted from 1, the frames or the channels of the file are one multispectral stack."""
    if band and format_of(file) == "tiff":
        return scan_of(read_picture(file, frame, band), keep_colour)
    return scan_of(read_picture(file, frame), keep_colour, band)


@_past_size_guard
def read_picture(file: IO[bytes], frame: int = 0, tiff_band: int | None = None) -> Picture:
    kind = format_of(file)
    with decoding():
        if kind == "jpegxl":
            return _read_jpegxl(file.read())
        if kind == "tiff":
            from gpustroke.io.read.tiffs import read_tiff

            if picture := read_tiff(file, frame, tiff_band):
                return picture
        # From a file object, because Pillow misreads a rotated, uncompressed TIFF that it maps by its path.
        image = Image.open(file)
        image.seek(frame)
        check_size(*image.size)
        return replace(_read_opened(image, file), is_simulated=SIMULATED_KEY in image.info)


def scan_from_array(array: np.ndarray, keep_colour: bool = False) -> Scan:
    """Grey, RGB or RGBA, with dark ink on light paper. In a boolean array, true is ink."""
    if not array.size or not (array.ndim == 2 or (array.ndim == 3 and array.shape[2] in (1, 3, 4))):
        raise UsageError(f"An image has the shape (H, W), (H, W, 3) or (H, W, 4), not {array.shape}.")
    if array.dtype.kind in "iu" and array.max() == 1:
        raise UsageError("This array holds only 0 and 1. Give a mask as booleans, or an image as floats or up to 255.")
    return scan_of(Picture(to_eight_bits(~array if array.dtype == bool else array)), keep_colour)


def _read_opened(image: Image.Image, file: IO[bytes]) -> Picture:
    """Pillow has read the header. It decodes the pixels too, unless another library does that better."""
    levels, white = _other_decoding(image, file)
    # The PNG plug-in would decode the image to look for tags behind it.
    tags = _tags(image.getexif() if levels is None else Image.Image.getexif(image)) | _own_resolution(image)
    resolution, curve = resolution_of(tags), _tone_curve(image, file)
    if levels is not None:
        return Picture.of_levels(upright(levels, tags.get("Orientation")), resolution, curve, white)
    if image.width * image.height > _LARGE:
        # The C library keeps Pillow's usual 16 MB blocks when they are freed; blocks of this size go back.
        Image.core.set_block_size(64 << 20)
    image.load()
    ImageOps.exif_transpose(image, in_place=True)
    if image.mode.startswith(("I", "F")):
        return Picture.of_levels(np.asarray(image), resolution, curve)
    return Picture(image, resolution, curve)


def _other_decoding(image: Image.Image, file: IO[bytes]) -> tuple[np.ndarray | None, int | None]:
    """The levels and, if it is stated, their white.

    Pillow takes twice as long to give a JPEG as an array. Of deep colour it keeps the top 8 bits, which are nearly
    black when 12 bits lie in 16.
    """
    if image.format not in ("JPEG", "MPO", "JPEG2000", "PNG", "PPM") or image.mode == "CMYK":
        return None, None
    import imagecodecs

    if isinstance(image, JpegImageFile):
        content = _from_start(file)
        # libjpeg fills what a cut file lacks with grey, and Pillow refuses it. A thumbnail has an end of its own.
        is_whole = content.rfind(_JPEG_END) > sum(len(segment) + 4 for _, segment in image.applist)
        return (imagecodecs.jpeg8_decode(content) if is_whole else None), None
    if image.format == "JPEG2000":
        content = _from_start(file)
        bits = containers.jpeg2000_bits(content)
        return (imagecodecs.jpeg2k_decode(content) if bits > 8 else None), (2**bits - 1 if bits < 16 else None)
    if image.format == "PNG":
        is_deep = _from_start(file, _PNG_DEPTH + 1)[_PNG_DEPTH] > 8
        return (imagecodecs.png_decode(_from_start(file)) if is_deep else None), None
    if image.mode == "RGB" and _from_start(file, file.tell()).split()[-1] == b"65535":
        return cv2.imdecode(np.frombuffer(_from_start(file), np.uint8), cv2.IMREAD_UNCHANGED)[..., ::-1], None
    return None, None


def _read_jpegxl(content: bytes) -> Picture:
    import imagecodecs

    check_size(*containers.jpegxl_size(content))
    if containers.holds_jpeg(content):
        jpeg = io.BytesIO(imagecodecs.jpegxl_decode_jpeg(content, numthreads=1))
        return _read_opened(Image.open(jpeg), jpeg)
    exif = Image.Exif()
    exif.load(containers.jpegxl_exif(content))
    # The decoder turns the image upright.
    return Picture.of_levels(imagecodecs.jpegxl_decode(content, 0, numthreads=1), resolution_of(_tags(exif)), None)


def _from_start(file: IO[bytes], length: int = -1) -> bytes:
    file.seek(0)
    return file.read(length)


def _tags(exif: Image.Exif) -> dict[str, Any]:
    numbered = exif.get_ifd(ExifTags.IFD.Exif) | dict(exif)
    return {ExifTags.TAGS.get(number, ""): value for number, value in numbered.items()}


def _own_resolution(image: Image.Image) -> dict[str, Any]:
    """What a format states outside EXIF, as EXIF would. Without a unit it is only the shape of a pixel."""
    info = image.info
    # For a JPEG without a unit, Pillow's dpi is the horizontal one of EXIF.
    has_dpi = "dpi" in info and (not isinstance(image, JpegImageFile) or info.get("jfif_unit") in (1, 2))
    across, down = info["dpi"] if has_dpi else info.get("aspect") or info.get("jfif_density") or (1, 1)
    if not has_dpi and across == down:
        return {}
    return {"XResolution": across, "YResolution": down, "ResolutionUnit": 2 if has_dpi else 1}


def _tone_curve(image: Image.Image, file: IO[bytes]) -> np.ndarray | None:
    if image.format == "JPEG2000":
        return profile_curve(containers.jpeg2000_profile(_from_start(file)))
    if image.mode in ("CMYK", "LAB") or "srgb" in image.info:
        return None
    profile = image.info.get("icc_profile")
    return profile_curve(profile) if profile else gamma_curve(image.info.get("gamma"))
