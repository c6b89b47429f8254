"""The masks, zones and letter boxes that a user gives beside the images."""

import os
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from gpustroke.errors import ImageError, UsageError
from gpustroke.io.names import portable_name
from gpustroke.io.read.formats import PAGE_SUFFIXES
from gpustroke.io.read.reading import read_source
from gpustroke.io.read.transcriptions import read_lines
from gpustroke.io.read.zones import read_zones
from gpustroke.records import Guidance, Scan, TranscribedLine, Zone

_MASK_SUFFIXES = (".png", ".tif", ".tiff", ".bmp")


@dataclass(frozen=True)
class GuidanceFiles:
    """For one page. A folder that was given, and holds no file for the page, is a reason in `missing`."""

    masks: str | None = None
    zones: str | None = None
    boxes: list[list[float]] | None = None
    box_labels: list[str] | None = None
    stamps: dict[str, Any] = field(default_factory=dict)
    missing: str | None = None

    def read(self, scan: Scan) -> Guidance:
        if self.missing:
            raise UsageError(self.missing)
        return Guidance(
            mask=read_mask(self.masks, scan) if self.masks else None,
            zones=read_zones_file(self.zones, scan) if self.zones else None,
            read_lines=partial(read_lines_file, self.zones, scan) if self.zones else tuple,
            boxes=None if self.boxes is None else np.array(self.boxes, float).reshape(-1, 4),
            box_labels=None if self.box_labels is None else np.array(self.box_labels, str),
        )


def find_guidance(page: str, masks: Path | None, zones: Path | None) -> GuidanceFiles:
    """A page's file has its name, with the extension either added or put in place of an image's. `f. 34v` has none."""
    stem = page.rpartition(".")[0] if page.lower().endswith(PAGE_SUFFIXES) else page
    # Exports spell a name so that Windows takes it.
    bases = dict.fromkeys([page, stem, portable_name(page), portable_name(stem)])
    found: dict[str, Any] = {"stamps": {}}
    for kind, folder, suffixes in (("masks", masks, _MASK_SUFFIXES), ("zones", zones, (".xml",))):
        if folder is None:
            continue
        names = (base + ending for base in bases for suffix in suffixes for ending in (suffix, suffix.upper()))
        if path := next(filter(os.path.isfile, (folder / name for name in names)), None):
            found[kind] = str(path)
            found["stamps"][kind] = [path.stat().st_size, path.stat().st_mtime_ns]
        else:
            found["stamps"][kind] = "missing"
            found["missing"] = f"the {kind} folder {folder} has no file for this page, such as {stem}{suffixes[0]}"
    return GuidanceFiles(**found)


def read_zones_file(location: str, scan: Scan) -> tuple[Zone, ...]:
    return read_zones(_zones_content(location), location, scan.grey.shape, scan.dpi, scan.scales)


def read_lines_file(location: str, scan: Scan) -> tuple[TranscribedLine, ...]:
    return read_lines(_zones_content(location), location, scan)


def _zones_content(location: str) -> bytes:
    try:
        return Path(location).read_bytes()
    except OSError as error:
        raise UsageError(f"cannot open the zones file {location}: {error.strerror}") from None


def read_mask(location: str, scan: Scan) -> np.ndarray:
    """Ink is black. A mask for the source's own pixels is stretched or shrunk as the scan was."""
    try:
        grey = read_source(location).grey
    except ImageError as error:
        raise ImageError(f"the mask {location}: {error}") from error
    # A mask of zeros and ones is all black to the eye, and says nothing of which is the ink.
    if grey.max() == 1:
        raise UsageError(f"the mask {location} holds only 0 and 1; save it with black ink (0) on white (255)")
    shape = scan.grey.shape
    if scan.scales != (1, 1) and np.allclose(np.multiply(grey.shape, scan.scales[::-1]), shape, atol=1):
        grey = cv2.resize(grey, shape[::-1], interpolation=cv2.INTER_AREA)
    return checked_mask(grey < 128, shape, location)


def checked_mask(mask: np.ndarray, shape: tuple[int, ...], name: str) -> np.ndarray:
    if mask.shape != shape:
        raise UsageError(f"the mask {name} has the shape {mask.shape}, and its image {shape}")
    return np.ascontiguousarray(mask, bool)
