"""A stored page as a picture: in colour, and with its results drawn over it."""

import logging
from collections.abc import Collection, Iterable
from pathlib import Path

import cv2
import numpy as np

from gpustroke.errors import GpustrokeError
from gpustroke.io.edits.corrections import Corrections
from gpustroke.io.export.findings import page_notes
from gpustroke.io.folder import write_whole
from gpustroke.io.names import Location, distinct_names, export_path
from gpustroke.io.read.formats import is_web
from gpustroke.io.read.reading import read_source
from gpustroke.io.store.page_record import PageRecord
from gpustroke.io.store.reader import Store, has_image
from gpustroke.pictures.legends import with_legend
from gpustroke.pictures.overlay import encoded, enlarged, with_hues
from gpustroke.pictures.results import draw_results, result_keys, shown_tables
from gpustroke.tables import declared_tables

log = logging.getLogger("gpustroke")
_MOST_DIFFERENCE = 3  # mean levels between two previews of one image, of which the stored one is rounded to fives


def source_colours(record: PageRecord, preview: np.ndarray) -> np.ndarray | None:
    """RGB at full size. None if the source cannot be reached, or now holds another image than the stored `preview`."""
    try:
        scan = read_source(record.source, record.frame, keep_colour=True, details=record.details)
    except (GpustrokeError, OSError):
        return None
    is_same = scan.grey.shape == (record.height, record.width) and scan.preview.shape == preview.shape
    return scan.colour if is_same and cv2.absdiff(scan.preview, preview).mean() < _MOST_DIFFERENCE else None


def colour_image(store: Store, record: PageRecord) -> np.ndarray:
    """RGB at full size: from its file if that is there, or else the stored grey in the preview's hues."""
    shape, factor = (record.height or 0, record.width or 0), record.preview_factor
    preview = store.read_image(record.page, "preview")
    if factor == 1:
        return preview
    if not is_web(record.source) and (colours := source_colours(record, preview)) is not None:
        return colours
    hues = cv2.resize(preview, None, fx=factor, fy=factor)[: shape[0], : shape[1]]
    if has_image(record, "grey"):
        return with_hues(store.read_image(record.page, "grey"), hues)
    log.warning("%s is shown blurred: the store has only its preview, and its file is gone or changed.", record.page)
    return hues


def page_overlay(
    store: Store,
    corrections: Corrections,
    record: PageRecord,
    tables: Collection[str] | None = None,
    legend: bool = False,
) -> np.ndarray:
    """`Page.overlay` of a stored page, as corrected. It reads only what is drawn."""
    # Only this export needs Numba, which is slow to import.
    from gpustroke.geometry.regions import stroke_regions

    page, regions, shown = record.page, None, [name for name in shown_tables(tables) if name in record.rows]
    drawn = {name: declared_tables()[name].drawn_columns for name in shown}
    if "strokes" in drawn:
        drawn["strokes"] += ["formation"]
    found = {name: corrections.columns(page, name, names) for name, names in drawn.items()}
    if strokes := found.get("strokes"):
        regions = stroke_regions(store.read_image(page, "ink").view(bool), strokes["centreline"], strokes["formation"])
    if has_image(record, "grey"):
        grey = store.read_image(page, "grey")
    else:
        shape = record.height or 0, record.width or 0
        grey = enlarged(store.read_image(page, "preview"), record.preview_factor, shape)
    widths = store.columns(page, "strokes", ["width_px"])["width_px"] if "strokes" in record.rows else None
    picture = draw_results(grey, regions, found, widths, shown)
    return with_legend(picture, result_keys(found), [page, *page_notes(record)]) if legend else picture


def write_pictures(pictures: Iterable[np.ndarray], folder: Location, pages: list[str]) -> None:
    names = distinct_names(pages)
    for page, picture in zip(pages, pictures, strict=True):
        write_whole(export_path(Path(folder), names[page], ".png"), encoded(picture, ".png"))
