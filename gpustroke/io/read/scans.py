"""Makes a scan of decoded pixels: on white, with square pixels, in grey and with a colour preview."""

import math
from dataclasses import dataclass, field

import cv2
import numpy as np
from PIL import Image

from gpustroke.io.read.levels import check_band, check_size, to_eight_bits
from gpustroke.io.read.resolutions import Resolution
from gpustroke.records import Scan

_PREVIEW_SIDE = 1024
_PIXELS_A_STEP = 1 << 17
# By EXIF orientation: whether to transpose, and then OpenCV's code for the flip.
_TO_UPRIGHT = {2: (False, 1), 3: (False, -1), 4: (False, 0), 5: (True, None), 6: (True, 1), 7: (True, -1), 8: (True, 0)}


@dataclass(frozen=True)
class Picture:
    """Upright and in 8 bits, with its tone `curve` still to be applied. An array is grey or RGB, and may have alpha.

    `url` is the address that gave it whole.
    """

    pixels: np.ndarray | Image.Image
    resolution: Resolution = field(default_factory=Resolution)
    curve: np.ndarray | None = None
    is_simulated: bool = False
    url: str | None = None

    @classmethod
    def of_levels(
        cls, levels: np.ndarray, resolution: Resolution, curve: np.ndarray | None, white: int | None = None
    ) -> "Picture":
        """From an upright array of any depth."""
        if levels.dtype == np.uint8 and white in (None, 255):
            return cls(levels, resolution, curve)
        return cls(to_eight_bits(levels, white, curve), resolution)

    @property
    def size(self) -> tuple[int, int]:
        return self.pixels.size if isinstance(self.pixels, Image.Image) else self.pixels.shape[1::-1]

    def rows(self, top: int = 0, bottom: int | None = None) -> np.ndarray:
        """(rows, width) grey or (rows, width, 3) RGB, on white."""
        width, height = self.size
        if isinstance(self.pixels, Image.Image):
            # Pillow's size guard also watches over cropping.
            box = (0, top, width, min(bottom or height, height))
            return _on_white(self.pixels if box == (0, 0, width, height) else self.pixels.crop(box))
        part = self.pixels[top:bottom]
        if part.ndim == 3 and part.shape[2] % 2 == 0:
            return _on_white(Image.fromarray(part))
        return part[..., 0] if part.shape[2:] == (1,) else part


def upright(levels: np.ndarray, orientation: int | None) -> np.ndarray:
    is_transposed, flip = _TO_UPRIGHT.get(orientation or 1, (False, None))
    if levels.dtype not in (np.uint8, np.uint16, np.float32) and (is_transposed or flip is not None):
        levels = levels.astype(np.float32)
    if is_transposed:
        levels = cv2.transpose(levels)
    return levels if flip is None else cv2.flip(levels, flip)


def scan_of(picture: Picture, keep_colour: bool = False, band: int | None = None) -> Scan:
    """`band` is the channel that stands for the whole, from 1."""
    resolution, pixels, note = picture.resolution, picture, None
    if resolution.stretch != (1, 1):
        size = [round(side * scale) for side, scale in zip(picture.size, resolution.stretch, strict=True)]
        check_size(*size)
        pixels = Picture(cv2.resize(picture.rows(), size, interpolation=cv2.INTER_LINEAR))
        note = "its pixels are not square, so it was stretched from {} x {} to {} x {} px".format(*picture.size, *size)
    factor = math.ceil(max(pixels.size) / _PREVIEW_SIDE)
    grey, preview, colour = _converted(pixels, factor, keep_colour, band)
    if picture.curve is not None and not band:
        for image in (grey, preview, *[colour] * keep_colour):
            cv2.LUT(image, picture.curve, dst=image)
    dpi_source = "file" if resolution.dpi else None
    return Scan(
        grey, preview, factor, resolution.dpi, dpi_source, colour, picture.is_simulated, note, resolution.stretch
    )


def _converted(
    picture: Picture, factor: int, keep_colour: bool, band: int | None
) -> tuple[np.ndarray, np.ndarray, np.ndarray | None]:
    """Grey, preview and colour. A few rows at a time need no second copy of a large image, and stay in the cache."""
    from gpustroke.io.read.previews import reduce_rows  # Listing the sources must not wait for Numba.

    width, height = picture.size
    grey = np.empty((height, width), np.uint8)
    preview = np.empty((math.ceil(height / factor), math.ceil(width / factor), 3), np.uint8)
    colour = np.empty((height, width, 3), np.uint8) if keep_colour else None
    step = factor * max(1, _PIXELS_A_STEP // (width * factor))
    for top in range(0, height, step):
        part = picture.rows(top, top + step)
        if band:
            check_band(band, part.size // (len(part) * width))
            part = np.atleast_3d(part)[..., band - 1]
        if part.ndim == 2:
            grey[top : top + step] = part
        else:
            cv2.cvtColor(part, cv2.COLOR_RGB2GRAY, dst=grey[top : top + step])
        reduce_rows(part, factor, preview[top // factor :])
        if colour is not None:
            colour[top : top + step] = np.atleast_3d(part)
    return grey, preview, colour


def _on_white(image: Image.Image) -> np.ndarray:
    is_grey = image.mode in ("1", "L", "LA")
    if image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    if image.mode == "LAB":
        return np.asarray(image.getchannel("L"))
    mode = "L" if is_grey else "RGB"
    return np.asarray(image if image.mode == mode else image.convert(mode))
