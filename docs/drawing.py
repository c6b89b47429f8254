"""What the manual's pictures share. Each function draws in the pixels of a page, within a window x0, y0, x1, y1."""

from pathlib import Path

import numpy as np
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle
from PIL import Image

import gpustroke
from gpustroke.tables import declarations
from gpustroke.tables.strokes import ZONES

IMAGES = Path(__file__).with_name("images")
BLUE, GREEN, ORANGE, PURPLE, RED, GREY = (
    np.divide(getattr(declarations, name), 255) for name in ("BLUE", "GREEN", "ORANGE", "PURPLE", "RED", "GREY")
)
TINTS = np.array([BLUE, ORANGE, GREEN, PURPLE, RED, (0.34, 0.71, 0.91), (0.8, 0.73, 0.15)])
ROLE_COLOURS = {role: np.divide(colour, 255) for role, colour in ZONES.kinds.items()}


def sample_scan(folio):
    return np.asarray(Image.open(gpustroke.sample_folder() / f"{folio}.webp").convert("RGB"))


def panels(width, height, count=1):
    """A figure of that many px, and its axes side by side."""
    figure = Figure(figsize=(width / 100, height / 100), layout="constrained")
    figure.get_layout_engine().set(w_pad=0.02, h_pad=0.02)
    return figure, [axes.axis("off") and axes for axes in figure.subplots(1, count, squeeze=False)[0]]


def save(figure, name):
    path = IMAGES / name
    path.parent.mkdir(exist_ok=True)
    figure.savefig(path, dpi=100, pil_kwargs={"quality": 88} if path.suffix == ".jpg" else None)
    if path.suffix == ".png":
        Image.open(path).convert("RGB").quantize(128, Image.Quantize.MAXCOVERAGE).save(path, optimize=True)


def show(axes, picture, window=None, paleness=0.0):
    x0, y0, x1, y1 = window or (0, 0, *picture.shape[1::-1])
    extent = (x0 - 0.5, x1 - 0.5, y1 - 0.5, y0 - 0.5)
    part = picture[y0:y1, x0:x1]
    axes.imshow(part, "gray", vmin=0, vmax=255, extent=extent, alpha=1 - paleness, interpolation="antialiased")
    axes.set(xlim=extent[:2], ylim=extent[2:])


def show_numbers(axes, numbers, colours, window, paleness=0.0):
    """`numbers` has -1 for paper, and else a row of `colours`."""
    show(axes, np.uint8(255 * np.vstack([colours, [1, 1, 1]]))[numbers], window, paleness)


def tints(count):
    return TINTS[np.arange(count) % len(TINTS)]


def draw_curves(axes, curves, colour, width=1.2, is_closed=False):
    lines = np.split(curves.points[:, :2], curves.offsets[1:-1])
    closed = [np.vstack([line, line[:1]]) for line in lines] if is_closed else lines
    axes.add_collection(LineCollection(closed, colors=colour, linewidths=width), autolim=False)


def draw_boxes(axes, table, colour, captions=None, margin=0):
    for box in table.itertuples():
        size = box.x1 - box.x0 + 2 * margin, box.y1 - box.y0 + 2 * margin
        axes.add_patch(Rectangle((box.x0 - margin, box.y0 - margin), *size, fill=False, color=colour, linewidth=1.2))
        if captions:
            place = (box.x0 + box.x1) / 2, box.y0 - margin
            axes.text(*place, getattr(box, captions), color=colour, ha="center", va="bottom", clip_on=True)


def draw_zones(axes, page):
    zones = page.tables["zones"]
    draw_curves(axes, zones["outline"], [ROLE_COLOURS[role] for role in zones["role"]], 1.6, is_closed=True)
    for zone in page.zones.itertuples():
        place, side = ((zone.x0 + zone.x1) / 2, zone.y0 - 10), {"ha": "center", "va": "bottom"}
        axes.text(*place, zone.role, color=ROLE_COLOURS[zone.role], weight="bold", clip_on=True, **side)


def draw_strokes(axes, page, window):
    show_numbers(axes, page.regions, tints(len(page.strokes)), window, paleness=0.55)
    draw_curves(axes, page.tables["strokes"]["centreline"], "black", 1)
    draw_curves(axes, page.tables["endings"]["outline"], [RED], 1.5)
    axes.plot(page.knots.x, page.knots.y, "o", color=GREEN, markersize=3.5)
