"""The pages of a TIFF, and those that Pillow refuses, misreads or reads slowly."""

import hashlib
import json
from collections.abc import Collection
from dataclasses import astuple
from typing import IO, Any

import numpy as np
import tifffile
from PIL import Image
from tifffile import COMPRESSION, EXTRASAMPLE

from gpustroke.errors import ImageError
from gpustroke.io.read.formats import RAW_ADVICE
from gpustroke.io.read.levels import check_band, check_size, to_bytes
from gpustroke.io.read.resolutions import resolution_of
from gpustroke.io.read.scans import Picture, upright
from gpustroke.io.read.tones import profile_curve

_IS_REDUCED_OR_MASK = 0b101  # in a frame's NewSubfileType
_COLOURS = {"MINISWHITE": 1, "MINISBLACK": 1, "PALETTE": 1, "RGB": 3, "YCBCR": 3, "SEPARATED": 4}
_LOSSLESS = (COMPRESSION.NONE, COMPRESSION.LZW, COMPRESSION.PACKBITS, COMPRESSION.ADOBE_DEFLATE, COMPRESSION.DEFLATE)
_OLD_CODECS = (
    *(COMPRESSION.CCITTRLE, COMPRESSION.CCITTFAX3, COMPRESSION.CCITTFAX4, COMPRESSION.CCIRLEW),
    *(COMPRESSION.OJPEG, COMPRESSION.THUNDERSCAN),
)
_TAGS = ("XResolution", "YResolution", "ResolutionUnit", "Orientation")


def page_contents(file: IO[bytes], frames: Collection[int] | None) -> dict[int, str]:
    """For each frame that is a page, a hash of its coded pixels and of the tags that say how to read them."""
    contents = {}
    with _open(file) as tiff:
        for frame, page in _pages(tiff).items():
            if frames is not None and frame not in frames:
                continue
            tags = _tags(page)
            meaning = [page.shape, page.photometric, tags.get("Orientation", 1), *astuple(resolution_of(tags))]
            hashed = hashlib.sha256(json.dumps(meaning).encode() + (page.iccprofile or b""))
            if page.colormap is not None:
                hashed.update(page.colormap.tobytes())
            for segment, _ in tiff.filehandle.read_segments(page.dataoffsets, page.databytecounts, sort=False):
                hashed.update(segment or b"")
            contents[frame] = hashed.hexdigest()
    return contents


def page_frames(file: IO[bytes]) -> list[int]:
    """The frames that are pages, and not pyramid levels or masks."""
    with _open(file) as tiff:
        return list(_pages(tiff))


def read_tiff(file: IO[bytes], frame: int, band: int | None) -> Picture | None:
    """None for a page that is left to Pillow. A `band` counts over frames and samples."""
    with _open(file) as tiff:
        if not len(tiff.pages):
            raise ImageError("the image is damaged: it has no frame")
        page = _full_image(tiff.pages[frame].aspage())
        if "DNGVersion" in tiff.pages.first.tags or page.photometric.name in ("CFA", "LINEAR_RAW"):
            raise ImageError(RAW_ADVICE)
        if band:
            bands = [(page, sample) for page in _pages(tiff).values() for sample in range(page.samplesperpixel)]
            check_band(band, len(bands))
            page, sample = bands[band - 1]
            return _picture(_levels(page)[..., sample : sample + 1], page, None)
        if page.samplesperpixel > _COLOURS.get(page.photometric.name, 3) + 1:
            raise ImageError(f"it is a stack of {page.samplesperpixel} bands; choose one with `band`")
        return None if _suits_pillow(page) else _picture(_levels(page), page, profile_curve(page.iccprofile))


def _open(file: IO[bytes]) -> Any:
    return tifffile.TiffFile(file, name="scan", offset=0, is_ome=False)


def _pages(tiff: Any) -> dict[int, Any]:
    pages = {frame: _full_image(page.aspage()) for frame, page in enumerate(tiff.pages)}
    return {frame: page for frame, page in pages.items() if not _is_level(page, pages.get(frame - 1))} or pages


def _full_image(page: Any) -> Any:
    """Cameras and some scanners write a thumbnail, and hang the image below it."""
    below = page.pages if page.is_reduced and page.subifds else ()
    return max([page, *(each.aspage() for each in below)], key=lambda each: each.imagewidth)


