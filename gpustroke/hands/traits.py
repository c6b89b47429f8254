"""What a palaeographer would note of a hand, and where on the page each trait shows as it usually does."""

from dataclasses import dataclass

import numpy as np

from gpustroke.backend.arrays import Array, to_host
from gpustroke.geometry.angles import turn_between
from gpustroke.hands.pen import Pen
from gpustroke.hands.writing import Writing

EXAMPLE_SHAPE = (10, 4)  # width and height, in sizes
_STRAIGHT, _POINTED = 0.97, 0.7
_SLANT_WINDOWS = (25, 20, 20, 15, 12, 12)  # degrees either way
_WORD_GAP = 2  # sizes
_MOST_ITEMS = 8000


@dataclass(frozen=True)
class Trait:
    """`tolerance` is a change that about one pair in twenty of pages by the same hand exceeds."""

    column: str
    name: str
    unit: str
    tolerance: float
    more: str
    less: str

    def change(self, first: float, second: float) -> float:
        """An angle is that of a line, so 85 and -85 degrees are 10 apart. Ratios differ by their logarithms."""
        if self.unit == "ratio":
            return float(np.log(second / first))
        return turn_between(first, second) if self.unit == "degrees" else second - first

    def finding(self, first: float, second: float) -> str:
        """What is said of the second hand. A pen is steeper only if it leans to the same side of the level."""
        change = self.change(first, second)
        if self.column != "pen_angle":
            return self.more if change > 0 else self.less
        if first * second < 0:
            return f"has its pen turned further {'anticlockwise' if change > 0 else 'clockwise'}"
        return self.more if abs(second) > abs(first) else self.less

    def show(self, value: float, error: float = np.nan) -> str:
        if np.isnan(value):
            return "not measurable"
        if not np.isnan(error):
            return f"{self.show(value)} ± {self.show(error)}"
        return {"degrees": f"{round(value)}°", "share": f"{value:.0%}"}.get(self.unit, f"{value:.2f}")


TRAITS = (
    Trait("slant", "slant", "degrees", 8, "leans more to the right", "leans more to the left"),
    Trait("pen_angle", "pen angle", "degrees", 12, "has a steeper pen angle", "has a flatter pen angle"),
    Trait("shading", "shading", "ratio", 0.3, "has more contrast of thick and thin", "has a more even line"),
    Trait("weight", "stroke width", "script sizes", 0.03, "has heavier strokes", "has lighter strokes"),
    Trait("spacing", "spacing", "script sizes", 0.1, "spaces its strokes more widely", "is more compressed"),
    Trait("straightness", "straightness", "share", 0.06, "has straighter strokes", "has rounder strokes"),
    Trait("pointed_endings", "pointed endings", "share", 0.1, "has more pointed endings", "has blunter endings"),
    Trait("joins", "joins", "share", 0.1, "joins and crosses its strokes more", "lifts the pen more"),
)


@dataclass(frozen=True)
class Reading:
    """A trait's value, and the things on the page that it is read from, each with its own value."""

    value: float
    places: np.ndarray
    values: np.ndarray

    @classmethod
    def mean_of(cls, places: np.ndarray, values: np.ndarray) -> "Reading":
        return cls(float(values.mean()) if len(values) else np.nan, places, values)

    def example(self, size: float) -> tuple[float, float]:
        """The centre of the window, among the well-filled ones, whose mean is nearest to the page's."""
        if np.isnan(self.value):
            return np.nan, np.nan
        columns, rows = (
            (axis.clip(0) / (side * size)).astype(int)
            for axis, side in zip((self.places.real, self.places.imag), EXAMPLE_SHAPE, strict=True)
        )
        windows = rows * (columns.max() + 1) + columns
        counts = np.bincount(windows)
        misses = abs(np.bincount(windows, self.values - self.values.mean())) / np.maximum(counts, 1)
        centre = self.places[windows == np.where(counts >= np.median(counts[windows]), misses, np.inf).argmin()].mean()
        return centre.real, centre.imag


def read_traits(writing: Writing, pen: Pen) -> list[Reading]:
    """In the order of `TRAITS`."""
    outline, short = writing.outline, abs(writing.outline.chords(1))
    # Measured along chords, a stretch is no longer for a ragged edge.
    ways = short + short.take(outline.ahead(2)) + short.take(outline.ahead(-2))
    places, chords, ways = _some(writing.border.places, outline.chords(3).take(writing.kept), ways.take(writing.kept))
    is_straight = abs(chords) > _STRAIGHT * ways
    path, widths = _some(writing.path.places, writing.path.values["width"])
    tips, fullness = _some(writing.endings.places, writing.endings.values["rectangularity"])
    nodes = np.concatenate([to_host(writing.endings.places), to_host(writing.knots.places)])
    return [
        _slant(places[is_straight], chords[is_straight]),
        Reading(pen.angle, pen.places, pen.agreement),
        Reading(pen.shading, pen.places, pen.agreement),
        Reading.mean_of(path, widths / writing.size),
        _spacing(to_host(writing.crossings), writing.size),
        Reading.mean_of(places, is_straight),
        Reading.mean_of(tips, fullness < _POINTED),
        Reading.mean_of(nodes, np.arange(len(nodes)) >= len(writing.endings.places)),
    ]


def _some(*arrays: Array) -> list[np.ndarray]:
    return [to_host(array[:: len(array) // _MOST_ITEMS + 1]) for array in arrays]


def _slant(places: np.ndarray, chords: np.ndarray) -> Reading:
    """The commonest lean of the straight stretches that are nearer upright than level, found by mean shift."""
    leans = np.degrees(np.angle(-(chords**2))) / 2
    near = abs(leans) < 45
    for window in _SLANT_WINDOWS:
        if near.any():
            near = abs(leans - leans[near].mean()) < window
    return Reading.mean_of(places[near], leans[near])


def _spacing(crossings: np.ndarray, size: float) -> Reading:
    """From one stroke to the next along the line, within words."""
    gaps = np.diff(crossings.real) / size
    near = (gaps > 0) & (gaps < _WORD_GAP)
    return Reading.mean_of(crossings[1:][near], gaps[near])
