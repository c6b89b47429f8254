"""Adds initials, pictures, notes, stamps and ruling to a page. The books at hand have too few of each."""

from collections import Counter
from dataclasses import dataclass

import cv2
import numpy as np

from gpustroke.layout.classes import INITIAL, NOTE, PICTURE, STAMP, TEXT
from training.zones.sources import Source, box_of, rectangle

_USUAL_PITCH = 14  # px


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
        paper = source.paper if source.shelf == "pages" else np.percentile(pixels[::3, ::3], 95, axis=(0, 1)).clip(120)
        return Cutting(pixels / paper.astype(np.float32), len(pixels) / source.pitch if source.pitch else 0.0)


class Stock:
    """All that can be pasted."""

    def __init__(self, shelves: dict[str, list[Source]]) -> None:
        pages = shelves["pages"]
        self.initials = Cuttings(pages, INITIAL, 14)
        self.woodcuts = Cuttings(shelves["initials"], INITIAL, 14)
        self.letters = Cuttings(shelves["letters"], INITIAL, 14)
        self.pictures = Cuttings(pages, PICTURE, 40)
        self.notes = Cuttings(pages, NOTE, 8)
        self.writing = Cuttings([page for page in pages if page.script == 0] + shelves["modern"], TEXT, 100)
        self.stamps = Cuttings(pages + shelves["stamps"], STAMP, 20)


