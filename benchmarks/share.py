"""The time of the exports and the report, against that of analyzing the page: python -m benchmarks.share"""

import os
import time
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import gpustroke
from benchmarks.common import SHARED, best_seconds, page_job, use_one_core
from gpustroke.collection.job import analyze_page
from gpustroke.io.names import page_folder
from gpustroke.io.store_writer import agree_settings, create_store, write_record
from gpustroke.viewer.report import report

MANY = 20_000
seconds = partial(best_seconds, repeats=2, clock=time.process_time)


def repeated(source, record, location, count):
    """One page under many names, with links in place of its files."""
    store, original = create_store(location), source.folder.path(page_folder(record.page))
    agree_settings(store, source.settings)
    for number in range(count):
        record.page = f"book {number // 200}/{number % 200}.png"
        write_record(store, record)
        for name in record.files:
            link = Path(store.folder.path(f"{page_folder(record.page)}/{name}"))
            link.parent.mkdir(parents=True, exist_ok=True)
            link.hardlink_to(f"{original}/{name}")
    return store


def main(folder):
    use_one_core()
    path = sorted((SHARED / "data/pages").glob("*.jpg"))[0]
    store = gpustroke.analyze_collection(path, folder / "store", workers=1, device="cpu").store
    analysis = seconds(partial(analyze_page, page_job(path, folder / "timed")))
    record = store.record(path.name)
    print(f"{path.name}: {record.rows['strokes']:,} strokes, analyzed in {analysis:.2f} s")
    for kind in ("svg", "iiif", "page-xml", "overlay"):
        taken = seconds(partial(gpustroke.export, store, kind, folder / kind))
        size = sum(map(os.path.getsize, (folder / kind).iterdir()))
        print(f"{kind:10}{taken / analysis:6.2f} of that, {size / 1e6:.0f} MB")
    for count in (1, MANY):
        many = repeated(store, store.record(path.name), folder / f"{count}.store", count)
        taken = seconds(partial(report, many, folder / f"report-{count}", pictures=0), repeats=1)
        print(f"report of {count:,} pages, without pictures of pages: {taken / analysis:.1f} of that")


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        main(Path(scratch))
