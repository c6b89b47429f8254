"""The writing that a user means by a box: lines of the main text, a part of them, or a gloss or note beside them."""

from dataclasses import dataclass

import cv2
import numpy as np
from scipy.ndimage import gaussian_filter1d
from scipy.signal import find_peaks

from gpustroke.hands.within.strips import Course, Strip, resampled
from gpustroke.records import Scan

MOSTLY = 0.6  # of a line's length
MANY = 4  # lines in a box are its subject, whatever stands between them
_SMALL = 0.8  # of the main text's height: a line so small may be a gloss
# These are in letter heights of the main text.
_SHORTEST, _MARGIN, _FRAME = 1.0, 2.0, 0.7
_CORE, _REACH, _HALO = 0.8, 0.6, 0.1  # a line's own band, its ascenders, and the blur round its ink
_WORKING_HEIGHT = 24  # px of the main text's letters while a gloss is sought
_LONGEST_SIDE = 3000  # px of a box meanwhile
_SLOPES = np.linspace(-0.12, 0.12, 9)
_FURTHER_LINE = 0.6  # of the darkness of a note's strongest line
_SPREAD = 0.35  # of the box's width, along which a gloss has ink
_LEAST_HEIGHT = 0.3
_STROKES_HIGH = 5
_FAINTEST = 0.06  # of the paper's light: the grain of bare parchment takes less


