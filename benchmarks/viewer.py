"""How soon the viewer shows a 24 MP page with 20,000 endings, and a store of 20,000 pages. Both are simulated.

python -m benchmarks.viewer FOLDER    The stores are made there once.
"""

import os
import statistics
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import cv2
import numpy as np
import psutil

from benchmarks.share import repeated
from gpustroke import analyze_collection, open_store
from tests.viewer.browser import chromium, new_context, wait_for_pictures

PAGE, PAGES, REPEATS = "page.png", 20_000, 5


def large_page(folder):
    if not (folder / "page.store").exists():
        random, image = np.random.default_rng(0), np.zeros((6000, 4000), np.uint8)
        for centre in np.mgrid[40:3960:48, 40:5960:48].reshape(2, -1).T:
            step = np.rint(16 * np.array([np.cos(angle := random.uniform(0, np.pi)), np.sin(angle)])).astype(int)
            cv2.line(image, (centre - step).tolist(), (centre + step).tolist(), 170, 6, cv2.LINE_AA)
        grey = random.integers(212, 228, image.shape, np.uint8) - image
        folder.mkdir(parents=True, exist_ok=True)
        cv2.imwrite(str(folder / PAGE), cv2.merge([grey - 25, grey - 8, grey]))
        analyze_collection(folder / PAGE, folder / "page.store", workers=1, device="cpu")
    return open_store(folder / "page.store")


def many_pages(folder, source):
    """That page under other names: its record, and links to its preview, which is all that the collection reads."""
    if not (folder / "many.store").exists():
        repeated(source, source.record(PAGE), folder / "many.store", PAGES, "preview/")
    return open_store(folder / "many.store")


@contextmanager
def command(store):
    arguments = [sys.executable, "-m", "gpustroke", "view", store.folder.url, "--no-browser"]
    with subprocess.Popen(arguments, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process.stdout.readline().split()[-1]
        finally:
            process.terminate()


def processor_seconds():
    """Of the server and the browser together, which other work on the machine changes little."""
    return sum(sum(child.cpu_times()[:2]) for child in psutil.Process().children(recursive=True))


def open_once(browser, store, place, shown):
    """With a new process, no index and an empty browser cache: the seconds until the command has an address, those
    from there until every picture shows, and the processor's seconds in that second part.
    """
    store.folder.remove("index")
    tab, start = new_context(browser).new_page(), time.perf_counter()
    with command(store) as url:
        started, busy = time.perf_counter(), processor_seconds()
        tab.goto(url + place, wait_until="commit")
        tab.wait_for_function(shown)
        wait_for_pictures(tab)
        opened, busy = time.perf_counter(), processor_seconds() - busy
        tab.context.close()
    return started - start, opened - started, busy


def main(folder):
    page = large_page(folder)
    cases = {
        f"a 24 MP page with {page.record(PAGE).rows['endings']:,} endings": (
            page,
            f"#page?page={PAGE}",
            "() => document.querySelector('.map[aria-busy=false]')",
        ),
        f"a store of {PAGES:,} pages": (
            many_pages(folder, page),
            "",
            f"() => document.querySelector('.summary')?.textContent.startsWith('{PAGES:,} pages')",
        ),
    }
    with chromium() as browser:
        for title, case in cases.items():
            runs = [open_once(browser, *case) for _ in range(REPEATS)]
            start, opening, busy = map(statistics.median, zip(*runs, strict=True))
            print(f"{title}: starts in {start:.2f} s, opens in {opening:.2f} s ({busy:.2f} s of processor time)")
    print(f"Medians of {REPEATS}; {os.cpu_count()} cores, load {os.getloadavg()[0]:.1f}.")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
