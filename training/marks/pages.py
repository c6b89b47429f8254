"""Real and simulated pages, at the scale of the network."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
import pandas as pd
from PIL import Image

from gpustroke.imaging.components import Components
from gpustroke.layout.classes import LABEL, NOTE, TEXT, class_of_zone
from gpustroke.marks.chances import LETTER_PX, network_input, resized, usual_paper
from gpustroke.marks.found import sides
from gpustroke.marks.leaf import letter_height
from gpustroke.records import CORNERS, Zone
from gpustroke.synthetic.marks_print import printed_page
from training.marks.books import TEST, TEST_CHAPBOOK
from training.zones.books import is_print
from training.zones.gathering import layout_zones

# What a pixel is: bare margin, text, a picture or the bed, unlabelled, or a real reader's writing.
FREE, IN_TEXT, TAKEN, UNKNOWN, WRITTEN = range(5)
_PAGES_A_MANUSCRIPT = 3
_SIMULATED = 16
_MOST_ENLARGED = 1.3
_LONGEST_SIGN = 10 * LETTER_PX


@dataclass(frozen=True)
class Page:
    """`shelf` is the sort of material, `picture` is RGB, and `places` says what each of its pixels is."""

    shelf: str
    picture: np.ndarray
    places: np.ndarray
    paper_tone: float


def read_pages(data: Path, rng: np.random.Generator) -> Iterator[Page]:
    zones = layout_zones(data)
    for folder in sorted((data / "layout/images").iterdir()):
        paths = sorted(folder.iterdir()) if folder.name not in TEST else []
        shelf = "early" if is_print(folder.name) else "manuscript"
        for path in paths if shelf == "early" else paths[:_PAGES_A_MANUSCRIPT]:
            yield _page(shelf, read_rgb(path), zones[f"{folder.name}/{path.name}"])
    for shelf, pattern in (
        ("modern", "marks/unmarked/*"),
        ("sharp", "marks/early-unmarked/*"),
        ("sharp", "initials/pages/*.jpg"),
        ("degraded", "ink*/images/*/*-P*"),
    ):
        for path in sorted(data.glob(pattern)):
            if path.stem.split("_")[0] not in TEST:
                yield _page(shelf, read_rgb(path))
    for name, notes in pd.read_csv(data / "marks/chapbooks/marks.csv").groupby("page"):
        if TEST_CHAPBOOK not in name:
            yield _annotated(read_rgb(data / "marks/chapbooks" / name), notes[CORNERS].to_numpy())
    for _ in range(_SIMULATED):
        yield _page("simulated", printed_page(rng, 12).light.clip(0, 255).astype(np.uint8))


def read_rgb(path: Path) -> np.ndarray:
    return np.asarray(Image.open(path).convert("RGB"))


def dark_ink(image: np.ndarray) -> np.ndarray:
    grey = cv2.cvtColor(image, cv2.COLOR_RGB2GRAY)
    lightness = cv2.divide(grey, cv2.morphologyEx(grey, cv2.MORPH_CLOSE, np.ones((21, 21), np.uint8)), scale=255)
    return lightness < cv2.threshold(lightness, 0, 255, cv2.THRESH_OTSU)[0]


def measured_letter(image: np.ndarray) -> float | None:
    return letter_height(sides(Components.of(dark_ink(image)))[1], image.shape)


def _page(shelf: str, image: np.ndarray, zones: Sequence[Zone] = ()) -> Page:
    usual = max(image.shape) / (25 if shelf == "degraded" else 90)
    scale = min(LETTER_PX / (measured_letter(image) or usual), _MOST_ENLARGED)
    picture = resized(image, *(2 * round(side * scale / 2) for side in image.shape[1::-1]))
    tone = usual_paper(picture)
    seen = network_input(picture, tone)
    places = np.where(seen[..., 3] < 125, TAKEN, FREE).astype(np.uint8)
    if not zones:
        lines = cv2.morphologyEx(dark_ink(picture).view(np.uint8), cv2.MORPH_CLOSE, np.ones((17, 17), np.uint8))
        places[cv2.morphologyEx(lines, cv2.MORPH_OPEN, np.ones((5, 9), np.uint8)) > 0] = IN_TEXT
    for zone in sorted(zones, key=lambda zone: class_of_zone(zone.kind)):
        kind = class_of_zone(zone.kind)
        is_unsure = shelf == "manuscript" and kind in (NOTE, LABEL)
        place = IN_TEXT if kind == TEXT else UNKNOWN if is_unsure else TAKEN
        cv2.fillPoly(places, [np.rint(zone.polygon * scale).astype(np.int32)], place)
    if shelf == "manuscript":
        # Their margins hold many signs and words that nobody has labelled.
        text = cv2.dilate((places == IN_TEXT).view(np.uint8), np.ones((7, 7), np.uint8))
        blots = cv2.dilate((seen[..., 1] < 175).view(np.uint8), np.ones((5, 5), np.uint8))
        _, labels, boxes, _ = cv2.connectedComponentsWithStats((blots > text).view(np.uint8))
        is_sign = boxes[:, 2:4].max(axis=1) < _LONGEST_SIGN
        places[(places == FREE) & is_sign[labels]] = UNKNOWN
    return Page(shelf, picture, places, tone)


def _annotated(image: np.ndarray, boxes: np.ndarray) -> Page:
    """The ink in the boxes is writing, as far as it lies beside the column of print."""
    page = _page("annotated", image)
    in_box = np.zeros(page.places.shape, bool)
    for x0, y0, x1, y1 in np.rint(boxes * len(in_box) / len(image)).astype(int).clip(0):
        in_box[y0:y1, x0:x1] = True
    text_share = ((page.places == IN_TEXT) & ~in_box).mean(axis=0)
    is_column = text_share > 0.5 * text_share.max()
    is_dark = network_input(page.picture, page.paper_tone)[..., 1] < 195
    page.places[in_box] = UNKNOWN
    # An owner's name in capitals across the page would teach that titles are marks.
    if in_box.mean() < 0.2:
        page.places[in_box & is_dark & ~is_column] = WRITTEN
    return page
