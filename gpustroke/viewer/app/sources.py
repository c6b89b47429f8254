"""A page's own colours, from the file or address that it was read from. The store keeps only a reduced preview."""

import threading
import time

import numpy as np

from gpustroke.io.export.page_pictures import source_colours
from gpustroke.viewer.app.pages import StoredPage

_MOST_PIXELS = 150e6  # of all images that are kept, and so of one
_RETRY = 30  # seconds, after which a drive may be plugged in again
_kept: dict[StoredPage, np.ndarray] = {}
_failed: dict[StoredPage, float] = {}
_lock = threading.Lock()


def adds_detail(page: StoredPage) -> bool:
    """Not where the store has every pixel, as it has of a small or a grey image."""
    if page.record.preview_factor == 1 or np.prod(page.size) > _MOST_PIXELS:
        return False
    preview = page.preview()
    return not page.has_image("grey") or bool((preview != preview[..., :1]).any())


def pixels(page: StoredPage) -> np.ndarray | None:
    """RGB at full size. None if the source cannot be reached, or now holds another image."""
    if (image := _kept.get(page)) is not None:
        return image
    with _lock:
        if page not in _kept and time.monotonic() >= _failed.get(page, 0):
            if (image := source_colours(page.record, page.preview())) is None:
                _failed[page] = time.monotonic() + _RETRY
                return None
            while _kept and sum(each.size for each in (image, *_kept.values())) > 3 * _MOST_PIXELS:
                del _kept[next(iter(_kept))]
            _kept[page] = image
        return _kept.get(page)