class Collage:
    """A copy of a page with its zones, to which things are added."""

    def __init__(self, page: Source, rng: np.random.Generator) -> None:
        self.image = page.image.copy()
        self.zones = list(page.zones)
        self._page = page
        self._rng = rng
        self._size = np.array(self.image.shape[1::-1])
        self._pitch = float(np.clip(page.pitch or _USUAL_PITCH, 6, 36))
        boxes = [box_of(polygon) for kind, polygon in page.zones if kind == TEXT]
        self._columns = [box for box in boxes if min(box[2:] - box[:2]) > 60]

    def fill(self, stock: Stock) -> None:
        rng = self._rng
        if not self._columns:
            return
        for _ in range(rng.choice([0, 0, 1, 2, 4])):
            self._add_patch()
        for _ in range(rng.choice([0, 0, 1, 2, 3, 5])):
            self._add_initial(self._initial(stock))
        if rng.random() < 0.2:
            self._add_picture(stock.pictures.draw(rng))
        for _ in range(rng.choice([0, 0, 3, 6, 12])):
            is_real = rng.random() < 0.6
            self._add_note(
                stock.notes.draw(rng) if is_real else stock.writing.draw(rng, rng.integers((25, 14), (110, 90)))
            )
        if rng.random() < 0.2:
            self._add_stamp(stock.stamps.draw(rng))
        if rng.random() < 0.25:
            self._add_ruling()
        if rng.random() < 0.1:
            self._add_banner()

    def _initial(self, stock: Stock) -> Cutting:
        """A printer has woodcuts, and plain black capitals of two or three lines."""
        rng = self._rng
        sort = rng.choice(3, p=[0.35, 0.3, 0.35] if self._page.script else [0.72, 0.08, 0.2])
        cutting = (stock.initials, stock.woodcuts, stock.letters)[sort].draw(rng)
        if sort < 2 or not self._page.script:
            return cutting
        black = (2 * cutting.light.min(axis=2, keepdims=True) - 0.6).clip(rng.uniform(0.1, 0.35), 1)
        return Cutting(black.repeat(3, axis=2), 2.2)

    def _column(self) -> np.ndarray:
        return self._columns[self._rng.integers(len(self._columns))]

    def _free_box(self, corner: np.ndarray, size: np.ndarray, may_cover_text: bool = True) -> np.ndarray | None:
        """None if it would leave the page or cover a zone."""
        box = np.concatenate([corner, corner + np.maximum(size, 6)]).astype(int)
        if box.min() < 0 or (box[2:] > self._size).any():
            return None
        for kind, polygon in self.zones:
            if kind != TEXT or not may_cover_text:
                other = box_of(polygon)
                if (np.minimum(box[2:], other[2:]) - np.maximum(box[:2], other[:2])).min() > 1:
                    return None
        return box

    def _paste(self, light: np.ndarray, box: np.ndarray, kind: int | None, covers: bool) -> None:
        """Paint covers what was there, and ink darkens it."""
        x0, y0, x1, y1 = box
        light = cv2.resize(
            light, (x1 - x0, y1 - y0), interpolation=cv2.INTER_AREA if len(light) > y1 - y0 else cv2.INTER_CUBIC
        )
        below = self.image[y0:y1, x0:x1]
        if covers:
            paper = np.percentile(below[::3, ::3], 80, axis=(0, 1)).astype(np.float32)
            pasted = light * np.maximum(paper, 0.85 * self._page.paper)
        else:
            pasted = np.minimum(light, 1) * below
        share = cv2.blur(np.ones(light.shape[:2], np.float32), (3, 3), borderType=cv2.BORDER_CONSTANT)[..., None] ** 2
        below[:] = (below + share * (pasted - below)).clip(0, 255)
        if kind is not None:
            self.zones.append((kind, rectangle(*box)))

    def _add_patch(self) -> None:
        """Text on text, so that a seam alone betrays nothing."""
        rng, column = self._rng, self._column()
        size = np.minimum(self._pitch * rng.uniform(2, 5, 2), 55)
        taken, put = (self._free_box(rng.uniform(column[:2], column[2:] - size), size) for _ in range(2))
        if taken is not None and put is not None:
            self._paste(self.image[taken[1] : taken[3], taken[0] : taken[2]] / self._page.paper, put, None, True)

    def _add_initial(self, cutting: Cutting) -> None:
        rng, (x0, y0, x1, y1) = self._rng, self._column()
        lines = np.clip(cutting.lines * rng.uniform(0.8, 1.4), 2, 12) if cutting.lines else 2 * 3.5 ** rng.random()
        size = (
            lines * self._pitch * np.array([cutting.light.shape[1] / len(cutting.light) * rng.uniform(0.85, 1.15), 1])
        )
        if size[0] > 0.7 * (x1 - x0) or size[1] > y1 - y0:
            return
        x = x0 - size[0] * 0.7 * rng.random() ** 3 if rng.random() < 0.88 else rng.uniform(x0, x1 - size[0])
        y = y0 if rng.random() < 0.15 else rng.uniform(y0, y1 - size[1])
        if (box := self._free_box(np.array([x, y]), size)) is not None:
            light = cutting.light[..., rng.permutation(3)] if rng.random() < 0.25 else cutting.light
            self._paste(light[:, ::-1] if rng.random() < 0.3 else light, box, INITIAL, True)

    def _add_picture(self, cutting: Cutting) -> None:
        rng, (x0, y0, x1, y1) = self._rng, self._column()
        size = np.array(cutting.light.shape[1::-1], float)
        size *= min((x1 - x0) * rng.uniform(0.8, 1.05) / size[0], 0.6 * (y1 - y0) / size[1])
        corner = np.array([(x0 + x1 - size[0]) / 2, rng.uniform(y0 - 0.3 * size[1], y1 - 0.5 * size[1])])
        if size[0] > 0.6 * (x1 - x0) and (box := self._free_box(corner, size)) is not None:
            self._paste(cutting.light[:, :: rng.choice([-1, 1]), rng.permutation(3)], box, PICTURE, True)

    def _add_note(self, cutting: Cutting) -> None:
        rng, (x0, y0, x1, y1) = self._rng, self._column()
        size = np.array(cutting.light.shape[1::-1]) * rng.uniform(0.55, 1.2)
        gap, y = 40 * rng.random() ** 2, rng.uniform(y0, y1)
        corners = [(x0 - gap - size[0], y), (x1 + gap, y), (rng.uniform(x0, x1), y1 + 8 + 2 * gap)]
        box = self._free_box(np.array(corners[rng.choice(3, p=[0.42, 0.46, 0.12])]), size, may_cover_text=False)
        if box is None or cutting.light[..., 1].std() < 0.035:
            return
        below = self.image[box[1] : box[3], box[0] : box[2], 1]
        if below.std() < 12 and below.mean() > 0.8 * self._page.paper[1]:
            light = cutting.light / np.percentile(cutting.light[::2, ::2], 65, axis=(0, 1)).clip(0.1).astype(np.float32)
            self._paste(1 + (light - 1) * np.float32(rng.uniform(0.6, 1.3)), box, NOTE, False)

    def _add_stamp(self, cutting: Cutting) -> None:
        size = np.array(cutting.light.shape[1::-1]) / len(cutting.light) * self._rng.uniform(35, 110)
        if (box := self._free_box(self._size * self._rng.uniform(0.1, 0.85, 2), size)) is not None:
            self._paste(cutting.light, box, STAMP, False)

    def _add_ruling(self) -> None:
        """Lines under the text and beside it, or a frame around it. They change no zone."""
        rng, light = self._rng, np.full_like(self.image, 255)
        is_frame = rng.random() < 0.35
        colour = (255 - rng.uniform(20, 200 if is_frame else 90) * np.array([rng.uniform(0.3, 1), 1, 1])).tolist()
        for x0, y0, x1, y1 in np.int32(self._columns).tolist():
            reach = 0 if is_frame else int(rng.choice([0, 30, 200]))
            for gap in range(0, int(rng.integers(1, 14)), 5):
                for start, end in (
                    ((x0 - gap, y0 - gap - reach), (x1 + gap, y1 + gap + reach)),
                    ((x0 - gap - reach, y0 - gap), (x1 + gap + reach, y1 + gap)),
                ):
                    cv2.rectangle(light, start, end, colour, int(rng.integers(1, 3)) if is_frame else 1)
            for y in () if is_frame else np.arange(y0, y1, self._pitch).astype(int).tolist():
                cv2.line(light, (x0 - reach // 4, y), (x1 + reach // 4, y), colour)
        cv2.multiply(self.image, light, self.image, 1 / 255)

    def _add_banner(self) -> None:
        """A library's credit line along the foot or a side of the image."""
        rng, is_side = self._rng, self._rng.random() < 0.3
        length, depth = self._size[int(is_side)], int(rng.integers(16, 40))
        tone = int(rng.choice([0, 200, 255]))
        banner = np.full((depth, length, 3), tone, np.uint8)
        words = "".join(rng.choice(list("abcdefghilmnoprstuBG/.01     "), rng.integers(20, 70)))
        cv2.putText(
            banner,
            words,
            (int(rng.integers(length // 3)), depth - 5),
            0,
            0.4,
            [40 if tone else 230] * 3,
            1,
            cv2.LINE_AA,
        )
        self.image = np.hstack([self.image, np.rot90(banner, 3)]) if is_side else np.vstack([self.image, banner])
