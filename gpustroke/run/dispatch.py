"""Feeds jobs to a cluster, and sees each one through to a record."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from typing import Any

from distributed import Client, KilledWorker, SchedulerPlugin, as_completed

from gpustroke.errors import StoreError
from gpustroke.io.names import printable
from gpustroke.io.store import writer
from gpustroke.io.store.page_record import PageRecord
from gpustroke.io.store.reader import Store
from gpustroke.run.request import Job
from gpustroke.run.worker import OVERDUE_TOPIC, Failure, watched

_JOBS_A_THREAD = 3
_TRIES_ALONE = 3
_OWN_TASKS = ("analyze-page-", "analyze-tile-", "join-page-")


class _NoRetries(SchedulerPlugin):
    """Has a scheduler report a page at the first death of its worker, since the run itself tries it again, alone.

    The setting `allowed-failures` would do that to the tasks of all the scheduler's users.
    """

    name = "gpustroke-no-retries"
    idempotent = True

    def update_graph(self, scheduler: Any, *, keys: set[Any], **others: Any) -> None:
        for key in keys:
            if isinstance(key, str) and key.startswith(_OWN_TASKS):
                scheduler.tasks[key].suspicious = scheduler.allowed_failures


def run_jobs(client: Client, jobs: Iterator[Job]) -> Iterator[PageRecord]:
    """A dying worker takes its other jobs along. Only alone does a page show that it is the cause."""
    client.register_plugin(_NoRetries())
    suspects: list[Job] = []
    yield from _run(client, jobs, suspects)
    for job in suspects:
        for attempt in range(_TRIES_ALONE):
            killed: list[Job] = []
            job = replace(job, key=f"{job.key}{attempt}")
            yield from _run(client, iter([job]), killed)
            is_overdue = bool(killed) and any(key == job.key for _, key in client.get_events(OVERDUE_TOPIC))
            if not killed or is_overdue:
                break
        if is_overdue:
            limit = job.request.settings.run.time_limit
            yield _record_failure(job, f"it took longer than the time limit of {limit:g} seconds (run.time_limit)")
        elif killed:
            yield _record_failure(job, "its worker died on this page each time, perhaps for lack of memory")


def _run(client: Client, jobs: Iterator[Job], killed: list[Job]) -> Iterator[PageRecord]:
    """Only a few jobs for each thread are on the cluster at a time, so nothing grows with the collection."""
    running: dict[Any, Job] = {}
    finishing, limit, turns = as_completed(loop=client.loop), 0, 0

    def submit(step: str, job: Job, *arguments: Any, number: int = 0, priority: int = 0) -> Any:
        # The dashboard groups tasks by the words before the hexadecimal part.
        key = f"{step.replace('_', '-')}-{job.key}{number:x}"
        return client.submit(watched, step, job, *arguments, key=key, priority=priority)

    def follow(future: Any, job: Job) -> None:
        running[future] = job
        finishing.add(future)

    while True:
        if turns % 20 == 0:
            limit = _JOBS_A_THREAD * max(1, sum(client.nthreads().values()))
        turns += 1
        for job in islice(jobs, max(0, limit - len(running))):
            follow(submit("analyze_page", job), job)
        if not running:
            return
        job = running.pop(future := next(finishing))
        try:
            result = future.result()
        except KilledWorker:
            killed.append(job)
            continue
        if isinstance(result, Failure):
            yield _record_failure(job, str(result))
        elif isinstance(result, PageRecord):
            yield result
        else:
            tiles = enumerate(result.tiles)
            parts = [submit("analyze_tile", job, result.record, tile, number=n, priority=1) for n, tile in tiles]
            follow(submit("join_page", job, result.record, *parts, priority=2), job)


def _record_failure(job: Job, cause: str) -> PageRecord:
    """What was finished before stays, since a wrong option or a file that is away must not cost results."""
    store = Store(job.request.store)
    try:
        stored = store.find_record(job.record.page)
    except StoreError:
        stored = None
    record = replace(stored if stored and stored.analyses else job.record, status="failed", error=printable(cause))
    writer.write_record(store, record)
    return record
