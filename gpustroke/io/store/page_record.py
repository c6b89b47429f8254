"""What a store knows about one page. It is written last, and so is the page's completion mark."""

from dataclasses import dataclass, field
from typing import Any

from gpustroke.tables import has_finds

RECORD_FILE = "page.json"
# Raised when the same settings give other results: 1 found the ink and the layout by rules, and 2 by networks.
METHOD = 2
# Each image's array, below the page's folder.
ARRAYS = {"grey": "0", "ink": "labels/ink/0", "preview": "preview/0"}
PAGE_COLUMNS = {
    "page": "string",
    "source": "string",
    "status": "string",
    "error": "string",
    "width": "int64",
    "height": "int64",
    "dpi": "float64",
    "dpi_source": "string",
    "stroke_width_px": "float64",
    "ink_share": "float64",
    "simulated": "bool",
    "note": "string",
    "method": "int64",
    "folio": "string",
    "canvas": "string",
    "manifest": "string",
    "rights": "string",
    "attribution": "string",
}


@dataclass
class PageRecord:
    """`stamp` changes with the source file, and each of `inputs` with an option given for this page.

    `frame_count` is the number of pages in that file, and 0 for a source that could not be listed.
    `files` has the size of each file, by which a lost or cut one is noticed. `analyses` has, for each
    finished analysis, the rows of its tables, the device and the software versions. `details` is what a
    IIIF manifest says of the page.
    """

    page: str
    source: str
    frame: int
    frame_count: int
    stamp: str
    inputs: dict[str, str] = field(default_factory=dict)
    fingerprint: str | None = None
    status: str = "failed"
    error: str | None = None
    width: int | None = None
    height: int | None = None
    dpi: float | None = None
    dpi_source: str | None = None
    stroke_width_px: float | None = None
    ink_share: float | None = None
    simulated: bool = False
    note: str | None = None
    method: int = 1  # records of the first method do not name it
    preview_factor: int = 1
    files: dict[str, int] = field(default_factory=dict)
    analyses: dict[str, dict[str, Any]] = field(default_factory=dict)
    seconds: dict[str, float] = field(default_factory=dict)
    details: dict[str, Any] = field(default_factory=dict)

    @property
    def file_size(self) -> int:
        """0 where it is not known."""
        size, dash, _ = self.stamp.partition("-")
        return int(size) if dash else 0

    @property
    def outcome(self) -> str:
        """The status that its finished analyses give it."""
        return "done" if self.ink_share or has_finds(self.rows) else "blank"

    @property
    def is_outdated(self) -> bool:
        return bool(self.analyses) and self.method < METHOD

    @property
    def rows(self) -> dict[str, int]:
        return {table: count for analysis in self.analyses.values() for table, count in analysis["rows"].items()}
