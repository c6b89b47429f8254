"""One analyzed page, in memory."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from gpustroke.errors import UsageError
from gpustroke.geometry.regions import stroke_regions
from gpustroke.pictures.overlay import encoded, enlarged, reduced
from gpustroke.pictures.results import draw_results
from gpustroke.records import Columns, Scan, Tables, flat_columns, row_counts
from gpustroke.strokes.features import landmarks
from gpustroke.tables import has_finds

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
        """Give one of the page's tables, without its nested columns.

        Parameters
        ----------
        name : str

        Returns
        -------
        DataFrame
        """
        import pandas as pd

        frame = pd.DataFrame(flat_columns(self._columns(name)))
        frame.insert(0, "page", self.name)
        return frame

    def _columns(self, table: str) -> Columns:
        if table not in self.tables:
            raise UsageError(f"The page has no table {table!r}; it has {', '.join(self.tables)}. Add its analysis.")
        return self.tables[table]

    def __getattr__(self, name: str) -> "pd.DataFrame":
        if name not in self.__dict__.get("tables", ()):
            raise AttributeError(f"This page has no table or attribute {name!r}.")
        return self.table(name)

    @property
    def status(self) -> str:
        return "done" if has_finds(row_counts(self.tables)) or self.ink.any() else "blank"

    @property
    def grey(self) -> np.ndarray:
        """The grey image or, where the store left it out, the preview enlarged to its size."""
        scan = self.scan
        return enlarged(scan.preview, scan.preview_factor, self.ink.shape) if scan.grey is None else scan.grey

    @cached_property
    def regions(self) -> np.ndarray:
        """For each pixel, the number of the static stroke that it belongs to, or -1."""
        strokes = self._columns("strokes")
        return stroke_regions(self.ink, strokes["centreline"], strokes["formation"])

    @property
    def landmarks(self) -> np.ndarray:
        """(endings, 65, 2), in stroke widths, with the cut along x and the tip towards +y."""
        endings = self._columns("endings")
        return landmarks(endings["outline"], endings["width_px"])

    def overlay(self) -> np.ndarray:
        """Draw whichever results the page has.

        Returns
        -------
        (H, W, 3) uint8 array
        """
        return draw_results(self.grey, self.regions if "strokes" in self.tables else None, self.tables)

    def __repr__(self) -> str:
        counts = (f"{count} {name}" for name, count in row_counts(self.tables).items())
        return f"<Page {self.name}: {', '.join(counts)}>"

    def _repr_png_(self) -> bytes:
        return encoded(reduced(self.overlay(), _NOTEBOOK_SIDE), ".png")
