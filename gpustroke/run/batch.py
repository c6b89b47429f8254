"""Analyzes a collection into a store, on Dask."""

import logging
from collections import Counter
from collections.abc import Iterable, Mapping
from contextlib import closing, nullcontext
from dataclasses import dataclass, field
from itertools import chain
from os import PathLike
from pathlib import Path
from typing import Any

from tqdm import tqdm

from gpustroke.backend.devices import choose_device
from gpustroke.backend.jit import announce_compiling
from gpustroke.config import Config, load_settings
from gpustroke.errors import UsageError
from gpustroke.io.names import Location
from gpustroke.io.read.sources import find_sources
from gpustroke.io.store.lease import Lease
from gpustroke.io.store.reader import Store
from gpustroke.io.store.writer import agree_settings, create_store, raise_format, set_damaged_records_aside
from gpustroke.records import check_dpi
from gpustroke.run.plan import Plan
from gpustroke.run.request import Request
from gpustroke.tables import choose_analyses

log = logging.getLogger("gpustroke")
_USUAL_START = 6  # seconds: a longer warm-up is compiling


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
    band: int | None = None,
    zones: Location | None = None,
    masks: Location | None = None,
    boxes: Location | None = None,
    device: str = "auto",
    workers: int | None = None,
    scheduler: Any = None,
    repair: bool = False,
    upgrade: bool = False,
    progress: bool = False,
) -> RunSummary:
    """Analyze pages into a store. Called again, it does only what is missing.

    What it chooses and what fails goes to the logger `gpustroke`.

    Parameters
    ----------
    inputs : path or URL, or a list of them
        Files, folders, globs, lists of inputs, and IIIF manifests or collections.
    store : path or URL
    analyses : str or list of str
        Some of strokes, hands, marks and initials; in one text, with commas between them.
    config, overrides
        As in `load_settings`.
    dpi : float, optional
        The resolution, in place of what a file says.
    band : int, optional
        The band of a multispectral stack, from 1.
    zones, masks : path, optional
        A folder with an ALTO or PAGE file, or with black ink on white, for each page.
    boxes : path, optional
        A table of letter boxes.
    device : {"auto", "cpu", "cuda"}
    workers : int, optional
        The number of cores. Else all.
    scheduler : str, path or Dask cluster, optional
        A cluster in place of a local one: its address, its scheduler file, or the object itself with its keys.
    repair : bool
        Check the stored files, redo damaged pages, and rebuild a damaged root file.
    upgrade : bool
        Redo the pages that an earlier method analyzed, and keep their edits.
    progress : bool

    Returns
    -------
    RunSummary
        With the `store`, and this run's `counts` by status.
    """
    settings, chosen = load_settings(config, overrides), choose_analyses(analyses)
    for name, number in (("workers", workers), ("band", band)):
        if number is not None and number < 1:
            raise UsageError(f"`{name}` must be at least 1, not {number}.")
    given: dict[str, Any] = {"dpi": check_dpi(dpi), "band": band, "repair": repair, "upgrade": upgrade}
    given |= {name: _existing(path, name) for name, path in (("masks", masks), ("zones", zones), ("boxes", boxes))}
    if not scheduler and device != "auto":
        choose_device(device)
    sources = find_sources([inputs] if isinstance(inputs, str | PathLike) else inputs, settings.run.requests_a_second)
    if (first := next(sources, None)) is None:
        raise UsageError("There are no images among the inputs.")

    opened = create_store(store, repair)
    request = Request(opened.folder.url, tuple(chosen), settings, device, **given)
    with Lease(opened) as lease:
        sections = _sections(opened, chosen)
        agree_settings(opened, {key: value for key, value in settings.flat().items() if key.split(".")[0] in sections})
        with closing(Plan(opened, chain([first], sources), request)) as plan:
            plan.rearrange()
            summary = RunSummary(opened, plan.finished, +Counter(failed=plan.unavailable))
            if plan.changed:
                log.info("%d pages are done again: their files, or what was given for them, changed.", plan.changed)
            if plan.upgraded:
                log.info("%d pages are done again, by the present method.", plan.upgraded)
            if plan.pending:
                raise_format(opened)
                _work(plan, lease, summary, workers, scheduler, progress)
        if repair and (damaged := set_damaged_records_aside(opened)):
            log.warning(
                "%d damaged pages, such as %s, are left out: no input has their images.", len(damaged), damaged[0]
            )
    return summary


def _sections(store: Store, analyses: Iterable[str]) -> set[str]:
    """Of the settings that count. A changed page is done again with all its analyses, so the store's own do too."""
    stored = {key.split(".")[0] for key in store.settings}
    if not stored:  # A new store, or one whose root file was rebuilt.
        analyses = {*analyses, *(name for record in store.records(skip_damaged=True) for name in record.analyses)}
    return {"ink", "store", *stored, *(name for each in choose_analyses(analyses).values() for name in each.sections)}


def _existing(location: Location | None, option: str) -> Path | None:
    if location is None:
        return None
    path = Path(location).expanduser().resolve()
    if not (path.is_file() if option == "boxes" else path.is_dir()):
        raise UsageError(f"`{option}` needs a {'file' if option == 'boxes' else 'folder'}, and {location} is none.")
    return path


def _work(plan: Plan, lease: Lease, summary: RunSummary, workers: int | None, scheduler: Any, progress: bool) -> None:
    # Dask is imported only now, so that a run with nothing to do is quick.
    from gpustroke.run.cluster import connect, count_workers
    from gpustroke.run.dispatch import run_jobs
    from gpustroke.run.worker import limit_threads

    # The last run may have died of this very page, and so have left no record of it.
    in_process = not scheduler and not lease.follows_a_kill and plan.is_one_plain_task
    with (
        limit_threads() if in_process else nullcontext(),
        connect(min(count_workers(workers), plan.useful_workers), scheduler, in_process, plan.request.device) as client,
    ):
        _prepare(client, plan.request, in_process)
        lease.state.dashboard = client.dashboard_link
        lease.begin(plan.pending)
        records = run_jobs(client, plan.jobs())
        for record in tqdm(records, total=plan.pending, unit="page", disable=not progress, mininterval=1):
            summary.counts[record.status] += 1
            lease.state.finished += 1
            if record.error or record.note:
                log.warning("%s%s: %s", "Failed: " * bool(record.error), record.page, record.error or record.note)


def _prepare(client: Any, request: Request, in_process: bool) -> None:
    from distributed import KilledWorker

    from gpustroke.run import worker
    from gpustroke.run.guarded import private_dashboard_link

    log.info("Dashboard: %s", private_dashboard_link(client))
    worker.prepare_workers(client, request.analyses)
    if not client.nthreads():
        log.info("Waiting for a worker to join the cluster.")
    options = {"pure": False, "priority": 3}
    try:
        device = client.submit(worker.describe_device, request.device, **options).result()
        log.info("Device: %s; workers: %d", device, len(client.nthreads()))
        if in_process:
            # Ctrl-C stops this thread, but would have to wait for the worker's.
            worker.compile_kernels(request.analyses, request.device)
            return
        compiling = client.submit(worker.compile_kernels, request.analyses, request.device, **options)
        try:
            compiling.result(timeout=_USUAL_START)
        except TimeoutError:
            announce_compiling()
            compiling.result()
    except KilledWorker:
        log.warning("A worker died while warming up. The run goes on.")
