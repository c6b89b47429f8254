"""What was found on a page, in the one form that SVG, IIIF and PAGE XML are written from."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from gpustroke.io.edits.corrections import Corrections
from gpustroke.io.export.markup import Texts, join_rows
from gpustroke.io.store.page_record import PageRecord
from gpustroke.records import CORNERS, Columns, Curves

SIMULATED = "This page is simulated."
# The columns that each table is described by, after its number. From the bottom layer to the top one.
TABLES = {
    "formations": ("strokes", "knots", "holes"),
    "strokes": ("kind", "length_px", "length_mm", "width_px", "width_mm"),
    "knots": ("x", "y", "degree"),
    "endings": ("stroke", "x", "y", "width_px", "width_mm"),
    "letters": ("label", "strokes", "knots", "holes"),
    "initials": ("width_px", "width_mm", "height_px", "height_mm"),
    "marks": ("kind", "strokes", "length_px", "length_mm", "width_px", "width_mm"),
}
_CURVES = {"strokes": "centreline", "endings": "outline"}
_KNOT_REACH = 2  # px


@dataclass(frozen=True)
class Findings:
    """The rows of one table. `boxes` has the x0, y0, x1, y1 of the outermost pixels, all on the page."""

    table: str
    numbers: np.ndarray
    boxes: np.ndarray
    measures: Columns
    curves: Curves | None

    @property
    def noun(self) -> str:
        return self.table[:-1]

    def descriptions(self) -> Texts:
        """Such as `stroke 7, kind open, length 41.2 px`, without the values that are unknown."""
        parts = [f"{self.noun} ", self.numbers]
        for name, values in self.measures.items():
            words, _, unit = name.partition("_")
            parts.append(join_rows([f", {words} ", values, f" {unit}".rstrip()]))
        return join_rows(parts)


def read_findings(corrections: Corrections, record: PageRecord, tables: Iterable[str]) -> Iterator[Findings]:
    """Those of `tables` that the page has rows of, as corrected."""
    last = np.tile([(record.width or 1) - 1, (record.height or 1) - 1], 2)
    for table in (name for name in TABLES if name in tables and record.rows.get(name)):
        columns = corrections.store.columns(record.page, table, [table[:-1], *TABLES[table], *_place_columns(table)])
        columns = corrections.apply(record.page, {table: columns})[table]
        curves = columns.get(_CURVES.get(table, ""))
        if len(columns[table[:-1]]):
            boxes = np.rint(_boxes(columns, curves)).astype(int).clip(0, last)
            measures = {name: _known(columns[name]) for name in TABLES[table]}
            yield Findings(table, columns[table[:-1]], boxes, measures, curves)


def page_notes(record: PageRecord) -> list[str]:
    """What must travel with every export of the page."""
    return [SIMULATED] * record.simulated + page_credits(record)


def page_credits(record: PageRecord) -> list[str]:
    return [record.details[key] for key in ("attribution", "rights") if record.details.get(key)]


def _place_columns(table: str) -> Iterable[str]:
    return [_CURVES[table]] if table in _CURVES else [] if table == "knots" else CORNERS


def _known(values: np.ndarray) -> np.ndarray:
    return np.where(values == "", None, values) if values.dtype == object else values  # type: ignore[call-overload]


def _boxes(columns: Columns, curves: Curves | None) -> np.ndarray:
    if curves is not None:
        points, firsts = curves.points[:, :2], curves.offsets[:-1]
        # A centreline runs half a width inside its stroke.
        reach = np.nan_to_num(columns["width_px"][:, None] / 2) if "centreline" in columns else 0
        return np.hstack([np.minimum.reduceat(points, firsts) - reach, np.maximum.reduceat(points, firsts) + reach])
    if "x0" in columns:
        return np.column_stack([columns[corner] for corner in CORNERS])
    places = np.column_stack([columns["x"], columns["y"]])
    return np.hstack([places - _KNOT_REACH, places + _KNOT_REACH])
