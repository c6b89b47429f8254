"""The whole chain, from an ink mask to the tables of a page."""

from dataclasses import dataclass

import numpy as np

from gpustroke.backend.arrays import Array, namespace, offsets_of, to_host
from gpustroke.config import Settings
from gpustroke.geometry import curves
from gpustroke.geometry.chains import named_by_first_end
from gpustroke.geometry.contours import Contours, trace_contours
from gpustroke.geometry.graph import Graph
from gpustroke.geometry.snake import refine_contours
from gpustroke.imaging.components import Components
from gpustroke.imaging.ink import Ink
from gpustroke.imaging.thinning import Pose
from gpustroke.records import CORNERS, Columns, Curves, Tables
from gpustroke.strokes.centrelines import fit_centrelines
from gpustroke.strokes.endings import Endings, cut_endings
from gpustroke.strokes.features import landmarks, shape_features
from gpustroke.strokes.profiles import measure_profiles
from gpustroke.strokes.skeletons import beautified, ink_pose, restructured, thinned_graph
from gpustroke.strokes.static import KINDS, StaticStrokes, static_strokes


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
    """The half of the chain that needs the pixels. Like the other half, it runs on the ink's device."""
    borders = trace_contours(formations)
    contours = refine_contours(borders.curves, ink, settings.snake)
    graph = thinned_graph(ink.mask, formations, settings.skeleton.thinning, pose)
    return Traces(formations, borders, contours, beautified(graph, ink.mask, formations, settings.skeleton))


def stroke_tables(traces: Traces, settings: Settings) -> Tables:
    """The half that handles curves and graphs. Only the finished tables come to the host."""
    formations, borders, contours = traces.formations, traces.borders, traces.contours
    graph = restructured(traces.graph, settings.skeleton)
    graph, regions = fit_centrelines(graph, formations, settings.skeleton.smoothing)

    profiles = measure_profiles(graph, contours, regions.owners.take(borders.pixels))
    strokes = static_strokes(graph, contours, profiles)
    endings = cut_endings(graph, contours, profiles, strokes.has_ending, settings.endings)

    xp = namespace(graph.ends)
    knots, end_knots = _knot_table(graph)
    areas = np.rint(curves.means(graph.paths.with_points(regions.moments), 0) * graph.paths.counts)
    tables = {
        "formations": {
            "formation": xp.arange(formations.count),
            **dict(zip(CORNERS, formations.boxes.T, strict=True)),
            "area_px": formations.areas.astype(np.int64),
            "strokes": np.bincount(graph.formations, minlength=formations.count),
            "knots": np.bincount(knots["formation"], minlength=formations.count),
            "holes": np.bincount(borders.components, minlength=formations.count) - 1,
        },
        "strokes": _stroke_table(graph, strokes, areas, end_knots),
        "knots": knots,
        "endings": _ending_table(graph, endings, formations.shape),
        "contours": {"formation": borders.components, "contour": contours},
    }
    tables = {name: {key: _on_host(column) for key, column in columns.items()} for name, columns in tables.items()}
    tables["strokes"]["kind"] = KINDS[tables["strokes"]["kind"]]
    return tables


def _on_host(column: Array | Curves) -> np.ndarray | Curves:
    return Curves(to_host(column.points), to_host(column.offsets)) if isinstance(column, Curves) else to_host(column)


def _stroke_table(graph: Graph, strokes: StaticStrokes, areas: Array, end_knots: Array) -> Columns:
    return {
        "formation": graph.formations,
        "stroke": namespace(areas).arange(len(graph)),
        "kind": strokes.kinds,
        "length_px": strokes.lengths,
        "width_px": strokes.widths,
        "area_px": areas.astype(np.int64),
        "start_knot": end_knots[:, 0],
        "end_knot": end_knots[:, 1],
        "centreline": strokes.lines,
    }


def _knot_table(graph: Graph) -> tuple[Columns, Array]:
    """Also, for each end of each edge, its knot or -1. Knots are numbered as the edges first meet them."""
    xp = namespace(graph.ends)
    nodes, at_knot = named_by_first_end(graph.ends, graph.ends.size), graph.degrees > 2
    is_first = at_knot.ravel() & (nodes.ravel() == xp.arange(nodes.size))
    ends = np.flatnonzero(is_first)
    places = graph.end_points.reshape(-1, 3).take(ends, axis=0)
    table = {
        "formation": graph.formations[ends // 2],
        "knot": xp.arange(len(ends)),
        "x": places[:, 0],
        "y": places[:, 1],
        "degree": graph.degrees.take(ends).astype(np.int64),
    }
    return table, np.where(at_knot, offsets_of(is_first).take(nodes), -1)


def _ending_table(graph: Graph, endings: Endings, shape: tuple[int, ...]) -> Columns:
    x, y = endings.outlines.points.T
    is_at_edge = (np.minimum(x, y) < 0.25) | (x > shape[1] - 1.25) | (y > shape[0] - 1.25)
    return {
        "formation": graph.formations[endings.strokes],
        "stroke": endings.strokes,
        "ending": namespace(x).arange(len(endings.strokes)),
        "x": endings.tips[:, 0],
        "y": endings.tips[:, 1],
        "width_px": endings.widths,
        "length_px": endings.lengths,
        "at_edge": curves.means(endings.outlines.with_points(is_at_edge[:, None]), 0) > 0,
        **shape_features(landmarks(endings.outlines, endings.widths)),
        "outline": endings.outlines,
    }
