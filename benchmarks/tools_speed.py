"""The speed of recognising tools, on one core: python -m benchmarks.tools_speed FOLDER

FOLDER keeps the simulated sheets and their store between runs.
"""

import sys
import time
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.preprocessing import minmax_scale
from sklearn.svm import SVC

import gpustroke
from benchmarks.common import SHARED, best_seconds, use_one_core
from gpustroke.collection import tools
from gpustroke.collection.synth import write_sheets
from gpustroke.io.read.reading import read_source
from gpustroke.learning.svm import DagSvm
from gpustroke.pipeline.work import PageWork
from gpustroke.strokes.analysis import analyze_strokes
from gpustroke.strokes.features import FEATURES
from gpustroke.synthetic.canvas import Sheet
from gpustroke.synthetic.implements import IMPLEMENTS
from gpustroke.synthetic.tool_sheets import tool_sheet
from gpustroke.tools.body import BODY_FEATURES, body_features

seconds = partial(best_seconds, clock=time.process_time)


def sheets(rng):
    """Some 5,000 endings of the thesis's eight classes."""
    for name in list(IMPLEMENTS)[:8]:
        for number in range(21):
            pixels = tool_sheet([IMPLEMENTS[name].specimen(rng)] * 15, rng)
            yield Sheet(f"{name}/{number}.png", *pixels, {"labels": [{"label": name}]})


def time_training(store, labels):
    """Shuffled labels are the slowest case, since nearly every ending becomes a support vector."""
    rows, shuffled = pd.read_csv(labels), labels.with_name("shuffled.csv")
    rows.assign(label=np.random.default_rng(0).permutation(rows["label"])).to_csv(shuffled, index=False)
    for file, landmarks in ((shuffled, "even"), (labels, "mdl"), (labels, "even")):
        start = time.process_time()
        model = tools.train(store, file, landmarks=landmarks)
        count, spent = sum(model.facts["endings"].values()), time.process_time() - start
        print(f"train on {count} endings, {file.name}, {landmarks} landmarks: {spent:.1f} s")
    print(f"predict them from the store: {seconds(lambda: tools.predict(store, model)):.2f} s")


def time_prediction(store):
    endings = gpustroke.open_store(store).table("endings").dropna()
    for names in (FEATURES, FEATURES + BODY_FEATURES):
        X, y = endings[list(names)].to_numpy(float), endings["page"].str.split("/").str[0].to_numpy(str)
        ours = DagSvm(10, 0.1, device="cpu").fit(X, y)
        scaled = minmax_scale(X, (-1, 1))
        peer = SVC(C=10, gamma=0.1).fit(scaled, y)
        ratio = seconds(partial(peer.predict, scaled)) / seconds(partial(ours.predict, X))
        print(
            f"predict, {len(names)} features, {len(ours.vectors_)} and {len(peer.support_)} support vectors: "
            f"{ratio:.1f}x SVC.predict, {(ours.predict(X) == peer.predict(scaled)).mean():.2%} the same labels"
        )


def time_features():
    for path in sorted((SHARED / "data" / "pages").glob("*.jpg"))[::4]:
        work = PageWork(read_source(str(path)), gpustroke.load_settings(), "cpu")
        tables, length = work.strokes, work.settings.tools.body_length
        ours = seconds(partial(body_features, work.scan.grey, tables["strokes"], tables["endings"], length))
        print(f"{path.name}: body features add {ours / seconds(partial(analyze_strokes, work.ink, work.settings)):.1%}")


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    if not (folder / "large").exists():
        write_sheets(sheets(np.random.default_rng(0)), folder / "large")
    gpustroke.analyze_collection(folder / "large" / "images", folder / "large.store", workers=1)
    use_one_core()
    time_training(folder / "large.store", folder / "large" / "labels.csv")
    time_prediction(folder / "large.store")
    time_features()
