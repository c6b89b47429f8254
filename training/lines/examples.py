"""The lines of the sample pages, as they are and as a worse scan would show them."""

import zlib
from dataclasses import dataclass, fields, replace
from pathlib import Path

import cv2
import numpy as np

from gpustroke import load_settings
from gpustroke.hands.within.reading import Reading, read_strip
from gpustroke.hands.within.strips import Strip
from gpustroke.io.read.reading import read_source
from gpustroke.pipeline.hands import line_courses
from gpustroke.pipeline.work import PageWork

SETS = ("blocks", "medieval", "icdar2013", "arabic-modern", "arabic-manuscripts")


@dataclass(frozen=True)
class Examples:
    """A row for each line, in the order of its page. `worn` are the `features` of its degraded copy."""

    pages: np.ndarray
    features: np.ndarray
    worn: np.ndarray
    writing: np.ndarray
    ink: np.ndarray

    @property
    def hands(self) -> np.ndarray:
        return np.array([page.rpartition("/")[0] for page in self.pages])

    @property
    def sets(self) -> np.ndarray:
        return np.array([page.partition("/")[0] for page in self.pages])

    def only(self, chosen: np.ndarray) -> "Examples":
        return Examples(*(getattr(self, field.name)[chosen] for field in fields(self)))

    @classmethod
    def of(cls, strips: list[tuple[str, Strip]]) -> "Examples":
        random = np.random.default_rng(0)
        readings: list[Reading] = [read_strip(strip) for _, strip in strips]
        return cls(
            np.array([page for page, _ in strips]),
            np.stack([reading.features for reading in readings]),
            np.stack([read_strip(_worn(strip, random)).features for _, strip in strips]),
            np.array([reading.writing for reading in readings]),
            np.stack([reading.ink for reading in readings]),
        )


def is_held_out(hand: str) -> bool:
    """About half of the whole manuscripts, and a quarter of the other hands, are never fitted on."""
    return zlib.crc32(hand.encode()) % (2 if hand.startswith("medieval/") else 4) == 0


def sample_pages(folder: Path, name: str) -> list[Path]:
    return sorted(path for path in (folder / name).glob("*/*") if path.suffix != ".xml")


def gather(folder: Path) -> Examples:
    strips = []
    for path in (path for name in SETS for path in sample_pages(folder, name)):
        page = path.relative_to(folder)
        if not is_held_out(page.parent.as_posix()):
            work = PageWork(read_source(str(path)), load_settings(), "cpu")
            strips += [(page.as_posix(), Strip.cut(work.scan, course)) for course in line_courses(work)]
    return Examples.of(strips)


def _worn(strip: Strip, random: np.random.Generator) -> Strip:
    """Blurred, faded and grainy, as the lines of one page are by different amounts."""
    grey = cv2.GaussianBlur(strip.grey.astype(np.float32), (0, 0), random.uniform(0.3, 1.4))
    grey = 200 - (grey.max() - grey) / max(np.ptp(grey), 1) * random.uniform(40, 140)
    grey += cv2.GaussianBlur(random.standard_normal(grey.shape, np.float32), (0, 0), 0.8) * random.uniform(3, 10)
    return replace(strip, grey=grey.clip(0, 255).astype(np.uint8))
