"""Chooses a source, and looks at a square of it at some scale and angle."""

from collections import Counter, defaultdict

import cv2
import numpy as np

from gpustroke.layout.classes import PAGE_AREA
from training.zones.sources import Source

_WHOLE_PAGES = ("pages", "sharp", "glossed", "arabic", "more prints")


def shelved(sources: list[Source]) -> dict[str, list[Source]]:
    shelves = defaultdict(list)
    for source in sources:
        shelves[source.shelf].append(source)
    return shelves


class Shelves:
    """Draws from each shelf by its share. Within one, the chances lie between each page alike and each book alike."""

    def __init__(self, shelves: dict[str, list[Source]], shares: dict[str, float]) -> None:
        self._sources = [source for shelf in shares for source in shelves[shelf]]
        self._bounds = np.cumsum(np.concatenate([share * _chances(shelves[shelf]) for shelf, share in shares.items()]))

    def draw(self, rng: np.random.Generator) -> Source:
        return self._sources[np.searchsorted(self._bounds, rng.uniform(0, self._bounds[-1]))]


def _chances(shelf: list[Source]) -> np.ndarray:
    counts = Counter(source.book for source in shelf)
    chances = np.array([counts[source.book] ** (0 if source.book == "simulated" else -0.5) for source in shelf])
    return chances / chances.sum()


def random_scale(source: Source, rng: np.random.Generator) -> float:
    """Mostly near the size at which the network meets such an image, and at times that of a detail from it."""
    usual = min(1.0, np.sqrt(PAGE_AREA / np.prod(source.image.shape[:2])))
    if source.shelf in _WHOLE_PAGES:
        is_detail = rng.random() < (0.1 if source.shelf in ("pages", "glossed") else 0.4)
        low, high = (1.3, 4 if source.shelf == "sharp" else 2.8) if is_detail else (0.75, 1.25)
    else:
        low, high = (0.6, 3) if source.shelf == "initials" else (0.45, 1.5)
    return usual * low * (high / low) ** rng.random()


def placing(
    middle: np.ndarray, side: int, scale: float, turns: int, rng: np.random.Generator, is_mirrored: bool = False
) -> np.ndarray:
    """The (2, 3) matrix from a source to a view of its place `middle`, a little skewed and stretched."""
    skew = rng.normal(0, 1) if rng.random() < 0.85 else rng.uniform(-12, 12)
    stretch = np.exp(rng.normal(0, 0.08) * np.array([1, -1])) * [-1 if is_mirrored else 1, 1]
    linear = cv2.getRotationMatrix2D((0, 0), 90 * turns + skew, scale)[:, :2] * stretch
    return np.column_stack([linear, side / 2 - linear @ middle])


def seen(source: Source, image: np.ndarray, matrix: np.ndarray, side: int, rng: np.random.Generator) -> np.ndarray:
    """The view of `image`, which is the source's own or a collage on it. Around it lies paper or a scanner's bed."""
    if np.hypot(*matrix[0, :2]) < 0.6 and image is source.image:
        image, matrix = source.halved, matrix * [2, 2, 1]
    is_on_paper = rng.random() < (0.3 if source.shelf in _WHOLE_PAGES else 0.85)
    bed = source.paper if is_on_paper else np.full(3, rng.choice([0, 30, 128, 220, 255]))
    return cv2.warpAffine(image, matrix, (side, side), borderValue=bed.tolist())
