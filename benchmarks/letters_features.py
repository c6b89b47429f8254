"""The palaeographic features: their cost, their text lines against ALTO's, and their agreement within a letter."""

import time
from functools import partial
from xml.etree import ElementTree

import numpy as np
import pandas as pd
from sklearn.ensemble import RandomForestClassifier
from sklearn.model_selection import LeaveOneGroupOut, cross_val_score

import gpustroke
from benchmarks.common import SHARED, best_seconds, use_one_core
from gpustroke.config import load_settings
from gpustroke.io.read.boxes import read_boxes
from gpustroke.pipeline.work import PageWork, run_analysis
from gpustroke.strokes.letters import describe_letters
from gpustroke.strokes.letters.upright import UprightPage
from gpustroke.tables import choose_analyses

seconds = partial(best_seconds, repeats=2, clock=time.process_time)


def annotated_points(path):
    """Ten points along each annotated baseline."""
    points = []
    for line in ElementTree.parse(path).iterfind(".//{*}TextLine[@BASELINE]"):
        corners = np.array(line.get("BASELINE").replace(",", " ").split(), float).reshape(-1, 2)
        x, y = corners[corners[:, 0].argsort()].T
        along = np.linspace(x[0], x[-1], 12)[1:-1]
        points.append([along, np.interp(along, x, y)])
    return np.hstack(points)


def page_row(path):
    page, settings = gpustroke.analyze(path, device="cpu"), load_settings("default", None)
    strokes = choose_analyses("strokes")["strokes"]
    whole = seconds(lambda: run_analysis(strokes, PageWork(page.scan, settings, "cpu")), repeats=1)
    lines = UprightPage.of(page.tables, page.ink).lines
    band, (x, y) = np.median(lines.bottoms - lines.tops), annotated_points(path.with_suffix(".xml"))
    offsets = (lines.at(x, y - band / 2, np.full(len(x), band))[1] - y) / band
    return {
        "page": path.name[:16],
        "share of time": seconds(lambda: UprightPage.of(page.tables, page.ink).describe_formations()) / whole,
        "baseline found": np.mean(np.abs(offsets) < 0.5),
        "bands below it": np.nanmedian(offsets),
        "scatter": np.nanmedian(np.abs(offsets - np.nanmedian(offsets))),
    }


def glagolitic_letters():
    folder = SHARED / "data" / "glagolitic"
    frames = []
    for name, given in read_boxes(folder / "letters.csv", [path.name for path in folder.iterdir()]).by_page.items():
        page = gpustroke.analyze(folder / name, device="cpu")
        frames.append(
            pd.DataFrame(describe_letters(page.tables, page.ink, given.boxes, given.labels)).assign(page=name)
        )
    return pd.concat(frames, ignore_index=True)


def agreement(letters):
    """How often two instances of one letter have the same value, and how often any two letters do."""
    rows = {}
    for feature in letters.columns[6:-1]:
        counts = pd.crosstab(letters["label"], letters[feature]).to_numpy()
        same, any_two = (
            (table * (table - 1)).sum() / (table.sum(axis=1) * (table.sum(axis=1) - 1)).sum()
            for table in (counts, counts.sum(axis=0, keepdims=True))
        )
        rows[feature] = {"same letter": same, "any two": any_two, "mean value": letters[feature].mean()}
    return pd.DataFrame(rows).T


def main():
    use_one_core()
    letters = glagolitic_letters()
    inked = letters.dropna(subset="centered")
    table = agreement(inked)
    print(f"{len(inked)} of {len(letters)} boxes hold ink", table.round(2), table.mean()[:2].round(3), sep="\n")
    forest, features = RandomForestClassifier(random_state=0), inked.iloc[:, 6:-1]
    scores = cross_val_score(forest, features, inked["label"], groups=inked["page"], cv=LeaveOneGroupOut())
    commonest = inked["label"].value_counts(normalize=True).iloc[0]
    print(f"Letters named on a held-out page: {scores.mean():.0%}; by guessing the commonest: {commonest:.0%}\n")
    pages = pd.DataFrame(page_row(path) for path in sorted((SHARED / "data" / "pages").glob("*.jpg")))
    print(pages.round(3).to_string(index=False), pages.mean(numeric_only=True).round(3), sep="\n")


if __name__ == "__main__":
    main()
