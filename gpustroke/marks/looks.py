"""What each blot looks like beside the page's print, and what that says of it."""

from dataclasses import dataclass

import numpy as np

from gpustroke.imaging.components import Components
from gpustroke.marks.found import sides
from gpustroke.marks.layout import Layout, colour_of, sharpness_of, stroke_widths
from gpustroke.marks.leaf import Leaf

LONG = 3.0  # letters: no letter is so long, so that tone need not decide
_CAPITAL = 1.7  # letters
# Shares of the print's darkness. Show-through is FAINT, and no stain as narrow as a stroke is _PLAIN.
FAINT, _PLAIN, _TINTED = 0.2, 0.32, 0.35
_PALE_PEAK, _PALE_MEAN = 0.72, 0.5
_FOXED = 0.15  # more blue than green absorbed
_SPECK, _WIDEST = 0.33, 0.75  # letters
# Against the print's sharpness. Only a hand draws a long thin line, so that may be softer.
SHARP, _SHARP_IF_LINE = 0.72, 0.6


@dataclass(frozen=True)
class Looks:
    """For each blot. Lengths are in letters, and `stem`, `peak`, `tone` and `sharpness` against the print's.

    `colour` is over 1 for another ink. `stray` is how far the blot's middle wanders from a straight line,
    and `contrast` is its peak over the leaf's floor.
    """

    width: np.ndarray
    height: np.ndarray
    thickness: np.ndarray
    length: np.ndarray
    stem: np.ndarray
    peak: np.ndarray
    tone: np.ndarray
    sharpness: np.ndarray
    colour: np.ndarray
    yellowness: np.ndarray
    contrast: np.ndarray
    stray: np.ndarray

    @classmethod
    def of(cls, blots: Components, mask: np.ndarray, leaf: Leaf, layout: Layout) -> "Looks":
        stems, (totals, peaks) = stroke_widths(blots, mask), blots.summarize(leaf.darkness)
        colours, (width, height) = colour_of(blots, leaf), sides(blots) / leaf.letter
        return cls(
            width=width,
            height=height,
            thickness=stems / leaf.letter,
            length=blots.areas / stems / leaf.letter,
            stem=stems / layout.stem,
            peak=peaks / leaf.print_level,
            tone=totals / blots.areas / leaf.print_level,
            sharpness=sharpness_of(blots, mask, totals, leaf) / layout.sharpness,
            colour=np.hypot(*(colours - layout.colour).T) / layout.colour_tolerance,
            yellowness=colours[:, 1],
            contrast=peaks / leaf.floor,
            stray=np.sqrt(np.maximum(_minor_variance(blots) - stems**2 / 12, 0)) / leaf.letter,
        )

    @property
    def extent(self) -> np.ndarray:
        return np.maximum(self.width, self.height)

    @property
    def is_pale(self) -> np.ndarray:
        return (self.peak < _PALE_PEAK) | (self.tone < _PALE_MEAN)

    @property
    def is_coloured(self) -> np.ndarray:
        return (self.colour > 1) & (self.tone > _TINTED)

    @property
    def is_tinted(self) -> np.ndarray:
        """Too little to count alone. Dark brown ink differs so from the print where the pen was full."""
        return (self.colour > 0.5) & (self.tone > _TINTED)

    @property
    def is_black(self) -> np.ndarray:
        return ~self.is_pale & ~self.is_coloured

    @property
    def is_long(self) -> np.ndarray:
        """A line or a few lines, as against a tangle of them."""
        return (self.extent > LONG) & (self.length < 3.5 * self.extent)

    @property
    def is_line(self) -> np.ndarray:
        return self.is_long & (self.thickness < 0.08 * self.extent)

    @property
    def is_large(self) -> np.ndarray:
        return np.minimum(self.width, self.height) > _CAPITAL

    @property
    def is_wiry(self) -> np.ndarray:
        """Larger than a capital, and yet thinner than the text's letters."""
        return (self.extent > _CAPITAL) & (self.thickness < 0.1 * self.extent) & (self.stem < 1)

    @property
    def is_sparse(self) -> np.ndarray:
        """Built like a cross, a tick or a short score, or like a capital of a title."""
        is_light = (self.thickness < 0.15 * self.extent) & (self.length < 3.2 * self.extent)
        return is_light & (self.is_large | (self.height > 1.3 * _CAPITAL))

    @property
    def is_word(self) -> np.ndarray:
        return (self.width > LONG) & (self.height > 1) & (self.height < 2.5) & (self.length < 4 * self.width)

    @property
    def is_stroke(self) -> np.ndarray:
        """Not a speck, a blob, or what is left of a spot of foxing."""
        is_soft = self.sharpness < np.where(self.is_long, 0.75, 0.82)
        is_foxing = (self.yellowness > _FOXED) & (self.tone < _TINTED) & is_soft
        return (self.contrast > 1.4) & (self.extent > _SPECK) & (self.thickness < _WIDEST) & ~is_foxing

    @property
    def is_crisp(self) -> np.ndarray:
        """Stains and show-through are softer than print. The faintest must also be taller than its letters."""
        is_drawn_out = self.is_long & (self.length < 2 * self.extent) & (self.length > 20 * self.thickness)
        if_faint = np.where(self.height > 1.8, 0.79, 0.9)
        least = np.select([is_drawn_out | (self.tone > _PLAIN), self.tone < FAINT], [_SHARP_IF_LINE, if_faint], SHARP)
        return (self.sharpness > least) & (self.length > 4 * self.thickness) & (self.contrast > 1.6)


def _minor_variance(blots: Components) -> np.ndarray:
    """The spread of each blot's pixels across its main axis."""
    y, starts, stops = blots.runs.T.astype(float)
    counts, x = stops - starts, (starts + stops - 1) / 2
    x, y = (values - (blots.total(counts * values) / blots.areas)[blots.labels] for values in (x, y))
    xx, yy, xy = (blots.total(counts * v) / blots.areas for v in (x * x + (counts**2 - 1) / 12, y * y, x * y))
    return (xx + yy) / 2 - np.hypot((xx - yy) / 2, xy)
