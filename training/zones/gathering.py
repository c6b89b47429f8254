"""The real images that the network learns from, with their zones."""

import csv
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from xml.etree import ElementTree

import cv2
import numpy as np
from PIL import Image

from gpustroke.io.read.zones import read_zones
from gpustroke.layout.classes import GROUND, INITIAL, PAGE_AREA, PICTURE, TEXT, class_of_zone
from gpustroke.layout.lines import line_pitch
from gpustroke.records import Zone
from training.zones.books import EVERY_LEFT_OUT, TEST, TEST_GLOSSES, TEST_LATER_PRINTS, is_print
from training.zones.sources import GLOSS, HANDWRITING, PRINT, UNKNOWN, Source, encoded, rectangle

_CHAPBOOKS = ("Coalmans", "Letter-writer")
_SHARP_AREA = 4 * PAGE_AREA  # for the pages that are also seen enlarged


def real_sources(data: Path) -> Iterator[Source]:
    """All but the test books."""
    yield from _layout_pages(data)
    yield from _sharp_pages(data)
    yield from _glossed_pages(data)
    yield from _blocks(data)
    yield from _modern_hands(data)
    yield from _arabic_manuscripts(data)
    yield from _more_prints(data)
    yield from _fragments(data)
    yield from _cut_out(data)


def layout_zones(data: Path) -> dict[str, list[Zone]]:
    """By the page's path under `layout/images`."""
    zones = defaultdict(list)
    with (data / "layout/zones.csv").open() as file:
        for row in csv.DictReader(file):
            zones[row["page"]].append(Zone(row["zone"], np.array(row["points"].split(), float).reshape(-1, 2)))
    return zones


def full_pages(data: Path) -> Iterator[tuple[str, Path, Path]]:
    """The book, the image and the ALTO file of each page that is at hand in a higher resolution."""
    for image in sorted(data.glob("pages/*.jpg")):
        yield image.name.split("__")[0], image, image.with_suffix(".xml")
    for image in sorted(data.glob("hands/medieval/*/*")):
        yield image.parent.name, image, data / "hands/medieval-alto" / image.parent.name / f"{image.stem}.xml"


def gloss_outlines(alto: Path, height: int) -> list[np.ndarray]:
    """Those of the lines that are marked as interlinear, on an image of this height."""
    root = ElementTree.parse(alto)
    tag = root.find(".//{*}OtherTag[@LABEL='InterlinearLine']").get("ID")
    scale = height / float(root.find(".//{*}Page").get("HEIGHT"))
    outlines = root.iterfind(f".//{{*}}TextLine[@TAGREFS='{tag}']/{{*}}Shape/{{*}}Polygon")
    return [scale * np.array(outline.get("POINTS").split(), float).reshape(-1, 2) for outline in outlines]


def split_folders(folder: Path) -> tuple[list[Path], list[Path]]:
    """The subfolders to train on, and those that are left out."""
    folders = sorted(folder.iterdir())
    left_out = folders[::EVERY_LEFT_OUT]
    return [each for each in folders if each not in left_out], left_out


def reduced(image: np.ndarray, area: float = PAGE_AREA) -> np.ndarray:
    scale = min(1.0, np.sqrt(area / (image.shape[0] * image.shape[1])))
    return cv2.resize(image, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)


def zones_around(ink: np.ndarray, kind: int, reach: int = 12) -> list[tuple[int, np.ndarray]]:
    """The outlines of whatever lies near the ink."""
    near = cv2.dilate(ink.astype(np.uint8), np.ones((2 * reach + 1, 2 * reach + 1), np.uint8))
    outlines = cv2.findContours(near, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]
    return [(kind, cv2.approxPolyDP(outline, 2, True)[:, 0].astype(float)) for outline in outlines]


def _read(path: Path, area: float = PAGE_AREA) -> np.ndarray:
    image = Image.open(path).convert("RGBA")
    return reduced(np.asarray(Image.alpha_composite(Image.new("RGBA", image.size, "white"), image))[..., :3], area)


def _classes(zones: list[Zone] | tuple[Zone, ...]) -> list[tuple[int, np.ndarray]]:
    """Music holds both staves and words, and so teaches nothing."""
    classes = [(UNKNOWN if zone.kind == "MusicZone" else class_of_zone(zone.kind), zone.polygon) for zone in zones]
    return [(kind, polygon) for kind, polygon in classes if kind != GROUND and len(polygon) > 2]


