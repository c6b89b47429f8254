"""Builds the text of many elements at once with Arrow, since a page has tens of thousands of them."""

import json
import re
from collections.abc import Callable, Iterable
from functools import lru_cache
from string import Formatter
from typing import TypeAlias
from xml.sax.saxutils import quoteattr

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from gpustroke.records import Curves
from gpustroke.tables.declarations import Colour

Texts: TypeAlias = pa.Array
_THINNING_ROUNDS = 3
_TOLERANCE, _COARSE_TOLERANCE = 0.08, 0.3  # px a round
# XML 1.0 cannot hold these even as character references.
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def texts(values: "np.ndarray | Texts | str") -> Texts:
    if isinstance(values, str):
        return _scalar(values)
    array = as_arrow(values) if isinstance(values, np.ndarray) else values
    return array if array.type == pa.string() else array.cast(pa.string())


def as_arrow(values: np.ndarray) -> pa.Array:
    """Numbers get two decimals at most, and NaN becomes null."""
    is_float = values.dtype.kind == "f"
    return pa.array(values.astype(float).round(2) if is_float else values, from_pandas=is_float)


@lru_cache(1024)
def _scalar(text: str) -> pa.Scalar:
    """Making one takes longer than joining a small page's rows with it."""
    return pa.scalar(text, pa.string())


def fill(template: str, **columns: "np.ndarray | Texts | str") -> Texts:
    """`str.format` for each row. A row with an unknown value comes out empty."""
    parts: list[str | Texts] = []
    for literal, name, _, _ in Formatter().parse(template):
        parts += [literal, columns[name]] if name else [literal]
    return join_rows(parts)


def join_rows(parts: Iterable["np.ndarray | Texts | str"]) -> Texts:
    """The parts of each row, one after another. A row with an unknown value comes out empty."""
    joined = pc.binary_join_element_wise(*map(texts, parts), _scalar(""))
    return joined.fill_null(_scalar("")) if joined.null_count else joined


def join_groups(items: Texts, offsets: np.ndarray, separator: str = "") -> Texts:
    return pc.binary_join(pa.ListArray.from_arrays(offsets.astype(np.int32), items), _scalar(separator))


def join_all(items: Texts, separator: str = "\n") -> str:
    return join_groups(items, np.array([0, len(items)]), separator)[0].as_py()


def point_lists(curves: Curves, coarse: bool = False) -> Texts:
    """`x,y x,y ...` for each curve, without the points that add nothing to its course, or if `coarse`, little."""
    for _ in range(_THINNING_ROUNDS + coarse):
        curves = _thinned(curves, _COARSE_TOLERANCE if coarse else _TOLERANCE)
    x, y = curves.points[:, :2].astype(float).round(1 if coarse else 2).T
    return join_groups(fill("{x},{y}", x=x, y=y), curves.offsets, " ")


def _thinned(curves: Curves, tolerance: float) -> Curves:
    """Of every second point, only those that lie off the chord between their neighbours."""
    places = curves.points[:, 0] + 1j * curves.points[:, 1]
    before, after = places[1:-1:2] - places[:-2:2], places[2::2] - places[1:-1:2]
    turns, is_kept = after * before.conj(), np.ones(len(places), bool)
    is_kept[1:-1:2] = (abs(turns.imag) > tolerance * abs(before + after)) | (turns.real < 0)
    is_kept[curves.end_indices[curves.counts > 0]] = True
    return curves.keep_points(is_kept)


def hex_colour(colour: Colour) -> str:
    return f"#{bytes(colour).hex()}"


def xml_characters(text: str) -> str:
    return _NOT_IN_XML.sub("\ufffd", text)


def xml_text(text: str) -> str:
    """Fit for an element, or to stand between double quotes."""
    return quoteattr(xml_characters(text), {'"': "&quot;"})[1:-1]


def json_text(text: str) -> str:
    """Fit to stand between quotes."""
    return json.dumps(text, ensure_ascii=False)[1:-1]


def escaped(values: np.ndarray, escape: Callable[[str], str]) -> Texts:
    """As `texts`. Numbers need no escaping, and of many texts few are distinct."""
    if values.dtype.kind not in "OU":
        return texts(values)
    coded = texts(values).dictionary_encode()
    return pa.array(map(escape, coded.dictionary.to_pylist()), pa.string()).take(coded.indices)
