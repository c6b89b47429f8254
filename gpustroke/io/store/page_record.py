"""What a store knows about one page. It is written last, and so is the page's completion mark."""

from dataclasses import dataclass, field
from typing import Any

from gpustroke.io.names import natural_key
from gpustroke.tables import has_finds

RECORD_FILE = "page.json"
ZONES_FILE = "zones.xml"  # the user's own, for the exports to add to
# Raised when the same settings give other results: 1 found the ink and the layout by rules, and 2 by networks.
METHOD = 2
# Each image's array, below the page's folder.
ARRAYS = {"grey": "0", "ink": "labels/ink/0", "preview": "preview/0"}
_IMAGE_FIELDS = ("page", "source", "frame", "frame_count", "stamp", "fingerprint", "digest")


@dataclass
class PageRecord:
    """`stamp` changes with the source file, and each of `inputs` with an option given for this page.

    Where those have changed, hashes tell whether the content has: `fingerprint` is of parts of the file and quick to
    take, `digest` is of this whole page, and `input_digests` are of its mask and its zones file.
    `frame_count` is the number of pages in that file, and 0 for a source that could not be listed.
    `files` has the size of each file, by which a lost or cut one is noticed. `analyses` has, for each
    finished analysis, the rows of its tables, the device and the software versions. `details` is what a
    IIIF manifest says of the page, and `scales` and `served` are as in `Scan`.
    """

    page: str
    source: str
    frame: int
    frame_count: int
    stamp: str
    inputs: dict[str, str] = field(default_factory=dict)
    fingerprint: str | None = None
    digest: str | None = None
    input_digests: dict[str, str] = field(default_factory=dict)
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
    scales: list[float] = field(default_factory=lambda: [1, 1])
    served: dict[str, Any] | None = None

    def unanalyzed(self) -> "PageRecord":
        """The same page, for the present method to start on."""
        place = (self.page, self.source, self.frame, self.frame_count, self.stamp)
        return PageRecord(*place, method=METHOD, details=self.details)

    @property
    def file_size(self) -> int:
        """0 where it is not known."""
        return stamp_size(self.stamp)

    @property
    def order(self) -> tuple[Any, ...]:
        """What pages are sorted by: the natural order of names, but a IIIF book stays whole and in its own order."""
        name, details = natural_key(self.page), self.details
        if "position" in details:
            return natural_key(book_title(self.page)), details["manifest"], details["position"], name
        return (name,)

    @property
    def image(self) -> dict[str, Any]:
        """The fields by which its image is known again."""
        return {key: getattr(self, key) for key in _IMAGE_FIELDS}

    @property
    def has_results(self) -> bool:
        """A page that failed keeps its earlier results, but they are not those of its present source."""
        return bool(self.analyses) and self.status != "failed"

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


def stamp_size(stamp: str) -> int:
    size, dash, _ = stamp.partition("-")
    return int(size) if dash else 0


def book_title(page: str) -> str:
    """Of a IIIF canvas. Version 0.1 put a hash in front of a name that was taken."""
    return page.rpartition("/")[0].rpartition("/")[2]
