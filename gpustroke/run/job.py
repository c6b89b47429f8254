"""The unit of work and of recovery: read one page, analyze it, write it, and write its record last.

A page that cannot be read or analyzed is recorded as failed. An error in writing ends the run.
"""

import time
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from copy import deepcopy
from dataclasses import dataclass, replace
from functools import cache, partial
from importlib.metadata import version
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from distributed import get_worker
from distributed.metrics import context_meter

from gpustroke.backend.arrays import to_device, to_host
from gpustroke.backend.devices import is_out_of_gpu_memory
from gpustroke.errors import GpustrokeError
from gpustroke.imaging.components import Components
from gpustroke.imaging.ink import Ink
from gpustroke.io.parquet import decode_columns, encode_table
from gpustroke.io.read.contents import page_contents
from gpustroke.io.read.formats import is_web
from gpustroke.io.read.reading import fingerprint, read_source
from gpustroke.io.store import writer
from gpustroke.io.store.page_record import ZONES_FILE, PageRecord
from gpustroke.io.store.pixels import encode_array, encode_pixels
from gpustroke.io.store.reader import Store, has_image
from gpustroke.io.store.staging import Stage, install
from gpustroke.pipeline.work import PageWork, run_analysis
from gpustroke.records import Scan, Tables, row_counts
from gpustroke.run.gpu_turns import gpu_turn
from gpustroke.run.parity import trusted_device
from gpustroke.run.request import Job, input_digests
from gpustroke.run.tiling import Tile, join_tiles, plan_tiles, trace_tile
from gpustroke.tables import analyses, choose_analyses
from gpustroke.version import __version__

Result = TypeVar("Result")
_SCRATCH = "scratch"


@dataclass(frozen=True)
class Tiled:
    """A large page whose ink is stored, and whose strokes are still to be traced."""

    record: PageRecord
    tiles: list[Tile]


class PageFailure(Exception):
    pass


def analyze_page(job: Job) -> PageRecord | Tiled:
    store, record = _destination(job), replace(deepcopy(job.record), seconds={})
    files, tiles = _attempt(job, lambda device: _measure(job, record, device))
    with _timed(record, "write"):
        if not job.record.analyses:
            _put_in_place(job)  # in case an earlier try died while it did that
            writer.forget_page(store, record.page)
        writer.write_files(store, record, files)
    if tiles:
        return Tiled(record, tiles)
    writer.write_record(store, record)
    _put_in_place(job)
    return record


def _destination(job: Job) -> Store:
    return (Stage if job.is_redone else Store)(job.request.store)


def _put_in_place(job: Job) -> None:
    if job.is_redone:
        install(Store(job.request.store), job.record.page)


def analyze_tile(job: Job, record: PageRecord, tile: Tile) -> dict[str, str]:
    """Returns the file of each table. They wait in the store, as they would fill a worker's memory."""

    def read_window(device: str) -> Ink:
        mask, darkness = (_stored(job, record, name)[tile.rows, tile.columns] for name in ("ink", "darkness"))
        mask, darkness = to_device(mask.view(bool), device), to_device(darkness, device)
        return Ink(mask=mask, darkness=darkness, stroke_width=tile.stroke_width)

    def trace(device: str) -> Tables:
        with gpu_turn(device):
            return trace_tile(tile, partial(read_window, device), job.request.settings)

    tables = _attempt(job, trace)
    files = {table: f"{_SCRATCH}/{tile.formations[0]}-{table}.parquet" for table in tables}
    writer.write_files(_destination(job), deepcopy(record), {files[t]: encode_table(tables[t]) for t in tables})
    return files


def join_page(job: Job, record: PageRecord, *tiles: dict[str, str]) -> PageRecord:
    store, record = _destination(job), deepcopy(record)
    folder = store.page_folder(record.page)
    # Dask runs a task again if its worker dies at the very end, when the tiles' files are gone.
    stored = store.find_record(record.page)
    if (stored and stored.analyses.keys() >= set(job.analyses)) or not any(store.folder.names(folder)):
        _put_in_place(job)
        return Store(job.request.store).record(record.page)

    def finish(device: str) -> dict[str, Any]:
        traced = join_tiles(
            [
                {t: decode_columns(store.folder.read(f"{folder}/{file}"), None) for t, file in files.items()}
                for files in tiles
            ]
        )
        # Zones are placed by the scales of the scan, which the store does not keep.
        if job.guidance.zones or any(analysis.needs_colour for analysis in choose_analyses(job.analyses).values()):
            scan = _read(job, record)
        else:
            preview = np.moveaxis(_stored(job, record, "preview")[...], 0, 2).copy()
            scan = Scan(_stored(job, record, "grey")[...], preview, record.preview_factor, record.dpi)
        mask = _stored(job, record, "ink")[...].view(bool)
        work = PageWork(scan, job.request.settings, device, replace(job.guidance, masks=None).read(scan))
        return _run_analyses(job, record, work.knowing(mask=mask, components=Components.of(mask), traced=traced))

    writer.write_files(store, record, _attempt(job, finish))
    record.files = {name: size for name, size in record.files.items() if not name.startswith(_SCRATCH)}
    writer.write_record(store, record)
    writer.remove_files(store, record, _SCRATCH)
    _put_in_place(job)
    return record


def _attempt(job: Job, step: Callable[[str], Result]) -> Result:
    """All that a task does before it writes."""
    try:
        result = _on_either_device(job, step)
    except Exception as error:
        raise PageFailure(
            str(error) if isinstance(error, GpustrokeError) else f"{type(error).__name__}: {error}"
        ) from error
    stop_if_abandoned()
    return result


