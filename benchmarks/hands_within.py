"""Hands within a page, and the pen, on hands that nothing was fitted on: python -m benchmarks.hands_within [PART]...

The parts are codex, glosses, joined, whole, pen and speed. Stores are kept in build/hands_within.
"""

import sys
import time
from functools import cache
from pathlib import Path

import cv2
import numpy as np
import pandas as pd
from sklearn.metrics import adjusted_rand_score

import gpustroke
from benchmarks.common import SHARED, best_seconds
from gpustroke.collection import hands
from gpustroke.geometry.angles import turn_between
from gpustroke.records import CORNERS
from training.lines.examples import SETS, is_held_out, sample_pages

DATA, BUILD = SHARED / "data" / "hands", Path("build/hands_within")
JOINS = 20  # of each set


def analyzed(inputs, name):
    BUILD.mkdir(parents=True, exist_ok=True)
    return gpustroke.analyze_collection(
        inputs, BUILD / f"{name}.store", analyses="hands", workers=1, device="cpu"
    ).store


def held_out(name):
    return [path for path in sample_pages(DATA, name) if is_held_out(f"{name}/{path.parent.name}")]


def codex():
    table = hands.segment(analyzed(DATA / "codex", "codex"), per="line")
    for page, lines in table.groupby("page"):
        print(
            f"{page}: " + ", ".join(f"{label} from line {line + 1}" for line, label in _runs(lines)), f"of {len(lines)}"
        )


def _runs(lines):
    return lines.loc[lines["label"] != lines["label"].shift(), ["line", "label"]].to_numpy()


def _named(asked, known):
    """Each page's glosses are named from those of the other pages."""
    store, found = analyzed(DATA / "codex", "codex"), []
    for page, own in asked.groupby("page"):
        known[known["page"] != page].to_csv(BUILD / "labels.csv", index=False)
        own[["page", *CORNERS]].to_csv(BUILD / "regions.csv", index=False)
        found.append(hands.identify(store, BUILD / "labels.csv", regions=BUILD / "regions.csv").set_index(own.index))
    return pd.concat(found).sort_index().fillna({"nearest_label": "unknown"})


def glosses():
    truth = pd.read_csv(DATA / "codex/glosses.csv")
    strangers = pd.concat(_named(own, truth.drop(own.index)) for _, own in truth.groupby("label"))
    print(f"a glossator without labels: {(strangers['label'] != 'unknown').sum()} of {len(truth)} get another's name")
    table = _named(truth, truth)
    for column in ("nearest_label", "label"):
        recalls = (table[column] == truth["label"]).groupby(truth["label"]).mean()
        print(f"{column}: balanced accuracy {recalls.mean():.1%}", recalls.round(2).to_dict())
    bands = pd.cut(table["confidence"], [0, 0.5, 0.7, 0.9, 1])
    is_right = table["nearest_label"] == truth["label"]
    print(
        table.assign(right=is_right)
        .groupby(bands, observed=True)[["confidence", "right"]]
        .agg(["mean", "size"])
        .round(2)
    )


@cache
def _writing(path):
    """The middle rows of a page's writing, cut between lines, and the height of its letters."""
    image, lines = cv2.imread(str(path)), gpustroke.analyze(path, analyses="hands", device="cpu").lines
    lines = (
        lines[(lines["x0"] < lines["x1"].iloc[0]) & (lines["x1"] > lines["x0"].iloc[0])].tail(12)
        if len(lines)
        else lines
    )
    if len(lines) < 3:
        return None
    height = lines["letter_height_px"].median()
    left, top = (max(int(lines[corner].min() - height / 2), 0) for corner in ("x0", "y0"))
    return image[top : int(lines["y1"].max()), left : int(lines["x1"].max() + height)], height


def _alike(image, height):
    """Grey, with letters of one height, and with paper and ink of one tone."""
    grey = cv2.resize(
        cv2.cvtColor(image, cv2.COLOR_BGR2GRAY), None, fx=22 / height, fy=22 / height, interpolation=cv2.INTER_AREA
    )
    ink, paper = np.quantile(grey, [0.02, 0.7])
    return np.dstack([np.clip(60 + (grey - ink) * 150 / (paper - ink), 0, 255).astype(np.uint8)] * 3)


def _stacked(parts):
    width = max(part.shape[1] for part in parts)
    papers = [np.quantile(part, 0.7, axis=(0, 1)).tolist() for part in parts]
    return np.vstack(
        [
            cv2.copyMakeBorder(part, 0, 0, 0, width - part.shape[1], cv2.BORDER_CONSTANT, value=paper)
            for part, paper in zip(parts, papers, strict=True)
        ]
    )


