"""The layout of a page, from the network's maps, the ink, and the zones that a user may have drawn."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from gpustroke.imaging.components import Components
from gpustroke.layout.boxes import cells_of
from gpustroke.layout.classes import CLASSES, GROUND, INITIAL, LABEL, NOTE, PICTURE, ROLE_OF_CLASS, STAMP, TEXT
from gpustroke.layout.maps import PageMaps
from gpustroke.layout.ruling import is_ruled, is_ruled_stroke
from gpustroke.layout.votes import formation_votes, sampled
from gpustroke.layout.zones import Outlined, fitted_zones, given_zones, sure_zones, with_labels, zones_table
from gpustroke.records import Columns, Tables, Zone

_ROLES = np.array(ROLE_OF_CLASS)
_GROUND_WEIGHT = 0.5  # the network says ground of bare paper too, but under ink that is less likely
_TEXT_WEIGHT = 0.7  # a main zone is drawn loosely, over the edges of its neighbours
_BOX_VOTE = 0.3  # added to the share of `initial` in the box of one
_PURE = 0.8  # of a formation's votes: with fewer for its class, it joins things of several classes
_LEAST_MIXED = 8  # cells across such a formation
_LEAST_RULE = 10  # cells
_WRITING = [TEXT, NOTE, LABEL]
_IS_WRITING = np.isin(range(len(CLASSES)), _WRITING)
_SURE_GLOSS = 0.6
_SURE_WRITING, _LEAST_TEXT = 0.75, 0.02  # of a formation's votes; of all ink
_LEAST_LONE_WRITING = 0.25  # of all ink
_GROUND_OF_DRAWING = 0.15  # lone strokes often pass for ground


@dataclass(frozen=True)
class Layout:
    """What lies where on a page.

    Attributes
    ----------
    zones : Columns
        The table `zones`.
    classes : (rows, columns) uint8
        For each cell of a coarse grid, its place in `CLASSES`.
    step : (2,) float
        Px of the page to a cell, along x and y.
    formation_classes : (formations,) int
        The same for each formation of the ink.
    is_mixed : (formations,) bool
        Whether it joins things of several classes, as where text touches an initial.
    quarter_turns : int
        By how many quarters the page is turned anticlockwise: ``np.rot90(image, -quarter_turns)`` is upright.
    kind : str
        ``"handwriting"`` or ``"print"``, or ``"none"`` for a page without writing.
    least_rule : float
        Px from which a straight line may be ruling. Infinite in a drawing, and where the zones were given.
    """

    zones: Columns
    classes: np.ndarray
    step: np.ndarray
    formation_classes: np.ndarray
    is_mixed: np.ndarray
    quarter_turns: int
    kind: str
    least_rule: float = np.inf

    @property
    def formation_roles(self) -> np.ndarray:
        return _ROLES[self.formation_classes]

    def roles_at(self, points: np.ndarray, formations: np.ndarray | None = None) -> np.ndarray:
        """The role at each of (n, 2) points x, y. A point on one of `formations` has its role, unless that is mixed."""
        return _ROLES[self._classes_at(points, formations)]

    def _classes_at(self, points: np.ndarray, formations: np.ndarray | None) -> np.ndarray:
        rows, columns = ((points[:, axis] / self.step[axis]).astype(int) for axis in (1, 0))
        classes = self.classes.take(np.ravel_multi_index((rows, columns), self.classes.shape, "clip"))
        if formations is None:
            return classes
        return np.where(self.is_mixed[formations], classes, self.formation_classes[formations])

    def with_roles(self, traced: Tables) -> Tables:
        """The tables of the stroke analysis, with a column `role` in those of formations, strokes and endings."""
        strokes, endings = traced["strokes"], traced["endings"]
        lines = strokes["centreline"]
        middles = lines.points.take((lines.offsets[:-1] + lines.offsets[1:] - 1) // 2, axis=0)
        classes = self._classes_at(middles, strokes["formation"])
        is_ruling = is_ruled_stroke(strokes, self.least_rule) & _IS_WRITING[classes]
        classes[is_ruling] = GROUND
        is_all_ruling = np.bincount(strokes["formation"], ~is_ruling, len(self.formation_classes)) == 0
        roles = {
            "formations": _ROLES[np.where(is_all_ruling, GROUND, self.formation_classes)],
            "strokes": _ROLES[classes],
            "endings": _ROLES[classes[endings["stroke"]]],
        }
        return traced | {table: traced[table] | {"role": column} for table, column in roles.items()}


def lay_out(maps: PageMaps, formations: Components, zones: Sequence[Zone] | None = None) -> Layout:
    """`zones`, if given, overrule the network in all but the turn of the page and its script."""
    sample = sampled(formations, maps.step)
    if zones is not None:
        return _given_layout(maps, sample, given_zones(zones, formations.shape))
    shares = _weighted(maps)
    votes = formation_votes(sample, np.concatenate([shares, maps.glosses]), maps.step)
    votes, is_gloss = votes[:, :-1], votes[:, -1] > _SURE_GLOSS
    counted_as = _merging(votes, maps, sample)
    classes, kinds = counted_as[shares.argmax(axis=0)], counted_as[votes.argmax(axis=1)]
    has_writing = bool(_IS_WRITING[kinds].any())
    is_mixed = (votes.max(axis=1) < _PURE * votes.sum(axis=1)) & (formations.extents > _LEAST_MIXED * maps.step.max())
    least_rule = _LEAST_RULE * maps.step.max() if has_writing else np.inf
    is_rule = is_ruled(formations, least_rule) & _IS_WRITING[kinds]
    kinds[is_rule], is_mixed[is_rule] = GROUND, False
    found = fitted_zones(maps, classes, sample, np.where(is_mixed, -1, kinds.astype(int)))
    # The network is sure of little in a drawing.
    found = found if counted_as[GROUND] == PICTURE else with_labels(sure_zones(found), maps)
    kinds[is_gloss & (kinds == TEXT)] = NOTE
    turns, kind = (maps.quarter_turns, maps.script) if has_writing else (0, "none")
    return Layout(zones_table(found), classes, maps.step, kinds, is_mixed, turns, kind, least_rule)


def _weighted(maps: PageMaps) -> np.ndarray:
    """The chance of each class for the ink in a cell."""
    shares = maps.shares.copy()
    shares[GROUND] *= _GROUND_WEIGHT
    shares[TEXT] *= _TEXT_WEIGHT
    for box in maps.initials.corners:
        shares[INITIAL][cells_of(box, maps.step)] += _BOX_VOTE
    return shares


def _merging(votes: np.ndarray, maps: PageMaps, formations: Components) -> np.ndarray:
    """What each class counts as on this page."""
    counted_as = np.arange(len(CLASSES), dtype=np.uint8)
    if _is_drawing(votes, maps, formations):
        counted_as[:] = PICTURE
    elif _is_lone_writing(votes.argmax(axis=1), formations.areas):
        counted_as[_WRITING] = TEXT
    return counted_as


def _is_lone_writing(kinds: np.ndarray, areas: np.ndarray) -> bool:
    """Whether notes are much of the ink, and there is no main text. A blank leaf has mostly stains and edges."""
    return TEXT not in kinds and bool(areas[_IS_WRITING[kinds]].sum() > _LEAST_LONE_WRITING * areas.sum())


def _is_drawing(votes: np.ndarray, maps: PageMaps, formations: Components) -> bool:
    """Whether hardly any ink is surely writing, and much is picture. Leaf edges alone are no drawing."""
    areas = formations.areas
    if areas[votes[:, _WRITING].sum(axis=1) > _SURE_WRITING * _TEXT_WEIGHT].sum() >= _LEAST_TEXT * areas.sum():
        return False
    ink = areas @ formation_votes(formations, maps.shares, maps.step)
    return bool(ink[PICTURE] > max(ink[_WRITING].sum(), ink[INITIAL], ink[STAMP], _GROUND_OF_DRAWING * ink[GROUND]))


def _given_layout(maps: PageMaps, formations: Components, zones: list[Outlined]) -> Layout:
    """Where zones overlap, the smaller one holds."""
    classes = np.zeros(maps.picture.shape[:2], np.uint8)
    step = np.divide(formations.shape, classes.shape)[::-1]
    for zone in sorted(zones, key=lambda zone: -cv2.contourArea(zone.outline.astype(np.float32))):
        if zone.kind != GROUND:
            cv2.fillPoly(classes, [(zone.outline / step).astype(np.int32)], zone.kind)
    shares = (classes == np.arange(len(CLASSES))[:, None, None]).astype(np.float32)
    shares[GROUND] *= _GROUND_WEIGHT
    kinds = formation_votes(formations, shares, step).argmax(axis=1)
    kind = maps.script if np.isin(classes, (TEXT, NOTE)).any() else "none"
    return Layout(zones_table(zones), classes, step, kinds, np.zeros(len(kinds), bool), maps.quarter_turns, kind)
