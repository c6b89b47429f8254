"""A page's CPU time by stage, and how much of each stays on the host under `--device cuda`.

python -m benchmarks.stages [PAGE...]        needs the dev extra, but no GPU

The second column is the time that the CUDA path spends outside the emulated device. It leaves out what real launches
and transfers cost, so their numbers are given too. It says nothing of a GPU's speed.
"""

import sys
import time
from collections import Counter
from dataclasses import replace
from functools import partial
from pathlib import Path
from types import SimpleNamespace

import pytest

from benchmarks.common import SHARED, use_one_core
from gpustroke import load_settings
from gpustroke.backend.arrays import on_gpu
from gpustroke.geometry import snake
from gpustroke.imaging.bits import pack, unpack
from gpustroke.imaging.distance import distance_transform
from gpustroke.imaging.edges import edge_strength
from gpustroke.imaging.thinning import thin_packed
from gpustroke.io.read.reading import read_named
from gpustroke.pipeline import strokes
from gpustroke.pipeline.work import PageWork
from gpustroke.records import Curves
from gpustroke.run.parity import sample_page
from gpustroke.run.single import analyze
from tests import emulator
from tests.emulator.arrays import lifted, on_device, unwrapped, wrapped

STAGES = {
    "zones: the network and the initials": lambda work: work.maps,
    "ink: paper, the network, tidying": lambda work: work.ink,
    "formations": lambda work: work.formations,
    "contours, skeleton, strokes, endings": lambda work: work.traced,
    "roles and outlines of zones": lambda work: work.layout,
    "text lines and letter features": lambda work: work.strokes,
    "body features and thin widths": strokes.run,
}


def use_twins_of_raw_kernels(monkeypatch):
    """Emulating their threads would take minutes a page. Their time is the device's all the same."""

    @on_device
    def refine(contours, ink, settings):
        curves = Curves(*unwrapped([contours.points, contours.offsets]))
        return wrapped(snake._refine_on_cpu(curves, replace(ink, darkness=unwrapped(ink.darkness)), settings))

    monkeypatch.setattr(snake, "_refine_on_gpu", refine)
    for module in [module for name, module in sys.modules.items() if name.startswith("gpustroke.")]:
        for twin in (pack, unpack, thin_packed, edge_strength, distance_transform):
            if vars(module).get(twin.__name__) is twin:
                monkeypatch.setattr(module, twin.__name__, partial(_on_its_device, twin))


def _on_its_device(twin, image, *arguments):
    return (lifted(twin) if on_gpu(image) else twin)(image, *arguments)


def host_seconds(scan, device, meter):
    work, seconds = PageWork(scan, load_settings(), device), Counter()
    for stage, step in STAGES.items():
        start = time.thread_time() - meter.seconds
        step(work)
        seconds[stage] = time.thread_time() - meter.seconds - start
    return seconds


def main(pages):
    use_one_core()
    monkeypatch = pytest.MonkeyPatch()
    meter = emulator.install(monkeypatch, shuffles=False)
    use_twins_of_raw_kernels(monkeypatch)
    for device in ("cpu", "cuda"):
        analyze(sample_page(), device=device)
    meter.calls, meter.downloads = 0, []
    on_cpu, on_host = Counter(), Counter()
    for path in pages:
        scan = read_named(str(path), None, None, False)[1]
        host_seconds(scan, "cpu", SimpleNamespace(seconds=0))
        on_cpu += host_seconds(scan, "cpu", SimpleNamespace(seconds=0))
        on_host += host_seconds(scan, "cuda", meter)
    print(f"{'ms a page':40}{'CPU path':>10}{'host under cuda':>17}")
    for stage in STAGES:
        print(f"{stage:40}{1e3 * on_cpu[stage] / len(pages):10.0f}{1e3 * on_host[stage] / len(pages):17.1f}")
    print(f"On the host: {on_host.total() / on_cpu.total():.1%} of {1e3 * on_cpu.total() / len(pages):.0f} ms")
    sizes = [size for _, size in meter.downloads]
    calls, downloads, megabytes = (count / len(pages) for count in (meter.calls, len(sizes), sum(sizes) / 1e6))
    print(f"A page makes {calls:.0f} calls to the device, and {downloads:.0f} downloads of {megabytes:.0f} MB in all.")


if __name__ == "__main__":
    main([Path(name) for name in sys.argv[1:]] or sorted((SHARED / "data/pages").glob("*.jpg"))[::3])
