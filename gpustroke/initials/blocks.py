"""Tells whether two impressions come from one woodblock, by laying one on the other.

Three steps, each dearer than the last: a vector of edge directions, the best correlation of two small sketches over
turns, scales and shifts, and an affine fit of the fine lines. A transform is 3 x 3 and acts on x, y, 1.
"""

from dataclasses import dataclass
from functools import cached_property
from itertools import product

import cv2
import numpy as np
from scipy import fft

from gpustroke.initials.picture import blurred, gradients
from gpustroke.learning.retrieval import unit_rows

SKETCH_SIDE = 48
LAYOUT_LENGTH = 8 * 8 * 5
# The least correlation of a verified match: over all, and in three quarters of its lines.
_SAME_BLOCK, _SAME_NEARLY_EVERYWHERE = 0.42, 0.26
_REACH = 1.9  # from the centre to the sketch's border, in standard deviations of the ink
_PADDED, _SHIFT = 60, 10
_POSES = np.array(
    [
        np.vstack([cv2.getRotationMatrix2D(((SKETCH_SIDE - 1) / 2,) * 2, angle, 1.06**step), [0, 0, 1]])
        for angle, step in product((-8, -4, 0, 4, 8), range(-4, 5))
    ]
)
_QUARTER_TURN = np.array([[0, 1, 0], [-1, 0, SKETCH_SIDE - 1], [0, 0, 1]])  # of a sketch, anticlockwise
_TAPER = np.sqrt(np.outer(*[np.hanning(SKETCH_SIDE + 2)[1:-1].clip(0, 0.5) * 2] * 2)).astype(np.float32)


@dataclass(frozen=True)
class Alignment:
    """`transform` leads from the first picture to the second. `correlation` is that of their fine lines."""

    transform: np.ndarray
    correlation: float
    same_block: bool

    @property
    def turn(self) -> float:
        """How far the second is turned against the first, in degrees, counter-clockwise as it is seen."""
        (xx, xy), (yx, yy) = self.transform[:2, :2]
        return float(np.degrees(np.arctan2(xy - yx, xx + yy)))

    @property
    def scale(self) -> float:
        return float(np.sqrt(abs(np.linalg.det(self.transform))))


