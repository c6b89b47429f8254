"""What the server keeps about its store between requests."""

from typing import Any

import numpy as np

from gpustroke.io.store import Store
from gpustroke.io.stored_labels import StoredLabels
from gpustroke.viewer.app.catalogue import Catalogue
from gpustroke.viewer.app.jobs import Jobs
from gpustroke.viewer.app.pages import StoredPage


class Workspace:
    def __init__(self, store: Store, device: str) -> None:
        self.store, self.device = store, device
        self.catalogue, self.labels, self.jobs = Catalogue(store), StoredLabels(store), Jobs()

    def page(self, name: str) -> StoredPage:
        """The only way from a name in a request to files. A page's folder is a hash of its name."""
        return StoredPage.of(self.store, self.store.record(name))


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
