"""The time of the exports and the report, against that of analyzing the page: python -m benchmarks.share"""

import os
import time
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import cv2

import gpustroke
from benchmarks.common import best_seconds, page_job, use_one_core
from benchmarks.scale import LARGEST, PAGES
from gpustroke.io.export.exports import PAGE_EXPORTS
from gpustroke.io.names import page_folder
from gpustroke.io.store.writer import agree_settings, create_store, new_revision, write_record
from gpustroke.run.job import analyze_page
from gpustroke.viewer.report import report

MANY, SMALL_PAGES = 20_000, 200
seconds = partial(best_seconds, repeats=2, clock=time.process_time)


def repeated(source, record, location, count, prefix=""):
    """One page under many names, with links in place of those of its files that start with `prefix`."""
    store, original = create_store(location), source.folder.path(page_folder(record.page))
    agree_settings(store, source.settings)
    for number in range(count):
        record.page = f"book {number // 200}/{number % 200}.png"
        write_record(store, record)
        for name in (name for name in record.files if name.startswith(prefix)):
            link = Path(store.folder.path(f"{page_folder(record.page)}/{name}"))
            link.parent.mkdir(parents=True, exist_ok=True)
            link.hardlink_to(f"{original}/{name}")
    new_revision(store)
    return store


def small_pages(folder):
    cv2.imwrite(path := folder / "crop.jpg", cv2.imread(str(LARGEST))[2000:2200, 1500:1700])
    store = gpustroke.analyze_collection(path, folder / "crop.store", workers=1, device="cpu").store
    analysis = seconds(partial(analyze_page, page_job(path, folder / "timed crop")), repeats=10)
    many = repeated(store, store.record(path.name), folder / "crops.store", SMALL_PAGES)
    print(f"A crop of 200 px: analyzed in {1000 * analysis:.1f} ms")
    for output in ("endings.csv", "endings.xlsx", *PAGE_EXPORTS):
        taken = seconds(partial(gpustroke.export, many, Path(output).stem, folder / "crops" / output)) / SMALL_PAGES
        print(f"{output:13}{taken / analysis:6.2f} of that, {1000 * taken:.1f} ms")


def large_page(folder):
    path = PAGES[0]
    store = gpustroke.analyze_collection(path, folder / "store", workers=1, device="cpu").store
    analysis = seconds(partial(analyze_page, page_job(path, folder / "timed")))
    record = store.record(path.name)
    print(f"{path.name}: {record.rows['strokes']:,} strokes, analyzed in {analysis:.2f} s")
    for output in ("endings.csv", "endings.xlsx", *PAGE_EXPORTS):
        taken = seconds(partial(gpustroke.export, store, Path(output).stem, target := folder / output))
        size = sum(map(os.path.getsize, filter(Path.is_file, target.rglob("*")) if target.is_dir() else [target]))
        print(f"{output:13}{taken / analysis:6.2f} of that, {size / 1e6:.1f} MB")
    for count in (1, MANY):
        many = repeated(store, store.record(path.name), folder / f"{count}.store", count)
        taken = seconds(partial(report, many, folder / f"report-{count}", pictures=0), repeats=1)
        print(f"report of {count:,} pages, without pictures of pages: {taken / analysis:.1f} of that")


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        use_one_core()
        large_page(Path(scratch))
        small_pages(Path(scratch))
