"""Picks the main text out of a page's ink, and measures its size, which is the unit of all that follows."""

from dataclasses import dataclass

import numpy as np

from gpustroke.backend.arrays import Array, namespace
from gpustroke.geometry.turning import Turn
from gpustroke.hands.outline import Borders, Outline, as_complex
from gpustroke.hands.stored import PARTS
from gpustroke.records import Columns, Curves, Tables

STEPS_A_SIZE = 10
# Past the first, contours are left out, and a page's patches are no longer quite those of a fragment of it.
_MOST_POINTS, _POINTS_FOR_SIZE, _POINTS_OF_PATH = 160_000, 40_000, 40_000
_DOT, _SMALL_LETTER = 8, 20  # steps round
_TALLEST = 5  # usual heights of a formation
_WORD = 50  # stroke widths
_THINNEST, _LONGEST_WORD, _SLIVER = 0.5, 60, 0.05  # sizes, sizes, and the ratio of the sides
_LEAST_SIZE = 6.0  # px
_CHORD_SHARE = 0.7
_REACHES = np.array([1, 2, 3, 4, 6, 9, 14, 22, 36])  # steps
_RULED_REACH, _RULED_SHARE = 12, 0.97
_LONGEST_STROKE, _CELL, _LEAST_COMPANY = 6, 3, 7  # sizes


@dataclass(frozen=True)
class Items:
    """Things on the page. `parts` says in which of `PARTS` bands of equal writing each lies."""

    places: Array
    parts: Array
    values: Columns


@dataclass(frozen=True)
class Writing:
    """`size` is in px, and `amount` is the length of the letters' outline in sizes.

    `kept` are the points of the `outline` that belong to writing, and `border` are those points. The `path`
    has centreline points with their `direction` and `width`. `crossings` are those of `Borders`.
    """

    size: float
    amount: float
    outline: Outline
    kept: Array
    border: Items
    path: Items
    endings: Items
    knots: Items
    crossings: Array


