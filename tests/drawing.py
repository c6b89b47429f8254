"""Small drawn fixtures."""

import cv2
import numpy as np
from PIL import Image

from gpustroke.synthetic.canvas import coverage, scan
from gpustroke.synthetic.shapes import stroke_outline


def line(x0, y0, x1, y1, width=9):
    """The outline of a straight stroke with round ends, whose body runs between the two points."""
    start, end = complex(x0, y0), complex(x1, y1)
    return stroke_outline((start + end) / 2, np.angle(end - start), abs(end - start), width, np.random.default_rng(0))[
        0
    ]


def scanned(outlines, shape=(200, 200), seed=0, **options):
    return scan(coverage(outlines, shape), np.random.default_rng(seed), **options)


def bars(count):
    """A page of this many strokes, by which it can be told from others."""
    return scanned([line(20, 20 + 25 * row, 140, 26 + 25 * row) for row in range(count)], (50 + 25 * count, 170))


def save(path, pixels, **options):
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(pixels).save(path, **options)
    return path


def strokes_by_page(store):
    return store.table("strokes").groupby("page", sort=False).size().to_dict()


def distances_to_ring(points, ring):
    """From each point to the nearest side of a closed polygon."""
    ring = np.ascontiguousarray(ring, np.float32)
    return np.abs([cv2.pointPolygonTest(ring, point, True) for point in points.tolist()])
