"""What the server keeps about its store between requests, and what its answers share."""

import json
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from gpustroke.errors import UsageError
from gpustroke.io.edits.log import Entry
from gpustroke.io.store.reader import Store
from gpustroke.io.stored_labels import StoredLabels
from gpustroke.viewer.app.catalogue import Catalogue
from gpustroke.viewer.app.jobs import Jobs
from gpustroke.viewer.app.pages import StoredPage

if TYPE_CHECKING:
    import pandas as pd


class Edit(NamedTuple):
    """All that one action changes, and the words that tell the user so, now and in the history."""

    entry: Entry
    title: str


class Outdated(UsageError):
    """The browser shows a page as it was before a new analysis."""


class Workspace:
    def __init__(self, store: Store, device: str) -> None:
        self.store, self.device = store, device
        self.catalogue, self.labels, self.jobs = Catalogue(store), StoredLabels(store), Jobs()
        # An edit depends on those before it.
        self.editing = threading.Lock()

    def page(self, name: str, version: str | None = None) -> StoredPage:
        """The only way from a name in a request to files. A page's folder is a hash of its name."""
        page = StoredPage.of(self.store, self.store.record(name))
        if version and version != page.version:
            raise Outdated(f"{name} has been analyzed again since it was opened, and is now shown as it is.")
        return page


@contextmanager
def scratch_file(name: str) -> Iterator[Path]:
    """Labels and models are read from and written to files, and the store may be remote."""
    with TemporaryDirectory(prefix="gpustroke-") as folder:
        yield Path(folder) / name


def records(table: "pd.DataFrame") -> list[dict[str, Any]]:
    """For JSON: a table's rows."""
    return json.loads(table.to_json(orient="records"))


def plain(value: Any) -> Any:
    """For JSON: arrays as lists, and None for what was not measured."""
    if isinstance(value, dict):
        return {key: plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    if isinstance(value, np.ndarray):
        return (np.where(np.isfinite(value), value, np.array(None)) if value.dtype.kind == "f" else value).tolist()
    if isinstance(value, float | np.floating):
        return float(value) if np.isfinite(value) else None
    return value.item() if isinstance(value, np.generic) else value