def joined():
    """One hand's lines above another's: as they were scanned, and made alike in all but their shapes."""
    random, seams, folder = np.random.default_rng(0), {}, BUILD / "joined"
    pairs = [
        ("codex", DATA / f"codex/{a}.webp", DATA / f"codex/{b}.webp") for a, b in (("f21v", "f22v"), ("f23r", "f03r"))
    ]
    for name in SETS:
        drawn = [random.choice(held_out(name), 2) for _ in range(10 * JOINS)]
        pairs += [(name, *pair) for pair in drawn if pair[0].parent != pair[1].parent][
            : JOINS // (1 + (name == "medieval"))
        ]
    for number, (name, *paths) in enumerate(pairs):
        if None not in (found := [_writing(path) for path in paths]):
            for way, parts in (
                ("scanned", [image for image, _ in found]),
                ("alike", [_alike(*each) for each in found]),
            ):
                seams[page := f"{way}/{name}/{number}.png"] = len(parts[0])
                if not (folder / page).exists():
                    (folder / page).parent.mkdir(parents=True, exist_ok=True)
                    cv2.imwrite(str(folder / page), _stacked(parts))
    table, scores = hands.segment(analyzed(folder, "joined"), per="line"), pd.Series(0.0, list(seams))
    for page, lines in table.groupby("page"):
        scores[page] = adjusted_rand_score((lines["y0"] + lines["y1"]) / 2 < seams[page], lines["label"])
    print(scores.groupby(lambda page: page.rpartition("/")[0]).agg(["mean", "size"]).round(3))
    print(scores.groupby(lambda page: page.partition("/")[0]).mean().round(3))


def whole():
    """How often a page of one manuscript is taken for several hands."""
    for name in SETS:
        labels = hands.segment(analyzed(held_out(name), name), per="line").groupby("page")["label"]
        largest = labels.agg(lambda page: page.value_counts().max()).sum() / labels.size().sum()
        print(
            f"{name}: {(labels.nunique() == 1).sum()} of {labels.ngroups} pages keep one hand; {largest:.1%} of lines"
        )


def pen():
    """The middle of pages on which none of the pen's constants was chosen: halved, and skewed by 5 degrees."""
    rows = []
    for path in [*sample_pages(DATA, "medieval")[2::3], DATA / "codex/f03r.webp", DATA / "codex/f23r.webp"]:
        grey = cv2.imread(str(path), cv2.IMREAD_GRAYSCALE)
        grey = grey[max(len(grey) // 2 - 800, 0) :, max(grey.shape[1] // 2 - 800, 0) :][:1600, :1600]
        turn = cv2.getRotationMatrix2D(np.divide(grey.shape[::-1], 2), 5, 1)
        skewed = cv2.warpAffine(grey, turn, grey.shape[::-1], flags=cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE)
        images = grey, cv2.resize(grey, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA), skewed
        given, *others = (gpustroke.analyze(image, analyses="hands", device="cpu").hands.iloc[0] for image in images)
        for way, scale, other in zip(("halved", "skewed"), (2, 1), others, strict=True):
            angles = {name: turn_between(given[name], other[name]) for name in ("slant", "pen_angle")}
            width = scale * other["nib_width_px"]
            shares = {"shading %": other["shading"] / given["shading"], "nib_width %": width / given["nib_width_px"]}
            errors = {
                "angle in errors": angles["pen_angle"] / np.hypot(given["pen_angle_error"], other["pen_angle_error"]),
                "width in errors": (width - given["nib_width_px"])
                / np.hypot(given["nib_width_error_px"], scale * other["nib_width_error_px"]),
            }
            rows.append({"way": way, **angles, **{name: 100 * (share - 1) for name, share in shares.items()}, **errors})
    summary = (
        pd.DataFrame(rows)
        .groupby("way")
        .agg(["median", lambda change: change.abs().mean(), lambda change: change.abs().max()])
    )
    print(summary.rename(columns={"<lambda_0>": "mean size", "<lambda_1>": "largest"}).T.round(1))


def speed():
    from gpustroke.hands.within.table import describe_lines
    from gpustroke.io.read.reading import read_source
    from gpustroke.pipeline.hands import line_courses
    from gpustroke.pipeline.work import PageWork

    def seconds(function):
        return best_seconds(function, 2, time.process_time)

    path, store = DATA / "codex/f03r.webp", analyzed(DATA / "codex", "codex")
    work = PageWork(read_source(str(path)), gpustroke.load_settings(), "cpu")
    page = seconds(lambda: gpustroke.analyze(path, analyses="hands", device="cpu"))
    lines = seconds(lambda: describe_lines(work.scan, line_courses(work)))
    print(f"a page of 14 MP: {page:.2f} s, of which the lines take {lines:.3f} s")
    print(f"segment, 9 pages, not from the index: {seconds(lambda: hands.segment(store, '*', per='line')):.3f} s")
    boxes = DATA / "codex/glosses.csv"
    print(f"194 regions from 194 labelled boxes: {seconds(lambda: hands.identify(store, boxes, regions=boxes)):.2f} s")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (codex, glosses, joined, whole, pen, speed)}
    for wanted in sys.argv[1:] or parts:
        print(f"\n{wanted}")
        parts[wanted]()
