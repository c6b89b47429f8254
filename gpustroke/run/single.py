"""Analyzes one image in this process, without a store."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from os import PathLike, fspath
from typing import Any

import numpy as np

from gpustroke.backend.arrays import Array, to_host
from gpustroke.config import Config, load_settings
from gpustroke.io.names import Location
from gpustroke.io.read.guidance import GuidanceFiles, checked_mask, read_mask
from gpustroke.io.read.images import scan_from_array
from gpustroke.io.read.reading import read_named
from gpustroke.page import Page
from gpustroke.pipeline.work import PageWork, run_analysis
from gpustroke.records import Guidance, Scan
from gpustroke.run.parity import trusted_device
from gpustroke.tables import choose_analyses


def analyze(
    image: Location | Array,
    *,
    analyses: str | Iterable[str] = "strokes",
    config: Config = "default",
    overrides: Mapping[str, Any] | None = None,
    dpi: float | None = None,
    device: str = "auto",
    frame: int | None = None,
    band: int | None = None,
    mask: Location | Array | None = None,
    zones: Location | None = None,
    boxes: Array | None = None,
) -> Page:
    """Analyze one image in this process, without a store.

    Parameters
    ----------
    image : path or array
        A file, or an (H, W), (H, W, 3) or (H, W, 4) array of NumPy or CuPy. A boolean array is the ink itself.
    analyses : str or list of str
        Some of strokes, hands, marks, initials and letters; in one text, with commas between them.
    config, overrides
        As in `load_settings`.
    dpi : float, optional
        The resolution, in place of what a file says.
    band : int, optional
        The band of a multispectral stack, from 1.
    device : {"auto", "cpu", "cuda"}
    frame : int, optional
        The page of a PDF or TIFF, from 1. `book.pdf#3` is the same as `frame=3`.
    mask : path or (H, W) bool array, optional
        Your own ink. In a file it is black.
    zones : path, optional
        An ALTO or PAGE file. The analysis letters reads its transcription too.
    boxes : (n, 4) array, optional
        x0, y0, x1, y1 of each letter, in px.

    Returns
    -------
    Page
    """
    settings, chosen = load_settings(config, overrides), choose_analyses(analyses)
    keep_colour = any(analysis.needs_colour for analysis in chosen.values())
    kind = trusted_device(device).kind
    if isinstance(image, str | PathLike):
        name, scan = read_named(fspath(image), frame, band, keep_colour)
    else:
        name, scan = "array", scan_from_array(image := to_host(image), keep_colour)
        mask = image if mask is None and image.dtype == bool and image.ndim == 2 else mask
    scan = scan.with_dpi(dpi)
    work = PageWork(scan, settings, kind, _guidance(scan, mask, zones, boxes))
    tables = {name: table for analysis in chosen.values() for name, table in run_analysis(analysis, work).items()}
    return Page(name, work.original, work.mask, tables)


def _guidance(scan: Scan, mask: Any, zones: Location | None, boxes: Any) -> Guidance:
    given = GuidanceFiles(zones=fspath(zones) if zones else None).read(scan)
    if isinstance(mask, str | PathLike):
        given = replace(given, mask=read_mask(fspath(mask), scan))
    elif mask is not None:
        given = replace(given, mask=checked_mask(to_host(mask), scan.grey.shape, "array"))
    if boxes is not None:
        corners = np.array(boxes, float).reshape(-1, 4)
        given = replace(given, boxes=corners, box_labels=np.full(len(corners), ""))
    return given
