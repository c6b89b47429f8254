"""Pictures of the marks in a store."""

import cv2
import numpy as np

from gpustroke.errors import UsageError
from gpustroke.io.export.page_pictures import write_pictures
from gpustroke.io.names import Location
from gpustroke.io.store.reader import Store, StoreLike, has_image, open_store
from gpustroke.pictures.results import draw_tables
from gpustroke.records import CORNERS

_SURROUND = 0.2  # of a mark's longer side


def crop(store: StoreLike, page: str, mark: int) -> np.ndarray:
    """Cut out a mark and a little of the page around it.

    Parameters
    ----------
    store : Store, path or URL
    page : str
    mark : int

    Returns
    -------
    (h, w, 3) uint8 array
    """
    store = open_store(store)
    marks = store.corrections().with_drawn(page, "marks", CORNERS)
    if not 0 <= mark < len(marks["x0"]):
        raise UsageError(f"{page} has no mark {mark}.")
    x0, y0, x1, y1 = (int(marks[corner][mark]) for corner in CORNERS)
    pad = round(_SURROUND * max(x1 - x0, y1 - y0))
    return _window(store, page, max(x0 - pad, 0), max(y0 - pad, 0), x1 + pad + 1, y1 + pad + 1)


def _window(store: Store, page: str, x0: int, y0: int, x1: int, y1: int) -> np.ndarray:
    """From the grey image or, where the store left that out, from the enlarged preview."""
    if has_image(record := store.record(page), "grey"):
        return cv2.cvtColor(store.array(record, "grey")[y0:y1, x0:x1], cv2.COLOR_GRAY2RGB)
    step = record.preview_factor
    small = store.array(record, "preview")[:, y0 // step : -(-y1 // step), x0 // step : -(-x1 // step)]
    large = cv2.resize(np.moveaxis(small, 0, 2), None, fx=step, fy=step)
    return np.ascontiguousarray(large[y0 % step :, x0 % step :][: y1 - y0, : x1 - x0])


def overlay(store: StoreLike, page: str) -> np.ndarray:
    """Draw the box, number, kind and strokes of each mark that is not rejected.

    Parameters
    ----------
    store : Store, path or URL
    page : str

    Returns
    -------
    (H, W, 3) uint8 array
    """
    store = open_store(store)
    record, corrections = store.record(page), store.corrections()
    tables = {name: corrections.columns(page, name) for name in ("marks", "mark_strokes")}
    return draw_tables(_window(store, page, 0, 0, record.width or 0, record.height or 0), tables)


def write_overlays(store: StoreLike, output: Location) -> int:
    """Write the `overlay` of each page that has marks as `output/<page>.png`.

    Parameters
    ----------
    store : Store, path or URL
    output : path
        A folder.

    Returns
    -------
    int
        The number of pages.
    """
    store = open_store(store)
    corrections = store.corrections()
    pages = [page for page in store.pages("marks") if len(corrections.with_drawn(page, "marks", ["mark"])["mark"])]
    write_pictures((overlay(store, page) for page in pages), output, pages)
    return len(pages)
