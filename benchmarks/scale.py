"""Memory and throughput of `gpustroke analyze` as a user runs it.

python -m benchmarks.scale [page] [huge] [many] [workers]
"""

import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import cv2
import numpy as np
import psutil

import gpustroke
from benchmarks.common import SHARED, pages_a_second

PAGES = sorted((SHARED / "data/pages").glob("*.jpg"))
LARGEST = SHARED / "data/pages/bnf-lat-7720__btv1b8446940n_f212.jpg"


def analyze(inputs, store, *options):
    """The seconds, and the peak memory in GB of the client and of the largest worker."""
    command = [sys.executable, "-m", "gpustroke", "analyze", inputs, "-o", store, "--device", "cpu", *options]
    start, peaks = time.perf_counter(), {}
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as client:
        while client.poll() is None:
            with suppress(psutil.Error, OSError, IndexError):
                for pid in [client.pid, *(child.pid for child in psutil.Process(client.pid).children())]:
                    peaks[pid] = int(Path(f"/proc/{pid}/status").read_text().split("VmHWM:")[1].split()[0]) / 1e6
            time.sleep(0.05)
    assert client.returncode == 0
    return time.perf_counter() - start, peaks.pop(client.pid), max(peaks.values(), default=0)


def linked(folder, files, count):
    folder.mkdir()
    for number in range(count):
        file = files[number % len(files)]
        (folder / f"{number}{file.suffix}").symlink_to(file)
    return folder


def page(scratch):
    worker = analyze(linked(scratch / "in", [LARGEST], 4), scratch / "store", "--workers", "1")[2]
    print(f"four 24 MP pages: {worker:.2f} GB in the worker")


def huge(scratch):
    text = cv2.imread(str(LARGEST))[500:4500, 1200:3700]
    cv2.imwrite(scratch / "huge.jpg", np.tile(text, (5, 8, 1)))
    grid = np.full((20000, 20000), 225, np.uint8)
    for offset in range(9):
        grid[200 + offset : -100 : 400, 100:-100] = grid[100:-100, 200 + offset : -100 : 400] = 30
    cv2.imwrite(scratch / "grid.png", grid)
    for name, what in (("huge.jpg", "dense text in colour"), ("grid.png", "one connected grid")):
        seconds, _, worker = analyze(scratch / name, scratch / f"{name}.store", "--workers", "2")
        knots = gpustroke.status(scratch / f"{name}.store").rows["knots"]
        print(f"400 MP of {what}: {seconds:.0f} s, {worker:.2f} GB in the largest worker, {knots:,} knots")


def many(scratch):
    cv2.imwrite(scratch / "crop.png", cv2.imread(str(LARGEST))[2000:2200, 1500:1700])
    for count in (2000, 20000):
        inputs, store = linked(scratch / f"in{count}", [scratch / "crop.png"], count), scratch / f"store{count}"
        _, client, worker = analyze(inputs, store, "--workers", "2")
        files = sum(path.is_file() for path in store.rglob("*")) / count
        print(
            f"{count:,} pages of 200 px: {1e3 / pages_a_second(store):.1f} ms a page, {client:.2f} GB in the client, "
            f"{worker:.2f} GB in a worker, {files:.0f} files a page; "
            f"with nothing to do {count / analyze(inputs, store)[0]:,.0f} pages a second"
        )
        shutil.rmtree(store)


def workers(scratch):
    inputs, rates = linked(scratch / "in", PAGES, 50), []
    for count in (1, 2):
        analyze(inputs, scratch / f"store{count}", "--workers", str(count))
        rates.append(pages_a_second(scratch / f"store{count}"))
    print(f"one worker {rates[0]:.2f} pages a second, two {rates[1]:.2f}: {rates[1] / rates[0]:.2f}x")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (page, huge, many, workers)}
    for name in sys.argv[1:] or parts:
        with tempfile.TemporaryDirectory() as folder:
            parts[name](Path(folder))
