"""From the ink to a graph whose edges are static strokes, by the default method or by the thesis's."""

from collections.abc import Callable
from functools import partial

import numpy as np

from gpustroke.backend import filters
from gpustroke.backend.arrays import Array
from gpustroke.config.strokes import SkeletonSettings
from gpustroke.geometry.graph import Graph
from gpustroke.geometry.skeleton import skeleton_graph
from gpustroke.imaging.bits import mask_on_host
from gpustroke.imaging.components import Components
from gpustroke.imaging.thinning import thin
from gpustroke.strokes.centrelines import fit_centrelines
from gpustroke.strokes.crossings import merge_crossings
from gpustroke.strokes.pruning import prune_spurs, trim_corners
from gpustroke.strokes.restructuring import restructure

# Whether an image is transposed, and the steps, 1 or -1, with which its rows and columns are read.
Pose = tuple[bool, int, int]


def ink_pose(formations: Components) -> Pose:
    """The one of an image's eight poses in which it is upright and has its ink towards the upper left.

    Parallel thinning favours some directions, by up to 6% in a page's counts. Thinning in this pose gives
    the same skeleton however the page was turned or mirrored.
    """
    height, width = formations.shape
    runs, lengths = formations.runs, formations.lengths.astype(np.int64)
    # Both are twice the moment about the middle, which keeps them whole.
    down = int((lengths * (2 * runs[:, 0] - (height - 1))).sum())
    across = int((lengths * (runs[:, 1] + runs[:, 2] - width)).sum())
    return (width, abs(across)) > (height, abs(down)), -1 if down > 0 else 1, -1 if across > 0 else 1


def thinned_graph(mask: Array, formations: Components, method: str, pose: Pose) -> Graph:
    is_transposed, *steps = pose
    posed = filters.flip(mask, *steps)
    skeleton = thin(filters.transpose(posed) if is_transposed else posed, method)
    if method == "zhang-suen":
        # The last pass takes the corners out of Zhang and Suen's 4-connected staircases.
        skeleton = thin(skeleton, "guo-hall")
    skeleton = filters.flip(filters.transpose(skeleton) if is_transposed else skeleton, *steps)
    return skeleton_graph(skeleton, mask, formations)


def beautified(graph: Graph, mask: Array, formations: Components, settings: SkeletonSettings) -> Graph:
    if settings.beautify == "principal-curve":
        return fit_centrelines(graph, formations, settings.smoothing)[0]
    if settings.beautify == "triple-circle":
        from gpustroke.strokes.triple_circle import beautify_by_circles

        return _on_host(partial(beautify_by_circles, mask=mask_on_host(mask)), graph)
    return graph


def restructured(graph: Graph, settings: SkeletonSettings) -> Graph:
    if settings.restructuring == "kegl":
        return _on_host(partial(restructure, epsilon=settings.epsilon), graph)
    return trim_corners(merge_crossings(prune_spurs(graph, settings.spur)))


def _on_host(edit: Callable[[Graph], Graph], graph: Graph) -> Graph:
    """The thesis's methods are there for comparison, and are written for NumPy and SciPy."""
    return edit(graph.beside(np.empty(0))).beside(graph.ends)
