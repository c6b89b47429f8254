"""Adds initials, pictures, notes, glosses, stamps and ruling to a page. The books at hand have too few of each."""

import cv2
import numpy as np

from gpustroke.layout.classes import INITIAL, NOTE, PICTURE, STAMP, TEXT
from training.zones.sources import GLOSS, PRINT, Source, box_of, rectangle
from training.zones.stock import WIDE_PITCH, Cutting, Stock, on_white, one_line, tendril, tone, with_whole_words

_USUAL_PITCH = 14  # px
_RED = np.array([0.35, 0.9, 0.95], np.float32)  # of what a black ink absorbs


class Collage:
    """A copy of a page with its zones, to which things are added."""

    def __init__(self, page: Source, rng: np.random.Generator) -> None:
        self.image = page.image.copy()
        self.zones = list(page.zones)
        self._page = page
        self._rng = rng
        self._size = np.array(self.image.shape[1::-1])
        self._pitch = float(np.clip(page.pitch or _USUAL_PITCH, 6, 36))
        self._taken = [box_of(polygon) for kind, polygon in page.zones if kind != TEXT]
        self._texts = [box_of(polygon) for kind, polygon in page.zones if kind == TEXT]
        self._columns = [box for box in self._texts if min(box[2:] - box[:2]) > 60]

    def fill(self, stock: Stock) -> None:
        rng = self._rng
        if not self._columns:
            return
        for _ in range(rng.choice([0, 0, 1, 2, 4])):
            self._add_patch()
        if rng.random() < (0.4 if self._page.script == PRINT else 0.2):
            self._add_picture(stock.pictures.draw(rng))
        for _ in range(rng.choice([0, 0, 1, 2, 3, 5])):
            self._add_initial(self._initial(stock))
        for _ in range(rng.choice([0, 0, 0, 0, 1, 3])):
            self._add_ornament(stock)
        for _ in range(rng.choice([0, 0, 0, 0, 4])):
            self._add_pencil(stock.figures[rng.integers(len(stock.figures))])
        for _ in range(rng.choice([0, 0, 3, 8, 16])):
            self._add_note(stock)
        if self._page.script != PRINT and self._page.pitch >= WIDE_PITCH and self._page.has_all_glosses:
            for _ in range(rng.choice([0, 0, 10, 40])):
                self._add_gloss(one_line(stock.lines.draw(rng, np.array([200, 100]))))
        if rng.random() < 0.2:
            self._add_stamp(stock.stamps.draw(rng))
        if rng.random() < 0.25:
            self._add_ruling()
        if rng.random() < 0.1:
            self._add_banner()

    def _initial(self, stock: Stock) -> Cutting:
        """A printer has woodcuts and plain black capitals, and some scribes draw capitals in the text's ink."""
        rng, is_print = self._rng, self._page.script == PRINT
        sort = rng.choice(3, p=[0.3, 0.3, 0.4] if is_print else [0.7, 0.05, 0.25])
        cutting = (stock.initials, stock.woodcuts, stock.letters)[sort].draw(rng)
        if sort < 2 or (not is_print and rng.random() < 0.6):
            return cutting
        black = (2 * cutting.light.min(axis=2, keepdims=True) - 0.6).clip(0, 1)
        column = self._column().clip(0).astype(int)
        text = self.image[column[1] : column[3], column[0] : column[2]]
        ink = tone(text, 0.02) / self._page.paper * rng.uniform(0.7, 1.1)
        return Cutting(np.float32(ink + black * (1 - ink)), 2.2)

    def _column(self) -> np.ndarray:
        return self._columns[self._rng.integers(len(self._columns))]

    def _free_box(self, corner: np.ndarray, size: np.ndarray, may_cover_text: bool = True) -> np.ndarray | None:
        """None if it would leave the page or cover a zone."""
        box = np.concatenate([corner, corner + np.maximum(size, 6)]).astype(int)
        if box.min() < 0 or (box[2:] > self._size).any():
            return None
        others = np.reshape(self._taken if may_cover_text else self._taken + self._texts, (-1, 4))
        shared = np.minimum(box[2:], others[:, 2:]) - np.maximum(box[:2], others[:, :2])
        return None if (shared > 1).all(axis=1).any() else box

    def _paste(self, light: np.ndarray, box: np.ndarray, kind: int | None, covers: bool) -> None:
        """Paint covers what was there, and ink darkens it."""
        x0, y0, x1, y1 = box
        light = cv2.resize(
            light, (x1 - x0, y1 - y0), interpolation=cv2.INTER_AREA if len(light) > y1 - y0 else cv2.INTER_CUBIC
        )
        below = self.image[y0:y1, x0:x1]
        if covers:
            paper = tone(below, 0.8)
            pasted = light * np.maximum(paper, 0.85 * self._page.paper)
        else:
            pasted = np.minimum(light, 1) * below
        share = cv2.blur(np.ones(light.shape[:2], np.float32), (3, 3), borderType=cv2.BORDER_CONSTANT)[..., None] ** 2
        below[:] = (below + share * (pasted - below)).clip(0, 255)
        if kind is not None:
            self.zones.append((kind, rectangle(*box)))
            self._taken.append(box)

    def _add_patch(self) -> None:
        """Text on text, so that a seam alone betrays nothing."""
        rng, column = self._rng, self._column()
        size = np.minimum(self._pitch * rng.uniform(2, 5, 2), 55)
        taken, put = (self._free_box(rng.uniform(column[:2], column[2:] - size), size) for _ in range(2))
        if taken is not None and put is not None:
            self._paste(self.image[taken[1] : taken[3], taken[0] : taken[2]] / self._page.paper, put, None, True)

    def _add_initial(self, cutting: Cutting) -> None:
        rng, (x0, y0, x1, y1) = self._rng, self._column()
        lines = np.clip(cutting.lines * rng.uniform(0.7, 1.3), 1.6, 12) if cutting.lines else 2 * 3.5 ** rng.random()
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
        """Across a column, or with text beside it like a large initial."""
        rng, (x0, y0, x1, y1) = self._rng, self._column()
        size = np.array(cutting.light.shape[1::-1], float)
        share = rng.uniform(0.8, 1.05) if rng.random() < 0.5 else rng.uniform(0.35, 0.7)
        size *= min((x1 - x0) * share / size[0], 0.6 * (y1 - y0) / size[1])
        x = (x0 + x1 - size[0]) / 2 if share > 0.7 else x0
        corner = np.array([x, rng.uniform(y0 - 0.3 * size[1], y1 - 0.5 * size[1])])
        is_large = size[0] > 0.6 * (x1 - x0) or size.min() > 5 * self._pitch
        if is_large and (box := self._free_box(corner, size)) is not None:
            self._paste(cutting.light[:, :: rng.choice([-1, 1]), rng.permutation(3)], box, PICTURE, True)

    def _in_margin(self, size: np.ndarray) -> np.ndarray | None:
        """A box on bare paper beside a column, above or below it. It is narrower where there is less room."""
        rng, (x0, y0, x1, y1) = self._rng, self._column()
        gap = 30 * rng.random() ** 3
        if rng.random() < 0.12:
            y = y1 + 6 + 2 * gap if rng.random() < 0.75 else y0 - 6 - gap - size[1]
            box = self._free_box(np.array([rng.uniform(x0, x1), y]), size, may_cover_text=False)
            return box if box is not None and self._is_bare(*box[1::2])[box[0] : box[2]].mean() > 0.9 else None
        y = int(max(0, rng.uniform(y0, y1) - size[1] / 3))
        is_right = rng.random() < 0.55
        places = np.arange(int(x1) - 4, self._size[0]) if is_right else np.arange(int(x0) + 4, -1, -1)
        places = places.clip(0, self._size[0] - 1)
        is_bare = np.append(self._is_bare(y, y + int(size[1]))[places], False)
        first = int(is_bare.argmax())
        room = int(is_bare[first:].argmin())
        if first > 20 or room < 10:
            return None
        first, room = (first + int(gap), room - int(gap)) if room > size[0] / 2 + gap else (first, room)
        width = min(room, int(size[0]))
        return self._free_box(np.array([places[first : first + width].min(), y]), np.array([width, size[1]]))

    def _is_bare(self, top: int, bottom: int) -> np.ndarray:
        """For each x, between these rows."""
        band = self.image[min(top, len(self.image) - 1) : bottom, :, 1]
        return (band.std(axis=0) < 0.06 * self._page.paper[1]) & (band.mean(axis=0) > 0.75 * self._page.paper[1])

    def _add_ornament(self, stock: Stock) -> None:
        rng = self._rng
        if (box := self._in_margin(rng.uniform((14, 35), (55, 220)))) is not None and box[2] - box[0] > 12:
            size = box[2:] - box[:2]
            light = tendril(size, rng) if rng.random() < 0.65 else stock.pictures.draw(rng, size).light
            if light[..., 1].std() > 0.06:
                self._paste(light, box, PICTURE, False)

    def _add_pencil(self, cover: np.ndarray) -> None:
        """A reader's line or cross is neither a picture nor a stamp."""
        if (box := self._in_margin(np.array(cover.shape[::-1]) * self._rng.uniform(0.6, 1.1))) is not None:
            darkness = np.float32(cover * self._rng.uniform(0.25, 0.6))
            self._paste(1 - np.dstack([darkness] * 3), box, None, False)

    def _add_note(self, stock: Stock) -> None:
        """A real note, or a piece of some main text, which may be this page's own."""
        rng, sort = self._rng, self._rng.choice(["note", "other text", "own text"], p=[0.45, 0.25, 0.3])
        if sort == "note":
            light, scale = stock.notes.draw(rng).light, rng.uniform(0.6, 1.25)
            size = scale * np.array(light.shape[1::-1])
        else:
            scale = rng.uniform(0.5, 0.95)
            size = rng.uniform((20, 14), (110, 70 if rng.random() < 0.8 else 260))
        if (box := self._in_margin(np.maximum(size, 8))) is None:
            return
        size = ((box[2:] - box[:2]) / scale).astype(int)
        if sort == "other text":
            light = stock.writing.draw(rng, size).light
        elif sort == "own text":
            column = self._column().clip(0)
            x, y = (column[:2] + rng.random(2) * (column[2:] - column[:2] - size).clip(0)).astype(int)
            light = self._page.image[y : y + size[1], x : x + size[0]] / self._page.paper
        light = on_white(light[: size[1], : size[0]])
        if light[..., 1].std() > 0.035:
            self._paste(self._in_other_ink(light if sort == "note" else with_whole_words(light)), box, NOTE, False)

    def _in_other_ink(self, light: np.ndarray) -> np.ndarray:
        absorbed = (1 - light) * np.float32(self._rng.uniform(0.6, 1.3))
        return 1 - (absorbed[..., 1:2] * _RED if self._rng.random() < 0.15 else absorbed)

    def _add_gloss(self, line: np.ndarray) -> None:
        rng, (x0, y0, x1, y1) = self._rng, self._column()
        size = self._pitch * np.array([0.9 * 7 ** rng.random(), rng.uniform(0.36, 0.55)])
        line = line[:, : int(len(line) * size[0] / size[1])]
        size[0] = size[1] * line.shape[1] / len(line)
        around = self._free_box(
            np.array([x0, y0]) + rng.random(2) * (np.array([x1 - x0, y1 - y0]) - size - [0, self._pitch]),
            size + np.array([0, self._pitch]),
        )
        if around is None or line[..., 1].std() < 0.06:
            return
        tones = self.image[around[1] : around[3], around[0] : around[2], 1].mean(axis=1) / self._page.paper[1]
        height = int(size[1] + 0.5)
        gaps = np.convolve(tones, np.full(height, 1 / height), "valid")
        if gaps.max() > 0.92 and gaps.min() < 0.88:
            top = around[1] + gaps.argmax()
            box = np.array([around[0], top, around[2], top + height])
            self._paste(self._in_other_ink(on_white(line)), box, GLOSS, False)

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
