"""Squares of real pages, with simulated marks and blemishes on them."""

from collections import defaultdict
from typing import Any, NamedTuple

import cv2
import numpy as np

from gpustroke.marks.chances import LETTER_PX, network_input
from gpustroke.synthetic.canvas import smooth_noise
from gpustroke.synthetic.marks import MEDIA
from training.marks import blemishes
from training.marks.figures import drawn_figure, drawn_underline
from training.marks.pages import FREE, IN_TEXT, TAKEN, UNKNOWN, WRITTEN, Page

SIDE = 208  # px: wider than the network sees, or it would learn to lean on the rim of the square
_SHELVES = {
    "early": 0.36,
    "sharp": 0.12,
    "modern": 0.16,
    "manuscript": 0.12,
    "annotated": 0.12,
    "degraded": 0.06,
    "simulated": 0.06,
}
_MEDIA = {"pencil": 0.6, "black ink": 0.13, "brown ink": 0.17, "blue ink": 0.05, "red pencil": 0.05}
_INKS = {"pencil": 0.2, "black ink": 0.35, "brown ink": 0.38, "blue ink": 0.04, "red pencil": 0.03}
_FIGURES = 3000
_TRIES = 6


class Spot(NamedTuple):
    """The middle of a square on a page."""

    page: Page
    x: float
    y: float


