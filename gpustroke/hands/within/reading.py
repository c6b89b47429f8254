"""What one strip shows of its scribe: the shapes of its letters, their size, the pen and the ink."""

from dataclasses import dataclass

import cv2
import numpy as np

from gpustroke.hands.within.shapes import count_shapes
from gpustroke.hands.within.strips import COARSER, HEIGHT, ROWS, Strip

_CORE = slice(ROWS // 2 - 10, ROWS // 2 + 10)
_WIDER_THAN_STROKES = np.ones((13, 13), np.uint8)
_NEARBY, _WHOLE_SHARE = 4 * HEIGHT + 1, 0.2  # the ink's depth is that of so many px, and of the whole line
_PAPER = 0.3  # the quantile of the darkness that is bare paper's grain
_FAINTEST = 0.03
_EDGE, _STEEP = (
    0.3,
    0.8,
)  # of the ink's depth, where an edge begins; and the quantile of the slopes that stands for them
_SIZE_WEIGHT = 0.3  # of the logarithms of height and width, against the histograms


@dataclass(frozen=True)
class Reading:
    """`writing` is the length of the outlines in letter heights. `ink` has the measures `samples.INK`."""

    shapes: np.ndarray
    writing: float
    height: float
    width: float
    ink: np.ndarray

    @property
    def features(self) -> np.ndarray:
        return np.append(self.shapes, _SIZE_WEIGHT * np.log([self.height, self.width], dtype=np.float32))


def read_strip(strip: Strip) -> Reading:
    darkness = _darkness(strip)
    # Weighted by their cubes, the pixels in the middle of the strokes decide.
    cubes = darkness[_CORE] ** 2 * darkness[_CORE]
    sums, weights = (cubes * darkness[_CORE]).sum(axis=0), cubes.sum(axis=0) + 1e-9
    depth = float(sums.sum() / weights.sum())
    sums, weights = (cv2.blur(each[None], (_NEARBY, 1)) + _WHOLE_SHARE * each.mean() for each in (sums, weights))
    inked = np.minimum(darkness / np.maximum(sums / weights, _FAINTEST), 1)
    shapes, writing, width = count_shapes(inked)
    density = -np.log1p(-np.clip(depth, _FAINTEST, 0.95))
    ink = np.array([np.log(density), *_hue(strip.colours, inked), _sharpness(inked, strip.height)], np.float32)
    return Reading(shapes, writing, strip.height, width * strip.height / HEIGHT, ink)


def _darkness(strip: Strip) -> np.ndarray:
    """The share of the paper's light that each pixel takes."""
    grey = cv2.GaussianBlur(strip.grey, (3, 3), 0.6)
    paper = cv2.blur(cv2.morphologyEx(grey, cv2.MORPH_CLOSE, _WIDER_THAN_STROKES), _WIDER_THAN_STROKES.shape)
    darkness = 1 - cv2.divide(grey, np.maximum(paper, 1), dtype=cv2.CV_32F)
    sample = darkness[::3, ::3].ravel()
    grain = max(np.partition(sample, rank := int(_PAPER * len(sample)))[rank], 0)
    darkness = np.maximum(darkness - grain, 0)
    return darkness if strip.is_own is None else darkness * strip.is_own


def _sharpness(inked: np.ndarray, height: float) -> float:
    """The logarithm of how steeply the ink ends, in shares of its depth for each px of the page."""
    across, down = (cv2.Sobel(inked[_CORE], cv2.CV_32F, *way, ksize=1) / 2 for way in ((1, 0), (0, 1)))
    slopes = cv2.magnitude(across, down)[inked[_CORE] > _EDGE]
    steep = np.partition(slopes, rank := int(_STEEP * len(slopes)))[rank] if len(slopes) else 0
    return float(np.log(max(steep, _FAINTEST) * HEIGHT / height))


def _hue(colours: np.ndarray, inked: np.ndarray) -> np.ndarray:
    """How much more blue than red light the ink takes, and how much more green than those two, as shares.

    Each channel's detail is regressed on the ink's, so neither the paper's colour nor the coarse pixels count.
    """
    cover = cv2.resize(inked, None, fx=1 / COARSER, fy=1 / COARSER, interpolation=cv2.INTER_AREA)
    cover -= cv2.blur(cover, (7, 7))
    cover *= cv2.blur(abs(cover), (3, 3))
    light = np.log(colours + np.float32(8))
    red, green, blue = cover.ravel() @ (cv2.blur(light, (7, 7)) - light).reshape(-1, 3)
    return np.clip(np.array([blue - red, green - (red + blue) / 2]) / max((red + green + blue) / 3, 1e-6), -2, 2)