@dataclass(frozen=True)
class WrittenPage:
    """The `courses` of its main text run along the unit vector `heading`, with letters that are `height` px high."""

    scan: Scan
    ink: np.ndarray
    courses: list[Course]
    height: float
    heading: complex

    @classmethod
    def of(cls, scan: Scan, ink: np.ndarray, courses: list[Course], stroke_width: float) -> "WrittenPage":
        """Without a main text the page is taken to be upright, and its letters to be a few strokes high."""
        if not courses:
            return cls(scan, ink, courses, _STROKES_HIGH * stroke_width, 1)
        heights, lengths = np.array([(course.height, course.length) for course in courses]).T
        height = np.quantile(heights, 0.5, weights=lengths, method="inverted_cdf")
        heading = sum(course.places[-1] - course.places[0] for course in courses)
        return cls(scan, ink, courses, float(height), complex(heading / abs(heading)))

    def strips_in(self, box: np.ndarray) -> tuple[list[Strip], bool]:
        """The strips of the writing in x0, y0, x1, y1, and whether they are main text.

        A box round a gloss often takes in the word that is glossed. So a few lines of the main text count only where
        the box fits one of them, or no other writing spans it.
        """
        box = box.clip(0, np.tile(self.ink.shape[::-1], 2) - 1)
        if (box[2:] - box[:2]).min() < _LEAST_HEIGHT * self.height:
            return [], False
        main, parts = [], []
        for course in self.courses:
            part, share = part_inside(course, box)
            if share < MOSTLY or course.height > _SMALL * self.height:
                main.append(course)
            if share * course.length > _SHORTEST * course.height:
                parts.append(part)
        if len(parts) < MANY and not any(_is_framed(part, box) for part in parts):
            is_own = self._beside(main, box)
            glosses, spread = self._glosses(box, is_own)
            if spread > _SPREAD or not parts:
                return [Strip.cut(self.scan, course, is_own) for course in glosses], False
        return [Strip.cut(self.scan, part) for part in parts], True

    def _beside(self, main: list[Course], box: np.ndarray) -> np.ndarray:
        """A mask of the page: the box, less these lines and the ink that reaches out from them."""
        left, top = np.maximum(box[:2] - _MARGIN * self.height, 0).astype(int)
        right, bottom = (box[2:] + _MARGIN * self.height).astype(int)
        ink = np.ascontiguousarray(self.ink[top:bottom, left:right]).view(np.uint8)
        cores = np.zeros_like(ink)
        for course in main:
            points = np.column_stack([course.places.real - left, course.places.imag - top]).astype(np.int32)
            cv2.polylines(cores, [points], False, 1, max(round(_CORE * course.height), 1))
        reached = cores & ink
        for _ in range(round(_REACH * self.height)):
            reached = cv2.dilate(reached, np.ones((3, 3), np.uint8)) & ink
        halo = np.ones((2 * round(_HALO * self.height) + 1,) * 2, np.uint8)
        is_own = np.zeros(self.ink.shape, np.uint8)
        x0, y0, x1, y1 = box.astype(int)
        is_own[y0 : y1 + 1, x0 : x1 + 1] = 1
        is_own[top:bottom, left:right] &= 1 - cv2.dilate(reached | cores, halo)
        return is_own

    def _glosses(self, box: np.ndarray, is_own: np.ndarray) -> tuple[list[Course], float]:
        """The lines in what is left of a box, and the share of its width along which the strongest has ink.

        They are sought in the grey, since the ink of a faint gloss may not have been found.
        """
        step = max(self.height / _WORKING_HEIGHT, (box[2:] - box[:2]).max() / _LONGEST_SIDE)
        centre, along = complex(*(box[:2] + box[2:]) / 2), step * self.heading
        corners = (box[[0, 2, 2, 0]] + 1j * box[[1, 1, 3, 3]] - centre) / along
        x, y = (
            np.arange(-int(reach), int(reach) + 1)
            for reach in (corners.real.max(), corners.imag.max() + _WORKING_HEIGHT)
        )
        grid = (centre + along * (x + 1j * y[:, None])).astype(np.complex64)
        grey = cv2.GaussianBlur(resampled(self.scan.grey, grid, step), (0, 0), 1)
        paper = cv2.morphologyEx(grey, cv2.MORPH_CLOSE, np.ones((_WORKING_HEIGHT // 2 + 1,) * 2, np.uint8))
        darkness = 1 - grey / np.maximum(paper, 1, dtype=np.float32)
        darkness = np.maximum(darkness - np.median(darkness), 0)
        own = darkness * resampled(is_own, grid, 1)
        sheared = [
            cv2.warpAffine(own, np.array([[1, 0, 0], [-slope, 1, slope * len(x) / 2]]), own.shape[::-1])
            for slope in _SLOPES
        ]
        profiles = gaussian_filter1d(
            np.stack([(each * np.sqrt(each)).sum(axis=1) for each in sheared]), _WORKING_HEIGHT / 16
        )
        best = int(((profiles**2).sum(axis=1) * (1 - 0.3 * abs(_SLOPES))).argmax())
        bands = _bands(profiles[best])
        if not bands:
            return [], 0.0
        ends = x[[0, -1]] * (1 + 1j * _SLOPES[best])
        courses = [
            Course(
                centre + along * (ends + 1j * (y[0] + (top + bottom) / 2)),
                step * max(bottom - top, _LEAST_HEIGHT * _WORKING_HEIGHT),
            )
            for top, bottom in bands
        ]
        top, bottom = bands[0]
        darkest = sheared[best][int(top) : int(bottom) + 1].max(axis=0)
        if np.quantile(darkest, 0.95) < _FAINTEST:
            return [], 0.0
        is_inked = darkest > max(0.4 * np.quantile(darkest, 0.95), 0.2 * np.quantile(darkness, 0.99))
        return courses, float(is_inked.mean())


def part_inside(course: Course, box: np.ndarray) -> tuple[Course, float]:
    """The part of a line whose middle lies in the box, and its share of the line."""
    left, top, right, bottom = course.extent
    if left > box[2] or top > box[3] or right < box[0] or bottom < box[1]:
        return course, 0.0
    places = np.interp(
        np.linspace(0, course.length, int(4 * course.length / course.height) + 2), course.ways, course.places
    )
    is_inside = (places.real >= box[0]) & (places.real <= box[2]) & (places.imag >= box[1]) & (places.imag <= box[3])
    inside = np.flatnonzero(is_inside)
    return Course(places[inside[0] : inside[-1] + 1], course.height) if len(inside) else course, float(is_inside.mean())


def _is_framed(part: Course, box: np.ndarray) -> bool:
    """Whether the box was drawn round this line, with it in the middle."""
    return bool(abs(part.box() - box).max() < _FRAME * part.height)


def _bands(profile: np.ndarray) -> list[tuple[float, float]]:
    """The top and the bottom of each line's small letters, the darkest line first."""
    smooth = gaussian_filter1d(profile, _WORKING_HEIGHT / 6)
    peaks = find_peaks(smooth, height=_FURTHER_LINE * smooth.max(), prominence=0.3 * smooth.max())[0]
    bands: list[tuple[float, float]] = []
    for peak in peaks[np.argsort(-smooth[peaks])].tolist():
        pale = np.flatnonzero(profile <= smooth[peak] / 2)
        top, bottom = pale[pale < peak].max(initial=0), pale[pale > peak].min(initial=len(profile) - 1)
        if not any(above < peak < below for above, below in bands):
            bands.append((top + 0.5, bottom - 0.5))
    return bands
