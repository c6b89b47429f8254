"""The masks, zones and letter boxes that a user gives beside the images."""

import re
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import Any

import numpy as np

from gpustroke.errors import ImageError, UsageError
from gpustroke.io.read.reading import read_source
from gpustroke.io.read.zones import read_zones
from gpustroke.records import Guidance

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

    def read(self, shape: tuple[int, ...]) -> Guidance:
        if self.missing:
            raise UsageError(self.missing)
        return Guidance(
            mask=read_mask(self.masks, shape) if self.masks else None,
            zones=read_zones(Path(self.zones).read_bytes(), self.zones, shape) if self.zones else None,
            boxes=None if self.boxes is None else np.array(self.boxes, float).reshape(-1, 4),
            box_labels=None if self.box_labels is None else np.array(self.box_labels, str),
        )


def find_guidance(page: str, masks: Path | None, zones: Path | None) -> GuidanceFiles:
    """A page's file has its name, with the extension either added or replaced."""
    found: dict[str, Any] = {"stamps": {}}
    for kind, folder, suffixes in (("masks", masks, _MASK_SUFFIXES), ("zones", zones, (".xml",))):
        if folder is None:
            continue
        stem = page if re.search(r"#\d+$", page) else page.removesuffix(PurePosixPath(page).suffix)
        names = [base + suffix for base in (page, stem) for suffix in suffixes]
        if path := next((folder / name for name in names if (folder / name).is_file()), None):
            found[kind] = str(path)
            found["stamps"][kind] = [path.stat().st_size, path.stat().st_mtime_ns]
        else:
            found["stamps"][kind] = "missing"
            found["missing"] = f"the {kind} folder {folder} has no file for this page, such as {stem}{suffixes[0]}"
    return GuidanceFiles(**found)


def read_mask(location: str, shape: tuple[int, ...]) -> np.ndarray:
    """Ink is black."""
    try:
        grey = read_source(location).grey
    except ImageError as error:
        raise ImageError(f"the mask {location}: {error}") from error
    # A mask of zeros and ones is all black to the eye, and says nothing of which is the ink.
    if grey.max() == 1:
        raise UsageError(f"the mask {location} holds only 0 and 1; save it with black ink (0) on white (255)")
    return checked_mask(grey < 128, shape, location)


def checked_mask(mask: np.ndarray, shape: tuple[int, ...], name: str) -> np.ndarray:
    if mask.shape != shape:
        raise UsageError(f"the mask {name} has the shape {mask.shape}, and its image {shape}")
    return np.ascontiguousarray(mask, bool)