@dataclass(frozen=True)
class Impression:
    """A standard picture, with what each step needs of it."""

    picture: np.ndarray

    @cached_property
    def frame(self) -> np.ndarray:
        """From the sketch to the picture. It follows the carved area, whatever the margins and the inking."""
        steepness = blurred(cv2.magnitude(*gradients(blurred(self.picture, 1))), 3.5)
        usual = np.vdot(steepness, steepness) / (steepness.sum() + 1) + 1
        carved = (3 * steepness / usual - 1.2).clip(1e-6, 1)
        moments = cv2.moments(carved)
        centre = np.array([moments["m10"], moments["m01"]]) / moments["m00"]
        step = 2 * _REACH * np.sqrt(np.sqrt(moments["mu20"] * moments["mu02"]) / moments["m00"]) / SKETCH_SIDE
        x, y = centre - step * (SKETCH_SIDE - 1) / 2
        return np.array([[step, 0, x], [0, step, y], [0, 0, 1]])

    @cached_property
    def sketch(self) -> np.ndarray:
        """The shapes of middle size, as signed bytes."""
        lines = _lines(self.picture, 0.6 * self.frame[0, 0])
        return np.rint(40 * _TAPER * sampled(lines, self.frame, (SKETCH_SIDE,) * 2)).clip(-127, 127).astype(np.int8)

    @cached_property
    def layout(self) -> np.ndarray:
        """In 8 x 8 overlapping cells: the edges in four directions, and the tone."""
        small = sampled(blurred(self.picture, 0.6 * self.frame[0, 0]), self.frame, (SKETCH_SIDE,) * 2)
        size, angle = cv2.cartToPolar(*gradients(small))
        edges = np.sqrt(size)[..., None] * np.cos(angle[..., None] - np.arange(4, dtype=np.float32) * np.pi / 4) ** 4
        cells = cv2.resize(blurred(edges, 2.5), (8, 8), interpolation=cv2.INTER_AREA)
        tone = cv2.resize(blurred(small, 2) - blurred(small, 7), (8, 8), interpolation=cv2.INTER_AREA)
        parts = [cells - cells.mean(axis=2, keepdims=True), tone - tone.mean()]
        return unit_rows(np.concatenate([unit_rows(part.ravel()) for part in parts]))

    @cached_property
    def middle_lines(self) -> np.ndarray:
        return cv2.pyrDown(_lines(self.picture, 1.6))

    @cached_property
    def fine_lines(self) -> np.ndarray:
        return _lines(self.picture, 1.0)

    @cached_property
    def _posed_spectra(self) -> np.ndarray:
        sketch = self.sketch.astype(np.float32)
        return _spectra(np.array([cv2.warpAffine(sketch, pose[:2], sketch.shape) for pose in _POSES])).conj()

    def poses(self, sketches: np.ndarray, quarters: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """For each of the other `sketches`: the best correlation, and the transform from this picture to it.

        Each is taken to be turned anticlockwise by its `quarters`, as a block may be set on its side or upside down.
        """
        squares = sketches.reshape(-1, SKETCH_SIDE, SKETCH_SIDE)
        upright = np.array([np.rot90(square, -turns) for square, turns in zip(squares, quarters, strict=True)])
        scores, transforms = np.empty(len(sketches)), np.empty((len(sketches), 3, 3))
        unframe, shifts = np.linalg.inv(self.frame), np.arange(-_SHIFT, _SHIFT + 1)
        for number, spectrum in enumerate(_spectra(upright)):
            rows = fft.ifft(self._posed_spectra * spectrum, axis=1, overwrite_x=True)[:, shifts]
            surface = fft.irfft(rows, axis=2)[..., shifts]
            pose, y, x = np.unravel_index(surface.argmax(), surface.shape)
            shift = np.array([[1, 0, shifts[x]], [0, 1, shifts[y]], [0, 0, 1]])
            scores[number] = surface[pose, y, x]
            transforms[number] = (
                np.linalg.matrix_power(_QUARTER_TURN, quarters[number]) @ shift @ _POSES[pose] @ unframe
            )
        return scores, transforms

    def align(self, other: "Impression", pose: np.ndarray | None = None) -> Alignment:
        """Refine one of the `poses`. Paper shrinks unevenly, so the fit is affine."""
        if pose is None:
            scores, poses = self.poses(np.array([other.sketch] * 4), np.arange(4))
            pose = poses[scores.argmax()]
        start = other.frame @ pose
        halve = np.diag([0.5, 0.5, 1])
        half = fitted(self.middle_lines, other.middle_lines, halve @ start @ np.linalg.inv(halve))
        transform = np.linalg.inv(halve) @ half @ halve
        found = self._judged(other, transform)
        if found.correlation > _SAME_BLOCK / 2:
            found = self._judged(other, fitted(self.fine_lines, other.fine_lines, transform))
        return found

    def _judged(self, other: "Impression", transform: np.ndarray) -> Alignment:
        """Frames are alike in all blocks and neighbouring text in none, so the middle counts most."""
        shape = self.picture.shape
        weights = cv2.warpAffine(_TAPER, self.frame[:2], shape[::-1]) ** 2
        own, laid = self.fine_lines, sampled(other.fine_lines, transform, shape)
        energy = np.vdot(weights * own, own) * np.vdot(weights * laid, laid)
        correlation = float(np.clip(np.vdot(weights * own, laid) / np.sqrt(max(energy, 1e-9)), 0, 1))
        return Alignment(transform, correlation, correlation >= _SAME_BLOCK and _agree_throughout(own, laid, weights))


def turned_layouts(layouts: np.ndarray, quarters: int) -> np.ndarray:
    """What these rows of `Impression.layout` would be if their pictures were turned anticlockwise."""
    edges, tones = np.split(layouts, [8 * 8 * 4], axis=1)
    # The four directions are 45 degrees apart.
    cells = [np.roll(edges.reshape(-1, 8, 8, 4), 2 * quarters, axis=3), tones.reshape(-1, 8, 8)]
    return np.hstack([np.rot90(part, quarters, axes=(1, 2)).reshape(len(layouts), -1) for part in cells])


def _agree_throughout(own: np.ndarray, laid: np.ndarray, weights: np.ndarray) -> bool:
    """Two blocks of one letter from one alphabet agree well in that letter, and not in what surrounds it."""
    shared, energy = blurred(own * laid, 3), blurred(own * own + laid * laid, 3) / 2
    return bool(np.vdot(weights * energy, shared > _SAME_NEARLY_EVERYWHERE * energy) >= 0.75 * np.vdot(weights, energy))


def sampled(image: np.ndarray, transform: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    """An image of `shape` that has at each place what `image` has at its transform, and 0 beyond."""
    return cv2.warpAffine(image, transform[:2], shape[::-1], flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP)


def fitted(first: np.ndarray, second: np.ndarray, start: np.ndarray) -> np.ndarray:
    """The affine transform near `start` that correlates best, or `start` if there is none that paper could make."""
    criteria = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 12, 1e-3)
    try:
        found = cv2.findTransformECC(first, second, start[:2].astype(np.float32), cv2.MOTION_AFFINE, criteria, None, 1)
    except cv2.error:  # its way of saying that the pictures do not correlate
        return start
    stretches = np.linalg.svd(found[1][:, :2] @ np.linalg.inv(start[:2, :2]), compute_uv=False)
    return np.vstack([found[1], [0, 0, 1]]) if np.abs(stretches - 1).max() < 0.15 else start


def _lines(picture: np.ndarray, sigma: float) -> np.ndarray:
    """Detail of one size at even contrast, so that pale and heavy parts count alike."""
    detail = blurred(picture, sigma) - blurred(picture, 2.5 * sigma)
    return detail / np.sqrt(blurred(detail * detail, 4 * sigma) + 40)


def _spectra(sketches: np.ndarray) -> np.ndarray:
    unit = unit_rows(sketches.reshape(len(sketches), SKETCH_SIDE**2).astype(np.float32)).reshape(sketches.shape)
    return fft.rfft2(unit, (_PADDED, _PADDED))
