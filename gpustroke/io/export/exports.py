"""Tables, pictures and annotations out of a store."""

import logging
import os
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from operator import attrgetter
from pathlib import Path

import numpy as np
import pyarrow as pa

from gpustroke.errors import UsageError
from gpustroke.io.edits.corrections import Corrections
from gpustroke.io.export.dictionary import dictionary, dictionary_markdown
from gpustroke.io.export.findings import Findings, read_findings
from gpustroke.io.export.iiif.site import BASE_URL, MANIFEST, Site, checked_base
from gpustroke.io.export.layouts.adding import layout_file
from gpustroke.io.export.layouts.alto import Alto
from gpustroke.io.export.layouts.document import Document
from gpustroke.io.export.layouts.page_xml import PageXml
from gpustroke.io.export.own_files import is_own_manifest, is_sealed, sealed
from gpustroke.io.export.page_pictures import page_overlay
from gpustroke.io.export.svg import page_svg
from gpustroke.io.export.table_files import write_batches
from gpustroke.io.folder import write_whole
from gpustroke.io.names import Location, distinct_names, export_path, some_names
from gpustroke.io.read.guidance import find_guidance
from gpustroke.io.read.labels import PageNames
from gpustroke.io.store.lease import unfinished
from gpustroke.io.store.page_record import ZONES_FILE, PageRecord
from gpustroke.io.store.reader import Store, StoreLike, open_store
from gpustroke.pictures.overlay import encoded
from gpustroke.tables import declared_tables

log = logging.getLogger("gpustroke")
_PAGES_AT_ONCE = 4  # drawing and encoding a picture leave the GIL free, and take half a GB for a large page
_PICTURES, _LAYOUTS = ("ink", "overlay", "iiif"), ("page-xml", "alto")
# The exports that each option is for.
_OPTIONS = {
    "tables": ("overlay", "svg", "iiif", *_LAYOUTS),
    "zones": _LAYOUTS,
    "base_url": ("iiif",),
    "legend": ("overlay",),
}


def export(
    store: StoreLike,
    what: str,
    output: Location,
    *,
    pages: str | Iterable[str] = (),
    tables: str | Iterable[str] | None = None,
    zones: Location | None = None,
    base_url: str | None = None,
    legend: bool = True,
) -> int:
    """Write a table to a file, or a file for each page into a folder.

    Parameters
    ----------
    store : Store, path or URL
    what : str
        A table or "dictionary"; or "ink", "overlay", "svg", "iiif", "page-xml" or "alto".
    output : path
        A .csv, .parquet or .xlsx file for the former, and a folder for the latter.
    pages : str or list of str
        Only the pages with these names or globs, or in these folders.
    tables : str or list of str, optional
        What overlay, svg, iiif, page-xml and alto show.
    zones : path, optional
        A folder of ALTO or PAGE files for page-xml and alto to add to. Else those that the pages were analyzed with.
    base_url : str, optional
        Where an iiif folder will be served.
    legend : bool
        Whether an overlay has one below the page.

    Returns
    -------
    int
        The number of rows or of pages.
    """
    given = {"tables": tables, "zones": zones, "base_url": base_url, "legend": None if legend else False}
    for option, exports in _OPTIONS.items():
        if given[option] is not None and what not in exports:
            raise UsageError(f"`{option}` applies to {', '.join(exports)}, not to {what}.")
    store = open_store(store)
    if what != "dictionary" and (notice := unfinished(store)):
        log.warning("The export is incomplete. %s", notice)
    patterns = [pages] if isinstance(pages, str) else list(pages)
    wanted = PageNames(store.pages()).choose_all(patterns) if patterns else None
    if what not in PAGE_EXPORTS:
        return _export_table(store, what, output, wanted)
    if Path(output).is_file():
        raise UsageError(f"{output} is a file; `{what}` is written into a folder.")
    chosen, base = _chosen_tables(what, tables), checked_base(base_url or BASE_URL)
    analyzed = sorted((record for record in store.records() if record.has_results), key=attrgetter("order"))
    if not (records := [record for record in analyzed if wanted is None or record.page in wanted]):
        raise UsageError(f"No {'such ' * bool(wanted)}page of the store is analyzed. The table pages gives the errors.")
    if tables is not None and not any(table in record.rows for record in records for table in chosen):
        raise UsageError(f"No page of the store has {' or '.join(chosen)}. Analyze again with more `analyses`.")
    zones_files = _zones_files(records, zones) if what in _LAYOUTS else {}
    suffix, content = PAGE_EXPORTS[what]
    names = distinct_names(record.page for record in analyzed)
    job = _Export(store, store.corrections(), Site(store, Path(output), base), names, chosen, zones_files, legend)
    if taken := _file_in_the_way(job, what, records):
        raise UsageError(
            f"{taken} was not written by gpustroke or has been changed since, and would be replaced. "
            "Delete it, or choose another `output`."
        )

    def write_page(record: PageRecord) -> None:
        write_whole(job.path(record, suffix), content(job, record))

    with ThreadPoolExecutor(min(_PAGES_AT_ONCE, os.cpu_count() or 1) if what in _PICTURES else 1) as pool:
        list(pool.map(write_page, records))
    if what == "iiif":
        job.site.write_manifest(records)
    return len(records)