def _layout_pages(data: Path) -> Iterator[Source]:
    pages = layout_zones(data)
    with_initials = {page.split("/")[0] for page in pages if "DropCapitalZone" in {zone.kind for zone in pages[page]}}
    for page, zones in pages.items():
        if (book := page.split("/")[0]) in TEST:
            continue
        source = Source("pages", book, (data / "layout/images" / page).read_bytes(), _classes(zones))
        source.script = PRINT if is_print(book) else HANDWRITING
        source.has_all_initials = book in with_initials
        is_text = np.zeros(source.image.shape[:2], np.uint8)
        cv2.fillPoly(is_text, [polygon.astype(np.int32) for kind, polygon in source.zones if kind == TEXT], 1)
        source.pitch = line_pitch(cv2.cvtColor(source.image, cv2.COLOR_RGB2GRAY), is_text) or 0.0
        yield source


def _sharp_pages(data: Path) -> Iterator[Source]:
    for book, path, alto in full_pages(data):
        if book not in TEST:
            image = _read(path, _SHARP_AREA)
            zones = _classes(read_zones(alto.read_bytes(), alto.name, image.shape[:2]))
            yield Source("sharp", book, encoded(image), zones, HANDWRITING, has_all_initials=False)


def _glossed_pages(data: Path) -> Iterator[Source]:
    for alto in sorted(data.glob("hands/codex/*.xml")):
        if alto.stem not in TEST_GLOSSES:
            image = _read(alto.with_suffix(".webp"), 2 * PAGE_AREA)
            zones = _classes(read_zones(alto.read_bytes(), alto.name, image.shape[:2]))
            zones += [(GLOSS, outline) for outline in gloss_outlines(alto, len(image))]
            yield Source("glossed", "VLO41", encoded(image), zones, HANDWRITING, has_all_initials=False)


def _blocks(data: Path) -> Iterator[Source]:
    for path in sorted(data.glob("hands/blocks/*/*.webp")):
        if path.parent.name not in TEST:
            image = _read(path)
            zones = [(TEXT, rectangle(0, 0, *image.shape[1::-1]))]
            yield Source("blocks", path.parent.name, encoded(image), zones, HANDWRITING, has_all_initials=False)


def _modern_hands(data: Path) -> Iterator[Source]:
    for name in ("icdar2013", "arabic-modern"):
        for number, writer in enumerate(split_folders(data / "hands" / name)[0]):
            samples = sorted(writer.iterdir())
            image = _read(samples[number % len(samples)])
            yield Source("modern", writer.name, encoded(image), zones_around(image[..., 1] < 160, TEXT), HANDWRITING)


def _arabic_manuscripts(data: Path) -> Iterator[Source]:
    for book in split_folders(data / "hands/arabic-manuscripts")[0]:
        for path in sorted(book.iterdir()):
            yield _with_text_in_the_middle("arabic", book.name, path, HANDWRITING)


def _more_prints(data: Path) -> Iterator[Source]:
    """Without these, all sharp pages would be manuscripts, and no print would be a poor one."""
    for path in sorted(data.glob("initials/pages/*.jpg")):
        if path.stem not in TEST:
            yield _with_text_in_the_middle("more prints", path.stem, path, PRINT)
    for path in sorted(data.glob("marks/unmarked/*")):
        if (book := path.stem.split("_")[0]) not in TEST_LATER_PRINTS:
            yield _with_text_in_the_middle("more prints", book, path, PRINT)
    for book in _CHAPBOOKS:
        for path in sorted(data.glob(f"marks/chapbooks/*{book}*")):
            yield _with_text_in_the_middle("more prints", book, path, PRINT)


def _with_text_in_the_middle(shelf: str, book: str, path: Path, script: int) -> Source:
    """Nobody has drawn the page's zones, but its middle is main text."""
    image = _read(path, 2 * PAGE_AREA)
    middle = rectangle(0.36, 0.27, 0.66, 0.72) * image.shape[1::-1]
    return Source(shelf, book, encoded(image), [(TEXT, middle)], script, rest=UNKNOWN)


def _fragments(data: Path) -> Iterator[Source]:
    for name in ("ink", "ink-more"):
        for year in split_folders(data / name / "images")[0]:
            for path in sorted(year.iterdir()):
                image = _read(path)
                mask = _read(data / name / "masks" / year.name / f"{path.stem}.png")
                script = PRINT if "-P" in path.stem else HANDWRITING
                yield Source("fragments", year.name, encoded(image), zones_around(mask[..., 1] < 160, TEXT), script)


def _cut_out(data: Path) -> Iterator[Source]:
    for path in sorted([*data.glob("initials/by-book/*/*"), *data.glob("initials/woodcuts/*")]):
        book = path.name.split("__")[0] if "__" in path.name else path.parent.name
        if book not in TEST:
            image = _read(path, 200**2)
            yield Source("initials", book, encoded(image), [(INITIAL, rectangle(0, 0, *image.shape[1::-1]))])
    for path in sorted(data.glob("tools/images/*/*"))[::12]:
        image = _read(path)
        yield Source("drawings", path.parent.name, encoded(image), zones_around(image[..., 1] < 200, PICTURE))
