"""The simulated images that the network learns from: sheets, scribes, prints, sketches, stamps and painted letters."""

import string
from collections.abc import Iterator
from pathlib import Path

import cv2
import matplotlib
import numpy as np
from PIL import Image, ImageDraw, ImageFont
from scipy.interpolate import make_interp_spline

from gpustroke.layout.classes import INITIAL, LABEL, NOTE, PICTURE, STAMP, TEXT
from gpustroke.synthetic.canvas import scan, smooth_noise
from gpustroke.synthetic.initials import STYLES, initial_page, initial_sheets
from gpustroke.synthetic.marks_print import printed_page
from gpustroke.synthetic.scribes import Scribe
from gpustroke.synthetic.sheets import ending_sheets, hatch_sheets, rough_sheets
from gpustroke.synthetic.tool_sheets import tool_sheets
from training.zones.gathering import reduced, zones_around
from training.zones.sources import HANDWRITING, PRINT, UNKNOWN, Source, encoded, rectangle

_FONTS = ("DejaVuSerif-Bold", "DejaVuSerif", "STIXGeneralBol", "STIXGeneral", "cmb10", "cmr10")
_FRAKTUR_A = 0x1D56C
_PAINTS = ((190, 50, 40), (200, 80, 50), (40, 60, 140), (60, 100, 160), (50, 110, 70), (50, 35, 30), (150, 40, 60))
_STAMP_INKS = ((190, 60, 60), (110, 60, 150), (60, 70, 150), (50, 50, 50), (170, 90, 70))


def simulated_sources(rng: np.random.Generator) -> Iterator[Source]:
    for sheet in (*ending_sheets(rng, 2), *rough_sheets(rng, 3), *hatch_sheets(rng, 1), *tool_sheets(rng, 2)):
        yield _source("drawings", sheet.image, zones_around(sheet.mask, PICTURE))
    for _ in range(90):
        ink = _sketch(rng)
        yield _source("drawings", scan(ink, rng, noise=1), zones_around(ink > 0.1, PICTURE))
    for number in range(24):
        scribe = Scribe(100 + number, rng.uniform(-15, 25), rng.uniform(-45, 45), tuple(rng.uniform(2.5, 7, 2)))
        page = scribe.write(number, lines=int(rng.integers(2, 10)), length=int(rng.integers(8, 24)))
        yield _source("simulated", page, zones_around(page < 150, TEXT, 30), HANDWRITING)
    for _ in range(16):
        yield _printed(rng)
    for style in 3 * list(STYLES):
        yield _with_initials(rng, style)
    for sheet in initial_sheets(rng, 3):
        yield _source("initials", sheet.image, [(INITIAL, rectangle(0, 0, *sheet.image.shape[::-1]))])
    for _ in range(150):
        letter = _painted_letter(rng)
        yield _source("letters", letter, [(INITIAL, rectangle(0, 0, *letter.shape[1::-1]))])
    for _ in range(120):
        yield _stamp(rng)


def _source(shelf: str, image: np.ndarray, zones: list[tuple[int, np.ndarray]], script: int = UNKNOWN) -> Source:
    small = reduced(image)
    scale = len(small) / len(image)
    return Source(shelf, "simulated", encoded(small), [(kind, scale * polygon) for kind, polygon in zones], script)


def _printed(rng: np.random.Generator) -> Source:
    page = printed_page(rng, rng.uniform(8, 11))
    first, last = page.baselines[[0, -1]]
    pitch, middle = page.baselines[1] - first, (page.left + page.right) / 2
    zones = [
        (TEXT, rectangle(page.left - 4, first - pitch, page.right + 4, last + pitch / 2)),
        (LABEL, rectangle(middle - pitch, first - 2.9 * pitch, middle + pitch, first - 1.8 * pitch)),
        (NOTE, rectangle(page.right + pitch / 3, last - 1.7 * pitch, page.right + 2.4 * pitch, last + pitch / 3)),
    ]
    return _source("simulated", page.light.clip(0, 255).astype(np.uint8), zones, PRINT)


def _with_initials(rng: np.random.Generator, style: str) -> Source:
    sheet = initial_page("page", rng, style)
    zones = [(TEXT, rectangle(112, 232, 888, 1390)), (PICTURE, rectangle(138, 78, 862, 202))]
    return _source(
        "simulated", sheet.image, zones + [(INITIAL, rectangle(**box)) for box in sheet.truth["initials"]], PRINT
    )


def _curve(rng: np.random.Generator, middle: np.ndarray, reach: float, bends: int) -> np.ndarray:
    points = middle + reach * rng.normal(0, 0.5, (bends + 2, 2))
    return make_interp_spline(np.linspace(0, 1, len(points)), points, k=min(3, bends + 1))(np.linspace(0, 1, 80))


