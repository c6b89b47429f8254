"""Runs the analysis `initials`."""

import numpy as np

from gpustroke.initials.analysis import describe_initials
from gpustroke.initials.finding import find_initials
from gpustroke.layout.zones import given_zones, zones_table
from gpustroke.pipeline.work import PageWork
from gpustroke.records import Tables, box_corners


def run(work: PageWork) -> Tables:
    grey, settings = work.scan.grey, work.settings.initials
    if work.zones is not None:
        zones = zones_table(given_zones(work.zones, grey.shape))
        boxes = box_corners(zones)[zones["role"] == "initial"]
    elif settings.whole_image:
        boxes = np.array([[0, 0, grey.shape[1] - 1, len(grey) - 1]])
    else:
        boxes = find_initials(work.maps, settings.min_lines)
    return {"initials": describe_initials(grey, boxes, settings, work.device)}
