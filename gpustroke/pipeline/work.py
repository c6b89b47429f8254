"""What the analyses of one page share."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property, partial

import numpy as np

from gpustroke.backend.arrays import Array, to_device, to_host
from gpustroke.config import Settings
from gpustroke.geometry.zones import lies_in_zones
from gpustroke.imaging.components import Components
from gpustroke.imaging.ink import Ink, find_ink, given_ink
from gpustroke.records import Guidance, Scan, Tables, Zone
from gpustroke.strokes.analysis import analyze_strokes
from gpustroke.strokes.letters import describe_formations, describe_letters


@dataclass(frozen=True)
class PageWork:
    """Each step is computed when the first analysis asks for it, and only once."""

    scan: Scan
    settings: Settings
    device: str
    guidance: Guidance = field(default_factory=Guidance)

    def knowing(self, **steps: object) -> "PageWork":
        """Take the results of steps that were computed elsewhere."""
        vars(self).update(steps)
        return self

    @property
    def zones(self) -> tuple[Zone, ...] | None:
        return self.guidance.zones

    @cached_property
    def grey(self) -> Array:
        """On the device."""
        return to_device(self.scan.grey, self.device)

    @cached_property
    def ink(self) -> Ink:
        within = None if self.zones is None else partial(lies_in_zones, zones=self.zones, kind="MainZone")
        if self.guidance.mask is None:
            return find_ink(self.grey, self.settings.ink, within, self.scan)
        return given_ink(self.grey, to_device(self.guidance.mask, self.device), within)

    @cached_property
    def mask(self) -> np.ndarray:
        """The ink, on the host."""
        return to_host(self.ink.mask)

    @cached_property
    def formations(self) -> Components:
        return Components.of(self.ink.mask)

    @cached_property
    def traced(self) -> Tables:
        """The part of `strokes` that is local to each formation, and so can be done in tiles."""
        return analyze_strokes(self.ink, self.settings, self.formations)

    @cached_property
    def strokes(self) -> Tables:
        tables, (boxes, labels) = dict(self.traced), (self.guidance.boxes, self.guidance.box_labels)
        tables["formations"] = tables["formations"] | describe_formations(self.traced, self.mask, self.formations)
        if boxes is not None and labels is not None:
            tables["letters"] = describe_letters(self.traced, self.mask, boxes, labels, self.formations)
        return tables


@dataclass(frozen=True)
class Analysis:
    """`run` gives every one of its tables with all its columns, for a blank page too.

    `sections` are the settings that its results depend on, beside those of the ink.
    """

    run: Callable[[PageWork], Tables]
    sections: tuple[str, ...]
    needs_colour: bool = False
