"""Finds the marks that stand free of the print: lines, brackets, crosses and notes."""

from dataclasses import dataclass

import cv2
import numpy as np

from gpustroke.backend import filters
from gpustroke.imaging.components import Components
from gpustroke.marks.found import Found, cut_out, mean_over, painted, sides
from gpustroke.marks.layout import Layout, colour_of, sharpness_of, stroke_widths
from gpustroke.marks.leaf import Leaf

_HALF = 0.45  # of the darkest pixel nearby: where a stroke ends
_PALE_PEAK, _PALE_MEAN = 0.72, 0.5  # of the print's darkness
_FOXED = 0.15  # more blue than green absorbed
_LONG = 3.0  # letters: no letter is so long, so that tone need not decide
_WIDEST = 0.75  # letters
# Against the print's sharpness. Only a pencil draws a long thin line, so that may be softer.
_SHARP, _SHARP_IF_LONG = 0.72, 0.6
_FAINT = 0.2  # of the print's darkness: as pale as what shows through the leaf
_PLAIN = 0.32  # and darker than any stain that is as narrow as a stroke
_RULED = 0.004  # of its length: how far a rule or a fold strays from a straight line


@dataclass(frozen=True)
class _Looks:
    """For each blot. Lengths are in letters, and `stem`, `peak`, `tone` and `sharpness` against the print's."""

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
    stray: np.ndarray

    @classmethod
    def of(cls, blots: Components, mask: np.ndarray, leaf: Leaf, layout: Layout) -> "_Looks":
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
            sharpness=sharpness_of(blots, mask, leaf) / layout.sharpness,
            colour=np.hypot(*(colours - layout.colour).T) / layout.colour_tolerance,
            yellowness=colours[:, 1],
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
        return (self.colour > 1) & (self.tone > 0.35)

    @property
    def is_black(self) -> np.ndarray:
        return ~self.is_pale & ~self.is_coloured

    @property
    def is_long(self) -> np.ndarray:
        """A line or a few lines, as against a tangle of them."""
        return (self.extent > _LONG) & (self.length < 3.5 * self.extent)


def find_margin_marks(leaf: Leaf, layout: Layout, underlines: np.ndarray) -> list[Found]:
    strokes = _strokes(leaf) & ~(underlines | layout.bed).view(bool)
    blots = Components.of(strokes)
    looks = _Looks.of(blots, strokes, leaf, layout)
    is_stroke, is_furniture = _is_stroke(looks, leaf), _is_furniture(blots, looks, leaf, layout)
    # A short piece beside an edge may be the end of a mark, though it cannot be a mark itself.
    is_stroke &= ~is_furniture | (looks.is_pale & (looks.height > looks.width) & (looks.extent < 3 * _LONG))
    is_sure, is_likely = _differs_from_print(blots, looks, leaf, layout)
    is_sure &= is_stroke & ~is_furniture & (looks.peak * leaf.print_level > 1.6 * leaf.floor) & _is_crisp(looks)
    drawn = painted(blots, is_sure | (is_likely & is_stroke & (looks.sharpness > _SHARP)))
    marks = _gathered(drawn, leaf)
    whole = _Looks.of(marks, drawn, leaf, layout)
    is_mark = (mean_over(marks, painted(blots, is_sure)) > 0.35) & (whole.length > 2)
    is_mark &= whole.length > 25 * whole.thickness**2
    is_mark &= (whole.tone * leaf.print_level > 1.5 * leaf.floor) | whole.is_long
    return cut_out(marks, is_mark)


def _strokes(leaf: Leaf) -> np.ndarray:
    peaks = filters.dilate(leaf.darkness, max(2, leaf.pixels(0.2)))
    return leaf.darkness > filters.look_up(peaks, np.maximum(_HALF * np.arange(256), leaf.floor))


def _minor_variance(blots: Components) -> np.ndarray:
    """The spread of each blot's pixels across its main axis."""
    y, starts, stops = blots.runs.T.astype(float)
    counts, x = stops - starts, (starts + stops - 1) / 2
    x, y = (values - (blots.total(counts * values) / blots.areas)[blots.labels] for values in (x, y))
    xx, yy, xy = (blots.total(counts * v) / blots.areas for v in (x * x + (counts**2 - 1) / 12, y * y, x * y))
    return (xx + yy) / 2 - np.hypot((xx - yy) / 2, xy)


def _is_stroke(looks: _Looks, leaf: Leaf) -> np.ndarray:
    """Not a speck, a blob, or what is left of a spot of foxing."""
    is_foxing = (
        (looks.yellowness > _FOXED) & (looks.tone < 0.35) & (looks.sharpness < np.where(looks.is_long, 0.75, 0.82))
    )
    is_visible = (looks.peak * leaf.print_level > 1.4 * leaf.floor) & (looks.extent > 0.33)
    return is_visible & ~is_foxing & (looks.thickness < _WIDEST)


def _is_crisp(looks: _Looks) -> np.ndarray:
    """Stains and show-through are softer than print. The faintest must also be larger than its letters."""
    is_line = looks.is_long & (looks.length < 2 * looks.extent) & (looks.length > 20 * looks.thickness)
    if_faint = np.where(looks.height > 1.8, 0.79, 0.9)
    least = np.where(is_line | (looks.tone > _PLAIN), _SHARP_IF_LONG, np.where(looks.tone < _FAINT, if_faint, _SHARP))
    return (looks.sharpness > least) & (looks.length > 4 * looks.thickness)


