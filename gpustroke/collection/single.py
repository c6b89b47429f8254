"""Analyzes one image in this process, without a store."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from os import PathLike, fspath
from pathlib import PurePath
from typing import Any

from gpustroke.backend.arrays import Array, on_gpu, to_host
from gpustroke.backend.devices import choose_device
from gpustroke.config import Config, load_settings
from gpustroke.errors import ImageError, UsageError
from gpustroke.io.images import scan_from_array
from gpustroke.io.sources import read_source
from gpustroke.page import Page
from gpustroke.pipeline import choose_analyses, run_analysis
from gpustroke.pipeline.work import PageWork
from gpustroke.records import Scan


def analyze(
    image: str | PathLike[str] | Array,
    *,
    analyses: str | Iterable[str] = "strokes",
    config: Config = "default",
    overrides: Mapping[str, Any] | None = None,
    dpi: float | None = None,
    device: str = "auto",
) -> Page:
    """Analyze an image file, or a grey, RGB or RGBA array. In a boolean array, true is ink."""
    settings, chosen = load_settings(config, overrides), choose_analyses(analyses)
    keep_colour = any(analysis.needs_colour for analysis in chosen.values())
    if isinstance(image, str | PathLike):
        try:
            name, scan = PurePath(image).name, read_source(fspath(image), keep_colour=keep_colour)
        except ImageError as error:
            raise ImageError(f"{image}: {error}") from error
    else:
        name, scan = "array", scan_from_array(to_host(image), keep_colour)
    kind = "cuda" if on_gpu(image) and device == "auto" else choose_device(device).kind
    work = PageWork(with_dpi(scan, check_dpi(dpi)), settings, kind)
    tables = {name: table for analysis in chosen.values() for name, table in run_analysis(analysis, work).items()}
    return Page(name, work.scan, to_host(work.ink.mask), tables)


def check_dpi(dpi: float | None) -> float | None:
    if dpi is not None and not 1 <= dpi <= 100_000:
        raise UsageError(f"The resolution must be between 1 and 100,000 dpi, not {dpi}.")
    return None if dpi is None else float(dpi)


def with_dpi(scan: Scan, dpi: float | None) -> Scan:
    return scan if dpi is None else replace(scan, dpi=dpi, dpi_source="given")
