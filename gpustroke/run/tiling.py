"""Splits the tracing of a large image into overlapping windows, and joins their tables.

Each formation belongs to the square in which its middle lies, and that square's window reaches as far as
its formations do. So a seam never cuts a stroke, and none is traced twice.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from gpustroke.backend.arrays import beside, namespace
from gpustroke.config import Settings
from gpustroke.geometry.turning import Turn
from gpustroke.imaging.components import Components
from gpustroke.imaging.ink import Ink
from gpustroke.imaging.thinning import Pose
from gpustroke.records import CORNERS, Columns, Curves, Tables
from gpustroke.strokes.analysis import Traces, stroke_tables, trace_ink
from gpustroke.strokes.skeletons import ink_pose

_NUMBERED = {"formation": "formations", "stroke": "strokes", "knot": "knots", "ending": "endings"}
_REFERENCES = {"stroke": "strokes", "start_knot": "knots", "end_knot": "knots"}


@dataclass(frozen=True)
class Tile:
    """`formations` are numbers on the whole page, and `seeds` has one (x, y) pixel of each."""

    rows: slice
    columns: slice
    formations: np.ndarray
    seeds: np.ndarray
    stroke_width: float
    pose: Pose

    @property
    def corner(self) -> np.ndarray:
        return np.array([self.columns.start, self.rows.start])


def plan_tiles(formations: Components, stroke_width: float, settings: Settings) -> list[Tile]:
    snake = settings.snake
    side = max(64, int(np.sqrt(settings.run.largest_task * 1e6 / 3)))
    margin = int(stroke_width + snake.reach + snake.gvf_iterations) + 8
    boxes, pose = formations.boxes.astype(np.int64), ink_pose(formations)
    seeds = formations.runs[np.unique(formations.labels, return_index=True)[1]][:, [1, 0]]
    squares = (boxes[:, :2] + boxes[:, 2:]) // (2 * side) @ [1, formations.shape[1]]
    # A formation that is larger than a square goes alone, so that it does not widen the others' window.
    # Where such windows would cover the image more than once, those formations share one.
    sizes = boxes[:, 2:] - boxes[:, :2] + 2 * margin
    is_large = sizes.max(axis=1) > side + 2 * margin
    go_alone = sizes[is_large].prod(axis=1).sum() <= np.prod(formations.shape)
    groups = np.where(is_large, -1 - go_alone * np.arange(len(boxes)), squares)
    order, tiles = np.argsort(groups, kind="stable"), []
    for members in np.split(order, np.flatnonzero(np.diff(groups[order])) + 1):
        left, top = np.maximum(boxes[members, :2].min(axis=0) - margin, 0).tolist()
        right, bottom = (boxes[members, 2:].max(axis=0) + margin + 1).tolist()
        tiles.append(Tile(slice(top, bottom), slice(left, right), members, seeds[members], stroke_width, pose))
    return tiles


def trace_tile(tile: Tile, read_window: Callable[[], Ink], settings: Settings) -> Tables:
    """The window is read here so that its pixels are freed before the regions need as much memory again."""
    tables = stroke_tables(_trace_own(tile, read_window(), settings), settings)
    return {name: _on_page(columns, tile) for name, columns in tables.items()}


def _trace_own(tile: Tile, ink: Ink, settings: Settings) -> Traces:
    """The formations of other tiles are erased from the window's mask."""
    found = Components.of(ink.mask)
    is_own = namespace(ink.mask).zeros(found.count, np.bool_)
    is_own[found.label_at(beside(ink.mask, tile.seeds - tile.corner))] = True
    found.paint(ink.mask, ~is_own, False)
    return trace_ink(ink, settings, found.only(is_own), tile.pose)


def _on_page(columns: Columns, tile: Tile) -> Columns:
    moved = Turn(1, complex(*tile.corner)).columns(columns)
    boxes = {corner: moved[corner].astype(columns[corner].dtype) for corner in CORNERS if corner in columns}
    # Raster order within a window is raster order on the page.
    return moved | boxes | {"formation": tile.formations[columns["formation"]]}


def join_tiles(parts: list[Tables]) -> Tables:
    """Order all rows by formation, and number them as a run in one piece does."""
    orders = {t: np.argsort(np.concatenate([part[t]["formation"] for part in parts]), kind="stable") for t in parts[0]}
    joined: Tables = {}
    for table, order in orders.items():
        joined[table] = {}
        for name in list(parts[0][table]):
            pieces = [part[table][name] for part in parts]
            if _NUMBERED.get(name) == table:
                joined[table][name] = np.arange(len(order))
            elif name in _REFERENCES:
                target = _REFERENCES[name]
                firsts = np.cumsum([0] + [len(part[target]["formation"]) for part in parts])
                rows = np.concatenate(
                    [np.where(p < 0, -1, p + first) for p, first in zip(pieces, firsts, strict=False)]
                )
                joined[table][name] = np.append(np.argsort(orders[target]), -1)[rows[order]]
            elif isinstance(pieces[0], Curves):
                joined[table][name] = Curves.concatenate(pieces).take(order)
            else:
                joined[table][name] = np.concatenate(pieces)[order]
    return joined
