"""The whole chain, from a page's image to its tables of marks and of their strokes."""

from collections.abc import Sequence

import numpy as np
from scipy.spatial import KDTree

from gpustroke.config import Settings
from gpustroke.geometry.zones import lies_in_zones
from gpustroke.imaging.components import Components
from gpustroke.imaging.ink import Ink
from gpustroke.layout.maps import PageMaps
from gpustroke.layout.page_layout import Layout
from gpustroke.marks import place, shape, tone
from gpustroke.marks.atlas import Atlas, pack
from gpustroke.marks.finding import find_marks
from gpustroke.marks.found import Found, strokes_within
from gpustroke.marks.gestures import Gestures, join_gestures
from gpustroke.marks.kinds import sort_marks
from gpustroke.marks.leaf import Leaf, prepare_leaf
from gpustroke.marks.text_block import TextBlock, find_text_block
from gpustroke.marks.thesis import find_thesis_marks
from gpustroke.records import CORNERS, Columns, Scan, Tables, Zone
from gpustroke.strokes.analysis import analyze_strokes
from gpustroke.strokes.features import FEATURES

_STEM = 0.2  # letters: the usual width of a stroke
_END_SHAPES = ("rectangularity", "triangularity")


def analyze_marks(
    scan: Scan, ink: Components, layout: Layout, maps: PageMaps, settings: Settings, zones: Sequence[Zone] | None
) -> Tables:
    """`ink` gives the size of the page's letters. If `zones` are given, only the marks that lie mostly in a
    `MarginTextZone` are kept.
    """
    leaf = prepare_leaf(scan, ink, layout, settings.marks.min_contrast)
    found = find_thesis_marks(leaf) if settings.marks.method == "thesis" else find_marks(leaf, layout, maps, zones)
    found = [mark for mark in found if max(mark.mask.shape) > settings.marks.min_size * leaf.letter]
    if zones is not None:
        found = [mark for mark in found if _is_in_margin_zone(mark, zones, leaf)]
    return _measured(sorted(found, key=lambda mark: (mark.y, mark.x)), leaf, settings)


def measure_marks(scan: Scan, ink: Components, layout: Layout, settings: Settings, boxes: np.ndarray) -> Tables:
    """Takes all that is drawn within a box for one mark, numbered by that box. A box of bare paper gives none."""
    leaf, found = prepare_leaf(scan, ink, layout, settings.marks.min_contrast), {}
    last = np.tile(leaf.grey.shape[::-1], 2) - 1
    for number, (x0, y0, x1, y1) in enumerate(np.rint(leaf.to_page.inverse.boxes(boxes)).astype(int).clip(0, last)):
        if mark := strokes_within(Found(x0, y0, np.ones((y1 - y0 + 1, x1 - x0 + 1), bool)), leaf):
            found[number] = mark
    tables, numbers = _measured(list(found.values()), leaf, settings), np.array(list(found), int)
    # Its neighbours among the marks that were found are not known here.
    tables["marks"] |= dict.fromkeys(("group", "group_size", "group_spacing"), np.full(len(found), np.nan, np.float32))
    return {name: columns | {"mark": numbers[columns["mark"]]} for name, columns in tables.items()}


def _is_in_margin_zone(mark: Found, zones: Sequence[Zone], leaf: Leaf) -> bool:
    runs = Components.of(mark.mask).runs
    whole = Components(runs, np.zeros(len(runs), np.int32), 1, mark.mask.shape)
    moved = [Zone(zone.kind, leaf.to_page.inverse.points(zone.polygon) - (mark.x, mark.y)) for zone in zones]
    return bool(lies_in_zones(whole, moved, "MarginTextZone")[0])


