"""Follows underlines through the letters that cross them.

A line is a path on which the page is never bare: a thin dark ridge counts for it, a letter says nothing,
and paper counts against it. The feet of a line of print form such ridges too, but paper parts them.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from gpustroke.backend.jit import jit
from gpustroke.marks.found import Found
from gpustroke.marks.layout import Layout, hue
from gpustroke.marks.leaf import Leaf

# What a pixel counts, in tenths of a pixel of clear line.
_RIDGE, _FLANK, _SMUDGE, _PAPER, _TURN = 10, 3, -4, -25, 25
_LASTING = 1.2  # letters
_FAINT = 0.8  # of the floor
_SIDE = 0.3  # letters from a ridge to the paper beside it
_LEAST_EVIDENCE, _GIVE_UP = 1.6, 1.0  # letters of clear line
_SHORTEST = 2.2  # letters
_MOST_BARE = 0.08  # of the length
# A short line must stand clear for more of its length, since the feet of one word may run together.
_LENGTHS, _LEAST_CLEAR, _MOST_UNEVEN = (5, 14), (0.8, 0.35), (0.18, 0.45)
_PALE = 0.65  # of the print's darkness
_RULED = 0.03  # letters by which a printed rule strays from a gentle arc
_ASKEW = 0.025  # radians
_TEXT_ABOVE = 1.5  # letters


@dataclass(frozen=True)
class _Line:
    """A smooth path with a point in each column, and which of them show the line and nothing else.

    `level` is its usual darkness. The last three are shares of its length: without any line, with a letter
    against it, and far from its usual darkness.
    """

    x: np.ndarray
    y: np.ndarray
    is_clear: np.ndarray
    level: float
    width: float
    bare: float
    touched: float
    uneven: float


def find_underlines(leaf: Leaf, layout: Layout) -> tuple[list[Found], np.ndarray]:
    """The underlines, and a mask of the pixels that they account for."""
    lines, marks = np.zeros_like(leaf.darkness), []
    evidence = _evidence(leaf, layout)
    tenths = _RIDGE * leaf.letter
    paths = _trace(cv2.transpose(evidence), int(_LEAST_EVIDENCE * tenths), int(_GIVE_UP * tenths), leaf.pixels(0.4))
    for path in paths:
        line = _measured(path[:, 0], path[:, 1], leaf)
        if line is None or line.bare > _MOST_BARE:
            continue
        is_even = line.uneven < np.interp(len(line.x) / leaf.letter, _LENGTHS, _MOST_UNEVEN)
        if is_even and _is_underline(line, leaf, layout):
            marks.append(_mask_of(line, leaf))
            points = np.column_stack([line.x, np.rint(line.y)]).astype(np.int32)
            cv2.polylines(lines, [points], False, 1, round(line.width) + 3)
    return marks, lines


def _evidence(leaf: Leaf, layout: Layout) -> np.ndarray:
    darkness, side = cv2.blur(leaf.darkness, (3, 1)), max(4, leaf.pixels(_SIDE))
    lasting = cv2.morphologyEx(darkness, cv2.MORPH_OPEN, leaf.window(_LASTING, 0))
    padded = cv2.copyMakeBorder(lasting, side, side, 0, 0, cv2.BORDER_REPLICATE)
    barred = layout.bed | (cv2.dilate(layout.pictures, leaf.window(2, 2)) if layout.pictures.any() else 0)
    return _weigh(darkness, padded, side, barred, int(_FAINT * leaf.floor))


@jit
def _weigh(darkness: np.ndarray, lasting: np.ndarray, side: int, barred: np.ndarray, floor: int) -> np.ndarray:
    """`lasting` is the darkness that goes on for longer than a letter, with `side` more rows above and below."""
    evidence = np.empty(barred.shape, np.int8)
    for y in range(len(barred)):
        for x in range(barred.shape[1]):
            here, above, below = int(lasting[y + side, x]), lasting[y, x], lasting[y + 2 * side, x]
            beside = here - max(floor // 2, here // 3)
            weight = _RIDGE if max(above, below) < beside else _FLANK if min(above, below) < beside else _SMUDGE
            weight = _SMUDGE if here < floor else 0 if darkness[y, x] > 2 * here else weight
            evidence[y, x] = _PAPER if darkness[y, x] < floor or barred[y, x] else weight
    return evidence


@jit
def _best_paths(evidence: np.ndarray, least: int, give_up: int) -> tuple[np.ndarray, np.ndarray]:
    """Each pixel's step back along the best path that ends on it (2 where one starts), and each
    (score, x, y) at which a path is at its best. A path that falls `give_up` below its best is dropped.
    """
    width, height = evidence.shape
    steps, ends = np.empty((width, height), np.int8), [(0, 0, 0)]
    scores, peaks = np.zeros((2, height + 2), np.int32), np.zeros((2, height + 2), np.int32)
    records = np.empty(height, np.int32)
    for x in range(width):
        now, before = x & 1, 1 - (x & 1)
        new = scores[now, 1:], peaks[now, 1:], steps[x], records
        if _advance(evidence[x], scores[before], peaks[before], np.int32(give_up), *new) >= least:
            for y in range(height):
                if records[y] >= least:
                    ends.append((int(records[y]), x, y))
    return steps, np.array(ends[1:] + ends[:1])[:-1]


@jit
def _advance(
    evidence: np.ndarray,
    old_scores: np.ndarray,
    old_peaks: np.ndarray,
    give_up: np.int32,
    scores: np.ndarray,
    peaks: np.ndarray,
    steps: np.ndarray,
    records: np.ndarray,
) -> np.int32:
    """Fill in one column from the last, which has a blank at each end, and return the highest of its `records`:
    the scores of the paths that are at their best. It has no branches and 32 bits, so that it vectorizes.
    """
    zero = top = np.int32(0)
    for y in range(len(evidence)):
        above, best, below = np.int32(old_scores[y] - _TURN), old_scores[y + 1], np.int32(old_scores[y + 2] - _TURN)
        peak_above, peak_here, peak_below = old_peaks[y], old_peaks[y + 1], old_peaks[y + 2]
        from_above, from_below = above > best, below > max(best, above)
        best, step = max(best, above, below), 1 if from_below else -1 if from_above else 0
        highest = peak_below if from_below else peak_above if from_above else peak_here
        score = np.int32(best + evidence[y])
        is_alive = (score > zero) & (score >= np.int32(highest - give_up))
        scores[y], peaks[y] = score if is_alive else zero, max(score, highest) if is_alive else zero
        steps[y] = step if is_alive & (best != zero) else 2
        record = score if score > highest else zero
        records[y], top = record, max(top, record)
    return top


@jit
def _trace(evidence: np.ndarray, least: int, give_up: int, reach: int) -> list[np.ndarray]:
    """(n, 2) paths of x, y, the best first. Each claims the pixels within `reach`, where later ones stop."""
    steps, ends = _best_paths(evidence, least, give_up)
    claimed, paths = np.zeros(evidence.shape, np.bool_), []
    path = np.empty((len(evidence), 2), np.int64)
    for end in np.argsort(-ends[:, 0]):
        x, y, count, score = ends[end, 1], ends[end, 2], 0, 0
        while not claimed[x, y]:
            path[count, 0], path[count, 1] = x, y
            count, score = count + 1, score + evidence[x, y]
            if steps[x, y] == 2:
                break
            x, y = x - 1, y + steps[x, y]
        if score >= least:
            paths.append(path[:count][::-1].copy())
        for x, y in path[:count]:
            claimed[x, max(0, y - reach) : y + reach + 1] = True
    return paths


def _across(image: np.ndarray, x: np.ndarray, y: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    """(offsets, points): the pixels above and below a path."""
    return image[(np.rint(y).astype(int) + offsets[:, None]).clip(0, len(image) - 1), x]


def _measured(x: np.ndarray, y: np.ndarray, leaf: Leaf) -> _Line | None:
    """Centre the path on the ridge where that stands clear, and carry it through the letters.

    None if it is too short, too faint or too seldom clear.
    """
    if len(x) < _SHORTEST * leaf.letter:
        return None
    reach = max(5, leaf.pixels(0.4))
    offsets = np.arange(-reach, reach + 1)
    profiles = _across(leaf.darkness, x, y, offsets).astype(np.float32)
    middle = profiles[reach - 1 : reach + 2].max(axis=0)
    is_in = profiles > middle / 2
    is_in[reach] = True
    ups, downs = (np.logical_and.accumulate(half).sum(axis=0) for half in (is_in[reach::-1], is_in[reach:]))
    widths, is_bounded = ups + downs - 1, (np.maximum(ups, downs) <= reach) & (middle >= leaf.floor)
    if is_bounded.sum() < 3:
        return None
    level, width = float(np.median(middle[is_bounded])), float(np.median(widths[is_bounded]))
    is_clear = is_bounded & (middle < 1.5 * level) & (widths <= 1.5 * width + 1)
    if level < 1.3 * leaf.floor or is_clear.mean() <= np.interp(len(x) / leaf.letter, _LENGTHS, _LEAST_CLEAR):
        return None
    centres = np.interp(x, x[is_clear], (y + (downs - ups) / 2)[is_clear]).astype(np.float32)
    smooth = cv2.GaussianBlur(centres[None], (0, 0), leaf.letter / 2, sigmaY=0.1, borderType=cv2.BORDER_REPLICATE)[0]
    on_line = _across(leaf.darkness, x, smooth, np.arange(-1, 2)).max(axis=0)
    touched = np.mean((widths > 1.5 * width + 2) & (middle >= level))
    bare, uneven = np.mean(on_line < 0.45 * level), np.mean((on_line < 0.65 * level) | (on_line > 1.5 * level))
    return _Line(x, smooth, is_clear, level, width, float(bare), float(touched), float(uneven))


def _is_underline(line: _Line, leaf: Leaf, layout: Layout) -> bool:
    """It has words standing on it, which a rule that shows through has not, and it is no rule."""
    higher = -np.arange(round(line.width), max(leaf.pixels(_TEXT_ABOVE), round(line.width) + 1))
    is_print = _across(leaf.darkness, line.x, line.y, higher) > leaf.print_level / 2
    has_text = (is_print & _across(layout.type_area, line.x, line.y, higher).view(bool)).any(axis=0)
    return has_text.mean() > 0.2 and (_is_other_medium(line, leaf, layout) or _is_freehand(line, leaf, layout))


def _is_other_medium(line: _Line, leaf: Leaf, layout: Layout) -> bool:
    x, y = line.x[line.is_clear], line.y[line.is_clear]
    colour = hue(*(_across(channel, x, y, np.zeros(1, int)).mean() for channel in leaf.channels))
    return line.level < _PALE * leaf.print_level or np.hypot(*(colour - layout.colour)) > 1.5 * layout.colour_tolerance


def _is_freehand(line: _Line, leaf: Leaf, layout: Layout) -> bool:
    """For a line as black as the print. A rule is straight, runs with the text, and touches no letter."""
    if line.is_clear.mean() < 0.7 or len(line.x) < 5 * leaf.letter:
        return False
    x, y = line.x[line.is_clear], line.y[line.is_clear]
    arc = np.polynomial.Polynomial.fit(x, y, 2)
    is_askew = abs(arc.deriv()(x.mean()) - layout.skew) > _ASKEW
    return bool(np.std(y - arc(x)) > _RULED * leaf.letter or is_askew or line.touched > 0.015)


def _mask_of(line: _Line, leaf: Leaf) -> Found:
    offsets = np.arange(-int(line.width), int(line.width) + 1)
    rows = (np.rint(line.y).astype(int) + offsets[:, None]).clip(0, len(leaf.darkness) - 1)
    inside = np.abs(rows - line.y) <= max(line.width / 2, 1)
    return Found.from_pixels(np.broadcast_to(line.x, rows.shape)[inside], rows[inside], is_underline=True)
