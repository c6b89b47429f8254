"""Simulated cursive pages as files, with their transcriptions."""

from xml.sax.saxutils import escape, quoteattr

import numpy as np

from gpustroke.synthetic.cursive import CursiveScribe
from tests.drawing import save

# Bede writes as Anna does, but for his t. Anna has a second form of a.
LABELS = "eiatuson"
ANNA = CursiveScribe(1, LABELS, other_forms=(("a", 0.3),))
BEDE = CursiveScribe(1, LABELS, other_forms=(("a", 0.3), ("t", 1)))


def _points(points, between=" "):
    return " ".join(f"{x:.0f}{between}{y:.0f}" for x, y in points)


def alto(lines, shape, blocks=""):
    written = "".join(
        f'<TextLine BASELINE="{_points(line.baseline)}"><Shape><Polygon POINTS="{_points(line.outline)}"/></Shape>'
        f"<String CONTENT={quoteattr(line.text)}/></TextLine>\n"
        for line in lines
    )
    size = f'WIDTH="{shape[1]}" HEIGHT="{shape[0]}"'
    return (
        '<?xml version="1.0" encoding="UTF-8"?>\n<alto xmlns="http://www.loc.gov/standards/alto/ns-v4#">'
        f'<Tags><OtherTag ID="margin" LABEL="MarginTextZone"/></Tags><Layout><Page {size}><PrintSpace>'
        f"{blocks or f'<TextBlock {size}/>'}<TextBlock>{written}</TextBlock></PrintSpace></Page></Layout></alto>"
    )


def page_xml(lines, shape):
    written = "".join(
        f'<TextLine><Coords points="{_points(line.outline, ",")}"/><Baseline points="{_points(line.baseline, ",")}"/>'
        f"<TextEquiv><Unicode>{escape(line.text)}</Unicode></TextEquiv></TextLine>"
        for line in lines
    )
    height, width = shape
    return (
        '<PcGts xmlns="http://schema.primaresearch.org/PAGE/gts/pagecontent/2019-07-15">'
        f'<Page imageWidth="{width}" imageHeight="{height}"><TextRegion>'
        f'<Coords points="0,0 {width},0 {width},{height} 0,{height}"/>{written}</TextRegion></Page></PcGts>'
    )


def write_page(folder, name, page, markup=alto):
    (folder / name).parent.mkdir(parents=True, exist_ok=True)
    save(folder / name, page.grey)
    (folder / name).with_suffix(".xml").write_text(markup(page.lines, page.grey.shape), "utf-8")
    return folder / name


def true_labels(page, boxes):
    """Of the letter whose middle is nearest to that of each box, if its box holds that; else empty."""
    middles = np.reshape(boxes, (-1, 1, 2, 2)).mean(axis=2)
    holds = ((middles >= page.boxes[:, :2]) & (middles <= page.boxes[:, 2:])).all(axis=2)
    distances = np.where(holds, np.abs(middles - page.boxes.reshape(-1, 2, 2).mean(axis=1)).sum(axis=2), np.inf)
    return np.where(holds.any(axis=1), page.labels[distances.argmin(axis=1)], "")
