"""An analysis with a table of each geometry, which declares no more than it must."""

import numpy as np

from gpustroke.records import Curves
from gpustroke.tables.declarations import BOX, PAGE, Analysis, Table

POINT = (("x", "px", "From the left"), ("y", "px", "From the top"))
COLOUR = (250, 0, 250)


def declared(name, *columns, **facts):
    number = (name[:-1], "", "Its number")
    return Table(name, "", (PAGE, number, *columns), colour=COLOUR, is_rejectable=True, **facts)


TABLES = (
    declared("pricks", *POINT, ("kind", "", "Its shape"), geometry="point", kinds={"slit": (0, 0, 0)}),
    declared("rulings", geometry="curve", curve="course"),
    declared("stains", *BOX, *POINT, geometry="box"),  # The point is its darkest place.
)
ANALYSIS = Analysis(f"{__name__}:run", TABLES)


def run(work):
    number, x, y = np.arange(2), np.array([20.0, 60.0]), np.array([30.0, 30.0])
    courses = Curves.from_counts(np.float32([(10, 50), (40, 50), (10, 70), (40, 70)]), np.array([2, 2]))
    return {
        "pricks": {"prick": number, "x": x, "y": y, "kind": np.array(["slit", "round"])},
        "rulings": {"ruling": number, "course": courses},
        "stains": {"stain": number, "x0": x, "y0": y - 25, "x1": x + 30, "y1": y - 5, "x": x + 1, "y": y - 24},
    }
