"""The ink mask against DIBCO's truth, and the endings against the annotated zones and lines of real pages.

python -m benchmarks.ink [PRESET]
"""

import sys
from xml.etree import ElementTree

import cv2
import numpy as np
import pandas as pd

import gpustroke
from benchmarks.common import SHARED
from gpustroke.imaging import quality
from gpustroke.io.read.reading import read_source


def dibco(preset):
    rows = []
    for image in sorted((SHARED / "data/ink/images").glob("*/*")):
        truth = read_source(str(SHARED / "data/ink/masks" / image.parent.name / image.name)).grey < 128
        ink = gpustroke.analyze(image, config=preset).ink
        measures = {"F": quality.f_measure, "PSNR": quality.psnr, "DRD": quality.drd}
        rows.append({"year": image.parent.name} | {name: measure(ink, truth) for name, measure in measures.items()})
    years = pd.DataFrame(rows).groupby("year").mean()
    years.loc["mean"] = years.mean()
    print(years.round(1))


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
    chosen = sys.argv[1] if len(sys.argv) > 1 else "default"
    dibco(chosen)
    zones(chosen)
