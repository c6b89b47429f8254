"""Makes a Dask worker ready for pages, and watches over the tasks on it."""

import os
import signal
import threading
import time
import uuid
from collections import deque
from collections.abc import Callable
from contextlib import ExitStack, suppress
from functools import cache, partial
from importlib import import_module
from pkgutil import resolve_name
from typing import Any

import cv2
import numpy as np
import threadpoolctl
from distributed import Client, WorkerPlugin, get_worker

from gpustroke.backend import devices
from gpustroke.backend.jit import load_compiler
from gpustroke.io.read.pace import seconds_waited
from gpustroke.io.store.page_record import PageRecord
from gpustroke.run.request import Job
from gpustroke.tables import choose_analyses

_RATE_WINDOW = 30  # seconds
_TRIES = 10
# With the process number, this tells processes apart. The name of a Mac changes with its network.
_INTERPRETER = uuid.uuid4()
OVERDUE_TOPIC = "gpustroke-overdue"


def limit_threads() -> ExitStack:
    """A worker's thread stands for one core, so the libraries must not start threads. Closing the result undoes it."""
    limits = ExitStack()
    limits.callback(cv2.setNumThreads, cv2.getNumThreads())
    cv2.setNumThreads(1)
    limits.enter_context(threadpoolctl.threadpool_limits(1))
    return limits


use_one_core = cache(limit_threads)


class PageWorker(WorkerPlugin):
    """Also set up on workers that join or restart later. It adds two columns to the dashboard's Workers tab."""

    name = "gpustroke"

    def __init__(self, is_local: bool, analyses: tuple[str, ...]) -> None:
        self.is_local, self.analyses = is_local, analyses
        self.caller = (_INTERPRETER, os.getpid())

    @property
    def has_own_process(self) -> bool:
        """A worker must neither change nor end the process of its caller."""
        return self.caller != (_INTERPRETER, os.getpid())

    def setup(self, worker: Any) -> None:
        self.finish_times: deque[float] = deque(maxlen=10_000)
        self.failures = 0
        worker.metrics["pages_a_second"] = lambda _: round(self.rate(), 2)
        worker.metrics["pages_failed"] = lambda _: self.failures
        if not self.has_own_process:
            return
        # Numbered workers take their machine's GPUs in turn.
        if isinstance(worker.name, int):
            devices.prefer_gpu(worker.name)
        # Ctrl-C reaches the whole process group. The client alone should answer it, by closing the cluster.
        if self.is_local:
            signal.signal(signal.SIGINT, signal.SIG_IGN)
        # Here all workers load at once. On their first page they would do so only after the warm-up.
        import_module("gpustroke.run.job")
        for analysis in choose_analyses(self.analyses).values():
            resolve_name(analysis.run)
        load_compiler()

    def rate(self) -> float:
        return sum(finished > time.time() - _RATE_WINDOW for finished in self.finish_times) / _RATE_WINDOW


def prepare_workers(client: Client, analyses: tuple[str, ...]) -> None:
    """Dask gives up when a worker dies while it is told of a plugin. The next try leaves that worker out."""
    plugin = PageWorker(client.cluster is not None, analyses)
    for _ in range(_TRIES - 1):
        with suppress(OSError):
            client.register_plugin(plugin)
            return
    client.register_plugin(plugin)


def describe_device(wanted: str) -> str:
    from gpustroke.run.parity import trusted_device

    return str(trusted_device(wanted))


@cache
def compile_kernels(analyses: tuple[str, ...], device: str) -> None:
    """Analyze a small page, which leaves the compiled code in its cache for the other workers. Once is enough."""
    from gpustroke.imaging.distance import distance_transform
    from gpustroke.run.parity import sample_page
    from gpustroke.run.single import analyze

    distance_transform(np.eye(2, dtype=bool))  # only wide solids need it
    others = [other for analysis in choose_analyses(analyses).values() for other in analysis.compiles_with]
    # As a crop the sample is measured itself, and as a page it is searched.
    for config in ("crops", "default"):
        analyze(sample_page(), analyses=[*analyses, *others], config=config, device=device)


def watched(step: str, job: Job, *arguments: Any) -> Any:
    """Run a function of the module `job`. Compiled code cannot be interrupted, so an overdue task ends its process."""
    from gpustroke.run import job as steps

    worker, function = get_worker(), getattr(steps, step)
    plugin = worker.plugins[PageWorker.name]
    if failure := next((part for part in arguments if isinstance(part, Failure)), None):
        return failure
    has_ended = threading.Event()
    if plugin.has_own_process:
        use_one_core()
        waited = partial(seconds_waited, threading.get_ident())
        threading.Thread(target=_watch, args=(job, has_ended, waited, worker.log_event), daemon=True).start()
    try:
        result = function(job, *arguments)
    except steps.PageFailure as error:
        plugin.failures += 1
        return Failure(str(error))
    finally:
        has_ended.set()
    if isinstance(result, PageRecord):
        plugin.finish_times.append(time.time())
    return result


def _watch(job: Job, has_ended: threading.Event, waited: Callable[[], float], log_event: Callable[..., None]) -> None:
    """The seconds that the task has `waited` for its turn at a web server do not count."""
    deadline = time.monotonic() + job.request.settings.run.time_limit - waited()
    while (left := deadline + waited() - time.monotonic()) > 0:
        if has_ended.wait(min(left, threading.TIMEOUT_MAX)):
            return
    log_event(OVERDUE_TOPIC, job.key)
    time.sleep(0.5)  # for the event to reach the scheduler
    os._exit(1)


class Failure(str):
    """The cause for which a page failed."""