def _is_furniture(blots: Components, looks: _Looks, leaf: Leaf, layout: Layout) -> np.ndarray:
    """What belongs to the book: pictures, rules, frames, folds, and the edges of its leaves."""
    rim = np.ones_like(layout.bed)
    rim[1:-1, 1:-1] = layout.bed[1:-1, 1:-1]
    is_edge = mean_over(blots, cv2.dilate(rim, leaf.window(0.7, 0.7))) > np.where(looks.stray > 0.15, 0.75, 0.4)
    is_edge |= (mean_over(blots, filters.dilate(rim, 1)) > 0) & (looks.extent * leaf.letter > 0.2 * max(blots.shape))
    is_straight = (looks.stray < _RULED * looks.extent) | (looks.stray < 0.03)
    is_very_long = looks.extent * leaf.letter > np.where(looks.is_black, 0.28, 0.5) * max(blots.shape)
    is_rule = is_straight & (is_very_long | ((looks.width > 4 * looks.height) & (looks.width > 1.7)))
    is_rule |= (looks.stray < 0.03) & (looks.extent > 1.7) & (looks.stem < 0.5)
    is_frame = looks.is_black & (np.minimum(looks.width, looks.height) > 6)
    return is_edge | is_rule | is_frame | (mean_over(blots, layout.pictures) > np.where(looks.is_coloured, 0.9, 0.3))


def _differs_from_print(blots: Components, looks: _Looks, leaf: Leaf, layout: Layout) -> tuple[np.ndarray, np.ndarray]:
    """Surely, in tone, colour or build; and enough to be part of a mark beside it. Near the print it takes more.

    The fringe is what sticks out of the type area for a line or two: a long verse, or a note close to the text.
    """
    is_in_block, is_in_area = (mean_over(blots, mask) > 0.5 for mask in (layout.block, layout.type_area))
    is_large = np.minimum(looks.width, looks.height) > 1.7
    is_wiry = (looks.extent > 1.7) & (looks.thickness < 0.1 * looks.extent) & (looks.stem < 1)
    is_line = looks.is_long & (looks.thickness < 0.08 * looks.extent)
    is_tall = is_line & (looks.height > _LONG)
    is_cursive = (looks.width > _LONG) & (looks.height > 1) & (looks.height < 2.5) & (looks.length < 4 * looks.width)
    is_cursive &= not layout.letters_touch
    in_text = (looks.is_coloured & (looks.stem < 0.9)) | (is_tall & ~looks.is_black)
    in_blank = in_text | (looks.is_pale & (looks.tone > _FAINT) & (looks.height > 1.5))
    in_blank |= is_tall & (looks.stray > 0.05) & (looks.height > 1.5 * _LONG) & (looks.length < 1.5 * looks.extent)
    in_fringe = in_blank | is_cursive | ((looks.is_coloured | is_wiry) & is_large)
    in_fringe |= looks.is_coloured & (looks.width > _LONG)
    is_sparse = is_large & (looks.thickness < 0.15 * looks.extent) & (looks.length < 3.2 * looks.extent)
    is_sparse &= _is_beside_text(blots, layout)
    in_fringe |= is_sparse
    in_margin = ~looks.is_black | is_wiry | is_line | is_cursive | is_sparse
    is_sure = np.where(
        is_in_area, np.where(is_in_block, in_text, in_blank), np.where(is_in_block, in_fringe, in_margin)
    )
    is_free = ~is_in_area & ~is_in_block
    is_tinted = (looks.colour > 0.5) & (((looks.stem < 0.95) & (looks.tone > 0.35)) | is_free)
    return is_sure, is_tinted | (looks.is_pale & ~is_in_block) | (is_free & (in_margin | (looks.stem < 0.85)))


def _is_beside_text(blots: Components, layout: Layout) -> np.ndarray:
    """Left or right of the text. Above or below it, a large letter would be a title or a page number."""
    columns = np.flatnonzero(layout.type_area.any(axis=0))
    return (blots.boxes[:, 2] < columns.min(initial=blots.shape[1])) | (blots.boxes[:, 0] > columns.max(initial=0))


def _gathered(drawn: np.ndarray, leaf: Leaf) -> Components:
    """Join the pieces of a broken line, and the letters of a note. Long lines side by side stay apart."""
    pieces = Components.of(drawn.view(bool))
    first_pixels = pieces.runs[:, [1, 0]]
    near = Components.of(cv2.dilate(drawn, leaf.window(0.1, 0.7)).view(bool))
    clumps = _regrouped(pieces, near.label_at(first_pixels))
    width, height = sides(clumps) / leaf.letter
    is_line = (height > _LONG) & (height > 2 * width)
    notes = Components.of(cv2.dilate(painted(clumps, ~is_line), leaf.window(1.3, 0.5)).view(bool))
    labels, is_note = notes.count + clumps.labels, ~is_line[clumps.labels]
    labels[is_note] = notes.label_at(first_pixels[is_note])
    return _regrouped(pieces, labels)


def _regrouped(blots: Components, run_labels: np.ndarray) -> Components:
    used, labels = np.unique(run_labels, return_inverse=True)
    return Components(blots.runs, labels, len(used), blots.shape)
