"""One analyzed page, in memory."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import cv2
import numpy as np

from gpustroke.geometry.regions import stroke_regions
from gpustroke.pictures.overlay import stroke_overlay
from gpustroke.records import Scan, Tables, flat_columns
from gpustroke.strokes.features import landmarks

if TYPE_CHECKING:
    import pandas as pd

_NOTEBOOK_SIDE = 1600


@dataclass(frozen=True, repr=False)
class Page:
    """The image, its ink as a boolean mask, and the tables: `page.endings`, `page.strokes` and so on."""

    name: str
    scan: Scan
    ink: np.ndarray
    tables: Tables

    def table(self, name: str) -> "pd.DataFrame":
        import pandas as pd

        frame = pd.DataFrame(flat_columns(self.tables[name]))
        frame.insert(0, "page", self.name)
        return frame

    def __getattr__(self, name: str) -> "pd.DataFrame":
        if name not in self.__dict__.get("tables", ()):
            raise AttributeError(f"This page has no table or attribute {name!r}.")
        return self.table(name)

    @property
    def status(self) -> str:
        return "done" if self.ink.any() else "blank"

    @property
    def grey(self) -> np.ndarray:
        """The grey image or, where the store left it out, the preview enlarged to its size."""
        if self.scan.grey is not None:
            return self.scan.grey
        factor, (height, width) = self.scan.preview_factor, self.ink.shape
        small = cv2.cvtColor(self.scan.preview, cv2.COLOR_RGB2GRAY)
        return cv2.resize(small, None, fx=factor, fy=factor)[:height, :width]

    @cached_property
    def regions(self) -> np.ndarray:
        """For each pixel, the number of the static stroke that it belongs to, or -1."""
        strokes = self.tables["strokes"]
        return stroke_regions(self.ink, strokes["centreline"], strokes["formation"])

    @property
    def landmarks(self) -> np.ndarray:
        """(endings, 65, 2), in stroke widths, with the cut along x and the tip towards +y."""
        return landmarks(self.tables["endings"]["outline"], self.tables["endings"]["width_px"])

    def overlay(self) -> np.ndarray:
        """An RGB picture of the results, at full size."""
        return stroke_overlay(self.grey, self.regions, self.tables)

    def __repr__(self) -> str:
        counts = (f"{len(next(iter(columns.values())))} {name}" for name, columns in self.tables.items())
        return f"<Page {self.name}: {', '.join(counts)}>"

    def _repr_png_(self) -> bytes:
        scale = min(1, _NOTEBOOK_SIDE / max(self.ink.shape))
        size = [max(1, round(side * scale)) for side in self.ink.shape[::-1]]
        picture = cv2.resize(self.overlay(), size, interpolation=cv2.INTER_AREA)
        return cv2.imencode(".png", picture[..., ::-1])[1].tobytes()
