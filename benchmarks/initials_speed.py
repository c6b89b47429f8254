"""The speed of the analysis of initials, on one core: python -m benchmarks.initials_speed"""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from itertools import combinations, cycle, islice
from pathlib import Path

import numpy as np
from scipy.optimize import linear_sum_assignment
from skimage.restoration import denoise_tv_chambolle

import gpustroke
from benchmarks.common import SHARED, best_seconds, use_one_core
from gpustroke.collection import initials
from gpustroke.collection.initials import index
from gpustroke.collection.initials.graph_distances import graph_set
from gpustroke.geometry.edit_distance import METHODS, distance_block
from gpustroke.initials.decomposition import Projector
from gpustroke.io.store.indexes import load_index
from tests.initials.oracles import bipartite_distance, square_costs

WOODCUTS = SHARED / "data/initials/woodcuts"
PAIRS_OF_THE_PAPER = 4000 * 3999 // 2


def cpu_seconds(function):
    """With those of child processes."""
    return best_seconds(function, clock=lambda: time.process_time() + sum(os.times()[2:4]))


def time_graphs(stored):
    rows = np.argsort(np.abs(stored.graphs["regions_nodes"].counts - 108), kind="stable")[:40]
    graphs = graph_set(stored.graphs, "regions", rows)
    pairs = list(combinations([(graphs.nodes[i].astype(float), graphs.edges[i]) for i in range(len(rows))], 2))
    costs = graphs.node_cost, graphs.edge_cost
    matrices = [square_costs(*pair, *costs)[0] for pair in pairs]
    expected = [bipartite_distance(*pair, *costs) for pair in pairs]
    error = np.abs(distance_block(graphs, None, "bipartite")[np.triu_indices(len(rows), 1)] / expected - 1)
    print(f"{len(pairs)} pairs of {graphs.nodes.counts.mean():.0f} nodes; {np.mean(error < 1e-5):.1%} equal the peer's")
    runs = {
        "NumPy and SciPy, bipartite": lambda: [bipartite_distance(*pair, *costs) for pair in pairs],
        "SciPy's assignment alone": lambda: [linear_sum_assignment(matrix) for matrix in matrices],
    } | {method: lambda method=method: distance_block(graphs, None, method) for method in METHODS}
    seconds = {name: cpu_seconds(run) / len(pairs) for name, run in runs.items()}
    for name, each in seconds.items():
        ratio, minutes = seconds["NumPy and SciPy, bipartite"] / each, each * PAIRS_OF_THE_PAPER / 60
        print(f"  {name:28} {each * 1e6:6.0f} us a pair {ratio:5.1f}x {minutes:6.1f} min for 4,000 initials")


def time_projection(picture):
    own = cpu_seconds(lambda: Projector(picture, 90)(picture, 200))
    peer = cpu_seconds(lambda: denoise_tv_chambolle(picture, 90, eps=0, max_num_iter=200))
    print(f"200 steps of Chambolle's projection: {own * 1e3:.1f} ms, {peer / own:.0f}x scikit-image")


def time_search(store, count=100_000):
    """The index is filled with altered copies of the store's own rows, whose pictures serve for verifying."""
    rng, pages = np.random.default_rng(0), store.pages()
    tables = [store.columns(page, "initials", index._KEPT) for page in pages]

    def copies():
        for number, table in enumerate(islice(cycle(tables), count)):
            texture = table["texture"] + rng.integers(8, size=table["texture"].shape, dtype=np.int32)
            layout = table["layout"] + rng.standard_normal(table["layout"].shape, np.float32) / 100
            yield str(number), table | {"texture": texture, "layout": layout}

    store.folder.remove("index")
    start = time.process_time()
    load_index(
        store, "initials", index._VERSION, lambda: index.index_arrays(copies()) | {"pages": np.resize(pages, count)}
    )
    print(f"An index of {count:,} initials, from tables in memory: {time.process_time() - start:.0f} s")
    # A copy, since the scan itself would stand for its page, and so for all the rows made from that.
    query = shutil.copy(sorted(WOODCUTS.iterdir())[30], Path(store.folder.root).parent)
    for by in ("style", "block"):
        words = [
            sys.executable,
            "-m",
            "gpustroke",
            "initials",
            "search",
            store.folder.url,
            "--by",
            by,
            "--query",
            query,
        ]
        inside = cpu_seconds(lambda by=by: initials.search(store, 10, query, by))
        outside = cpu_seconds(lambda words=words: subprocess.run(words, check=True, capture_output=True))
        print(f"  search by {by}: {inside:.3f} s in Python, {outside:.2f} s as a command")


def main():
    use_one_core()
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "store")
        gpustroke.analyze_collection(WOODCUTS, path, analyses="initials", config="crops", workers=1, device="cpu")
        stored = index.Initials(path)
        time_graphs(stored)
        time_projection(stored.picture(0).astype(np.float32))
        time_search(stored.store)


if __name__ == "__main__":
    main()
