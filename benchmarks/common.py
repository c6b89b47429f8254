"""Timing helpers. Figures are compared only within one run."""

import os
import time
from pathlib import Path

SHARED = Path(__file__).parents[2] / "shared"


def use_one_core():
    from gpustroke.run import worker

    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    worker.use_one_core()


def best_seconds(function, repeats=3, clock=time.perf_counter):
    """The shortest of several runs, after one that compiles and warms the caches."""
    function()
    times = []
    for _ in range(repeats):
        start = clock()
        function()
        times.append(clock() - start)
    return min(times)


def page_job(path, store, device="cpu"):
    """The task that `analyze` sends to a worker for this page: from decoding to the saved tables and images."""
    from gpustroke import load_settings
    from gpustroke.io.read.guidance import GuidanceFiles
    from gpustroke.io.store.page_record import PageRecord
    from gpustroke.io.store.writer import create_store
    from gpustroke.run.request import Job, Request

    request = Request(create_store(store).folder.url, ("strokes",), load_settings(), device)
    return Job("0", request, PageRecord(Path(path).name, str(path), 0, 1, ""), request.analyses, GuidanceFiles())


def pages_a_second(store):
    """From the times at which a store's pages were finished, less the first fifth, in which the workers start."""
    finished = sorted(path.stat().st_mtime for path in Path(store).glob("pages/*/page.json"))
    steady = finished[len(finished) // 5 - 1 :]
    return (len(steady) - 1) / (steady[-1] - steady[0])