def _measured(found: list[Found], leaf: Leaf, settings: Settings) -> Tables:
    block = find_text_block(leaf, found)
    atlas = pack(found, leaf)
    graph = analyze_strokes(Ink(mask=atlas.mask, darkness=atlas.darkness, stroke_width=_STEM * leaf.letter), settings)
    formations = graph["formations"]
    mark_of = atlas.mark_at(np.column_stack([formations["x0"], formations["y0"]]))
    strokes = graph["strokes"]
    gestures = join_gestures(strokes["centreline"], strokes["width_px"], mark_of[strokes["formation"]])
    gestures.lines.points[:, :2] += atlas.shifts[gestures.marks[gestures.lines.curve_of_point]]

    corners = np.array([(mark.x, mark.y) for mark in found], int).reshape(-1, 2)
    sizes = np.array([mark.mask.shape[::-1] for mark in found], int).reshape(-1, 2)
    is_underline = np.array([mark.is_underline for mark in found], bool)
    edges = leaf.to_page.boxes(np.hstack([corners, corners + sizes]) - 0.5)
    boxes = np.rint(edges + np.array([0.5, 0.5, -0.5, -0.5])).astype(int)
    kinds = sort_marks(gestures, sizes.astype(float), np.bincount(mark_of), is_underline, leaf.letter)
    marks = {
        "mark": np.arange(len(found)),
        "kind": np.where([mark.is_note for mark in found], "writing", kinds),
        **dict(zip(CORNERS, boxes.T, strict=True)),
        "strokes": np.bincount(gestures.marks),
        **_features(gestures, atlas, graph["endings"], is_underline, leaf, block),
    }
    return {"marks": marks, "mark_strokes": _stroke_table(gestures, leaf, block)}


def _features(
    gestures: Gestures, atlas: Atlas, endings: Columns, is_underline: np.ndarray, leaf: Leaf, block: TextBlock
) -> Columns:
    main = gestures.take(gestures.firsts)
    paths, widths = shape.even_paths(main.lines)
    distances, margins, text_side = place.text_places(paths, is_underline, leaf, block)
    letter = leaf.letter if leaf.has_print else np.nan
    columns = {
        "margin": margins,
        "length_px": main.lengths * leaf.factor,
        "width_px": main.widths * leaf.factor,
        "text_distance_px": distances * leaf.factor,
        "letter_px": np.full(len(paths), letter * leaf.factor),
        **tone.thesis_features(atlas, leaf, is_underline),
        "curvature_px": shape.chord_area(paths) * leaf.factor,
        "length": main.lengths / letter,
        "width": main.widths / letter,
        "text_distance": distances / letter,
        **tone.profile_features(paths, main.widths, leaf),
        **shape.shape_features(paths, widths, text_side, block.skew),
        **_ending_features(paths, main.widths, atlas, endings),
        **place.group_features(paths, is_underline, leaf.letter),
    }
    return {name: c.astype(np.float32) if c.dtype.kind == "f" else c for name, c in columns.items()}


def _ending_features(paths: np.ndarray, widths: np.ndarray, atlas: Atlas, endings: Columns) -> Columns:
    """The shapes that the stroke analysis gives to the two ends. An end in a knot has none."""
    tips = paths[:, [0, -1]] - (atlas.shifts @ [1, 1j])[:, None]
    tree = KDTree(np.column_stack([endings["x"], endings["y"]]))
    distances, nearest = tree.query(np.stack([tips.real, tips.imag], axis=2))
    nearest[distances > widths[:, None]] = tree.n
    values = np.column_stack([endings["length_px"] / endings["width_px"], *(endings[name] for name in FEATURES)])
    values = np.vstack([values, np.full(values.shape[1], np.nan)])[nearest]
    columns = {}
    for side, end in enumerate(("head", "tail")):
        columns[f"{end}_taper"] = values[:, side, 0]
        columns |= {f"{end}_{name}": values[:, side, 1 + FEATURES.index(name)] for name in _END_SHAPES}
        columns[f"{end}_shape"] = values[:, side, 1:]
    return columns


def _stroke_table(gestures: Gestures, leaf: Leaf, block: TextBlock) -> Columns:
    paths, points = shape.even_paths(gestures.lines)[0], gestures.lines.points
    ends = leaf.to_page.points(np.stack([paths.real, paths.imag], axis=2)[:, [0, -1]].reshape(-1, 2)).reshape(-1, 4)
    lines = np.column_stack([leaf.to_page.points(points[:, :2]), points[:, 2] * leaf.factor])
    numbers = {
        **dict(zip(CORNERS, ends.T, strict=True)),
        "length_px": gestures.lengths * leaf.factor,
        "width_px": gestures.widths * leaf.factor,
        "direction": (np.degrees(np.angle(paths[:, -1] - paths[:, 0]) - block.skew) + 45) % 180 - 45,
        "bend": shape.chord_area(paths) / np.maximum(gestures.lengths, 1e-6),
    }
    return {
        "mark": gestures.marks.astype(int),
        "stroke": np.arange(len(gestures.marks)),
        **{name: column.astype(np.float32) for name, column in numbers.items()},
        "centreline": gestures.lines.with_points(lines.astype(np.float32)),
    }
