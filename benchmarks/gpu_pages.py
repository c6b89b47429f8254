"""Whole pages on the GPU and on the CPU: whether they agree, and the pages a second from files to store.

python -m benchmarks.gpu_pages FOLDER [COPIES]
"""

import sys
import tempfile
from pathlib import Path

import pandas as pd

import gpustroke
from benchmarks.common import pages_a_second
from gpustroke.run.parity import differences


def throughput(inputs, store, device):
    records = list(gpustroke.analyze_collection(inputs, store, device=device).store.records())
    assert all(record.analyses["strokes"]["device"] == device for record in records)
    # Medians, since each worker's first page also pays for starting CUDA.
    rate, stages = pages_a_second(store), pd.DataFrame([record.seconds for record in records]).median()
    times = ", ".join(f"{stage} {1e3 * seconds:.0f}" for stage, seconds in stages.items())
    print(f"{device}: {rate:.1f} pages/s; ms a page and worker: {times}")
    return rate


def main(folder, copies=30):
    pages = sorted(Path(folder).resolve().glob("*.jpg"))
    faults = [differences(*(gpustroke.analyze(page, device=kind) for kind in ("cpu", "cuda"))) for page in pages]
    for page, found in zip(pages, faults, strict=True):
        print(f"{page.name}: {'; '.join(found) or 'within the tolerances'}")
    with tempfile.TemporaryDirectory() as scratch:
        inputs = Path(scratch, "pages")
        inputs.mkdir()
        for copy in range(int(copies)):
            for page in pages:
                (inputs / f"{copy}-{page.name}").symlink_to(page)
        rates = [throughput(inputs, Path(scratch, device), device) for device in ("cuda", "cpu")]
    print(f"With the GPU: {rates[0] / rates[1]:.2f}x")
    return any(faults)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
