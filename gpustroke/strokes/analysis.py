"""The whole chain, from an ink mask to the tables of a page."""

from dataclasses import dataclass

import numpy as np

from gpustroke.backend.arrays import numbered_in_order, to_host
from gpustroke.config import Settings
from gpustroke.geometry.contours import Contours, trace_contours
from gpustroke.geometry.graph import Graph
from gpustroke.geometry.regions import Probes
from gpustroke.geometry.snake import refine_contours
from gpustroke.imaging.components import Components
from gpustroke.imaging.ink import Ink
from gpustroke.records import CORNERS, Columns, Curves, Tables
from gpustroke.strokes.centrelines import fit_centrelines
from gpustroke.strokes.endings import Endings, cut_endings
from gpustroke.strokes.features import landmarks, shape_features
from gpustroke.strokes.profiles import measure_profiles
from gpustroke.strokes.skeletons import Pose, beautified, ink_pose, restructured, thinned_graph
from gpustroke.strokes.static import StaticStrokes, static_strokes


@dataclass(frozen=True)
class Traces:
    """All that the rest of the chain needs of the pixels. `contours` are the `borders` after the snake."""

    formations: Components
    borders: Contours
    contours: Curves
    graph: Graph


def analyze_strokes(ink: Ink, settings: Settings, formations: Components | None = None) -> Tables:
    formations = formations or Components.of(ink.mask)
    return stroke_tables(trace_ink(ink, settings, formations, ink_pose(formations)), settings)


def trace_ink(ink: Ink, settings: Settings, formations: Components, pose: Pose) -> Traces:
    """The half of the chain that touches every pixel, and so runs on the ink's device."""
    mask = to_host(ink.mask)
    borders = trace_contours(mask, formations)
    contours = refine_contours(borders.curves, ink, settings.snake)
    graph = thinned_graph(ink.mask, formations, settings.skeleton.thinning, pose)
    return Traces(formations, borders, contours, beautified(graph, mask, formations, settings.skeleton))


def stroke_tables(traces: Traces, settings: Settings) -> Tables:
    """The half that handles curves and graphs, on the host."""
    formations, borders, contours = traces.formations, traces.borders, traces.contours
    graph = restructured(traces.graph, settings.skeleton)
    probes = Probes(borders.curves.with_points(borders.pixels), borders.components)
    graph, regions = fit_centrelines(graph, formations, settings.skeleton.smoothing, probes)

    profiles = measure_profiles(graph, contours, regions.owners)
    strokes = static_strokes(graph, contours, profiles)
    endings = cut_endings(graph, contours, profiles, strokes.has_ending, settings.endings)

    end_knots = _number_knots(graph)
    knots = _knot_table(graph, end_knots)
    return {
        "formations": {
            "formation": np.arange(formations.count),
            **dict(zip(CORNERS, formations.boxes.T, strict=True)),
            "area_px": formations.areas.astype(int),
            "strokes": np.bincount(graph.formations, minlength=formations.count),
            "knots": np.bincount(knots["formation"], minlength=formations.count),
            "holes": np.bincount(borders.components, minlength=formations.count) - 1,
        },
        "strokes": _stroke_table(graph, strokes, graph.paths.total(regions.moments[:, 0]), end_knots),
        "knots": knots,
        "endings": _ending_table(graph, endings, formations.shape),
        "contours": {"formation": borders.components, "contour": contours},
    }


def _stroke_table(graph: Graph, strokes: StaticStrokes, areas: np.ndarray, end_knots: np.ndarray) -> Columns:
    return {
        "formation": graph.formations,
        "stroke": np.arange(len(graph)),
        "kind": strokes.kinds,
        "length_px": strokes.lengths,
        "width_px": strokes.widths,
        "area_px": areas.astype(int),
        "start_knot": end_knots[:, 0],
        "end_knot": end_knots[:, 1],
        "centreline": strokes.lines,
    }


def _number_knots(graph: Graph) -> np.ndarray:
    """For each end of each edge, its knot or -1. Knots are numbered as the edges first meet them."""
    at_knot = graph.degrees > 2
    numbers = np.full(graph.ends.shape, -1)
    numbers[at_knot] = numbered_in_order(graph.ends[at_knot])
    return numbers


def _knot_table(graph: Graph, end_knots: np.ndarray) -> Columns:
    numbers, ends = np.unique(end_knots, return_index=True)
    ends = ends[numbers >= 0]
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
