"""The thesis's Tables 3.2 and 3.5 to 3.9 for the presets `thesis` and `default`, beside its published values.

python -m benchmarks.thesis_tables

The thesis's data is not public. These sheets are simulated after its description, so the published values
come from other images, and it judged by eye what is decided here from the sheets' geometry.
"""

from dataclasses import asdict

import numpy as np
import pandas as pd

import gpustroke
from gpustroke.geometry.curves import norm
from gpustroke.imaging import quality
from gpustroke.imaging.components import Components
from gpustroke.pictures.overlay import draw_curves
from gpustroke.strokes import skeletons
from gpustroke.synthetic.shapes import SHAPES
from gpustroke.synthetic.sheets import HATCH_ANGLES, HATCH_SPACINGS, ending_sheets, hatch_sheet, rough_sheets

PRESETS = ("thesis", "default")
PUBLISHED_SEGMENTATION = {
    "RI": [0.988, 0.972, 0.987, 0.987, 0.984, 0.989, 0.983, 0.649, 0.975, 0.989],
    "1-GCE": [0.984, 0.970, 0.983, 0.984, 0.979, 0.986, 0.981, 0.961, 0.971, 0.986],
    "BDE": [0.138, 0.505, 0.242, 0.141, 0.188, 0.113, 0.164, 1.388, 0.330, 0.128],
    "misshaped": [1, 9, 2, 0, 0, 0, 1, 0, 1, 0],
    "merged": [0, 0, 0, 0, 0, 0, 2, 0, 0, 0],
    "split": [0] * 10,
    "false": [0, 0, 2, 0, 0, 0, 0, 0, 2, 0],
    "missed": [0, 0, 0, 1, 0, 0, 0, 3, 0, 0],
}
PUBLISHED_CHANGES = {"triple-circle": [0.020, 0.075, 0.109], "principal-curve": [0.054, 0.133, 0.162]}
# For narrow and then wide hatches, from 10 to 90 degrees.
PUBLISHED_MERGING = {
    2: {"FPR": [0, 0.41, 0.5, 0.5] + [0] * 12, "FNR": [1, 0.77, 0.66, 0.66, 0, 0, 0, 0, 1, 1, 1, 0.11, 0, 0, 0, 0]},
    4: {
        "FPR": [0, 0.5, 0.5, 0.41, 0, 0, 0, 0, 0, 0, 0.25, 0, 0, 0, 0, 0],
        "FNR": [1, 1, 1, 1, 0, 0, 0, 0, 1, 0.55, 0.33, 0, 0, 0, 0, 0],
    },
}
PUBLISHED_FAULTY_RATE = [0] * 9 + [0.2]


def show(title, columns):
    print(f"\n{title}\n{pd.concat(columns, axis=1).round(3).to_string()}")


def truth_of(sheet, table):
    rows = pd.DataFrame(sheet.truth[table])
    return rows[["x", "y"]].to_numpy(), rows["width"].to_numpy()


def raw_graph(sheet, settings):
    mask = gpustroke.analyze(sheet.image, config=settings).ink
    formations = Components.of(mask)
    graph = skeletons.thinned_graph(mask, formations, settings.skeleton.thinning, skeletons.ink_pose(formations))
    return graph, mask, formations


def segmentation(sheets, preset):
    rows = []
    for sheet in sheets:
        pair = gpustroke.analyze(sheet.image, config=preset).ink, sheet.mask
        measures = [quality.rand_index(*pair), 1 - quality.global_consistency_error(*pair)]
        measures.append(quality.boundary_displacement_error(*pair))
        rows.append(dict(zip(("RI", "1-GCE", "BDE"), measures, strict=True)) | asdict(quality.formation_counts(*pair)))
    by_shape = pd.DataFrame(rows).groupby([sheet.name.split("/")[0] for sheet in sheets], sort=False)
    return by_shape.agg({name: "mean" if name[0] in "R1B" else "sum" for name in PUBLISHED_SEGMENTATION})


def changed_pixels(sheets, preset, method):
    """The share of the first skeleton's pixels on which the beautified one no longer lies."""
    settings, changed, total = gpustroke.load_settings(preset, {"skeleton.beautify": method}), 0, 0
    for sheet in sheets:
        graph, mask, formations = raw_graph(sheet, settings)
        drawn = np.zeros(mask.shape, np.uint8)
        draw_curves(drawn, skeletons.beautified(graph, mask, formations, settings.skeleton).paths, (255,) * 3, 1)
        columns, rows = np.unique(graph.paths.points[:, :2].round().astype(int), axis=0).T
        changed, total = changed + np.count_nonzero(drawn[rows, columns] < 128), total + len(rows)
    return changed / total


