"""Simulated readers, and the marks that they leave on a printed page."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from gpustroke.records import CORNERS
from gpustroke.synthetic.canvas import Sheet, smooth_noise
from gpustroke.synthetic.marks_print import PrintedPage, printed_page

# How much red, green and blue each takes from the light, and how grainy it is.
MEDIA = {
    "pencil": ((0.31, 0.3, 0.28), 0.22),
    "black ink": ((0.74, 0.76, 0.76), 0.03),
    "brown ink": ((0.45, 0.6, 0.72), 0.06),
    "blue ink": ((0.7, 0.58, 0.22), 0.04),
    "red pencil": ((0.08, 0.45, 0.42), 0.2),
}
_STEPS = np.linspace(0, 1, 120)
_FRACTION_BITS = 4


@dataclass(frozen=True)
class Reader:
    """How a line in the margin is drawn: its `bow` and `tremor` as shares of its length, the `tick` at its
    ends in letters, and its `lean` in degrees.
    """

    bow: float
    tick: float
    tremor: float
    lean: float


READERS = {"plain": Reader(0, 0, 0.003, 0), "bracket": Reader(0.05, 0.8, 0.002, 2), "wavy": Reader(0, 0, 0.02, -5)}


def mark_sheets(rng: np.random.Generator, count: int) -> Iterator[Sheet]:
    """`count` pages of each of three books: one marked by each of two readers, and one by both."""
    for book, readers in (("plain", ["plain"]), ("bracket", ["bracket"]), ("both", ["plain", "bracket"])):
        letter = rng.uniform(14, 22)
        for number in range(count):
            yield marked_sheet(f"{book}/{number}.png", printed_page(rng, letter), rng, readers)


def marked_sheet(
    name: str, page: PrintedPage, rng: np.random.Generator, readers: Sequence[str], medium: str = "pencil"
) -> Sheet:
    """Simulate readers' marks down both margins of a page, and an underline.

    Parameters
    ----------
    name : str
        The path of the sheet within its folder.
    page : PrintedPage
        From `printed_page`. It is not changed.
    rng : numpy.random.Generator
    readers : sequence of {"plain", "bracket", "wavy"}
        Each vertical mark is by one of them. Without any, the page stays unmarked.
    medium : {"pencil", "black ink", "brown ink", "blue ink", "red pencil"}

    Returns
    -------
    Sheet
        In RGB. Its mask holds the marks alone, and its truth has the tables `marks` and `labels`.
    """
    light, mask, marks = page.light.copy(), np.zeros(page.light.shape[:2], bool), []
    absorbs, grain = MEDIA[medium]
    for kind, reader, strokes in _planned(page, rng, readers) if readers else ():
        width = page.letter * (rng.uniform(0.18, 0.36) if "pencil" in medium else rng.uniform(0.12, 0.2))
        window, cover = covered(strokes, width, mask.shape)
        pressure = rng.uniform(*((0.6, 1.3) if "pencil" in medium else (0.9, 1.1)))
        density = cover * pressure * (1 + grain * smooth_noise(cover.shape, page.letter / 8, rng)).clip(0)
        light[window] *= (1 - density[..., None] * np.array(absorbs, np.float32)).clip(0)
        mask[window] |= cover > 0.5
        y, x = np.nonzero(cover > 0.5) + np.array([[window[0].start], [window[1].start]])
        marks.append({"kind": kind, "reader": reader, "x0": x.min(), "y0": y.min(), "x1": x.max(), "y1": y.max()})
    light = cv2.GaussianBlur(light, (0, 0), page.letter / 30) + 2 * rng.standard_normal((*mask.shape, 1), np.float32)
    labels = [{"label": m["reader"], **{c: m[c] for c in CORNERS}} for m in marks if m["reader"]]
    return Sheet(name, np.rint(light).clip(0, 255).astype(np.uint8), mask, {"marks": marks, "labels": labels})


def _planned(
    page: PrintedPage, rng: np.random.Generator, readers: Sequence[str]
) -> Iterator[tuple[str, str, list[np.ndarray]]]:
    """Each mark's kind, its reader if it is vertical, and its strokes as complex points."""
    letter, others = page.letter, list(rng.permutation(["symbol", "multi-stroke", "writing"]))
    places = [
        (y, side)
        for y in np.arange(page.baselines[0], page.baselines[-3] - 14 * letter, 17 * letter)
        for side in (1, -1)
    ]
    for number in rng.permutation(len(places)):
        y, side = places[number]
        start = complex((page.left if side > 0 else page.right) - side * rng.uniform(2.8, 3.8) * letter, y)
        length, reader = rng.uniform(7, 13), str(rng.choice(readers))
        kind = str(others.pop()) if len(others) > 1 else "vertical"
        strokes = [margin_line(rng, READERS[reader], length, side)] if kind == "vertical" else figure(rng, kind, length)
        yield kind, reader if kind == "vertical" else "", [start + letter * stroke for stroke in strokes]
    span = (page.right - page.left) * rng.uniform(0.3, 0.7)
    start = complex(
        rng.uniform(page.left, page.right - span), rng.choice(page.baselines) + rng.uniform(0.25, 0.6) * letter
    )
    yield (
        "horizontal",
        "",
        [start + span * _STEPS + 1j * letter * (0.07 * trembling(rng) + rng.normal(0, 0.1) * _STEPS)],
    )


