"""The unit of work and of recovery: read one page, analyze it, write it, and write its record last."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cache
from importlib.metadata import version
from typing import Any

import numpy as np

from gpustroke.backend.arrays import to_host
from gpustroke.backend.devices import choose_device
from gpustroke.collection.single import with_dpi
from gpustroke.config import Settings
from gpustroke.errors import GpustrokeError
from gpustroke.io import store_writer
from gpustroke.io.page_record import PageRecord
from gpustroke.io.parquet import encode_table
from gpustroke.io.pixels import encode_pixels
from gpustroke.io.sources import read_source
from gpustroke.io.store import Store
from gpustroke.pipeline import choose_analyses, run_analysis
from gpustroke.pipeline.work import PageWork


@dataclass(frozen=True)
class Job:
    """`record` is the page as far as it is done; `analyses` are those still to do."""

    store: str
    record: PageRecord
    analyses: tuple[str, ...]
    settings: Settings
    device: str
    dpi: float | None


@cache
def software_versions() -> dict[str, str]:
    return {name: version(name) for name in ("gpustroke", "numpy", "numba", "pillow", "zarr", "pyarrow")}


def analyze_page(job: Job) -> PageRecord:
    """A page that cannot be read or analyzed is recorded as failed. An error in writing ends the run."""
    store, record = Store(job.store), replace(job.record, seconds={}, analyses=dict(job.record.analyses))
    try:
        files = _measure(job, record)
    except Exception as error:
        cause = str(error) if isinstance(error, GpustrokeError) else f"{type(error).__name__}: {error}"
        return record_failure(job, cause)
    with _timed(record, "write"):
        if not job.record.analyses:
            store_writer.forget_page(store, record.page)
        store_writer.write_files(store, record, files)
    store_writer.write_record(store, record)
    return record


def record_failure(job: Job, cause: str) -> PageRecord:
    record = replace(job.record, status="failed", error=cause)
    store_writer.write_record(Store(job.store), record)
    return record


def _measure(job: Job, record: PageRecord) -> dict[str, Any]:
    """Fill in the record, and return the files to write."""
    analyses, device = choose_analyses(job.analyses), choose_device(job.device)
    files: dict[str, Any] = {}
    with _timed(record, "read"):
        scan = read_source(record.source, record.frame, any(each.needs_colour for each in analyses.values()))
    work = PageWork(with_dpi(scan, job.dpi), job.settings, device.kind)
    with _timed(record, "ink"):
        ink = to_host(work.ink.mask)
    for name, analysis in analyses.items():
        with _timed(record, name):
            tables = run_analysis(analysis, work)
        with _timed(record, "write"):
            files |= {f"{table}.parquet": encode_table(columns) for table, columns in tables.items()}
        rows = {table: len(next(iter(columns.values()))) for table, columns in tables.items()}
        record.analyses[name] = {"rows": rows, "device": device.kind, "versions": software_versions()}
    if not job.record.analyses:
        with _timed(record, "write"):
            files |= encode_pixels(work.scan, ink, job.settings.store.keep_image)
    _describe(record, work, int(np.count_nonzero(ink)) / ink.size)
    return files


def _describe(record: PageRecord, work: PageWork, ink_share: float) -> None:
    scan = work.scan
    record.status, record.error = "done" if ink_share else "blank", None
    record.simulated = scan.is_simulated
    record.height, record.width = scan.grey.shape
    record.dpi, record.dpi_source, record.preview_factor = scan.dpi, scan.dpi_source, scan.preview_factor
    record.stroke_width_px, record.ink_share = (
        round(work.ink.stroke_width, 2) if ink_share else None,
        ink_share,
    )


@contextmanager
def _timed(record: PageRecord, stage: str) -> Iterator[None]:
    start = time.perf_counter()
    yield
    record.seconds[stage] = round(record.seconds.get(stage, 0) + time.perf_counter() - start, 4)
