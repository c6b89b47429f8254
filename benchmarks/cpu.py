"""Each kernel's CPU twin and the whole page against their peers, side by side on one core.

python -m benchmarks.cpu [PAGE...]        needs the bench extra, and ../shared/peer_chain.py
"""

import sys
import tempfile
import time
from collections import Counter
from pathlib import Path
from types import SimpleNamespace

import cv2
from skimage.morphology import skeletonize

import gpustroke
from benchmarks.common import SHARED, best_seconds, page_job, use_one_core
from gpustroke.run.job import analyze_page

sys.path.insert(0, str(SHARED))
import peer_chain


def seconds(function, repeats=2):
    """CPU time, which other work on the machine disturbs less than the time on the wall."""
    return best_seconds(function, repeats, time.process_time)


def peer_seconds(path):
    """With and without its snake, which begins when it reads the clock for the second time."""
    times = []
    peer_chain.time = SimpleNamespace(perf_counter=lambda: times.append(time.process_time()) or times[-1])
    return peer_chain.page_seconds(path), times[1] - times[0]


def kernel_times(path):
    grey = cv2.imread(str(path), cv2.IMREAD_GRAYSCALE)
    ink, edges = gpustroke.analyze(grey).ink, peer_chain.edge_map(grey)
    return {
        "thinning, against scikit-image's skeletonize": (lambda: gpustroke.thin(ink), lambda: skeletonize(ink)),
        "20 steps of GVF, against the same in OpenCV": (lambda: gpustroke.gvf(edges), lambda: peer_chain.gvf(edges)),
        "distance, against OpenCV's exact transform": (
            lambda: gpustroke.distance_transform(ink),
            lambda: cv2.distanceTransform(ink.view("u1"), cv2.DIST_L2, cv2.DIST_MASK_PRECISE),
        ),
    }


def main(pages):
    use_one_core()
    peer_seconds(pages[0])
    ours, theirs = Counter(), Counter()
    for path in pages:
        with tempfile.TemporaryDirectory() as store:
            job = page_job(path, store)
            mine, peer = seconds(lambda job=job: analyze_page(job)), peer_seconds(path)
        print(f"{path.name:42}{mine:6.2f} s {peer[0] / mine:6.1f}x", flush=True)
        for step, spent in zip(("whole page, against peer_chain.py", "the same, without its snake"), peer, strict=True):
            ours[step] += mine
            theirs[step] += spent
        for step, (run, run_peer) in kernel_times(path).items():
            ours[step] += seconds(run)
            theirs[step] += seconds(run_peer, 1)
    for step in ours:
        print(f"{step:48}{1e3 * ours[step] / len(pages):6.0f} ms a page {theirs[step] / ours[step]:6.1f}x")


if __name__ == "__main__":
    main([Path(name) for name in sys.argv[1:]] or sorted((SHARED / "data/pages").glob("*.jpg")))
