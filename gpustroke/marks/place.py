"""Where marks stand: how far from the text, on which side of it, and in which company."""

import cv2
import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree

from gpustroke.marks.leaf import Leaf
from gpustroke.marks.shape import heading
from gpustroke.marks.text_block import TextBlock
from gpustroke.records import Columns

_GROUP_REACH = 1.5  # letters


def text_places(
    paths: np.ndarray, is_underline: np.ndarray, leaf: Leaf, block: TextBlock
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each path's median distance from the text block in pixels, the name of its margin, and the side
    of it on which the text lies, as `shape_features` takes that.
    """
    outlines = cv2.findContours(block.mask, cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)[0] if len(paths) else ()
    if not outlines:
        return np.full(len(paths), np.nan), np.full(len(paths), None), np.ones(len(paths))
    border = np.concatenate(outlines)[:, 0]
    distances, nearest = KDTree(border).query(np.stack([paths.real, paths.imag], axis=2))
    towards = (border[nearest] @ [1, 1j] - paths).mean(axis=1)
    x, y = (
        np.rint(v).astype(int).clip(0, size - 1)
        for v, size in zip((paths.real, paths.imag), leaf.grey.shape[::-1], strict=True)
    )
    is_within = (block.mask[y, x] > 0) | is_underline[:, None]
    margins = np.select(
        [is_within.mean(axis=1) > 0.5, np.abs(towards.real) < np.abs(towards.imag)],
        ["text", np.where(towards.imag > 0, "top", "bottom")],
        np.where(towards.real > 0, "left", "right"),
    )
    sides = np.where((towards / heading(paths[:, -1] - paths[:, 0])).imag > 0, 1.0, -1.0)
    return np.median(distances * ~is_within, axis=1), margins, np.where(margins == "text", -1.0, sides)


def group_features(paths: np.ndarray, is_underline: np.ndarray, letter: float) -> Columns:
    """Marks that come within a letter and a half of each other are a group. Underlines stand alone."""
    points, owners = (
        np.stack([paths.real, paths.imag], axis=2).reshape(-1, 2),
        np.arange(len(paths)).repeat(paths.shape[1]),
    )
    near = KDTree(points).query_pairs(_GROUP_REACH * letter, output_type="ndarray")
    near = near[(owners[near[:, 0]] != owners[near[:, 1]]) & ~is_underline[owners[near]].any(axis=1)]
    links = coo_array((np.ones(len(near)), owners[near].T), (len(paths), len(paths)))
    groups = connected_components(links, directed=False)[1].astype(int)
    spacing = np.full(len(paths), np.nan)
    np.fmin.at(spacing, owners[near].ravel(), np.hypot(*(points[near[:, 0]] - points[near[:, 1]]).T).repeat(2))
    return {"group": groups, "group_size": np.bincount(groups)[groups], "group_spacing": spacing / letter}