def _is_level(page: Any, before: Any) -> bool:
    """Some writers of pyramids leave the flag out."""
    if page.subfiletype & _IS_REDUCED_OR_MASK:
        return True
    sides = [(page.imagewidth, before.imagewidth), (page.imagelength, before.imagelength)] if before else []
    return bool(sides) and before.is_tiled and all(abs(2 * own - other) <= 1 for own, other in sides)


def _suits_pillow(page: Any) -> bool:
    """It knows more of the old codecs and colour spaces, and tifffile more of the new ones."""
    bits, kind = np.max(page.bitspersample), page.photometric.name
    if page.compression in _OLD_CODECS:
        return True
    if bits > 8 or page.is_subifd or page.parent.is_bigtiff:
        return False
    if page.compression == COMPRESSION.LZW:  # which it decodes in two thirds of the time
        return kind != "YCBCR"
    if page.compression in _LOSSLESS:
        return bits < 8 or kind not in ("MINISBLACK", "RGB", "YCBCR")
    return page.compression == COMPRESSION.JPEG


def _tags(page: Any) -> dict[str, Any]:
    exif = page.tags.valueof("ExifTag")
    own = {name: page.tags.valueof(name) for name in _TAGS if name in page.tags}
    return (exif if isinstance(exif, dict) else {}) | own


def _levels(page: Any) -> np.ndarray:
    """(height, width, samples), with RGB in place of YCbCr."""
    check_size(page.imagewidth, page.imagelength)
    is_ycbcr = page.photometric.name == "YCBCR" and page.compression != COMPRESSION.JPEG
    if is_ycbcr and page.compression in _LOSSLESS and page.bitspersample == 8:
        return _through_libtiff(page)
    levels = page.asarray(maxworkers=1)
    levels = np.moveaxis(levels, page.axes.index("S"), -1) if "S" in page.axes else levels[..., None]
    if is_ycbcr:
        return np.asarray(Image.fromarray(to_bytes(levels[..., :3]), "YCbCr").convert("RGB"))
    return levels


def _through_libtiff(page: Any) -> np.ndarray:
    """It alone knows subsampled chroma and reference levels."""
    import imagecodecs

    if np.add(page.dataoffsets, page.databytecounts).max() > page.parent.filehandle.size:
        raise ImageError("the image is damaged: its end is missing")
    page.parent.filehandle.seek(0)
    levels = imagecodecs.tiff_decode(page.parent.filehandle.read(), page.index, asrgb=True)[..., :3]
    # It flips for the orientation but never transposes, so that is undone.
    return upright(levels, (_tags(page).get("Orientation", 1) - 1) % 4 + 1)


def _picture(levels: np.ndarray, page: Any, curve: np.ndarray | None) -> Picture:
    kind, bits, tags = page.photometric.name, int(np.max(page.bitspersample)), _tags(page)
    full = 2**bits - 1 if levels.dtype.kind in "ub" else None
    count = min(_COLOURS.get(kind, 1), levels.shape[2])
    alpha = page.extrasamples[0] if levels.shape[2] > count and page.extrasamples else None
    colours = levels[..., :count]
    # Only where white is the top can a smaller depth be told from the data.
    white = full if bits < 8 else None
    if kind == "PALETTE":
        colours, white = to_bytes(page.colormap.T)[levels[..., 0]], None
    elif kind == "MINISWHITE" or count == 4:
        colours, white = to_bytes(colours, full), None
        colours = 255 - colours if count == 1 else np.asarray(Image.fromarray(colours, "CMYK").convert("RGB"))
    picture = Picture.of_levels(upright(colours, tags.get("Orientation")), resolution_of(tags), curve, white)
    if not alpha:
        return picture
    opacity = upright(to_bytes(levels[..., count], full if bits < 8 else None), tags.get("Orientation"))
    colours = np.atleast_3d(picture.rows())
    if alpha == EXTRASAMPLE.ASSOCALPHA:  # The colours are multiplied by it already.
        colours = np.minimum(colours, opacity[..., None]) + (255 - opacity[..., None])
    else:
        colours = np.dstack([colours, opacity])
    return Picture(colours, picture.resolution, picture.curve)
