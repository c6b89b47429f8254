"""Training in the background, so that the pages keep answering."""

import logging
import threading
from collections.abc import Callable
from dataclasses import dataclass, field

from gpustroke.errors import GpustrokeError, UsageError

log = logging.getLogger("gpustroke")


@dataclass
class Job:
    """`notes` gathers the warnings that the command line would have printed."""

    step: str = "Starting"
    is_running: bool = True
    error: str | None = None
    notes: list[str] = field(default_factory=list)


class Jobs:
    def __init__(self) -> None:
        self.latest: dict[str, Job] = {}
        self._lock = threading.Lock()

    def start(self, name: str, work: Callable[[Job], None]) -> None:
        with self._lock:
            if name in self.latest and self.latest[name].is_running:
                raise UsageError("Training is already going on. Wait for it to end.")
            job = self.latest[name] = Job()
        threading.Thread(target=_run, args=(job, work), daemon=True).start()


class _Notes(logging.Handler):
    def __init__(self, notes: list[str]) -> None:
        super().__init__(logging.WARNING)
        self.notes, self.thread = notes, threading.get_ident()

    def emit(self, record: logging.LogRecord) -> None:
        if record.thread == self.thread and record.getMessage() not in self.notes:
            self.notes.append(record.getMessage())


def _run(job: Job, work: Callable[[Job], None]) -> None:
    log.addHandler(handler := _Notes(job.notes))
    try:
        work(job)
    except (GpustrokeError, OSError) as error:
        job.error = str(error)
    except Exception as error:
        job.error = f"Training failed unexpectedly: {error!r}. The labels are safe."
        raise
    finally:
        log.removeHandler(handler)
        job.is_running = False
