"""From the ink to a graph whose edges are static strokes, by the default method or by the thesis's."""

from gpustroke.backend import filters
from gpustroke.backend.arrays import Array
from gpustroke.config.strokes import SkeletonSettings
from gpustroke.geometry.graph import Graph
from gpustroke.geometry.skeleton import skeleton_graph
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
    (height, width), (rows, starts, stops) = formations.shape, formations.runs.T
    down, across = (stops - starts) @ (rows - (height - 1) / 2), (stops - starts) @ ((starts + stops - width) / 2)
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

        return beautify_by_circles(graph, mask)
    return graph


def restructured(graph: Graph, settings: SkeletonSettings) -> Graph:
    if settings.restructuring == "kegl":
        return restructure(graph, settings.epsilon)
    return trim_corners(merge_crossings(prune_spurs(graph, settings.spur)))
