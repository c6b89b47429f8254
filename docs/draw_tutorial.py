"""Draws the tutorial's pictures from its own commands, and the README's: python -m docs.draw_tutorial"""

import contextlib
import re
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from PIL import Image

import gpustroke
from docs import drawing
from gpustroke.cli import main
from gpustroke.collection import letters

WORDS = (560, 1545, 900, 1655)


def follow_tutorial():
    shutil.copytree(gpustroke.sample_folder(), "demo.store-files/manuscript")
    text = Path(__file__).with_name("tutorial.md").read_text("utf-8")
    for line in re.findall(r"^gpustroke ((?:analyze|export|letters) .*)$", text, re.MULTILINE):
        main(line.split(), standalone_mode=False)


def part(path, window=None):
    return np.asarray(Image.open(path).convert("RGB").crop(window))


def save(name, picture, width=900):
    image = Image.fromarray(picture)
    image = image.resize((width, round(width * image.height / image.width)), Image.LANCZOS)
    (drawing.IMAGES / "tutorial").mkdir(exist_ok=True)
    image.save(drawing.IMAGES / "tutorial" / f"{name}.jpg", quality=85)


def draw_steps():
    save("scans", np.hstack([drawing.sample_scan(folio) for folio in ("86r", "91r")]), 700)
    save("zones", part("zones/86r.webp.png", (100, 100, 1500, 900)))
    x0, y0, x1, y1 = WORDS
    save("strokes", np.vstack([drawing.sample_scan("91r")[y0:y1, x0:x1], part("strokes/91r.webp.png", WORDS)]), 800)
    save("letters", part("letters/91r.webp.png", (190, 1545, 850, 1715)))
    save("plate", part("plate.png"), 1000)
    save("compared", part("compared.png")[:535], 1000)


def draw_overview():
    letters.show("codex.store", "few.png", label=list("dnrst"))
    opening, plain = (gpustroke.analyze(gpustroke.sample_folder() / f"{folio}.webp") for folio in ("86r", "91r"))
    figure, (zones, strokes, plate) = drawing.panels(1200, 330, 3)
    drawing.show(zones, drawing.sample_scan("86r"), (110, 90, 1420, 1160))
    drawing.draw_zones(zones, opening)
    drawing.draw_strokes(strokes, plain, (560, 1480, 800, 1676))
    few = part("few.png")
    drawing.show(plate, few[: -len(few) // 12, : few.shape[1] * 2 // 3])
    drawing.save(figure, "overview.jpg")


if __name__ == "__main__":
    with TemporaryDirectory() as folder, contextlib.chdir(folder):
        follow_tutorial()
        draw_steps()
        draw_overview()
