"""A Dask client: on a cluster of this machine's cores, or on one that is running already."""

import logging
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from types import ModuleType

import dask.config
from dask.system import CPU_COUNT
from distributed import Client, LocalCluster
from distributed.system import MEMORY_LIMIT

from gpustroke.errors import UsageError

_MEMORY_A_WORKER = 1 << 30
_LOCAL_CONFIG = {
    # A page that kills its worker is tried again by the run, alone.
    "distributed.scheduler.allowed-failures": 0,
    "distributed.worker.profile.enabled": False,
    "distributed.admin.system-monitor.gil.enabled": False,
    # Dask would have every freed image go back to the system, and the next page would pay for it again.
    "distributed.nanny.pre-spawn-environ.MALLOC_TRIM_THRESHOLD_": None,
}


def count_workers(workers: int | None) -> int:
    return workers or max(1, min(CPU_COUNT, MEMORY_LIMIT // _MEMORY_A_WORKER))


@contextmanager
def connect(workers: int, scheduler: str | None = None, in_process: bool = False) -> Iterator[Client]:
    """A local cluster has one process of one thread for each worker, and listens on loopback only.

    `in_process` saves starting a process, for work that is over sooner than that.
    """
    if scheduler:
        try:
            client = Client(scheduler, set_as_default=False, timeout=10)
        except (OSError, ValueError) as error:
            raise UsageError(f"No Dask scheduler answers at {scheduler}: {error}") from None
        with client:
            yield client
        return
    with (
        dask.config.set(_LOCAL_CONFIG),
        _main_script_hidden(),
        LocalCluster(
            n_workers=workers,
            threads_per_worker=1,
            processes=not in_process,
            host="127.0.0.1",
            protocol="tcp",
            dashboard_address="127.0.0.1:0",
            memory_limit=None,
            silence_logs=logging.CRITICAL,
        ) as cluster,
        Client(cluster, set_as_default=False) as client,
    ):
        yield client


@contextmanager
def _main_script_hidden() -> Iterator[None]:
    """A spawned worker would run the user's script again, unless it has a `__main__` guard."""
    main, sys.modules["__main__"] = sys.modules["__main__"], ModuleType("__main__")
    try:
        yield
    finally:
        sys.modules["__main__"] = main
