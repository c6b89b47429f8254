"""Each analysis and each table, declared once. The store, exports, dictionary, overlay and viewer all read this.

A module of this package that has an `ANALYSIS` is all that a new analysis needs.
"""

from collections.abc import Iterable
from functools import cache
from importlib import import_module
from pkgutil import iter_modules

from gpustroke.errors import UsageError
from gpustroke.tables.declarations import Analysis, Table


@cache
def analyses() -> dict[str, Analysis]:
    """By name, in the order in which they are run, listed and drawn."""
    modules = {found.name: import_module(f"{__name__}.{found.name}") for found in iter_modules(__path__)}
    declared = {name: module.ANALYSIS for name, module in modules.items() if hasattr(module, "ANALYSIS")}
    return dict(sorted(declared.items(), key=lambda item: item[1].order))


@cache
def declared_tables() -> dict[str, Table]:
    """The tables of all analyses, by name."""
    return {table.name: table for analysis in analyses().values() for table in analysis.tables}


def choose_analyses(names: str | Iterable[str]) -> dict[str, Analysis]:
    """From names, or one text with commas between them."""
    wanted = {name.strip() for name in (names.split(",") if isinstance(names, str) else names)}
    if not wanted or wanted - analyses().keys():
        raise UsageError(f"The analyses are {', '.join(analyses())}; got {', '.join(sorted(wanted)) or 'none'}.")
    return {name: analysis for name, analysis in analyses().items() if name in wanted}


def has_finds(rows: dict[str, int]) -> bool:
    """Whether these counts of rows keep a page without ink from being blank."""
    return any(rows.get(name) for name, table in declared_tables().items() if table.is_find)
