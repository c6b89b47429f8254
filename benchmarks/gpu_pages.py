"""Whole pages on the GPU and on the CPU: whether they agree, and the pages a second from files to store.

python -m benchmarks.gpu_pages FOLDER [COPIES]
"""

import sys
import tempfile
from collections import Counter
from pathlib import Path

import gpustroke
from benchmarks.common import pages_a_second
from gpustroke.selfcheck.doctor import differences


def throughput(inputs, store, device):
    records, stages = list(gpustroke.analyze_collection(inputs, store, device=device).store.records()), Counter()
    for record in records:
        assert record.analyses["strokes"]["device"] == device, record.error
        stages.update(record.seconds)
    rate = pages_a_second(store)
    times = ", ".join(f"{stage} {1e3 * total / len(records):.0f}" for stage, total in stages.items())
    print(f"{device}: {rate:.1f} pages/s; ms a page and worker: {times}")
    return rate


def main(folder, copies=30):
    pages = sorted(Path(folder).resolve().glob("*.jpg"))
    faults = [differences(*(gpustroke.analyze(page, device=kind) for kind in ("cpu", "cuda"))) for page in pages]
    for page, found in zip(pages, faults, strict=True):
        print(f"{page.name}: {'; '.join(found) or 'the same on both devices'}")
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
