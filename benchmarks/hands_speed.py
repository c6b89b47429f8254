"""What hands cost: python -m benchmarks.hands_speed [pages|peers|large]..."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from skimage.feature import graycomatrix
from sklearn.neighbors import NearestNeighbors

import gpustroke
from benchmarks.common import SHARED, best_seconds, use_one_core
from benchmarks.hands import scans
from benchmarks.hands_data import sample_files
from gpustroke.collection.hands.index import index_version
from gpustroke.hands.atlas import build_atlas, link_pages
from gpustroke.hands.model import load_model
from gpustroke.hands.profiles import Profiles, batches
from gpustroke.hands.texture import cooccurrence, four_directions
from gpustroke.io.parquet import encode_table
from gpustroke.io.store.indexes import load_index
from gpustroke.learning.retrieval import nearest, unit_rows

MANY, LARGE = 100_000, 500_000
_RUN = 50


def cpu(function, repeats=3):
    return best_seconds(function, repeats, time.process_time)


def pages():
    """Decoding, analysis and encoding the tables. Writing the pixels would add as much to both."""
    sets = {
        name: sample_files(name)[::step] for name, step in (("icdar2013", 40), ("arabic-modern", 20), ("medieval", 9))
    }
    for name, files in (sets | {"pages": sorted((SHARED / "data" / "pages").rglob("*.jpg"))[::4]}).items():

        def run(analyses, files=files):
            return [
                [*map(encode_table, gpustroke.analyze(f, analyses=analyses, device="cpu").tables.values())]
                for f in files
            ]

        ratio = cpu(lambda: run("strokes,hands")) / cpu(lambda: run("strokes"))
        print(f"{name}: strokes,hands takes {ratio:.2f}x the time of strokes")


def peers():
    for name in ("medieval", "icdar2013"):
        grey = next(scans(name)).grey.copy()
        peer = cpu(lambda grey=grey: graycomatrix(grey, [1], np.arange(4) * np.pi / 4))
        ours = cpu(lambda grey=grey: cooccurrence(grey, four_directions(1, 0)))
        print(f"co-occurrence, {name}: {peer / ours:.1f}x as fast as scikit-image")
    items = unit_rows(np.random.default_rng(0).standard_normal((MANY, 128), np.float32))
    for count in (1, 1000):
        ours = cpu(lambda count=count: nearest(items[:count], items, 10))
        searcher = NearestNeighbors(n_neighbors=10, algorithm="brute").fit(items)
        peer = cpu(lambda count=count, searcher=searcher: searcher.kneighbors(items[:count]))
        print(f"{count} of {MANY:,} vectors: {peer / ours:.1f}x as fast as scikit-learn")


def large():
    """Only the index of such a store is made. Each step runs in a process of its own, to show its peak of memory."""
    with tempfile.TemporaryDirectory() as folder:
        store, image = f"{folder}/store", str(sample_files("arabic-modern")[0])
        gpustroke.analyze_collection(image, store, analyses="hands", workers=1)
        (labels := Path(folder) / "labels.csv").write_text(
            "page,label\n" + "".join(f"codex{n}/1?.tif,{n}\n" for n in range(500))
        )
        build = f"from benchmarks.hands_speed import simulate_index; simulate_index({store!r})"
        _measure("index, once the pages are described", "-c", build)
        for verb, *words in (
            ("search", "--query", "codex7/7.tif"),
            ("search", "--query", str(sample_files("arabic-modern")[1])),
            ("segment",),
            ("cluster",),
            ("identify", "--labels", str(labels)),
        ):
            _measure(f"{verb} {' '.join(words)[-20:]}", "-m", "gpustroke", "hands", verb, store, *words)


def _measure(name, *words):
    child = subprocess.Popen([sys.executable, *words], stdout=subprocess.PIPE, text=True)
    heading, usage = child.stdout.read().partition("\n")[0], os.wait4(child.pid, 0)[2]
    print(
        f"{name}: {usage.ru_utime + usage.ru_stime:.1f} s, {usage.ru_maxrss * 1024 / 1e9:.2f} GB. {heading[:70]}",
        flush=True,
    )


def simulate_index(store):
    """Each hand is a random direction, to which each of its pages adds one. 300 real pages give the frame."""
    rows = [gpustroke.analyze(path, analyses="hands").tables["hands"] for path in sample_files("icdar2013")[:300]]
    real, random = build_atlas(len(rows), rows.__getitem__), np.random.default_rng(0)
    del rows

    def simulated(width):
        hand, own = (unit_rows(random.standard_normal((count, width), np.float32)) for count in (1, _RUN))
        return unit_rows(hand + own)

    def placed():
        for batch in batches(LARGE, _RUN):
            sketches = np.rint(127 * simulated(len(real.profiles.weights))).astype(np.int8)
            figures = real.profiles.figures[random.integers(len(real.profiles), size=_RUN)]
            yield batch, simulated(real.vectors.shape[1]), Profiles.of(sketches, real.profiles.weights, figures)

    def build():
        names = {"pages": [f"codex{n // 400}/{n % 400}.tif" for n in range(LARGE)], "left_out": [], "reasons": []}
        names = {key: np.array(values, str) for key, values in names.items()} | {"places": np.arange(LARGE)}
        return link_pages(LARGE, placed(), real.frame, load_model()).to_arrays() | names

    load_index(gpustroke.open_store(store), "hands", index_version(), build)


if __name__ == "__main__":
    use_one_core()
    for part in (pages, peers, large):
        if part.__name__ in sys.argv or len(sys.argv) == 1:
            part()