def trembling(rng: np.random.Generator) -> np.ndarray:
    """Of unit spread."""
    waves = np.sin(2 * np.pi * (rng.uniform(1.5, 4, (3, 1)) * _STEPS + rng.uniform(size=(3, 1)))).sum(axis=0)
    return waves / waves.std()


def margin_line(rng: np.random.Generator, reader: Reader, length: float, side: int) -> np.ndarray:
    """In letters, downwards from 0, with the text towards `side`."""
    bow, tick, tremor = np.array([reader.bow, reader.tick, reader.tremor]) * rng.normal(1, 0.2, 3)
    ticks = tick * (np.exp(-_STEPS * length / 0.7) + np.exp((_STEPS - 1) * length / 0.7))
    sideways = ticks + length * (tremor * trembling(rng) - (bow + rng.normal(0, 0.006)) * np.sin(np.pi * _STEPS))
    return (side * sideways + 1j * length * _STEPS) * np.exp(1j * np.radians(rng.normal(reader.lean, 1.5)))


def figure(rng: np.random.Generator, kind: str, length: float) -> list[np.ndarray]:
    if kind == "symbol":
        arm = rng.uniform(1.1, 1.6) * np.exp(1j * rng.normal(np.pi / 4, 0.15)) * (2 * _STEPS - 1)
        return [arm + 2j, 1j * arm + 2j]
    if kind == "multi-stroke":
        turns = np.exp(1j * np.radians(rng.uniform(5, 9, 2) * [1, -1]))
        return [1j * length * (0.5 + (_STEPS - 0.5) * turn) + 0.03 * trembling(rng) for turn in turns]
    loops = 2 * np.pi * 5 * _STEPS
    heights = np.interp(_STEPS, np.linspace(0, 1, 6), rng.permutation([0.5, 0.5, 0.6, 0.6, 0.9, 1.0]))
    return [4.2 * (_STEPS - 0.5) + 0.25 * np.sin(loops) + 1j * (3 + heights * (np.cos(loops) - 1))]


def covered(strokes: list[np.ndarray], width: float, shape: tuple[int, ...]) -> tuple[tuple[slice, slice], np.ndarray]:
    """The window that the strokes take up, and the share of each of its pixels that they cover."""
    lines = [np.column_stack([stroke.real, stroke.imag]) for stroke in strokes]
    low = np.maximum(np.vstack(lines).min(axis=0) - width, 0).astype(int)
    high = np.minimum(np.vstack(lines).max(axis=0) + width + 2, shape[::-1]).astype(int)
    fine = np.zeros(4 * (high - low)[::-1], np.uint8)
    points = [np.rint(((line - low) * 4 + 1.5) * 2**_FRACTION_BITS).astype(np.int32) for line in lines]
    cv2.polylines(fine, points, False, 255, round(4 * width), shift=_FRACTION_BITS)
    cover = cv2.resize(fine, None, fx=0.25, fy=0.25, interpolation=cv2.INTER_AREA) / np.float32(255)
    return (slice(low[1], high[1]), slice(low[0], high[0])), cover
