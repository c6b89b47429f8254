"""The layout of a page, from the network's maps, the ink, and the zones that a user may have drawn."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from gpustroke.imaging.components import Components
from gpustroke.layout.classes import BOXED, CLASSES, GROUND, INITIAL, LABEL, NOTE, PICTURE, ROLE_OF_CLASS, STAMP, TEXT
from gpustroke.layout.initials import initial_boxes
from gpustroke.layout.maps import Boxes, PageMaps, cells_of
from gpustroke.layout.votes import formation_votes, is_ruled, is_ruled_stroke
from gpustroke.layout.zones import Outlined, fitted_zones, given_zones, with_headings, zones_table
from gpustroke.records import Columns, Tables, Zone

_ROLES = np.array(ROLE_OF_CLASS)
_GROUND_WEIGHT = 0.5  # the network says ground of bare paper too, but under ink that is less likely
_TEXT_WEIGHT = 0.85  # a main zone is drawn loosely, over the edges of its neighbours
_BOX_VOTE = 0.3  # added to the share of `initial` in the box of one
_LEAST_PEAKS = {NOTE: 0.48, LABEL: 0.5, INITIAL: 0.8, PICTURE: 0.6, STAMP: 0.45}
_NOTE_MIDDLE, _PLAIN_NOTE = 0.33, 0.85  # a note has a likely box, or is beyond doubt
_FAINT, _SURE_CELLS, _DOUBT = 0.2, 3, 0.05
_PURE = 0.8  # of a formation's votes: with fewer for its class, it joins things of several classes
_LEAST_MIXED = 8  # cells across such a formation
_LEAST_RULE = 10  # cells
_WRITING = [TEXT, NOTE, LABEL]
_SURE_WRITING, _LEAST_TEXT = 0.75, 0.02  # of a formation's votes; of all ink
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
        ``"handwriting"`` or ``"print"``, or ``"none"`` for a page without text.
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
        columns, rows = (points[:, :2] / self.step).clip(0, np.array(self.classes.shape[::-1]) - 1).astype(int).T
        classes = self.classes[rows, columns]
        if formations is not None:
            classes = np.where(self.is_mixed[formations], classes, self.formation_classes[formations])
        return _ROLES[classes]

    def with_roles(self, traced: Tables) -> Tables:
        """The tables of the stroke analysis, with a column `role` in those of formations, strokes and endings."""
        strokes, endings = traced["strokes"], traced["endings"]
        middles = strokes["centreline"].points[strokes["centreline"].end_indices.sum(axis=1) // 2]
        stroke_roles = self.roles_at(middles, strokes["formation"])
        stroke_roles[is_ruled_stroke(strokes, self.least_rule) & np.isin(stroke_roles, _ROLES[_WRITING])] = "other"
        roles = {
            "formations": self.formation_roles,
            "strokes": stroke_roles,
            "endings": stroke_roles[endings["stroke"]],
        }
        return traced | {table: traced[table] | {"role": column} for table, column in roles.items()}


def lay_out(maps: PageMaps, grey: np.ndarray, formations: Components, zones: Sequence[Zone] | None = None) -> Layout:
    """`zones`, if given, overrule the network in all but the turn of the page and its script."""
    if zones is not None:
        return _given_layout(maps, formations, given_zones(zones, grey.shape))
    initials = initial_boxes(maps, grey)
    shares = _weighted(maps, initials)
    votes = formation_votes(formations, shares, maps.step)
    merged, has_text = _merging(votes, maps, formations)
    shares, votes = np.tensordot(merged, shares, (0, 0)), votes @ merged
    classes, kinds = shares.argmax(axis=0).astype(np.uint8), votes.argmax(axis=1)
    is_mixed = _is_mixed(votes, formations, maps.step)
    least_rule = _LEAST_RULE * maps.step.max() if has_text else np.inf
    is_rule = is_ruled(formations, least_rule) & np.isin(kinds, _WRITING)
    kinds[is_rule], is_mixed[is_rule] = GROUND, False
    found = fitted_zones(maps, classes, initials, formations, np.where(is_mixed, -1, kinds))
    found = with_headings(found, maps)
    turns, kind = (maps.quarter_turns, maps.script) if has_text else (0, "none")
    return Layout(zones_table(found), classes, maps.step, kinds, is_mixed, turns, kind, least_rule)


def _weighted(maps: PageMaps, initials: Boxes) -> np.ndarray:
    """The shares, in which a patch that is nowhere sure of its class gives way to the next likeliest."""
    shares = maps.shares.copy()
    shares[GROUND] *= _GROUND_WEIGHT
    shares[TEXT] *= _TEXT_WEIGHT
    for box in initials.corners:
        shares[INITIAL][cells_of(box, maps.step)] += _BOX_VOTE
    for kind, least in _LEAST_PEAKS.items():
        count, patches = cv2.connectedComponents((shares[kind] > _FAINT).view(np.uint8))
        is_sure = np.bincount(patches[shares[kind] > least], minlength=count) >= _SURE_CELLS
        if kind == NOTE:
            has_box = (maps.middles[BOXED.index(NOTE)] > _NOTE_MIDDLE) | (shares[NOTE] > _PLAIN_NOTE)
            is_sure &= np.bincount(patches[has_box], minlength=count) > 0
        shares[kind][~is_sure[patches]] *= _DOUBT
    return shares


def _merging(votes: np.ndarray, maps: PageMaps, formations: Components) -> tuple[np.ndarray, bool]:
    """(classes, classes): what each class counts as on this page; and whether the page has text."""
    counted_as = np.arange(len(CLASSES))
    ink = np.bincount(votes.argmax(axis=1), formations.areas, len(CLASSES))
    has_text = bool(ink[_WRITING].any())
    if _is_drawing(votes, maps, formations):
        counted_as[:], has_text = PICTURE, False
    elif not ink[TEXT]:
        # Writing is a margin only beside a main text.
        counted_as[_WRITING] = TEXT
    return np.eye(len(CLASSES), dtype=np.float32)[counted_as], has_text


def _is_drawing(votes: np.ndarray, maps: PageMaps, formations: Components) -> bool:
    """Whether hardly any ink is surely writing, and much is picture. Leaf edges alone are no drawing."""
    areas = formations.areas
    if areas[votes[:, _WRITING].sum(axis=1) > _SURE_WRITING * _TEXT_WEIGHT].sum() >= _LEAST_TEXT * areas.sum():
        return False
    ink = areas @ formation_votes(formations, maps.shares, maps.step)
    return bool(ink[PICTURE] > max(ink[_WRITING].sum(), ink[INITIAL], ink[STAMP], _GROUND_OF_DRAWING * ink[GROUND]))


def _is_mixed(votes: np.ndarray, formations: Components, step: np.ndarray) -> np.ndarray:
    return (votes.max(axis=1) < _PURE * votes.sum(axis=1)) & (formations.extents > _LEAST_MIXED * step.max())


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
