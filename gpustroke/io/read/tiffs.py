"""The TIFFs that Pillow refuses or misreads: those of more than 8 bits, BigTIFF, and multispectral stacks."""

from typing import IO, Any

import numpy as np
import tifffile
from PIL import ExifTags, Image, ImageOps

from gpustroke.errors import ImageError
from gpustroke.io.read.levels import check_band, check_size, to_bytes

_IS_REDUCED_OR_MASK = 0b101  # in a frame's NewSubfileType
_COLOURS = {"MINISWHITE": 1, "MINISBLACK": 1, "PALETTE": 1, "RGB": 3, "YCBCR": 3, "SEPARATED": 4}


def _open(file: IO[bytes]) -> Any:
    return tifffile.TiffFile(file, name="scan", is_ome=False)


def _pages(tiff: Any) -> dict[int, Any]:
    pages = {frame: page.aspage() for frame, page in enumerate(tiff.pages)}
    return {frame: page for frame, page in pages.items() if not _is_level(page, pages.get(frame - 1))} or pages


def _is_level(page: Any, before: Any) -> bool:
    """Some writers of pyramids leave the flag out."""
    if page.subfiletype & _IS_REDUCED_OR_MASK:
        return True
    sides = [(page.imagewidth, before.imagewidth), (page.imagelength, before.imagelength)] if before else []
    return bool(sides) and before.is_tiled and all(abs(2 * own - other) <= 1 for own, other in sides)


def page_frames(file: IO[bytes]) -> list[int]:
    """The frames that are pages, and not pyramid levels or masks."""
    with _open(file) as tiff:
        return list(_pages(tiff))


def read_tiff(file: IO[bytes], frame: int, band: int | None) -> tuple[Image.Image, float] | None:
    """The upright 8-bit image and its dpi, or None for an ordinary TIFF. A `band` counts over frames and samples."""
    with _open(file) as tiff:
        if not len(tiff.pages):
            raise ImageError("the image is damaged: it has no frame")
        page, sample = tiff.pages[frame].aspage(), None
        if band:
            bands = [(page, sample) for page in _pages(tiff).values() for sample in range(page.samplesperpixel)]
            check_band(band, len(bands))
            page, sample = bands[band - 1]
        elif page.samplesperpixel > _COLOURS.get(page.photometric.name, 3) + 1:
            raise ImageError(f"it is a stack of {page.samplesperpixel} bands; choose one with `band`")
        elif np.max(page.bitspersample) <= 8 and not tiff.is_bigtiff:
            return None
        check_size(page.imagewidth, page.imagelength)
        levels = page.asarray(maxworkers=1)
        levels = np.moveaxis(levels, page.axes.index("S"), -1) if "S" in page.axes else levels[..., None]
        image = _image(levels if sample is None else levels[..., sample : sample + 1], page)
        image.getexif()[ExifTags.Base.Orientation] = int(page.tags.valueof("Orientation", 1))
        ImageOps.exif_transpose(image, in_place=True)
        return image, page.get_resolution(unit="inch")[0] if page.resolutionunit > 1 else 0


def _image(levels: np.ndarray, page: Any) -> Image.Image:
    kind, full = page.photometric.name, 2 ** int(np.max(page.bitspersample)) - 1 if levels.dtype.kind == "u" else None
    count = min(_COLOURS.get(kind, 1), levels.shape[2])
    if kind == "PALETTE":
        colours = to_bytes(page.colormap.T)[levels[..., 0]]
    else:
        # Only where white is the top can a smaller depth be told from the data.
        is_stated = kind in ("MINISWHITE", "SEPARATED") or np.max(page.bitspersample) < 8
        colours = to_bytes(levels[..., :count], full if is_stated else None)
    if kind == "MINISWHITE":
        colours = 255 - colours
    mode = {1: "L", 3: "RGB", 4: "CMYK"}[colours.shape[2]]
    image = Image.frombuffer(mode, colours.shape[1::-1], np.ascontiguousarray(colours), "raw", mode, 0, 1)
    if levels.shape[2] > count and mode != "CMYK" and page.extrasamples and page.extrasamples[0]:
        image.putalpha(Image.fromarray(to_bytes(levels[..., count], full)))
    return image
