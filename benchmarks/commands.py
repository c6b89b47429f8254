"""The time of each command from the shell, on one large store and on one of many small pages.

python -m benchmarks.commands [SMALL PAGES]
"""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

import cv2
import numpy as np

from benchmarks.scale import LARGEST, linked
from gpustroke.synthetic.canvas import scan, smooth_noise

COMMANDS = (
    "status {store}",
    "export {store} endings -o {out}/endings.csv",
    "export {store} endings -o {out}/endings.parquet",
    "export {store} pages -o {out}/pages.xlsx",
    "export {store} ink -o {out}/ink",
    "export {store} overlay -o {out}/overlay",
    "export {store} svg -o {out}/svg",
    "tools predict {store} --model {model} -o {out}/tools.csv",
    "hands search {store} --top 3 -o {out}/hands.csv",
    "report {store} -o {out}/report",
)


def timed(command):
    start = time.perf_counter()
    result = subprocess.run([sys.executable, "-m", "gpustroke", *command.split()], capture_output=True, text=True)
    return f"{time.perf_counter() - start:7.2f} s" + (f" (exit {result.returncode})" if result.returncode else "")


def charcoal(side=4000):
    """Simulated: black areas of up to 1,000 px, with grainy rims."""
    rng, shape = np.random.default_rng(0), (side * 3 // 4, side)
    ink = (3 * smooth_noise(shape, 700, rng) + 0.3 * smooth_noise(shape, 4, rng) - 1).clip(0, 1)
    return scan(np.pad(ink[100:-100, 100:-100], 100), rng, contrast=0.85)


def main(scratch, small_pages):
    text = cv2.imread(str(LARGEST))
    images = {
        "crop": text[2000:2200, 1500:1700],
        "dense": np.tile(text[500:4500, 1200:3200], (1, 3, 1)),
        "charcoal": charcoal(),
    }
    (scratch / "large").mkdir()
    print(f"{'--help':44}{timed('--help')}\n{'demo':44}{timed(f'demo -o {scratch}/demo')}")
    for name, image in images.items():
        cv2.imwrite(path := scratch / ("" if name == "crop" else "large") / f"{name}.jpg", image)
        print(f"{f'analyze {name}':44}{timed(f'analyze {path} -o {scratch}/{name}.store')}")
    linked(scratch / "small", [scratch / "crop.jpg"], small_pages)
    for name in ("large", "small"):
        store = scratch / f"{name}.store"
        took = timed(f"analyze {scratch / name} -o {store} --with strokes,hands")
        print(f"{f'analyze {name} --with strokes,hands':44}{took}")
        for command in COMMANDS:
            filled = command.format(store=store, out=scratch / f"{name}.out", model=scratch / "demo-files/tools.model")
            print(f"  {command.replace(' {store}', '').replace('{out}/', '')[:42]:42}{timed(filled)}", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder), int(sys.argv[1]) if len(sys.argv) > 1 else 10_000)
