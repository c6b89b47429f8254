"""From the ink to a graph whose edges are static strokes, by the default method or by the thesis's."""

from collections.abc import Callable
from functools import partial

import numpy as np

from gpustroke.backend.arrays import Array
from gpustroke.config.strokes import SkeletonSettings
from gpustroke.geometry.graph import Graph
from gpustroke.geometry.skeleton import skeleton_graph
from gpustroke.imaging.bits import mask_on_host, pack
from gpustroke.imaging.components import Components
from gpustroke.imaging.thinning import Pose, thin_packed
from gpustroke.strokes.centrelines import fit_centrelines
from gpustroke.strokes.crossings import merge_crossings
from gpustroke.strokes.pruning import prune_spurs, trim_corners
from gpustroke.strokes.restructuring import restructure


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
    return down > 0, across > 0, (width, abs(across)) > (height, abs(down))


def thinned_graph(mask: Array, formations: Components, method: str, pose: Pose) -> Graph:
    words = pack(mask)
    skeleton = thin_packed(words, method, pose)
    if method == "zhang-suen":
        # The last pass takes the corners out of Zhang and Suen's 4-connected staircases.
        skeleton = thin_packed(skeleton, "guo-hall", pose)
    return skeleton_graph(skeleton, words, formations)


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
