"""The two graphs of an initial. Places, areas and lengths are shares of the picture, so its size does not count."""

from typing import NamedTuple

import numpy as np

from gpustroke.config.initials import InitialSettings

_LEAST_SHAPE = 0.002
_MOST_ECCENTRIC = 0.997
_FURTHEST = 0.45


class Graph(NamedTuple):
    """Rows of float32. An edge begins with the numbers of its two nodes."""

    nodes: np.ndarray
    edges: np.ndarray


def select_shapes(classes: np.ndarray, most: int) -> np.ndarray:
    """The x, y, area and eccentricity of the largest components that are neither the frame nor the paper around it."""
    from skimage.measure import label

    labels = label(classes, connectivity=1)
    area, centre, (xx, xy, yy) = _moments(labels)
    spread = np.hypot(xx - yy, 2 * xy)
    eccentricity = np.sqrt(2 * spread / np.maximum(xx + yy + spread, 1e-9)).clip(0, 1)
    is_chosen = (area >= _LEAST_SHAPE) & (eccentricity <= _MOST_ECCENTRIC) & (np.abs(centre - 0.5) < _FURTHEST).all(1)
    border = np.concatenate([labels[0], labels[-1], labels[:, 0], labels[:, -1]])
    is_chosen &= np.bincount(border, minlength=len(area)) < 0.25 * len(border)
    is_chosen[0] = False
    chosen = np.flatnonzero(is_chosen)[np.argsort(-area[is_chosen], kind="stable")][:most]
    return np.column_stack([centre, area, eccentricity])[chosen].astype(np.float32)


def complete_graph(shapes: np.ndarray) -> Graph:
    """Each edge has the distance between two centres, and their line's angle from x towards y, from 0 to pi."""
    ends = np.triu_indices(len(shapes), 1)
    dx, dy = (shapes[ends[1], :2] - shapes[ends[0], :2]).T
    return Graph(shapes, np.column_stack([*ends, np.hypot(dx, dy), np.arctan2(dy, dx) % np.pi]).astype(np.float32))


def comparable_edges(edges: np.ndarray) -> np.ndarray:
    """The angle as a point on a circle of diameter 1, on which 0 and pi meet."""
    return np.column_stack([edges[:, :3], np.cos(2 * edges[:, 3]) / 2, np.sin(2 * edges[:, 3]) / 2])


def segment_regions(picture: np.ndarray, settings: InitialSettings) -> np.ndarray:
    from skimage.segmentation import felzenszwalb

    least = round(settings.min_region * picture.size)
    return felzenszwalb(picture, settings.region_scale, sigma=0.8, min_size=least, channel_axis=None)


def region_graph(labels: np.ndarray) -> Graph:
    """A node has x, y, area and perimeter; an edge joins regions that share the side of a pixel."""
    area, centre, _ = _moments(labels)
    padded, count = np.pad(labels, 1, constant_values=len(area)), len(area)
    one = np.concatenate([padded[:, :-1].ravel(), padded[:-1].ravel()])
    other = np.concatenate([padded[:, 1:].ravel(), padded[1:].ravel()])
    low, high = np.sort([one[one != other], other[one != other]], axis=0)
    perimeter = np.bincount(np.concatenate([low, high]))[:count] / (2 * sum(labels.shape))
    edges = np.column_stack(np.divmod(np.unique((low * count + high)[high < count]), count))
    return Graph(np.column_stack([centre, area, perimeter]).astype(np.float32), edges.astype(np.float32))


def _moments(labels: np.ndarray) -> tuple[np.ndarray, np.ndarray, tuple[np.ndarray, ...]]:
    """Each label's area and centre as shares, and its central second moments in pixels."""
    flat, (y, x) = labels.ravel(), np.indices(labels.shape, float).reshape(2, -1) + 0.5
    pixels = np.bincount(flat)
    mx, my, xx, xy, yy = (np.bincount(flat, term) / pixels.clip(1) for term in (x, y, x * x, x * y, y * y))
    centre = np.column_stack([mx, my]) / labels.shape[::-1]
    return pixels / labels.size, centre, (xx - mx * mx, xy - mx * my, yy - my * my)
