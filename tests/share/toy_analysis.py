"""A whole analysis in one file: the dark blots of a page."""

import numpy as np

from gpustroke.records import CORNERS
from gpustroke.tables.declarations import BOX, PAGE, Analysis, Table

BLOTS = Table(
    "blots",
    "A row for each blot.",
    (PAGE, ("blot", "", "The number of the blot"), *BOX, ("area_px", "px²", "Its ink")),
    geometry="box",
    colour=(250, 0, 250),
    summary=("area_px", "area_mm2"),
    is_rejectable=True,
    is_find=True,
)
ANALYSIS = Analysis(f"{__name__}:run", (BLOTS,))


def run(work):
    found = work.formations
    boxes = dict(zip(CORNERS, found.boxes.T, strict=True))
    return {"blots": {"blot": np.arange(found.count), **boxes, "area_px": found.areas}}
