"""The data dictionary: every column of every table, from `dictionary.toml`."""

import tomllib
from collections.abc import Iterator
from importlib.resources import files
from os import PathLike
from pathlib import Path
from typing import Any

import pyarrow as pa

from gpustroke.io.export.table_files import write_batches
from gpustroke.io.folder import replacing

_MM_NOTE = "The same in {}; empty where the resolution is unknown"


def _source() -> dict[str, Any]:
    return tomllib.loads(files("gpustroke.io.export").joinpath("dictionary.toml").read_text("utf-8"))


def dictionary() -> list[dict[str, str]]:
    """A row of `table`, `column`, `unit` and `meaning` for each column. A command's table is named as the command."""
    source = _source()
    return [
        {"table": table, "column": column, "unit": unit, "meaning": meaning}
        for table, entry in source["tables"].items()
        for column, unit, meaning in _columns(entry, source["shared"])
    ]


def _columns(entry: dict[str, Any], shared: dict[str, Any]) -> Iterator[tuple[str, str, str]]:
    for item in entry["columns"]:
        for column, unit, meaning in shared[item] if isinstance(item, str) else [item]:
            yield column, unit, meaning
            if column.endswith("_px") and entry.get("millimetres"):
                suffix, twin = ("mm2", "mm²") if column.endswith("area_px") else ("mm", "mm")
                yield f"{column[:-2]}{suffix}", twin, _MM_NOTE.format(twin)


def dictionary_markdown() -> str:
    source = _source()
    lines = ["# Columns", "", source["introduction"].strip()]
    for table, entry in source["tables"].items():
        lines += ["", f"## {table}", "", entry["about"], "", "| Column | Unit | Meaning |", "|---|---|---|"]
        lines += [f"| `{column}` | {unit} | {meaning} |" for column, unit, meaning in _columns(entry, source["shared"])]
    return "\n".join(lines) + "\n"


def write_dictionary(output: str | PathLike[str]) -> int:
    """As .md or as a table file. Returns the number of columns described."""
    if Path(output).suffix.lower() != ".md":
        return write_batches([pa.Table.from_pylist(dictionary())], output)
    with replacing(Path(output)) as partial:
        partial.write_text(dictionary_markdown(), "utf-8")
    return len(dictionary())