def _sketch(rng: np.random.Generator) -> np.ndarray:
    """Ink from 0 to 1: contours that are drawn several times over, and patches of hatching."""
    ink = np.zeros(rng.integers(400, 760, 2), np.uint8)
    size = np.array(ink.shape[::-1])
    widest = rng.choice([1, 2, 3, 6, 14])
    for figure in size * rng.uniform(0.25, 0.75, (rng.integers(1, 5), 2)):
        spread = rng.uniform(30, 130)
        for middle in figure + rng.normal(0, spread, (rng.integers(1, 2 + 70 // widest), 2)):
            curve = _curve(rng, middle, spread * rng.uniform(0.1, 1.2), int(rng.integers(0, 4)))
            is_hatching = rng.random() < 0.2
            step = rng.normal(0, 3 * widest**0.8 if is_hatching else 1.2, 2)
            for repeat in range(rng.integers(3, 12) if is_hatching else rng.integers(1, 4)):
                path = np.rint(4 * (curve + repeat * step)).astype(np.int32)
                cv2.polylines(
                    ink, [path], False, int(rng.integers(90, 256)), int(rng.integers(widest) + 1), cv2.LINE_AA, 2
                )
    grain = 1 - rng.uniform(0, 0.3) * np.abs(smooth_noise(ink.shape, 2, rng))
    return (ink / 255 * grain).clip(0, 1)


def _font(name: str, size: int) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(Path(matplotlib.get_data_path(), "fonts", "ttf", f"{name}.ttf"), size)


def _tinted(paper: np.ndarray, cover: np.ndarray, colour: tuple[int, ...]) -> np.ndarray:
    return paper + cover[..., None] * (np.array(colour) - paper)


def _painted_letter(rng: np.random.Generator) -> np.ndarray:
    """A plain capital in one colour, often with penwork in another, on white."""
    number, canvas = int(rng.integers(26)), Image.new("L", (220, 220))
    is_gothic = rng.random() < 0.3
    letter = chr(_FRAKTUR_A + number) if is_gothic else string.ascii_uppercase[number]
    font = _font("STIXGeneralBol" if is_gothic else rng.choice(_FONTS), 130)
    ImageDraw.Draw(canvas).text((110, 110), letter, 255, font, "mm", stroke_width=int(rng.integers(3)))
    places = np.indices((220, 220))[::-1] + [3 * smooth_noise((220, 220), 50, rng) for _ in "xy"]
    body = cv2.remap(np.asarray(canvas), *places.astype(np.float32), cv2.INTER_LINEAR)
    x, y, width, height = cv2.boundingRect(body)
    penwork, border = np.zeros_like(body), int(rng.integers(4, 16))
    for middle in rng.uniform((x, y), (x + width, y + height), (rng.choice([0, 25, 60]), 2)):
        cv2.polylines(penwork, [_curve(rng, middle, 18, 3).astype(np.int32)], False, 170, 1, cv2.LINE_AA)
    first, second = rng.choice(_PAINTS, 2, replace=False)
    picture = _tinted(_tinted(np.full(3, 255.0), penwork / 255, second), body / 255 * rng.uniform(0.7, 1), first)
    return picture[max(y - border, 0) : y + height + border, max(x - border, 0) : x + width + border].astype(np.uint8)


def _stamp(rng: np.random.Generator) -> Source:
    """Rings, a legend between them and a device in the middle, unevenly inked, on white."""
    canvas, font = Image.new("L", (200, 200)), _font(rng.choice(_FONTS), int(rng.integers(18, 27)))
    step = 0.72 * font.size  # degrees
    for _ in range(int(rng.uniform(250, 350) / step)):
        ImageDraw.Draw(canvas).text((100, 24), rng.choice(list(string.ascii_uppercase)), 255, font, "mm")
        canvas = canvas.rotate(step, Image.Resampling.BICUBIC)
    if has_monogram := rng.random() < 0.5:
        monogram = "".join(rng.choice(list(string.ascii_uppercase), 2))
        ImageDraw.Draw(canvas).text((100, 100), monogram, 255, font.font_variant(size=52), "mm")
    ink = np.array(canvas)
    for _ in range(0 if has_monogram else 14):
        curve = _curve(rng, np.array([100, 100]), 36, 3)
        cv2.polylines(ink, [np.int32(curve), np.int32([200, 0] + curve * [-1, 1])], False, 255, 2, cv2.LINE_AA)
    for radius in (96, *rng.choice([90, 60, 56], rng.integers(3), replace=False)):
        cv2.circle(ink, (100, 100), int(radius), 255, int(rng.integers(2, 5)), cv2.LINE_AA)
    cover = ink / 255 * (rng.uniform(0.6, 1) + 0.2 * smooth_noise(ink.shape, 50, rng)).clip(0, 1)
    size = np.array([200, 200 if rng.random() < 0.6 else int(rng.integers(120, 180))])
    image = cv2.resize(_tinted(np.full(3, 255.0), cover, rng.choice(_STAMP_INKS)).astype(np.uint8), size.tolist())
    return _source("stamps", image, [(STAMP, rectangle(0, 0, *size))])