def _export_table(store: Store, name: str, output: Location, pages: set[str] | None) -> int:
    if name == "dictionary" and Path(output).suffix.lower() == ".md":
        write_whole(Path(output), dictionary_markdown())
        return len(dictionary())
    if name == "dictionary":
        return write_batches([pa.Table.from_pylist(dictionary())], output, name)
    if not Path(output).suffix:
        raise UsageError(f"A table goes to a .csv, .parquet or .xlsx file; a folder takes {', '.join(PAGE_EXPORTS)}.")
    return write_batches(store.batches(name, pages=pages), output, name)


def _chosen_tables(what: str, tables: str | Iterable[str] | None) -> list[str]:
    declared = declared_tables().values()
    placed = [table.name for table in declared if table.geometry or (what == "overlay" and table.curve)]
    if tables is None:
        return [name for name in placed if ("page-xml" if what == "alto" else what) in declared_tables()[name].exports]
    names = [name.strip() for name in (tables.split(",") if isinstance(tables, str) else tables)]
    if not names or set(names) - set(placed):
        raise UsageError(f"The tables with places are {', '.join(placed)}; got {', '.join(names) or 'none'}.")
    return names


def _zones_files(records: list[PageRecord], folder: Location | None) -> dict[str, str]:
    """By page, the file in that folder. Any other page has its own in the store, unless version 0.1 analyzed it."""
    found = {r.page: find_guidance(r.page, None, Path(folder)).zones for r in records} if folder is not None else {}
    files = {page: file for page, file in found.items() if file}
    if folder is not None and not files:
        raise UsageError(f"The folder {folder} has no zones file for any page, such as {records[0].page}.xml.")
    if lacking := [page for page in found if page not in files]:
        log.warning("The folder %s has no zones file for %s.", folder, some_names(lacking, 5))
    if lost := [r.page for r in records if "zones" in r.inputs and ZONES_FILE not in r.files and r.page not in files]:
        log.warning("The store has no copy of the zones file of %s. To add to it, give `zones`.", some_names(lost, 5))
    return files


def _file_in_the_way(job: "_Export", what: str, records: list[PageRecord]) -> Path | None:
    """A user's own file may have the very name of an export, and hold hours of work."""
    if what == "iiif":
        paths, is_ours = [job.site.folder / MANIFEST], is_own_manifest
    else:
        paths, is_ours = [job.path(record, ".xml") for record in records if what in _LAYOUTS], is_sealed
    return next((path for path in paths if path.is_file() and not is_ours(path.read_bytes())), None)


@dataclass(frozen=True)
class _Export:
    store: Store
    corrections: Corrections
    site: Site
    names: dict[str, str]
    tables: list[str]
    zones_files: dict[str, str]
    has_legend: bool

    def path(self, record: PageRecord, suffix: str) -> Path:
        return export_path(self.site.folder, self.names[record.page], suffix)

    def ink(self, record: PageRecord) -> bytes:
        return encoded((1 - self.store.read_image(record.page, "ink")) * np.uint8(255), ".png")

    def overlay(self, record: PageRecord) -> bytes:
        return encoded(page_overlay(self.store, self.corrections, record, self.tables, self.has_legend), ".png")

    def svg(self, record: PageRecord) -> str:
        return page_svg(self.corrections, record, self._findings(record))

    def layout(self, record: PageRecord, kind: type[Document]) -> bytes:
        file = self.zones_files.get(record.page)
        given = Path(file).read_bytes() if file else self.store.zones_file(record)
        return sealed(layout_file(kind, record, given, self._findings(record), self.tables))

    def annotations(self, record: PageRecord) -> str:
        return self.site.add_page(record, self._findings(record), self.path(record, ".json"))

    def _findings(self, record: PageRecord) -> list[Findings]:
        return list(read_findings(self.corrections, record, self.tables))


PAGE_EXPORTS: dict[str, tuple[str, Callable[[_Export, PageRecord], bytes | str]]] = {
    "ink": (".png", _Export.ink),
    "overlay": (".png", _Export.overlay),
    "svg": (".svg", _Export.svg),
    "iiif": (".json", _Export.annotations),
    "page-xml": (".xml", partial(_Export.layout, kind=PageXml)),
    "alto": (".xml", partial(_Export.layout, kind=Alto)),
}
