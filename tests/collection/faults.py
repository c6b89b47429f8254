"""Kills and full disks, at a chosen moment and without another process."""

import errno
from contextlib import contextmanager, suppress
from itertools import count

import pytest

from gpustroke.io.folder import Folder
from gpustroke.io.store.lease import LEASE_FILE


class Killed(BaseException):
    pass


@contextmanager
def fault(store, kind, after):
    """After that many changes to the store, the disk takes no more, or the process does nothing more at all."""
    changes = count()

    def failing(method):
        def change(folder, *arguments):
            if next(changes) >= after:
                raise Killed if kind == "kill" else OSError(errno.ENOSPC, "No space left on device")
            return method(folder, *arguments)

        return change

    with pytest.MonkeyPatch.context() as patch, suppress(Killed, OSError):
        for name in ("write", "rename", "remove") if kind == "kill" else ("write",):
            patch.setattr(Folder, name, failing(getattr(Folder, name)))
        yield
    if lease := store.folder.read_json(LEASE_FILE):
        store.folder.write_json(LEASE_FILE, lease | {"process_started": 0})
