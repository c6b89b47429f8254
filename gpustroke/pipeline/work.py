"""What the analyses of one page share."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

from gpustroke.backend.arrays import Array, to_device
from gpustroke.config import Settings
from gpustroke.imaging.ink import Ink, find_ink
from gpustroke.records import Scan, Tables, Zone
from gpustroke.strokes.analysis import analyze_strokes


@dataclass(frozen=True)
class PageWork:
    """Each step is computed when the first analysis asks for it, and only once.

    `zones` is None unless the user gave zones for this page.
    """

    scan: Scan
    settings: Settings
    device: str
    zones: tuple[Zone, ...] | None = None

    @cached_property
    def grey(self) -> Array:
        """On the device."""
        return to_device(self.scan.grey, self.device)

    @cached_property
    def ink(self) -> Ink:
        return find_ink(self.grey, self.settings.ink)

    @cached_property
    def strokes(self) -> Tables:
        return analyze_strokes(self.ink, self.settings)


@dataclass(frozen=True)
class Analysis:
    """`run` gives every one of its tables with all its columns, for a blank page too.

    `sections` are the settings that its results depend on, beside those of the ink.
    """

    run: Callable[[PageWork], Tables]
    sections: tuple[str, ...]
    needs_colour: bool = False
