"""The room that a page takes in a store, and the time to save it, scaled to 15 megapixels.

python -m benchmarks.saving [PAGE...]
"""

import sys
import tempfile
from collections import Counter
from pathlib import Path

from benchmarks.common import SHARED, page_job, use_one_core
from gpustroke.io.store.page_record import ARRAYS
from gpustroke.run.job import analyze_page


def main(pages):
    use_one_core()
    sizes, seconds, pixels = Counter(), 0, 0
    for number, path in enumerate([pages[0], *pages]):
        with tempfile.TemporaryDirectory() as store:
            record = analyze_page(page_job(path, store))
        if number == 0:  # It loads the libraries.
            continue
        pixels += record.width * record.height
        seconds += record.seconds["write"]
        for name, size in record.files.items():
            sizes[name.partition("/c/")[0] if not name.endswith(".json") else "metadata"] += size
    scale = 15e6 / pixels
    grey = sizes[ARRAYS["grey"]]
    for name, size in [*sizes.most_common(), ("all", sizes.total()), ("without the grey image", sizes.total() - grey)]:
        print(f"{name:32}{size * scale / 1e6:6.2f} MB")
    print(f"{'saving':32}{seconds * scale * 1e3:6.0f} ms")


if __name__ == "__main__":
    main([Path(name) for name in sys.argv[1:]] or sorted((SHARED / "data/pages").glob("*.jpg")))
