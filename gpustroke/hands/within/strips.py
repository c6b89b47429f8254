"""A line of writing cut out of its page: straightened, and with its small letters at one height."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from gpustroke.records import Scan

HEIGHT, ROWS = 16, 48  # px: of the small letters in a strip, and of the strip
COARSER = 4  # px of a strip to one of its colours
_HEADING = 4  # letter heights either way, over which a line's direction is taken
_LONGEST = 20_000  # px of a strip, since OpenCV remaps no more


@dataclass(frozen=True)
class Course:
    """`places` are x + iy in the image, along the middle of the small letters, which are `height` px high."""

    places: np.ndarray
    height: float

    @cached_property
    def ways(self) -> np.ndarray:
        """How far along it each place lies."""
        return np.append(0, np.cumsum(abs(np.diff(self.places))))

    @cached_property
    def extent(self) -> tuple[float, float, float, float]:
        """x0, y0, x1, y1 of its places."""
        x, y = self.places.real.tolist(), self.places.imag.tolist()
        return min(x), min(y), max(x), max(y)

    @property
    def length(self) -> float:
        return float(self.ways[-1])

    def grid(self, coarser: int = 1) -> np.ndarray:
        """(rows, columns): where in the image each pixel of the strip lies."""
        step, rows = coarser * self.height / HEIGHT, ROWS // coarser
        columns = int(np.clip(self.length / self.height * HEIGHT, HEIGHT, _LONGEST)) // COARSER * COARSER // coarser
        along = (np.arange(columns) + 0.5) * step
        before, here, after = (
            np.interp(along + way * self.height, self.ways, self.places) for way in (-_HEADING, 0, _HEADING)
        )
        downwards = (1j * step * np.exp(1j * np.angle(after - before))).astype(np.complex64)
        return here.astype(np.complex64) + downwards * np.arange(0.5 - rows / 2, rows / 2, dtype=np.float32)[:, None]

    def box(self) -> np.ndarray:
        """x0, y0, x1, y1, with room for ascenders and descenders."""
        aside = 1j * self.height * np.exp(1j * np.angle(self.places[-1] - self.places[0]))
        corners = np.append(self.places + aside, self.places - aside)
        return np.array([corners.real.min(), corners.imag.min(), corners.real.max(), corners.imag.max()])


@dataclass(frozen=True)
class Strip:
    """`colours` are RGB, and `COARSER` than the `grey`. `is_own` is false where the ink is that of other lines."""

    grey: np.ndarray
    colours: np.ndarray
    height: float
    is_own: np.ndarray | None = None

    @classmethod
    def cut(cls, scan: Scan, course: Course, is_own: np.ndarray | None = None) -> "Strip":
        """`is_own` is an 8-bit mask of the scan's size."""
        grid, step = course.grid(), course.height / HEIGHT
        colours = resampled(scan.preview, course.grid(COARSER), COARSER * step, scan.preview_factor)
        own = None if is_own is None else resampled(is_own, grid, 1) > 0
        return cls(resampled(scan.grey, grid, step), colours, course.height, own)


def resampled(image: np.ndarray, grid: np.ndarray, step: float, factor: int = 1) -> np.ndarray:
    """The image at these places, which are `step` px apart. It is `factor` times smaller than the page."""
    places = (grid + np.complex64(0.5 + 0.5j)) / np.float32(factor)
    left, top = (
        int(np.clip(axis.min() - 2, 0, side - 1))
        for axis, side in ((places.real, image.shape[1]), (places.imag, len(image)))
    )
    crop = image[top : max(int(places.imag.max()), top) + 3, left : max(int(places.real.max()), left) + 3]
    shrink = min(step / factor, *crop.shape[:2])
    if shrink > 1.25:
        crop = cv2.resize(crop, None, fx=1 / shrink, fy=1 / shrink, interpolation=cv2.INTER_AREA)
    else:
        shrink = 1
    places = (places - np.complex64(left + 1j * top)) / np.float32(shrink) - np.complex64(0.5 + 0.5j)
    pairs = places.view(np.float32).reshape(*places.shape, 2)
    return cv2.remap(crop, pairs, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
