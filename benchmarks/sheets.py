"""Endings, contours, knots and widths against the exact geometry of simulated sheets.

python -m benchmarks.sheets
"""

import cv2
import numpy as np
import pandas as pd
from scipy.spatial import cKDTree
from sklearn.model_selection import LeaveOneGroupOut, cross_val_predict

import gpustroke
from benchmarks.common import SHARED
from gpustroke.imaging.quality import match_points
from gpustroke.strokes.features import FEATURES
from gpustroke.synthetic.canvas import coverage, scan
from gpustroke.synthetic.shapes import stroke_outline

SHEETS = SHARED / "data/sheets"


def counts(image):
    page = gpustroke.analyze(image)
    return np.array([len(page.table(name)) for name in ("formations", "strokes", "knots", "endings")])


def grey(path):
    return cv2.imread(str(path), cv2.IMREAD_GRAYSCALE)


def contour_error(page, outlines):
    shares, dense = np.linspace(0, 1, 200)[:, None, None], []
    for _, stroke in outlines.groupby("stroke"):
        corners = stroke[["x", "y"]].to_numpy()
        dense.append((corners + shares * (np.roll(corners, -1, axis=0) - corners)).reshape(-1, 2))
    contours = page.tables["contours"]["contour"]
    found = np.concatenate([at_each_pixel(contours[row]) for row in range(len(contours))])
    return cKDTree(np.concatenate(dense)).query(found)[0].mean()


def at_each_pixel(contour):
    """A contour's own points crowd at its corners."""
    ring = np.vstack([contour, contour[:1]])
    along = np.append(0, np.linalg.norm(np.diff(ring, axis=0), axis=1).cumsum())
    return np.column_stack([np.interp(np.arange(along[-1]), along, axis) for axis in ring.T])


def endings():
    outlines, tables, errors, matched = pd.read_csv(SHEETS / "endings/outlines.csv"), [], [], 0
    truth = pd.read_csv(SHEETS / "endings/endings.csv")
    for name, true in truth.groupby("page"):
        pages = [
            gpustroke.analyze(SHEETS / "endings/images" / name, overrides=o) for o in ({}, {"snake.iterations": 0})
        ]
        matched += len(match_points(pages[0].endings[["x", "y"]], true[["x", "y"]], true.width.to_numpy())[0])
        errors.append([contour_error(page, outlines[outlines.page == name]) for page in pages])
        tables.append(pages[0].endings.assign(sheet=name, label=true["shape"].iloc[0]))
    found = pd.concat(tables)
    print(f"endings: {matched} of {len(truth)} found, {len(found) - matched} false")
    print("contours: {:.3f} px from the outlines, {:.3f} px without the snake".format(*np.mean(errors, axis=0)))
    shapes = cross_val_predict(
        gpustroke.DagSvm(), found[list(FEATURES)], found.label, groups=found.sheet, cv=LeaveOneGroupOut()
    )
    print(f"ten shapes by the 24 features, each sheet held out: {np.mean(shapes == found.label):.1%}")


def hatches():
    for name, true in pd.read_csv(SHEETS / "hatches/knots.csv").groupby("page"):
        page = gpustroke.analyze(SHEETS / "hatches/images" / name)
        near = len(match_points(page.knots[["x", "y"]], true[["x", "y"]], true.width.to_numpy())[0])
        print(
            f"{name:14}{len(page.knots):3} knots, {near} in place;",
            len(page.strokes),
            "strokes,",
            len(page.endings),
            "endings",
        )


def widths():
    rng = np.random.default_rng(0)
    for width in (1.5, 2, 3, 4, 6, 9, 15, 24):
        lines = (
            stroke_outline(130 + 130j + rng.uniform(), np.radians(a), 180, width, rng)[0] for a in range(0, 180, 5)
        )
        found = np.array(
            [gpustroke.analyze(scan(coverage([line], (260, 260)), rng)).strokes.width_px[0] for line in lines]
        )
        print(
            f"a line of {width:3} px at 36 angles: {found.mean():5.2f} px,",
            f"at most {np.abs(found / found.mean() - 1).max():.1%} off that",
        )


def invariance():
    changes = []
    for path in sorted((SHARED / "data/pages").glob("*.jpg")):
        image = grey(path)
        changes.append(np.array([counts(np.rot90(image)), counts(image[:, ::-1])]) / counts(image) - 1)
    print(f"pages turned or mirrored: no count changes by more than {np.abs(changes).max():.1%}")
    sheets = [grey(path) for path in sorted(SHEETS.glob("*/images/**/*.png"))]
    kept = sum(
        (counts(s) == counts(cv2.resize(s, None, fx=2, fy=2, interpolation=cv2.INTER_CUBIC))).all() for s in sheets
    )
    print(f"sheets at twice the resolution: {kept} of {len(sheets)} keep all counts")


if __name__ == "__main__":
    for part in (endings, hatches, widths, invariance):
        part()
