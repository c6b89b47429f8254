"""What was found on a page, in the one form that SVG, IIIF, PAGE and ALTO are written from."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from gpustroke.io.edits.corrections import Corrections
from gpustroke.io.edits.places import curve_boxes
from gpustroke.io.export.markup import Texts, as_arrow, escaped, join_rows
from gpustroke.io.store.page_record import PageRecord
from gpustroke.records import Columns, Curves, box_corners
from gpustroke.tables import declared_tables
from gpustroke.tables.declarations import Table

SIMULATED = "This page is simulated."
_POINT_REACH = 2  # px
_OF_GLYPHS = ("line", "word_in_line", "confidence")


@dataclass(frozen=True)
class Findings:
    """The rows of one table. `boxes` has the x0, y0, x1, y1 of the outermost pixels, all on the page."""

    table: Table
    columns: Columns
    boxes: np.ndarray

    @property
    def numbers(self) -> np.ndarray:
        return self.columns[self.table.noun]

    @property
    def curves(self) -> Curves | None:
        return self.columns[self.table.curve] if self.table.curve else None

    @property
    def measures(self) -> Columns:
        return {name: _known(self.columns[name]) for name in self.table.summary if name in self.columns}

    def measures_by_row(self) -> list[dict[str, Any]]:
        """With two decimals at most, and without those that are unknown."""
        columns = {name: as_arrow(values).to_pylist() for name, values in self.measures.items()}
        rows = range(len(self.numbers))
        return [{name: values[row] for name, values in columns.items() if values[row] is not None} for row in rows]

    def descriptions(self, escape: Callable[[str], str]) -> Texts:
        """Such as `stroke 7, kind open, length 41.2 px`, without the values that are unknown."""
        parts = [f"{self.table.noun} ", self.numbers]
        for name, values in self.measures.items():
            words, _, unit = name.partition("_")
            parts.append(join_rows([f", {words} ", escaped(values, escape), f" {unit}".rstrip()]))
        return join_rows(parts)


def read_findings(corrections: Corrections, record: PageRecord, tables: Iterable[str]) -> Iterator[Findings]:
    """Those of `tables` that the page has rows of, as corrected, from the bottom layer to the top one."""
    last = np.tile([(record.width or 1) - 1, (record.height or 1) - 1], 2)
    for name, table in declared_tables().items():
        if name not in tables or name not in record.rows:
            continue
        names = [*table.drawn_columns, *table.summary, *(_OF_GLYPHS if name == "letters" else ())]
        columns = corrections.columns(record.page, name, list(dict.fromkeys(names)))
        if len(columns[table.noun]):
            yield Findings(table, columns, np.rint(_boxes(table, columns)).astype(int).clip(0, last))


def page_notes(record: PageRecord) -> list[str]:
    """What must travel with every export of the page."""
    return [SIMULATED] * record.simulated + page_credits(record)


def page_credits(record: PageRecord) -> list[str]:
    return [record.details[key] for key in ("attribution", "rights") if record.details.get(key)]


def _known(values: np.ndarray) -> np.ndarray:
    return np.where(values == "", None, values) if values.dtype == object else values  # type: ignore[call-overload]


def _boxes(table: Table, columns: Columns) -> np.ndarray:
    if table.geometry == "box":
        return box_corners(columns)
    if table.curve:
        # A centreline runs half a width inside its stroke.
        is_centreline = table.geometry == "curve" and "width_px" in columns
        reach = np.nan_to_num(columns["width_px"][:, None] / 2) if is_centreline else 0
        return curve_boxes(columns[table.curve]) + reach * np.array([-1, -1, 1, 1], np.float32)
    places = np.column_stack([columns["x"], columns["y"]])
    return np.hstack([places - _POINT_REACH, places + _POINT_REACH])
