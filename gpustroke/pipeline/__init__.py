"""One page through its analyses. This layer knows nothing of files or Dask."""

from collections.abc import Iterable
from importlib import import_module

import numpy as np

from gpustroke.errors import UsageError
from gpustroke.pipeline.work import Analysis, PageWork
from gpustroke.records import Columns, Tables

ANALYSES = ("strokes", "hands", "marks", "initials")
_MM_AN_INCH = 25.4


def choose_analyses(names: str | Iterable[str]) -> dict[str, Analysis]:
    """From names, or one text with commas between them. Only what is chosen is imported."""
    wanted = {name.strip() for name in (names.split(",") if isinstance(names, str) else names)}
    if not wanted or wanted - set(ANALYSES):
        raise UsageError(f"The analyses are {', '.join(ANALYSES)}; got {', '.join(sorted(wanted)) or 'none'}.")
    return {name: import_module(f"gpustroke.pipeline.{name}").ANALYSIS for name in ANALYSES if name in wanted}


def run_analysis(analysis: Analysis, work: PageWork) -> Tables:
    return {name: _with_millimetres(columns, work.scan.dpi) for name, columns in analysis.run(work).items()}


def _with_millimetres(columns: Columns, dpi: float | None) -> Columns:
    """Follow each column in px with one in mm, which is empty where the resolution is unknown."""
    scale, result = np.float32(_MM_AN_INCH / dpi if dpi else np.nan), {}
    for name, column in columns.items():
        result[name] = column
        if name.endswith("area_px"):
            result[f"{name[:-3]}_mm2"] = column.astype(np.float32) * scale**2
        elif name.endswith("_px"):
            result[f"{name[:-3]}_mm"] = column.astype(np.float32) * scale
    return result
