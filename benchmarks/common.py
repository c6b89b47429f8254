"""Timing helpers. Figures are compared only within one run."""

import os
import time
from pathlib import Path

SHARED = Path(__file__).parents[2] / "shared"


def use_one_core():
    from gpustroke.collection import worker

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
