"""Runs the analysis `initials`."""

import numpy as np

from gpustroke.initials.analysis import describe_initials
from gpustroke.initials.finding import find_initials
from gpustroke.pipeline.work import PageWork
from gpustroke.records import Tables, Zone


def run(work: PageWork) -> Tables:
    grey, settings = work.scan.grey, work.settings.initials
    last = np.array(grey.shape[::-1]) - 1
    if work.zones is not None:
        boxes = _zone_boxes(work.zones, last)
    elif settings.whole_image:
        boxes = np.array([[0, 0, *last]])
    else:
        boxes = find_initials(grey, work.scan.preview, settings.min_lines)
    return {"initials": describe_initials(grey, boxes, settings, work.device)}


def _zone_boxes(zones: tuple[Zone, ...], last: np.ndarray) -> np.ndarray:
    """Cut to the page."""
    polygons = [zone.polygon for zone in zones if zone.kind == "DropCapitalZone" and len(zone.polygon)]
    boxes = np.rint([[*polygon.min(axis=0), *polygon.max(axis=0)] for polygon in polygons]).reshape(-1, 4)
    boxes = boxes.clip(0, np.tile(last, 2)).astype(int)
    return boxes[(boxes[:, 2:] > boxes[:, :2]).all(axis=1)]