class Samples:
    def __init__(self, pages: list[Page], notes: list[np.ndarray], rng: np.random.Generator) -> None:
        self.rng = rng
        self.shelves = defaultdict(list)
        for page in pages:
            self.shelves[page.shelf].append(page)
        self.notes = notes
        self.figures = [drawn_figure(rng) for _ in range(_FIGURES)]
        self.underlines = [drawn_underline(rng) for _ in range(_FIGURES // 3)]
        self.grain = smooth_noise((4 * SIDE, 4 * SIDE), 1.3, rng)
        self.pressure = smooth_noise((4 * SIDE, 4 * SIDE), 25, rng)

    def spot(self) -> Spot:
        """More often near the rim of a page than in its middle."""
        page = self._one_of(self.shelves[self._weighted(_SHELVES)])
        size = np.array(page.places.shape[::-1])
        return Spot(page, *(SIDE / 2 + (size - SIDE) * self.rng.beta([0.5, 0.7], [0.5, 0.7])))

    def at(self, spot: Spot) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The network's input, the (2, side, side) cover of free marks and of underlines, and where that is known."""
        rng = self.rng
        light, places = self._square(spot)
        truth = np.zeros((2, SIDE, SIDE), np.float32)
        truth[0] = places == WRITTEN
        baselines = self._baselines(light, places)
        self._blemish(light, places, spot)
        if len(baselines) and rng.random() < 0.6:
            for y in rng.choice(baselines, rng.integers(1, 4), replace=len(baselines) < 3):
                self._underline(light, truth[1], places, y)
        for _ in range(rng.integers(6)):
            is_note = rng.random() < 0.5
            cover = self._one_of(self.notes if is_note else self.figures)
            self._draw_freely(light, truth[0], places, cover, self._weighted(_INKS if is_note else _MEDIA))
        picture = self._scanned(light)
        # The chapbooks' underlines have no boxes.
        is_unboxed = (places == IN_TEXT) & (spot.page.shelf == "annotated")
        # A scribe's text must not teach that handwriting is no mark.
        is_scribes = (places == IN_TEXT) & (spot.page.shelf == "manuscript")
        is_known = np.stack([(places != UNKNOWN) & ~is_scribes, ~is_unboxed]) | truth.any(axis=0)
        return network_input(picture, spot.page.paper_tone * rng.uniform(0.92, 1.1)), truth, is_known

    def _square(self, spot: Spot) -> tuple[np.ndarray, np.ndarray]:
        rng = self.rng
        scale = np.exp(rng.uniform(-0.25, 0.22))
        move = cv2.getRotationMatrix2D((spot.x, spot.y), rng.normal(0, 0.8), scale)
        move[:, 2] += SIDE / 2 - np.array([spot.x, spot.y]) + rng.normal(0, 10, 2)
        picture, places = (
            cv2.warpAffine(image, move, (SIDE, SIDE), flags=blend, borderMode=cv2.BORDER_REPLICATE)
            for image, blend in ((spot.page.picture, cv2.INTER_CUBIC), (spot.page.places, cv2.INTER_NEAREST))
        )
        light = picture.astype(np.float32)
        if rng.random() < 0.6:
            # The print is as often bluish or brownish as a mark is, so that no slight tint gives one away.
            gamma = np.exp(rng.normal(-0.05, 0.2) + rng.normal(-0.03, 0.07) * np.array([-1, 0, 1]))
            light = spot.page.paper_tone * (light / spot.page.paper_tone) ** gamma.astype(np.float32)
        return light, places

    def _baselines(self, light: np.ndarray, places: np.ndarray) -> np.ndarray:
        """The rows where the text grows much lighter downwards."""
        is_text = places == IN_TEXT
        rises = np.diff(light[..., 1], axis=0, append=light[-1:, :, 1]) * is_text
        rises = cv2.blur(rises.sum(axis=1, keepdims=True), (1, 3))
        is_peak = (rises == cv2.dilate(rises, np.ones((11, 1), np.uint8))) & (rises > 0.3 * rises.max())
        return np.flatnonzero(is_peak[:, 0] & (is_text.sum(axis=1) > 4 * LETTER_PX))

    def _blemish(self, light: np.ndarray, places: np.ndarray, spot: Spot) -> None:
        rng = self.rng
        is_print = spot.page.shelf not in ("manuscript", "annotated")
        while is_print and rng.random() < 0.4 and (places == FREE).mean() > 0.2:
            self._side_note(light, places, spot.page)
        if rng.random() < 0.2:
            blemishes.show_through(light, self._ink_of(self.spot()), rng)
        if rng.random() < 0.25:
            blemishes.stains(light, rng)
        if rng.random() < 0.12:
            places[blemishes.bed(light, rng)] = TAKEN
        while rng.random() < 0.13:
            blemishes.ruling(light, rng)

    def _ink_of(self, spot: Spot) -> np.ndarray:
        light, places = self._square(spot)
        paper = cv2.dilate(light[..., 1], np.ones((9, 9), np.uint8))
        return (1 - light[..., 1] / (paper + 1) - 0.06).clip(0) * (places == IN_TEXT)

    def _side_note(self, light: np.ndarray, places: np.ndarray, page: Page) -> None:
        """Some of the page's own print, set in the margin."""
        rng = self.rng
        ink = self._ink_of(Spot(page, *(np.array(page.places.shape[::-1]) * rng.uniform(0.3, 0.7, 2))))
        _, labels, _, middles = cv2.connectedComponentsWithStats((ink > 0.1).view(np.uint8))
        chosen = (np.abs(middles - SIDE / 2) < [rng.choice([5, 9, 20, 32]), rng.choice([7, 7, 16, 40])]).all(axis=1)
        chosen[0] = False
        size = rng.uniform(0.7, 1.05) if rng.random() < 0.75 else rng.uniform(1.2, 2.2)
        slant = rng.choice([0, -0.25]) * size
        move = np.array([[size, slant, 0], [0, size, 0]])
        move[:, 2] = self._one_of(np.argwhere(places == FREE))[::-1] - move[:, :2].sum(axis=1) * SIDE / 2
        ink = cv2.warpAffine(ink * chosen[labels], move, (SIDE, SIDE), flags=cv2.INTER_CUBIC) * (places == FREE)
        light *= 1 - (1.1 * ink[..., None]).clip(0, 0.95)
        places[cv2.dilate(ink, np.ones((7, 7), np.uint8)) > 0.1] = IN_TEXT

    def _underline(self, light: np.ndarray, truth: np.ndarray, places: np.ndarray, baseline: int) -> None:
        rng, cover = self.rng, self._one_of(self.underlines)
        columns = np.flatnonzero(places[baseline] == IN_TEXT)
        if not len(columns):
            return
        first = columns[0] - 4 if columns[0] else -cover.shape[1] // 2
        last = columns[-1] + 4 if columns[-1] < SIDE - 1 else SIDE + cover.shape[1] // 2
        cover = cover[:, : last - first]
        drop = rng.uniform(0.1, 0.75) if rng.random() < 0.85 else rng.uniform(-1.2, 0.1)
        corner = rng.integers(first, last - cover.shape[1] + 1), round(baseline + drop * LETTER_PX - len(cover) / 2 + 1)
        self._draw(light, truth, cover, corner, self._weighted(_MEDIA))

    def _draw_freely(
        self, light: np.ndarray, truth: np.ndarray, places: np.ndarray, cover: np.ndarray, medium: str
    ) -> None:
        """On bare paper, but a few run into the text."""
        rng = self.rng
        least_free = rng.choice([0.97, 0.75, 0], p=[0.65, 0.3, 0.05]) if medium != "black ink" else 0.9
        for middle in rng.integers(8, SIDE - 8, (_TRIES, 2)):
            corner = tuple(middle - np.array(cover.shape[::-1]) // 2)
            window, part = _clipped(cover, corner)
            is_free = (places[window] == FREE) & (truth[window] == 0)
            if (part * is_free).sum() > least_free * part.sum():
                self._draw(light, truth, cover, corner, medium)
                return

    def _draw(self, light: np.ndarray, truth: np.ndarray, cover: np.ndarray, corner: tuple, medium: str) -> None:
        rng = self.rng
        window, part = _clipped(cover, corner)
        if not part.size:
            return
        absorbs, grain = MEDIA[medium]
        y, x = rng.integers(0, 3 * SIDE, 2)
        noise = np.s_[y : y + len(part), x : x + part.shape[1]]
        uneven = 1 + rng.uniform(0, grain) * self.grain[noise] + rng.uniform(0, 0.25) * self.pressure[noise]
        pressure = rng.uniform(*((0.4, 1.4) if "pencil" in medium else (0.65, 1.3)))
        density = cv2.GaussianBlur(part * uneven.clip(0.2), (5, 5), rng.uniform(0.3, 0.65)) * pressure
        # Graphite may look bluish, neutral or brownish, by the light and by how the scan was compressed.
        tint = 1 + rng.normal(0.06, 0.07) * np.array([-1, 0, 1]) + rng.normal(0, 0.02, 3)
        colour = (absorbs * tint).astype(np.float32)
        light[window] *= (1 - density[..., None] * colour).clip(0.05)
        truth[window] = np.maximum(truth[window], part)

    def _scanned(self, light: np.ndarray) -> np.ndarray:
        rng = self.rng
        if rng.random() < 0.2:
            light = cv2.GaussianBlur(light, (0, 0), rng.uniform(0.4, 0.7))
        if rng.random() < 0.3:
            y, x = rng.integers(0, 3 * SIDE, 2)
            light *= 1 + rng.uniform(0, 0.025) * self.grain[y : y + SIDE, x : x + SIDE, None]
        grey = cv2.cvtColor(cv2.cvtColor(light, cv2.COLOR_RGB2GRAY), cv2.COLOR_GRAY2RGB)
        saturation = 0 if rng.random() < 0.18 else rng.uniform(0.6, 1.25)
        return cv2.addWeighted(light, saturation, grey, 1 - saturation, 0, dtype=cv2.CV_8U)

    def _one_of(self, things: Any) -> Any:
        return things[self.rng.integers(len(things))]

    def _weighted(self, shares: dict[str, float]) -> str:
        return list(shares)[self.rng.multinomial(1, list(shares.values())).argmax()]


def _clipped(cover: np.ndarray, corner: tuple) -> tuple[tuple[slice, slice], np.ndarray]:
    """The window of the square that a cover with this corner takes up, and the part of it that lies there."""
    x, y = corner
    part = cover[max(-y, 0) : max(SIDE - y, 0), max(-x, 0) : max(SIDE - x, 0)]
    return np.s_[max(y, 0) : max(y, 0) + len(part), max(x, 0) : max(x, 0) + part.shape[1]], part
