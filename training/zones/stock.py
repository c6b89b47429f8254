"""What is cut from some pages to be pasted into others."""

from collections import Counter
from dataclasses import dataclass

import cv2
import numpy as np

from gpustroke.layout.classes import INITIAL, NOTE, PICTURE, STAMP, TEXT
from training.marks.figures import drawn_figure
from training.zones.sources import HANDWRITING, Source, box_of

_FIGURES = 300
WIDE_PITCH = 12  # px: closer lines leave no room for a gloss


@dataclass(frozen=True)
class Cutting:
    """`light` is RGB as a share of the paper's, and `lines` is its height in lines of text, if known."""

    light: np.ndarray
    lines: float


class Cuttings:
    """The zones of one class, drawn so that a book with hundreds does not drown the others."""

    def __init__(self, sources: list[Source], kind: int, least_side: int) -> None:
        found = [(source, box_of(polygon)) for source in sources for each, polygon in source.zones if each == kind]
        self._found = [
            (source, box.clip(0).astype(int)) for source, box in found if min(box[2:] - box[:2]) >= least_side
        ]
        counts = Counter(source.book for source, _ in self._found)
        self._bounds = np.cumsum([counts[source.book] ** -0.6 for source, _ in self._found])

    def draw(self, rng: np.random.Generator, largest: np.ndarray | None = None) -> Cutting:
        """A whole zone, or a piece of it that is at most `largest` px wide and high."""
        source, (x0, y0, x1, y1) = self._found[np.searchsorted(self._bounds, rng.uniform(0, self._bounds[-1]))]
        pixels = source.image[y0:y1, x0:x1]
        if largest is not None:
            x, y = rng.integers(np.maximum(pixels.shape[1::-1] - largest, 0) + 1)
            pixels = pixels[y : y + largest[1], x : x + largest[0]]
        paper = source.paper if source.shelf == "pages" else tone(pixels, 0.95).clip(120)
        return Cutting(pixels / paper, len(pixels) / source.pitch if source.pitch else 0.0)


class Stock:
    """All that can be pasted."""

    def __init__(self, shelves: dict[str, list[Source]], rng: np.random.Generator) -> None:
        self.figures = [drawn_figure(rng) for _ in range(_FIGURES)]
        pages = shelves["pages"]
        self.initials = Cuttings(pages, INITIAL, 14)
        self.woodcuts = Cuttings(shelves["initials"], INITIAL, 14)
        self.letters = Cuttings(shelves["letters"], INITIAL, 14)
        self.pictures = Cuttings(pages, PICTURE, 40)
        self.notes = Cuttings(pages, NOTE, 8)
        self.writing = Cuttings([page for page in pages if page.script == HANDWRITING] + shelves["modern"], TEXT, 100)
        spaced = [page for page in pages if page.script == HANDWRITING and WIDE_PITCH <= page.pitch < 36]
        self.lines = Cuttings(spaced, TEXT, 100)
        self.stamps = Cuttings(pages + shelves["stamps"], STAMP, 20)


def tone(pixels: np.ndarray, share: float) -> np.ndarray:
    """The RGB below which this share of the pixels lies. NumPy's percentile would take most of a collage's time."""
    step = 1 + int(np.sqrt(pixels.size / 3000))
    tones = np.sort(pixels[::step, ::step].reshape(-1, 3).T.astype(np.float32, "C"))
    return tones[:, int(share * tones.shape[1])]


def one_line(writing: Cutting) -> np.ndarray:
    """The light of a line from the middle of at least three."""
    pitch = round(len(writing.light) / writing.lines)
    tones = cv2.blur(writing.light[..., 1].mean(axis=1)[:, None], (1, 3))
    middle = pitch + int(tones[pitch : 2 * pitch].argmin())
    return writing.light[middle - int(0.45 * pitch) : middle + int(0.4 * pitch)]


def on_white(light: np.ndarray) -> np.ndarray:
    """Without what is left of its paper's tone, which would betray the seam."""
    return light / tone(light, 0.65).clip(0.1)


def with_whole_words(light: np.ndarray) -> np.ndarray:
    """Without the words that the scissors cut, unless those are most of it."""
    is_dark = light[..., 1] < 0.8
    labels = cv2.connectedComponents(is_dark.view(np.uint8), connectivity=4)[1]
    is_cut = is_dark & np.isin(labels, np.concatenate([labels[0], labels[-1], labels[:, 0], labels[:, -1]]))
    if is_cut.sum() > 0.6 * is_dark.sum():
        return light
    return np.where(cv2.dilate(is_cut.view(np.uint8), np.ones((3, 3), np.uint8))[..., None], 1, light)


def tendril(size: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """The light of a simulated spray of leaves, or of a pen's flourishes, at twice this width and height."""
    width, height = 2 * size.astype(int)
    light = np.full((height, width, 3), 255, np.uint8)
    paints = [(180, 55, 45), (60, 80, 150), (150, 120, 50), (70, 110, 70), (70, 55, 45)]
    ink, has_leaves = paints[rng.choice([0, 1, 4])], rng.random() < 0.6
    ys = np.arange(0, height, 2)
    for _ in range(rng.integers(1, 4)):
        sway = rng.uniform(0, 0.3) * np.sin(ys / rng.uniform(12, 60) + rng.uniform(0, 7))
        stem = np.column_stack([width * (rng.uniform(0.4, 0.6) + sway), ys])
        cv2.polylines(light, [np.int32(stem)], False, ink, int(rng.integers(1, 3)), cv2.LINE_AA)
        for fork in stem[rng.integers(len(stem), size=2 + height // 45)]:
            angles = rng.uniform(0, 7) + rng.normal(0, 2 if has_leaves else 6) * np.linspace(0, 1, 20) ** 2
            twig = fork + np.cumsum(np.column_stack([np.cos(angles), np.sin(angles)]), axis=0) * rng.uniform(0.7, 1.6)
            cv2.polylines(light, [np.int32(twig)], False, ink, 1, cv2.LINE_AA)
            if has_leaves:
                corners = np.exp(1j * (angles[-1] + np.pi / 3 * np.arange(6))) * np.tile([rng.uniform(5, 11), 4], 3)
                leaf = np.int32(twig[-1] + np.column_stack([corners.real, corners.imag]))
                cv2.fillPoly(light, [leaf], paints[rng.integers(len(paints))], cv2.LINE_AA)
                cv2.polylines(light, [leaf], True, ink, 1, cv2.LINE_AA)
    return light / np.float32(255)
