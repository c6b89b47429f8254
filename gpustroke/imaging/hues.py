"""The hue of each mark, from the colour preview. In grey a rubric is as pale as show-through; in colour it is not."""

import cv2
import numpy as np

from gpustroke.imaging.components import Components
from gpustroke.records import Scan

_PAPER_RADIUS = 2  # stroke widths
_RUNS_SAMPLED = 100_000


def redness(marks: Components, scan: Scan, stroke_width: float) -> np.ndarray:
    """How much more green than red light a mark takes from its paper, as a share of both.

    Black has 0, brown a little, vermilion nearly 1, and blue less than 0. Mixing ink with paper, as the
    preview does, leaves that share as it is.
    """
    preview, factor = scan.preview, scan.preview_factor
    side = 2 * int(np.ceil(_PAPER_RADIUS * stroke_width / factor)) + 1
    paper = cv2.dilate(preview, np.ones((side, side), np.uint8))
    step = len(marks.runs) // _RUNS_SAMPLED + 1
    (rows, starts, stops), labels = marks.runs[::step].T, marks.labels[::step]
    cells = rows // factor * preview.shape[1] + (starts + stops) // (2 * factor)
    ink, around = (image.reshape(-1, 3).take(cells, axis=0) + np.float32(1) for image in (preview, paper))
    red, green = (np.bincount(labels, 1 - ink[:, c] / around[:, c], marks.count) for c in (0, 1))
    return (green - red) / np.maximum(green + red, 1e-6)
