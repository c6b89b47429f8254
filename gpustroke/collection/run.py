"""Analyzes a collection into a store, on Dask."""

import logging
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing
from dataclasses import dataclass, field
from itertools import chain, islice
from os import PathLike
from typing import Any

from distributed import Client, KilledWorker, as_completed
from tqdm import tqdm

from gpustroke.backend.devices import choose_device
from gpustroke.collection import worker
from gpustroke.collection.cluster import connect, count_workers
from gpustroke.collection.job import Job, analyze_page, record_failure
from gpustroke.collection.plan import Plan, Request
from gpustroke.collection.single import check_dpi
from gpustroke.config import Config, load_settings
from gpustroke.errors import UsageError
from gpustroke.io.page_record import PageRecord
from gpustroke.io.sources import find_sources
from gpustroke.io.store import Store
from gpustroke.io.store_writer import agree_settings, create_store, new_revision
from gpustroke.pipeline import choose_analyses

log = logging.getLogger("gpustroke")
Location = str | PathLike[str]
_JOBS_A_THREAD = 3


@dataclass
class RunSummary:
    """`counts` has this run's pages by status; `already_done` were in the store before it."""

    store: Store
    already_done: int = 0
    counts: Counter[str] = field(default_factory=Counter)

    @property
    def failed(self) -> int:
        return self.counts["failed"]

    def __str__(self) -> str:
        parts = [f"{self.counts[status]} {status}" for status in ("done", "blank", "failed")]
        return ", ".join(parts + [f"{self.already_done} already in the store"] * bool(self.already_done))


def analyze_collection(
    inputs: Location | Iterable[Location],
    store: Location,
    *,
    analyses: str | Iterable[str] = "strokes",
    config: Config = "default",
    overrides: Mapping[str, Any] | None = None,
    dpi: float | None = None,
    device: str = "auto",
    workers: int | None = None,
    scheduler: str | None = None,
    repair: bool = False,
    progress: bool = False,
) -> RunSummary:
    """Analyze image files and folders into a store. Called again, it does only what is missing.

    What it chooses and what fails is logged to the logger `gpustroke`.
    """
    settings, chosen, workers = (
        load_settings(config, overrides),
        choose_analyses(analyses),
        count_workers(workers),
    )
    request = Request(tuple(chosen), check_dpi(dpi), repair)
    if not scheduler and device != "auto":
        choose_device(device)
    sources = find_sources([inputs] if isinstance(inputs, str | PathLike) else inputs)
    if (first := next(sources, None)) is None:
        raise UsageError("There are no images among the inputs.")

    opened = create_store(store)
    sections = {"ink", "store", *(section for analysis in chosen.values() for section in analysis.sections)}
    agree_settings(opened, {key: value for key, value in settings.flat().items() if key.split(".")[0] in sections})
    with closing(Plan(opened, chain([first], sources), request)) as plan:
        summary = RunSummary(opened, plan.finished)
        if plan.changed:
            log.info("%d pages have changed or are damaged, and are done again.", plan.changed)
        if not plan.pending:
            return summary
        new_revision(opened)
        with connect(min(workers, plan.pending), scheduler) as client:
            _prepare(client, request, device)
            jobs = (Job(opened.folder.url, record, todo, settings, device, request.dpi) for record, todo in plan.jobs())
            for record in tqdm(
                _run_jobs(client, jobs), total=plan.pending, unit="page", disable=not progress, mininterval=1
            ):
                summary.counts[record.status] += 1
                if record.error:
                    log.warning("Failed: %s: %s", record.page, record.error)
        new_revision(opened)
    return summary


def _prepare(client: Client, request: Request, device: str) -> None:
    log.info("Dashboard: %s", client.dashboard_link)
    client.wait_for_workers(1)
    client.run(worker.use_one_core)
    devices = Counter(client.run(worker.describe_device, device).values())
    log.info(
        "Device: %s",
        "; ".join(f"{name}, {count} worker{'s' * (count > 1)}" for name, count in devices.items()),
    )
    compiling = client.submit(worker.compile_kernels, request.analyses, device, pure=False)
    try:
        compiling.result(timeout=4)
    except TimeoutError:
        log.info("Compiling for this machine. That happens once, and takes about a minute.")
        compiling.result()


def _run_jobs(client: Client, jobs: Iterator[Job]) -> Iterator[PageRecord]:
    """Keep only a few jobs for each thread on the cluster, so that nothing grows with the collection."""
    running: dict[Any, Job] = {}
    finishing, suspects = as_completed(loop=client.loop), []
    limit = _JOBS_A_THREAD * sum(client.nthreads().values())
    while True:
        for job in islice(jobs, limit - len(running)):
            future = client.submit(analyze_page, job, pure=False)
            running[future] = job
            finishing.add(future)
        if not running:
            break
        future = next(finishing)
        job = running.pop(future)
        try:
            yield future.result()
        except KilledWorker:
            suspects.append(job)
    # A dying worker takes its waiting jobs along. Only alone does a page show that it is the cause.
    for job in suspects:
        try:
            yield client.submit(analyze_page, job, pure=False).result()
        except KilledWorker:
            yield record_failure(job, "its worker died while on this page, perhaps for lack of memory")
