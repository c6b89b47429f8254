"""Measures what lies in the boxes that users drew, as the analyses measure their own finds."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from gpustroke.config import load_settings
from gpustroke.initials.analysis import describe_initials
from gpustroke.initials.picture import has_ink, standard_picture
from gpustroke.marks.analysis import measure_marks
from gpustroke.pipeline.work import PageWork, as_stored
from gpustroke.records import Scan, Tables


def initials(scan: Scan, settings: Mapping[str, Any], boxes: np.ndarray) -> Tables:
    """Each row is numbered by its box. A box without ink has none."""
    work = _work(scan, settings)
    grey = work.scan.grey
    inked = np.flatnonzero([has_ink(standard_picture(grey[y0 : y1 + 1, x0 : x1 + 1])) for x0, y0, x1, y1 in boxes])
    table = describe_initials(grey, boxes[inked], work.settings.initials)
    return as_stored({"initials": table | {"initial": inked}}, scan.dpi)


def marks(scan: Scan, settings: Mapping[str, Any], boxes: np.ndarray) -> Tables:
    """As `initials`."""
    work = _work(scan, settings)
    return as_stored(measure_marks(work.scan, work.formations, work.layout, work.settings, boxes), scan.dpi)


def _work(scan: Scan, stored: Mapping[str, Any]) -> PageWork:
    """A store of an earlier release may have settings that are gone."""
    known = load_settings().flat()
    return PageWork(scan, load_settings(overrides={key: stored[key] for key in stored.keys() & known.keys()}), "cpu")
