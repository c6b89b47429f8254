"""What a run is asked to do, and what that means for one page."""

import hashlib
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from gpustroke.config import Settings
from gpustroke.io.read.guidance import GuidanceFiles
from gpustroke.io.store.page_record import PageRecord


@dataclass(frozen=True)
class Request:
    """With `repair`, a page whose files are damaged is done again; with `upgrade`, one of an earlier method."""

    store: str
    analyses: tuple[str, ...]
    settings: Settings
    device: str
    dpi: float | None = None
    band: int | None = None
    masks: Path | None = None
    zones: Path | None = None
    boxes: Path | None = None
    repair: bool = False
    upgrade: bool = False


@dataclass(frozen=True)
class Job:
    """`record` is the page as far as it is done, and `analyses` are those still to do.

    `key` is unique to this page in this run. A page that `is_redone` keeps its results until the new ones are whole.
    """

    key: str
    request: Request
    record: PageRecord
    analyses: tuple[str, ...]
    guidance: GuidanceFiles
    is_redone: bool = False


def input_digests(guidance: GuidanceFiles) -> dict[str, str]:
    """Of the page's mask and zones file, as far as they can be read."""
    digests = {}
    for option, path in (("masks", guidance.masks), ("zones", guidance.zones)):
        if path:
            with suppress(OSError):
                digests[option] = hashlib.sha256(Path(path).read_bytes()).hexdigest()[:24]
    return digests
