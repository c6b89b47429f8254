"""An image to learn from, and the file that keeps all of them between runs."""

import json
import zipfile
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import cv2
import numpy as np

from training.zones.books import GLOSSED

UNKNOWN = 255  # the class of cells that teach nothing
GLOSS = 254  # in place of a class, for writing between the lines of the main text
HANDWRITING, PRINT = range(2)
_QUALITY = 70


@dataclass
class Source:
    """`shelf` is the sort of material. `zones` are classes with (n, 2) polygons, and all else has the class `rest`."""

    shelf: str
    book: str
    encoded: bytes
    zones: list[tuple[int, np.ndarray]] = field(default_factory=list)
    script: int = UNKNOWN
    rest: int = 0
    pitch: float = 0.0  # px between lines, if known
    has_all_initials: bool = True

    @property
    def has_all_glosses(self) -> bool:
        return self.shelf == "glossed" or self.book not in GLOSSED

    @cached_property
    def image(self) -> np.ndarray:
        """RGB."""
        return cv2.imdecode(np.frombuffer(self.encoded, np.uint8), cv2.IMREAD_COLOR)[..., ::-1].copy()

    @cached_property
    def halved(self) -> np.ndarray:
        return cv2.resize(self.image, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)

    @cached_property
    def paper(self) -> np.ndarray:
        """The colour of the ground, from the middle of the image."""
        height, width = self.image.shape[:2]
        middle = self.image[height // 6 : height - height // 6 : 4, width // 6 : width - width // 6 : 4]
        return np.percentile(middle.reshape(-1, 3), 75, axis=0).astype(np.float32).clip(30)


def encoded(image: np.ndarray) -> bytes:
    """Of a grey or RGB image."""
    pixels = image[..., ::-1] if image.ndim == 3 else image
    return cv2.imencode(".webp", pixels, [cv2.IMWRITE_WEBP_QUALITY, _QUALITY])[1].tobytes()


def rectangle(x0: float, y0: float, x1: float, y1: float) -> np.ndarray:
    return np.array([(x0, y0), (x1, y0), (x1, y1), (x0, y1)], float)


def box_of(polygon: np.ndarray) -> np.ndarray:
    return np.concatenate([polygon.min(axis=0), polygon.max(axis=0)])


def write_pack(sources: Iterable[Source], path: Path) -> None:
    with zipfile.ZipFile(path, "w") as pack:
        entries = []
        for number, source in enumerate(sources):
            pack.writestr(str(number), source.encoded)
            entry = {name: getattr(source, name) for name in Source.__dataclass_fields__ if name != "encoded"}
            entries.append(entry | {"zones": [(kind, polygon.round(1).tolist()) for kind, polygon in source.zones]})
        pack.writestr("sources.json", json.dumps(entries), zipfile.ZIP_DEFLATED)


def read_pack(path: Path) -> list[Source]:
    with zipfile.ZipFile(path) as pack:
        sources = []
        for number, entry in enumerate(json.loads(pack.read("sources.json"))):
            zones = [(kind, np.array(polygon, float)) for kind, polygon in entry.pop("zones")]
            sources.append(Source(encoded=pack.read(str(number)), zones=zones, **entry))
    return sources
