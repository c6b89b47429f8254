"""A page as the search for initials sees it: reduced, with its ink, its paint and the distance between its lines.

The ink of the stroke analysis will not do: it takes solid areas for paper and pale flourishes for show-through.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from gpustroke.imaging.plain_paper import divide_by_paper
from gpustroke.initials.picture import blurred, resized

PITCH = 24  # from one line of text to the next, in pixels of the layers
_SURVEY_SIDE, _STRIP = 1400, 48
_LEAST_PITCH, _LEAST_PAGE = 8, 600


@dataclass(frozen=True)
class PageLayers:
    """Masks of 0 and 1. A pixel spans `step` (along x and y) pixels of the page."""

    ink: np.ndarray
    paint: np.ndarray
    step: np.ndarray


def page_layers(grey: np.ndarray, preview: np.ndarray) -> PageLayers | None:
    """None for a page without lines of text."""
    size = np.array(grey.shape[::-1])
    shrunk = min(1.0, _SURVEY_SIDE / np.sqrt(grey.size))
    survey = _scaled(grey, size * shrunk)
    pitch = line_pitch(255 - _lightness(survey, max(survey.shape) // 60 + 1))
    if pitch is None:
        return None
    size = size * shrunk * PITCH / pitch
    darkness = 255 - _lightness(_scaled(survey if pitch >= PITCH else grey, size), PITCH)
    ink = _ink(darkness)
    paint = _paint(_scaled(preview, size), darkness, ink)
    return PageLayers(_without_rules(ink), paint, np.divide(grey.shape, ink.shape)[::-1])


def is_page_of_text(grey: np.ndarray, preview: np.ndarray) -> bool:
    """Whether an image is oblong and many lines high, and much of its ink lies in marks no higher than a line."""
    layers = page_layers(grey, preview) if max(grey.shape) >= max(_LEAST_PAGE, 1.15 * min(grey.shape)) else None
    if layers is None or len(layers.ink) < 20 * PITCH:
        return False
    heights, areas = _heights_and_areas(layers.ink)
    return bool(areas[heights < 1.5 * PITCH].sum() > 0.3 * areas.sum())


def line_pitch(darkness: np.ndarray) -> float | None:
    """The first strong repeat down narrow strips of the page, which skew and columns do not disturb."""
    from scipy.signal import find_peaks  # slow to import

    height, width = darkness.shape
    if min(height, width) < 2 * _STRIP:
        return None
    edges = cv2.absdiff(darkness[:, 1:], darkness[:, :-1]).astype(np.float32)
    strips = np.sqrt(cv2.resize(edges, (width // _STRIP, height), interpolation=cv2.INTER_AREA) + 1)
    strips = cv2.GaussianBlur(strips, (1, 0), 0, sigmaY=1.5) - cv2.blur(strips, (1, height // 12 | 1))
    repeats = np.fft.irfft((np.abs(np.fft.rfft(strips, 2 * height, axis=0)) ** 2).sum(axis=1))[: height // 5]
    peaks, properties = find_peaks(repeats, prominence=0.03 * repeats[0] + 1e-3)
    if (letter := _letter_height(_ink(darkness))) is None:
        return None
    # On a title page no distance repeats, or that of whole headings does.
    strengths = properties["prominences"] * (peaks >= max(_LEAST_PITCH, 1.1 * letter)) * (peaks <= 4.5 * letter)
    return float(peaks[np.argmax(strengths >= 0.5 * strengths.max())]) if strengths.any() else 2.4 * letter


def _heights_and_areas(ink: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    # A search for a small crop never comes here, and need not wait for Numba.
    from gpustroke.imaging.components import Components

    marks = Components.of(ink.view(bool))
    return marks.boxes[:, 3] - marks.boxes[:, 1] + 1, marks.areas


def _letter_height(ink: np.ndarray) -> float | None:
    """The median over the marks, where a speck counts little and an ornament no more than a large letter."""
    heights = _heights_and_areas(ink)[0]
    heights = heights[heights >= 4]
    weights = np.minimum(heights, len(ink) / 40)
    return float(np.quantile(heights, 0.5, weights=weights, method="inverted_cdf")) if len(heights) >= 12 else None


def _ink(darkness: np.ndarray) -> np.ndarray:
    return (darkness > max(30.0, 0.9 * cv2.threshold(darkness, 0, 1, cv2.THRESH_OTSU)[0])).view(np.uint8)


def _without_rules(ink: np.ndarray) -> np.ndarray:
    """Page edges, gutters and ruled margins are far longer than an initial's frame, and may touch it."""
    wide = cv2.dilate(ink, np.ones((3, 5), np.uint8))
    rules = cv2.morphologyEx(wide, cv2.MORPH_OPEN, np.ones((11 * PITCH + 1, 1), np.uint8))
    # The inside of a very large initial is as long, but has more of its kind beside it.
    return ink & ~(rules & (cv2.blur(wide * np.uint8(255), (4 * PITCH, 4 * PITCH)) < 170))


def _scaled(image: np.ndarray, size: np.ndarray) -> np.ndarray:
    """Halving first is several times as fast as one step of odd size."""
    width, height = np.rint(size).clip(1).astype(int).tolist()
    while image.shape[1] >= 2 * width and image.shape[0] >= 2 * height:
        even = image[: len(image) // 2 * 2, : image.shape[1] // 2 * 2]
        image = resized(even, even.shape[1] // 2, len(even) // 2)
    return cv2.resize(image, (width, height))


def _lightness(image: np.ndarray, pitch: int) -> np.ndarray:
    """Against a paper without anything dark that is narrower than three lines."""
    small = _scaled(image, np.array(image.shape[1::-1]) * min(1, 8 / pitch))
    return divide_by_paper(image, small, 12, lambda paper: cv2.blur(paper, (5, 5)))[0]


def _paint(colour: np.ndarray, darkness: np.ndarray, ink: np.ndarray) -> np.ndarray:
    """Where the hue is not the one that this page's ink and paper give at the same darkness."""
    hue = cv2.cvtColor(_lightness(colour, PITCH), cv2.COLOR_RGB2YCrCb)
    bands, away = darkness[::3, ::3] // 16, []
    for channel in cv2.split(hue)[1:]:
        counts = np.bincount((bands.astype(int) * 256 + channel[::3, ::3]).ravel(), minlength=4096).reshape(16, 256)
        usual = (counts.cumsum(axis=1) < counts.sum(axis=1, keepdims=True) / 2).sum(axis=1)
        known = np.flatnonzero(counts.any(axis=1))
        table = np.interp(np.arange(256), known * 16 + 8, usual[known]).astype(np.float32)
        away.append(blurred(channel - cv2.LUT(darkness, table), 0.8))
    distance = cv2.magnitude(*away)
    noise = float(np.median(distance[ink > 0])) if ink.any() else 0.0
    return ((distance > max(9, 3.5 * noise)) & (darkness > 25)).view(np.uint8)
