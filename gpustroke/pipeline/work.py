"""What the analyses of one page share."""

from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from pkgutil import resolve_name

import numpy as np

from gpustroke.backend.arrays import Array, namespace, to_device
from gpustroke.config import Settings
from gpustroke.errors import UsageError
from gpustroke.geometry.courses import quarter_turns_of
from gpustroke.geometry.turning import Turn
from gpustroke.geometry.zones import lies_in_zones
from gpustroke.imaging.bits import mask_on_host
from gpustroke.imaging.components import Components
from gpustroke.imaging.ink import Ink, Within, find_ink, given_ink
from gpustroke.imaging.negatives import inverted, is_negative
from gpustroke.layout.maps import PageMaps, map_page
from gpustroke.layout.page_layout import Layout, lay_out
from gpustroke.pipeline.rounding import rounded
from gpustroke.records import Columns, Guidance, Scan, Tables, TranscribedLine, Zone
from gpustroke.strokes.analysis import analyze_strokes
from gpustroke.strokes.letters.upright import UprightPage
from gpustroke.tables import declared_tables
from gpustroke.tables.declarations import Analysis, millimetre_column

_MM_AN_INCH = 25.4


@dataclass(frozen=True)
class PageWork:
    """Each step is computed when the first analysis asks for it, and only once."""

    original: Scan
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
    def lines(self) -> tuple[TranscribedLine, ...]:
        return self.guidance.read_lines()

    @cached_property
    def is_negative(self) -> bool:
        # An initial that is cut out may well be white on black.
        return not self.settings.initials.whole_image and is_negative(self.original.grey)

    @cached_property
    def scan(self) -> Scan:
        """The positive, which every analysis reads. `original` is what is stored and shown."""
        return inverted(self.original) if self.is_negative else self.original

    @cached_property
    def grey(self) -> Array:
        """On the device."""
        return to_device(self.scan.grey, self.device)

    @cached_property
    def ink(self) -> Ink:
        if self.guidance.mask is not None:
            return given_ink(self.grey, to_device(self.guidance.mask, self.device), self._within_main_zones(0))
        # The network's answer depends on the turn: on its side, one page lost a fifth of its endings.
        is_learnt = self.settings.ink.method == "adaptive"
        turns, has_text = (self.maps.quarter_turns, self.maps.has_text) if is_learnt else (0, False)
        ink = find_ink(_turned(self.grey, -turns), self.settings.ink, self._within_main_zones(turns), has_text)
        return replace(ink, mask=_turned(ink.mask, turns), darkness=_turned(ink.darkness, turns))

    def _within_main_zones(self, quarter_turns: int) -> Within | None:
        """For the page once it is turned upright from so many quarters."""
        if self.zones is None:
            return None
        turn = Turn.levelling(90 * quarter_turns, self.scan.grey.shape)
        zones = tuple(Zone(zone.kind, turn.points(zone.polygon)) for zone in self.zones)
        return partial(lies_in_zones, zones=zones, kind="MainZone")

    @cached_property
    def mask(self) -> np.ndarray:
        """The ink, on the host."""
        return mask_on_host(self.ink.mask)

    @cached_property
    def components(self) -> Components:
        """Of the ink, on the device."""
        return Components.of(self.ink.mask)

    @cached_property
    def formations(self) -> Components:
        """The same, on the host."""
        return self.components.on_host()

    @cached_property
    def maps(self) -> PageMaps:
        """The part of `layout` that needs no ink."""
        return map_page(self.scan, self.device, self._given_turns())

    def _given_turns(self) -> int | None:
        """A transcription is surer of which way is up than the network, which takes some cursives for reversed."""
        try:
            return quarter_turns_of(self.lines, self.scan.grey.shape)
        except UsageError:  # A faulty line stops only the analysis that needs the lines.
            return None

    @cached_property
    def layout(self) -> Layout:
        return lay_out(self.maps, self.formations, self.zones)

    @cached_property
    def traced(self) -> Tables:
        """The part of `strokes` that is local to each formation, and so can be done in tiles."""
        return analyze_strokes(self.ink, self.settings, self.components)

    @cached_property
    def upright(self) -> UprightPage:
        return UprightPage.of(self.traced, self.mask, self.components, self.layout.quarter_turns)

    @cached_property
    def strokes(self) -> Tables:
        tables = self.layout.with_roles(self.traced)
        boxes, labels = self.guidance.boxes, self.guidance.box_labels
        tables["formations"] = tables["formations"] | self.upright.describe_formations()
        if boxes is not None and labels is not None:
            tables["letters"] = self.upright.describe_letters(boxes, labels)
        return tables


def _turned(image: Array, quarters: int) -> Array:
    xp = namespace(image)
    return xp.ascontiguousarray(xp.rot90(image, quarters)) if quarters else image


def run_analysis(analysis: Analysis, work: PageWork) -> Tables:
    return as_stored(resolve_name(analysis.run)(work), work.scan.dpi)


def as_stored(tables: Tables, dpi: float | None) -> Tables:
    return {name: _with_millimetres(rounded(each, declared_tables()[name]), dpi) for name, each in tables.items()}


def _with_millimetres(columns: Columns, dpi: float | None) -> Columns:
    """Follow each column in px with one in mm, which is empty where the resolution is unknown."""
    scale = np.float32(_MM_AN_INCH / dpi if dpi else np.nan)
    result = {}
    for name, column in columns.items():
        result[name] = column
        if twin := millimetre_column(name):
            twin_name, unit = twin
            result[twin_name] = column.astype(np.float32) * (scale if unit == "mm" else scale**2)
    return result
