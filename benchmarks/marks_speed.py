"""The time for a marked page, against the thesis's chain in scikit-image: python -m benchmarks.marks_speed"""

import tempfile
import time
from pathlib import Path

import cv2
import numpy as np
from scipy import ndimage
from skimage import filters, measure, morphology

import gpustroke
from benchmarks.common import SHARED, best_seconds, use_one_core
from gpustroke.config import load_settings
from gpustroke.pipeline import marks
from gpustroke.pipeline.work import PageWork


def peer_chain(grey):
    """Section 2.2.1 with separable filters, without the search for the text box, and measuring nothing."""
    printed = ndimage.maximum_filter(grey <= 80, 25)
    cleared = np.where(printed, np.median(grey[::8, ::8]), grey).astype(np.float32)
    mask = cleared < 0.94 * filters.threshold_local(cleared, 121, "mean")
    mask = ndimage.uniform_filter(mask.astype(np.float32), 5) > 0.5
    mask = morphology.dilation(mask, morphology.footprint_rectangle((15, 15), decomposition="separable"))
    mask = morphology.erosion(mask, morphology.footprint_rectangle((12, 12), decomposition="separable"))
    return measure.regionprops_table(measure.label(mask), properties=("bbox", "area"))


def time_page(path):
    scan = gpustroke.analyze(path, analyses="marks", device="cpu").scan
    work = PageWork(scan, load_settings(), "cpu")
    whole, own, peer = (
        best_seconds(step, clock=time.process_time)
        for step in (
            lambda: gpustroke.analyze(path, analyses="marks", device="cpu"),
            lambda: marks.run(work),
            lambda: peer_chain(scan.grey),
        )
    )
    print(
        f"{path.stem}, {scan.grey.size / 1e6:.1f} MP: {whole:.2f} s from the file, of which marks {own:.2f} s; "
        f"scikit-image {peer:.2f} s ({peer / own:.1f} x)"
    )


def main():
    use_one_core()
    with tempfile.TemporaryDirectory() as folder:
        for name in ("17b9_1886_1-0", "1msc_1840_1-0", "m35r_1921_1-0"):
            pixels = cv2.imread(str(SHARED / f"data/marks/simulated/images/{name}.jpg"))
            for scale in (1, np.sqrt(12e6 * 3 / pixels.size)):
                path = Path(folder, f"{name}.jpg")
                cv2.imwrite(str(path), cv2.resize(pixels, None, fx=scale, fy=scale, interpolation=cv2.INTER_CUBIC))
                time_page(path)


if __name__ == "__main__":
    main()
