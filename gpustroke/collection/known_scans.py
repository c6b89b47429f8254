"""A user may name a stored page by the path of its scan. As a query, it must not then match itself."""

from pathlib import Path

import numpy as np

from gpustroke.io.read.reading import fingerprint, split_frame
from gpustroke.io.store.reader import Store


def page_made_from(name: str, store: Store, pages: np.ndarray) -> str | None:
    """The one of these pages that is `FILE` or `FILE#N`, unless that file has changed since."""
    file, frame = split_frame(name)
    path = Path(file).expanduser()
    fits = np.char.endswith(pages, path.name if frame is None else f"{path.name}#{frame}")
    if frame == 1:  # The only page of a file has no number.
        fits |= np.char.endswith(pages, path.name)
    for record in map(store.record, pages[fits].tolist()):
        if Path(record.source).resolve() == path.resolve() and record.fingerprint == fingerprint(record.source):
            return record.page
    return None
