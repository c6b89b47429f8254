"""The whole chain, from an ink mask to the tables of a page."""

import numpy as np

from gpustroke.backend.arrays import to_host
from gpustroke.config import Settings
from gpustroke.geometry.contours import trace_contours
from gpustroke.geometry.graph import Graph
from gpustroke.geometry.skeleton import skeleton_graph
from gpustroke.geometry.snake import refine_contours
from gpustroke.imaging.components import Components
from gpustroke.imaging.distance import distance_transform
from gpustroke.imaging.ink import Ink
from gpustroke.imaging.thinning import thin
from gpustroke.records import Columns, Tables
from gpustroke.strokes.centrelines import fit_centrelines
from gpustroke.strokes.crossings import merge_crossings
from gpustroke.strokes.endings import Endings, cut_endings
from gpustroke.strokes.features import landmarks, shape_features
from gpustroke.strokes.profiles import measure_profiles
from gpustroke.strokes.pruning import prune_spurs, trim_corners
from gpustroke.strokes.static import StaticStrokes, static_strokes


def analyze_strokes(ink: Ink, settings: Settings) -> Tables:
    """Whatever touches every pixel runs on the ink's device; curves and graphs are handled on the host."""
    mask, formations = to_host(ink.mask), Components.of(ink.mask)
    traced = trace_contours(mask, formations)
    contours = refine_contours(traced.curves, ink.edges, settings.snake)

    skeleton = thin(ink.mask, settings.skeleton.thinning)
    graph = skeleton_graph(skeleton, distance_transform(ink.mask), formations)
    graph = trim_corners(merge_crossings(prune_spurs(graph, settings.skeleton.spur)))
    graph, regions = fit_centrelines(graph, formations, settings.skeleton.smoothing)

    profiles = measure_profiles(graph, contours, regions.owners.ravel()[traced.pixels] - 1)
    strokes = static_strokes(graph, contours, profiles)
    endings = cut_endings(graph, contours, profiles, strokes.has_ending, settings.endings)

    knots = _knot_table(graph)
    return {
        "formations": {
            "formation": np.arange(formations.count),
            **dict(zip(("x0", "y0", "x1", "y1"), formations.boxes.T, strict=True)),
            "area_px": formations.areas.astype(int),
            "strokes": np.bincount(graph.formations, minlength=formations.count),
            "knots": np.bincount(knots["formation"], minlength=formations.count),
            "holes": np.bincount(traced.components, minlength=formations.count) - 1,
        },
        "strokes": _stroke_table(graph, strokes, graph.paths.total(regions.moments[:, 0])),
        "knots": knots,
        "endings": _ending_table(graph, endings, mask.shape),
        "contours": {"formation": traced.components, "contour": contours},
    }


def _stroke_table(graph: Graph, strokes: StaticStrokes, areas: np.ndarray) -> Columns:
    return {
        "formation": graph.formations,
        "stroke": np.arange(len(graph)),
        "kind": strokes.kinds,
        "length_px": strokes.lengths,
        "width_px": strokes.widths,
        "area_px": areas.astype(int),
        "centreline": strokes.lines,
    }


def _knot_table(graph: Graph) -> Columns:
    at_knots = np.flatnonzero(graph.degrees > 2)
    ends = np.sort(at_knots[np.unique(graph.ends.ravel()[at_knots], return_index=True)[1]])
    places = graph.end_points.reshape(-1, 3)[ends]
    return {
        "formation": graph.formations[ends // 2],
        "knot": np.arange(len(ends)),
        "x": places[:, 0],
        "y": places[:, 1],
        "degree": graph.degrees.ravel()[ends],
    }


def _ending_table(graph: Graph, endings: Endings, shape: tuple[int, ...]) -> Columns:
    x, y = endings.outlines.points.T
    is_at_edge = (np.minimum(x, y) < 0.25) | (x > shape[1] - 1.25) | (y > shape[0] - 1.25)
    return {
        "formation": graph.formations[endings.strokes],
        "stroke": endings.strokes,
        "ending": np.arange(len(endings.strokes)),
        "x": endings.tips[:, 0],
        "y": endings.tips[:, 1],
        "width_px": endings.widths,
        "length_px": endings.lengths,
        "at_edge": endings.outlines.total(is_at_edge) > 0,
        **shape_features(landmarks(endings.outlines, endings.widths)),
        "outline": endings.outlines,
    }