def short_branches(sheets, preset):
    """Each stroke has two true branches; every other free end of the first skeleton is noise."""
    settings, noise, left, true, lost = gpustroke.load_settings(preset), 0, 0, 0, 0
    for sheet in sheets:
        (tips, widths), found = truth_of(sheet, "endings"), gpustroke.analyze(sheet.image, config=preset).endings
        matched = len(quality.match_points(found[["x", "y"]], tips, widths)[0])
        noise += np.count_nonzero(raw_graph(sheet, settings)[0].degrees == 1) - len(tips)
        left, true, lost = left + len(found) - matched, true + len(tips), lost + len(tips) - matched
    return pd.Series({"FPR": lost / true, "FNR": left / noise})


def merging(sheets, preset, overrides=None):
    """A crossing is right if it has one knot of degree 4. Such a knot elsewhere joins two of the 12 links' ends."""
    rows = []
    for sheet in sheets:
        knots = gpustroke.analyze(sheet.image, config=preset, overrides=overrides).knots.query("degree > 3")
        right = len(quality.match_points(knots.query("degree == 4")[["x", "y"]], *truth_of(sheet, "knots"))[0])
        rows.append({"FPR": (len(knots) - right) / 12, "FNR": 1 - right / 9})
    return pd.DataFrame(rows, [sheet.name for sheet in sheets])


def cutting(sheets, preset):
    """An ending is distorted if its cut does not span the stroke, which is so when it misses part of the cap."""
    rows = []
    for sheet in sheets:
        page, (tips, widths) = gpustroke.analyze(sheet.image, config=preset), truth_of(sheet, "endings")
        mine, theirs = quality.match_points(page.endings[["x", "y"]], tips, widths)
        outlines = page.tables["endings"]["outline"]
        cuts = norm(np.diff(outlines.points[outlines.end_indices[mine]], axis=1)[:, 0]) / widths[theirs]
        distorted = np.count_nonzero(np.abs(cuts - 1) > 0.2)
        rows.append((len(tips), len(tips) - len(mine), len(outlines) - len(mine), distorted))
    table = pd.DataFrame(rows, columns=["true", "missed", "false", "distorted"])
    table = table.groupby([sheet.name.split("/")[0] for sheet in sheets], sort=False).sum()
    return table.assign(FER=[quality.faulty_ending_rate(*row) for row in table.to_numpy()])


def main():
    rng = np.random.default_rng(0)
    endings, rough = list(ending_sheets(rng, 4)), list(rough_sheets(rng, 8))
    hatches = [hatch_sheet(f"{gap} {angle}", rng, angle, gap) for gap in HATCH_SPACINGS for angle in HATCH_ANGLES]
    groups = {"strokes": endings, "hatches": hatches, "rough border": rough}

    published = pd.DataFrame(PUBLISHED_SEGMENTATION, SHAPES)
    show("Table 3.2: segmentation", {"published": published} | {p: segmentation(endings, p) for p in PRESETS})
    changes = {
        preset: pd.DataFrame(
            {m: [changed_pixels(g, preset, m) for g in groups.values()] for m in PUBLISHED_CHANGES}, groups
        )
        for preset in PRESETS
    }
    show("Table 3.5: pixels changed by beautifying", {"published": pd.DataFrame(PUBLISHED_CHANGES, groups)} | changes)
    published = pd.Series({"FPR": 0.03, "FNR": 0.19})
    show("Table 3.6: short branches", {"published": published} | {p: short_branches(rough, p) for p in PRESETS})
    default = merging(hatches, "default")
    for table, epsilon in (("3.7", 2), ("3.8", 4)):
        columns = {
            "published": pd.DataFrame(PUBLISHED_MERGING[epsilon], default.index),
            "thesis": merging(hatches, "thesis", {"skeleton.epsilon": epsilon}),
            "default": default,
        }
        show(f"Table {table}: merged junctions, epsilon {epsilon}", columns)
    published = pd.DataFrame({"FER": PUBLISHED_FAULTY_RATE}, SHAPES)
    show("Table 3.9: cutting off endings", {"published": published} | {p: cutting(endings, p) for p in PRESETS})


if __name__ == "__main__":
    main()
