"""Tables and pictures out of a store."""

from collections.abc import Callable
from os import PathLike
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from gpustroke.errors import UsageError
from gpustroke.io.names import export_path, natural_key
from gpustroke.io.store import Store, StoreLike, open_store
from gpustroke.io.table_files import write_batches


def export(store: StoreLike, what: str, output: str | PathLike[str]) -> int:
    """Write a table to a .csv, .parquet or .xlsx file, or a file for each page into a folder.

    Returns the number of rows or of files.
    """
    store = open_store(store)
    if what not in PAGE_EXPORTS:
        return write_batches(store.batches(what), output)
    if Path(output).is_file():
        raise UsageError(f"{output} is a file; `{what}` is written into a folder.")
    suffix, write = PAGE_EXPORTS[what]
    pages = sorted((record.page for record in store.records() if record.analyses), key=natural_key)
    for page in pages:
        write(store, page, export_path(Path(output), page, suffix))
    return len(pages)


def write_png(picture: np.ndarray, path: Path) -> None:
    """An RGB picture. OpenCV encodes several times faster than Pillow."""
    path.write_bytes(cv2.imencode(".png", cv2.cvtColor(picture, cv2.COLOR_RGB2BGR))[1].tobytes())


def _write_ink(store: Store, page: str, path: Path) -> None:
    Image.fromarray((1 - store.read_image(page, "ink")) * np.uint8(255)).save(path, compress_level=1)


def _write_overlay(store: Store, page: str, path: Path) -> None:
    write_png(store.page(page).overlay(), path)


PAGE_EXPORTS: dict[str, tuple[str, Callable[[Store, str, Path], None]]] = {
    "ink": (".png", _write_ink),
    "overlay": (".png", _write_overlay),
}
