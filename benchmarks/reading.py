"""The time for reading a JPEG, beside that for its luma alone, which no decoder can be far below.

python -m benchmarks.reading [JPEG...]
"""

import sys
import time
from collections import defaultdict
from functools import partial
from pathlib import Path

import imagecodecs
import numpy as np
from PIL import Image

from benchmarks.common import SHARED, best_seconds, use_one_core
from gpustroke.io.read.reading import read_source

PIXELS = 15e6


def main(pages):
    use_one_core()
    times = defaultdict(list)
    for path in pages:
        image = Image.open(path)
        luma = partial(imagecodecs.jpeg8_decode, path.read_bytes(), outcolorspace="GRAYSCALE")
        seconds = [best_seconds(step, 3, time.process_time) for step in (partial(read_source, str(path)), luma)]
        kind = "progressive" if image.info.get("progressive") else "baseline"
        times[kind].append(np.array(seconds) * PIXELS / (image.width * image.height))
    for kind, rows in times.items():
        whole, luma = 1e3 * np.mean(rows, axis=0)
        print(f"{len(rows)} {kind} pages: {whole:.0f} ms for 15 MP, and {luma:.0f} ms for the luma alone")


if __name__ == "__main__":
    main([Path(name) for name in sys.argv[1:]] or sorted((SHARED / "data/pages").glob("*.jpg")))
