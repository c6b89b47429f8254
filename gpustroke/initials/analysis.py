"""From boxes on a page to the table `initials`."""

import numpy as np

from gpustroke.backend.arrays import as_words, to_device, to_host
from gpustroke.config.initials import InitialSettings
from gpustroke.initials import graphs
from gpustroke.initials.blocks import LAYOUT_LENGTH, SKETCH_SIDE, Impression
from gpustroke.initials.decomposition import decompose
from gpustroke.initials.fourier import ANGULAR, RADIAL, fourier_descriptor
from gpustroke.initials.picture import has_ink, standard_picture
from gpustroke.initials.texture import TEXTURE_LENGTH, texture_counts
from gpustroke.initials.zipf import frequent_shapes
from gpustroke.records import Columns, Curves

_NUMBERS = ("ink_share", "texture_share", "zipf_slope_1", "zipf_slope_2", "zipf_slope_3")
# The width and the type of a row, for the columns with one row an initial and for those with any number.
_VECTORS = {
    "picture_shape": (2, np.int32),
    "texture": (TEXTURE_LENGTH // 2, np.int32),
    "sketch": (SKETCH_SIDE**2 // 4, np.int32),
    "layout": (LAYOUT_LENGTH, np.float32),
    "fourier": (RADIAL * ANGULAR, np.float32),
}
_LISTS = {
    "picture": (1, np.int32),
    "shapes_nodes": (4, np.float32),
    "shapes_edges": (4, np.float32),
    "regions_nodes": (4, np.float32),
    "regions_edges": (2, np.float32),
}


def describe_initials(grey: np.ndarray, boxes: np.ndarray, settings: InitialSettings, device: str = "cpu") -> Columns:
    """One row for each box x0, y0, x1, y1 that holds any ink."""
    pictures = [standard_picture(grey[y0 : y1 + 1, x0 : x1 + 1]) for x0, y0, x1, y1 in boxes]
    rows = [_describe(picture, settings, device) for picture in pictures if has_ink(picture)]
    x0, y0, x1, y1 = boxes[np.array([has_ink(picture) for picture in pictures], bool)].astype(np.int32).T
    table: Columns = {"initial": np.arange(len(rows), dtype=np.int32), "x0": x0, "y0": y0, "x1": x1, "y1": y1}
    table |= {"width_px": x1 - x0 + 1, "height_px": y1 - y0 + 1}
    table |= {name: np.array([row[name] for row in rows], np.float32) for name in _NUMBERS}
    for name, (width, kind) in _VECTORS.items():
        table[name] = np.array([row[name] for row in rows], kind).reshape(-1, width)
    for name, (width, kind) in _LISTS.items():
        points = np.concatenate([np.empty((0, width), kind), *(row[name] for row in rows)])
        table[name] = Curves.from_counts(points, np.array([len(row[name]) for row in rows], int))
    return table | {name: table[f"{name}_nodes"].counts.astype(np.int32) for name in ("shapes", "regions")}


def _describe(picture: np.ndarray, settings: InitialSettings, device: str) -> Columns:
    structure, texture, _ = map(to_host, decompose(to_device(picture, device)))
    classes, zipf = frequent_shapes(structure)
    shapes = graphs.complete_graph(graphs.select_shapes(classes, settings.shapes))
    regions, impression = graphs.region_graph(graphs.segment_regions(picture, settings)), Impression(picture)
    numbers = (picture.mean() / 255, texture.var() / (texture.var() + structure.var()), *zipf.slopes)
    return dict(zip(_NUMBERS, numbers, strict=True)) | {
        "picture_shape": picture.shape,
        "picture": as_words(picture, np.int32)[:, None],
        "texture": as_words(texture_counts(picture), np.int32),
        "sketch": as_words(impression.sketch, np.int32),
        "layout": impression.layout,
        "fourier": fourier_descriptor(picture),
        "shapes_nodes": shapes.nodes,
        "shapes_edges": shapes.edges,
        "regions_nodes": regions.nodes,
        "regions_edges": regions.edges,
    }
