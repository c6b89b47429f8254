"""The data dictionary: every column of every table."""

from collections.abc import Iterator, Sequence

from gpustroke.tables import declared_tables
from gpustroke.tables.answers import ANSWERS
from gpustroke.tables.declarations import Column, Table, millimetre_column
from gpustroke.tables.pages import PAGES

_INTRODUCTION = """# Columns

Every column of the tables that a store holds, and of those that the commands answer with.
`gpustroke export STORE dictionary -o FILE` writes this list as `.md`, `.csv`, `.parquet` or `.xlsx`.

x and y are pixels of the full-size image as the viewer shows it. (0, 0) is the centre of its top left pixel, and y runs
down. A value that could not be measured is empty, never 0.
Numbers of things count from 0 within each page.

| Unit | Is |
|---|---|
| none | a ratio or an index without a dimension; names and numbers of things have no unit at all |
| share | a number from 0 to 1 |
| widths | multiples of the ending's own stroke width |
| contrast | darkness, with the paper at 0 and the stroke's usual darkness at 1 |
| script sizes | multiples of `script_size_px` |
| letters | multiples of `letter_px` |"""


def dictionary() -> list[dict[str, str]]:
    """A row of `table`, `column`, `unit` and `meaning` for each column. A command's table is named as the command."""
    return [
        {"table": table.name, "column": column, "unit": unit, "meaning": meaning}
        for table in _tables()
        for column, unit, meaning in table_columns(table)
    ]


def described_table(columns: Sequence[str], name: str | None = None) -> Table | None:
    """The table of that name, or else the one that is most like these columns, if it has most of them."""
    if name is not None:
        return next((table for table in _tables() if table.name == name), None)
    known = [{column[0] for column in table_columns(table)} for table in _tables()]
    best = max(known, key=lambda own: (len(own.intersection(columns)), -len(own)))
    shared = best.intersection(columns)
    return _tables()[known.index(best)] if len(shared) > max(2, 0.75 * len(columns)) else None


def _tables() -> list[Table]:
    return [PAGES, *declared_tables().values(), *ANSWERS]


def table_columns(table: Table) -> Iterator[Column]:
    for column in table.columns:
        yield column
        if table.name in declared_tables() and (twin := millimetre_column(column[0])):
            yield *twin, f"The same in {twin[1]}; empty where the resolution is unknown"


def dictionary_markdown() -> str:
    lines = [_INTRODUCTION]
    for table in _tables():
        lines += ["", f"## {table.name}", "", table.about, "", "| Column | Unit | Meaning |", "|---|---|---|"]
        lines += [f"| `{column}` | {unit} | {meaning} |" for column, unit, meaning in table_columns(table)]
    return "\n".join(lines) + "\n"
