"""Tables, pictures and annotations out of a store."""

import os
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from operator import attrgetter
from pathlib import Path, PurePosixPath
from urllib.parse import quote

import numpy as np
from PIL import Image

from gpustroke.errors import UsageError
from gpustroke.io.edits.corrections import Corrections
from gpustroke.io.export import iiif_annotations
from gpustroke.io.export.dictionary import write_dictionary
from gpustroke.io.export.findings import Findings, read_findings
from gpustroke.io.export.page_xml import page_xml
from gpustroke.io.export.svg import page_svg
from gpustroke.io.export.table_files import write_batches
from gpustroke.io.folder import replacing, write_whole
from gpustroke.io.names import Location, distinct_names, export_path
from gpustroke.io.store.page_record import PageRecord
from gpustroke.io.store.reader import Store, StoreLike, has_image, open_store
from gpustroke.pictures.overlay import encoded, enlarged
from gpustroke.pictures.results import draw_results
from gpustroke.tables import declared_tables

_PAGES_AT_ONCE = 4  # drawing and encoding a picture leave the GIL free, and take half a GB for a large page


def export(
    store: StoreLike,
    what: str,
    output: Location,
    *,
    tables: str | Iterable[str] | None = None,
    base_url: str | None = None,
) -> int:
    """Write a table to a file, or a file for each page into a folder.

    Parameters
    ----------
    store : Store, path or URL
    what : str
        A table or "dictionary"; or "ink", "overlay", "svg", "iiif" or "page-xml".
    output : path
        A .csv, .parquet or .xlsx file for the former, and a folder for the latter.
    tables : str or list of str, optional
        What svg, iiif and page-xml show.
    base_url : str, optional
        Where an iiif folder will be served.

    Returns
    -------
    int
        The number of rows or of pages.
    """
    store, chosen = open_store(store), _chosen_tables(what, tables)
    if base_url is not None and what != "iiif":
        raise UsageError(f"A base URL applies to iiif, not to {what}.")
    if what == "dictionary":
        return write_dictionary(output)
    if what not in PAGE_EXPORTS:
        if not Path(output).suffix:
            raise UsageError(
                f"A table goes to a .csv, .parquet or .xlsx file; a folder takes {', '.join(PAGE_EXPORTS)}."
            )
        return write_batches(store.batches(what), output)
    if Path(output).is_file():
        raise UsageError(f"{output} is a file; `{what}` is written into a folder.")
    base = iiif_annotations.checked_base(base_url or iiif_annotations.BASE_URL)
    records = sorted((record for record in store.records() if record.has_results), key=attrgetter("order"))
    if not records:
        raise UsageError("No page of the store is analyzed. The table pages gives the errors.")
    if tables is not None and not any(table in record.rows for record in records for table in chosen):
        raise UsageError(f"No page of the store has {' or '.join(chosen)}. Analyze again with more `analyses`.")
    suffix, content = PAGE_EXPORTS[what]
    names = distinct_names(record.page for record in records)
    job = _Export(store, store.corrections(), Path(output), names, chosen, base)

    def write_page(record: PageRecord) -> None:
        write_whole(job.path(record, suffix), content(job, record))

    with ThreadPoolExecutor(min(_PAGES_AT_ONCE, os.cpu_count() or 1) if suffix == ".png" else 1) as pool:
        list(pool.map(write_page, records))
    if what == "iiif":
        write_whole(job.folder / "manifest.json", job.manifest(records))
    return len(records)


def _chosen_tables(what: str, tables: str | Iterable[str] | None) -> list[str]:
    placed = {name: table for name, table in declared_tables().items() if table.geometry}
    if tables is None:
        return [name for name, table in placed.items() if what in table.exports]
    if what not in ("svg", "iiif", "page-xml"):
        raise UsageError(f"Tables are chosen for svg, iiif and page-xml, not for {what}.")
    names = [name.strip() for name in (tables.split(",") if isinstance(tables, str) else tables)]
    if not names or set(names) - set(placed):
        raise UsageError(f"The tables with places are {', '.join(placed)}; got {', '.join(names) or 'none'}.")
    return names


def page_overlay(store: Store, corrections: Corrections, record: PageRecord) -> np.ndarray:
    """`Page.overlay` of a stored page, as corrected. It reads only what is drawn."""
    # Only this export needs Numba, which is slow to import.
    from gpustroke.geometry.regions import stroke_regions

    page, regions = record.page, None
    drawn = {name: table.drawn_columns for name, table in declared_tables().items() if "overlay" in table.exports}
    drawn["strokes"] += ["formation", "width_px"]
    tables = {name: corrections.columns(page, name, names) for name, names in drawn.items() if name in record.rows}
    if strokes := tables.get("strokes"):
        regions = stroke_regions(store.read_image(page, "ink").view(bool), strokes["centreline"], strokes["formation"])
    if has_image(record, "grey"):
        return draw_results(store.read_image(page, "grey"), regions, tables)
    shape = record.height or 0, record.width or 0
    return draw_results(enlarged(store.read_image(page, "preview"), record.preview_factor, shape), regions, tables)


def write_pictures(pictures: Iterable[np.ndarray], folder: Location, pages: list[str]) -> None:
    names = distinct_names(pages)
    for page, picture in zip(pages, pictures, strict=True):
        write_whole(export_path(Path(folder), names[page], ".png"), encoded(picture, ".png"))


@dataclass(frozen=True)
class _Export:
    store: Store
    corrections: Corrections
    folder: Path
    names: dict[str, str]
    tables: list[str]
    base: str

    def path(self, record: PageRecord, suffix: str) -> Path:
        return export_path(self.folder, self.names[record.page], suffix)

    def ink(self, record: PageRecord) -> bytes:
        return encoded((1 - self.store.read_image(record.page, "ink")) * np.uint8(255), ".png")

    def overlay(self, record: PageRecord) -> bytes:
        return encoded(page_overlay(self.store, self.corrections, record), ".png")

    def svg(self, record: PageRecord) -> str:
        return page_svg(self.corrections, record, self._findings(record))

    def page_xml(self, record: PageRecord) -> str:
        return page_xml(record, self._findings(record))

    def annotations(self, record: PageRecord) -> str:
        return iiif_annotations.annotation_page(record, self._findings(record), self.base, self._url(record, ".json"))

    def manifest(self, records: list[PageRecord]) -> str:
        canvases = [iiif_annotations.canvas(r, self.base, self._image(r), self._url(r, ".json")) for r in records]
        return iiif_annotations.manifest(canvases, self.base, PurePosixPath(self.store.folder.root).name)

    def _image(self, record: PageRecord) -> str:
        """The library's own image, or else the store's preview, which is written beside the annotations."""
        if "canvas" in record.details:
            return record.source
        with replacing(self.path(record, ".preview.jpg")) as partial:
            Image.fromarray(self.store.read_image(record.page, "preview")).save(partial, "JPEG", quality=90)
        return self._url(record, ".preview.jpg")

    def _findings(self, record: PageRecord) -> list[Findings]:
        return list(read_findings(self.corrections, record, self.tables))

    def _url(self, record: PageRecord, suffix: str) -> str:
        return f"{self.base}/{quote(self.path(record, suffix).relative_to(self.folder).as_posix())}"


PAGE_EXPORTS: dict[str, tuple[str, Callable[[_Export, PageRecord], bytes | str]]] = {
    "ink": (".png", _Export.ink),
    "overlay": (".png", _Export.overlay),
    "svg": (".svg", _Export.svg),
    "iiif": (".json", _Export.annotations),
    "page-xml": (".xml", _Export.page_xml),
}
