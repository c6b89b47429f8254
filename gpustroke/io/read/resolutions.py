"""What a file's tags say about the size and the shape of its pixels."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

_LEAST_DPI = 100  # below this, a file's resolution is a placeholder such as 72
# Cameras and their raw converters write 180, 240, 300, 314 or 350. A higher value was set for a copy stand.
_HIGHEST_NOMINAL_DPI = 350
_CAMERA_TAGS = ("FocalLength", "FNumber", "ExposureTime", "LensModel")
_UNITS_AN_INCH = {2: 1, 3: 2.54}  # by ResolutionUnit; 1 gives only the pixels' shape
_SQUARE, _MOST_OBLONG = 1.005, 4.5  # a pixel's sides; a fax has 408 x 98 dpi at the most


@dataclass(frozen=True)
class Resolution:
    """The image has `dpi` once its width and height are multiplied by `stretch`, which makes its pixels square."""

    dpi: float | None = None
    stretch: tuple[float, float] = (1, 1)


def known_dpi(dpi: float) -> float | None:
    return round(dpi, 2) if _LEAST_DPI <= round(dpi, 1) < math.inf else None


def resolution_of(tags: Mapping[str, Any]) -> Resolution:
    """Of the upright image, from tags under the names that TIFF and EXIF give them."""
    across = _number(tags.get("XResolution"))
    down = _number(tags.get("YResolution")) or across
    if tags.get("Orientation") in (5, 6, 7, 8):
        across, down = down, across
    coarser, finer = sorted((across, down))
    if not coarser or finer > _MOST_OBLONG * coarser:
        return Resolution()
    units = _UNITS_AN_INCH.get(tags.get("ResolutionUnit", 2), 0)
    dpi = known_dpi(finer * units)
    is_placeholder = units and not dpi
    is_nominal = dpi and round(dpi) <= _HIGHEST_NOMINAL_DPI and any(tags.get(name) for name in _CAMERA_TAGS)
    if is_placeholder or is_nominal:
        return Resolution()
    return Resolution(dpi) if finer < _SQUARE * coarser else Resolution(dpi, (finer / across, finer / down))


def _number(value: Any) -> float:
    """0 for what is missing or makes no sense. tifffile gives a fraction as a pair."""
    try:
        number = value[0] / value[1] if isinstance(value, tuple) else float(value)
    except (TypeError, ValueError, IndexError, ZeroDivisionError):
        return 0
    return number if 0 < number < math.inf else 0
