"""What hands cost: python -m benchmarks.hands_speed [pages|peers|large]..."""

import resource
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
from benchmarks.hands import sample, scans
from benchmarks.hands_data import sample_files
from gpustroke.collection import hands
from gpustroke.collection.hands.index import FORMAT_VERSION
from gpustroke.hands.atlas import build_atlas
from gpustroke.hands.stored import HISTOGRAMS, PARTS, pack, unpack
from gpustroke.hands.texture import cooccurrence, four_directions
from gpustroke.io.parquet import encode_table
from gpustroke.io.store.indexes import load_index
from gpustroke.learning.retrieval import nearest, unit_rows

MANY = 100_000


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
    """A simulated page takes each of its parts from another sample. Only the index of such a store is made."""
    rows = sample("arabic-modern")[0]

    def simulated(number):
        sources = [rows[n] for n in np.random.default_rng(number).integers(len(rows), size=PARTS)]
        parts = {name: [unpack(row, name)[k] for k, row in enumerate(sources)] for name in (*HISTOGRAMS, "patches")}
        return pack({name: np.stack([part[: min(map(len, each))] for part in each]) for name, each in parts.items()})

    with tempfile.TemporaryDirectory() as folder:
        image, start = sample_files("arabic-modern")[0], time.process_time()
        store = gpustroke.analyze_collection(image, Path(folder) / "store", analyses="hands", workers=1).store
        names = {"pages": [f"codex{n // 400}/{n % 400}.tif" for n in range(MANY)], "left_out": [], "reasons": []}
        texts = {key: np.array(values, str) for key, values in names.items()}
        load_index(store, "hands", FORMAT_VERSION, lambda: build_atlas(MANY, simulated).to_arrays() | texts)
        print(f"index of {MANY:,} pages: {time.process_time() - start:.0f} s")
        for kind, query in (("page", "codex7/7.tif"), ("image", str(image))):
            inside = cpu(lambda query=query: hands.search(store, 10, query, device="cpu"))
            call = [sys.executable, "-m", "gpustroke", "hands", "search", store.folder.url, "--query", query]
            outside = best_seconds(
                lambda call=call: subprocess.run(call, check=True, capture_output=True), 3, _children
            )
            print(f"one {kind} query: {inside:.3f} s in Python, {outside:.2f} s as a command")
        for verb in (hands.segment, hands.cluster):
            start = time.process_time()
            verb(store, device="cpu")
            print(f"{verb.__name__}: {time.process_time() - start:.0f} s")
        print(f"peak memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6:.1f} GB")


def _children():
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


if __name__ == "__main__":
    use_one_core()
    for part in (pages, peers, large):
        if part.__name__ in sys.argv or len(sys.argv) == 1:
            part()
