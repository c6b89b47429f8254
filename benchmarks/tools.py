"""The accuracy figures of docs/methods/tools.md: python -m benchmarks.tools FOLDER [PART...]

FOLDER keeps the stores between runs. The parts are main, choices, groupings, controls and scans.
"""

import sys
from pathlib import Path

import cv2
import numpy as np

import gpustroke
from benchmarks.common import SHARED
from gpustroke.collection import tools


def prepare(folder):
    """The store and the labels of each data set."""
    if not (folder / "sheets").exists():
        gpustroke.synthesize("tools", folder / "sheets", count=5)
    sources = {"shapes": SHARED / "data/sheets/endings", "robot": SHARED / "data/tools", "simulated": folder / "sheets"}
    for name, source in sources.items():
        gpustroke.analyze_collection(source / "images", folder / f"{name}.store", workers=1)
    return {name: (folder / f"{name}.store", source / "labels.csv") for name, source in sources.items()}


def report(sets, name, **choices):
    figures = tools.evaluate(*sets[name], **choices).figures
    parts = [
        "{} {:.1%} ({:.1%} to {:.1%}), {:.1%} unknown".format(
            unit, part["balanced_accuracy"], *part["balanced_accuracy_interval"], part["unknown"]
        )
        for unit, part in (("endings", figures), ("pages", figures["pages"]))
    ]
    print(name, choices, figures["endings"], *parts, f"calibration error {figures['calibration_error']:.3f}", sep=" | ")


def main(sets, folder):
    for name in sets:
        for features in ("all", "endings"):
            report(sets, name, features=features)


def choices(sets, folder):
    for name in sets:
        for choice in ({"landmarks": "mdl"}, {"classifier": "knn"}):
            report(sets, name, **choice)


def groupings(sets, folder):
    report(sets, "shapes", grouping="six-shapes")
    for features in ("all", "endings"):
        for grouping in ("dry", "fluid", "dry-fluid"):
            report(sets, "simulated", grouping=grouping, features=features)
        report(sets, "simulated", grouping="reed-metal", pages="*/letters-*", features=features)


def controls(sets, folder):
    for name in ("shapes", "robot"):
        runs = [tools.evaluate(*sets[name], shuffle=True, seed=seed, folds=3, C=10).figures for seed in range(3)]
        print(
            name, "shuffled", [f"{run['balanced_accuracy']:.1%}" for run in runs], "chance", runs[0]["balanced_chance"]
        )
    for name in ("shapes", "simulated"):
        store, labels = sets[name]
        classes, shares = (
            sorted({page.split("/")[0] for page in gpustroke.open_store(store).pages() if "/" in page}),
            {},
        )
        for left_out in classes:
            model = tools.train(store, labels, pages=[f"{other}/*" for other in classes if other != left_out])
            shares[left_out] = unknown_share(tools.predict(store, model, pages=f"{left_out}/*"))
        print(
            name, f"left out: {np.mean(list(shares.values())):.0%} unknown", {k: f"{v:.0%}" for k, v in shares.items()}
        )
    found = tools.predict(sets["robot"][0], tools.train(*sets["simulated"]), pages="sharpie*")
    print(f"the real marker under the simulated model: {unknown_share(found):.0%} unknown")


def unknown_share(predictions):
    return (predictions["label"] == "unknown").mean()


def scans(sets, folder):
    """One specimen of each simulated tool, scanned in other ways, under a model of the other four."""
    model = tools.train(*sets["simulated"], pages="*-[1-4].png")
    changes = {
        "as trained": (1, lambda grey: grey),
        "half the light": (1, lambda grey: grey * 0.5),
        "half the contrast": (1, lambda grey: grey * 0.5 + 120),
        "gamma 1.3": (1, lambda grey: 255 * (grey / 255) ** 1.3),
        **{f"{600 * scale:.0f} dpi": (scale, lambda grey: grey) for scale in (2, 2 / 3, 0.5, 0.25)},
    }
    for name, (scale, change) in changes.items():
        for path in (folder / "sheets" / "images").glob("*/*-0.png"):
            method = cv2.INTER_AREA if scale < 1 else cv2.INTER_CUBIC
            image = cv2.resize(
                change(cv2.imread(path, 0).astype(float)), None, fx=scale, fy=scale, interpolation=method
            )
            (folder / name / path.parent.name).mkdir(parents=True, exist_ok=True)
            cv2.imwrite(folder / name / path.parent.name / path.name, np.rint(image).clip(0, 255).astype(np.uint8))
        gpustroke.analyze_collection(folder / name, folder / f"{name}.store", dpi=600 * scale, workers=1)
        found = tools.predict(folder / f"{name}.store", model)
        right, unknown = (found["label"] == found["page"].str.split("/").str[0]).mean(), unknown_share(found)
        print(f"{name}: {right:.0%} right, {unknown:.0%} unknown, {1 - right - unknown:z.0%} wrong")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (main, choices, groupings, controls, scans)}
    sets = prepare(Path(sys.argv[1]))
    for part in sys.argv[2:] or parts:
        parts[part](sets, Path(sys.argv[1]))
