"""One run at a time writes to a store. Its lease also tells `status` how far it has come.

A file that is renewed works on object stores and network drives, where locks do not.
"""

import json
import os
import socket
import threading
import time
from contextlib import suppress
from dataclasses import asdict, dataclass
from types import TracebackType

import psutil

from gpustroke.errors import StoreError, UsageError
from gpustroke.io.store.reader import Store
from gpustroke.io.store.staging import settle
from gpustroke.io.store.writer import new_revision

LEASE_FILE, _STOPPED_FILE = "run.json", "stopped.json"
_RENEWAL, _EXPIRY = 5.0, 120.0  # seconds


@dataclass
class RunState:
    host: str
    process: int
    process_started: float
    renewed: float
    started: float
    pending: int = 0
    finished: int = 0
    dashboard: str | None = None

    @property
    def is_alive(self) -> bool:
        if self.host != socket.gethostname():
            return time.time() - self.renewed < _EXPIRY
        try:
            process = psutil.Process(self.process)
            return abs(process.create_time() - self.process_started) < 2 and process.status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False


def read_run_state(store: Store) -> RunState | None:
    """Of the run that is going on, or of one that was killed. None after a run that ended in order."""
    try:
        state = store.folder.read_json(LEASE_FILE)
    except StoreError:
        return None
    return RunState(**state) if state else None


def unfinished(store: Store) -> str | None:
    """Says so if the last run did not come to its end."""
    if run := read_run_state(store):
        return None if run.is_alive else "The last run was killed. The same command finishes the rest."
    if not (stopped := store.folder.read_json(_STOPPED_FILE)):
        return None
    when = "after {finished:,} of {pending:,} pages".format(**stopped) if stopped["pending"] else "as it began"
    return f"The last run was stopped {when}. The same command finishes the rest."


class Lease:
    def __init__(self, store: Store) -> None:
        self.store, now = store, time.time()
        self.state = RunState(socket.gethostname(), os.getpid(), psutil.Process().create_time(), now, now)
        self._ended, self._renewer = threading.Event(), threading.Thread(target=self._renew_often, daemon=True)
        self._revised_at, self.follows_a_kill = 0, False

    def __enter__(self) -> "Lease":
        content = json.dumps(asdict(self.state)).encode()
        while not self.store.folder.create(LEASE_FILE, content):
            if (other := read_run_state(self.store)) and other.is_alive:
                raise UsageError(
                    f"Another run is writing to this store (process {other.process} on {other.host}). Wait for it to "
                    f"end. If it was killed on another machine, the store is free {_EXPIRY:.0f} seconds later."
                )
            self.follows_a_kill = True
            # The killed run may have written pages after its last revision.
            new_revision(self.store)
            if read_run_state(self.store) == other:
                self.store.folder.remove(LEASE_FILE)
        self._renewer.start()
        try:
            settle(self.store)
        except BaseException as error:
            self.__exit__(type(error), error, None)
            raise
        return self

    def __exit__(self, kind: type | None, error: BaseException | None, trace: TracebackType | None) -> None:
        self._ended.set()
        self._renewer.join()
        # On a full disk this must not hide the first error. The lease that stays behind has the next run revise.
        with suppress(OSError):
            if error is None:  # Else a task may still be writing there.
                settle(self.store)
                self.store.folder.remove(_STOPPED_FILE)
            elif self.state.finished < self.state.pending or isinstance(error, KeyboardInterrupt):
                progress = {"finished": self.state.finished, "pending": self.state.pending}
                self.store.folder.write_json(_STOPPED_FILE, progress)
            if self.state.pending:
                new_revision(self.store)
            self.store.folder.remove(LEASE_FILE)

    def begin(self, pending: int) -> None:
        self.state.pending, self.state.started = pending, time.time()
        self.store.folder.write_json(LEASE_FILE, asdict(self.state))

    def _renew_often(self) -> None:
        while not self._ended.wait(_RENEWAL):
            with suppress(OSError):
                self.state.renewed = time.time()
                self.store.folder.write_json(LEASE_FILE, asdict(self.state))
                if self._revised_at != (finished := self.state.finished):
                    new_revision(self.store)
                    self._revised_at = finished
