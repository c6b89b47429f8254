"""Draws docs/images/overview.jpg: python docs/draw_overview.py"""

from pathlib import Path

import numpy as np
from PIL import Image

import gpustroke
from gpustroke.synthetic.sheets import hatch_sheet
from gpustroke.synthetic.tool_sheets import tool_sheets

HEIGHT = 230

sheets = {sheet.name: sheet.image for sheet in tool_sheets(np.random.default_rng(0), 1)}
hatch = hatch_sheet("", np.random.default_rng(2), 45, "wide").image
columns = []
for scan in (sheets["reed/letters-0.png"], hatch, sheets["brush/letters-0.png"]):
    scan = scan[:, : 2 * len(scan)]
    size = (round(HEIGHT * scan.shape[1] / len(scan)), HEIGHT)
    pictures = (Image.fromarray(picture).convert("RGB") for picture in (scan, gpustroke.analyze(scan).overlay()))
    columns.append(np.vstack([picture.resize(size, Image.LANCZOS) for picture in pictures]))
Image.fromarray(np.hstack(columns)).save(Path(__file__).with_name("images") / "overview.jpg", quality=92, subsampling=0)
