"""The ink mask against people's masks, the endings against the annotated zones and lines of real pages, and the time.

python -m benchmarks.ink [PRESET] [--only sets|zones|speed | --weights FOLDER]
"""

import argparse
import time
from functools import partial
from pathlib import Path
from xml.etree import ElementTree

import cv2
import numpy as np
import pandas as pd

import gpustroke
from benchmarks.common import SHARED, best_seconds, use_one_core
from gpustroke.backend import networks
from gpustroke.imaging import ink_network, quality
from gpustroke.imaging.ink import find_ink
from gpustroke.io.read.reading import read_source
from gpustroke.pipeline.work import PageWork


def labelled_sets(preset):
    rows, settings = [], gpustroke.load_settings(preset)
    for image in sorted((SHARED / "data").glob("ink*/images/*/*")):
        truth = read_source(str(image.parents[2] / "masks" / image.parent.name / f"{image.stem}.png")).grey < 128
        ink = PageWork(read_source(str(image)), settings, "cpu").mask
        measures = {"F": quality.f_measure, "PSNR": quality.psnr, "DRD": quality.drd}
        rows.append({"set": image.parent.name} | {name: measure(ink, truth) for name, measure in measures.items()})
    by_set = pd.DataFrame(rows).groupby("set")
    table = by_set.mean().assign(lowest_F=by_set.F.min())
    table.loc["mean"] = table.mean()
    print(table.round(1))


def speed(preset):
    """Of one core, for each page and for the network within it."""
    use_one_core()
    settings, run_network, spent = gpustroke.load_settings(preset).ink, ink_network.run_network, []

    def timed(*inputs):
        start = time.process_time()
        outputs = run_network(*inputs)
        spent.append(time.process_time() - start)
        return outputs

    ink_network.run_network = timed
    for image in sorted((SHARED / "data/pages").glob("*.jpg")):
        grey = read_source(str(image)).grey
        spent.clear()
        whole = best_seconds(partial(find_ink, grey, settings), repeats=3, clock=time.process_time)
        network = np.reshape(spent, (4, -1)).sum(axis=1).min()
        print(f"{image.name:42}{grey.size / 1e6:5.1f} MP: {whole:.3f} s, the network {network:.3f} s")


def polygons(alto, tag):
    for element in alto.iterfind(f".//{{*}}{tag}/{{*}}Shape/{{*}}Polygon"):
        yield np.array(element.get("POINTS").replace(",", " ").split(), np.float32).reshape(-1, 2)


def zones(preset):
    """An ending is next to a zone when it is within five of the page's stroke widths."""
    near_all, empty_all = [], []
    for image in sorted((SHARED / "data/pages").glob("*.jpg")):
        page, alto = gpustroke.analyze(image, config=preset), ElementTree.parse(image.with_suffix(".xml"))
        scale = page.ink.shape[1] / float(alto.find(".//{*}Page").get("WIDTH"))
        tips, reach = page.endings[["x", "y"]].to_numpy(float) / scale, 5 * page.strokes.width_px.median() / scale
        blocks, lines = list(polygons(alto, "TextBlock")), list(polygons(alto, "TextLine"))
        near = [any(cv2.pointPolygonTest(shape, tip, True) > -reach for shape in blocks + lines) for tip in tips]
        empty = []
        for line in lines:
            boxed = tips[((tips >= line.min(axis=0)) & (tips <= line.max(axis=0))).all(axis=1)]
            empty.append(not any(cv2.pointPolygonTest(line, tip, False) >= 0 for tip in boxed))
        print(f"{image.name:42}{np.mean(near):6.1%} of endings at a zone; {sum(empty)} of {len(empty)} lines have none")
        near_all, empty_all = near_all + near, empty_all + empty
    print(
        f"{'all':42}{np.mean(near_all):6.1%} of endings at a zone; {sum(empty_all)} of {len(empty_all)} lines have none"
    )


if __name__ == "__main__":
    parts = {"sets": labelled_sets, "zones": zones, "speed": speed}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("preset", nargs="?", default="default")
    choice = parser.add_mutually_exclusive_group()
    choice.add_argument("--only", choices=parts)
    choice.add_argument("--weights", type=Path, help="a folder with other weights, to be scored on the sets")
    options = parser.parse_args()
    if options.weights:
        networks.WEIGHTS, options.only = options.weights, "sets"
    for name in [options.only] if options.only else parts:
        parts[name](options.preset)
