"""A Dask client: on a cluster of this machine's cores, or on one that is running already."""

import logging
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from types import ModuleType
from typing import Any

import dask.config
from dask.system import CPU_COUNT
from distributed import Client, Nanny, Security, SpecCluster
from distributed.system import MEMORY_LIMIT
from distributed.utils import LoopRunner

from gpustroke.backend.devices import choose_device
from gpustroke.errors import UsageError
from gpustroke.run.gpu_turns import threads_a_worker
from gpustroke.run.guarded import GuardedScheduler, GuardedWorker

_MEMORY_A_WORKER = 3 << 29  # 1.5 GB: a page of 24 MP takes 1.1
_OPEN_FILES = 10_240  # the most that macOS grants
_LOCAL_CONFIG = {
    "distributed.worker.profile.enabled": False,
    "distributed.admin.system-monitor.gil.enabled": False,
    # Dask would give up for good a worker that is not back 15 seconds after its death, as on a busy machine.
    "distributed.deploy.lost-worker-timeout": "365 days",
    # Dask would have every freed image go back to the system, and the next page would pay for it again.
    "distributed.nanny.pre-spawn-environ.MALLOC_TRIM_THRESHOLD_": None,
}

# The garbage collector may end an earlier run's client while Dask holds this lock, and that client takes it too.
LoopRunner._lock = threading.RLock()


def count_workers(workers: int | None) -> int:
    return workers or max(1, min(CPU_COUNT, MEMORY_LIMIT // _MEMORY_A_WORKER))


@contextmanager
def connect(workers: int, scheduler: Any = None, in_process: bool = False, device: str = "cpu") -> Iterator[Client]:
    """`scheduler` is an address, a scheduler file or a cluster. Without one, each worker gets a process here.

    `in_process` saves starting a process, for work that is over sooner than that.
    """
    if scheduler:
        with _join(scheduler) as client:
            yield client
        return
    threads = threads_a_worker(choose_device(device).kind)
    _allow_more_open_files()
    with (
        # Workers import from this folder, and the one that Dask would take has a name that others could take first.
        TemporaryDirectory(prefix="gpustroke-", ignore_cleanup_errors=True) as scratch,
        dask.config.set(_LOCAL_CONFIG | {"temporary-directory": scratch}),
        _main_script_hidden(),
        _local_cluster(workers, threads, in_process) as cluster,
        Client(cluster, set_as_default=False) as client,
    ):
        yield client


def _join(scheduler: Any) -> Client:
    is_file = isinstance(scheduler, Path) or (isinstance(scheduler, str) and scheduler.endswith(".json"))
    if is_file and not Path(scheduler).is_file():
        raise UsageError(f"There is no scheduler file {scheduler}.")
    place = {"scheduler_file": str(scheduler)} if is_file else {"address": scheduler}
    try:
        return Client(**place, set_as_default=False, timeout=10)
    except (OSError, ValueError, RuntimeError) as error:
        raise UsageError(f"No Dask scheduler answers at {scheduler}: {error}") from None
    except TypeError as error:  # Dask's answer to a tls:// address without a key
        raise UsageError(f"The scheduler at {scheduler} needs a TLS key in Dask's configuration: {error}") from None


def _local_cluster(workers: int, threads: int, in_process: bool) -> SpecCluster:
    """Whoever can talk to Dask can run code, so each connection must show a key that was made for this run."""
    security = Security.temporary()
    shared = {"host": "127.0.0.1", "protocol": "tls", "security": security}
    options = shared | {"nthreads": threads, "memory_limit": None, "silence_logs": logging.CRITICAL}
    if in_process:
        worker = {"cls": GuardedWorker, "options": options}
    else:
        worker = {"cls": Nanny, "options": options | {"worker_class": GuardedWorker}}
    return SpecCluster(
        scheduler={"cls": GuardedScheduler, "options": shared | {"port": 0, "dashboard_address": "127.0.0.1:0"}},
        workers=dict.fromkeys(range(workers), worker),
        security=security,
        silence_logs=logging.CRITICAL,
    )


def _allow_more_open_files() -> None:
    """Each worker costs this process some ten pipes and sockets, and macOS starts with a limit of 256."""
    if sys.platform != "win32":
        import resource

        allowed, most = resource.getrlimit(resource.RLIMIT_NOFILE)
        wanted = _OPEN_FILES if most == resource.RLIM_INFINITY else min(_OPEN_FILES, most)
        if 0 <= allowed < wanted:
            with suppress(ValueError, OSError):
                resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, most))


@contextmanager
def _main_script_hidden() -> Iterator[None]:
    """A spawned worker would run the user's script again, unless it has a `__main__` guard."""
    main, sys.modules["__main__"] = sys.modules["__main__"], ModuleType("__main__")
    try:
        yield
    finally:
        sys.modules["__main__"] = main
