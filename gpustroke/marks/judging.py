"""Which of the things that the network points to are a reader's, and which belong to the book."""

import numpy as np
from numpy.polynomial import Polynomial

from gpustroke.layout.classes import GROUND, INITIAL, LABEL, NOTE, PICTURE, STAMP, TEXT
from gpustroke.marks.found import Found
from gpustroke.marks.leaf import Leaf, redness

# Of 255, by the layout's class: how sure the network must be. In a note, the two bear each other out.
_LEAST_CHANCES = {GROUND: 235, TEXT: 235, NOTE: 190, LABEL: 235, INITIAL: 250, PICTURE: 250, STAMP: 256}
_LEAST_IF_FREEHAND, _WAVERING = 200, 0.03  # for an underline that strays by so many letters, as no rule does
_CERTAIN = 250
_PALE = 0.55  # of the print's darkness
_LONG = 3.5  # letters
_CAPITAL, _LABEL = 1.7, 2.5  # letters: a smaller blot as dark as the print is a page number or a signature
_AROUND, _ALONE = 2, 0.4  # letters, and the mark's share of what is as dark there
_TEXT_ABOVE = 1.5  # letters
_LEAST_UNDER_TEXT = 0.2  # of an underline
_RUBRIC, _RUBRIC_LENGTH = 0.25, 6  # how much more blue than red it absorbs, and letters
_STRAIGHT = 0.12  # letters by which a piece of a rule or an edge strays
_RULED = 0.002  # of its length: how far a whole rule strays
_LONG_RULE = 0.4  # of the leaf's side
_BEYOND = 4  # letters past a line's end


def is_readers(mark: Found, chances: np.ndarray, leaf: Leaf) -> bool:
    """`chances` are those of the network for this sort of mark."""
    x, y = mark.pixels
    kind = int(np.bincount(leaf.look_up(leaf.classes, x, y)).argmax()) if leaf.has_print else GROUND
    if kind in (INITIAL, PICTURE, STAMP) and _is_certain(mark, chances, leaf) and _stands_alone(mark, leaf):
        kind = GROUND
    is_freehand = mark.is_underline and kind == TEXT and _axis(x, y)[-1] > _WAVERING * leaf.letter
    if _chance(mark, chances, leaf) < (_LEAST_IF_FREEHAND if is_freehand else _LEAST_CHANCES[kind]):
        return False
    if _is_ruled(mark, _is_certain(mark, chances, leaf) and _redness(mark, leaf) < _RUBRIC, leaf):
        return False
    if mark.is_underline:
        return _is_under_text(mark, leaf) and not _is_rubric(mark, leaf)
    is_small = max(mark.mask.shape) < (_LABEL if kind == LABEL else _CAPITAL) * leaf.letter
    if kind in (INITIAL, PICTURE):
        return _is_graphite(mark, leaf)
    is_word = kind == NOTE and mark.mask.shape[1] > leaf.letter
    return is_word or not is_small or _is_pale(mark, leaf)


def is_pencil_line(mark: Found, chances: np.ndarray, leaf: Leaf) -> bool:
    """Beyond doubt, so that it is a reader's even among handwriting. A rubricator's flourishes are pale too."""
    short, long = sorted(mark.mask.shape)
    is_line = long > max(_LONG * leaf.letter, 3 * short)
    return is_line and _is_graphite(mark, leaf) and _chance(mark, chances, leaf) >= _CERTAIN


def _chance(mark: Found, chances: np.ndarray, leaf: Leaf) -> float:
    return float(np.quantile(leaf.look_up(chances, *mark.pixels), 0.8))


def _is_certain(mark: Found, chances: np.ndarray, leaf: Leaf) -> bool:
    return bool(np.median(leaf.look_up(chances, *mark.pixels)) >= _CERTAIN)