def find_writing(tables: Tables, turn: Turn, device: str) -> Writing | None:
    """The main text in the tables of the stroke analysis, once `turn` has made its lines level. None without any."""
    is_main = tables["formations"]["role"] == "main"
    if not is_main[tables["strokes"]["formation"]].any():
        return None
    strokes, contours = turn.columns(tables["strokes"]), turn.columns(tables["contours"])
    sides = _sides(contours, len(is_main))
    width = _usual(strokes["width_px"], strokes["length_px"] * is_main[strokes["formation"]])
    lengths = np.bincount(strokes["formation"], strokes["length_px"], len(is_main))
    # A word that has run into a frame or a ruling is many times as tall as the others.
    is_script = is_main & (sides[1] <= _TALLEST * _usual(sides[1], np.minimum(lengths, _WORD * width) * is_main))
    borders = Borders(_select(contours["contour"], is_script[contours["formation"]]), device)
    size = _script_size(borders, _usual(strokes["width_px"], strokes["length_px"] * is_script[strokes["formation"]]))
    outline = borders.walk(size / STEPS_A_SIZE, _DOT, _MOST_POINTS)
    xp, kept = namespace(outline.places), _in_company(outline, _off_rulings(outline))
    if size < _LEAST_SIZE or len(kept) < PARTS:
        return None
    levels = xp.sort(outline.places.imag[kept])[xp.arange(1, PARTS) * len(kept) // PARTS]

    def items(places: Array, **values: Array) -> Items:
        places = xp.asarray(places, np.complex64)
        return Items(places, xp.searchsorted(levels, places.imag), {k: xp.asarray(v) for k, v in values.items()})

    def rows(table: Columns, *names: str) -> Items:
        chosen = is_script[table["formation"]]
        places = turn.points(np.column_stack([table["x"], table["y"]])[chosen])
        return items(as_complex(places), **{name: table[name][chosen] for name in names})

    is_written = is_script[strokes["formation"]] & (strokes["length_px"] < _LONGEST_STROKE * size)
    in_letters = int((outline.counts[kept] >= _SMALL_LETTER).sum())
    return Writing(
        size,
        in_letters / outline.share / STEPS_A_SIZE * _share_in_words(sides[:, is_script], lengths[is_script], size),
        outline,
        kept,
        items(outline.places[kept]),
        items(**_path(strokes["centreline"], is_written, size)),
        rows(tables["endings"], "length_px", "width_px", "rectangularity"),
        rows(tables["knots"]),
        borders.crossings(size),
    )


def _sides(contours: Columns, count: int) -> np.ndarray:
    """(2, formations): the width and height of each."""
    curves, sides = contours["contour"], np.zeros((count, 2), np.float32)
    lows, highs = (extreme.reduceat(curves.points, curves.offsets[:-1]) for extreme in (np.minimum, np.maximum))
    np.maximum.at(sides, contours["formation"], highs - lows)
    return sides.T


def _usual(values: np.ndarray, weights: np.ndarray) -> float:
    return float(np.quantile(values, 0.5, weights=weights + 1e-9, method="inverted_cdf"))


def _share_in_words(sides: np.ndarray, lengths: np.ndarray, size: float) -> float:
    """Of the formations' length. The pieces of a faint ruling are slivers, and a tendril is longer than any word."""
    is_sliver = sides.min(axis=0) < np.maximum(_THINNEST * size, _SLIVER * sides.max(axis=0))
    return np.minimum(lengths, _LONGEST_WORD * size)[~is_sliver].sum() / max(lengths.sum(), 1)


def _select(curves: Curves, chosen: np.ndarray) -> Curves:
    return Curves.from_counts(curves.points.compress(np.repeat(chosen, curves.counts), axis=0), curves.counts[chosen])


def _script_size(borders: Borders, stroke_width: float) -> float:
    """The length of outline whose ends lie, on average, 0.7 of that length apart: about a small letter's height.

    Unlike the stroke width, it depends little on the pen, the blur and the threshold. The first round only
    sets the step of the second.
    """
    size = 5 * max(stroke_width, 1)
    for _ in range(2):
        outline = borders.walk(size / STEPS_A_SIZE, _SMALL_LETTER, _POINTS_FOR_SIZE)
        kept, arcs = _off_rulings(outline), 2 * _REACHES * outline.step
        if not len(kept):
            break
        shares = np.array([float(abs(outline.chords(reach))[kept].mean()) for reach in _REACHES.tolist()]) / arcs
        size = float(np.exp(np.interp(-_CHORD_SHARE, -np.minimum.accumulate(shares), np.log(arcs))))
    return size


def _off_rulings(outline: Outline) -> Array:
    """The points that are on no stretch too long and straight for a letter."""
    is_ruled = abs(outline.chords(_RULED_REACH)) > _RULED_SHARE * 2 * _RULED_REACH * outline.step
    is_ruled |= is_ruled.take(outline.ahead(_RULED_REACH - 2)) | is_ruled.take(outline.ahead(2 - _RULED_REACH))
    return namespace(is_ruled).flatnonzero(~is_ruled)


def _in_company(outline: Outline, kept: Array) -> Array:
    """Those points that have some letters' worth of outline in the 3 x 3 cells round them. Specks lie scattered."""
    if not len(kept):
        return kept
    xp, places = namespace(kept), outline.places[kept] / np.float32(_CELL * STEPS_A_SIZE * outline.step)
    x, y = (axis.astype(np.int64) + 1 for axis in (places.real, places.imag))
    width, height = int(x.max()) + 2, int(y.max()) + 2
    counts = xp.bincount(y * width + x, minlength=width * height).reshape(height, width)
    for _ in range(2):
        counts = (counts[:-2] + counts[1:-1] + counts[2:]).T
    return kept[counts[y - 1, x - 1] >= _LEAST_COMPANY * STEPS_A_SIZE * outline.share]


def _path(lines: Curves, chosen: np.ndarray, size: float) -> dict[str, np.ndarray]:
    reach = max(1, round(size / STEPS_A_SIZE))
    middles = np.arange(reach, len(lines.points) - reach, len(lines.points) // _POINTS_OF_PATH + 1)
    strokes = lines.curve_of_point[middles - reach]
    middles = middles[(strokes == lines.curve_of_point[middles + reach]) & chosen[strokes]]
    before, here, after = (lines.points.take(middles + shift, axis=0) for shift in (-reach, 0, reach))
    return {"places": as_complex(here), "direction": as_complex(after - before), "width": np.maximum(here[:, 2], 0.3)}
