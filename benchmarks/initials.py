"""How well initials are matched: python -m benchmarks.initials [graphs|styles|blocks]..."""

import sys
import tempfile
from pathlib import Path

import cv2
import numpy as np
import pandas as pd

import gpustroke
from benchmarks.common import SHARED, use_one_core
from gpustroke.collection import initials
from gpustroke.geometry.edit_distance import METHODS, graph_edit_distance
from gpustroke.initials.picture import standard_picture
from gpustroke.synthetic.canvas import scan
from gpustroke.synthetic.initials import reprint
from tests.initials import grec

DATA = SHARED / "data"


def analyzed(images, store):
    gpustroke.analyze_collection(images, store, analyses="initials", config="crops", workers=1, device="cpu")
    return store


def graphs(_):
    pairs = grec.proven_pairs(DATA / "graphs")
    proven = np.array([known for *_, known in pairs])
    for method in METHODS:
        found = np.array([graph_edit_distance(g, h, **grec.COSTS, method=method) for g, h, _ in pairs])
        over, exact = np.mean(found[proven > 0] / proven[proven > 0]) - 1, np.sum(np.abs(found - proven) <= 0.001)
        print(f"{method}: {over:.3%} over, {exact} of {len(pairs)} exact, {np.sum(found < proven - 0.001)} under")


def styles(work):
    books, labels, rng = DATA / "initials/by-book", work / "labels.csv", np.random.default_rng(0)
    labels.write_text("page,label\n" + "".join(f"{book.name}/*,{book.name}\n" for book in books.iterdir()))
    report = initials.evaluate(analyzed(books, work / "books"), labels, workers=1)
    print(pd.DataFrame(report["measures"]).round(3).to_string(index=False))
    sizes = {
        "150 x 150 px": lambda grey: (150, 150),
        "100 x 100 px": lambda grey: (100, 100),
        "0.6 to 2 times their size": lambda grey: (np.array(grey.shape[::-1]) * rng.uniform(0.6, 2)).astype(int),
    }
    for name, size in sizes.items():
        for path in sorted(books.glob("*/*")):
            grey, target = cv2.imread(str(path), 0), work / name / path.parent.name / f"{path.name}.png"
            target.parent.mkdir(parents=True, exist_ok=True)
            cv2.imwrite(str(target), cv2.resize(grey, size(grey), interpolation=cv2.INTER_CUBIC))
        report = initials.evaluate(analyzed(work / name, work / f"{name}.store"), labels, measures="texture")
        print(f"In grey at {name}: top-1 {report['top1']:.1%}, mAP {report['map']:.1%}")


def blocks(work):
    woodcuts, rng = DATA / "initials/woodcuts", np.random.default_rng(0)
    store = analyzed(woodcuts, work / "woodcuts")
    real = initials.search(store, 10, by="block")
    same, other = real[real["same_block"]], real[~real["same_block"]]
    print(f"{same['query_page'].nunique()} woodcuts in {len(same) // 2} pairs have another impression")
    print(f"  correlation at least {1 - same['distance'].max():.2f}; others at most {1 - other['distance'].min():.2f}")
    repeats = set(zip(same["query_page"], same["match_page"], strict=True))
    for wear, is_turned in ((1, False), (1, False), (2, False), (3, False), (1, True)):
        rows = []
        for number, path in enumerate(sorted(woodcuts.iterdir())):
            grey = cv2.imread(str(path), 0)
            ink = reprint(standard_picture(grey, int(np.sqrt(grey.size))) / np.float32(255), rng, wear)
            query = np.rot90(scan(ink, rng, blur=0.6), (1 + number % 3) * is_turned)
            first = initials.search(store, 1, query, "block").iloc[0]
            is_right = first["match_page"] == path.name or (path.name, first["match_page"]) in repeats
            rows.append((is_right, is_right and first["same_block"]))
        right, verified = np.mean(rows, 0)
        how = f"wear {wear}" + ", turned by quarters" * is_turned
        print(f"Simulated reprints, {how}: right block first {right:.1%}, and verified {verified:.1%}")


if __name__ == "__main__":
    use_one_core()
    with tempfile.TemporaryDirectory() as folder:
        for part in (graphs, styles, blocks):
            if part.__name__ in sys.argv[1:] or not sys.argv[1:]:
                part(Path(folder))
