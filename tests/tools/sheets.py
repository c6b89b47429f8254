"""Small inputs that the tests of tools share."""

import numpy as np
import pandas as pd

from gpustroke.synthetic.canvas import Sheet
from gpustroke.synthetic.implements import IMPLEMENTS
from gpustroke.synthetic.tool_sheets import mixed_drawing, tool_sheet
from gpustroke.tools.model import Samples
from gpustroke.tools.recipe import Recipe

TOOLS = ("black-chalk", "brush", "metal-nib", "reed")


def reference_sheets():
    """Three labelled sheets of each tool; and without labels a drawing, a blank page and a cut stroke."""
    rng = np.random.default_rng(0)
    for name in TOOLS:
        for number in range(3):
            image, mask = tool_sheet([IMPLEMENTS[name].specimen(rng)] * 6, rng)
            yield Sheet(f"{name}/{number}.png", image, mask, {"labels": [{"label": name}]})
    yield mixed_drawing("drawing.png", TOOLS, rng)
    yield Sheet("blank.png", np.full((200, 200), 210, np.uint8), np.zeros((200, 200), bool))
    cut = np.zeros((200, 200), bool)
    cut[90:110, :130] = True
    yield Sheet("cut.png", np.where(cut, 40, 210).astype(np.uint8), cut)


def random_samples(seed, pages, endings, signal, classes=2, page_effect=1.0):
    """Made-up features in which each page has its own offset, and each class one of `signal` times that size."""
    rng, columns = np.random.default_rng(seed), Recipe().columns
    page = np.repeat(np.arange(pages), endings)
    offsets = page_effect * rng.normal(size=(pages, len(columns)))[page]
    offsets += signal * rng.normal(size=(classes, len(columns)))[page % classes]
    table = pd.DataFrame(10 + offsets + rng.normal(size=offsets.shape), columns=columns)
    numbers, names = np.arange(len(page)), page.astype(str)
    places = {"ending": numbers, "stroke": numbers // 2, "formation": numbers // 2, "x": 0.0, "y": 0.0, "width_px": 20}
    return Samples(table.assign(page=names, group=names, label=(page % classes).astype(str), at_edge=False, **places))
