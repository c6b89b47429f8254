"""The default way to find a page's marks, from the marks network and the layout."""

from collections.abc import Callable, Sequence

import numpy as np

from gpustroke.layout.maps import PageMaps
from gpustroke.layout.page_layout import Layout
from gpustroke.marks.chances import look_closer, mark_chances
from gpustroke.marks.found import Found
from gpustroke.marks.judging import is_pencil_line, is_readers
from gpustroke.marks.leaf import Leaf
from gpustroke.marks.margins import find_margin_marks
from gpustroke.marks.notes import find_notes
from gpustroke.marks.same_pen import add_same_pen
from gpustroke.marks.underlines import find_underlines
from gpustroke.records import Zone


def find_marks(leaf: Leaf, layout: Layout, maps: PageMaps, zones: Sequence[Zone] | None) -> list[Found]:
    """In a manuscript the scribe's own ink looks drawn, so that only its notes and lines in pencil count."""
    free, under = mark_chances(leaf)
    underlines = _judged(find_underlines, under, leaf)
    if layout.kind == "handwriting":
        lines = [mark for mark in underlines if is_pencil_line(mark, under, leaf)]
        lines += [mark for mark in _judged(find_margin_marks, free, leaf) if is_pencil_line(mark, free, leaf)]
        return lines + find_notes(leaf, maps, zones, lines)
    look_closer(free, leaf)
    marks = _judged(find_margin_marks, free, leaf)
    if add_same_pen(free, marks, leaf):
        marks = _judged(find_margin_marks, free, leaf)
    return underlines + marks


def _judged(find: Callable[[Leaf, np.ndarray], list[Found]], chances: np.ndarray, leaf: Leaf) -> list[Found]:
    return [mark for mark in find(leaf, chances) if is_readers(mark, chances, leaf)]