def _stands_alone(mark: Found, leaf: Leaf) -> bool:
    """Whether it is most of what is drawn around it, the text aside. The layout may take a lone line for a tendril."""
    reach = leaf.pixels(_AROUND)
    around = tuple(
        slice(max(span.start - reach, 0), min(span.stop + reach, side))
        for span, side in zip(mark.window, leaf.darkness.shape, strict=True)
    )
    rows, columns = np.ogrid[around]
    level = np.median(leaf.darkness[mark.window][mark.mask])
    is_drawn = (leaf.darkness[around] >= level) & (leaf.look_up(leaf.classes, columns, rows) != TEXT)
    return bool(mark.mask.sum() / 2 > _ALONE * is_drawn.sum())


def _is_pale(mark: Found, leaf: Leaf) -> bool:
    return bool(np.median(leaf.darkness[mark.window][mark.mask]) < _PALE * leaf.print_level)


def _is_graphite(mark: Found, leaf: Leaf) -> bool:
    return _is_pale(mark, leaf) and abs(_redness(mark, leaf)) < _RUBRIC


def _redness(mark: Found, leaf: Leaf) -> float:
    return float(redness(*(channel[mark.window][mark.mask].mean() for channel in leaf.channels)))


def _is_rubric(mark: Found, leaf: Leaf) -> bool:
    """The bar of a painted paragraph sign runs under a word of the line above."""
    return mark.mask.shape[1] < _RUBRIC_LENGTH * leaf.letter and _redness(mark, leaf) > _RUBRIC


def _is_under_text(mark: Found, leaf: Leaf) -> bool:
    """An underline has words standing on it, which the edge of a leaf has not."""
    x, y = mark.pixels
    above = (y - np.arange(leaf.pixels(0.4), leaf.pixels(_TEXT_ABOVE))[:, None]).clip(0)
    is_text = np.isin(leaf.look_up(leaf.classes, x, above), (TEXT, NOTE, LABEL))
    return bool((is_text & (leaf.darkness[above, x] > leaf.print_level / 2)).any(axis=0).mean() > _LEAST_UNDER_TEXT)


def _is_ruled(mark: Found, is_certain: bool, leaf: Leaf) -> bool:
    """Straighter for longer than a free hand keeps, or a straight piece of a line that goes on.

    The network sees too little of a page to know either. A line of which it is certain may lie on such an edge.
    """
    is_upright = len(mark.mask) > mark.mask.shape[1]
    along, across = mark.pixels[::-1] if is_upright else mark.pixels
    darkness = leaf.darkness if is_upright else leaf.darkness.T
    length = np.ptp(along)
    if length < max(_LONG * leaf.letter, 4 * np.ptp(across)):
        return False
    places, axis, stray = _axis(along, across)
    if not mark.is_underline and length > max(_LONG_RULE * len(darkness), 20 * leaf.letter):
        return bool(stray < _RULED * length)
    if is_certain or stray > _STRAIGHT * leaf.letter:
        return False
    steps = np.arange(leaf.pixels(0.5), leaf.pixels(_BEYOND))
    level = np.median(_darkest_near(darkness, places, axis(places), leaf))
    beyond = (ahead[(ahead >= 0) & (ahead < len(darkness))] for ahead in (places[0] - steps, places[-1] + steps))
    return any(
        np.quantile(_darkest_near(darkness, ahead, axis(ahead), leaf), 0.15) > max(0.3 * level, 0.7 * leaf.floor)
        for ahead in beyond
        if len(ahead) == len(steps)
    )


def _axis(along: np.ndarray, across: np.ndarray) -> tuple[np.ndarray, Polynomial, float]:
    """The places along a line's pixels, the straight line through its middles, and how far they stray from that."""
    places, owners = np.unique(along, return_inverse=True)
    middles = np.bincount(owners, across) / np.bincount(owners)
    axis = Polynomial.fit(places, middles, min(1, len(places) - 1))
    return places, axis, float(np.median(np.abs(middles - axis(places))))


def _darkest_near(darkness: np.ndarray, rows: np.ndarray, columns: np.ndarray, leaf: Leaf) -> np.ndarray:
    reach = leaf.pixels(0.12)
    near = np.rint(columns).astype(int) + np.arange(-reach, reach + 1)[:, None]
    return darkness[rows, near.clip(0, darkness.shape[1] - 1)].max(axis=0)