def stop_if_abandoned() -> None:
    """A task goes on when its run is killed. What it wrote then could fall among the next run's results."""
    try:
        worker = get_worker()
    except ValueError:
        return
    if worker.state.tasks[worker.get_current_task()].state == "cancelled":
        raise CancelledError


def _on_either_device(job: Job, step: Callable[[str], Result]) -> Result:
    """The devices differ only by rounding, so a GPU that is out of memory hands over to the CPU."""
    try:
        return step(trusted_device(job.request.device).kind)
    except Exception as error:
        if not is_out_of_gpu_memory(error):
            raise
    return step("cpu")


def _stored(job: Job, record: PageRecord, name: str) -> Any:
    scratch = f"{_SCRATCH}/{name}"
    return _destination(job).array(record, scratch if has_image(record, scratch) else name)


def _read(job: Job, record: PageRecord) -> Scan:
    request, keep_colour = job.request, any(each.needs_colour for each in choose_analyses(job.analyses).values())
    rate = request.settings.run.requests_a_second
    scan = read_source(record.source, record.frame, keep_colour, request.band, record.details, rate)
    record.note = scan.note or record.note
    return scan.with_dpi(request.dpi)


def _measure(job: Job, record: PageRecord, device: str) -> tuple[dict[str, Any], list[Tile]]:
    """Fill in the record, and return the files to write and the tiles that are left to trace."""
    settings, tiles = job.request.settings, []
    files: dict[str, Any] = {}
    with _timed(record, "read"):
        _take_hashes(job, record)
        scan = _read(job, record)
        work = PageWork(scan, settings, device, job.guidance.read(scan))
        if job.guidance.zones:
            files[ZONES_FILE] = Path(job.guidance.zones).read_bytes()
    with gpu_turn(device), _timed(record, "ink"):
        _describe(record, work)
    needs_strokes = any(analysis.needs_strokes for analysis in choose_analyses(job.analyses).values())
    if needs_strokes and record.ink_share and scan.grey.size > settings.run.largest_task * 1e6:
        tiles = plan_tiles(work.formations, work.ink.stroke_width, settings)
        scratch = {"darkness": to_host(work.ink.darkness)} | ({} if settings.store.keep_image else {"grey": scan.grey})
        scratch["preview"] = np.moveaxis(scan.preview, 2, 0)  # the stored one is rounded
        for name, image in scratch.items():
            files |= encode_array(f"{_SCRATCH}/{name}", image)
    else:
        files |= _run_analyses(job, record, work)
    if not job.record.analyses:
        with _timed(record, "write"):
            files |= encode_pixels(scan, work.mask, settings.store.keep_image)
    return files, tiles


def _take_hashes(job: Job, record: PageRecord) -> None:
    """Before the page is read, so that a file that changes meanwhile is done again."""
    if not record.analyses and not is_web(record.source):
        record.fingerprint = fingerprint(record.source)
        record.digest = page_contents(record.source, job.request.band, frames=[record.frame]).get(record.frame)
    record.input_digests = record.input_digests or input_digests(job.guidance)


def _run_analyses(job: Job, record: PageRecord, work: PageWork) -> dict[str, Any]:
    files: dict[str, Any] = {}
    for name, analysis in choose_analyses(job.analyses).items():
        with gpu_turn(work.device), _timed(record, name):
            tables = run_analysis(analysis, work)
        # Of two analyses that make one table, the later has the fuller one, whichever the store got first.
        for later in (other for other in record.analyses if analyses()[other].order > analysis.order):
            tables = {table: each for table, each in tables.items() if table not in record.analyses[later]["rows"]}
        with _timed(record, "write"):
            files |= {f"{table}.parquet": encode_table(columns) for table, columns in tables.items()}
        record.analyses[name] = {"rows": row_counts(tables), "device": work.device, "versions": _software_versions()}
    record.status, record.error = record.outcome, None
    if record.status == "blank":
        record.note = _why_blank(work) or record.note
    return files


def _why_blank(work: PageWork) -> str | None:
    """Where the reason is not that the page is empty."""
    kinds = sorted({zone.kind for zone in work.zones or ()})
    if work.zones is not None and "MainZone" not in kinds:
        return f"it has no MainZone, only: {', '.join(kinds) or 'nothing'}"
    return None


def _describe(record: PageRecord, work: PageWork) -> None:
    scan, record.ink_share = work.scan, float(work.formations.areas.sum() / work.mask.size)
    record.height, record.width = scan.grey.shape
    record.dpi, record.dpi_source, record.simulated = scan.dpi, scan.dpi_source, scan.is_simulated
    record.preview_factor = scan.preview_factor
    record.scales, record.served = list(map(float, scan.scales)), scan.served
    if work.is_negative:
        record.note = record.note or "it is a negative, and was analyzed as its positive"
    record.stroke_width_px = round(work.ink.stroke_width, 2) if record.ink_share else None


@cache
def _software_versions() -> dict[str, str]:
    return {"gpustroke": __version__} | {
        name: version(name) for name in ("numpy", "numba", "pillow", "zarr", "pyarrow")
    }


@contextmanager
def _timed(record: PageRecord, stage: str) -> Iterator[None]:
    """For the record, and for the dashboard's fine performance metrics."""
    start = time.perf_counter()
    with context_meter.meter(stage):
        yield
    record.seconds[stage] = round(record.seconds.get(stage, 0) + time.perf_counter() - start, 4)
